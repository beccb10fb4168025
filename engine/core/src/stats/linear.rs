//! Weighted least squares on covariates and on a pair's cells.
//!
//! Genetic terms are constant within a cell, so sums by cell hold all that any model needs.

use std::ops::Range;

use fearless_simd::Simd;
use serde::{Deserialize, Serialize};

use super::terms::{CELLS, Term};
use super::{Effect, Score, vectors};

/// The share of its squares that a column must keep, or it counts as aliased with earlier ones.
const ALIASED: f64 = 1e-10;

/// The sums over samples that make up the normal equations.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Sums {
    /// The number of covariates.
    width: usize,
    weights: [f64; 9],
    responses: [f64; 9],
    /// Each cell's weighted sum of each covariate.
    covariates: Vec<f64>,
    /// The weighted products of covariates over all cells, as the lower triangle of a square.
    products: Vec<f64>,
    with_response: Vec<f64>,
    squares: f64,
}

/// What is summed by cell.
#[derive(Clone, Copy)]
pub enum Summand {
    Weight,
    Response,
    /// The covariate with this index, weighted.
    Covariate(usize),
}

impl Sums {
    pub fn new(width: usize) -> Self {
        Self {
            width,
            weights: [0.0; 9],
            responses: [0.0; 9],
            covariates: vec![0.0; 9 * width],
            products: vec![0.0; width * width],
            with_response: vec![0.0; width],
            squares: 0.0,
        }
    }

    /// Adds a sample to a cell, or with a `sign` of −1 takes it out.
    #[inline]
    pub fn add(&mut self, sign: f64, cell: usize, covariates: &[f64], weight: f64, response: f64) {
        self.weights[cell] += sign * weight;
        self.responses[cell] += sign * response;
        self.squares += sign * response * response;
        for (at, value) in covariates.iter().enumerate().filter(|(_, value)| **value != 0.0) {
            let scaled = sign * weight * value;
            self.covariates[cell * self.width + at] += scaled;
            self.with_response[at] += sign * response * value;
            let products = &mut self.products[at * self.width..];
            vectors::add_multiple(products, scaled, &covariates[..=at]);
        }
    }

    /// Adds some `rows` of the covariates' columns to a cell. `scratch` is as long as they.
    ///
    /// The first `exclusive` columns are the categories of one covariate, so their products are 0.
    #[inline(always)]
    pub fn add_columns<S: Simd>(
        &mut self,
        simd: S,
        cell: usize,
        (columns, exclusive, rows): (&[Vec<f64>], usize, Range<usize>),
        [weights, responses]: [&[f64]; 2],
        scratch: &mut [f64],
    ) {
        self.weights[cell] += vectors::sum(simd, weights);
        self.responses[cell] += vectors::sum(simd, responses);
        self.squares += vectors::dot(simd, responses, responses);
        for (at, column) in columns.iter().enumerate() {
            let column = &column[rows.clone()];
            for ((weighted, weight), value) in scratch.iter_mut().zip(weights).zip(column) {
                *weighted = weight * value;
            }
            self.covariates[cell * self.width + at] += vectors::sum(simd, scratch);
            self.with_response[at] += vectors::dot(simd, responses, column);
            let first = if at < exclusive { at } else { 0 };
            let products = &mut self.products[at * self.width + first..];
            for (sum, other) in products.iter_mut().zip(&columns[first..=at]) {
                *sum += vectors::dot(simd, scratch, &other[rows.clone()]);
            }
        }
    }

    /// A copy of the sums without the covariates.
    pub fn plain(&self) -> Self {
        let Self { weights, responses, squares, .. } = *self;
        Self { weights, responses, squares, ..Self::new(0) }
    }

    /// Shares out what is in cell 0. `parts` gives a column's sums in all cells but one, which
    /// gets the rest.
    pub fn divide(&mut self, rest: usize, parts: impl Fn(Summand) -> [f64; 9]) {
        let divided = |whole: f64, column| {
            let mut parts = parts(column);
            parts[rest] = 0.0;
            parts[rest] = whole - parts.iter().sum::<f64>();
            parts
        };
        self.weights = divided(self.weights[0], Summand::Weight);
        self.responses = divided(self.responses[0], Summand::Response);
        for at in 0..self.width {
            let parts = divided(self.covariates[at], Summand::Covariate(at));
            for (cell, part) in parts.into_iter().enumerate() {
                self.covariates[cell * self.width + at] = part;
            }
        }
    }

    /// Each occupied cell's mean response.
    pub fn means(&self) -> [Option<f64>; 9] {
        let Self { weights, responses, .. } = self;
        std::array::from_fn(|cell| (weights[cell] > 0.0).then(|| responses[cell] / weights[cell]))
    }

    /// Each cell's sum of weights, and its sum of the response.
    pub fn by_cell(&self) -> [[f64; 9]; 2] {
        [self.weights, self.responses]
    }

    /// Regresses the response on the covariates and then on `terms`, in order.
    pub fn solve(&self, terms: &[Term]) -> Solution {
        let (width, size) = (self.width, self.width + terms.len());
        let inverse_root = |pivot, squares: f64| {
            if pivot > ALIASED * squares { 1.0 / libm::sqrt(pivot) } else { 0.0 }
        };
        let (mut factor, mut reduced) = (vec![0.0; size * size], Vec::with_capacity(size));
        // The first rows have only their diagonal, if they are the categories of one covariate.
        let mut diagonal = 0;
        for at in 0..size {
            let (earlier, row) = factor.split_at_mut(at * size);
            let target = if let Some(term) = at.checked_sub(width).map(|at| &terms[at]) {
                let weighted: Term = std::array::from_fn(|cell| term[cell] * self.weights[cell]);
                for (covariate, entry) in row[..width].iter_mut().enumerate() {
                    let part = |cell: usize| term[cell] * self.covariates[cell * width + covariate];
                    *entry = (0..9).map(part).sum();
                }
                for (entry, other) in row[width..=at].iter_mut().zip(terms) {
                    *entry = dot(&weighted, other);
                }
                dot(term, &self.responses)
            } else {
                row[..=at].copy_from_slice(&self.products[at * width..][..=at]);
                self.with_response[at]
            };
            if diagonal == at && at < width && row[..at].iter().all(|&entry| entry == 0.0) {
                diagonal += 1;
                row[at] = inverse_root(row[at], 1e-4);
                reduced.push(target * row[at]);
                continue;
            }
            // Cholesky's method, a row at a time. The diagonal holds reciprocals, and 0 for an
            // aliased column, which drops it from all that follows.
            for (column, above) in earlier.chunks(size).enumerate() {
                let explained = if column < diagonal { 0.0 } else { dot(&row[..column], above) };
                row[column] = (row[column] - explained) * above[column];
            }
            let pivot = row[at] - dot(&row[..at], &row[..at]);
            row[at] = inverse_root(pivot, row[at].max(1e-4));
            reduced.push((target - dot(&row[..at], &reduced)) * row[at]);
        }
        Solution { factor, reduced }
    }

    /// The F test of `extra` terms beyond `null` ones in so many `samples`, where each weight is
    /// one over a variance and each response was multiplied by its weight.
    pub fn weighted_f_test(&self, null: &[Term], extra: &[Term], samples: u32) -> Score {
        let solution = self.solve(&[null, extra].concat());
        let (explained, df) = solution.last(extra.len());
        let residual_df = samples.saturating_sub(solution.last(usize::MAX).1 as u32);
        let mut score = Score::from_squares(explained, df as u8, residual_df.into(), residual_df);
        score.effect = (extra.len() == 1 && df == 1).then(|| solution.last_effect());
        score
    }

    /// The F test of `extra` terms beyond `null` ones, where every weight is 1.
    pub fn f_test(&self, null: &[Term], extra: &[Term]) -> Score {
        // Without covariates, a level for each cell is just its mean, and needs no solving.
        let is_of_means = self.width == 0 && extra == CELLS;
        let solution = self.solve(&[null, if is_of_means { &[] } else { extra }].concat());
        let (mut explained, mut df) = solution.last(extra.len());
        let (mut all, mut rank) = solution.last(usize::MAX);
        if is_of_means {
            let means = self.means();
            let between = dot(&means.map(|mean| mean.unwrap_or(0.0)), &self.responses);
            let occupied = means.iter().flatten().count();
            (explained, df, all, rank) = (between - all, occupied - rank, between, occupied);
        }
        // Below this, a sum of squares is rounding error.
        let noise = 1e-13 * self.squares;
        let residual = (self.squares - all).max(noise);
        let residual_df = (self.weights.iter().sum::<f64>() as u32).saturating_sub(rank as u32);
        let explained = if explained > noise { explained } else { 0.0 };
        let mut score = Score::from_squares(explained, df as u8, residual, residual_df);
        if let ([_], 1, 1..) = (extra, df, residual_df) {
            let effect = score.effect.insert(solution.last_effect());
            effect.se *= libm::sqrt(residual / f64::from(residual_df));
        }
        score
    }
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// Factored normal equations. Their columns are the covariates and then the terms.
pub struct Solution {
    factor: Vec<f64>,
    /// The response along each column, less those before it.
    reduced: Vec<f64>,
}

impl Solution {
    /// The sum of squares that the last `count` columns add, and their rank.
    pub fn last(&self, count: usize) -> (f64, usize) {
        let columns = self.reduced.len().saturating_sub(count)..self.reduced.len();
        let parts = &self.reduced[columns.clone()];
        (dot(parts, parts), columns.filter(|&at| self.entry(at, at) > 0.0).count())
    }

    /// The last column's coefficient, and its standard error at unit variance.
    pub fn last_effect(&self) -> Effect {
        let at = self.reduced.len() - 1;
        Effect { beta: self.reduced[at] * self.entry(at, at), se: self.entry(at, at) }
    }

    /// The variance of the sum of some columns' coefficients, at unit variance of the response.
    pub fn variance_of_sum(&self, columns: Range<usize>) -> f64 {
        let mut parts = Vec::new();
        for at in 0..self.reduced.len() {
            let earlier: f64 = (0..at).map(|column| self.entry(at, column) * parts[column]).sum();
            parts.push((f64::from(columns.contains(&at)) - earlier) * self.entry(at, at));
        }
        dot(&parts, &parts)
    }

    /// Every column's coefficient; 0 for an aliased one.
    pub fn coefficients(&self) -> Vec<f64> {
        let mut betas = self.reduced.clone();
        for at in (0..betas.len()).rev() {
            let later: f64 = (at + 1..betas.len()).map(|i| self.entry(i, at) * betas[i]).sum();
            betas[at] = (betas[at] - later) * self.entry(at, at);
        }
        betas
    }

    fn entry(&self, row: usize, column: usize) -> f64 {
        self.factor[row * self.reduced.len() + column]
    }
}
