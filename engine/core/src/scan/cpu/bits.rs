//! Logic on vectors of bits.

use fearless_simd::prelude::*;

/// One bit for each partner.
pub type Bits<S> = <S as Simd>::u64s;

/// The number of bits in a vector.
#[inline(always)]
pub fn width<S: Simd>(_: S) -> usize {
    64 * Bits::<S>::LEN
}

/// The sum and the carry of three one-bit numbers, in every bit.
#[inline(always)]
pub fn full_add<S: Simd>(a: Bits<S>, b: Bits<S>, c: Bits<S>) -> (Bits<S>, Bits<S>) {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx512) = a.token().level().as_avx512() {
        return ternary::full_add::<S>(avx512, a, b, c);
    }
    // The carry is a choice between a and b, which Arm makes in one instruction.
    let odd = b ^ c;
    (a ^ odd, (a ^ b) & odd ^ b)
}

/// Whether a full adder takes five instructions, as on x86 without AVX-512.
#[inline(always)]
pub fn has_only_plain_logic<S: Simd>(simd: S) -> bool {
    cfg!(any(target_arch = "x86_64", target_arch = "x86")) && width(simd) < 512
}

/// Two one-bit numbers, as the first and whether the second differs from it.
pub type Twins<S> = (Bits<S>, Bits<S>);

/// Two full adders in eight instructions (Demenkov, Kojevnikov, Kulikov and Yaroslavtsev, 2010).
#[inline(always)]
pub fn double_add<S: Simd>(digit: Bits<S>, [a, b]: [Twins<S>; 2]) -> (Bits<S>, Twins<S>) {
    let (sum, first) = (digit ^ a.1, (a.0 ^ digit) | a.1);
    let second = (b.0 ^ sum) & !b.1;
    (sum ^ b.1, (first ^ sum, first ^ second))
}

/// A full adder in two AVX-512 instructions, where the compiler spends three or four.
#[cfg(target_arch = "x86_64")]
mod ternary {
    use std::arch::x86_64::_mm512_ternarylogic_epi64;

    use fearless_simd::prelude::*;
    use fearless_simd::{Avx512, u64x8};

    use super::Bits;

    type Wide = u64x8<Avx512>;

    fearless_simd::kernel!(
        #[inline(always)]
        fn sum_and_carry(simd: Avx512, a: Wide, b: Wide, c: Wide) -> (Wide, Wide) {
            const ODD: i32 = 0x96;
            // The majority of a, b and c, told from b, a and their sum, so that each instruction
            // overwrites a value that is no longer needed.
            const CARRY: i32 = 0xd4;
            let sum = _mm512_ternarylogic_epi64::<ODD>(c.into(), a.into(), b.into());
            let carry = _mm512_ternarylogic_epi64::<CARRY>(b.into(), a.into(), sum);
            (sum.simd_into(simd), carry.simd_into(simd))
        }
    );

    #[inline(always)]
    pub fn full_add<S: Simd>(
        simd: Avx512,
        a: Bits<S>,
        b: Bits<S>,
        c: Bits<S>,
    ) -> (Bits<S>, Bits<S>) {
        let (sum, carry) = sum_and_carry(
            simd,
            Wide::from_slice(simd, a.as_slice()),
            Wide::from_slice(simd, b.as_slice()),
            Wide::from_slice(simd, c.as_slice()),
        );
        (
            Bits::<S>::from_slice(a.token(), sum.as_slice()),
            Bits::<S>::from_slice(a.token(), carry.as_slice()),
        )
    }
}

/// Transposes 2×2 matrices of `size`-bit fields: returns the even fields of `a` and `b`
/// interleaved, and then the odd ones.
#[inline(always)]
pub fn transpose2<S: Simd>(a: Bits<S>, b: Bits<S>, size: u32) -> (Bits<S>, Bits<S>) {
    let even = u64::MAX / ((1 << size) + 1);
    ((a & even) | ((b << size) & !even), ((a >> size) & even) | (b & !even))
}

/// Transposes 8×8 matrices of `size`-bit fields, one row of each in each vector.
#[inline(always)]
pub fn transpose8<S: Simd>([a, b, c, d, e, f, g, h]: [Bits<S>; 8], size: u32) -> [Bits<S>; 8] {
    // Written out, because the compiler keeps a loop's rows in memory.
    let ((a, e), (b, f)) = (transpose2::<S>(a, e, 4 * size), transpose2::<S>(b, f, 4 * size));
    let ((c, g), (d, h)) = (transpose2::<S>(c, g, 4 * size), transpose2::<S>(d, h, 4 * size));
    let ((a, c), (b, d)) = (transpose2::<S>(a, c, 2 * size), transpose2::<S>(b, d, 2 * size));
    let ((e, g), (f, h)) = (transpose2::<S>(e, g, 2 * size), transpose2::<S>(f, h, 2 * size));
    let ((a, b), (c, d)) = (transpose2::<S>(a, b, size), transpose2::<S>(c, d, size));
    let ((e, f), (g, h)) = (transpose2::<S>(e, f, size), transpose2::<S>(g, h, size));
    [a, b, c, d, e, f, g, h]
}

/// Transposes the square of words that the first of `vectors` make.
#[inline(always)]
pub fn transpose_lanes<S: Simd>(vectors: &mut [Bits<S>; 8]) {
    let half = Bits::<S>::LEN / 2;
    for _ in 0..Bits::<S>::LEN.ilog2() {
        let before = *vectors;
        for at in 0..half {
            (vectors[2 * at], vectors[2 * at + 1]) = before[at].interleave(before[at + half]);
        }
    }
}

/// Loads a vector from the start of `words`, padded with zeros if they are too few.
#[inline(always)]
pub fn load_some<S: Simd>(simd: S, words: &[u64]) -> Bits<S> {
    #[inline(never)]
    fn padded(words: &[u64]) -> [u64; 8] {
        std::array::from_fn(|at| words.get(at).copied().unwrap_or(0))
    }
    match words.get(..Bits::<S>::LEN) {
        Some(words) => Bits::<S>::from_slice(simd, words),
        None => Bits::<S>::from_slice(simd, &padded(words)[..Bits::<S>::LEN]),
    }
}
