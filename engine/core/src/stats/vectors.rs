//! Arithmetic on long vectors, for use inside a `dispatch!`.
//!
//! The order of each sum is fixed and nothing is fused, so every platform gets the same bits.

use std::f64::consts::{LN_2, LOG2_E, SQRT_2};

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f64x8};

/// The number of partial sums that run side by side. A multiple of it is the fastest length.
pub const LANES: usize = 16;

#[inline(always)]
fn load<S: Simd>(simd: S, values: &[f64; LANES]) -> [f64x8<S>; 2] {
    [f64x8::from_slice(simd, &values[..8]), f64x8::from_slice(simd, &values[8..])]
}

#[inline(always)]
pub fn dot<S: Simd>(simd: S, a: &[f64], b: &[f64]) -> f64 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<LANES>(), b.as_chunks::<LANES>());
    let mut sums = [f64x8::splat(simd, 0.0); 2];
    for (a, b) in a.iter().zip(b) {
        let (a, b) = (load(simd, a), load(simd, b));
        sums = [sums[0] + a[0] * b[0], sums[1] + a[1] * b[1]];
    }
    a_rest.iter().zip(b_rest).fold((sums[0] + sums[1]).reduce_sum(), |sum, (a, b)| sum + a * b)
}

#[inline(always)]
pub fn sum<S: Simd>(simd: S, values: &[f64]) -> f64 {
    let (whole, rest) = values.as_chunks::<LANES>();
    let mut sums = [f64x8::splat(simd, 0.0); 2];
    for values in whole {
        let values = load(simd, values);
        sums = [sums[0] + values[0], sums[1] + values[1]];
    }
    rest.iter().fold((sums[0] + sums[1]).reduce_sum(), |sum, value| sum + value)
}

#[inline(always)]
pub fn add_multiple(sum: &mut [f64], factor: f64, vector: &[f64]) {
    sum.iter_mut().zip(vector).for_each(|(sum, value)| *sum += factor * value);
}

/// [`dot`], outside a `dispatch!`.
pub fn inner(a: &[f64], b: &[f64]) -> f64 {
    dispatch!(Level::new(), simd => dot(simd, a, b))
}

/// [`add_multiple`], outside a `dispatch!`.
pub fn add_scaled(sum: &mut [f64], factor: f64, vector: &[f64]) {
    dispatch!(Level::new(), _ => add_multiple(sum, factor, vector));
}

pub fn scale(vector: &mut [f64], factor: f64) {
    vector.iter_mut().for_each(|value| *value *= factor);
}

/// A polynomial with coefficients in ascending order. Even and odd powers go apart, to halve latency.
#[inline(always)]
pub fn polynomial<const TERMS: usize>(coefficients: &[f64; TERMS], x: f64) -> f64 {
    let (pairs, square) = (coefficients.as_chunks::<2>().0, x * x);
    let [mut even, mut odd] = pairs[TERMS / 2 - 1];
    for at in (0..TERMS / 2 - 1).rev() {
        (even, odd) = (even * square + pairs[at][0], odd * square + pairs[at][1]);
    }
    even + odd * x
}

/// eˣ for |x| up to 700. Unlike `libm`'s, it has no branch.
#[inline(always)]
pub fn exp(x: f64) -> f64 {
    const SERIES: [f64; 14] = {
        let (mut terms, mut at) = ([1.0; 14], 1);
        while at < terms.len() {
            terms[at] = terms[at - 1] / at as f64;
            at += 1;
        }
        terms
    };
    /// Adding this rounds to a whole number, and leaves its biased exponent in the last bits.
    const ROUNDER: f64 = (3_u64 << 51) as f64 + 1023.0;
    /// ln 2 in two parts, of which the first is short enough to multiply exactly.
    const LN_2_PARTS: [f64; 2] = [0.693_359_375, -2.121_944_400_546_905_8e-4];
    let rounded = x * LOG2_E + ROUNDER;
    let doublings = rounded - ROUNDER;
    let rest = x - doublings * LN_2_PARTS[0] - doublings * LN_2_PARTS[1];
    polynomial(&SERIES, rest) * f64::from_bits(rounded.to_bits() << 52)
}

/// ln(1 + x) for x from 0 to 1, by the series of artanh.
#[inline(always)]
pub fn ln_1p(x: f64) -> f64 {
    const SERIES: [f64; 10] = {
        let (mut terms, mut at) = ([0.0; 10], 0);
        while at < terms.len() {
            terms[at] = 2.0 / (2 * at + 1) as f64;
            at += 1;
        }
        terms
    };
    let halvings = if x > SQRT_2 - 1.0 { 1.0 } else { 0.0 };
    let ratio = (x - halvings) / (x + 2.0 + halvings);
    halvings * LN_2 + ratio * polynomial(&SERIES, ratio * ratio)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_series_agree_with_the_standard_library() {
        let is_close = |ours: f64, theirs: f64| (ours - theirs).abs() <= 1e-15 * theirs.abs();
        for step in 0..=100_000 {
            let x = f64::from(step) * 0.007;
            assert!(is_close(exp(-x), (-x).exp()) && is_close(exp(x), x.exp()), "exp {x}");
            for x in [(-x).exp(), x / 700.0] {
                assert!(is_close(ln_1p(x), x.ln_1p()), "ln_1p {x}");
            }
        }
    }

    #[test]
    fn sums_take_every_term_at_any_length() {
        for length in 0..70 {
            let values: Vec<_> = (1..=length).map(f64::from).collect();
            let n = f64::from(length);
            let found =
                dispatch!(Level::new(), simd => [sum(simd, &values), dot(simd, &values, &values)]);
            assert_eq!(found, [n * (n + 1.0) / 2.0, n * (n + 1.0) * (2.0 * n + 1.0) / 6.0]);
        }
    }
}
