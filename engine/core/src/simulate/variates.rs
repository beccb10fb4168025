//! Random numbers that are not uniform.

use rand::rngs::ChaCha8Rng;
use rand::{Rng, RngExt};

use crate::stats::normal_quantile;

pub fn normal(rng: &mut ChaCha8Rng) -> f64 {
    normal_quantile(rng.random_range(1e-300..1.0))
}

pub fn beta(shapes: [f64; 2], rng: &mut ChaCha8Rng) -> f64 {
    let [first, second] = shapes.map(|shape| ln_of_gamma(shape, rng));
    1.0 / (1.0 + libm::exp(second - first))
}

/// The logarithm of a gamma variate, by Marsaglia and Tsang's method (2000). The variate itself
/// would underflow at a small shape.
fn ln_of_gamma(shape: f64, rng: &mut ChaCha8Rng) -> f64 {
    let ln_of_uniform = |rng: &mut ChaCha8Rng| libm::log(1.0 - rng.random::<f64>());
    if shape < 1.0 {
        return ln_of_gamma(shape + 1.0, rng) + ln_of_uniform(rng) / shape;
    }
    let scale = shape - 1.0 / 3.0;
    loop {
        let z = normal(rng);
        let root = 1.0 + z / libm::sqrt(9.0 * scale);
        let cube = root * root * root;
        if cube > 0.0 && ln_of_uniform(rng) < z * z / 2.0 + scale * (1.0 - cube + libm::log(cube)) {
            return libm::log(scale * cube);
        }
    }
}

/// 64 bits, each set with `chance`. They are 64 uniform numbers compared with it digit by digit,
/// which settles half of the undecided ones each time.
pub fn bernoulli_bits(chance: f64, rng: &mut ChaCha8Rng) -> u64 {
    let mut digits = (chance * (1_u64 << 32) as f64) as u32;
    let (mut below, mut undecided) = (0, u64::MAX);
    while undecided != 0 && digits != 0 {
        let differs = undecided & rng.next_u64();
        below |= if digits >> 31 == 1 { differs } else { 0 };
        undecided ^= differs;
        digits <<= 1;
    }
    below
}
