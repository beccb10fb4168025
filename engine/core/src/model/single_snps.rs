//! Each variant's genotype counts and its own test.

use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::pair::{Depth, PairData};
use super::response::{Response, TraitModel};
use crate::options::PairTest;
use crate::stats::{Cell, LnP, Score, Statistic, Table, association};
use crate::study::{Calls, GenotypeSource};
use crate::work::Task;

/// The task of counting and testing a run of variants, each on its own.
#[derive(Serialize, Deserialize)]
pub struct SingleSnpScan {
    pub response: Arc<Response>,
    pub variants: Range<u32>,
    pub statistic: Statistic,
}

/// One variant's genotype counts and its single-SNP test.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct SnpStats {
    /// Samples by class and by code, missing calls last.
    pub counts: [[u32; 4]; 2],
    pub score: Score,
}

impl Task for SingleSnpScan {
    const KIND: u8 = 0;
    type Output = Vec<SnpStats>;

    fn variants(&self) -> Vec<u32> {
        self.variants.clone().collect()
    }

    fn run(&self, source: &dyn GenotypeSource) -> Vec<SnpStats> {
        let single = |variant| {
            let calls = source.calls(variant);
            let counts = self.response.cohort.count_codes(calls);
            SnpStats { counts, score: self.score(calls, &counts) }
        };
        self.variants.clone().map(single).collect()
    }

    fn is_light(&self) -> bool {
        matches!(self.response.model, TraitModel::Table)
    }
}

impl SingleSnpScan {
    fn score(&self, calls: Calls, counts: &[[u32; 4]; 2]) -> Score {
        /// Above this p-value, a logistic refit would change too little to repay its cost.
        const REFIT_BELOW: f64 = 0.01;
        if let TraitModel::Table = self.response.model {
            let cells: [Cell; 3] = std::array::from_fn(|code| counts.map(|class| class[code]));
            return association(&cells, self.statistic).into();
        }
        // A SNP paired with itself has its three genotypes for cells.
        let table = Table::from_fn(|class, a, b| if a == b { counts[class][a] } else { 0 });
        let alone = PairData::new(&self.response, self.statistic, [(calls, false); 2], Some(table));
        match alone.score(PairTest::Association, Depth::ScoreTest, None) {
            test if test.ln_p > LnP::of(REFIT_BELOW) => test,
            _ => alone.score(PairTest::Association, Depth::Refit, None),
        }
    }
}

impl SnpStats {
    /// Whether `--marginal-p` at this level takes the SNP out of an analysis.
    pub fn is_marginal(&self, level: f64) -> bool {
        self.score.ln_p <= LnP::of(level)
    }

    /// The samples of both classes with 0, 1 and 2 copies.
    pub fn genotypes(&self) -> [u32; 3] {
        std::array::from_fn(|code| self.counts[0][code] + self.counts[1][code])
    }

    /// Whether samples differ in genotype, without which a variant can show nothing.
    pub fn varies(&self) -> bool {
        self.genotypes().iter().filter(|&&count| count > 0).count() > 1
    }

    /// The copies of the counted allele and of the other.
    pub fn allele_counts(&self) -> [u32; 2] {
        let [none, one, two] = self.genotypes();
        [one + 2 * two, one + 2 * none]
    }
}
