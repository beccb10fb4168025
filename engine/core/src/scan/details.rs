//! The figures that are reported for a pair, from a direct recount.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::ld::{Disequilibrium, ld_r2, r2};
use crate::model::{Depth, Oriented, PairData, Response};
use crate::options::PairTest;
use crate::stats::{LnP, Score, Statistic, Table};
use crate::study::{Cohort, GenotypeSource, distinct};
use crate::work::Task;

/// Describes a batch of pairs.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Details {
    /// The trait, in the samples in which the pairs were found.
    pub response: Arc<Response>,
    /// The trait as the tests of interaction see it.
    pub conditioned: Arc<Response>,
    /// The samples to measure LD in, if the response's were thinned by genotype.
    pub whole_cohort: Option<Arc<Cohort>>,
    /// The pairs, each with its test unless the checks have already made it.
    pub pairs: Vec<(Option<PairTest>, [Oriented; 2])>,
    pub statistic: Statistic,
    /// The p-value at which an interaction is significant.
    pub ln_interaction: LnP,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Detail {
    /// The counts, by copies of the counted alleles.
    pub table: Table,
    pub means: Option<Box<[Option<f64>; 9]>>,
    pub score: Score,
    pub interaction: Score,
    pub r2: f64,
    pub ld_r2: f64,
    pub d_prime: f64,
}

impl Task for Details {
    const KIND: u8 = 4;
    type Output = Vec<Detail>;

    fn variants(&self) -> Vec<u32> {
        distinct(self.pairs.iter().flat_map(|(_, pair)| pair).map(|&(variant, _)| variant))
    }

    fn run(&self, source: &dyn GenotypeSource) -> Vec<Detail> {
        let describe = |&(test, snps): &(Option<PairTest>, [Oriented; 2])| {
            let calls = snps.map(|(variant, flipped)| (source.calls(variant), flipped));
            let pair = PairData::new(&self.response, self.statistic, calls, None);
            let cohort = self.whole_cohort.as_ref();
            let whole = cohort.map_or(pair.table, |all| all.count_pair(calls[0].0, calls[1].0));
            let conditioned =
                PairData::new(&self.conditioned, self.statistic, calls, Some(pair.table));
            let (score, interaction) = test.map_or_default(|test| {
                let tested = if test.is_of_interaction() { &conditioned } else { &pair };
                let score = tested.score(test, Depth::Refit, None);
                let is_same = test == PairTest::Interaction;
                (score, if is_same { score } else { self.interaction(&conditioned) })
            });
            Detail {
                table: pair.table,
                means: pair.means().map(Box::new),
                score,
                interaction,
                r2: r2(&whole.pooled()),
                ld_r2: ld_r2(&whole),
                d_prime: Disequilibrium::of(&whole.pooled()).unwrap_or_default().d_prime,
            }
        };
        self.pairs.iter().map(describe).collect()
    }
}

impl Details {
    fn interaction(&self, pair: &PairData) -> Score {
        // A retest is costly, and can only raise p: it cannot change a verdict that is already no.
        let score = |depth| pair.score(PairTest::Interaction, depth, None);
        let first = self.response.is_quantitative().then(|| score(Depth::ScoreTest));
        first.filter(|one| one.ln_p > self.ln_interaction).unwrap_or_else(|| score(Depth::Refit))
    }
}
