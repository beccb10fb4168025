//! Whether p-values are spread as they should be when most tests find nothing.

use interloci_core::stats::{LnP, normal_quantile};
use serde::{Deserialize, Serialize};

/// The most points of a QQ plot.
const POINTS: usize = 100;

/// How far some p-values are from uniform.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
pub struct Inflation {
    /// The number of p-values.
    pub tests: u32,
    /// λ: the median test as a χ² on 1 df, over the median of that distribution.
    pub lambda: f64,
    /// Whether λ is above 1.1 by more than three standard errors.
    pub suspect: bool,
    /// Points of a QQ plot: the expected −log₁₀ p, and the observed.
    pub qq: Vec<[f64; 2]>,
}

impl Inflation {
    /// Measures p-values that are in ascending order. Pairs share their SNPs, so they say no more
    /// of λ than `snps` tests would.
    pub(super) fn of(ln_p: &[LnP], snps: usize) -> Option<Self> {
        let tests = ln_p.len();
        let median = (ln_p.get(tests / 2)?.p() + ln_p[(tests - 1) / 2].p()) / 2.0;
        let ratio = normal_quantile(median.max(1e-300) / 2.0) / normal_quantile(0.25);
        let point = |rank: usize| {
            [-libm::log10((rank as f64 - 0.5) / tests as f64), ln_p[rank - 1].log10p()]
        };
        // Evenly spaced on the plot's own scale.
        let rank = |at| libm::round(libm::pow(tests as f64, at as f64 / (POINTS - 1) as f64));
        let mut ranks: Vec<_> = (0..POINTS).map(|at| rank(at) as usize).collect();
        ranks.dedup();
        let lambda = ratio * ratio;
        Some(Self {
            tests: tests as u32,
            lambda,
            suspect: lambda > 1.1 + 7.0 / libm::sqrt(snps.min(tests) as f64),
            qq: ranks.into_iter().map(point).collect(),
        })
    }
}
