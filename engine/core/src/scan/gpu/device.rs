//! An open GPU, and the scan of a tile on it.

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use super::batch::{Batch, SharedBuffers};
use super::cache::Cache;
use super::context::GpuContext;
use super::layout::{GpuHit, GpuStratum};
use super::page::Page;
use super::plan::{GpuLimits, TilePlan};
use super::strip::Strip;
use crate::Result;
use crate::scan::screen::Screen;
use crate::scan::strata::Strata;
use crate::scan::tile::{Tile, runs_from_end};
use crate::study::GenotypeSource;

/// An open GPU.
pub struct Gpu {
    pub(super) name: String,
    pub(super) context: GpuContext,
    pub(super) limits: GpuLimits,
    /// The most pair·samples in one submission.
    pub(super) submission_work: u64,
    pub(super) pages: RefCell<Cache<Page>>,
    pub(super) strips: RefCell<Cache<Strip>>,
    pub(super) scratch: RefCell<SharedBuffers>,
    /// A count of the scans under way: each holds a clone.
    pub(super) scans: Rc<()>,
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

    /// Stops the GPU from being used, as if it had failed.
    #[doc(hidden)]
    pub fn distrust(&self, cause: &str) {
        self.context.fail(cause);
    }

    #[doc(hidden)]
    pub fn tiles_under_way(&self) -> usize {
        Rc::strong_count(&self.scans) - 1
    }

    /// Counts every pair of a tile, and hands over those that pass a screen, a batch at a time.
    #[doc(hidden)]
    pub async fn scan(
        &self,
        tile: &Tile,
        strata: &Arc<Strata>,
        screens: &[Screen],
        source: &dyn GenotypeSource,
        mut survivors: impl AsyncFnMut(Vec<GpuHit>) -> Result<()>,
    ) -> Result<()> {
        let _under_way = self.scans.clone();
        let plan = TilePlan::new(tile, strata, screens, source, self.limits, self.submission_work)
            .ok_or_else(|| self.context.fail("the study has too many samples for its buffers"))?;
        let (context, plan) = (&self.context, &plan);
        let weights = &context.upload(&Vec::from_iter(strata.list.iter().map(GpuStratum::new)));
        let masks: Vec<_> = strata.list.iter().map(|stratum| &stratum.mask[..]).collect();
        let masks = &context.upload(&masks.concat());
        for shelf in runs_from_end(0..tile.columns.len(), plan.shelf_width) {
            let page = |span: Range<usize>| {
                let columns = &tile.columns[span.clone()];
                let load = || Page::load(context, plan, columns);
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
                let load = || Strip::load(context, plan, snps);
                let strip = &self.strips.borrow_mut().get(plan, snps, load);
                let height = plan.batch_height(snps.len(), shelf.len());
                for rows in runs_from_end(0..snps.len(), height) {
                    let pages = paired(first_row + rows.start);
                    let scratch = &self.scratch;
                    let batch = Batch {
                        context,
                        scratch,
                        plan,
                        weights,
                        masks,
                        strip,
                        first_row,
                        rows,
                        pages,
                    };
                    batch.run(&mut survivors).await?;
                }
            }
        }
        Ok(())
    }
}
