//! The pairs of a scan, cut into rectangles.

use crate::sort::Sort;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::snp::Snp;
use super::strata::{Strata, TraitCoding};
use crate::stats::Table;
use crate::study::distinct;

/// Every pair of a row and a column.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Tile {
    pub rows: Vec<Snp>,
    pub columns: Vec<Snp>,
    /// Whether the columns start with the rows, so that a row meets only later columns.
    pub diagonal: bool,
}

/// A pair that passed a screen.
pub struct Survivor<'a> {
    pub row: &'a Snp,
    pub column: &'a Snp,
    pub trait_index: usize,
    /// A bit for each screen that it passed.
    pub screens: u8,
    /// The cells' sizes and sums, by the row's slot and then the column's.
    pub cells: [[f32; 9]; 2],
}

pub type Survivors<'a> = dyn FnMut(&Survivor) + 'a;

impl Survivor<'_> {
    /// The pair's SNPs in input order, and its table by their counted alleles.
    #[inline]
    pub fn oriented(&self, strata: &Strata) -> ([&Snp; 2], Table) {
        let swapped = self.row.variant > self.column.variant;
        let snps = if swapped { [self.column, self.row] } else { [self.row, self.column] };
        let (mut table, steps) = (Table::default(), if swapped { [1, 3] } else { [3, 1] });
        let places = |snp: usize| [0, 1, 2].map(|copies| steps[snp] * snps[snp].slot(copies));
        let (rows, columns) = (places(0), places(1));
        let counted = match strata.kind {
            TraitCoding::Classes(class) | TraitCoding::Permutations(class, _) => Some(class),
            TraitCoding::Rounded { .. } => None,
        };
        for cell in 0..9 {
            let at = rows[cell / 3] + columns[cell % 3];
            let size = self.cells[0][at] as u32;
            let sum = counted.map_or(0, |_| self.cells[1][at] as u32);
            let class = counted.unwrap_or(1) & 1;
            table.0[class][cell / 3][cell % 3] = sum;
            table.0[1 - class][cell / 3][cell % 3] = size.saturating_sub(sum);
        }
        (snps, table)
    }
}

impl Tile {
    /// The variants whose calls the tile needs, in ascending order.
    pub fn variants(&self) -> Vec<u32> {
        distinct(self.snps().map(|snp| snp.variant))
    }

    /// How many slots to count: the two rarer genotypes, and missing calls if there are any.
    pub fn counted_slots(&self) -> usize {
        2 + usize::from(self.snps().any(Snp::has_missing_calls))
    }

    /// The most unevenness that one of its pairs can have.
    pub fn unevenness(&self) -> u8 {
        let most = |snps: &[Snp]| snps.iter().map(|snp| snp.unevenness).max().unwrap_or(0);
        most(&self.rows) + most(&self.columns)
    }

    /// The first column that `row` is paired with.
    pub fn first_column(&self, row: usize) -> usize {
        if self.diagonal { row + 1 } else { 0 }
    }

    fn snps(&self) -> impl Iterator<Item = &Snp> {
        self.rows.iter().chain(&self.columns)
    }
}

/// A scan's tiles. They depend on the study and the number of shards, never on the machine, so that
/// any mix of back ends and checkpoints agrees on them.
pub struct Tiling {
    samples: u32,
    shards: u32,
    /// Runs of rows, each followed by any columns that are not its rows.
    snps: Vec<Snp>,
    /// The rows and the columns of each tile, as places in `snps`.
    spans: Vec<[Range<usize>; 2]>,
}

impl Tiling {
    /// An empty tiling.
    pub fn new(samples: u32, shards: u32) -> Self {
        Self { samples, shards, snps: Vec::new(), spans: Vec::new() }
    }

    /// Adds every pair of `snps`, once.
    pub fn within(mut self, snps: Vec<Snp>) -> Self {
        let levels = by_unevenness(snps);
        for (at, level) in levels.iter().enumerate() {
            self.triangle(level.clone());
            levels[..at].iter().for_each(|other| self.rectangle(level.clone(), other.clone()));
        }
        self
    }

    /// Adds every pair of one of `rows` and one of `columns`.
    pub fn between(mut self, rows: Vec<Snp>, columns: Vec<Snp>) -> Self {
        let columns = by_unevenness(columns);
        for rows in by_unevenness(rows) {
            columns.iter().for_each(|columns| self.rectangle(rows.clone(), columns.clone()));
        }
        self
    }

    fn triangle(&mut self, snps: Vec<Snp>) {
        let (height, width) = self.shape(snps.len(), snps.len() / 2);
        let all = self.append(snps);
        // A pair costs as much as its row has carriers, so the rarer SNP should be the row.
        self.snps[all.clone()].order_by_key(Snp::carriers);
        for columns in runs_from_end(all.clone(), width).rev() {
            for rows in runs_from_end(all.start..columns.end, height) {
                self.spans.push([rows.clone(), rows.start.max(columns.start)..columns.end]);
            }
        }
    }

    fn rectangle(&mut self, rows: Vec<Snp>, columns: Vec<Snp>) {
        let (height, width) = self.shape(rows.len(), columns.len());
        let (rows, columns) = (self.append(rows), self.append(columns));
        for columns in runs_from_end(columns, width) {
            self.spans
                .extend(runs_from_end(rows.clone(), height).map(|rows| [rows, columns.clone()]));
        }
    }

    fn append(&mut self, mut snps: Vec<Snp>) -> Range<usize> {
        let start = self.snps.len();
        if start > 0 {
            self.snps.append(&mut snps);
        } else {
            self.snps = snps;
        }
        start..self.snps.len()
    }

    /// A tile's height and width, both powers of two. Tiles are many enough to share among threads,
    /// tall enough to repay building their panels, and at most about a second of one core's work.
    fn shape(&self, rows: usize, partners: usize) -> (usize, usize) {
        const MAX_PAIR_SAMPLES: u64 = 1 << 40;
        const TILES_FOR_A_SHARD: u64 = 24;
        let mut height = (rows / 32).next_power_of_two().clamp(128, 4096);
        let width = MAX_PAIR_SAMPLES / u64::from(self.samples.next_power_of_two()) / height as u64;
        let mut width = width.clamp(4096, 16384) as usize;
        let max_pairs =
            rows as u64 * partners as u64 / (TILES_FOR_A_SHARD * u64::from(self.shards));
        while self.shards > 1 && (height * width) as u64 > max_pairs && width > 512 {
            if width > 4 * height { width /= 2 } else { height /= 2 }
        }
        (height, width)
    }

    /// Each tile's cost, in sample visits.
    pub fn costs(&self) -> Vec<f64> {
        /// Screening a pair takes about as long as visiting this many samples for it.
        const SCREEN: f64 = 400.0;
        let cost = |[rows, columns]: &[Range<usize>; 2]| {
            let partners = |row: usize| (columns.end - columns.start.max(row + 1)) as f64;
            let visits = |row: usize| f64::from(self.snps[row].carriers()) + SCREEN;
            rows.clone().map(|row| partners(row) * visits(row)).sum()
        };
        self.spans.iter().map(cost).collect()
    }

    pub fn tile(&self, index: usize) -> Tile {
        let [rows, columns] = self.spans[index].clone();
        let diagonal = rows.start == columns.start;
        Tile { rows: self.snps[rows].to_vec(), columns: self.snps[columns].to_vec(), diagonal }
    }
}

/// Groups SNPs by unevenness, so that only the tiles of uneven ones need a wider screen.
fn by_unevenness(mut snps: Vec<Snp>) -> Vec<Vec<Snp>> {
    snps.order_by_key(|snp| snp.unevenness);
    snps.chunk_by(|a, b| a.unevenness == b.unevenness).map(<[Snp]>::to_vec).collect()
}

/// `range` in ascending runs of `length`, of which only the first may be short.
///
/// Cutting from the end keeps the cuts of different tiles in line, and puts the part-filled
/// panel at the diagonal, where the fewest rows need it.
pub fn runs_from_end(
    range: Range<usize>,
    length: usize,
) -> impl DoubleEndedIterator<Item = Range<usize>> {
    (0..range.len().div_ceil(length)).rev().map(move |later| {
        let end = range.end - later * length;
        end.saturating_sub(length).max(range.start)..end
    })
}
