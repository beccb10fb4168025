//! The normal distribution's quantiles, and ranks mapped to them.

use super::vectors::polynomial;

/// The z that has `p` below it, by Wichura's approximations (1988), which keep 16 digits.
#[inline]
pub fn normal_quantile(p: f64) -> f64 {
    let ratio = |[above, below]: &[[f64; 8]; 2], x| polynomial(above, x) / polynomial(below, x);
    let from_middle = p - 0.5;
    if from_middle.abs() <= 0.425 {
        return from_middle * ratio(&MIDDLE, 0.180_625 - from_middle * from_middle);
    }
    match libm::sqrt(-libm::log(p.min(1.0 - p))) {
        depth @ ..=5.0 => ratio(&NEAR_TAIL, depth - 1.6),
        depth => ratio(&FAR_TAIL, depth - 5.0),
    }
    .copysign(from_middle)
}

#[rustfmt::skip]
const MIDDLE: [[f64; 8]; 2] = [
    [3.3871328727963665, 133.14166789178438, 1971.5909503065513, 13731.69376550946,
     45921.95393154987, 67265.7709270087, 33430.57558358813, 2509.0809287301227],
    [1.0, 42.31333070160091, 687.1870074920579, 5394.196021424751,
     21213.794301586597, 39307.89580009271, 28729.085735721943, 5226.495278852546],
];
#[rustfmt::skip]
const NEAR_TAIL: [[f64; 8]; 2] = [
    [1.4234371107496835, 4.630337846156546, 5.769497221460691, 3.6478483247632045,
     1.2704582524523684, 0.2417807251774506, 0.022723844989269184, 0.0007745450142783414],
    [1.0, 2.053191626637759, 1.6763848301838038, 0.6897673349851,
     0.14810397642748008, 0.015198666563616457, 0.0005475938084995345, 1.0507500716444169e-09],
];
#[rustfmt::skip]
const FAR_TAIL: [[f64; 8]; 2] = [
    [6.657904643501103, 5.463784911164114, 1.7848265399172913, 0.29656057182850487,
     0.026532189526576124, 0.0012426609473880784, 2.7115555687434876e-05, 2.0103343992922881e-07],
    [1.0, 0.599832206555888, 0.1369298809227358, 0.014875361290850615,
     0.0007868691311456133, 1.8463183175100548e-05, 1.421511758316446e-07, 2.0442631033899397e-15],
];

/// Replaces the `values` of `samples` by the normal quantiles of their ranks, (rank − ½)/n.
///
/// `order` gives a sample's stratum, which is ranked on its own, and its place among ties.
pub fn rank_normalise(
    values: &mut [f64],
    samples: impl Iterator<Item = usize>,
    order: impl Fn(usize) -> [u32; 2],
) {
    // A float's bits are in order once a negative one's are all inverted, and any other's sign.
    let key = |sample: usize| {
        let ([stratum, tie], bits) = (order(sample), values[sample].to_bits());
        (stratum, bits ^ ((bits as i64 >> 63) as u64 | 1 << 63), tie)
    };
    // Plain integers sort fastest, so the start of each key shares a word with its sample. The
    // stratum takes what it needs of that, which is no more than a sample's number does.
    let sample_bits = values.len().ilog2() + 1;
    let sample_of = |word: u64| (word % (1 << sample_bits)) as usize;
    let mut ranked: Vec<_> = samples.map(|sample| sample as u64).collect();
    let last_stratum = ranked.iter().map(|&sample| order(sample as usize)[0]).max().unwrap_or(0);
    let stratum_bits = last_stratum.max(1).ilog2() + 1;
    for word in &mut ranked {
        let (stratum, value, _) = key(*word as usize);
        let start = u64::from(stratum) << (64 - stratum_bits) | value >> stratum_bits;
        *word |= start >> sample_bits << sample_bits;
    }
    ranked.sort_unstable();
    for alike in ranked.chunk_by_mut(|a, b| a >> sample_bits == b >> sample_bits) {
        if alike.len() > 1 {
            alike.sort_by_cached_key(|&word| key(sample_of(word)));
        }
    }
    for stratum in ranked.chunk_by(|a, b| a >> (64 - stratum_bits) == b >> (64 - stratum_bits)) {
        let size = stratum.len();
        for rank in 0..size.div_ceil(2) {
            let z = normal_quantile((rank as f64 + 0.5) / size as f64);
            values[sample_of(stratum[size - 1 - rank])] = -z;
            values[sample_of(stratum[rank])] = z;
        }
    }
}

#[cfg(test)]
mod tests {
    use statrs::distribution::{ContinuousCDF, Normal};

    use super::*;

    #[test]
    fn quantiles_agree_with_statrs() {
        for p in (1..1000).flat_map(|at| [f64::from(at) / 1000.0, libm::pow(0.6, at.into())]) {
            assert!((normal_quantile(p) - Normal::standard().inverse_cdf(p)).abs() < 1e-8, "{p}");
        }
    }

    #[test]
    fn values_that_differ_in_their_last_bits_keep_their_order() {
        let mut values = [1.0_f64.next_up(), 1.0_f64.next_down(), 1.0, -1.0];
        rank_normalise(&mut values, 0..4, |sample| [0, sample as u32]);
        assert!(values[3] < values[1] && values[1] < values[2] && values[2] < values[0]);
    }

    #[test]
    fn each_stratum_is_ranked_alone_and_ties_follow_the_given_order() {
        let mut values = [5.0, 100.0, 5.0, -1.0, 200.0, 9.0];
        let order = [[0, 9], [1, 0], [0, 1], [0, 5], [1, 3]];
        rank_normalise(&mut values, 0..5, |sample| order[sample]);
        let [sixth, quarter] = [1.0 / 6.0, 0.25].map(normal_quantile);
        assert_eq!(values, [-sixth, quarter, 0.0, sixth, -quarter, 9.0]);
    }
}
