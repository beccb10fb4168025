//! The GPU kernel: the CPU kernel's design as WGSL passes, through wgpu.
//!
//! A tile's columns are cut into [pages](page) and its rows into [strips](strip), each small
//! enough for one binding. A [batch] counts and screens some of a strip's rows against some pages.

mod adapter;
mod batch;
mod cache;
mod context;
mod layout;
mod page;
mod passes;
mod plan;
#[cfg(not(target_family = "wasm"))]
mod poller;
mod strip;

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

pub use adapter::{Adapter, AdapterKind, GpuLimits};
use batch::{Batch, Scratch};
use cache::Cache;
use context::Context;
pub(crate) use layout::GpuHit;
use layout::GpuStratum;
use page::Page;
use plan::Plan;
use strip::Strip;

use super::design::Design;
use super::screen::Screen;
use super::tile::{Tile, runs_from_end};
use crate::Result;
use crate::study::GenotypeSource;

/// An open GPU.
pub struct Gpu {
    name: String,
    context: Context,
    limits: GpuLimits,
    /// The most pair·samples in one submission.
    submission_work: u64,
    pages: RefCell<Cache<Page>>,
    strips: RefCell<Cache<Strip>>,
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

    /// Sets how long a submission may take before the GPU counts as hung. By default, two minutes.
    #[cfg(not(target_family = "wasm"))]
    pub fn set_time_limit(&self, limit: std::time::Duration) {
        self.context.poller.time_limit.set(limit);
    }

    /// Stops its use, as if it had failed.
    pub(crate) fn distrust(&self, cause: &str) {
        self.context.fail(cause);
    }

    pub(crate) fn tiles_under_way(&self) -> usize {
        Rc::strong_count(&self.scans) - 1
    }

    /// Counts every pair of a tile, and hands over those that pass a screen, a batch at a time.
    pub(crate) async fn scan(
        &self,
        tile: &Tile,
        design: &Arc<Design>,
        screens: &[Screen],
        source: &dyn GenotypeSource,
        mut survivors: impl AsyncFnMut(Vec<GpuHit>) -> Result<()>,
    ) -> Result<()> {
        let _under_way = self.scans.clone();
        let plan = Plan::new(tile, design, screens, self.limits, self.submission_work)
            .ok_or_else(|| self.context.fail("the study has too many samples for its buffers"))?;
        let (context, plan) = (&self.context, &plan);
        let strata = &context.upload(&GpuStratum::all(design));
        let masks: Vec<_> = design.strata.iter().map(|stratum| &stratum.mask[..]).collect();
        let masks = &context.upload(&masks.concat());
        for shelf in runs_from_end(0..tile.columns.len(), plan.shelf_width) {
            let page = |span: Range<usize>| {
                let columns = &tile.columns[span.clone()];
                let load = || Page::load(context, plan, columns, source);
                (self.pages.borrow_mut().get(plan, columns, load), span)
            };
            let pages: Vec<_> = runs_from_end(shelf.clone(), plan.page_width).map(page).collect();
            let paired = |row: usize| {
                &pages[pages.partition_point(|(_, span)| span.end <= tile.first_column(row))..]
            };
            for run in runs_from_end(0..tile.rows.len(), plan.strip_height) {
                let (first_row, snps) = (run.start, &tile.rows[run]);
                if paired(first_row).is_empty() {
                    break;
                }
                let load = || Strip::load(context, plan, snps, source);
                let strip = &self.strips.borrow_mut().get(plan, snps, load);
                for rows in runs_from_end(0..snps.len(), plan.batch_height(snps.len(), shelf.len()))
                {
                    let pages = paired(first_row + rows.start);
                    let batch = Batch { plan, strata, masks, tile, strip, first_row, rows, pages };
                    batch.run(self, &mut survivors).await?;
                }
            }
        }
        Ok(())
    }
}
