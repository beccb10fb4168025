//! Which samples take part in an analysis, and in which class.

use fearless_simd::{Level, dispatch};
use serde::{Deserialize, Serialize};

use super::{Calls, having, mask};
use crate::stats::Table;

/// A sample's class. Arrays over classes hold controls first, in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// Unaffected.
    Control,
    /// Affected.
    Case,
}

/// The controls and the cases, as one bit mask each over the study's samples. With a
/// quantitative trait, all samples are controls.
///
/// Leaving samples out only changes these masks, so genotypes are never copied or reordered.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cohort {
    masks: [Vec<u64>; 2],
}

impl Cohort {
    pub(crate) fn new(statuses: &[Option<Status>]) -> Self {
        let mut masks = [(); 2].map(|()| vec![0; statuses.len().div_ceil(64)]);
        for (sample, status) in statuses.iter().enumerate() {
            if let Some(status) = status {
                masks[*status as usize][sample / 64] |= 1 << (sample % 64);
            }
        }
        Self { masks }
    }

    /// The number of controls and of cases.
    pub fn sizes(&self) -> [u32; 2] {
        self.masks.each_ref().map(|mask| mask::size(mask))
    }

    /// The number of samples that take part.
    pub fn size(&self) -> u32 {
        self.sizes().iter().sum()
    }

    /// A sample's class, if it takes part.
    pub fn status(&self, sample: usize) -> Option<Status> {
        [Status::Control, Status::Case]
            .into_iter()
            .find(|&status| mask::has(&self.masks[status as usize], sample))
    }

    /// The samples that take part, in ascending order.
    pub fn samples(&self) -> impl Iterator<Item = usize> {
        mask::members((0..self.words()).map(|word| self.members(word)))
    }

    /// The length of a mask.
    pub(crate) fn words(&self) -> usize {
        self.masks[0].len()
    }

    #[inline(always)]
    pub(crate) fn mask(&self, class: usize) -> &[u64] {
        &self.masks[class]
    }

    /// The samples of one word that take part, of either class.
    #[inline(always)]
    pub(crate) fn members(&self, word: usize) -> u64 {
        self.masks[0][word] | self.masks[1][word]
    }

    /// The cohort cut down to the samples that `kept(word)` marks.
    pub(crate) fn restricted(&self, kept: impl Fn(usize) -> u64) -> Self {
        let restrict =
            |mask: &Vec<u64>| mask.iter().enumerate().map(|(at, word)| word & kept(at)).collect();
        Self { masks: self.masks.each_ref().map(restrict) }
    }

    /// The samples of each class that have each code, missing calls last.
    pub(crate) fn count_codes(&self, calls: Calls) -> [[u32; 4]; 2] {
        self.masks.each_ref().map(|mask| calls.count_codes(mask))
    }

    /// The samples of each class that have each pair of genotypes: one pair's table, counted
    /// directly. Scans use the far faster kernels.
    pub(crate) fn count_pair(&self, first: Calls, second: Calls) -> Table {
        let mut cells = [[[0; 3]; 3]; 2];
        let words = self.words();
        let [first, second] =
            [first, second].map(|calls| (&calls.low[..words], &calls.high[..words]));
        dispatch!(Level::new(), _ => {
            for (mask, cells) in self.masks.iter().zip(&mut cells) {
                // Sums as wide as the words let the loop be vectorised.
                let mut sums = [0_u64; 9];
                for (word, mask) in mask[..words].iter().enumerate() {
                    for (cell, sum) in (0..9).zip(&mut sums) {
                        let in_row = having(first.0[word], first.1[word], cell / 3);
                        let in_column = having(second.0[word], second.1[word], cell % 3);
                        *sum += u64::from((mask & in_row & in_column).count_ones());
                    }
                }
                for (cell, sum) in cells.as_flattened_mut().iter_mut().zip(sums) {
                    *cell = sum as u32;
                }
            }
        });
        Table(cells)
    }
}
