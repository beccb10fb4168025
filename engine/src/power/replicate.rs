//! One simulated study, put to each method and held against the truth.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use interloci_core::simulate::{Cause, Model, Quantitative, Simulation, leave_untyped};
use interloci_core::study::{
    GenotypeSource, GenotypeSubset, Genotypes, Phenotype, Sample, Study, Variant, distinct,
};
use interloci_core::work::{Job, Task};
use serde::{Deserialize, Serialize};

use super::method::Method;
use crate::methods::dispatch::{self, Inputs};
use crate::methods::focus::Focus;
use crate::methods::models::SnpImportance;
use crate::methods::power_results::Trial;
use crate::methods::prepared::r2_in;
use crate::methods::{Findings, Pair, Results, SingleTest, Verdict};
use crate::options::{Request, Rules};
use crate::{Error, Result};

/// The outline of a user's study to simulate traits on. A unit gets the calls separately.
#[derive(Debug, Serialize, Deserialize)]
pub struct Template {
    samples: usize,
    /// The variants that can be analysed, each with its chromosome and position.
    variants: Vec<(u32, Arc<str>, i64)>,
}

impl Template {
    pub fn of(study: &Study) -> Self {
        let variants = (0..)
            .zip(&study.variants)
            .filter(|(_, variant)| study.chromosomes.is_autosome(&variant.chromosome))
            .map(|(at, variant)| (at, variant.chromosome.clone(), variant.position));
        Self { samples: study.samples.len(), variants: variants.collect() }
    }

    pub fn size(&self) -> [u32; 2] {
        [self.variants.len() as u32, self.samples as u32]
    }

    fn study(&self, source: &dyn GenotypeSource) -> Result<Study> {
        let mut genotypes = Genotypes::zeroed(0, self.samples);
        *genotypes.storage() =
            GenotypeSubset::pack(source, self.variants.iter().map(|variant| variant.0));
        let alleles = ["A", "C"].map(Arc::<str>::from);
        let variant = |(at, chromosome, position): &(u32, Arc<str>, i64)| {
            Variant::new(at.to_string(), chromosome.clone(), *position, alleles.clone())
        };
        let variants = self.variants.iter().map(variant).collect();
        let samples = vec![Sample::new("", ""); self.samples];
        let mut study = Study::new(variants, samples, genotypes, Phenotype::absent(self.samples))?;
        study.chromosomes.autosomes = None;
        Ok(study)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Replicate {
    /// The simulation's options, as JSON.
    pub simulation: String,
    pub template: Option<Arc<Template>>,
    pub methods: Arc<[String]>,
    pub seed: u64,
    pub proxy_r2: Option<f64>,
    /// Whether the evidence for causes that were not reported matters too.
    pub needs_scores: bool,
}

/// Some SNPs that a method puts forward together.
struct Claim {
    variants: Vec<u32>,
    score: f64,
    is_reported: bool,
}

impl Task for Replicate {
    const KIND: u8 = 7;
    type Output = Vec<Result<Vec<Trial>, String>>;

    fn variants(&self) -> Vec<u32> {
        self.template.iter().flat_map(|all| &all.variants).map(|variant| variant.0).collect()
    }

    fn run(&self, source: &dyn GenotypeSource) -> Self::Output {
        vec![self.trials(source).map_err(|error| error.to_string())]
    }
}

impl Replicate {
    fn trials(&self, source: &dyn GenotypeSource) -> Result<Vec<Trial>> {
        let mut simulation: Simulation = serde_json::from_str(&self.simulation)
            .map_err(|cause| Error::Usage(cause.to_string()))?;
        // Claims are judged in the whole study, where a SNP can stand for an untyped one.
        let is_untyped = std::mem::take(&mut simulation.confounders.untyped);
        let (whole, mut causes) = match &self.template {
            Some(template) => simulation.generate_on(template.study(source)?, self.seed)?,
            None => simulation.generate(self.seed)?,
        };
        let (whole, check) = (Arc::new(whole), causes.iter().rev().find_map(|cause| cause.check));
        let mut study = whole.clone();
        let places =
            is_untyped.then(|| leave_untyped(Arc::make_mut(&mut study), &causes)).transpose()?;
        causes.retain(|cause| !cause.model.is_noise());
        let trial = |name: &String| {
            let Method { mut request, is_single, .. } = Method::parse(name, &[])?;
            let published = request.pair_options().rules == Rules::Published;
            // The paper counts a significant pair even if one SNP explains it, and such pairs are
            // listed only on request. A hundred pairs reach this p-value by chance.
            if let Request::Scan(options) = &mut request
                && (published || self.needs_scores)
            {
                let snps = study.variants.len() as f64;
                options.pairs.report_p.get_or_insert((200.0 / (snps * snps)).min(1.0));
            }
            let alpha = request.pair_options().alpha;
            study.check_trait()?;
            let focus = match &request {
                Request::Scan(options) => Focus::apart(&options.focus),
                _ => Focus::default(),
            };
            let inputs =
                Inputs { study: study.clone(), preparation: Arc::default(), focus, fit: None };
            let start = |planner| dispatch::start(request, inputs, planner);
            let results = Job::new(study.genotypes().clone(), start).finish()?;
            let passed = matches!(&results, Results::Model(findings) if findings.found);
            let mut claims = match results {
                Results::Pairs(findings) if is_single => single_claims(&findings, alpha),
                Results::Pairs(findings) => pair_claims(&findings, published),
                Results::Model(findings) => findings.leading.iter().map(model_claim).collect(),
                _ => Vec::new(),
            };
            if let Some(places) = &places {
                let claimed = claims.iter_mut().flat_map(|claim| &mut claim.variants);
                claimed.for_each(|variant| *variant = places[*variant as usize]);
            }
            let trial = self.judge(&claims, &causes, &whole);
            Ok(Trial { check, found: trial.found || passed, ..trial })
        };
        self.methods.iter().map(trial).collect()
    }

    /// Judges claims. A pair method finds a cause by two of its SNPs, any other by all of them.
    fn judge(&self, claims: &[Claim], causes: &[Cause], study: &Study) -> Trial {
        let causal = distinct(causes.iter().flat_map(|cause| cause.variants.iter().copied()));
        let is_proxy = |a: u32, b: u32| {
            a == b || self.proxy_r2.is_some_and(|least| r2_in(&study.cohort, study, [a, b]) > least)
        };
        let mut standing_for = HashMap::<u32, Vec<u32>>::new();
        let judged = claims.iter().filter(|claim| claim.is_reported || self.needs_scores);
        for &variant in judged.flat_map(|claim| &claim.variants) {
            let tagged =
                || causal.iter().copied().filter(|&other| is_proxy(variant, other)).collect();
            standing_for.entry(variant).or_insert_with(tagged);
        }
        let tags = |variant: &u32| standing_for.get(variant).map_or(&[][..], Vec::as_slice);
        // The score of a cause under a way to score claims; −∞ if nothing claims it.
        let evidence = |cause: &Cause, score: &dyn Fn(&Claim) -> f64| {
            let best = |fits: &dyn Fn(&[u32]) -> bool| {
                let fitting = claims.iter().filter(|claim| fits(&claim.variants));
                fitting.map(score).fold(f64::NEG_INFINITY, f64::max)
            };
            let own = |variant: &u32| {
                tags(variant).iter().filter(|tag| cause.variants.contains(tag)).collect::<Vec<_>>()
            };
            if cause.variants.len() > 1 && claims.iter().all(|claim| claim.variants.len() == 2) {
                return best(&|pair| {
                    own(&pair[0]).iter().any(|a| own(&pair[1]).iter().any(|b| a != b))
                });
            }
            let of_snp = |snp| best(&|claimed| claimed.iter().any(|one| tags(one).contains(snp)));
            let combine = if is_polygenic(cause) { f64::max } else { f64::min };
            cause.variants.iter().map(of_snp).reduce(combine).unwrap_or(f64::NEG_INFINITY)
        };
        // Beside another cause, the polygenic part is background.
        let sought: Vec<_> =
            causes.iter().filter(|cause| !is_polygenic(cause) || causes.len() == 1).collect();
        let reported = claims.iter().filter(|claim| claim.is_reported);
        let reported: BTreeSet<_> = reported.flat_map(|claim| &claim.variants).collect();
        let is_found = |cause: &&&Cause| evidence(cause, &|claim| claim.is_reported.into()) > 0.0;
        let scores = sought.iter().map(|cause| evidence(cause, &|claim| claim.score).max(0.0));
        Trial {
            seed: self.seed,
            found: !reported.is_empty(),
            reported: reported.len() as u32,
            correct: distinct(reported.iter().copied().flat_map(tags).copied()).len() as u32,
            erred: reported.iter().any(|variant| tags(variant).is_empty()),
            causes_found: sought.iter().filter(is_found).count() as u32,
            causes: sought.len() as u32,
            best_score: claims.iter().map(|claim| claim.score).fold(0.0, f64::max),
            weakest_cause: scores.reduce(f64::min).unwrap_or(0.0),
            check: None,
        }
    }
}

fn is_polygenic(cause: &Cause) -> bool {
    cause.model == Model::Quantitative(Quantitative::Polygenic)
}

fn model_claim(snp: &SnpImportance) -> Claim {
    Claim { variants: vec![snp.variant], score: snp.importance, is_reported: snp.selected }
}

fn single_claims(findings: &Findings, alpha: f64) -> Vec<Claim> {
    let level = alpha / findings.singles.len() as f64;
    let claim = |single: &SingleTest| Claim {
        variants: vec![single.variant],
        score: single.log10p(),
        is_reported: single.p() <= level,
    };
    findings.singles.iter().map(claim).collect()
}

fn pair_claims(findings: &Findings, is_published: bool) -> Vec<Claim> {
    let is_two_lomb = findings.scans.iter().any(|scan| scan.ensemble.is_some());
    let counted =
        findings.pairs.iter().filter(|pair| is_published || pair.verdict != Verdict::Marginal);
    let claim = |pair: &Pair| Claim {
        variants: pair.variants.to_vec(),
        score: pair.log10p,
        is_reported: match (is_two_lomb, is_published) {
            (true, _) => pair.group.is_some(),
            (false, true) => pair.significant,
            (false, false) => pair.is_finding(),
        },
    };
    counted.map(claim).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    #[test]
    fn power_finds_an_untyped_cause_only_by_proxy_and_counts_the_background_as_error() {
        let trial = |options: Value, method: &str, proxy_r2| {
            let replicate = Replicate {
                simulation: options.to_string(),
                template: None,
                methods: [method.to_owned()].into(),
                seed: 1,
                proxy_r2,
                needs_scores: false,
            };
            replicate.run(&Genotypes::zeroed(0, 1)).remove(0).unwrap().remove(0)
        };
        let untyped = json!({
            "model": "table:0.01,0.1,0.5", "snps": 100, "samples": 2000, "generations": 100,
            "untyped": true,
        });
        let strict = trial(untyped.clone(), "single", None);
        assert!(strict.erred && (strict.causes, strict.causes_found) == (1, 0));
        assert_eq!(trial(untyped, "single", Some(0.05)).causes_found, 1);
        let background = trial(json!({"snps": 10, "background": 0.5}), "single", None);
        assert!(background.erred && background.causes == 0);
    }
}
