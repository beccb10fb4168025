//! What is asked of each test in a scan, and the screen and critical values that follow from it.

use serde::{Deserialize, Serialize};

use super::screen::Screen;
use super::tally::Accumulator;
use crate::model::{Depth, MARGIN_OF_A_LEVEL, Response, TraitModel};
use crate::options::PairTest;
use crate::stats::vectors::inner;
use crate::stats::{Limit, LnP, Split, Statistic};

/// The factor by which a kernel, which sees no covariates, may understate a statistic.
const LINEAR_MARGIN: f32 = 1.2;
/// The factor by which a kernel may understate a logistic statistic, seeing no weights either.
pub const LOGISTIC_MARGIN: f32 = 1.6;

/// One test, and what is wanted of it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TestSpec {
    pub test: PairTest,
    /// Pairs with a larger p-value are of no interest.
    pub max_ln_p: LnP,
    /// A pair whose first test reaches this p-value is a candidate, and is tested again.
    pub candidate: LnP,
    /// An empty accumulator of the kind that is wanted.
    pub kept: Accumulator,
}

/// A test's limits on p as critical values, which spare most pairs a p-value's cost.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CriticalValues {
    /// The limit of the first test that a pair is given.
    pub first: Limit,
    /// The limit of a candidate's second test.
    pub second: Limit,
    /// The limit of significance, if marginal pairs (perhaps millions) are only counted.
    pub counted: Option<Limit>,
}

impl TestSpec {
    /// The test's screen, with a margin for the covariates and weights that a kernel does not see.
    /// The margin widens with `unevenness`.
    pub fn screen(&self, response: &Response, statistic: Statistic, unevenness: u8) -> Screen {
        let (test, samples) = (self.test, response.cohort.size());
        let (screen, margin): (&dyn Fn(LnP) -> Screen, f32) = match response.residuals() {
            None => (&|ln_p| Screen::binary(test, statistic, ln_p, samples), 1.0),
            Some(_) if response.is_quantitative() => {
                (&|ln_p| Screen::quantitative(test, ln_p, samples), LINEAR_MARGIN)
            }
            Some(own) => {
                let mean_weight = own.weights.iter().sum::<f64>() / f64::from(samples);
                let unit = mean_weight / inner(&own.values, &own.values);
                (&move |ln_p| Screen::logistic(test, statistic, ln_p, unit), LOGISTIC_MARGIN)
            }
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
        let is_cheap = self.test == PairTest::Association
            || (self.test == PairTest::Compositional && statistic == Statistic::Smaller);
        let counted = match (&self.kept, &response.model) {
            (Accumulator::Hits(hits), TraitModel::Table) if is_cheap => Some(&hits.selection),
            _ => None,
        };
        let counted =
            counted.filter(|one| one.only_counts_marginal()).map(|one| limit(one.significant));
        // Only a refit can make a pair's second test better than its first.
        let first =
            if response.needs_refit() { self.max_ln_p.max(self.candidate) } else { self.max_ln_p };
        CriticalValues { first: limit(first), second: limit(self.max_ln_p), counted }
    }
}

/// How pairs are judged, whatever is kept of them.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct ScoringConfig {
    pub statistic: Statistic,
    /// The depth of a candidate's second test.
    pub depth: Depth,
    /// A pair is marginal unless its gain over each of its SNPs reaches this limit.
    pub gain: Limit,
    pub positions_used: bool,
    /// Pairs that are closer than this are not tested.
    pub min_distance: i64,
}
