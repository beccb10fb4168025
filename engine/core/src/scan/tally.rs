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
    /// The logarithm of each view's smallest p-value.
    Minima(Vec<LnP>),
}

impl Accumulator {
    pub fn into_hits(self) -> Option<Hits> {
        if let Self::Hits(hits) = self { Some(hits) } else { None }
    }
}

/// What some pairs gave.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Tally {
    /// For each goal.
    pub kept: Vec<Accumulator>,
    /// The pairs that are significant and not marginal, by the set of goals for which they are.
    pub overlap: [u64; 16],
}

impl Tally {
    /// Ready to be sent or stored.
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
                _ => unreachable!("the units of a stage have the same goals"),
            }
        }
    }
}
