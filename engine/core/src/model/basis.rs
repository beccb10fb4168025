//! Least squares by orthogonal projection, for models that grow a column at a time.

use super::response::Response;
use crate::stats::vectors::{add_scaled, inner, scale};

/// The share of its squares that a column must keep, or it counts as aliased with earlier ones.
const ALIASED: f64 = 1e-9;

/// Orthonormal vectors that span some columns, each weighted by the samples' `roots`.
#[derive(Clone)]
pub struct Basis {
    /// The square root of each sample's weight; 0 for a sample that takes no part.
    pub roots: Vec<f64>,
    pub vectors: Vec<Vec<f64>>,
}

impl Basis {
    /// The span of a constant and `columns`.
    pub fn new<'a>(roots: Vec<f64>, columns: impl IntoIterator<Item = &'a Vec<f64>>) -> Self {
        let constant = vec![1.0; roots.len()];
        let mut basis = Self { roots, vectors: Vec::new() };
        basis.add(constant);
        columns.into_iter().for_each(|column| basis.add(column.clone()));
        basis
    }

    /// Weighs a column, and adds what is new in it.
    pub fn add(&mut self, mut column: Vec<f64>) {
        column.iter_mut().zip(&self.roots).for_each(|(value, root)| *value *= root);
        let before = inner(&column, &column);
        self.remove_from(&mut column);
        let squares = inner(&column, &column);
        if squares > ALIASED * before {
            scale(&mut column, 1.0 / libm::sqrt(squares));
            self.vectors.push(column);
        }
    }

    /// Removes from a weighted vector all that the columns explain.
    pub fn remove_from(&self, vector: &mut [f64]) {
        for own in &self.vectors {
            let along = inner(own, vector);
            add_scaled(vector, -along, own);
        }
    }

    /// The samples that take part, less the number of independent columns.
    pub fn freedom(&self) -> usize {
        self.roots.iter().filter(|&&root| root > 0.0).count().saturating_sub(self.vectors.len())
    }
}

/// A trait's residuals on a scale where all have one variance, and the columns that they are free of.
#[derive(Clone)]
pub struct Standardised {
    pub values: Vec<f64>,
    pub basis: Basis,
    /// Whether the residuals' variance is known to be 1, as it is for cases and controls.
    pub has_unit_variance: bool,
}

impl Standardised {
    /// The residuals that a response's tests see, free of its covariates.
    pub fn of(response: &Response) -> Self {
        Self::among(response, |_| true)
    }

    /// A response's residuals in only the `chosen` samples, free of its covariates.
    pub fn among(response: &Response, chosen: impl Fn(usize) -> bool) -> Self {
        /// A sample whose status is more certain than this can show nothing.
        const MIN_WEIGHT: f64 = 1e-7;
        let Response { cohort, regressors, .. } = response;
        let (mut values, mut roots) = (cohort.zeros(), cohort.zeros());
        let share = f64::from(cohort.sizes()[1]) / f64::from(cohort.size());
        for sample in cohort.samples().filter(|&sample| chosen(sample)) {
            let (value, weight) = match response.residuals() {
                Some(own) => (own.values[sample], own.weights.get(sample).copied().unwrap_or(1.0)),
                None => (f64::from(cohort.class(sample)) - share, share * (1.0 - share)),
            };
            if weight > MIN_WEIGHT {
                roots[sample] = libm::sqrt(weight);
                values[sample] = value / roots[sample];
            }
        }
        let basis = Basis::new(roots, &regressors.columns);
        basis.remove_from(&mut values);
        Self { values, basis, has_unit_variance: !response.is_quantitative() }
    }

    /// Takes more columns out of the residuals.
    pub fn add(&mut self, columns: impl IntoIterator<Item = Vec<f64>>) {
        columns.into_iter().for_each(|column| self.basis.add(column));
        self.basis.remove_from(&mut self.values);
    }

    /// The variance of each residual.
    pub fn variance(&self) -> f64 {
        let estimate = || inner(&self.values, &self.values) / self.basis.freedom().max(1) as f64;
        if self.has_unit_variance { 1.0 } else { estimate() }
    }

    /// [Clips](clip) outliers, and takes out of the other residuals what those had done to the fit.
    pub fn tame(&mut self) {
        for _ in 0..3 {
            clip(&mut self.values, self.basis.freedom());
            self.basis.remove_from(&mut self.values);
        }
    }
}

/// Pulls the residuals of so many samples in to five standard deviations of what results, so that
/// no outlier can decide a variance or a test.
pub fn clip(values: &mut [f64], samples: usize) {
    let mut last = f64::INFINITY;
    // A trait that is nearly all ties would shrink without end.
    for _ in 0..12 {
        let limit = 5.0 * libm::sqrt(inner(values, values) / samples.max(1) as f64);
        if limit >= 0.95 * last {
            return;
        }
        values.iter_mut().for_each(|value| *value = value.clamp(-limit, limit));
        last = limit;
    }
}
