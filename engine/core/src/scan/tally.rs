//! What a pass over pairs keeps of them.

use serde::{Deserialize, Serialize};

use super::histogram::PValueHistogram;
use super::hits::Hits;
use crate::stats::LnP;
use crate::work::Merge;

/// What is kept of one test's p-values.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Accumulator {
    Hits(Hits),
    Histogram(PValueHistogram),
    /// Each trait's smallest p-value.
    Minima(Vec<LnP>),
}

impl Accumulator {
    pub fn into_hits(self) -> Option<Hits> {
        if let Self::Hits(hits) = self { Some(hits) } else { None }
    }
}

/// The results of testing some pairs.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Tally {
    /// An accumulator for each test spec.
    pub kept: Vec<Accumulator>,
    /// Counts of pairs, by the set of tests in which they are significant and not marginal.
    pub overlap: [u64; 16],
}

impl Tally {
    /// Shrinks the tally for sending or storing.
    pub fn compacted(mut self) -> Self {
        for kept in &mut self.kept {
            match kept {
                Accumulator::Hits(hits) => hits.compact(),
                Accumulator::Histogram(histogram) => histogram.compact(),
                Accumulator::Minima(_) => {}
            }
        }
        self
    }
}

impl Merge for Tally {
    const IN_ANY_ORDER: bool = true;

    fn merge(&mut self, other: Self) {
        self.overlap.iter_mut().zip(other.overlap).for_each(|(all, more)| *all += more);
        for both in self.kept.iter_mut().zip(other.kept) {
            match both {
                (Accumulator::Hits(all), Accumulator::Hits(more)) => all.merge(more),
                (Accumulator::Histogram(all), Accumulator::Histogram(more)) => all.merge(more),
                (Accumulator::Minima(all), Accumulator::Minima(more)) => {
                    all.iter_mut().zip(more).for_each(|(all, more)| *all = all.min(more))
                }
                _ => unreachable!("the units of a stage have the same tests"),
            }
        }
    }
}
