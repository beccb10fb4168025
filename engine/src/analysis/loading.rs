//! Putting an analysis together, from a study in memory or from files.

use std::io;
use std::sync::Arc;

use interloci_core::error::require;
use interloci_core::qc::{self, FilteredStudy, MarginalFilter, Needs, OnProgress};
use interloci_core::simulate::{Cause, Model, SimulateOptions, Simulation};
use interloci_core::study::{Genotypes, Phenotype, Study};
use interloci_core::text::thousands;
use interloci_formats::{FileSource, Files, Fileset, read_penetrance};

use super::{Analysis, stored_model};
use crate::drivers::{Device, Progress};
use crate::methods::dispatch::Inputs;
use crate::methods::focus::Focus;
use crate::methods::models::FittedModel;
use crate::options::{AdjustOptions, ApplyOptions, DemoOptions, InputOptions, QcOptions};
use crate::power::PowerPlan;
use crate::{Request, Result};

impl Analysis {
    /// Puts a request to a study in memory, which may have been [filtered](crate::qc::Filters).
    ///
    /// # Errors
    /// If an option is out of range or names a file, or the study lacks a trait that is needed.
    pub fn new(request: Request, study: impl Into<FilteredStudy>) -> Result<Self> {
        request.validate()?;
        let wants_matrix = matches!(request, Request::Qc(QcOptions { make_rel: true, .. }));
        require(!wants_matrix, "the relationship matrix needs Analysis::read")?;
        let no_files = |_: &str| {
            Err::<io::Empty, _>(io::Error::other(
                "an option that names a file needs Analysis::read",
            ))
        };
        Self::of(request, Some(study.into()), (&no_files, &InputOptions::default()), &|_, _| ())
    }

    /// Puts an earlier report's [model](crate::report::Report::fit) to a study in memory.
    ///
    /// # Errors
    /// If the study lacks one of the model's SNPs, or has other alleles for it.
    pub fn applying(
        fit: FittedModel,
        study: impl Into<FilteredStudy>,
        adjustment: AdjustOptions,
    ) -> Result<Self> {
        let mut analysis = Self::new(Request::Qc(QcOptions::default()), study)?;
        let fit = stored_model::located(fit, analysis.study()).map_err(crate::Error::Study)?;
        analysis.inputs.fit = Some(fit);
        Ok(Self {
            request: Request::Apply(ApplyOptions { fit: String::new(), adjustment }),
            ..analysis
        })
    }

    /// Checks the request, reads or simulates the study, reads any other file that an option
    /// names, and applies the filters. That runs on rayon's current pool.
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
        let on_progress = &|stage: &str, fraction| {
            on_progress(Progress { stage: stage.to_owned(), fraction, device: device.clone() });
        };
        let has_input = request.needs_input() || !filesets.is_empty();
        require(
            has_input
                || *options == InputOptions { memory: options.memory, ..InputOptions::default() },
            "filters and the options of files need genotypes as INPUT; --causal-maf sets a cause's frequency",
        )?;
        let (needs_trait, conditioned) = (request.profile().needs_trait, conditioned(&request));
        let source = FileSource { filesets, files, options, needs_trait, on_progress };
        let needs = Needs {
            has_trait: needs_trait,
            null_model: conditioned.as_deref(),
            relationship_matrix: matches!(request, Request::Qc(QcOptions { make_rel: true, .. })),
        };
        let input = has_input.then(|| qc::prepare(&source, options, &needs, on_progress));
        Self::of(request, input.transpose()?, (files, options), on_progress)
    }

    /// Adds to the filtered `input`, if there is any, whatever else the request needs.
    fn of(
        mut request: Request,
        input: Option<FilteredStudy>,
        (files, options): (&dyn Files, &InputOptions),
        on_progress: OnProgress,
    ) -> Result<Self> {
        let (profile, has_input) = (request.profile(), input.is_some());
        let (seed, transform, needs_trait) =
            (profile.pairs.seed, profile.transform, profile.needs_trait);
        let none =
            || Study::new(Vec::new(), Vec::new(), Genotypes::zeroed(0, 0), Phenotype::absent(0));
        let mut input = input.map_or_else(|| none().map(Into::into), Ok)?;
        if let Some(level) = profile.marginal_filter {
            input.study.check_trait()?;
            let filter = MarginalFilter { level, transform, seed };
            input = filter.apply(input, conditioned(&request).as_deref(), on_progress)?;
        }
        let FilteredStudy { mut study, preparation, .. } = input;
        let (mut focus, mut fit, mut plan, mut truth) = (Focus::default(), None, None, None);
        let is_demo = matches!(request, Request::Demo(_));
        match &mut request {
            Request::Scan(scan) => focus = Focus::read(&scan.focus, (files, options), &study)?,
            Request::Apply(apply) => {
                fit = Some(stored_model::read((files, options), &apply.fit, &study)?)
            }
            Request::Power(power) => plan = Some(PowerPlan::read(power.clone(), files, has_input)?),
            Request::Demo(DemoOptions { simulation, .. })
            | Request::Simulate(SimulateOptions { simulation, .. }) => {
                read_penetrance(simulation, files)?;
                if is_demo && simulation.model.is_empty() {
                    simulation.model = vec![Model::Pure2, Model::Pure3];
                    simulation.ratio.get_or_insert("1:3".into());
                }
                on_progress("Simulating a study", 0.0);
                let made = simulate(simulation, has_input.then_some(study), options, seed)?;
                (study, truth) = (made.0, Some(made.1));
            }
            Request::TwoLomb(_) | Request::Pair(_) | Request::Qc(_) | Request::Ld(_) => {}
            Request::Cart(_) | Request::C50(_) | Request::Logic(_) => {}
            Request::Forest(_) | Request::Mdr(_) => {}
        }
        if needs_trait {
            study.check_trait()?;
        }
        let inputs = Inputs { study: Arc::new(study), preparation: preparation.into(), focus, fit };
        Ok(Self { request, inputs, plan, truth })
    }
}

/// If the request's null model needs more than the covariates, the SNPs that it is conditioned on.
fn conditioned(request: &Request) -> Option<Vec<String>> {
    let profile = request.profile();
    let (is_fitted, named) = (profile.pairs.fits_null_model(), profile.pairs.adjustment.condition);
    (profile.has_null_model && (is_fitted || !named.is_empty())).then_some(named)
}

/// Simulates a whole study, or a trait on top of `genotypes`.
#[inline(never)]
fn simulate(
    simulation: &Simulation,
    genotypes: Option<Study>,
    options: &InputOptions,
    seed: u64,
) -> Result<(Study, Vec<Cause>)> {
    if let Some(study) = genotypes {
        return simulation.generate_on(study, seed);
    }
    let samples = u64::from(simulation.samples);
    let fitting = || thousands(options.megabytes() * 1_000_000 / samples * 4);
    let remedy = || format!("Simulate at most {} SNPs", fitting());
    let bytes = u64::from(simulation.snps) * samples / 4;
    options.check_memory(bytes, || "the simulated genotypes".into(), remedy)?;
    simulation.generate(seed)
}
