//! Everything that is said of a reported pair, from a direct recount.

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
    /// In the samples in which the pairs were found.
    pub response: Arc<Response>,
    /// The same for the tests of interaction.
    pub conditioned: Arc<Response>,
    /// The samples that linkage is measured in, where the response's were thinned by genotype.
    pub whole_cohort: Option<Arc<Cohort>>,
    /// Each with its test, unless the checks have made that already.
    pub pairs: Vec<(Option<PairTest>, [Oriented; 2])>,
    pub statistic: Statistic,
    /// The logarithm of the p-value at which an interaction is significant.
    pub ln_interaction: LnP,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Detail {
    /// By copies of the counted alleles.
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
            let whole = self
                .whole_cohort
                .as_ref()
                .map_or(pair.table, |cohort| cohort.count_pair(calls[0].0, calls[1].0));
            let conditioned =
                PairData::new(&self.conditioned, self.statistic, calls, Some(pair.table));
            let (score, interaction) = test.map_or(Default::default(), |test| {
                let tested = if test.is_of_interaction() { &conditioned } else { &pair };
                let score = tested.score(test, Depth::Refit, None);
                (
                    score,
                    if test == PairTest::Interaction {
                        score
                    } else {
                        self.interaction(&conditioned)
                    },
                )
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
        let first = self
            .response
            .is_quantitative()
            .then(|| pair.score(PairTest::Interaction, Depth::ScoreTest, None));
        first
            .filter(|first| first.ln_p > self.ln_interaction)
            .unwrap_or_else(|| pair.score(PairTest::Interaction, Depth::Refit, None))
    }
}
