//! Cohorts with ancestry, relatives and additive genetics, made without the product's simulator.
//!
//! Causes lie only on odd chromosomes, so a finding on an even one is false for any test.

use std::sync::OnceLock;

use interloci::study::{Covariate, MISSING, Phenotype, Status, Study, Trait};
use rand::RngExt;
use rand::rngs::ChaCha8Rng;
use rand::seq::IndexedRandom;

use crate::programs::public_data;
use crate::studies::{Plain, normal, read};

pub type Rng = ChaCha8Rng;

/// Genotypes, with each sample's share of the second ancestry and its family.
#[derive(Clone)]
pub struct Cohort {
    pub plain: Plain,
    pub ancestry: Vec<f64>,
    pub family: Vec<usize>,
    pub covariates: Vec<(String, Covariate)>,
    /// The SNPs that the study will have.
    pub typed: Vec<usize>,
}

/// How a cohort's samples are descended.
#[derive(Clone, Copy)]
pub struct Descent {
    /// Of two ancestries; 0 for one.
    pub fst: f64,
    pub is_admixed: bool,
    pub sibs: usize,
}

pub const UNRELATED: Descent = Descent { fst: 0.0, is_admixed: false, sibs: 1 };
pub const TWO_ANCESTRIES: Descent = Descent { fst: 0.1, ..UNRELATED };
pub const ADMIXED: Descent = Descent { is_admixed: true, ..TWO_ANCESTRIES };

impl Cohort {
    fn of(plain: Plain, every: usize) -> Self {
        let (samples, typed) =
            (plain.classes.len(), (0..plain.calls.len()).step_by(every).collect());
        Self {
            plain,
            ancestry: vec![0.0; samples],
            family: (0..samples).collect(),
            covariates: Vec::new(),
            typed,
        }
    }

    /// Unlinked SNPs on ten chromosomes. The first is common in both ancestries.
    pub fn draw(
        rng: &mut Rng,
        [snps, samples]: [usize; 2],
        Descent { fst, is_admixed, sibs }: Descent,
    ) -> Self {
        let families = samples.div_ceil(sibs);
        let share = |at| if is_admixed { rng.random() } else { f64::from(2 * at >= families) };
        let shares: Vec<f64> = (0..families).map(share).collect();
        let column = |snp| {
            let mean: f64 = if snp == 0 { 0.3 } else { rng.random_range(0.05..0.5) };
            let drift = if snp == 0 { 0.0 } else { (fst * mean * (1.0 - mean)).sqrt() };
            let [first, second] = [(); 2].map(|()| (mean + drift * normal(rng)).clamp(0.01, 0.99));
            let mut calls = Vec::new();
            for share in &shares {
                let parents =
                    [(); 4].map(|()| u8::from(rng.random_bool(first + share * (second - first))));
                calls.extend((0..sibs).map(|_| {
                    let bits = rng.random::<u8>() as usize;
                    parents[bits & 1] + parents[2 + (bits >> 1 & 1)]
                }));
            }
            calls.truncate(samples);
            calls
        };
        let calls = (0..snps).map(column).collect();
        let places = (0..snps)
            .map(|at| ((1 + 10 * at / snps).to_string(), 1000 * (1 + at as i64)))
            .collect();
        Self {
            ancestry: (0..samples).map(|at| shares[at / sibs]).collect(),
            family: (0..samples).map(|at| at / sibs).collect(),
            ..Self::of(Plain { calls, classes: vec![Some(0); samples], places }, 1)
        }
    }

    /// A public data set's autosomes, of which every so many SNPs are typed.
    pub fn public(name: &str, every: usize) -> Option<Self> {
        let mut plain = Plain::of(&read(public_data(name)?));
        let autosomal =
            plain.places.iter().take_while(|place| !["23", "X"].contains(&&*place.0)).count();
        plain.calls.truncate(autosomal);
        plain.places.truncate(autosomal);
        plain.classes.fill(Some(0));
        Some(Self::of(plain, every))
    }

    /// The heterogeneous-stock mice, with a quarter of their SNPs. A litter is the mice that are as
    /// alike as sibs with its first.
    pub fn mice() -> Option<&'static Self> {
        static MICE: OnceLock<Option<Cohort>> = OnceLock::new();
        let with_litters = |mut mice: Self| {
            let columns: Vec<_> = mice
                .typed
                .iter()
                .step_by(3)
                .map(|&snp| standardised(mice.copies(snp), 1.0))
                .collect();
            let rows: Vec<Vec<_>> = (0..mice.samples())
                .map(|at| columns.iter().map(|column| column[at]).collect())
                .collect();
            let kinship = |a: usize, b: usize| {
                rows[a].iter().zip(&rows[b]).map(|(a, b)| a * b).sum::<f64>() / columns.len() as f64
            };
            let mut firsts = Vec::new();
            for at in 0..mice.samples() {
                mice.family[at] =
                    firsts.iter().copied().find(|&first| kinship(at, first) > 0.35).unwrap_or(at);
                firsts.extend((mice.family[at] == at).then_some(at));
            }
            mice
        };
        MICE.get_or_init(|| Self::public("hs_mice/mice", 4).map(with_litters)).as_ref()
    }

    /// A copy that has only typed SNPs, and about so many of them at most.
    pub fn thinned(&self, snps: usize) -> Self {
        let typed = || self.typed.iter().step_by((self.typed.len() / snps).max(1));
        let calls = typed().map(|&snp| self.plain.calls[snp].clone()).collect();
        let places = typed().map(|&snp| self.plain.places[snp].clone()).collect();
        Self::of(Plain { calls, places, classes: self.plain.classes.clone() }, 1)
    }

    pub fn samples(&self) -> usize {
        self.family.len()
    }

    /// A SNP's allele counts, with 1 for a missing call.
    pub fn copies(&self, snp: usize) -> Vec<f64> {
        self.plain.calls[snp]
            .iter()
            .map(|&call| if call == MISSING { 1.0 } else { call.into() })
            .collect()
    }

    /// So many common SNPs on odd chromosomes, typed or not.
    pub fn causes(&self, rng: &mut Rng, count: usize) -> Vec<usize> {
        let is_eligible = |&snp: &usize| {
            let mean = self.plain.calls[snp]
                .iter()
                .take(200)
                .map(|&call| f64::from(call % 3))
                .sum::<f64>()
                / self.samples().min(200) as f64;
            carries_causes(&self.plain.places[snp].0) && (0.2..1.8).contains(&mean)
        };
        let eligible: Vec<_> = (0..self.plain.calls.len()).filter(is_eligible).collect();
        eligible.sample(rng, count).copied().collect()
    }

    /// The sum of the effects of so many SNPs, with this variance.
    pub fn additive(&self, rng: &mut Rng, count: usize, variance: f64) -> Vec<f64> {
        self.effects(rng, count, variance, |copies| copies)
    }

    /// The same for their dominance deviations.
    pub fn dominance(&self, rng: &mut Rng, count: usize, variance: f64) -> Vec<f64> {
        self.effects(rng, count, variance, |copies| f64::from(copies == 1.0))
    }

    fn effects(
        &self,
        rng: &mut Rng,
        count: usize,
        variance: f64,
        coding: fn(f64) -> f64,
    ) -> Vec<f64> {
        let mut sums = vec![0.0; self.samples()];
        for snp in self.causes(rng, count) {
            let effect = if count > 10 { normal(rng) } else { 1.0 };
            sums.iter_mut()
                .zip(self.copies(snp))
                .for_each(|(sum, copies)| *sum += effect * coding(copies));
        }
        standardised(sums, variance)
    }

    /// An environment that a family shares.
    pub fn shared(&self, rng: &mut Rng, variance: f64) -> Vec<f64> {
        let effects = self.noise(rng, variance);
        self.family.iter().map(|&family| effects[family]).collect()
    }

    pub fn noise(&self, rng: &mut Rng, variance: f64) -> Vec<f64> {
        (0..self.samples()).map(|_| variance.sqrt() * normal(rng)).collect()
    }

    pub fn with_covariate(mut self, values: &[f64]) -> Self {
        let name = format!("x{}", self.covariates.len() + 1);
        self.covariates
            .push((name, Covariate::Numeric(values.iter().copied().map(Some).collect())));
        self
    }

    /// Makes each call missing with a chance that depends on its sample.
    pub fn lose_calls(&mut self, rng: &mut Rng, chance: impl Fn(usize) -> f64) {
        for calls in &mut self.plain.calls {
            for (sample, call) in calls.iter_mut().enumerate() {
                *call = if rng.random_bool(chance(sample)) { MISSING } else { *call };
            }
        }
    }

    pub fn measured(&self, values: Vec<f64>) -> Study {
        self.with(Trait::Quantitative(values.into_iter().map(Some).collect()))
    }

    pub fn diagnosed(&self, cases: &[bool]) -> Study {
        self.with(Trait::Binary(
            cases.iter().map(|&is| Some(if is { Status::Case } else { Status::Control })).collect(),
        ))
    }

    fn with(&self, values: Trait) -> Study {
        let typed = Plain {
            calls: self.typed.iter().map(|&snp| self.plain.calls[snp].clone()).collect(),
            places: self.typed.iter().map(|&snp| self.plain.places[snp].clone()).collect(),
            classes: self.plain.classes.clone(),
        };
        typed.with(Phenotype {
            covariates: self.covariates.clone(),
            ..Phenotype::new(values, "a test")
        })
    }
}

pub fn carries_causes(chromosome: &str) -> bool {
    chromosome.parse::<u32>().unwrap() % 2 == 1
}

pub fn standardised(values: Vec<f64>, variance: f64) -> Vec<f64> {
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    let own = values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / values.len() as f64;
    values.iter().map(|value| (value - mean) * (variance / own.max(1e-12)).sqrt()).collect()
}

pub fn sum<const N: usize>(parts: [Vec<f64>; N]) -> Vec<f64> {
    (0..parts[0].len()).map(|at| parts.iter().map(|part| part[at]).sum()).collect()
}

/// The cases are this share of the samples, those with the highest liability.
pub fn highest(liability: &[f64], share: f64) -> Vec<bool> {
    let mut sorted = liability.to_vec();
    sorted.sort_by(f64::total_cmp);
    let threshold = sorted[((1.0 - share) * sorted.len() as f64) as usize];
    liability.iter().map(|&value| value >= threshold).collect()
}

pub fn by_log_odds(rng: &mut Rng, log_odds: impl IntoIterator<Item = f64>) -> Vec<bool> {
    log_odds.into_iter().map(|value| rng.random_bool(1.0 / (1.0 + (-value).exp()))).collect()
}
