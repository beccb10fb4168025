//! How a tile is cut to fit a device.

use std::sync::Arc;

use super::layout::{LIST_PADDING, SEGMENT, Shape, hit_bytes};
use crate::scan::screen::Screen;
use crate::scan::snp::Snp;
use crate::scan::strata::{Strata, Totals};
use crate::scan::tile::Tile;
use crate::study::GenotypeSource;

/// The most bytes of panels that a tile uses at once, and that are kept.
pub const SHELF_BYTES: u64 = 256 << 20;
/// The rows of a counting workgroup.
pub const COUNT_HEIGHT: u32 = 32;

pub struct TilePlan<'a> {
    pub tile: &'a Tile,
    pub strata: &'a Arc<Strata>,
    pub screens: &'a [Screen],
    pub source: &'a dyn GenotypeSource,
    /// What all of the tile's dispatches share.
    pub shape: Shape,
    /// The columns in a page.
    pub page_width: usize,
    /// The columns whose pages are on the device together.
    pub shelf_width: usize,
    /// The rows in a strip.
    pub strip_height: usize,
    /// The pairs in a submission.
    batch_pairs: u64,
    binding_bytes: u64,
}

impl<'a> TilePlan<'a> {
    /// Plans a tile, or gives `None` if not even the narrowest page fits a binding.
    pub fn new(
        tile: &'a Tile,
        strata: &'a Arc<Strata>,
        screens: &'a [Screen],
        source: &'a dyn GenotypeSource,
        limits: GpuLimits,
        submission_work: u64,
    ) -> Option<Self> {
        let sizes = |snp: &Snp| [1, 2, 3].map(|slot| snp.counts[0][slot] + snp.counts[1][slot]);
        let longest_list = tile.rows.iter().flat_map(sizes).max()?;
        let [total_squares, slack] = strata.squares_and_slack();
        let mut shape = Shape {
            sample_words: 2 * strata.words() as u32,
            slots: tile.counted_slots() as u32,
            segments: longest_list.div_ceil(SEGMENT).max(1),
            diagonal: tile.diagonal.into(),
            strata: strata.list.len() as u32,
            partition_strata: strata.partition as u32,
            traits: strata.traits() as u32,
            total_squares,
            slack,
            ..Shape::default()
        };
        for (place, screen) in shape.screens.iter_mut().zip(screens) {
            *place = [screen.base, screen.slope, 0.0, 0.0];
        }
        // Every pair of one row may be a hit.
        let fits = |page: &Shape| {
            let hits = hit_bytes((32 * page.column_words * page.traits).into());
            page.panel_bytes().max(page.count_bytes()).max(hits) <= limits.binding_bytes
        };
        let widest = tile.columns.len().div_ceil(32).next_power_of_two().min(128);
        let page = |power: u32| Shape { column_words: 1 << power, ..shape };
        let shape = (0..=widest.ilog2()).rev().map(page).find(fits)?;

        let samples = 32 * u64::from(shape.sample_words);
        // A sample is in one stratum of the partition, and at worst in all the others.
        let max_visits = u64::from(1 + shape.strata - shape.partition_strata);
        let max_carriers = u64::from(tile.rows.iter().map(Snp::carriers).max()?);
        let max_entries = max_carriers * max_visits + u64::from(shape.lists() * LIST_PADDING);
        let totals_bytes = size_of::<Totals>() as u64 * u64::from(shape.traits);
        let row_bytes = (4 * max_entries).max(samples / 4).max(totals_bytes);
        if row_bytes > limits.binding_bytes {
            return None;
        }
        // Screening a pair costs about as much as counting it in a thousand samples.
        let pair_work = (samples as f64 * strata.visits()) as u64 + 1000 * u64::from(shape.traits);
        let page_width = 32 * shape.column_words as usize;
        Some(Self {
            tile,
            strata,
            screens,
            source,
            shape,
            page_width,
            shelf_width: page_width * (SHELF_BYTES / shape.panel_bytes()).clamp(1, 512) as usize,
            strip_height: even_height(tile.rows.len(), limits.binding_bytes / row_bytes),
            batch_pairs: submission_work / pair_work,
            binding_bytes: limits.binding_bytes,
        })
    }

    /// Each SNP's totals for each trait.
    pub fn totals(&self, snps: &[Snp]) -> Vec<Totals> {
        let mut totals = Vec::new();
        for snp in snps {
            self.strata.totals(snp, self.source.calls(snp.variant), &mut totals);
        }
        totals
    }

    /// How many of `rows` rows to submit together against so many columns.
    pub fn batch_height(&self, rows: usize, columns: usize) -> usize {
        even_height(rows, self.batch_pairs / columns as u64)
    }

    /// How many of a shape's rows to count in one dispatch.
    pub fn band_height(&self, shape: &Shape) -> usize {
        even_height(shape.rows as usize, self.binding_bytes / shape.count_bytes())
    }
}

/// A height of at most `most` that cuts `rows` into runs of about one size, and if it can, into
/// whole workgroups.
fn even_height(rows: usize, most: u64) -> usize {
    let most = most.clamp(1, u32::MAX.into()) as usize;
    let step = if most < COUNT_HEIGHT as usize { 1 } else { COUNT_HEIGHT as usize };
    rows.div_ceil(rows.div_ceil(most - most % step)).next_multiple_of(step)
}

/// How much the kernel asks of a GPU.
#[derive(Clone, Copy, Debug)]
pub struct GpuLimits {
    /// The largest buffer, in bytes. The default is what WebGPU promises of every device.
    pub binding_bytes: u64,
    /// The room for hits that a submission starts with. It grows when it overflows.
    pub hits: u32,
}

impl Default for GpuLimits {
    fn default() -> Self {
        Self { binding_bytes: 128 << 20, hits: 4096 }
    }
}
