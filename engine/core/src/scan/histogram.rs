//! The p-values of any number of pairs, in bounded memory.

use serde::{Deserialize, Serialize};

use crate::stats::LnP;

/// Beyond this many distinct values, neighbours are merged into bins.
const MAX_BINS: usize = 1 << 18;

/// One p-value, or several that are nearly equal.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Bin {
    pub min_ln_p: LnP,
    pub max_ln_p: LnP,
    pub count: u64,
}

/// A histogram whose bins do not depend on the order in which values were added and merged.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PValueHistogram {
    /// Values up to this are only counted, in `below`.
    floor: LnP,
    pub below: u64,
    bins: Vec<Bin>,
    /// Values share a bin if they differ only in so many of their last bits.
    dropped_bits: u32,
}

impl PValueHistogram {
    pub fn above(floor: LnP) -> Self {
        Self { floor, below: 0, bins: Vec::new(), dropped_bits: 0 }
    }

    pub fn add(&mut self, ln_p: LnP) {
        if ln_p <= self.floor {
            self.below += 1;
            return;
        }
        self.bins.push(Bin { min_ln_p: ln_p, max_ln_p: ln_p, count: 1 });
        if self.bins.len() >= 2 * MAX_BINS {
            self.compact();
        }
    }

    pub fn merge(&mut self, other: Self) {
        self.below += other.below;
        self.dropped_bits = self.dropped_bits.max(other.dropped_bits);
        self.bins.extend(other.bins);
        self.compact();
    }

    /// The bins, smallest p-value first.
    pub fn into_bins(mut self) -> Vec<Bin> {
        self.compact();
        self.bins
    }

    pub fn compact(&mut self) {
        self.bins.sort_by(|a, b| a.min_ln_p.total_cmp(&b.min_ln_p));
        loop {
            let key = |bin: &Bin| bin.min_ln_p.0.abs().to_bits() >> self.dropped_bits;
            self.bins.dedup_by(|next, kept| {
                let same = key(next) == key(kept);
                if same {
                    kept.max_ln_p = kept.max_ln_p.max(next.max_ln_p);
                    kept.count += next.count;
                }
                same
            });
            if self.bins.len() <= MAX_BINS {
                break;
            }
            self.dropped_bits += 1;
        }
    }
}
