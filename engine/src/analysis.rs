//! A request in, a report out.

#[cfg(feature = "gpu")]
mod backend;

use std::sync::Arc;

use crate::Result;
use crate::drivers::{Device, Executor, Progress, drive};
use crate::error::require;
use crate::formats::{Files, Fileset};
use crate::methods::focus::Focus;
use crate::methods::{Results, gene_names, ld, one_pair, pair_scan, two_lomb};
use crate::options::{Backend, DemoOptions, InputOptions, Request};
use crate::qc::{self, Preparation};
use crate::report::Report;
use crate::simulate::{Cause, Model};
use crate::study::{Study, mask_of};
use crate::work::Job;

/// A request and the study that it is about.
#[derive(Clone, Debug)]
pub struct Analysis {
    request: Request,
    study: Arc<Study>,
    preparation: Arc<Preparation>,
    focus: Focus,
    truth: Option<Vec<Cause>>,
}

impl Analysis {
    /// Puts a request to a study in memory.
    ///
    /// # Errors
    /// If an option is out of range or names a file, or the study lacks a trait that is needed.
    pub fn new(request: Request, study: Study) -> Result<Self> {
        request.validate()?;
        let needs_reading = request.files().next().is_some() || matches!(request, Request::Qc(_));
        require(
            !needs_reading && request.marginal_filter().is_none(),
            "filters, and options that name a file, need Analysis::read",
        )?;
        let focus = match &request {
            Request::Scan(options) => Focus::apart(&options.focus),
            _ => Focus::default(),
        };
        Self::of(request, (study, Preparation::default()), focus)
    }

    /// Checks the request, reads the study and any other file that an option names, and applies
    /// the filters. That runs on rayon's current pool.
    ///
    /// # Errors
    /// If an option is out of range, a file is absent or damaged, or the filters leave nothing.
    pub fn read(
        request: Request,
        filesets: &[Fileset],
        options: &InputOptions,
        files: &dyn Files,
        on_progress: impl Fn(Progress),
    ) -> Result<Self> {
        request.validate().and(options.validate())?;
        let device = Device::cpu(1).name;
        let on_progress = |stage: &str, fraction| {
            on_progress(Progress { stage: stage.to_owned(), fraction, device: device.clone() });
        };
        let prepared = qc::prepare(&request, filesets, options, files, &on_progress)?;
        let focus = match &request {
            Request::Scan(options) => Focus::read(&options.focus, files, &prepared.0)?,
            _ => Focus::default(),
        };
        Self::of(request, prepared, focus)
    }

    fn of(
        request: Request,
        (study, preparation): (Study, Preparation),
        focus: Focus,
    ) -> Result<Self> {
        if request.needs_trait() {
            study.check_trait()?;
        }
        Ok(Self {
            request,
            study: study.into(),
            preparation: preparation.into(),
            focus,
            truth: None,
        })
    }

    /// Simulates the study of a demonstration.
    ///
    /// # Errors
    /// If an option is out of range.
    pub fn demo(mut options: DemoOptions) -> Result<Self> {
        if options.simulation.model.is_empty() {
            options.simulation.model = vec![Model::Pure2, Model::Pure3];
            options.simulation.ratio.get_or_insert("1:3".into());
        }
        let (study, causes) = options.simulation.generate(options.analysis.pairs.seed)?;
        Ok(Self { truth: Some(causes), ..Self::new(Request::Demo(options), study)? })
    }

    /// Runs on this machine's threads and, if `options` allow and it pays, on its GPU.
    ///
    /// # Errors
    /// If the study cannot be analysed, or a GPU is demanded and there is none.
    #[cfg(not(target_family = "wasm"))]
    pub fn run(
        &self,
        options: &crate::options::RunOptions,
        on_progress: impl FnMut(Progress),
    ) -> Result<Report> {
        options.validate()?;
        let threads = crate::drivers::Threads::new(options.threads)?;
        let start = std::time::Instant::now();
        let seconds = || start.elapsed().as_secs_f64();
        pollster::block_on(self.run_with(&threads, options.backend, seconds, on_progress))
    }

    /// Runs on `cpu` and, if `backend` allows and it pays, on a GPU. The clock `seconds` serves
    /// only to see which of them is faster.
    ///
    /// # Errors
    /// As for [`Analysis::run`].
    #[cfg_attr(not(feature = "gpu"), expect(unused_variables, reason = "there is no race to time"))]
    pub async fn run_with(
        &self,
        cpu: &impl Executor,
        backend: Backend,
        seconds: impl Fn() -> f64,
        on_progress: impl FnMut(Progress),
    ) -> Result<Report> {
        #[cfg(feature = "gpu")]
        if let Some(gpu) = backend::choose(backend, self, cpu, seconds).await? {
            return self.run_on(&crate::drivers::WithGpu { gpu: &gpu, cpu }, on_progress).await;
        }
        require(backend != Backend::Gpu, "this build has no GPU support")?;
        self.run_on(cpu, on_progress).await
    }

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

    /// The analysis as a state machine, for a driver of one's own.
    pub fn job(&self) -> Job<Results> {
        let Self { request, study, preparation, focus, .. } = self.clone();
        Job::new(study.genotypes().clone(), |planner| async move {
            let whole = study.clone();
            let mut findings = match request {
                Request::Scan(options) => pair_scan::run(study, options, focus, planner).await?,
                Request::Pair(options) => one_pair::run(study, options, planner).await?,
                Request::TwoLomb(options)
                | Request::Demo(DemoOptions { analysis: options, .. }) => {
                    two_lomb::run(study, options, planner).await?
                }
                Request::Qc(_) => return Ok(Results::Study {}),
                Request::Ld(options) => {
                    let everyone = || mask_of(&vec![true; study.samples().len()]);
                    let samples = preparation.founders.clone().unwrap_or_else(everyone);
                    return ld::run(study, options, samples, planner).await.map(Results::Linkage);
                }
            };
            if let Some(genes) = &preparation.genes {
                gene_names::add(&mut findings, genes, &whole);
            }
            Ok(Results::Pairs(findings.into()))
        })
    }

    /// The report of what a [`job`](Self::job) found.
    pub fn report(&self, results: Results, device: Device) -> Report {
        let Self { request, study, preparation, truth, .. } = self.clone();
        Report::new(request, (study, preparation), results, truth, device)
    }
}
