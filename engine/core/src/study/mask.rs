//! Sets of samples, as a bit for each.

/// The mask of the flagged samples, which is as long as a plane of their calls.
pub fn of(flags: &[bool]) -> Vec<u64> {
    let word = |flags: &[bool]| flags.iter().rfold(0, |word, &flag| word << 1 | u64::from(flag));
    let mut mask: Vec<_> = flags.chunks(64).map(word).collect();
    mask.resize(mask.len().max(1), 0);
    mask
}

pub fn everyone(samples: usize) -> Vec<u64> {
    of(&vec![true; samples])
}

#[inline(always)]
pub fn has(mask: &[u64], sample: usize) -> bool {
    mask[sample / 64] >> (sample % 64) & 1 == 1
}

pub fn size(mask: &[u64]) -> u32 {
    mask.iter().map(|word| word.count_ones()).sum()
}

/// The samples of a mask's words, in ascending order.
#[inline(always)]
pub fn members(words: impl IntoIterator<Item = u64>) -> impl Iterator<Item = usize> {
    let words = (0..).step_by(64).zip(words);
    words.flat_map(|(first, word)| set_bits(word).map(move |bit| first + bit))
}

/// The positions of the set bits, from the lowest.
#[inline(always)]
pub fn set_bits(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let position = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        position
    })
}
