//! The split search of all trees: sums of a node's samples for sixteen predictors at a time.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use super::predictors::{GROUP, PredictorBits};
use crate::stats::{Statistic, association};

/// A sample in a node.
#[derive(Clone, Copy)]
pub struct NodeSample {
    pub sample: u32,
    pub weight: i32,
    /// The sample's trait times its weight.
    pub value: i32,
}

/// The sums of the samples for which each of a group's predictors holds.
#[derive(Clone, Copy, Default)]
pub struct GroupSums {
    pub weights: [i32; GROUP],
    pub values: [i32; GROUP],
}

/// The weight and the value of all rows.
pub fn totals(rows: &[NodeSample]) -> [f64; 2] {
    rows.iter()
        .fold([0, 0], |[weight, value], row| [weight + row.weight, value + row.value])
        .map(f64::from)
}

/// Visits the `chosen` groups, each with its place among them and its sums.
#[inline(always)]
pub fn for_each_group(
    groups: PredictorBits,
    rows: &[NodeSample],
    count: usize,
    chosen: impl Fn(usize) -> usize,
    mut visit: impl FnMut(usize, &GroupSums),
) {
    dispatch!(Level::new(), simd => {
        // Several groups at once share the loading of a row, as far as there are registers.
        if width(simd) == GROUP {
            sum_groups::<_, 4, 1>(simd, groups, rows, count, &chosen, &mut visit);
        } else if width(simd) == GROUP / 2 {
            sum_groups::<_, 2, 2>(simd, groups, rows, count, &chosen, &mut visit);
        } else {
            sum_groups::<_, 1, 4>(simd, groups, rows, count, &chosen, &mut visit);
        }
    });
}

#[inline(always)]
fn width<S: Simd>(_: S) -> usize {
    S::i32s::LEN
}

#[inline(always)]
fn sum_groups<S: Simd, const AT_ONCE: usize, const VECTORS: usize>(
    simd: S,
    groups: PredictorBits,
    rows: &[NodeSample],
    count: usize,
    chosen: &impl Fn(usize) -> usize,
    visit: &mut impl FnMut(usize, &GroupSums),
) {
    let (zero, lanes) = (S::i32s::splat(simd, 0), S::i32s::LEN);
    for first in (0..count).step_by(AT_ONCE) {
        let mut bits = [&[][..]; AT_ONCE];
        for (at, bits) in bits.iter_mut().enumerate() {
            *bits = groups.group(chosen((first + at).min(count - 1)));
        }
        let mut sums = [[[zero; 2]; VECTORS]; AT_ONCE];
        for row in rows {
            let weight = S::i32s::splat(simd, row.weight);
            let value = S::i32s::splat(simd, row.value);
            for (sums, bits) in sums.iter_mut().zip(bits) {
                let bits = u64::from(bits[row.sample as usize]);
                for (vector, [weights, values]) in sums.iter_mut().enumerate() {
                    let holds = S::mask32s::from_bitmask(simd, bits >> (vector * lanes));
                    *weights += holds.select(weight, zero);
                    *values += holds.select(value, zero);
                }
            }
        }
        let mut found = [GroupSums::default(); AT_ONCE];
        for (found, sums) in found.iter_mut().zip(sums) {
            for (vector, [weights, values]) in sums.into_iter().enumerate() {
                weights.store_slice(&mut found.weights[vector * lanes..][..lanes]);
                values.store_slice(&mut found.values[vector * lanes..][..lanes]);
            }
        }
        for (at, found) in (first..count).zip(&found) {
            visit(at, found);
        }
    }
}

impl GroupSums {
    /// Each predictor's fall in the sum of squares times the node's weight, or 0 if a side would be
    /// lighter than `least`. For two classes this orders splits as the Gini index does.
    #[inline(always)]
    pub fn gains(&self, [weight, value]: [f64; 2], least: f64) -> [f64; GROUP] {
        let mut gains = [0.0; GROUP];
        for (gain, (&weights, &values)) in
            gains.iter_mut().zip(self.weights.iter().zip(&self.values))
        {
            let (yes, no) = (f64::from(weights), weight - f64::from(weights));
            let excess = f64::from(values) * weight - yes * value;
            *gain = if (yes >= least) & (no >= least) { excess * excess / (yes * no) } else { 0.0 };
        }
        gains
    }
}

/// The predictor that lowers the sum of squares most, and of equals the first that was tried.
/// `tried` gives each group, and a bit for each of its predictors that may be taken.
#[inline(always)]
pub fn least_squares(
    groups: PredictorBits,
    rows: &[NodeSample],
    least: f64,
    count: usize,
    tried: impl Fn(usize) -> (usize, u16),
) -> Option<u32> {
    let (totals, mut best) = (totals(rows), (0.0, None));
    for_each_group(
        groups,
        rows,
        count,
        |at| tried(at).0,
        #[inline(always)]
        |at, sums| {
            let ((group, allowed), gains) = (tried(at), sums.gains(totals, least));
            let better = (0..GROUP)
                .fold(0_u16, |better, lane| better | u16::from(gains[lane] > best.0) << lane);
            for lane in crate::study::set_bits((better & allowed).into()) {
                if gains[lane] > best.0 {
                    best = (gains[lane], Some((group * GROUP + lane) as u32));
                }
            }
        },
    );
    best.1
}

/// The evidence for a split, as a χ² on one degree of freedom: from the size, sum and sum of
/// squares of the node, and the size and sum of one side.
pub fn evidence([size, sum, squares]: [f64; 3], [yes, yes_sum]: [f64; 2], is_binary: bool) -> f64 {
    if is_binary {
        let cells = [[yes - yes_sum, yes_sum], [size - yes - sum + yes_sum, sum - yes_sum]];
        return association(&cells.map(|cell| cell.map(|count| count as u32)), Statistic::Smaller)
            .statistic;
    }
    let excess = yes_sum * size - yes * sum;
    let spread = (squares - sum * sum / size) * yes * (size - yes);
    if spread > 0.0 { excess * excess / spread } else { 0.0 }
}

/// The square of Welch's t, from the size, sum and sum of squares of each side. Where a few large
/// values set a small side apart, they also raise its variance.
///
/// Each side's variance is taken to be at least its `expected` one. A node of controls alone has
/// residuals that hardly vary, and they follow the covariates, and so any SNP that follows those.
pub fn welch(no: [f64; 3], yes: [f64; 3], expected: [f64; 2]) -> f64 {
    let error = |[size, sum, squares]: [f64; 3], expected: f64| {
        ((squares - sum * sum / size) / (size - 1.0).max(1.0)).max(expected) / size
    };
    let difference = yes[1] / yes[0] - no[1] / no[0];
    difference * difference / (error(no, expected[0]) + error(yes, expected[1])).max(1e-300)
}

/// The most [`evidence`] for any first split.
pub fn max_evidence(
    groups: PredictorBits,
    rows: &[NodeSample],
    least: f64,
    is_binary: bool,
) -> f64 {
    let (totals @ [size, sum], mut most) = (totals(rows), 0.0);
    let squares: f64 = rows.iter().map(|row| f64::from(row.value) * f64::from(row.value)).sum();
    for_each_group(
        groups,
        rows,
        groups.count(),
        |at| at,
        #[inline(always)]
        |_, sums| {
            // This is Pearson's statistic, which the evidence never exceeds.
            for (lane, gain) in sums.gains(totals, least).into_iter().enumerate() {
                if gain > most * (squares - sum * sum / size) {
                    let side = [sums.weights[lane], sums.values[lane]].map(f64::from);
                    most = evidence([size, sum, squares], side, is_binary).max(most);
                }
            }
        },
    );
    most
}
