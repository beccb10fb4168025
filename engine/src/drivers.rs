//! Running a [`Job`]: on threads, on a GPU, or on anything else that can run a [`Unit`].

mod forecast;
#[cfg(feature = "gpu")]
mod gpu;
mod shards;
mod threads;

use std::sync::Arc;

pub use forecast::{Forecast, forecast};
use futures_util::stream::{FuturesUnordered, StreamExt};
#[cfg(feature = "gpu")]
pub use gpu::WithGpu;
#[cfg(feature = "gpu")]
pub use interloci_core::scan::gpu::{Adapter, AdapterKind, Gpu, GpuLimits};
use interloci_core::study::Genotypes;
use interloci_core::work::{Job, Outcome, Stage, Step, Unit};
use serde::{Deserialize, Serialize};
pub use shards::{Shard, drive_merged};
pub use threads::{Inline, Threads};

use crate::Result;
use crate::options::Backend;

/// Something that runs units.
pub trait Executor {
    /// How many such units to keep under way at once.
    fn width(&self, unit: &Unit) -> usize;

    /// Runs one unit.
    fn run(&self, unit: Unit, genotypes: &Arc<Genotypes>) -> impl Future<Output = Result<Outcome>>;

    /// Does a part of a unit's work, on another thread if it has any that share this one's memory.
    fn compute<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> impl Future<Output = Result<T>> {
        async { Ok(work()) }
    }

    /// The device that runs the units.
    fn device(&self) -> Device;
}

/// The device that an analysis ran on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify), tsify(missing_as_null))]
#[serde(rename_all = "camelCase")]
pub struct Device {
    /// The backend: `cpu` or `gpu`.
    pub backend: Backend,
    /// The GPU's name, or the CPU's vector instructions.
    pub name: String,
    /// The number of CPU threads or Web Workers.
    pub threads: u32,
    /// Why the CPU had to take over from a GPU, if it had to.
    pub gpu_fault: Option<String>,
}

impl Device {
    /// This machine's processor.
    pub fn cpu(threads: usize) -> Self {
        let name = format!("CPU ({})", interloci_core::scan::instruction_set());
        Self { backend: Backend::Cpu, name, threads: threads as u32, gpu_fault: None }
    }
}

/// How far the current stage has come.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
pub struct Progress {
    /// What the stage does.
    pub stage: String,
    /// The share of the stage that is done, from exactly 0 at its start to 1. The fit of a
    /// null model can only guess at its share, and may end well before 1.
    pub fraction: f64,
    /// The name of the device in use.
    pub device: String,
}

/// Runs a job to its end. To cancel it, drop the future.
///
/// # Errors
/// If the job or the executor fails.
pub async fn drive<T>(
    mut job: Job<T>,
    executor: &impl Executor,
    mut on_progress: impl FnMut(Progress),
) -> Result<T> {
    match drive_until(&mut job, executor, |_| false, &mut on_progress).await? {
        Step::Done(result) => Ok(result),
        Step::Run(_) => unreachable!("no stage is stopped at"),
    }
}

/// Runs a job to its end, or to the start of a stage that it `stops_at`.
async fn drive_until<T>(
    job: &mut Job<T>,
    executor: &impl Executor,
    mut stops_at: impl FnMut(&Stage) -> bool,
    on_progress: &mut dyn FnMut(Progress),
) -> Result<Step<T>> {
    loop {
        match job.step()? {
            Step::Run(stage) if !stops_at(&stage) => {
                let wanted = job.wanted();
                run_units(job, &stage, &wanted, executor, on_progress).await?;
            }
            step => return Ok(step),
        }
    }
}

/// Runs some units of a job's current stage.
async fn run_units<T>(
    job: &mut Job<T>,
    stage: &Stage,
    units: &[usize],
    executor: &impl Executor,
    on_progress: &mut dyn FnMut(Progress),
) -> Result<()> {
    let genotypes = &job.genotypes().clone();
    let mut report = |fraction| {
        on_progress(Progress {
            stage: stage.label().to_owned(),
            fraction: stage.progress(fraction),
            device: executor.device().name,
        });
    };
    // A later step of a fit goes on from where the one before it ended.
    if stage.progress(0.0) == 0.0 {
        report(0.0);
    }
    let cost = |index: usize| stage.costs()[index] + 1.0;
    let (total, mut done) = (units.iter().copied().map(cost).sum::<f64>(), 0.0);
    let mut waiting = units.iter().map(|&index| (index, stage.unit(index))).peekable();
    let mut running = FuturesUnordered::new();
    loop {
        while let Some((index, unit)) =
            waiting.next_if(|(_, unit)| running.len() < executor.width(unit))
        {
            running.push(async move { (index, executor.run(unit, genotypes).await) });
        }
        let Some((index, outcome)) = running.next().await else { return Ok(()) };
        job.deliver(index, outcome?)?;
        done += cost(index);
        report((done / total).min(1.0));
    }
}
