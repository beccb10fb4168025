//! A request in, a report out.

#[cfg(feature = "gpu")]
mod backend;
mod digest;
mod loading;
mod running;
pub mod saved;
mod stored_model;
pub mod units;

use futures_util::TryFutureExt as _;
use interloci_core::simulate::Cause;
use interloci_core::study::Study;
use interloci_core::work::Job;

use crate::drivers::{Device, Executor, Progress, drive};
use crate::methods::Results;
use crate::methods::dispatch::{self, Inputs};
use crate::power::{self, PowerPlan};
use crate::report::Report;
use crate::{Request, Result};

/// A request and the study that it is about.
#[derive(Clone, Debug)]
pub struct Analysis {
    request: Request,
    inputs: Inputs,
    /// The scenarios and methods of a power study.
    plan: Option<PowerPlan>,
    /// The causes of a simulated study.
    truth: Option<Vec<Cause>>,
}

impl Analysis {
    /// Runs on exactly this executor.
    ///
    /// # Errors
    /// If the study cannot be analysed, or the executor fails.
    pub async fn run_on(
        &self,
        executor: &impl Executor,
        on_progress: impl FnMut(Progress),
    ) -> Result<Report> {
        let results = drive(self.job(), executor, on_progress).await?;
        Ok(self.report(results, executor.device()))
    }

    /// The study as the filters left it.
    pub fn study(&self) -> &Study {
        &self.inputs.study
    }

    /// The analysis as a state machine, for a driver of one's own.
    pub fn job(&self) -> Job<Results> {
        let Self { request, inputs, plan, .. } = self.clone();
        Job::new(inputs.study.genotypes().clone(), |planner| match plan {
            Some(plan) => Box::pin(power::run(plan, inputs.study, planner).map_ok(Results::Power)),
            None => dispatch::start(request, inputs, planner),
        })
    }

    /// The report of what a [`job`](Self::job) found.
    pub fn report(&self, results: Results, device: Device) -> Report {
        let Self { request, inputs: Inputs { study, preparation, .. }, truth, .. } = self.clone();
        Report::new(request, (study, preparation), results, truth, device)
    }
}
