//! Sharing a job among processes that never talk to each other.
//!
//! Every shard runs the job up to the first stage that is worth sharing, and then its own part of
//! that. A job that is given all their journals goes on from there.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use interloci_core::work::{COST_IN_A_SECOND, Job, Stage, Step};

use super::{Executor, Progress, drive_until, run_units};
use crate::Result;

const MAX_SHARDS: u32 = 10_000;

/// One of several equal parts of a job, written `K/N`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    /// The shard's number, from 1.
    pub number: u32,
    /// The number of shards.
    pub count: u32,
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let parse = || {
            let (number, count) = text.split_once('/')?;
            let (number, count) = (number.trim().parse().ok()?, count.trim().parse().ok()?);
            ((1..=count).contains(&number) && count <= MAX_SHARDS).then_some(Self { number, count })
        };
        parse()
            .ok_or_else(|| format!("a shard is K/N, with K from 1 to N and N at most {MAX_SHARDS}"))
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}/{}", self.number, self.count)
    }
}

impl Shard {
    /// This shard's units of a stage. Costliest first, each unit goes to the least loaded shard.
    pub fn units(self, costs: &[f64]) -> Vec<usize> {
        let mut order: Vec<_> = (0..costs.len()).collect();
        order.sort_by(|&a, &b| costs[b].total_cmp(&costs[a]));
        let mut loads: BinaryHeap<_> =
            (1..=self.count).map(|number| Reverse((0, number))).collect();
        order.retain(|&unit| {
            let mut least = loads.peek_mut().expect("there is a shard");
            let Reverse((load, number)) = &mut *least;
            *load += costs[unit] as u128 + 1;
            *number == self.number
        });
        order.sort_unstable();
        order
    }

    /// Runs this shard's part of the next stage worth sharing, and returns that stage, if any.
    ///
    /// # Errors
    /// If the job or the executor fails.
    pub async fn drive<T>(
        self,
        job: &mut Job<T>,
        executor: &impl Executor,
        mut on_progress: impl FnMut(Progress),
    ) -> Result<Option<Arc<Stage>>> {
        let step = drive_until(job, executor, is_worth_sharing, &mut on_progress).await?;
        let Step::Run(stage) = step else { return Ok(None) };
        let (mut own, wanted) = (self.units(stage.costs()), job.wanted());
        own.retain(|unit| wanted.binary_search(unit).is_ok());
        run_units(job, &stage, &own, executor, &mut on_progress).await?;
        Ok(Some(stage))
    }
}

fn is_worth_sharing(stage: &Stage) -> bool {
    !stage.is_unsaved() && stage.costs().len() > 1
}

/// Goes on with a job whose shards are in, for about `seconds`. It stops before a stage that would
/// take longer, which is then for the shards again.
///
/// # Errors
/// If the job or the executor fails.
pub async fn drive_merged<T>(
    job: &mut Job<T>,
    executor: &impl Executor,
    seconds: f64,
    mut on_progress: impl FnMut(Progress),
) -> Result<Step<T>> {
    let (speed, mut left) = (COST_IN_A_SECOND * f64::from(executor.device().threads), seconds);
    let is_for_shards = |stage: &Stage| {
        let needed = stage.costs().iter().sum::<f64>() / speed;
        // However little time is left, a short stage is not worth a queue.
        let is_too_long = needed >= left.max(seconds / 10.0);
        left -= needed;
        is_too_long && is_worth_sharing(stage)
    };
    drive_until(job, executor, is_for_shards, &mut on_progress).await
}
