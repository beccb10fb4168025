//! Covariates as the columns of a regression.

use std::hash::Hash;

use fearless_simd::{Level, dispatch};
use serde::{Deserialize, Serialize};

use crate::stats::vectors;
use crate::study::{Covariate, Study};
use crate::{Error, Result};

/// A fit's cost grows with the square of this.
const MOST_COLUMNS: usize = 200;

/// Without covariates, everything here is empty.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Regressors {
    /// Each has a value for every bit of a cohort's masks, which is 0 outside the study's cohort.
    pub columns: Vec<Vec<f64>>,
    /// For each distinct combination of covariates, a sample that has it.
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
        let spread = |values: &mut dyn Iterator<Item = f64>| {
            let mut column = vec![0.0; 64 * study.cohort.words()];
            members.iter().zip(values).for_each(|(&sample, value)| column[sample] = value);
            column
        };
        let (mut columns, mut strata, mut profiles) =
            (Vec::new(), vec![0; members.len()], vec![0; members.len()]);
        for (name, covariate) in &study.phenotype.covariates {
            match covariate {
                Covariate::Numeric(values) => {
                    let values: Vec<_> =
                        members.iter().filter_map(|&sample| values[sample]).collect();
                    columns.push(spread(&mut standardised(&values)));
                    profiles = numbered(profiles, values.iter().map(|value| value.to_bits()));
                }
                Covariate::Categorical(levels) => {
                    let levels = || members.iter().filter_map(|&sample| levels[sample]);
                    let present = crate::study::distinct(levels());
                    if columns.len() + present.len() - 1 > MOST_COLUMNS {
                        return Err(too_many(&format!(
                            "{name}, which has {} categories,",
                            present.len()
                        )));
                    }
                    let indicator =
                        |&one: &u32| spread(&mut levels().map(|own| f64::from(own == one)));
                    columns.extend(present[1..].iter().map(indicator));
                    (strata, profiles) = (numbered(strata, levels()), numbered(profiles, levels()));
                }
            }
            if columns.len() > MOST_COLUMNS {
                return Err(too_many(name));
            }
        }

        let (mut firsts, mut samples) = (Vec::new(), vec![[0; 2]; study.samples.len()]);
        for ((sample, profile), stratum) in members.into_iter().zip(profiles).zip(strata) {
            firsts.extend((profile as usize == firsts.len()).then_some(sample as u32));
            samples[sample] = [profile, stratum];
        }
        Ok(Self { columns, profiles: firsts, samples })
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
            dispatch!(Level::new(), _ => vectors::add_multiple(values, slope, column));
        }
    }
}

/// Parts numbered groups further by a key, and numbers the parts as they first appear.
fn numbered<Key: Hash + Eq>(groups: Vec<u32>, keys: impl Iterator<Item = Key>) -> Vec<u32> {
    let mut numbers = foldhash::HashMap::default();
    let number = |part| {
        let next = numbers.len() as u32;
        *numbers.entry(part).or_insert(next)
    };
    groups.into_iter().zip(keys).map(number).collect()
}

/// With mean 0 and variance 1, so that no covariate's units can upset a fit.
fn standardised(values: &[f64]) -> impl Iterator<Item = f64> {
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    let spread = libm::sqrt(
        values.iter().map(|value| (value - mean) * (value - mean)).sum::<f64>()
            / values.len() as f64,
    );
    let varies = values.iter().any(|&value| value != values[0]);
    values.iter().map(move |value| if varies { (value - mean) / spread } else { 0.0 })
}

fn too_many(covariate: &str) -> Error {
    Error::Study(format!(
        "the covariate {covariate} takes the model past its limit of {MOST_COLUMNS} columns; choose covariates with --covar-name"
    ))
}
