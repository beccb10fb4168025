//! The polygenic term: its share of the variance by REML, and the residuals without it.
//!
//! The residuals e have covariance σ²V, with V = hG + (1 − h)I in the space that the covariates
//! leave, and G a kinship matrix. Lanczos's method needs only products with G, and one run of it
//! serves every h. It gives eᵀV⁻¹e from e itself, and ln |V| from fifteen random vectors. It also
//! gives V^(−1/2)e, whose entries are uncorrelated, so that any test of unrelated samples suits them.

use nalgebra::DMatrix;
use rand::RngExt;
use rand::rngs::ChaCha8Rng;
use serde::{Deserialize, Serialize};

use super::basis::Standardised;
use super::slab::LANES;
use super::stepwise::product;
use crate::stats::vectors::{add_scaled, inner, scale};

/// The largest h. V must keep some noise in it, or the iteration would not converge.
const MAX_SHARE: f64 = 0.97;
const MAX_STEPS: usize = 160;
/// The iteration ends when V⁻¹e has this relative residual.
const TOLERANCE: f64 = 3e-4;

/// A fitted polygenic term.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Polygenic {
    /// The term's share of the residuals' variance, h.
    pub share: f64,
    /// The likelihood-ratio statistic against h = 0.
    pub evidence: f64,
    /// V^(−1/2)e, scaled so that a pair's effect keeps about its size.
    pub decorrelated: Vec<f64>,
}

/// The Lanczos recurrence from one starting vector.
struct Chain {
    squares: f64,
    previous: Vec<f64>,
    current: Vec<f64>,
    /// The tridiagonal matrix that G is in the chain's vectors, with one more entry beside it.
    diagonal: Vec<f64>,
    beside: Vec<f64>,
}

impl Chain {
    fn new(mut start: Vec<f64>) -> Self {
        let squares = inner(&start, &start);
        scale(&mut start, 1.0 / libm::sqrt(squares).max(1e-300));
        let previous = vec![0.0; start.len()];
        Self { squares, previous, current: start, diagonal: Vec::new(), beside: Vec::new() }
    }

    /// Advances the chain, given G times its current vector.
    fn step(&mut self, mut next: Vec<f64>) {
        let last = self.beside.last().copied();
        // The chain has run out of directions, as it soon does when there are few markers.
        if last.is_some_and(|length| length < 1e-5) {
            return;
        }
        add_scaled(&mut next, -last.unwrap_or(0.0), &self.previous);
        let along = inner(&next, &self.current);
        add_scaled(&mut next, -along, &self.current);
        let length = libm::sqrt(inner(&next, &next));
        scale(&mut next, 1.0 / length.max(1e-5));
        self.previous = std::mem::replace(&mut self.current, next);
        self.diagonal.push(along);
        self.beside.push(length);
    }

    /// The eigenvalues and eigenvectors of the chain's tridiagonal matrix.
    fn spectrum(&self) -> Spectrum {
        let entry = |row: usize, column: usize| match row.abs_diff(column) {
            0 => self.diagonal[row],
            1 => self.beside[row.min(column)],
            _ => 0.0,
        };
        let size = self.diagonal.len();
        let solved = DMatrix::from_fn(size, size, entry).symmetric_eigen();
        let values = solved.eigenvalues.iter().map(|value| value.max(0.0)).collect();
        Spectrum { values, vectors: solved.eigenvectors }
    }
}

struct Spectrum {
    values: Vec<f64>,
    vectors: DMatrix<f64>,
}

impl Spectrum {
    /// The part of f(V) · (the first vector) that lies along the `at`-th.
    fn apply(&self, share: f64, f: fn(f64) -> f64, at: usize) -> f64 {
        let weight = |column| self.vectors[(0, column)] * self.vectors[(at, column)];
        let values = self.values.iter().enumerate();
        values.map(|(column, value)| weight(column) * f(share * value + 1.0 - share)).sum()
    }
}

/// A fit under way. Multiply its [`vectors`](Self::vectors) by K until a [`step`](Self::step) ends it.
pub struct Reml<'a> {
    residuals: &'a Standardised,
    /// The diagonal of D, where G is DKD + I − D². For cases and controls it follows the samples'
    /// standard deviations, as an effect on the log odds does.
    scales: Vec<f64>,
    /// A chain from the residuals, and then one from each random vector.
    chains: Vec<Chain>,
    /// The first chain's vectors so far.
    history: Vec<Vec<f32>>,
}

impl<'a> Reml<'a> {
    pub fn new(residuals: &'a Standardised, rng: &mut ChaCha8Rng) -> Self {
        let roots = &residuals.basis.roots;
        let largest = roots.iter().copied().fold(0.0, f64::max);
        let probe = |_| {
            let sign = |&root: &f64| if root > 0.0 { random_sign(rng) } else { 0.0 };
            let mut signs: Vec<_> = roots.iter().map(sign).collect();
            residuals.basis.remove_from(&mut signs);
            signs
        };
        let starts = [residuals.values.clone()].into_iter().chain((1..LANES).map(probe));
        let scales = roots.iter().map(|root| root / largest).collect();
        Self { residuals, scales, chains: starts.map(Chain::new).collect(), history: Vec::new() }
    }

    pub fn vectors(&self) -> impl Iterator<Item = Vec<f64>> {
        self.chains.iter().map(|chain| product(&chain.current, &self.scales))
    }

    /// Takes K times each of the vectors, and gives the fit if it has converged.
    pub fn step(&mut self, products: impl Iterator<Item = Vec<f64>>) -> Option<Polygenic> {
        self.history.push(self.chains[0].current.iter().map(|&value| value as f32).collect());
        for (chain, mut next) in self.chains.iter_mut().zip(products) {
            for ((next, scale), own) in next.iter_mut().zip(&self.scales).zip(&chain.current) {
                *next = scale * *next + (1.0 - scale * scale) * own;
            }
            self.residuals.basis.remove_from(&mut next);
            chain.step(next);
        }
        let steps = self.history.len();
        let interval = if steps < 24 { 4 } else { steps.next_power_of_two() / 4 };
        if !steps.is_multiple_of(interval) && steps < MAX_STEPS {
            return None;
        }
        let spectra: Vec<_> = self.chains.iter().map(Chain::spectrum).collect();
        let deviance = |share| self.deviance(&spectra, share);
        let share = minimum(deviance, MAX_SHARE);
        let (own, last) = (&spectra[0], spectra[0].values.len() - 1);
        let residual = share * self.chains[0].beside[last] * own.apply(share, f64::recip, last);
        if residual.abs() > TOLERANCE && steps < MAX_STEPS {
            return None;
        }
        let inverse_root = |value| 1.0 / libm::sqrt(value);
        let length = libm::sqrt(self.chains[0].squares);
        let scale = length / mean_of(&spectra[1..], share, inverse_root);
        let mut decorrelated = vec![0.0; self.scales.len()];
        for (at, vector) in self.history.iter().enumerate().take(last + 1) {
            let factor = scale * own.apply(share, inverse_root, at);
            for (sum, &value) in decorrelated.iter_mut().zip(vector) {
                *sum += factor * f64::from(value);
            }
        }
        Some(Polygenic { share, evidence: deviance(0.0) - deviance(share), decorrelated })
    }

    /// −2 times the restricted log likelihood, but for a constant.
    fn deviance(&self, spectra: &[Spectrum], share: f64) -> f64 {
        let freedom = self.residuals.basis.freedom() as f64;
        let quadratic = spectra[0].apply(share, f64::recip, 0);
        let misfit = match self.residuals.has_unit_variance {
            true => self.chains[0].squares * quadratic,
            false => freedom * libm::log(quadratic),
        };
        misfit + freedom * mean_of(&spectra[1..], share, libm::log)
    }
}

pub fn random_sign(rng: &mut ChaCha8Rng) -> f64 {
    if rng.random() { 1.0 } else { -1.0 }
}

/// The mean of f over the eigenvalues of V, as the random vectors show it.
fn mean_of(spectra: &[Spectrum], share: f64, f: fn(f64) -> f64) -> f64 {
    spectra.iter().map(|spectrum| spectrum.apply(share, f, 0)).sum::<f64>() / spectra.len() as f64
}

/// Where a function is least between 0 and `most`, on ever finer grids.
fn minimum(function: impl Fn(f64) -> f64, most: f64) -> f64 {
    let (mut from, mut to, mut best) = (0.0, most, 0.0);
    for _ in 0..7 {
        let step = (to - from) / 8.0;
        let points = (0..=8).map(|at| from + step * f64::from(at)).map(|at| (function(at), at));
        best = points.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(0.0, |(_, at)| at);
        (from, to) = ((best - step).max(0.0), (best + step).min(most));
    }
    best
}
