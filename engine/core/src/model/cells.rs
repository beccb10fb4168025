//! A pair's samples, cell by cell: what a regression needs beyond the pair's table.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f64x8, mask64x8};

use super::response::{Residuals, Response};
use crate::stats::{Observations, Summand, Sums};
use crate::study::{Calls, MISSING, set_bits};

/// The cells that are summed in one pass, as many as narrow vectors have registers for.
const AT_ONCE: usize = 4;

/// Each SNP's calls, and whether its counted allele is the one that they do not count.
pub type PairCalls<'a> = [(Calls<'a>, bool); 2];

/// A pair's samples in cells, which go row by row, by copies of the counted alleles.
pub struct PairCells<'a> {
    pub response: &'a Response,
    pub snps: PairCalls<'a>,
    pub sizes: [[u32; 3]; 3],
}

impl PairCells<'_> {
    pub fn sums(&self, residuals: &Residuals, with_covariates: bool) -> Sums {
        let Residuals { values, weights, totals } = residuals;
        let columns = if with_covariates { &self.response.regressors.columns[..] } else { &[] };
        let sizes: [u32; 9] = bytemuck::cast(self.sizes);
        let largest = (0..9).max_by_key(|&cell| sizes[cell]).unwrap_or(0);
        if sizes[largest] == 0 {
            return Sums::new(columns.len());
        }
        let mut sums = if with_covariates { totals.clone() } else { totals.plain() };
        let ([(first, _), (second, _)], mut covariates) = (self.snps, Vec::new());
        let lacking = |word| first.having(MISSING, word) | second.having(MISSING, word);
        self.for_each(lacking, |sample| {
            covariates.clear();
            covariates.extend(columns.iter().map(|column| column[sample]));
            let weight = weights.get(sample).copied().unwrap_or(1.0);
            sums.add(-1.0, 0, &covariates, weight, values[sample]);
        });

        // A SNP with itself has few cells, and so have two rare ones.
        let others: Vec<_> = (0..9).filter(|&cell| cell != largest && sizes[cell] > 0).collect();
        let masks: Vec<_> = others.chunks(AT_ONCE).map(|cells| self.masks(cells)).collect();
        sums.divide(largest, |column| {
            let (column, weights) = match column {
                Summand::Weight if weights.is_empty() => return sizes.map(f64::from),
                Summand::Weight => (weights, None),
                Summand::Response => (values, None),
                Summand::Covariate(at) => (&columns[at], weights.first().map(|_| &weights[..])),
            };
            let mut parts = [0.0; 9];
            for (cells, masks) in others.chunks(AT_ONCE).zip(&masks) {
                let sums =
                    dispatch!(Level::new(), simd => masked_sums(simd, masks, column, weights));
                cells.iter().zip(sums).for_each(|(&cell, sum)| parts[cell] = sum);
            }
            parts
        });
        sums
    }

    /// The samples of these cells in each word. Those outside the cohort have only zeros to add.
    fn masks(&self, cells: &[usize]) -> Vec<[u64; AT_ONCE]> {
        let [(first, _), (second, _)] = self.snps;
        let codes: [_; AT_ONCE] = std::array::from_fn(|at| self.codes(cells[at % cells.len()]));
        let of_word = |word| {
            std::array::from_fn(|at| {
                first.having(codes[at][0], word) & second.having(codes[at][1], word)
            })
        };
        (0..self.response.cohort.words()).map(of_word).collect()
    }

    /// Cases and controls, merged where many share a cell and all covariates.
    pub fn observe(&self) -> Observations {
        let Response { cohort, regressors, .. } = self.response;
        let (profiles, sizes) = (&regressors.profiles, self.sizes.as_flattened());
        let count = sizes.iter().map(|&size| profiles.len().min(size as usize)).sum();
        let (mut observations, mut observed) = (regressors.observations(count), Vec::new());
        let class = |sample| cohort.class(sample);
        for (cell, &size) in sizes.iter().enumerate().filter(|(_, size)| **size > 0) {
            observed.clear();
            if profiles.len() < size as usize {
                observed.extend(profiles.iter().map(|&sample| (sample, [0; 2])));
                self.for_each_in(cell, |sample| {
                    observed[regressors.profile_of(sample)].1[class(sample) as usize] += 1;
                });
                observed.retain(|one| one.1 != [0; 2]);
            } else {
                observed.reserve(size as usize);
                self.for_each_in(cell, |sample| {
                    observed.push((sample as u32, [1 - class(sample), class(sample)]));
                });
            }
            observations.extend(cell, &observed, &regressors.columns);
        }
        observations
    }

    /// Each SNP's code in a cell.
    fn codes(&self, cell: usize) -> [u8; 2] {
        let code = |copies: usize, is_flipped| if is_flipped { 2 - copies } else { copies } as u8;
        [code(cell / 3, self.snps[0].1), code(cell % 3, self.snps[1].1)]
    }

    #[inline(always)]
    pub fn for_each_in(&self, cell: usize, visit: impl FnMut(usize)) {
        let ([(first, _), (second, _)], [row, column]) = (self.snps, self.codes(cell));
        self.for_each(|word| first.having(row, word) & second.having(column, word), visit);
    }

    #[inline(always)]
    fn for_each(&self, chosen: impl Fn(usize) -> u64, mut visit: impl FnMut(usize)) {
        let cohort = &*self.response.cohort;
        for word in 0..cohort.words() {
            for bit in set_bits(chosen(word) & cohort.members(word)) {
                visit(64 * word + bit);
            }
        }
    }
}

/// The sums of a column, times any `weights`, in the samples of each mask.
#[inline(always)]
fn masked_sums<S: Simd>(
    simd: S,
    masks: &[[u64; AT_ONCE]],
    column: &[f64],
    weights: Option<&[f64]>,
) -> [f64; AT_ONCE] {
    let mut sums = [f64x8::splat(simd, 0.0); AT_ONCE];
    for (word, (masks, column)) in masks.iter().zip(column.as_chunks::<64>().0).enumerate() {
        let bytes: &[[u8; 8]; AT_ONCE] = bytemuck::cast_ref(masks);
        for byte in 0..8 {
            let mut values = f64x8::from_slice(simd, &column[8 * byte..][..8]);
            if let Some(weights) = weights {
                values *= f64x8::from_slice(simd, &weights[64 * word + 8 * byte..][..8]);
            }
            for at in 0..AT_ONCE {
                let members = mask64x8::from_bitmask(simd, bytes[at][byte].into());
                sums[at] = members.select(sums[at] + values, sums[at]);
            }
        }
    }
    let mut totals = [0.0; AT_ONCE];
    for at in 0..AT_ONCE {
        totals[at] = sums[at].reduce_sum();
    }
    totals
}
