//! Finding out how long a job would take, by timing a little of it.

use interloci_core::work::{Estimate, Job, Stage, Step};

use crate::Result;
use crate::drivers::{Executor, Progress, drive_until, run_units};

const SECONDS_TIMED: f64 = 1.0;

/// The time that a job would take.
#[derive(Clone, Debug, PartialEq)]
pub struct Forecast {
    /// The seconds spent before the first saved stage, such as on fitting the null model.
    pub preparation: f64,
    /// The label of the first saved stage.
    pub stage: String,
    /// The seconds that the first saved stage would take.
    pub seconds: f64,
    /// The method's estimate of the whole job.
    pub estimate: Option<Estimate>,
}

/// Runs a job's unsaved stages, and times a sample of its first saved stage, if it has one, by the
/// clock `seconds`.
///
/// # Errors
/// If the job or the executor fails.
pub async fn forecast<T>(
    mut job: Job<T>,
    executor: &impl Executor,
    seconds: impl Fn() -> f64,
    mut on_progress: impl FnMut(Progress),
) -> Result<Option<Forecast>> {
    let began = seconds();
    let is_saved = |stage: &Stage| !stage.is_unsaved();
    let Step::Run(stage) = drive_until(&mut job, executor, is_saved, &mut on_progress).await?
    else {
        return Ok(None);
    };
    let (costs, mut wanted) = (stage.costs(), job.wanted());
    // In this order any first few are spread over the whole stage.
    wanted.sort_by_key(|&unit| (unit as u32).wrapping_add(1).wrapping_mul(0x9e37_79b9));
    let (start, mut timed) = (seconds(), 0);
    while timed < wanted.len() && seconds() - start < SECONDS_TIMED {
        let end = wanted.len().min(2 * timed + executor.width(&stage.unit(0)));
        run_units(&mut job, &stage, &wanted[timed..end], executor, &mut on_progress).await?;
        timed = end;
    }
    let cost = |units: &[usize]| units.iter().map(|&unit| costs[unit] + 1.0).sum::<f64>();
    let seconds = (seconds() - start) * cost(&wanted) / cost(&wanted[..timed]);
    Ok(Some(Forecast {
        preparation: start - began,
        stage: stage.label().to_owned(),
        seconds,
        estimate: job.estimate(),
    }))
}
