//! Corrections for testing many pairs. Each comes down to a threshold, and a way to adjust p.

use interloci_core::stats::LnP;

/// What a pair of one test must reach, and how its p-value is adjusted.
#[derive(Clone, Debug)]
pub struct Threshold {
    /// The largest significant p-value.
    pub significant: LnP,
    /// The largest first p-value at which a pair is refitted.
    pub candidate: LnP,
    pub multiplicity: Multiplicity,
}

#[derive(Clone, Debug)]
pub enum Multiplicity {
    Times(u64),
    /// In ascending order: a limit, and the adjusted p of whatever reaches it. Beyond them it is 1.
    Steps(Vec<[LnP; 2]>),
    /// The best p of each permutation, in ascending order, as far as `max_ln_p`.
    Minima {
        minima: Vec<LnP>,
        max_ln_p: LnP,
    },
}

/// Pairs are refitted if their first p is within this factor of being reported.
const CANDIDATE_FACTOR: f64 = 100.0;

/// The limit for candidates, if pairs are to be reported up to `ln_p`.
pub fn candidate_limit(ln_p: LnP, needs_refit: bool) -> LnP {
    if needs_refit { ln_p.corrected_for(CANDIDATE_FACTOR) } else { ln_p }
}

impl Threshold {
    pub fn bonferroni(alpha: f64, pairs: u64, needs_refit: bool) -> Self {
        let significant = LnP::of(alpha / pairs.max(1) as f64);
        let candidate = candidate_limit(significant, needs_refit);
        Self { significant, candidate, multiplicity: Multiplicity::Times(pairs) }
    }

    /// The adjusted p-value.
    pub fn adjust(&self, ln_p: LnP) -> LnP {
        match &self.multiplicity {
            Multiplicity::Times(pairs) => ln_p.corrected_for(*pairs as f64),
            Multiplicity::Steps(steps) => steps
                .get(steps.partition_point(|step| step[0] < ln_p))
                .map_or(LnP::ONE, |step| step[1]),
            Multiplicity::Minima { minima, max_ln_p } if ln_p <= *max_ln_p => {
                let as_good = minima.partition_point(|&minimum| minimum <= ln_p);
                LnP::of((as_good + 1) as f64 / (minima.len() + 1) as f64)
            }
            Multiplicity::Minima { .. } => LnP::ONE,
        }
    }

    /// Each permutation's best p-value, as far as the screen let it be seen.
    pub fn permuted(&self) -> Vec<LnP> {
        let Multiplicity::Minima { minima, max_ln_p } = &self.multiplicity else {
            return Vec::new();
        };
        minima.iter().map(|ln_p| ln_p.min(*max_ln_p)).collect()
    }

    pub fn permutations(&self) -> Option<u32> {
        let Multiplicity::Minima { minima, .. } = &self.multiplicity else { return None };
        Some(minima.len() as u32)
    }
}
