//! Random numbers that are not uniform.

use rand::RngExt;
use rand::rngs::ChaCha8Rng;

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
