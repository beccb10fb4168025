//! Columns on the device.

use wgpu::Buffer;

use super::cache::Resident;
use super::context::GpuContext;
use super::layout::{Shape, codes};
use super::passes::{Dispatch, Pass};
use super::plan::TilePlan;
use crate::scan::snp::Snp;

/// A run of columns, transposed into a panel.
pub struct Page {
    pub totals: Buffer,
    pub panel: Buffer,
}

impl Page {
    pub fn load(context: &GpuContext, plan: &TilePlan, columns: &[Snp]) -> Self {
        let shape = Shape { columns: columns.len() as u32, ..plan.shape };
        let codes = context.upload(&codes(columns));
        let calls = context.upload_calls(columns, plan.strata.words(), plan.source);
        let panel = context.zeroed(shape.panel_bytes());
        let buffers = vec![&codes, &calls, &panel];
        context.submit(&[Dispatch { pass: Pass::Panel, shape, buffers }]);
        calls.destroy();
        Self { totals: context.upload(&plan.totals(columns)), panel }
    }
}

impl Resident for Page {
    /// Tiles come in an order that uses the same columns many times running, and then no more.
    const RECURS: bool = false;

    fn bytes(&self) -> u64 {
        self.panel.size()
    }
}

impl Drop for Page {
    fn drop(&mut self) {
        self.panel.destroy();
    }
}
