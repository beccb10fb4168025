//! Many SNPs that each add a little.

use rand::RngExt;
use rand::rngs::ChaCha8Rng;

use super::loci::Locus;

/// Each sample's sum over `loci`, of which it has `copies`. Their effects have random signs, and
/// make equal parts of `variance` if the SNPs are independent.
pub fn scores(loci: &[Locus], copies: &[Vec<u8>], variance: f64, rng: &mut ChaCha8Rng) -> Vec<f64> {
    let mut scores = vec![0.0; copies[0].len()];
    for (copies, &Locus { frequency, .. }) in copies.iter().zip(loci) {
        let unscaled = 2.0 * frequency * (1.0 - frequency) * loci.len() as f64;
        let effect = libm::sqrt(variance / unscaled) * if rng.random() { 1.0 } else { -1.0 };
        for (score, &copies) in scores.iter_mut().zip(copies) {
            *score += effect * (f64::from(copies) - 2.0 * frequency);
        }
    }
    scores
}
