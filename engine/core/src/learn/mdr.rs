//! Multifactor dimensionality reduction (Ritchie and others, 2001): the search of all combinations.
//!
//! Give cases and controls values of equal and opposite totals. A cell is then high-risk if its sum
//! is positive, and balanced accuracy rises with the sum of the cells' absolute sums. Residuals
//! serve as well. Every fold's training samples are scored in one pass.

mod panel;
mod scores;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, i32x16};
pub use panel::PANEL;
pub use scores::{Leaders, MAX_FOLDS, Scores, copies};
use serde::{Deserialize, Serialize};

use super::predictors::Predictors;

/// A part of the search.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum SearchPart {
    /// Each SNP alone.
    Singles,
    /// The pairs, and the triples too if asked, whose last SNP is in one panel.
    Panel { first: usize, has_triples: bool },
    /// The combinations of four SNPs and more, up to `order`, that start with two.
    Deep { start: [usize; 2], order: usize },
}

pub fn search(predictors: Predictors, scores: &Scores, part: SearchPart) -> Leaders {
    let (mut leaders, snps) = (Leaders::default(), predictors.count() / 2);
    match part {
        SearchPart::Panel { first, has_triples } => {
            return panel::search(predictors, scores, first, has_triples);
        }
        SearchPart::Singles => {
            let (mut deep, whole) = (Deep::new(scores, &mut leaders), vec![0; scores.values.len()]);
            (0..snps)
                .for_each(|snp| deep.score(&whole, 1, &copies(predictors, snp), &[snp as u32]));
        }
        SearchPart::Deep { start, order } => {
            let is_used = |snp| snp > start[1] || start.contains(&snp);
            let column = |snp| if is_used(snp) { copies(predictors, snp) } else { Vec::new() };
            let columns: Vec<_> = (0..snps).map(column).collect();
            let pairs = columns[start[0]].iter().zip(&columns[start[1]]);
            let cells: Vec<_> = pairs.map(|(a, b)| u32::from(3 * a + b)).collect();
            let features = &mut start.map(|snp| snp as u32).to_vec();
            Deep::new(scores, &mut leaders).extend(&columns, (&cells, 9), features, order);
        }
    }
    leaders
}

/// Scores one combination at a time, with a lane for each fold. Only occupied cells have numbers, so
/// a high order costs no more than there are samples.
struct Deep<'a> {
    /// Each sample's value, in the folds that train on it.
    rows: Vec<[i32; MAX_FOLDS]>,
    sums: Vec<[i32; MAX_FOLDS]>,
    fold_count: usize,
    leaders: &'a mut Leaders,
}

impl<'a> Deep<'a> {
    fn new(Scores { values, folds, fold_count }: &Scores, leaders: &'a mut Leaders) -> Self {
        let row = |(&value, &own): (&i32, &u8)| {
            std::array::from_fn(|fold| if fold == usize::from(own) { 0 } else { value })
        };
        let rows = values.iter().zip(folds).map(row).collect();
        Self { rows, sums: Vec::new(), fold_count: *fold_count, leaders }
    }

    fn score(&mut self, cells: &[u32], count: usize, copies: &[u8], features: &[u32]) {
        self.sums.resize(self.sums.len().max(3 * count), [0; MAX_FOLDS]);
        let (sums, mut scores) = (&mut self.sums[..3 * count], [0; MAX_FOLDS]);
        dispatch!(Level::new(), simd => {
            for ((&cell, &copies), row) in cells.iter().zip(copies).zip(&self.rows) {
                let sum = &mut sums[3 * cell as usize + usize::from(copies)];
                (i32x16::from_slice(simd, sum) + i32x16::from_slice(simd, row)).store_slice(sum);
            }
            let mut total = i32x16::splat(simd, 0);
            for sum in sums {
                total += i32x16::from_slice(simd, &std::mem::take(sum)).abs();
            }
            total.store_slice(&mut scores);
        });
        (0..self.fold_count).for_each(|fold| self.leaders.offer(fold, scores[fold], features));
    }

    fn extend(
        &mut self,
        columns: &[Vec<u8>],
        (cells, count): (&[u32], usize),
        features: &mut Vec<u32>,
        order: usize,
    ) {
        for snp in features[features.len() - 1] as usize + 1..columns.len() {
            features.push(snp as u32);
            if features.len() > 3 {
                self.score(cells, count, &columns[snp], features);
            }
            if features.len() < order && snp + 1 < columns.len() {
                let (mut numbers, mut occupied) = (vec![0; 3 * count], 0);
                let finer = cells.iter().zip(&columns[snp]);
                let finer = finer.map(|(&cell, &copies)| 3 * cell as usize + usize::from(copies));
                finer.clone().for_each(|cell| numbers[cell] = 1);
                for number in &mut numbers {
                    (*number, occupied) = (occupied, occupied + *number);
                }
                let finer: Vec<_> = finer.map(|cell| numbers[cell]).collect();
                self.extend(columns, (&finer, occupied as usize), features, order);
            }
            features.pop();
        }
    }
}
