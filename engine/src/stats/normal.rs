//! The normal distribution's quantiles, and ranks mapped to them.

use std::f64::consts::{PI, SQRT_2};

/// The z that has `p` below it, to about ten digits.
pub fn normal_quantile(p: f64) -> f64 {
    if p > 0.5 {
        return -normal_quantile(1.0 - p);
    }
    // Abramowitz and Stegun's 26.2.23, then a step of Halley's method.
    let t = libm::sqrt(-2.0 * libm::log(p));
    let z = (2.515_517 + t * (0.802_853 + t * 0.010_328))
        / (1.0 + t * (1.432_788 + t * (0.189_269 + t * 0.001_308)))
        - t;
    let step = (libm::erfc(-z / SQRT_2) / 2.0 - p) * libm::sqrt(2.0 * PI) * libm::exp(z * z / 2.0);
    z - step / (1.0 + z * step / 2.0)
}

/// Replaces the `values` of `samples` by the normal quantiles of their ranks, (rank − ½)/n.
///
/// `order` gives a sample's stratum, which is ranked on its own, and its place among ties.
pub fn rank_normalise(
    values: &mut [f64],
    samples: impl Iterator<Item = usize>,
    order: impl Fn(usize) -> [u32; 2],
) {
    // One integer sorts faster than three fields. A float's bits are in order once a negative
    // one's are all inverted, and any other's sign.
    let keyed = |sample: usize| {
        let ([stratum, tie], bits) = (order(sample), values[sample].to_bits());
        let value = bits ^ ((bits as i64 >> 63) as u64 | 1 << 63);
        (u128::from(stratum) << 96 | u128::from(value) << 32 | u128::from(tie), sample)
    };
    let mut ranked: Vec<_> = samples.map(keyed).collect();
    ranked.sort_unstable_by_key(|one| one.0);
    for stratum in ranked.chunk_by(|a, b| a.0 >> 96 == b.0 >> 96) {
        let size = stratum.len();
        for rank in 0..size.div_ceil(2) {
            let z = if 2 * rank + 1 == size {
                0.0
            } else {
                normal_quantile((rank as f64 + 0.5) / size as f64)
            };
            (values[stratum[size - 1 - rank].1], values[stratum[rank].1]) = (-z, z);
        }
    }
}

#[cfg(test)]
mod tests {
    use statrs::distribution::{ContinuousCDF, Normal};

    use super::*;

    #[test]
    fn quantiles_agree_with_statrs() {
        for p in [1e-30, 1e-7, 0.025, 0.3, 0.5, 0.9] {
            assert!((normal_quantile(p) - Normal::standard().inverse_cdf(p)).abs() < 1e-8, "{p}");
        }
    }

    #[test]
    fn each_stratum_is_ranked_alone_and_ties_follow_the_given_order() {
        let mut values = [5.0, 100.0, 5.0, -1.0, 200.0, 9.0];
        rank_normalise(&mut values, 0..5, |sample| {
            [[0, 9], [1, 0], [0, 1], [0, 5], [1, 3]][sample]
        });
        let [sixth, quarter] = [1.0 / 6.0, 0.25].map(normal_quantile);
        assert_eq!(values, [-sixth, quarter, 0.0, sixth, -quarter, 9.0]);
    }
}
