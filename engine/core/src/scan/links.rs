//! The scan for SNPs in LD.

use crate::sort::Sort;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::cpu;
use super::screen::{Bound, Screen};
use super::strata::Strata;
use super::tile::Tile;
use crate::ld::{LINKED_R2, ld_r2};
use crate::study::GenotypeSource;
use crate::work::Task;

/// Finds a tile's pairs in LD, each as its row and its column.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LinkScan {
    pub tile: Tile,
    pub strata: Arc<Strata>,
}

impl Task for LinkScan {
    const KIND: u8 = 2;
    type Output = Vec<[u32; 2]>;

    fn variants(&self) -> Vec<u32> {
        self.tile.variants()
    }

    fn run(&self, source: &dyn GenotypeSource) -> Vec<[u32; 2]> {
        let mut links = Vec::new();
        let screen =
            Screen { bound: Bound::Correlation, base: 0.95 * LINKED_R2 as f32, slope: 0.0 };
        cpu::scan(&self.tile, &self.strata, &[screen], source, &mut |pair| {
            if ld_r2(&pair.oriented(&self.strata).1) > LINKED_R2 {
                links.push([pair.row.variant, pair.column.variant]);
            }
        });
        // A kernel's order depends on the width of its vectors.
        links.order_by(Ord::cmp);
        links
    }
}
