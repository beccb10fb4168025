//! The scan for SNPs in linkage disequilibrium.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::cpu;
use super::design::Design;
use super::screen::{Bound, Screen};
use super::tile::Tile;
use crate::ld::{LINKED_R2, linkage_r2};
use crate::study::GenotypeSource;
use crate::work::Task;

/// Finds the linked pairs of a tile, each as its row and its column.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LinkScan {
    pub tile: Tile,
    pub design: Arc<Design>,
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
        cpu::scan(&self.tile, &self.design, &[screen], source, &mut |pair| {
            if linkage_r2(&pair.oriented(&self.design).1) > LINKED_R2 {
                links.push([pair.row.variant, pair.column.variant]);
            }
        });
        // A kernel's order depends on the width of its vectors.
        links.sort_unstable();
        links
    }
}
