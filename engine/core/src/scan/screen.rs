//! Cheap `f32` bounds that let through every pair that could be reported, and few others.
//!
//! The bounds themselves are in `cpu/bounds.rs` and `bounds.wgsl`.

use serde::{Deserialize, Serialize};

use crate::options::PairTest::{self, Association, Compositional, Interaction, Regression};
use crate::stats::{LnP, Split, Statistic, critical_value, ln_f_tail, ln_tail};

/// The margin for approximate reciprocals, which err by up to 2⁻⁸ on Arm.
const RELATIVE_MARGIN: f64 = 0.01;

/// The compositional paper looks no further at a pair whose best split is below this.
pub const PUBLISHED_MIN_SPLIT: f64 = 20.0;

/// The χ² on `df` degrees of freedom whose p-value is `ln_p`.
fn critical(ln_p: LnP, df: u8) -> f64 {
    critical_value(ln_p, |statistic| ln_tail(statistic, df))
}

/// An upper bound on a statistic, and the measure of freedom that its threshold grows with.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Bound {
    /// Pearson's statistic, by the number of occupied cells.
    Pearson = 0,
    /// The deviance of a guess at the genotypic main effects, by the degrees of freedom.
    GenotypicDeviance = 1,
    /// The deviance of a guess at the allelic main effects.
    AllelicDeviance = 2,
    /// The sum of squares between cells over that within them, by degrees of freedom.
    BetweenCells = 3,
    /// The sum of squares beyond the genotypic main effects, over that within cells.
    BeyondMainEffects = 4,
    /// The sum of squares of the allele counts' product, over that within cells.
    Product = 5,
    /// The squared correlation of allele counts. Only the CPU kernel has it.
    Correlation = 6,
}

/// Passes a pair if its bound is at least `base + slope × freedom`.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Screen {
    pub bound: Bound,
    pub base: f32,
    pub slope: f32,
}

impl Screen {
    /// Passes every pair of a case/control trait whose unadjusted test reaches `ln_p`.
    pub fn binary(test: PairTest, statistic: Statistic, ln_p: LnP, samples: u32) -> Self {
        let (bound, freedoms): (_, &[u8]) = match test {
            Association | Compositional => (Bound::Pearson, &[2, 3, 4, 5, 6, 7, 8, 9]),
            Interaction => (Bound::GenotypicDeviance, &[1, 2, 4]),
            Regression => (Bound::AllelicDeviance, &[1]),
        };
        let threshold = |freedom: u8| match (test, statistic) {
            (Association, Statistic::Smaller) => critical(ln_p, freedom - 1),
            (Association, Statistic::Pearson) => critical(ln_p, 8),
            // x ln(x/e) ≤ x(x − e)/e, so the deviance is at most twice Pearson's statistic.
            (Association, Statistic::Deviance) => critical(ln_p, 8) / 2.0,
            // Merging cells cannot raise Pearson's statistic.
            (Compositional, _) => {
                let least = if statistic == Statistic::Smaller { 0.0 } else { PUBLISHED_MIN_SPLIT };
                let tried = Split::tried(freedom.into(), statistic);
                let corrected = if ln_p < LnP::ONE { ln_p.over(tried) } else { LnP::ONE };
                critical(corrected, 1).max(least)
            }
            (Interaction | Regression, _) => critical(ln_p, freedom),
        };
        // Rounding in f32 moves the root of a statistic by less than this.
        let root_margin = 0.002 + 2e-7 * f64::from(samples);
        Self::below(bound, freedoms, |freedom| {
            libm::pow((libm::sqrt(threshold(freedom)) - root_margin).max(0.0), 2.0)
        })
    }

    /// Passes every pair of a quantitative trait whose unadjusted test reaches `ln_p`.
    pub fn quantitative(test: PairTest, ln_p: LnP, samples: u32) -> Self {
        let (bound, freedoms) = Self::of_squares(test);
        // A pair has no more degrees of freedom for error than this, and fewer would only raise
        // the ratio of squares that it needs.
        let residual_df = samples.saturating_sub(2).max(1);
        Self::below(bound, freedoms, |df| {
            critical_value(ln_p, |statistic| ln_f_tail(statistic, df, residual_df)) * f64::from(df)
                / f64::from(residual_df)
        })
    }

    /// Passes every pair whose score test would reach `ln_p` if all samples had the mean weight.
    /// `unit` is that weight over the residuals' sum of squares.
    pub fn logistic(test: PairTest, statistic: Statistic, ln_p: LnP, unit: f64) -> Self {
        let (bound, freedoms) = Self::of_squares(test);
        Self::below(bound, freedoms, |df| {
            let (ln_p, df) = match test {
                Compositional if ln_p < LnP::ONE => {
                    (ln_p.over(Split::tried(usize::from(df) + 1, statistic)), 1)
                }
                _ => (ln_p, df),
            };
            unit * critical(ln_p, df)
        })
    }

    fn of_squares(test: PairTest) -> (Bound, &'static [u8]) {
        match test {
            Association | Compositional => (Bound::BetweenCells, &[1, 2, 3, 4, 5, 6, 7, 8]),
            Interaction => (Bound::BeyondMainEffects, &[1, 2, 3, 4]),
            Regression => (Bound::Product, &[1]),
        }
    }

    /// Widens the screen to pass pairs within a factor `margin` of `other`, which has the same
    /// bound.
    pub fn or_within(self, margin: f32, other: Self) -> Self {
        let base = self.base.min(other.base / margin);
        Self { base, slope: self.slope.min(other.slope / margin), ..self }
    }

    /// The steepest line from the first threshold that stays below the others.
    fn below(bound: Bound, freedoms: &[u8], threshold: impl Fn(u8) -> f64) -> Self {
        let height = |freedom| threshold(freedom).min(1e9) * (1.0 - RELATIVE_MARGIN);
        let (x, y) = (f64::from(freedoms[0]), height(freedoms[0]));
        let slope_to = |&later: &u8| (height(later) - y) / (f64::from(later) - x);
        let slope = freedoms[1..].iter().map(slope_to).reduce(f64::min).unwrap_or(0.0);
        // With nothing to reach, not even a bound that was rounded below 0 may fail.
        let base = if y == 0.0 && slope == 0.0 { -1.0 } else { y - x * slope };
        Self { bound, base: base as f32, slope: slope as f32 }
    }
}
