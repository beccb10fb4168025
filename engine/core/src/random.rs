//! Random numbers that depend on the seed and on what they are for, never on who draws them.

use crate::sort::Sort;
use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use rand::seq::SliceRandom;

/// What a random stream is for. Every stored result depends on these numbers.
#[derive(Clone, Copy)]
pub enum Purpose {
    SimulatedDesign = 1,
    SimulatedVariant = 2,
    Permutation = 3,
    TieBreak = 4,
    SearchPermutation = 5,
    PairSample = 6,
    Eigenvectors = 7,
    LostCalls = 8,
    Breeding = 9,
    Replicate = 10,
    Folds = 11,
    Tree = 12,
    Annealing = 13,
    NullModel = 14,
    Admixture = 30,
    Descent = 31,
    Background = 32,
    FamilyEnvironment = 33,
}

/// The `index`-th stream for a purpose; `index` is below 2⁵⁶.
pub fn stream(seed: u64, purpose: Purpose, index: u64) -> ChaCha8Rng {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    rng.set_stream((purpose as u64) << 56 | index);
    rng
}

/// Shuffles `samples` within strata, and pairs each with the one whose trait it takes.
pub fn donors<T: Copy>(
    mut samples: Vec<T>,
    stratum: impl Fn(T) -> u32,
    rng: &mut ChaCha8Rng,
) -> impl Iterator<Item = (T, T)> {
    samples.order_by_key(|&sample| stratum(sample));
    let mut donors = samples.clone();
    donors.chunk_by_mut(|&a, &b| stratum(a) == stratum(b)).for_each(|members| members.shuffle(rng));
    samples.into_iter().zip(donors)
}
