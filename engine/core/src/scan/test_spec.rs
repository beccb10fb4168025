//! What is asked of each test in a scan, and the screen and critical values that follow from it.

use serde::{Deserialize, Serialize};

use super::hits::Hits;
use super::screen::Screen;
use super::tally::Accumulator;
use crate::model::{Depth, MARGIN_OF_A_LEVEL, Response, TraitModel};
use crate::options::PairTest;
use crate::stats::vectors::inner;
use crate::stats::{Limit, LnP, Split, Statistic};
use crate::study::GenotypeSource;
use crate::work::Task;

/// How much a candidate's statistic may be understated without the covariates, and for cases and
/// controls without the samples' weights too.
const LINEAR_MARGIN: f32 = 1.2;

pub const LOGISTIC_MARGIN: f32 = 1.6;

/// One test, and what is wanted of it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TestSpec {
    pub test: PairTest,
    /// Pairs with a larger p-value are of no interest.
    pub max_ln_p: LnP,
    /// A pair whose plain test reaches this is a candidate, and is tested again in depth.
    pub candidate: LnP,
    /// An empty accumulator of the kind that is wanted.
    pub kept: Accumulator,
}

/// A goal's limits as critical values, which spare most pairs the working out of their p-values.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CriticalValues {
    /// The limit of the first test that a pair is given.
    pub plain: Limit,
    /// The limit of a candidate's second test.
    pub deep: Limit,
    /// That of significance, if marginal pairs are only counted. There can be millions of them.
    pub counted: Option<Limit>,
}

impl TestSpec {
    /// Only a refit can make a pair's second test better than its first.
    fn plain_reach(&self, response: &Response) -> LnP {
        if response.needs_refit() { self.max_ln_p.max(self.candidate) } else { self.max_ln_p }
    }

    /// A kernel sees neither covariates nor weights. Its screen has a margin for them, which is
    /// wider for pairs of some `unevenness`.
    pub fn screen(&self, response: &Response, statistic: Statistic, unevenness: u8) -> Screen {
        let (test, samples) = (self.test, response.cohort.size());
        let (screen, margin): (&dyn Fn(LnP) -> Screen, f32) =
            match (&response.model, response.residuals()) {
                (TraitModel::Logistic { .. }, Some(own)) => {
                    let unit = own.weights.iter().sum::<f64>()
                        / f64::from(samples)
                        / inner(&own.values, &own.values);
                    (&move |ln_p| Screen::logistic(test, statistic, ln_p, unit), LOGISTIC_MARGIN)
                }
                (TraitModel::Linear { .. }, _) => {
                    (&|ln_p| Screen::quantitative(test, ln_p, samples), LINEAR_MARGIN)
                }
                _ => (&|ln_p| Screen::binary(test, statistic, ln_p, samples), 1.0),
            };
        if !response.needs_refit() {
            return screen(self.max_ln_p);
        }
        let margin = (0..unevenness).fold(margin, |margin, _| margin * MARGIN_OF_A_LEVEL);
        screen(self.max_ln_p).or_within(margin, screen(self.candidate))
    }

    pub fn limits(&self, response: &Response, statistic: Statistic) -> CriticalValues {
        let limit = |ln_p| match self.test {
            PairTest::Compositional => Split::limit(ln_p, statistic),
            _ => Limit::new(ln_p),
        };
        let counted = match (&self.kept, &response.model, self.test, statistic) {
            (
                Accumulator::Hits(Hits { selection, .. }),
                TraitModel::Table,
                PairTest::Association,
                _,
            )
            | (
                Accumulator::Hits(Hits { selection, .. }),
                TraitModel::Table,
                PairTest::Compositional,
                Statistic::Smaller,
            ) if selection.only_counts_marginal() => Some(limit(selection.significant)),
            _ => None,
        };
        CriticalValues {
            plain: limit(self.plain_reach(response)),
            deep: limit(self.max_ln_p),
            counted,
        }
    }
}

/// How pairs are judged, whatever is kept of them.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct ScoringConfig {
    pub statistic: Statistic,
    /// That of a candidate's second test.
    pub depth: Depth,
    /// What a pair's gain over each of its SNPs must reach, not to be marginal.
    pub gain: Limit,
    pub positions_used: bool,
    /// Pairs that are closer than this are not tested.
    pub min_distance: i64,
}
