//! Sums of a panel's rows as bit-sliced numbers (Harley–Seal).
//!
//! A sum is a run of digits, the least significant first. Each digit holds one bit of the count
//! of every partner in every plane.

use fearless_simd::prelude::*;

use super::bits::{Bits, double_add, full_add, has_only_plain_logic, transpose2, transpose8};
use super::lists::GROUP;
use super::panel::{Offset, Panel};

pub type Digit<S, const PLANES: usize> = [Bits<S>; PLANES];

/// The vectors of `f32` that one plane's counts fill.
pub const COUNT_VECTORS: usize = 32;

/// The counts of one list in one plane, in the order that [`bit_at`] gives.
pub type Counts<S> = [<S as Simd>::f32s; COUNT_VECTORS];

/// The bit of a panel's vector whose count [`expand`] puts at `place`.
#[inline(always)]
pub fn bit_at<S: Simd>(place: usize) -> usize {
    place % S::f32s::LEN * COUNT_VECTORS + place / S::f32s::LEN
}

/// The digits that a sum of `size` rows can need.
#[inline(always)]
pub fn digits_for(size: u32) -> usize {
    (u32::BITS - size.leading_zeros()) as usize
}

/// Adds the listed rows to `sum`, which has three digits at least, and enough for the result.
///
/// `carries` is room for a digit for each group, and for a group more.
#[inline(always)]
pub fn add_rows<S: Simd, const PLANES: usize>(
    panel: &Panel<S, PLANES>,
    groups: &[[Offset; GROUP]],
    sum: &mut [Digit<S, PLANES>],
    carries: &mut [Digit<S, PLANES>],
) {
    let zero = Bits::<S>::splat(panel.simd, 0);
    let (low, mut high) = sum.split_first_chunk_mut::<3>().expect("a sum has three digits");
    let mut digits = *low;
    for (group, carry) in groups.iter().zip(&mut *carries) {
        for (plane, carry) in carry.iter_mut().enumerate() {
            let mut rows = [zero; GROUP];
            for (row, &offset) in rows.iter_mut().zip(group) {
                *row = panel.load(offset, plane);
            }
            *carry = add_group::<S, PLANES>(&mut digits, plane, rows);
        }
    }
    *low = digits;

    // The carries weigh eight rows each, and are added in the same way three digits higher.
    let mut count = groups.len();
    while count > 2 && high.len() >= 3 {
        let (low, rest) = high.split_first_chunk_mut::<3>().expect("three digits are left");
        let mut digits = *low;
        carries[count..count + GROUP - 1].fill([zero; PLANES]);
        count = count.div_ceil(GROUP);
        for group in 0..count {
            let (addends, mut carry) = (&carries[GROUP * group..][..GROUP], [zero; PLANES]);
            for (plane, carry) in carry.iter_mut().enumerate() {
                let mut rows = [zero; GROUP];
                for (row, addend) in rows.iter_mut().zip(addends) {
                    *row = addend[plane];
                }
                *carry = add_group::<S, PLANES>(&mut digits, plane, rows);
            }
            carries[group] = carry;
        }
        (*low, high) = (digits, rest);
    }
    for &(mut carry) in &carries[..count] {
        for digit in &mut *high {
            for (digit, carry) in digit.iter_mut().zip(&mut carry) {
                (*digit, *carry) = (*digit ^ *carry, *digit & *carry);
            }
        }
    }
}

/// Adds `other`, which must have no more digits, to `sum`.
#[inline(always)]
pub fn add_sum<S: Simd, const PLANES: usize>(
    sum: &mut [Digit<S, PLANES>],
    other: &[Digit<S, PLANES>],
) {
    let zero = [Bits::<S>::splat(sum[0][0].token(), 0); PLANES];
    let mut carry = zero;
    for (at, digit) in sum.iter_mut().enumerate() {
        let addend = other.get(at).unwrap_or(&zero);
        for plane in 0..PLANES {
            (digit[plane], carry[plane]) = full_add::<S>(digit[plane], addend[plane], carry[plane]);
        }
    }
}

/// Adds eight rows to three digits, and returns the carry.
#[inline(always)]
fn add_group<S: Simd, const PLANES: usize>(
    [ones, twos, fours]: &mut [Digit<S, PLANES>; 3],
    plane: usize,
    rows: [Bits<S>; GROUP],
) -> Bits<S> {
    if has_only_plain_logic(rows[0].token()) {
        let [a, b, c, d, e, f, g, h] = rows;
        let (one, twos_a) = double_add::<S>(ones[plane], [(a, a ^ b), (c, c ^ d)]);
        let (one, twos_b) = double_add::<S>(one, [(e, e ^ f), (g, g ^ h)]);
        let (two, (first, differs)) = double_add::<S>(twos[plane], [twos_a, twos_b]);
        let eight = (fours[plane] ^ first) & differs ^ first;
        (ones[plane], twos[plane], fours[plane]) = (one, two, fours[plane] ^ differs);
        return eight;
    }
    // The rows are added among themselves first, so that each running digit waits on only one
    // adder a group.
    let (one_a, two_a) = full_add::<S>(rows[0], rows[1], rows[2]);
    let (one_b, two_b) = full_add::<S>(rows[3], rows[4], rows[5]);
    let (one_c, two_c) = full_add::<S>(one_a, rows[6], rows[7]);
    let (two_d, four_a) = full_add::<S>(two_a, two_b, two_c);
    let (one, two_e) = full_add::<S>(ones[plane], one_b, one_c);
    let (two, four_b) = full_add::<S>(twos[plane], two_d, two_e);
    let (four, eight) = full_add::<S>(fours[plane], four_a, four_b);
    (ones[plane], twos[plane], fours[plane]) = (one, two, four);
    eight
}

/// Turns one plane of a sum of 8, 16 or 24 digits into ordinary numbers.
#[inline(always)]
pub fn expand<S: Simd, const PLANES: usize>(
    sum: &[Digit<S, PLANES>],
    plane: usize,
    counts: &mut Counts<S>,
) {
    let zero = Bits::<S>::splat(sum[0][0].token(), 0);
    // Each arm is compiled apart, so that short sums skip the work on their zeros.
    match sum.as_chunks::<8>().0 {
        [low] => merge_bytes::<S>([bytes::<S, PLANES>(low, plane), [zero; 8], [zero; 8]], counts),
        [low, middle] => merge_bytes::<S>(
            [bytes::<S, PLANES>(low, plane), bytes::<S, PLANES>(middle, plane), [zero; 8]],
            counts,
        ),
        [low, middle, high] => merge_bytes::<S>(
            [
                bytes::<S, PLANES>(low, plane),
                bytes::<S, PLANES>(middle, plane),
                bytes::<S, PLANES>(high, plane),
            ],
            counts,
        ),
        _ => unreachable!("a study has fewer than 2²⁴ samples"),
    }
}

/// Eight digits as bytes: byte `j` of vector `k` belongs to bit `8j + k`.
#[inline(always)]
fn bytes<S: Simd, const PLANES: usize>(
    digits: &[Digit<S, PLANES>; 8],
    plane: usize,
) -> [Bits<S>; 8] {
    let mut rows = [digits[0][plane]; 8];
    for (row, digit) in rows.iter_mut().zip(digits) {
        *row = digit[plane];
    }
    transpose8::<S>(rows, 1)
}

#[inline(always)]
fn merge_bytes<S: Simd>([low, middle, high]: [[Bits<S>; 8]; 3], counts: &mut Counts<S>) {
    let zero = Bits::<S>::splat(low[0].token(), 0);
    for k in 0..8 {
        let lower = transpose2::<S>(low[k], middle[k], 8);
        let upper = transpose2::<S>(high[k], zero, 8);
        for (at, lower, upper) in [(k, lower.0, upper.0), (k + 8, lower.1, upper.1)] {
            let (even, odd) = transpose2::<S>(lower, upper, 16);
            counts[at] = even.bitcast::<S::i32s>().to_float();
            counts[at + 16] = odd.bitcast::<S::i32s>().to_float();
        }
    }
}
