//! A quantitative trait whose variance differs between samples. Tests that assume one variance are
//! too bold wherever a rare genotype falls among the samples that vary most.

use super::basis::{Basis, Standardised};
use super::pair::PairData;
use super::response::{Response, TraitModel};
use super::stepwise::{EntryRule, product};
use crate::stats::{LnP, ln_tail};
use crate::study::Cohort;

/// Divides residuals by their standard deviation, whose logarithm is taken to be a quadratic in
/// those `columns` that it clearly depends on. Says whether there were any.
pub fn equalise(values: &mut [f64], cohort: &Cohort, columns: &[&Vec<f64>]) -> bool {
    if columns.is_empty() {
        return false;
    }
    let mut roots = vec![0.0; values.len()];
    cohort.samples().for_each(|sample| roots[sample] = 1.0);
    let squares = product(&product(values, values), &roots);
    let mean = squares.iter().sum::<f64>() / f64::from(cohort.size());
    let basis = Basis::new(roots, []);
    let mut model = Standardised { values: squares.clone(), basis, has_unit_variance: false };
    model.add([]);
    let terms = |at: usize| vec![columns[at].clone(), product(columns[at], columns[at])];
    let entry =
        EntryRule { p: 0.01 / columns.len() as f64, max_terms: cohort.size() as usize / 50 };
    if model.select(0..columns.len(), terms, entry).is_empty() {
        return false;
    }
    // A gamma regression with a log link, whose working weights are all equal.
    let mut ln_variances = vec![0.0; values.len()];
    for _ in 0..8 {
        let mut misfit = vec![0.0; values.len()];
        for at in cohort.samples() {
            misfit[at] = squares[at] / (mean * libm::exp(ln_variances[at])) - 1.0;
        }
        for (own, step) in ln_variances.iter_mut().zip(model.fitted(&misfit)) {
            *own = (*own + step.clamp(-1.0, 1.0)).clamp(-3.0, 3.0);
        }
    }
    values.iter_mut().zip(ln_variances).for_each(|(value, own)| *value *= libm::exp(-own / 2.0));
    true
}

/// The response weighted by a variance that has a factor for each genotype of each of a pair's SNPs;
/// or `None` if the variance within the pair's cells shows no sign of differing.
pub fn weighted_by_genotype(response: &Response, pair: &PairData) -> Option<Response> {
    /// Each factor is shrunk towards 1, as if so many more samples had shown just that.
    const PRIOR_SAMPLES: f64 = 3.0;
    const LEVEL: f64 = 0.05;
    let TraitModel::Linear { residuals, .. } = &response.model else { return None };
    let (cells, sizes) = (pair.cells(), pair.table.pooled());
    let (mut squares, mut freedoms) = ([0.0; 9], [0.0; 9]);
    for (cell, &size) in sizes.as_flattened().iter().enumerate().filter(|(_, size)| **size > 1) {
        let mut sum = 0.0;
        cells.for_each_in(cell, |sample| {
            let value = residuals.values[sample];
            (sum, squares[cell]) = (sum + value, squares[cell] + value * value);
        });
        squares[cell] -= sum * sum / f64::from(size);
        freedoms[cell] = f64::from(size - 1);
    }
    let pooled = squares.iter().sum::<f64>() / freedoms.iter().sum::<f64>();
    if !pooled.is_normal() {
        return None;
    }
    let mut factors = [[1.0; 3]; 2];
    for snp in [0, 1].repeat(4) {
        for own in 0..3 {
            let cell = |other: usize| if snp == 0 { 3 * own + other } else { 3 * other + own };
            let seen: f64 =
                (0..3).map(|other| squares[cell(other)] / (pooled * factors[1 - snp][other])).sum();
            let freedom: f64 = (0..3).map(|other| freedoms[cell(other)]).sum();
            factors[snp][own] = (seen + PRIOR_SAMPLES) / (freedom + PRIOR_SAMPLES);
        }
    }
    let ratio = |cell: usize| factors[0][cell / 3] * factors[1][cell % 3];
    let gain = |cell: usize| {
        squares[cell] / pooled * (1.0 - 1.0 / ratio(cell)) - freedoms[cell] * libm::log(ratio(cell))
    };
    if ln_tail((0..9).map(gain).sum(), 4) > LnP::of(LEVEL) {
        return None;
    }
    let mut weights = vec![0.0; residuals.values.len()];
    for cell in 0..9 {
        cells.for_each_in(cell, |sample| weights[sample] = 1.0 / (pooled * ratio(cell)));
    }
    Some(response.with_residuals(product(&residuals.values, &weights), weights))
}
