//! What MDR adds up in each cell, and the best models that it has seen.

use serde::{Deserialize, Serialize};

use crate::learn::predictors::Predictors;
use crate::learn::target::Target;
use crate::study::mask;

pub const MAX_FOLDS: usize = 16;

/// The trait as the integers that MDR sums, and the cross-validation folds.
pub struct Scores {
    /// Each sample's value, which is 0 if it takes no part.
    pub values: Vec<i32>,
    pub folds: Vec<u8>,
    pub fold_count: usize,
}

impl Scores {
    pub fn of(target: &Target, fold_count: u32, seed: u64) -> Self {
        let cases = target.members.iter().filter(|&&sample| target.class(sample)).count() as i64;
        let controls = target.members.len() as i64 - cases;
        let mut values = vec![0; target.values.len()];
        let (mut divisor, mut rest) = (cases, controls);
        while rest > 0 {
            (divisor, rest) = (rest, divisor % rest);
        }
        if target.is_binary && cases * controls / divisor < 1 << 29 {
            let value =
                |sample| if target.class(sample) { controls / divisor } else { -cases / divisor };
            target.members.iter().for_each(|&at| values[at as usize] = value(at) as i32);
        } else {
            let mean = target.mean();
            let centred = target.values.iter().map(|value| value - mean).collect();
            let centred = Target { values: centred, is_binary: false, ..target.clone() };
            centred.rows(|_| 1).0.iter().for_each(|row| values[row.sample as usize] = row.value);
        }
        Self { values, folds: target.folds(fold_count, seed), fold_count: fold_count as usize }
    }
}

/// The best training score and its features, by order (from 1) and by fold.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Leaders(pub Vec<[(i32, Vec<u32>); MAX_FOLDS]>);

impl Leaders {
    fn of_order(&mut self, order: usize) -> &mut [(i32, Vec<u32>); MAX_FOLDS] {
        self.0.resize_with(self.0.len().max(order), || std::array::from_fn(|_| (-1, Vec::new())));
        &mut self.0[order - 1]
    }

    /// Keeps a model if it is the best so far. A tie goes to the first in input order.
    pub fn offer(&mut self, fold: usize, score: i32, features: &[u32]) {
        let leader = &mut self.of_order(features.len())[fold];
        if score > leader.0 || (score == leader.0 && features < &leader.1[..]) {
            *leader = (score, features.to_vec());
        }
    }

    pub fn add(&mut self, more: Self) {
        for (fold, (score, features)) in more.0.iter().flat_map(|folds| folds.iter().enumerate()) {
            if *score >= 0 {
                self.offer(fold, *score, features);
            }
        }
    }
}

/// Each sample's number of minor alleles at one SNP.
pub fn copies(predictors: Predictors, feature: usize) -> Vec<u8> {
    let [one, two] = [0, 1].map(|plane| predictors.plane((2 * feature + plane) as u32));
    (0..predictors.features.samples)
        .map(|at| u8::from(mask::has(&one, at)) + u8::from(mask::has(&two, at)))
        .collect()
}
