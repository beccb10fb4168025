//! Corrections for testing many pairs. Each comes down to a threshold, and a way to adjust p.

/// The limits are logarithms of p-values.
#[derive(Clone, Debug)]
pub struct Threshold {
    /// A pair is significant up to this.
    pub significant: f64,
    /// A pair is tested again in depth if its plain test reaches this.
    pub candidate: f64,
    pub multiplicity: Multiplicity,
}

#[derive(Clone, Debug)]
pub enum Multiplicity {
    Times(u64),
    /// In ascending order: a limit, and the adjusted p of whatever reaches it. Beyond them it is 1.
    Steps(Vec<[f64; 2]>),
    /// The best p of each permutation, in ascending order, as far as `reach`.
    Minima {
        minima: Vec<f64>,
        reach: f64,
    },
}

/// Pairs are refitted if their first p is within this factor of being reported.
const CANDIDATE_FACTOR: f64 = 100.0;

/// The limit for candidates, if pairs are to be reported up to `ln_p`.
pub fn candidate_limit(ln_p: f64, needs_refit: bool) -> f64 {
    if needs_refit { (ln_p + libm::log(CANDIDATE_FACTOR)).min(0.0) } else { ln_p }
}

impl Threshold {
    pub fn bonferroni(alpha: f64, pairs: u64, needs_refit: bool) -> Self {
        let significant = libm::log(alpha / pairs.max(1) as f64);
        Self {
            significant,
            candidate: candidate_limit(significant, needs_refit),
            multiplicity: Multiplicity::Times(pairs),
        }
    }

    /// The logarithm of the adjusted p-value.
    pub fn adjust(&self, ln_p: f64) -> f64 {
        match &self.multiplicity {
            Multiplicity::Times(pairs) => (ln_p + libm::log(*pairs as f64)).min(0.0),
            Multiplicity::Steps(steps) => {
                steps.get(steps.partition_point(|step| step[0] < ln_p)).map_or(0.0, |step| step[1])
            }
            Multiplicity::Minima { minima, reach } if ln_p <= *reach => {
                let as_good = minima.partition_point(|&minimum| minimum <= ln_p);
                libm::log((as_good + 1) as f64 / (minima.len() + 1) as f64)
            }
            Multiplicity::Minima { .. } => 0.0,
        }
    }

    /// The logarithm of each permutation's best p-value, as far as the screen let it be seen.
    pub fn permuted(&self) -> Vec<f64> {
        match &self.multiplicity {
            Multiplicity::Minima { minima, reach } => {
                minima.iter().map(|ln_p| ln_p.min(*reach)).collect()
            }
            _ => Vec::new(),
        }
    }

    /// The number of permutations that it rests on.
    pub fn permutations(&self) -> Option<u32> {
        if let Multiplicity::Minima { minima, .. } = &self.multiplicity {
            Some(minima.len() as u32)
        } else {
            None
        }
    }
}
