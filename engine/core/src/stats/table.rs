//! A pair's 3×3×2 table.

use std::array;

use serde::{Deserialize, Serialize};

/// The controls and the cases that share a genotype.
pub type Cell = [u32; 2];

#[inline(always)]
pub(super) fn add_cell(sum: Cell, cell: &Cell) -> Cell {
    [sum[0] + cell[0], sum[1] + cell[1]]
}

/// Samples by class (controls, cases), by the first SNP's genotype and by the second's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Table(pub [[[u32; 3]; 3]; 2]);

impl Table {
    /// The table whose counts `count(class, row, column)` gives.
    #[inline]
    pub fn from_fn(count: impl Fn(usize, usize, usize) -> u32) -> Self {
        Self(array::from_fn(|class| {
            array::from_fn(|row| array::from_fn(|column| count(class, row, column)))
        }))
    }

    /// The nine cells, row by row.
    #[inline]
    pub fn cells(&self) -> [Cell; 9] {
        array::from_fn(|at| [self.0[0][at / 3][at % 3], self.0[1][at / 3][at % 3]])
    }

    /// The first SNP's cells and the second's, in the samples of this table.
    #[inline]
    pub fn margins(&self) -> [[Cell; 3]; 2] {
        let mut margins = [[[0; 2]; 3]; 2];
        for (class, counts) in self.0.iter().enumerate() {
            for (at, count) in counts.as_flattened().iter().enumerate() {
                margins[0][at / 3][class] += count;
                margins[1][at % 3][class] += count;
            }
        }
        margins
    }

    /// The number of controls and of cases.
    pub fn sizes(&self) -> Cell {
        self.0.each_ref().map(|class| class.as_flattened().iter().sum())
    }

    /// The 3×3 table of both classes together.
    pub fn pooled(&self) -> [[u32; 3]; 3] {
        let [controls, cases] = &self.0;
        array::from_fn(|row| array::from_fn(|column| controls[row][column] + cases[row][column]))
    }

    /// The number of cells that hold a sample.
    pub fn occupied(&self) -> usize {
        self.pooled().as_flattened().iter().filter(|&&count| count > 0).count()
    }

    /// The table with either SNP, or both, counting its other allele.
    pub fn flipped(&self, [first, second]: [bool; 2]) -> Self {
        let flip = |flipped, genotype| if flipped { 2 - genotype } else { genotype };
        Self::from_fn(|class, row, column| self.0[class][flip(first, row)][flip(second, column)])
    }
}
