//! The CPU kernel, written once for any width of vector.
//!
//! A [panel](panel) holds a row of bits for each sample, one bit for each of many partners.
//! A [list](lists) names some samples. [Adding](adder) the listed rows as bit-sliced numbers
//! gives every partner's count at once, without a population count and without visiting the
//! samples that the list leaves out.

mod adder;
mod bits;
mod bounds;
mod columns;
mod counter;
mod lists;
mod pairs;
mod panel;
mod shuffles;
#[cfg(test)]
mod tests;

use fearless_simd::{Level, dispatch};
use shuffles::Permuted;
pub use shuffles::{PERMUTATIONS_PER_STREAM, Permutations};

use super::screen::Screen;
use super::strata::Strata;
use super::tile::{Survivors, Tile};
use crate::study::GenotypeSource;

/// Counts every pair of a tile, and hands over those that pass a screen.
pub fn scan(
    tile: &Tile,
    strata: &Strata,
    screens: &[Screen],
    source: &dyn GenotypeSource,
    survivors: &mut Survivors,
) {
    scan_at(Level::new(), tile, strata, screens, source, survivors);
}

fn scan_at(
    level: Level,
    tile: &Tile,
    strata: &Strata,
    screens: &[Screen],
    source: &dyn GenotypeSource,
    survivors: &mut Survivors,
) {
    dispatch!(level, simd => match tile.counted_slots() {
        2 => pairs::scan::<_, 2>(simd, tile, strata, screens, source, survivors),
        _ => pairs::scan::<_, 3>(simd, tile, strata, screens, source, survivors),
    });
}

/// Counts every pair of a batch under every permutation, and hands over what passes the screen.
pub fn permute(
    batch: &Permutations,
    screen: Screen,
    source: &dyn GenotypeSource,
    survivors: &mut Permuted,
) {
    dispatch!(Level::new(), simd => shuffles::count(simd, batch, screen, source, survivors));
}

/// The vector instructions that the kernel uses on this machine.
pub fn instruction_set() -> &'static str {
    dispatch!(Level::new(), simd => match (bits::width(simd), std::env::consts::ARCH) {
        (512, _) => "AVX-512",
        (256, _) => "AVX2",
        (_, "x86_64" | "x86") => "SSE",
        (_, "aarch64") => "NEON",
        (_, "wasm32") if cfg!(target_feature = "simd128") => "wasm SIMD",
        _ => "no SIMD",
    })
}
