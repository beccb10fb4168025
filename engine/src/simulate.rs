//! Studies whose truth is known.

mod genotypes;
mod model;

use std::sync::Arc;

use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};

pub use model::Model;
use model::Penetrances;

use crate::error::require;
use crate::random::{self, Purpose};
use crate::study::{Genotypes, MAX_SAMPLES, Phenotype, Sample, Status, Study, Trait, Variant};
use crate::{Error, Result};

/// The most calls to simulate: 2 GB of genotypes.
const MAX_CALLS: u64 = 8_000_000_000;
const MAX_SNPS: u32 = 5_000_000;

/// A case/control study of independent SNPs, in which each case has one of several causes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[serde(default, rename_all = "camelCase")]
pub struct Simulation {
    /// A cause of the disease; repeat it for several independent causes
    #[cfg_attr(feature = "clap", arg(long, value_enum, value_name = "NAME"))]
    pub model: Vec<Model>,
    /// How the cases divide among the causes, such as 1:3. By default, equally
    #[cfg_attr(feature = "clap", arg(long, value_name = "A:B"))]
    pub ratio: Option<String>,
    /// The number of SNPs
    #[cfg_attr(feature = "clap", arg(long, value_name = "N", default_value_t = Self::default().snps))]
    pub snps: u32,
    /// The number of samples
    #[cfg_attr(feature = "clap", arg(long, value_name = "N", default_value_t = Self::default().samples))]
    pub samples: u32,
    /// How many of the samples are cases. By default, half
    #[cfg_attr(feature = "clap", arg(long, value_name = "N"))]
    pub cases: Option<u32>,
    /// The share of calls that are missing
    #[cfg_attr(feature = "clap", arg(long, value_name = "RATE", default_value_t))]
    pub missing: f64,
}

impl Default for Simulation {
    fn default() -> Self {
        Self {
            model: Vec::new(),
            ratio: None,
            snps: 10_000,
            samples: 1_600,
            cases: None,
            missing: 0.0,
        }
    }
}

/// One of a simulated disease's causes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
pub struct Cause {
    /// How its SNPs act together.
    pub model: Model,
    /// The number of cases that it made.
    pub cases: u32,
    /// Its SNPs, in the order of the study.
    pub snps: Vec<String>,
}

impl Simulation {
    /// The study, and its causes. Without a model, the trait is noise.
    ///
    /// # Errors
    /// [`Error::Usage`] if the sizes are impossible.
    pub fn generate(&self, seed: u64) -> Result<(Study, Vec<Cause>)> {
        self.validate()?;
        let (snps, samples, cases) = (self.snps as usize, self.samples as usize, self.case_count());
        let mut rng = random::stream(seed, Purpose::SimulatedDesign, 0);
        let mut statuses = vec![Some(Status::Control); samples];
        statuses[..cases as usize].fill(Some(Status::Case));
        let name = |variant: usize| format!("snp{}", variant + 1);

        let mut calls = Genotypes::zeroed(snps, samples);
        genotypes::draw_independent(&mut calls, seed);
        let mut places: Vec<usize> = (0..snps).collect();
        places.shuffle(&mut rng);
        let (mut causes, mut first_case) = (Vec::new(), 0);
        for (&model, its_cases) in self.model.iter().zip(self.cases_by_cause()?) {
            let mut loci = places.split_off(places.len() - model.loci());
            loci.sort_unstable();
            let penetrances = Penetrances::of(model);
            let its_own = first_case..first_case + its_cases as usize;
            for (sample, status) in statuses.iter().enumerate() {
                // The cases of another cause are, at this cause's loci, like the population.
                let status =
                    status.filter(|&status| status == Status::Control || its_own.contains(&sample));
                for (&variant, code) in loci.iter().zip(penetrances.draw(status, &mut rng)) {
                    calls.set(variant, sample, code);
                }
            }
            first_case = its_own.end;
            if !loci.is_empty() {
                causes.push(Cause {
                    model,
                    cases: its_cases,
                    snps: loci.into_iter().map(name).collect(),
                });
            }
        }
        genotypes::lose_calls(&mut calls, self.missing, &mut rng);

        let [chromosome, minor, major] = ["1", "A", "C"].map(Arc::<str>::from);
        let variant = |at| {
            let alleles = [minor.clone(), major.clone()];
            Variant::new(name(at), chromosome.clone(), 1000 * (at as i64 + 1), alleles)
        };
        let sample = |at| Sample::new(format!("s{at}"), format!("s{at}"));
        let (variants, samples) =
            ((0..snps).map(variant).collect(), (1..=samples).map(sample).collect());
        let phenotype = Phenotype::new(Trait::Binary(statuses), "simulated");
        Ok((Study::new(variants, samples, calls, phenotype)?, causes))
    }

    pub(crate) fn validate(&self) -> Result<()> {
        let loci: usize = self.model.iter().map(|model| model.loci()).sum();
        require(
            (2..=MAX_SNPS).contains(&self.snps),
            &format!("--snps must be from 2 to {MAX_SNPS}"),
        )?;
        require(
            self.snps as usize >= loci,
            &format!("--snps must be at least {loci} for these models"),
        )?;
        let samples = (2..=MAX_SAMPLES).contains(&(self.samples as usize));
        require(samples, &format!("--samples must be from 2 to {MAX_SAMPLES}"))?;
        let calls = u64::from(self.snps) * u64::from(self.samples);
        require(
            calls <= MAX_CALLS,
            &format!("--snps times --samples must be at most {MAX_CALLS}"),
        )?;
        let cases = (1..self.samples).contains(&self.case_count());
        require(cases, "--cases must be at least 1, and fewer than --samples")?;
        require((0.0..1.0).contains(&self.missing), "--missing must be at least 0 and below 1")
    }

    fn case_count(&self) -> u32 {
        self.cases.unwrap_or(self.samples / 2)
    }

    fn cases_by_cause(&self) -> Result<Vec<u32>> {
        let weights: Vec<u32> = match &self.ratio {
            None => vec![1; self.model.len()],
            Some(ratio) => (ratio
                .split(':')
                .map(|part| part.trim().parse().ok().filter(|&weight| weight > 0)))
            .collect::<Option<Vec<_>>>()
            .filter(|weights| weights.len() == self.model.len())
            .ok_or_else(|| {
                Error::Usage(
                    "--ratio needs a whole number above 0 for each model, such as 1:3".into(),
                )
            })?,
        };
        let (mut weight_left, mut cases_left) =
            (weights.iter().map(|&weight| u64::from(weight)).sum::<u64>(), self.case_count());
        let share = |weight: u32| {
            let cases = (u64::from(cases_left) * u64::from(weight) / weight_left) as u32;
            (weight_left, cases_left) = (weight_left - u64::from(weight), cases_left - cases);
            cases
        };
        Ok(weights.into_iter().map(share).collect())
    }
}
