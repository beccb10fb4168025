//! The upper tails of the χ² and F distributions, in log space.

use std::f64::consts::PI;

use serde::{Deserialize, Serialize};

use super::LnP;

/// ln P(χ² ≥ `statistic`), which stays exact long after the probability underflows.
///
/// For whole degrees of freedom the tail is a finite sum (Abramowitz and Stegun, 26.4.4 and
/// 26.4.5). With none, the table shows nothing and the probability is 1.
pub fn ln_tail(statistic: f64, df: u8) -> LnP {
    if df == 0 || statistic <= 0.0 {
        return LnP::ONE;
    }
    let x = statistic / 2.0;
    let (mut sum, mut term, mut divisor) = if df.is_multiple_of(2) {
        (0.0, 1.0, 1.0)
    } else {
        (scaled_erfc_of_root(x), 2.0 * libm::sqrt(x / PI), 1.5)
    };
    for _ in 0..df / 2 {
        sum += term;
        term *= x / divisor;
        divisor += 1.0;
    }
    LnP((libm::log(sum) - x).min(0.0))
}

/// eˣ erfc(√x).
fn scaled_erfc_of_root(x: f64) -> f64 {
    if x < 500.0 {
        return libm::exp(x) * libm::erfc(libm::sqrt(x));
    }
    // The asymptotic series (7.1.23), whose next term is below 1e-17 here.
    let series = (1..=7).rev().fold(1.0, |rest, k| 1.0 - f64::from(2 * k - 1) / (2.0 * x) * rest);
    series / libm::sqrt(PI * x)
}

/// ln P(F ≥ `statistic`), through the incomplete beta function.
pub fn ln_f_tail(statistic: f64, df: u8, residual_df: u32) -> LnP {
    if df == 0 || residual_df == 0 || statistic <= 0.0 {
        return LnP::ONE;
    }
    let (a, b) = (f64::from(residual_df) / 2.0, f64::from(df) / 2.0);
    let odds = statistic * b / a;
    let ln_x = -libm::log1p(odds);
    let ln_front = a * ln_x + b * (libm::log(odds) + ln_x) + libm::lgamma(a + b)
        - libm::lgamma(a)
        - libm::lgamma(b);
    let x = 1.0 / (1.0 + odds);
    // The fraction converges quickly on one side of the mode, so the other takes the complement.
    if x < (a + 1.0) / (a + b + 2.0) {
        LnP(ln_front).times(beta_fraction(x, a, b) / a)
    } else {
        LnP(libm::log1p(-libm::exp(ln_front) * beta_fraction(odds * x, b, a) / b))
    }
}

/// The continued fraction of Abramowitz and Stegun's 26.5.8, by Lentz's method.
fn beta_fraction(x: f64, a: f64, b: f64) -> f64 {
    let (mut value, mut above, mut below) = (1.0, 1.0, 0.0);
    for step in 1..100_000 {
        let m = f64::from(step / 2);
        let numerator = if step % 2 == 1 { -(a + m) * (a + b + m) } else { m * (b - m) };
        let term = numerator * x / ((a + f64::from(step) - 1.0) * (a + f64::from(step)));
        (above, below) = (1.0 + term / above, 1.0 / (1.0 + term * below));
        value *= above * below;
        if step % 2 == 1 && (above * below - 1.0).abs() < 1e-14 {
            break;
        }
    }
    1.0 / value
}

/// A statistic just below the least whose tail, as `ln_tail` gives it, reaches `ln_p`.
pub fn critical_value(ln_p: LnP, ln_tail: impl Fn(f64) -> LnP) -> f64 {
    if ln_p >= LnP::ONE {
        return 0.0;
    }
    let (mut below, mut above) = (0.0, 1.0);
    while ln_tail(above) > ln_p && above < 1e12 {
        (below, above) = (above, 2.0 * above);
    }
    for _ in 0..45 {
        let middle = (below + above) / 2.0;
        *(if ln_tail(middle) <= ln_p { &mut above } else { &mut below }) = middle;
    }
    below
}

/// A limit on p, which most χ² statistics can be held against without working out their tails.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Limit {
    pub ln_p: LnP,
    /// The critical value for each number of degrees of freedom, from 1.
    critical: [f64; 8],
}

impl Limit {
    pub fn new(ln_p: LnP) -> Self {
        Self::by(ln_p, |freedom| (ln_p, freedom))
    }

    /// A limit for a test whose own limit and degrees of freedom follow from another count of freedom.
    pub fn by(ln_p: LnP, own: impl Fn(u8) -> (LnP, u8)) -> Self {
        let critical = |at: usize| {
            let (ln_p, df) = own(at as u8 + 1);
            critical_value(ln_p, |statistic| ln_tail(statistic, df))
        };
        Self { ln_p, critical: std::array::from_fn(critical) }
    }

    /// Whether a statistic is within the limit, unless it is too close to tell.
    #[inline]
    pub fn decides(&self, statistic: f64, df: u8) -> Option<bool> {
        let critical = *self.critical.get(usize::from(df).wrapping_sub(1))?;
        let is_clear = (statistic - critical).abs() > 1e-6 * (1.0 + critical);
        (self.ln_p < LnP::ONE && is_clear).then_some(statistic > critical)
    }

    #[inline]
    pub fn rules_out(&self, statistic: f64, df: u8) -> bool {
        self.decides(statistic, df) == Some(false)
    }

    #[inline]
    pub fn is_reached(&self, statistic: f64, df: u8) -> bool {
        self.decides(statistic, df).unwrap_or_else(|| ln_tail(statistic, df) <= self.ln_p)
    }
}

#[cfg(test)]
mod tests {
    use statrs::distribution::{ChiSquared, ContinuousCDF};

    use super::*;

    #[test]
    fn a_limit_decides_as_the_tail_does() {
        let limits = [0.0, -1e-9, -3.0, -25.0, -900.0, f64::MIN].map(LnP);
        for (ln_p, df) in limits.into_iter().flat_map(|ln_p| (0..=9).map(move |df| (ln_p, df))) {
            let (limit, critical) = (Limit::new(ln_p), critical_value(ln_p, |at| ln_tail(at, df)));
            for factor in [0.0, 0.5, 1.0 - 1e-5, 1.0 - 1e-12, 1.0, 1.0 + 1e-12, 1.0 + 1e-5, 2.0] {
                let statistic = critical.min(1e6) * factor;
                let expected = ln_tail(statistic, df) <= ln_p;
                assert_eq!(limit.is_reached(statistic, df), expected, "{statistic} {df}");
            }
        }
    }

    #[test]
    fn agrees_with_statrs_until_that_underflows() {
        for df in 1..=8 {
            for statistic in [1e-6, 0.3, 2.0, 15.5, 70.0, 678.219, 999.0, 1001.0, 1300.0] {
                let expected = ChiSquared::new(df.into()).unwrap().sf(statistic).ln();
                let found = ln_tail(statistic, df).0;
                assert!((found - expected).abs() < 1e-9, "{statistic} on {df}: {found} {expected}");
            }
        }
    }

    #[test]
    fn agrees_with_r_far_past_underflow() {
        // pchisq(statistic, df, lower.tail = FALSE, log.p = TRUE)
        for (statistic, df, expected) in [
            (2000.0, 1, -1004.02674195895),
            (5000.0, 7, -2481.63985847535),
            (1000000.0, 8, -499962.424663337),
        ] {
            assert!((ln_tail(statistic, df).0 / expected - 1.0).abs() < 1e-13);
        }
    }

    #[test]
    fn the_f_tail_agrees_with_r() {
        // pf(statistic, df, residual_df, lower.tail = FALSE, log.p = TRUE)
        for (statistic, df, residual_df, expected) in [
            (0.01, 1, 3, -0.076176812019313),
            (1.00, 4, 50, -0.87605747255385),
            (3.20, 8, 1, -0.89514229172228),
            (40.00, 1, 4991, -22.010164926721),
            (900.00, 4, 1800, -982.35246486676),
            (25.00, 2, 499991, -24.99875006083),
            (0.90, 3, 100000, -0.8204552482011),
        ] {
            let found = ln_f_tail(statistic, df, residual_df).0;
            assert!((found / expected - 1.0).abs() < 1e-8, "{found} {expected}");
        }
    }

    #[test]
    fn critical_values_invert_the_tail() {
        for (ln_p, df) in [(0.0, 3), (-0.1, 1), (-20.0, 8), (-700.0, 4)] {
            let critical = critical_value(LnP(ln_p), |x| ln_tail(x, df));
            assert!((ln_tail(critical, df).0 - ln_p).abs() < 1e-9);
        }
    }
}
