//! Covariates as the columns of a regression.

use std::hash::Hash;

use fearless_simd::{Level, dispatch};
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::error::bail;
use crate::stats::{Observations, vectors};
use crate::study::{Calls, Cohort, Covariate, Study, distinct};

/// The most columns in a model. A fit's cost grows with the square of their number.
const MAX_COLUMNS: usize = 200;

/// The covariates of a regression. Without covariates, every field is empty.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Regressors {
    /// The columns, with a value for every bit of a mask, which is 0 outside the study's cohort.
    pub columns: Vec<Vec<f64>>,
    /// The place among the study's covariates of each of the first columns. Any others were added.
    pub origins: Vec<usize>,
    /// The number of leading columns that are the categories of the covariate that has most. No
    /// sample is in two of them, so a fit's cost does not grow with the square of their number.
    pub exclusive: usize,
    /// One sample for each distinct combination of covariates.
    pub profiles: Vec<u32>,
    /// Each sample's profile, and its combination of categorical covariates.
    samples: Vec<[u32; 2]>,
}

impl Regressors {
    pub fn of(study: &Study) -> Result<Self> {
        if study.phenotype.covariates.is_empty() {
            return Ok(Self::default());
        }
        let members: Vec<_> = study.cohort.samples().collect();
        let [mut strata, mut profiles] = [(); 2].map(|()| vec![0; members.len()]);
        let (mut columns, mut origins, mut widest) = (Vec::new(), Vec::new(), 0..0);
        for (origin, (name, covariate)) in study.phenotype.covariates.iter().enumerate() {
            match covariate {
                Covariate::Numeric(values) => {
                    let values: Vec<_> = members.iter().filter_map(|&at| values[at]).collect();
                    columns.push(spread(&study.cohort, standardised(&values)));
                    profiles = numbered(profiles, values.iter().map(|value| value.to_bits()));
                }
                Covariate::Categorical(levels) => {
                    let levels = || members.iter().filter_map(|&sample| levels[sample]);
                    let present = distinct(levels());
                    let added = columns.len()..columns.len() + present.len() - 1;
                    if added.end > MAX_COLUMNS {
                        return too_many(&format!(
                            "{name}, which has {} categories,",
                            present.len()
                        ));
                    }
                    if added.len() > widest.len() {
                        widest = added;
                    }
                    let indicator = |&one: &u32| {
                        spread(&study.cohort, levels().map(|own| f64::from(own == one)))
                    };
                    columns.extend(present[1..].iter().map(indicator));
                    (strata, profiles) = (numbered(strata, levels()), numbered(profiles, levels()));
                }
            }
            if columns.len() > MAX_COLUMNS {
                return too_many(name);
            }
            origins.resize(columns.len(), origin);
        }

        columns[..widest.end].rotate_left(widest.start);
        origins[..widest.end].rotate_left(widest.start);

        let mut samples = vec![[0; 2]; study.samples.len()];
        members.iter().zip(strata).for_each(|(&sample, stratum)| samples[sample][1] = stratum);
        let all = Self { columns, origins, exclusive: widest.len(), profiles: Vec::new(), samples };
        Ok(all.with_profiles(&members, profiles))
    }

    /// A copy with `more` numeric columns, for the samples of `cohort`.
    pub fn with(&self, more: impl IntoIterator<Item = Vec<f64>>, cohort: &Cohort) -> Self {
        let (mut all, members) = (self.clone(), Vec::from_iter(cohort.samples()));
        all.samples.resize(64 * cohort.words(), [0; 2]);
        let profiles = members.iter().map(|&sample| all.samples[sample][0]).collect();
        let mut profiles = numbered(profiles, std::iter::repeat(()));
        for column in more {
            let values: Vec<_> = members.iter().map(|&sample| column[sample]).collect();
            all.columns.push(spread(cohort, standardised(&values)));
            // Once every sample has a profile of its own, no column can part them further.
            if profiles.last().is_some_and(|&last| last as usize + 1 < members.len()) {
                profiles = numbered(profiles, values.iter().map(|value| value.to_bits()));
            }
        }
        all.with_profiles(&members, profiles)
    }

    fn with_profiles(mut self, members: &[usize], profiles: Vec<u32>) -> Self {
        self.profiles.clear();
        for (&sample, profile) in members.iter().zip(profiles) {
            if profile as usize == self.profiles.len() {
                self.profiles.push(sample as u32);
            }
            self.samples[sample][0] = profile;
        }
        self
    }

    /// An empty set with room for `count` observations of these covariates.
    pub fn observations(&self, count: usize) -> Observations {
        let mut observations = Observations::new(self.columns.len(), count);
        observations.exclusive = self.exclusive;
        observations
    }

    /// Fails unless the samples far outnumber the terms of a pair's model.
    pub fn check_size(&self, samples: u32) -> Result<()> {
        let terms = self.columns.len() + 9;
        if self.columns.is_empty() || samples as usize >= 2 * terms {
            return Ok(());
        }
        bail!(
            "the covariates and a pair's nine genotypes make {terms} terms, which need at least {} samples, \
             and there are {samples}; take fewer covariates or --pcs, or keep more samples. Relatives need not be removed",
            2 * terms
        )
    }

    #[inline]
    pub fn profile_of(&self, sample: usize) -> usize {
        self.samples[sample][0] as usize
    }

    /// The number that samples share if they agree in every categorical covariate.
    pub fn stratum(&self, sample: usize) -> u32 {
        self.samples.get(sample).map_or(0, |sample| sample[1])
    }

    /// Adds to each of `values` its covariates times these slopes.
    pub fn add_to(&self, values: &mut [f64], slopes: impl Iterator<Item = f64>) {
        for (slope, column) in slopes.zip(&self.columns) {
            vectors::add_scaled(values, slope, column);
        }
    }
}

/// A column with these values for the cohort's samples, and 0 elsewhere.
fn spread(cohort: &Cohort, values: impl Iterator<Item = f64>) -> Vec<f64> {
    let mut column = cohort.zeros();
    cohort.samples().zip(values).for_each(|(sample, value)| column[sample] = value);
    column
}

/// A SNP's count of an allele, for every bit of the cohort's masks. A missing call gets the mean.
pub fn allele_column(calls: Calls, cohort: &Cohort) -> Vec<f64> {
    coded(calls, cohort, [0.0, 1.0, 2.0])
}

/// The two columns of a SNP's main effect: its count of an allele, and whether it is heterozygous.
pub fn genotype_columns(calls: Calls, cohort: &Cohort) -> [Vec<f64>; 2] {
    [allele_column(calls, cohort), coded(calls, cohort, [0.0, 1.0, 0.0])]
}

fn coded(calls: Calls, cohort: &Cohort, values: [f64; 3]) -> Vec<f64> {
    let [controls, cases] = cohort.count_codes(calls);
    let counts = [0, 1, 2].map(|code| f64::from(controls[code] + cases[code]));
    let sum: f64 = counts.iter().zip(values).map(|(count, value)| count * value).sum();
    let mean = sum / counts.iter().sum::<f64>().max(1.0);
    let mut column = cohort.zeros();
    dispatch!(Level::new(), _ => for ((column, low), high) in column.as_chunks_mut::<64>().0.iter_mut().zip(calls.low).zip(calls.high) {
        for (bit, value) in column.iter_mut().enumerate() {
            let (even, odd) = if high >> bit & 1 == 0 { (values[0], values[1]) } else { (values[2], mean) };
            *value = if low >> bit & 1 == 0 { even } else { odd };
        }
    });
    column
}

/// Parts numbered groups further by a key, and numbers the parts as they first appear.
fn numbered<Key: Hash + Eq>(groups: Vec<u32>, keys: impl Iterator<Item = Key>) -> Vec<u32> {
    let mut numbers =
        foldhash::HashMap::with_capacity_and_hasher(groups.len().min(8192), Default::default());
    let number = |part| {
        let next = numbers.len() as u32;
        *numbers.entry(part).or_insert(next)
    };
    groups.into_iter().zip(keys).map(number).collect()
}

/// The values scaled to mean 0 and variance 1, so that no covariate's units can upset a fit.
fn standardised(values: &[f64]) -> impl Iterator<Item = f64> {
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    let squares: f64 = values.iter().map(|value| (value - mean) * (value - mean)).sum();
    let deviation = libm::sqrt(squares / values.len() as f64);
    let varies = values.iter().any(|&value| value != values[0]);
    values.iter().map(move |value| if varies { (value - mean) / deviation } else { 0.0 })
}

fn too_many(covariate: &str) -> Result<Regressors> {
    bail!(
        "the covariate {covariate} takes the model past its limit of {MAX_COLUMNS} columns; choose covariates with --covar-name"
    )
}
