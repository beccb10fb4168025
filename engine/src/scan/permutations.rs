//! Chosen pairs, tested again under permuted traits.

use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::cpu;
use super::screen::Screen;
use crate::options::PairTest;
use crate::stats::{Statistic, association};
use crate::study::{Cohort, GenotypeSource, distinct};

/// This many permutations come from one stream of random numbers. A batch starts at a multiple.
pub const PERMUTATIONS_PER_STREAM: u32 = 128;

/// Tests a batch of pairs under a batch of permutations.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Permutations {
    pub cohort: Arc<Cohort>,
    pub pairs: Vec<[u32; 2]>,
    /// The place of the first of `pairs` in the ensemble.
    pub first_pair: u32,
    pub permutations: Range<u32>,
    pub seed: u64,
    /// Tells apart the permutation tests of one analysis.
    pub round: u32,
    pub rule: Statistic,
    /// The factor of Bonferroni's correction.
    pub pairs_tested: u64,
}

/// One pair's part in Fisher's statistic under one permutation.
///
/// Nearly every corrected p-value is 1 and adds nothing, so only the others are listed.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Term {
    pub pair: u32,
    pub permutation: u32,
    pub value: f64,
}

/// −2 ln of the p-value after Bonferroni's correction.
pub fn fisher_term(ln_p: f64, pairs_tested: u64) -> f64 {
    (-2.0 * (ln_p + libm::log(pairs_tested as f64))).max(0.0)
}

impl Permutations {
    pub fn variants(&self) -> Vec<u32> {
        distinct(self.pairs.iter().flatten().copied())
    }

    pub fn run(&self, source: &dyn GenotypeSource) -> Vec<Term> {
        let (ln_p, samples) = (-libm::log(self.pairs_tested as f64), self.cohort.size());
        let screen = Screen::binary(PairTest::Association, self.rule, ln_p, samples);
        let mut terms = Vec::new();
        cpu::permute(self, screen, source, &mut |pair, permutation, cells| {
            let value = fisher_term(association(cells, self.rule).ln_p(), self.pairs_tested);
            if value > 0.0 {
                terms.push(Term { pair: self.first_pair + pair as u32, permutation, value });
            }
        });
        terms.sort_unstable_by_key(|term| (term.pair, term.permutation));
        terms
    }
}
