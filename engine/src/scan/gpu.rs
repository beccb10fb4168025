//! The GPU kernel: the CPU kernel's design as WGSL passes, through wgpu.
//!
//! A tile's columns are cut into [pages](page) and its rows into [strips](strip), each small
//! enough for one binding. A [batch] counts and screens one strip against some pages.

mod adapter;
mod batch;
mod context;
mod layout;
mod page;
mod plan;
mod strip;

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

pub use adapter::{Adapter, AdapterKind, GpuLimits};
use batch::{Batch, Scratch};
use context::Context;
use layout::GpuStratum;
use page::PageCache;
use plan::Plan;
use strip::Strip;

use super::design::Design;
use super::screen::Screen;
use super::tile::{Survivors, Tile, runs_from_end};
use crate::Result;
use crate::study::GenotypeSource;

/// An open GPU.
pub struct Gpu {
    name: String,
    context: Context,
    limits: GpuLimits,
    /// The most pair·samples in one submission.
    submission_work: u64,
    pages: RefCell<PageCache>,
    scratch: RefCell<Scratch>,
    /// Each scan that is under way holds a copy.
    scans: Rc<()>,
}

impl Gpu {
    /// The adapter's name and its interface.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The first thing that went wrong. A GPU that has failed once is not used again.
    pub fn fault(&self) -> Option<&str> {
        self.context.fault()
    }

    /// Gives up the device at once, as a driver does when it resets.
    pub fn close(&self) {
        self.context.device.destroy();
    }

    /// Stops its use, as if it had failed.
    pub(crate) fn distrust(&self, cause: &str) {
        self.context.fail(cause);
    }

    pub(crate) fn tiles_under_way(&self) -> usize {
        Rc::strong_count(&self.scans) - 1
    }

    /// Counts every pair of a tile, and hands over those that pass a screen.
    pub(crate) async fn scan(
        &self,
        tile: &Tile,
        design: &Arc<Design>,
        screens: &[Screen],
        source: &dyn GenotypeSource,
        survivors: &mut Survivors<'_>,
    ) -> Result<()> {
        let _under_way = self.scans.clone();
        let plan = Plan::new(tile, design, screens, self.limits, self.submission_work)
            .ok_or_else(|| self.context.fail("the study has too many samples for its buffers"))?;
        let strata = self.context.upload(&GpuStratum::all(design));
        for shelf in runs_from_end(0..tile.columns.len(), plan.shelf_width) {
            let load = |span: Range<usize>| {
                let columns = &tile.columns[span.clone()];
                (self.pages.borrow_mut().get(&self.context, &plan, columns, source), span)
            };
            let pages: Vec<_> = runs_from_end(shelf.clone(), plan.page_width).map(load).collect();
            for rows in runs_from_end(0..tile.rows.len(), plan.strip_height) {
                let first_partner = tile.first_column(rows.start);
                let pages = &pages[pages.partition_point(|(_, span)| span.end <= first_partner)..];
                if pages.is_empty() {
                    continue;
                }
                let strip = Strip::load(&self.context, &plan, tile, rows.clone(), source);
                for pages in pages.chunks(plan.pages_per_batch) {
                    let batch = Batch {
                        plan: &plan,
                        tile,
                        strata: &strata,
                        strip: &strip,
                        rows: 0..rows.len(),
                        pages,
                    };
                    batch.run(self, survivors).await?;
                }
            }
        }
        Ok(())
    }
}
