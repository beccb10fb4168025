//! Rows on the device.

use wgpu::Buffer;

use super::cache::Resident;
use super::context::GpuContext;
use super::layout::{LIST_PADDING, SEGMENT, codes};
use super::plan::TilePlan;
use crate::scan::snp::Snp;

/// A run of rows, with all that their lists are made from. The lists are several times larger, and
/// quick to make, so they are not kept.
pub struct Strip {
    pub codes: Buffer,
    pub calls: Buffer,
    pub totals: Buffer,
    pub starts: Buffer,
    /// The bytes of all its lists.
    pub list_bytes: u64,
    /// The segments of its longest list.
    pub segments: u32,
}

impl Strip {
    pub fn load(context: &GpuContext, plan: &TilePlan, rows: &[Snp]) -> Self {
        let (mut starts, mut end, mut longest) = (vec![0], 0, 1);
        for snp in rows {
            for stratum in &plan.strata.list {
                let sizes = plan.source.calls(snp.variant).count_codes(&stratum.mask);
                for &code in &snp.codes[1..=plan.shape.slots as usize] {
                    let size = sizes[usize::from(code)].next_multiple_of(LIST_PADDING);
                    (end, longest) = (end + size, size.max(longest));
                    starts.push(end);
                }
            }
        }
        Self {
            codes: context.upload(&codes(rows)),
            calls: context.upload_calls(rows, plan.strata.words(), plan.source),
            totals: context.upload(&plan.totals(rows)),
            starts: context.upload(&starts),
            list_bytes: 4 * u64::from(end.max(LIST_PADDING)),
            segments: longest.div_ceil(SEGMENT),
        }
    }
}

impl Resident for Strip {
    /// Each run of columns meets all the rows before it.
    const RECURS: bool = true;

    fn bytes(&self) -> u64 {
        [&self.codes, &self.calls, &self.totals, &self.starts].map(Buffer::size).iter().sum()
    }
}

impl Drop for Strip {
    fn drop(&mut self) {
        self.calls.destroy();
    }
}
