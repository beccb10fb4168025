//! The search for the best ensemble of pairs, by equations 1 to 3 of the paper.

use interloci_core::sort::Sort;
use std::collections::BTreeMap;

use interloci_core::scan::{FisherTerm, PERMUTATIONS_PER_STREAM, Permutations, fisher_term};

use crate::Result;
use crate::methods::pairs::findings::Ensemble;
use crate::methods::pairs::round::Round;
use crate::methods::prepared::PreparedStudy;
use crate::options::TwoLombOptions;

/// The most pairs in one round's ensemble.
pub const MAX_PAIRS: usize = 100_000;

const PAIRS_PER_UNIT: usize = 8192;
const PERMUTATIONS_PER_UNIT: u32 = 16 * PERMUTATIONS_PER_STREAM;

/// The best ensemble, which is the round's first `size` pairs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BestEnsemble {
    pub size: usize,
    fisher: f64,
    /// The numerators of equations 1 and 3.
    raw: u32,
    global: u32,
    permutations: u32,
}

impl BestEnsemble {
    /// The global p-value, if any permutation came as far as the data. Otherwise the test shows
    /// only that it is too small to be measured.
    pub fn measured_global_p(&self) -> Option<f64> {
        (self.global > 0).then(|| self.p(self.global))
    }

    fn p(&self, as_extreme: u32) -> f64 {
        f64::from(as_extreme + 1) / f64::from(self.permutations + 1)
    }

    /// The ensemble as reported. `admitted` pairs could have entered, were there no cap.
    pub fn facts(&self, admitted: u64) -> Ensemble {
        Ensemble {
            pairs: self.size as u32,
            cap_reached: self.size == MAX_PAIRS && admitted > MAX_PAIRS as u64,
            fisher: self.fisher,
            conditional_raw_p: self.p(self.raw),
            conditional_global_p: self.p(self.global),
        }
    }
}

/// Grows an ensemble from the round's significant pairs, if it has any. Admitting others, as the
/// paper's text allows, makes a finding of noise in a third of studies.
pub async fn search(
    prepared: &PreparedStudy,
    round: &Round,
    options: &TwoLombOptions,
) -> Result<Option<BestEnsemble>> {
    let admitted = round.tests[0].leading.iter().take_while(|hit| hit.significant).take(MAX_PAIRS);
    let (pairs, observed): (Vec<_>, Vec<_>) =
        admitted.map(|hit| (hit.variants, fisher_term(hit.ln_p, round.pairs))).unzip();
    if pairs.is_empty() {
        return Ok(None);
    }
    let permutations = options.ensemble_permutations();
    let mut spans = Vec::new();
    for first_pair in (0..pairs.len()).step_by(PAIRS_PER_UNIT) {
        for first in (0..permutations).step_by(PERMUTATIONS_PER_UNIT as usize) {
            let some_pairs = first_pair..pairs.len().min(first_pair + PAIRS_PER_UNIT);
            spans.push((some_pairs, first..permutations.min(first + PERMUTATIONS_PER_UNIT)));
        }
    }
    // Drawing a permutation costs as much as counting some hundred pairs under it.
    let samples = f64::from(round.cohort().size());
    let sizes = spans.iter().map(|(pairs, some)| some.len() * (pairs.len() + 300));
    let costs = sizes.map(|size| samples * size as f64).collect();
    let (cohort, seed, statistic) =
        (round.cohort().clone(), options.pairs.seed, prepared.setting.statistic);
    let Round { number, pairs: pairs_tested, .. } = *round;
    let unit = move |at: usize| Permutations {
        cohort: cohort.clone(),
        pairs: pairs[spans[at].0.clone()].to_vec(),
        first_pair: spans[at].0.start as u32,
        permutations: spans[at].1.clone(),
        seed,
        round: number,
        statistic,
        pairs_tested,
    };
    let terms = prepared.planner.run("Permuting the trait".into(), costs, unit).await?;
    Ok(Some(grow(&observed, terms, permutations, round.alpha)))
}

/// Adds pair after pair until the raw or the global p-value rises.
fn grow(
    observed: &[f64],
    mut terms: Vec<FisherTerm>,
    permutations: u32,
    alpha: f64,
) -> BestEnsemble {
    terms.order_by_key(|term| term.pair);
    let mut terms = terms.into_iter().peekable();
    let mut sums = vec![0.0; permutations as usize];
    let mut largest_sum = 0.0_f64;
    // Equation 2's numerator at its least so far, for permutations that have matched the data.
    // Any other has a larger p-value than the data, and cannot count in equation 3.
    let mut best_ranks = BTreeMap::<usize, u32>::new();
    let (raw, global) = (permutations, permutations);
    let mut best = BestEnsemble { size: 0, fisher: 0.0, raw, global, permutations };
    for (pair, term) in (0..).zip(observed) {
        let fisher = best.fisher + term;
        while let Some(term) = terms.next_if(|term| term.pair == pair) {
            sums[term.permutation as usize] += term.value;
            largest_sum = largest_sum.max(sums[term.permutation as usize]);
        }
        let mut rivals = Vec::new();
        if largest_sum >= fisher {
            rivals.extend(sums.iter().copied().enumerate().filter(|&(_, sum)| sum >= fisher));
            rivals.order_by(|a, b| b.1.total_cmp(&a.1));
        }
        for &(permutation, sum) in &rivals {
            let others = rivals.partition_point(|rival| rival.1 >= sum) - 1;
            let rank = others as u32 + u32::from(fisher >= sum);
            let least = best_ranks.entry(permutation).or_insert(rank);
            *least = rank.min(*least);
        }
        let raw = rivals.len() as u32;
        let global = best_ranks.values().filter(|&&rank| rank <= raw).count() as u32;
        let next = BestEnsemble { size: best.size + 1, fisher, raw, global, permutations };
        if best.size == 0 && f64::from(raw.max(global)) > alpha * f64::from(permutations) {
            return BestEnsemble { size: 0, ..next };
        }
        if raw > best.raw || global > best.global {
            break;
        }
        best = next;
    }
    best
}

#[cfg(test)]
mod tests {
    use rand::rngs::ChaCha8Rng;
    use rand::{RngExt, SeedableRng};

    use super::*;

    /// The paper's equations to the letter. Row 0 of `terms` is the data.
    fn by_the_book(terms: &[Vec<f64>], alpha: f64) -> (usize, u32, u32) {
        let t = terms.len() - 1;
        let mut least = vec![usize::MAX; t + 1];
        let mut best = None;
        for size in 1..=terms[0].len() {
            let sums: Vec<f64> = terms.iter().map(|row| row[..size].iter().sum()).collect();
            let rank = |i: usize| (0..=t).filter(|&j| j != i && sums[j] >= sums[i]).count();
            for (i, least) in least.iter_mut().enumerate() {
                *least = rank(i).min(*least);
            }
            let (raw, global) =
                (rank(0) as u32, (1..=t).filter(|&i| least[i] <= least[0]).count() as u32);
            match best {
                None if f64::from(raw.max(global)) > alpha * t as f64 => return (0, raw, global),
                Some((_, best_raw, best_global)) if raw > best_raw || global > best_global => break,
                _ => best = Some((size, raw, global)),
            }
        }
        best.unwrap()
    }

    #[test]
    fn running_sums_give_what_the_equations_give() {
        let mut rng = ChaCha8Rng::seed_from_u64(1);
        let mut sizes_seen = [0; 7];
        for _ in 0..3000 {
            // Small whole numbers make many ties.
            let mut draw = |chance, most| {
                if rng.random_bool(chance) { f64::from(rng.random_range(1..=most)) } else { 0.0 }
            };
            let mut rows = vec![(0..6).map(|_| draw(1.0, 5)).collect::<Vec<_>>()];
            rows.extend((0..40).map(|_| (0..6).map(|_| draw(0.2, 9)).collect()));
            let mut terms = Vec::new();
            for (permutation, row) in (0..).zip(&rows[1..]) {
                let nonzero = (0..).zip(row).filter(|&(_, &value)| value > 0.0);
                terms.extend(nonzero.map(|(pair, &value)| FisherTerm { pair, permutation, value }));
            }
            let found = grow(&rows[0], terms, 40, 0.2);
            assert_eq!((found.size, found.raw, found.global), by_the_book(&rows, 0.2));
            sizes_seen[found.size] += 1;
        }
        assert!(sizes_seen.iter().all(|&count| count > 0), "{sizes_seen:?}");
    }
}
