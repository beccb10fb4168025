//! Types for p-values and effects, which as bare numbers are easily confused.

use std::cmp::Ordering;

use serde::{Deserialize, Serialize};

/// The natural logarithm of a p-value, which stays exact where the p-value underflows.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd, Serialize, Deserialize)]
pub struct LnP(pub f64);

impl LnP {
    /// A p-value of 1, which as a limit passes every test.
    pub const ONE: Self = Self(0.0);
    /// A p-value so small that as a limit it passes no test.
    pub const ZERO: Self = Self(f64::MIN);

    /// Takes the logarithm of a p-value.
    pub fn of(p: f64) -> Self {
        Self(libm::log(p))
    }

    /// The p-value itself.
    pub fn p(self) -> f64 {
        libm::exp(self.0)
    }

    /// −log₁₀ of the p-value.
    pub fn log10p(self) -> f64 {
        // Subtracting, unlike negating, does not turn 0 into −0.
        (0.0 - self.0) / std::f64::consts::LN_10
    }

    /// The p-value multiplied by `factor`, which may take it past 1.
    pub fn times(self, factor: f64) -> Self {
        Self(self.0 + libm::log(factor))
    }

    /// The p-value divided by `divisor`.
    pub fn over(self, divisor: f64) -> Self {
        Self(self.0 - libm::log(divisor))
    }

    /// The p-value after Bonferroni's correction for so many tests.
    pub fn corrected_for(self, tests: f64) -> Self {
        self.times(tests).min(Self::ONE)
    }

    /// The smaller of two p-values.
    pub fn min(self, other: Self) -> Self {
        Self(self.0.min(other.0))
    }

    /// The larger of two p-values.
    pub fn max(self, other: Self) -> Self {
        Self(self.0.max(other.0))
    }

    /// Orders p-values from the smallest.
    pub fn total_cmp(&self, other: &Self) -> Ordering {
        self.0.total_cmp(&other.0)
    }
}

/// A coefficient of a regression.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Effect {
    /// The estimate of the coefficient.
    pub beta: f64,
    /// The standard error of that estimate.
    pub se: f64,
}
