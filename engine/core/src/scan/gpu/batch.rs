//! One submission: rows of a strip, counted and screened against some pages.

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

use wgpu::Buffer;

use super::GpuLimits;
use super::context::GpuContext;
use super::layout::{GpuHit, Shape, hit_bytes};
use super::page::Page;
use super::passes::{Dispatch, Pass};
use super::plan::TilePlan;
use super::strip::Strip;
use crate::Result;
use crate::scan::tile::runs_from_end;

/// The limit on the hit buffer, which every submission copies back whole.
const MAX_HIT_BYTES: u64 = 16 << 20;

/// Buffers that all batches share: the queue runs each submission before the next.
pub struct SharedBuffers {
    entries: Option<Buffer>,
    counts: Option<Buffer>,
    hits: Option<Buffer>,
    /// The room for hits that the next submission gets. It follows what the last one needed.
    room: u64,
    room_range: [u64; 2],
    binding_bytes: u64,
}

impl SharedBuffers {
    pub fn new(GpuLimits { binding_bytes, hits }: GpuLimits) -> Self {
        let most = binding_bytes.min(MAX_HIT_BYTES).saturating_sub(4) / size_of::<GpuHit>() as u64;
        let room = u64::from(hits).min(most).max(1);
        let room_range = [room, most.max(room)];
        Self { entries: None, counts: None, hits: None, room, room_range, binding_bytes }
    }

    fn buffers(&mut self, context: &GpuContext, list_bytes: u64, count_bytes: u64) -> [Buffer; 3] {
        // Rows have ever more carriers, so a buffer that only just fits would not last.
        let at_least = |held: &mut Option<Buffer>, bytes: u64| {
            held.take_if(|buffer| buffer.size() < bytes).inspect(Buffer::destroy);
            let ample = bytes.next_power_of_two().min(self.binding_bytes).max(bytes);
            held.get_or_insert_with(|| context.zeroed(ample)).clone()
        };
        self.hits.take_if(|hits| hits.size() != hit_bytes(self.room)).inspect(Buffer::destroy);
        [
            at_least(&mut self.entries, list_bytes),
            at_least(&mut self.counts, count_bytes),
            self.hits.get_or_insert_with(|| context.zeroed(hit_bytes(self.room))).clone(),
        ]
    }

    /// Adapts to a batch of `hits` hits, and says whether there can be room for so many.
    fn adapt_to(&mut self, hits: u64) -> bool {
        let [least, most] = self.room_range;
        self.room = (2 * hits).next_power_of_two().max(self.room / 2).clamp(least, most);
        hits <= most
    }
}

#[derive(Clone)]
pub struct Batch<'a> {
    pub context: &'a GpuContext,
    pub scratch: &'a RefCell<SharedBuffers>,
    pub plan: &'a TilePlan<'a>,
    pub weights: &'a Buffer,
    pub masks: &'a Buffer,
    pub strip: &'a Strip,
    /// The strip's place among the tile's rows.
    pub first_row: usize,
    /// The rows to scan, within the strip.
    pub rows: Range<usize>,
    /// The pages, each with its span of the tile's columns.
    pub pages: &'a [(Rc<Page>, Range<usize>)],
}

impl Batch<'_> {
    /// Runs the batch. One whose hits overflow is redone with more room, or else in halves.
    pub async fn run(self, keep: &mut impl AsyncFnMut(Vec<GpuHit>) -> Result<()>) -> Result<()> {
        let (context, mut pending) = (self.context, vec![(self, None)]);
        while let Some((batch, known_hits)) = pending.pop() {
            if let Some(hits) = known_hits {
                batch.scratch.borrow_mut().adapt_to(hits);
            }
            let words = batch.submit().await?;
            let (count, hits) = (u64::from(words[0]), bytemuck::cast_slice(&words[1..]));
            let can_fit = batch.scratch.borrow_mut().adapt_to(count);
            match hits.get(..count as usize) {
                Some(hits) => keep(batch.placed(hits)?).await?,
                None if can_fit && known_hits.is_none() => pending.push((batch, Some(count))),
                None => {
                    let impossible = || context.fail("it counted more hits than pairs");
                    pending.extend(batch.halves().ok_or_else(impossible)?.map(|half| (half, None)));
                }
            }
        }
        Ok(())
    }

    /// Gives the number of hits, and then as many as there was room for.
    async fn submit(&self) -> Result<Vec<u32>> {
        let Self { plan, strip, weights, masks, .. } = *self;
        let whole = Shape {
            first_row: self.rows.start as u32,
            rows: self.rows.len() as u32,
            segments: strip.segments,
            first_partner: self.plan.tile.first_column(self.first_row) as u32,
            ..plan.shape
        };
        let height = plan.band_height(&whole);
        let count_bytes = whole.count_bytes() * height as u64;
        let [entries, counts, hits] =
            &self.scratch.borrow_mut().buffers(self.context, strip.list_bytes, count_bytes);
        let buffers = vec![&strip.codes, &strip.calls, masks, &strip.starts, entries];
        let mut dispatches = vec![Dispatch { pass: Pass::Lists, shape: whole, buffers }];
        for (page, span) in self.pages {
            for band in runs_from_end(self.rows.clone(), height) {
                let shape = Shape {
                    first_row: band.start as u32,
                    rows: band.len() as u32,
                    first_column: span.start as u32,
                    columns: span.len() as u32,
                    ..whole
                };
                let buffers = vec![&strip.starts, entries, &page.panel, counts];
                dispatches.push(Dispatch { pass: Pass::Count, shape, buffers });
                let buffers =
                    vec![&strip.totals, &page.totals, weights, &strip.starts, counts, hits];
                dispatches.push(Dispatch { pass: Pass::screen(plan, &shape), shape, buffers });
            }
        }
        self.context.submit_and_read(&dispatches, hits).await
    }

    /// The hits with their rows' places in the tile.
    fn placed(&self, hits: &[GpuHit]) -> Result<Vec<GpuHit>> {
        let is_within = |hit: &GpuHit| {
            self.rows.contains(&(hit.row as usize))
                && (hit.column as usize) < self.plan.tile.columns.len()
                && hit.trait_index < self.plan.shape.traits
        };
        if !hits.iter().all(is_within) {
            return Err(self.context.fail("it named a pair outside its tile"));
        }
        Ok(hits.iter().map(|&hit| GpuHit { row: hit.row + self.first_row as u32, ..hit }).collect())
    }

    fn halves(&self) -> Option<[Self; 2]> {
        let middle = self.rows.start + self.rows.len() / 2;
        if self.rows.len() > 1 {
            let halves = [self.rows.start..middle, middle..self.rows.end];
            Some(halves.map(|rows| Self { rows, ..self.clone() }))
        } else {
            let halves: [_; 2] = self.pages.split_at(self.pages.len() / 2).into();
            (self.pages.len() > 1).then(|| halves.map(|pages| Self { pages, ..self.clone() }))
        }
    }
}
