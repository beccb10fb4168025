//! Chosen pairs, tested again under permuted traits.

use crate::sort::Sort;
use serde::{Deserialize, Serialize};

use super::cpu::{self, Permutations};
use super::screen::Screen;
use crate::options::PairTest;
use crate::stats::{LnP, association};
use crate::study::{GenotypeSource, distinct};
use crate::work::Task;

/// One pair's term in Fisher's statistic under one permutation.
///
/// Nearly every corrected p-value is 1 and adds nothing, so only the others are listed.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct FisherTerm {
    pub pair: u32,
    pub permutation: u32,
    pub value: f64,
}

/// −2 ln of the p-value after Bonferroni's correction.
pub fn fisher_term(ln_p: LnP, pairs_tested: u64) -> f64 {
    (-2.0 * ln_p.times(pairs_tested as f64).0).max(0.0)
}

impl Task for Permutations {
    const KIND: u8 = 3;
    type Output = Vec<FisherTerm>;

    fn variants(&self) -> Vec<u32> {
        distinct(self.pairs.iter().flatten().copied())
    }

    fn run(&self, source: &dyn GenotypeSource) -> Vec<FisherTerm> {
        let (ln_p, samples) = (LnP::ONE.over(self.pairs_tested as f64), self.cohort.size());
        let screen = Screen::binary(PairTest::Association, self.statistic, ln_p, samples);
        let mut terms = Vec::new();
        cpu::permute(self, screen, source, &mut |pair, permutation, cells| {
            let value = fisher_term(association(cells, self.statistic).ln_p(), self.pairs_tested);
            if value > 0.0 {
                terms.push(FisherTerm { pair: self.first_pair + pair as u32, permutation, value });
            }
        });
        terms.order_by_key(|term| (term.pair, term.permutation));
        terms
    }
}
