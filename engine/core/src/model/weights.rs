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
/// A SNP has a level for each of these that a genotype's mean weight, over that of all samples, is below.
const LEVELS: [f64; 3] = [0.65, 0.33, 0.16];

/// Finds the level of unevenness of each of some variants, which are in ascending order.
#[derive(Clone, Debug, Serialize, Deserialize)]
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
        /// So few samples can make no finding however little they weigh.
        const FEW: f64 = 3.0;
        let level = |&variant: &u32| {
            let alone = PairData::new(
                &self.response,
                Statistic::Smaller,
                [(source.calls(variant), false); 2],
                None,
            );
            let residuals = self.response.residuals()?;
            let ([weights, _], sizes) =
                (alone.cells().sums(residuals, false).by_cell(), alone.table.pooled());
            let mean =
                weights.iter().sum::<f64>() / f64::from(alone.table.sizes().iter().sum::<u32>());
            let ratio =
                |own: usize| (weights[4 * own] / mean + FEW) / (f64::from(sizes[own][own]) + FEW);
            let least = (0..3).map(ratio).fold(1.0, f64::min);
            Some(LEVELS.iter().filter(|&&limit| least < limit).count() as u8)
        };
        self.variants.iter().map(|variant| level(variant).unwrap_or(0)).collect()
    }
}
