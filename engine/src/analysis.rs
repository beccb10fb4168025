//! A request in, a report out.

#[cfg(feature = "gpu")]
mod backend;
mod digest;

use std::sync::Arc;

use crate::Result;
use crate::drivers::{Device, Executor, Progress, drive};
use crate::error::require;
use crate::formats::{Files, Fileset};
use crate::methods::focus::Focus;
use crate::methods::{Results, gene_names, ld, models, one_pair, pair_scan, two_lomb};
use crate::options::{Backend, DemoOptions, InputOptions, Request, RunOptions};
use crate::power::{self, Plan};
use crate::qc::{self, Preparation};
use crate::report::{Report, thousands};
use crate::simulate::{Cause, Model, SimulateOptions};
use crate::study::{Genotypes, Phenotype, Study, mask};
use crate::work::Job;

/// A request and the study that it is about.
#[derive(Clone, Debug)]
pub struct Analysis {
    request: Request,
    study: Arc<Study>,
    preparation: Arc<Preparation>,
    given: Given,
    truth: Option<Vec<Cause>>,
}

/// What the files that a request names hold.
#[derive(Clone, Debug)]
enum Given {
    Nothing,
    Focus(Focus),
    Plan(Box<Plan>),
    Fit(models::FittedModel),
}

impl Analysis {
    /// Puts a request to a study in memory.
    ///
    /// # Errors
    /// If an option is out of range or names a file, or the study lacks a trait that is needed.
    pub fn new(request: Request, study: Study) -> Result<Self> {
        Self::shared(request, study.into())
    }

    pub(crate) fn shared(request: Request, study: Arc<Study>) -> Result<Self> {
        request.validate()?;
        let needs_reading = request.files().next().is_some() || matches!(request, Request::Qc(_));
        require(
            request.needs_input() && !needs_reading && request.marginal_filter().is_none(),
            "filters, simulations, and options that name a file need Analysis::read",
        )?;
        let given = match &request {
            Request::Scan(options) => Given::Focus(Focus::apart(&options.focus)),
            _ => Given::Nothing,
        };
        Self { request, study, preparation: Arc::default(), given, truth: None }.checked()
    }

    /// Checks the request, reads or simulates the study, reads any other file that an option
    /// names, and applies the filters. That runs on rayon's current pool.
    ///
    /// # Errors
    /// If an option is out of range, a file is absent or damaged, or the filters leave nothing.
    pub fn read(
        mut request: Request,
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
        let has_input = request.needs_input() || !filesets.is_empty();
        require(
            has_input
                || *options == InputOptions { memory: options.memory, ..InputOptions::default() },
            "filters and the options of files need genotypes as INPUT; --causal-maf sets a cause's frequency",
        )?;
        let mut given = match &request {
            Request::Power(options) => {
                Given::Plan(Plan::read(options.clone(), files, has_input)?.into())
            }
            _ => Given::Nothing,
        };
        let (mut study, preparation) = match has_input {
            true => qc::prepare(&request, filesets, options, files, &on_progress)?,
            false => (
                Study::new(Vec::new(), Vec::new(), Genotypes::zeroed(0, 0), Phenotype::absent(0))?,
                Preparation::default(),
            ),
        };
        let (seed, is_demo) = (request.pair_options().seed, matches!(request, Request::Demo(_)));
        let mut truth = None;
        match &mut request {
            Request::Scan(scan) => {
                given = Given::Focus(Focus::read(&scan.focus, (files, options), &study)?)
            }
            Request::Apply(apply) => {
                given = Given::Fit(models::apply::read((files, options), &apply.fit, &study)?)
            }
            Request::Demo(DemoOptions { simulation, .. })
            | Request::Simulate(SimulateOptions { simulation, .. }) => {
                simulation.read_files(files)?;
                let bytes = u64::from(simulation.snps) * u64::from(simulation.samples) / 4;
                let what = || "the simulated genotypes".to_owned();
                let remedy = || {
                    let fitting =
                        options.megabytes() * 1_000_000 / u64::from(simulation.samples) * 4;
                    format!("Simulate at most {} SNPs", thousands(fitting))
                };
                options.check_memory(if has_input { 0 } else { bytes }, what, remedy)?;
                if is_demo && simulation.model.is_empty() {
                    simulation.model = vec![Model::Pure2, Model::Pure3];
                    simulation.ratio.get_or_insert("1:3".into());
                }
                on_progress("Simulating a study", 0.0);
                let made = if has_input {
                    simulation.generate_on(study, seed)?
                } else {
                    simulation.generate(seed)?
                };
                (study, truth) = (made.0, Some(made.1));
            }
            _ => {}
        }
        Self { request, study: study.into(), preparation: preparation.into(), given, truth }
            .checked()
    }

    fn checked(self) -> Result<Self> {
        if self.request.needs_trait() {
            self.study.check_trait()?;
        }
        Ok(self)
    }

    /// Runs on this machine's threads and, if `options` allow and it pays, on its GPU.
    ///
    /// # Errors
    /// If the study cannot be analysed, or a GPU is demanded and there is none.
    #[cfg(not(target_family = "wasm"))]
    pub fn run(&self, options: &RunOptions, on_progress: impl FnMut(Progress)) -> Result<Report> {
        options.validate()?;
        let threads = crate::drivers::Threads::new(options.threads)?;
        let start = std::time::Instant::now();
        let seconds = || start.elapsed().as_secs_f64();
        pollster::block_on(self.run_with(&threads, options, seconds, on_progress))
    }

    /// Runs on `cpu` and, if `options` allow and it pays, on a GPU. The clock `seconds` serves
    /// only to see which of them is faster.
    ///
    /// # Errors
    /// As for [`Analysis::run`].
    #[cfg_attr(not(feature = "gpu"), expect(unused_variables, reason = "there is no race to time"))]
    pub async fn run_with(
        &self,
        cpu: &impl Executor,
        options: &RunOptions,
        seconds: impl Fn() -> f64,
        on_progress: impl FnMut(Progress),
    ) -> Result<Report> {
        #[cfg(feature = "gpu")]
        let cpu = &crate::drivers::WithGpu { gpus: &self.gpus(options, cpu, seconds).await?, cpu };
        require(
            cfg!(feature = "gpu") || options.backend != Backend::Gpu,
            "this build has no GPU support",
        )?;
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

    /// The study as the filters left it.
    pub fn study(&self) -> &Study {
        &self.study
    }

    /// The analysis as a state machine, for a driver of one's own.
    pub fn job(&self) -> Job<Results> {
        let Self { request, study, preparation, given, .. } = self.clone();
        Job::new(study.genotypes().clone(), |planner| async move {
            let (whole, genes) = (study.clone(), preparation.genes.as_ref());
            let mut findings = match (request, given) {
                (_, Given::Plan(plan)) => {
                    return power::run(*plan, study, planner).await.map(Results::Power);
                }
                (request, Given::Fit(fit)) => {
                    let options = request.pair_options();
                    return models::apply::run(fit, study, &options, planner)
                        .await
                        .map(Results::Applied);
                }
                (Request::Scan(options), Given::Focus(focus)) => {
                    pair_scan::run(study, options, focus, planner).await?
                }
                (Request::Pair(options), _) => one_pair::run(study, options, planner).await?,
                (
                    Request::TwoLomb(options)
                    | Request::Demo(DemoOptions { analysis: options, .. }),
                    _,
                ) => two_lomb::run(study, options, planner).await?,
                (Request::Qc(_) | Request::Simulate(_), _) => return Ok(Results::Study {}),
                (Request::Ld(options), _) => {
                    let everyone = || mask::everyone(study.samples().len());
                    let samples = preparation.founders.clone().unwrap_or_else(everyone);
                    return ld::run(study, options, samples, planner).await.map(Results::Linkage);
                }
                (request, _) => {
                    let mut findings = models::run(study, request, planner).await?;
                    genes
                        .into_iter()
                        .for_each(|genes| gene_names::add_to_snps(&mut findings, genes));
                    return Ok(Results::Model(findings.into()));
                }
            };
            genes.into_iter().for_each(|genes| gene_names::add(&mut findings, genes, &whole));
            Ok(Results::Pairs(findings.into()))
        })
    }

    /// The report of what a [`job`](Self::job) found.
    pub fn report(&self, results: Results, device: Device) -> Report {
        let Self { request, study, preparation, truth, .. } = self.clone();
        Report::new(request, (study, preparation), results, truth, device)
    }
}
