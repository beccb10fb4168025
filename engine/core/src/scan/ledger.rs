//! The p-values of any number of pairs, in bounded memory.

use serde::{Deserialize, Serialize};

/// Beyond this many distinct values, neighbours are merged into bins.
const MOST_BINS: usize = 1 << 18;

/// One p-value, or several that are nearly equal.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Bin {
    pub least_ln_p: f64,
    pub most_ln_p: f64,
    pub count: u64,
}

/// The bins depend on the values alone, not on the order in which they were added and merged.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Ledger {
    /// Values up to this are only counted, in `below`.
    floor: f64,
    pub below: u64,
    bins: Vec<Bin>,
    /// Values share a bin if they differ only in so many of their last bits.
    dropped_bits: u32,
}

impl Ledger {
    pub fn above(floor: f64) -> Self {
        Self { floor, below: 0, bins: Vec::new(), dropped_bits: 0 }
    }

    pub fn add(&mut self, ln_p: f64) {
        if ln_p <= self.floor {
            self.below += 1;
            return;
        }
        self.bins.push(Bin { least_ln_p: ln_p, most_ln_p: ln_p, count: 1 });
        if self.bins.len() >= 2 * MOST_BINS {
            self.compact();
        }
    }

    pub fn merge(&mut self, other: Self) {
        self.below += other.below;
        self.dropped_bits = self.dropped_bits.max(other.dropped_bits);
        self.bins.extend(other.bins);
        self.compact();
    }

    /// From the smallest p-value.
    pub fn into_bins(mut self) -> Vec<Bin> {
        self.compact();
        self.bins
    }

    pub fn compact(&mut self) {
        self.bins.sort_by(|a, b| a.least_ln_p.total_cmp(&b.least_ln_p));
        loop {
            let key = |bin: &Bin| bin.least_ln_p.abs().to_bits() >> self.dropped_bits;
            self.bins.dedup_by(|next, kept| {
                let same = key(next) == key(kept);
                if same {
                    (kept.most_ln_p, kept.count) =
                        (kept.most_ln_p.max(next.most_ln_p), kept.count + next.count);
                }
                same
            });
            if self.bins.len() <= MOST_BINS {
                break;
            }
            self.dropped_bits += 1;
        }
    }
}
