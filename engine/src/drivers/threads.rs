//! Running units on the CPU.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use futures_channel::oneshot;
use interloci_core::study::Genotypes;
use interloci_core::work::{Outcome, Unit};

use super::{Device, Executor};
use crate::{Error, Result};

/// Runs units on the thread that drives the job: for many small jobs side by side.
#[derive(Clone, Copy, Debug)]
pub struct Inline;

impl Executor for Inline {
    fn width(&self, _: &Unit) -> usize {
        1
    }

    async fn run(&self, unit: Unit, genotypes: &Arc<Genotypes>) -> Result<Outcome> {
        Ok(unit.run(&**genotypes))
    }

    fn device(&self) -> Device {
        Device::cpu(1)
    }
}

/// Runs units on a rayon pool of its own.
#[derive(Debug)]
pub struct Threads(rayon::ThreadPool);

impl Threads {
    /// Starts `threads` threads, or one for each core.
    ///
    /// # Errors
    /// If the system refuses them.
    pub fn new(threads: Option<u32>) -> Result<Self> {
        let pool =
            rayon::ThreadPoolBuilder::new().num_threads(threads.unwrap_or(0) as usize).build();
        pool.map(Self).map_err(|cause| Error::Device(format!("cannot start threads: {cause}")))
    }

    /// Runs `work` with these threads as rayon's pool, which reading a study makes use of.
    pub fn install<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        self.0.install(work)
    }
}

impl Executor for Threads {
    /// A unit waits behind each running one, so that no thread waits for the driver.
    fn width(&self, _: &Unit) -> usize {
        2 * self.0.current_num_threads()
    }

    async fn run(&self, unit: Unit, genotypes: &Arc<Genotypes>) -> Result<Outcome> {
        let genotypes = genotypes.clone();
        self.compute(move || unit.run(&*genotypes)).await
    }

    async fn compute<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T> {
        let (sender, outcome) = oneshot::channel();
        self.0.spawn_fifo(move || {
            // Nobody listens once the job is cancelled.
            if !sender.is_canceled() {
                let _ = sender.send(catch_unwind(AssertUnwindSafe(work)));
            }
        });
        // The panic hook has said where and why already.
        let failed = || Error::Device("a thread failed before its work was done".into());
        outcome.await.ok().and_then(|done| done.ok()).ok_or_else(failed)
    }

    fn device(&self) -> Device {
        Device::cpu(self.0.current_num_threads())
    }
}
