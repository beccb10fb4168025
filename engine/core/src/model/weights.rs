//! SNPs whose genotypes differ in how much their samples weigh in a logistic model.
//!
//! A kernel gives every sample the mean weight. It therefore understates a pair's statistic where a
//! genotype has mostly samples whose status is nearly certain, and its screen must allow for that.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::pair::PairData;
use super::response::Response;
use crate::stats::Statistic;
use crate::study::GenotypeSource;
use crate::work::Task;

/// Each level of unevenness widens a screen's margin by this factor.
pub const MARGIN_OF_A_LEVEL: f32 = 2.0;
/// The relative mean weights of a genotype below which its SNP gains each level of unevenness.
const LEVELS: [f64; 3] = [0.65, 0.33, 0.16];

/// The task of finding the level of unevenness of some variants, which are in ascending order.
#[derive(Serialize, Deserialize)]
pub struct Unevenness {
    pub response: Arc<Response>,
    pub variants: Vec<u32>,
}

impl Task for Unevenness {
    const KIND: u8 = 10;
    type Output = Vec<u8>;

    fn variants(&self) -> Vec<u32> {
        self.variants.clone()
    }

    fn run(&self, source: &dyn GenotypeSource) -> Vec<u8> {
        /// A number of samples too small to make a finding, however little they weigh.
        const FEW: f64 = 3.0;
        let level = |&variant: &u32| {
            let snps = [(source.calls(variant), false); 2];
            let alone = PairData::new(&self.response, Statistic::Smaller, snps, None);
            let [weights, _] = alone.cells().sums(self.response.residuals()?, false).by_cell();
            let (sizes, [controls, cases]) = (alone.table.pooled(), alone.table.sizes());
            let mean = weights.iter().sum::<f64>() / f64::from(controls + cases);
            let ratio =
                |at: usize| (weights[4 * at] / mean + FEW) / (f64::from(sizes[at][at]) + FEW);
            let least = (0..3).map(ratio).fold(1.0, f64::min);
            Some(LEVELS.iter().filter(|&&limit| least < limit).count() as u8)
        };
        self.variants.iter().map(|variant| level(variant).unwrap_or(0)).collect()
    }
}
