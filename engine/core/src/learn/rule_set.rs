//! A tree's paths as rules: each made simpler, the useless dropped, and the rest voting.

use crate::sort::Sort;
use std::collections::BTreeMap;
use std::f64::consts::LN_2;

use fearless_simd::{Level, dispatch};
use libm::lgamma;
use serde::{Deserialize, Serialize};

use super::predictors::Predictors;
use super::split::NodeSample;
use super::tree::{Condition, Tree};
use crate::study::mask;

/// Conditions are less free than a count of them suggests, so a rule costs this share of its bits.
const THEORY_WEIGHT: f64 = 0.5;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rule {
    pub conditions: Vec<Condition>,
    pub is_case: bool,
    /// The weight of the rule's vote.
    pub confidence: f64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RuleSet {
    pub rules: Vec<Rule>,
    /// The class of a sample whose votes tie, or that has none.
    pub usual_is_case: bool,
}

impl Rule {
    pub fn vote(&self) -> f64 {
        if self.is_case { self.confidence } else { -self.confidence }
    }
}

/// The planes of the predictors that some conditions name.
struct NamedPlanes(BTreeMap<u32, Vec<u64>>);

impl NamedPlanes {
    fn of<'a>(conditions: impl Iterator<Item = &'a Condition>, predictors: Predictors) -> Self {
        let named = crate::study::distinct(conditions.map(|condition| condition.0));
        Self(named.into_iter().map(|predictor| (predictor, predictors.plane(predictor))).collect())
    }

    fn narrow(&self, mask: &mut [u64], &(predictor, holds): &Condition) {
        let flip = if holds { 0 } else { u64::MAX };
        mask.iter_mut().zip(&self.0[&predictor]).for_each(|(mask, word)| *mask &= word ^ flip);
    }

    fn covered(&self, conditions: &[Condition], among: &[u64]) -> Vec<u64> {
        let mut mask = among.to_vec();
        conditions.iter().for_each(|condition| self.narrow(&mut mask, condition));
        mask
    }
}

fn members(mask: &[u64]) -> impl Iterator<Item = usize> {
    mask::members(mask.iter().copied())
}

impl RuleSet {
    /// Whether each of the study's samples is taken for a case.
    pub fn classify(&self, predictors: Predictors) -> Vec<bool> {
        let planes =
            NamedPlanes::of(self.rules.iter().flat_map(|rule| &rule.conditions), predictors);
        let everyone = vec![u64::MAX; predictors.words()];
        let mut votes = vec![0.0; 64 * predictors.words()];
        for rule in &self.rules {
            members(&planes.covered(&rule.conditions, &everyone))
                .for_each(|sample| votes[sample] += rule.vote());
        }
        votes.into_iter().map(|votes| is_case(votes, self.usual_is_case)).collect()
    }
}

fn is_case(votes: f64, usual: bool) -> bool {
    if votes.abs() < 1e-9 { usual } else { votes > 0.0 }
}

/// The training samples.
struct Training<'a> {
    planes: &'a NamedPlanes,
    /// The masks of all training samples and of the cases.
    masks: [Vec<u64>; 2],
    /// Each sample's weight, unless all are 1.
    weights: Option<Vec<f64>>,
}

impl Training<'_> {
    /// The weight of some samples, and of the cases among them.
    fn weigh(&self, mask: &[u64]) -> [f64; 2] {
        self.masks.each_ref().map(|class| {
            let both = || mask.iter().zip(class).map(|(a, b)| a & b);
            match &self.weights {
                Some(weights) => mask::members(both()).map(|sample| weights[sample]).sum(),
                None => dispatch!(Level::new(), _ => both().map(|word| u64::from(word.count_ones())).sum::<u64>()) as f64,
            }
        })
    }

    /// Laplace's estimate of a rule's accuracy.
    fn confidence(&self, mask: &[u64], is_case: bool) -> f64 {
        let [size, cases] = self.weigh(mask);
        (if is_case { cases } else { size - cases } + 1.0) / (size + 2.0)
    }

    /// Drops the condition whose loss does least harm, for as long as it does none.
    fn simplified(&self, mut conditions: Vec<Condition>, is_case: bool) -> Rule {
        let rate =
            |tests: &[_], among: &[_]| self.confidence(&self.planes.covered(tests, among), is_case);
        let mut confidence = rate(&conditions, &self.masks[0]);
        while conditions.len() > 1 {
            let (mut before, mut best) = (self.masks[0].clone(), (0.0, 0));
            for (at, condition) in conditions.iter().enumerate() {
                let without = rate(&conditions[at + 1..], &before);
                best = if without > best.0 { (without, at) } else { best };
                self.planes.narrow(&mut before, condition);
            }
            if best.0 < confidence {
                break;
            }
            conditions.remove(best.1);
            confidence = best.0;
        }
        conditions.order_by(Ord::cmp);
        Rule { conditions, is_case, confidence }
    }
}

pub fn from_tree(tree: &Tree, predictors: Predictors, rows: &[NodeSample], unit: f64) -> RuleSet {
    let mut masks = [(); 2].map(|()| vec![0; predictors.words()]);
    let mut weights = vec![0.0; 64 * predictors.words()];
    for &NodeSample { sample, weight, value } in rows {
        weights[sample as usize] = f64::from(weight) / unit;
        masks[0][sample as usize / 64] |= 1 << (sample % 64);
        masks[1][sample as usize / 64] |= u64::from(value > 0) << (sample % 64);
    }
    let is_weighted = rows.iter().any(|row| row.weight != rows[0].weight);
    let outline = tree.outline();
    let planes = &NamedPlanes::of(outline.iter().filter_map(|(_, path)| path.last()), predictors);
    let training = Training { planes, masks, weights: is_weighted.then(|| weights.clone()) };
    let simplified = |(at, path): (usize, _)| training.simplified(path, tree.0[at].is_case());
    let mut rules: Vec<_> = outline.into_iter().skip(1).map(simplified).collect();
    rules.order_by(|a, b| {
        b.confidence.total_cmp(&a.confidence).then(a.conditions.cmp(&b.conditions))
    });
    rules.dedup();

    // The set that is kept takes the fewest bits to state, with its errors. The weakest rule goes first.
    let covers: Vec<_> =
        rules.iter().map(|rule| planes.covered(&rule.conditions, &training.masks[0])).collect();
    let (usual, size) = (tree.0[0].is_case(), tree.0[0].weight / unit);
    let bits_of = |errors: f64| {
        let errors = errors.clamp(0.0, size / 2.0);
        (lgamma(size + 1.0) - lgamma(errors + 1.0) - lgamma(size - errors + 1.0)) / LN_2
    };
    let wrong = |sample: usize, votes: f64| {
        let is_right = is_case(votes, usual) == mask::has(&training.masks[1], sample);
        if is_right { 0.0 } else { weights[sample] }
    };
    let (mut votes, mut kept) = (vec![0.0; weights.len()], vec![true; rules.len()]);
    for (rule, cover) in rules.iter().zip(&covers) {
        members(cover).for_each(|sample| votes[sample] += rule.vote());
    }
    let mut errors: f64 =
        members(&training.masks[0]).map(|sample| wrong(sample, votes[sample])).sum();
    for _ in 0..5 {
        let before = kept.clone();
        for (at, rule) in rules.iter().enumerate().rev() {
            let (sign, length) = (if kept[at] { -1.0 } else { 1.0 }, rule.conditions.len() as f64);
            let vote = sign * rule.vote();
            let rise = |sample| wrong(sample, votes[sample] + vote) - wrong(sample, votes[sample]);
            let change: f64 = members(&covers[at]).map(rise).sum();
            let naming = length * libm::log2(2.0 * planes.0.len() as f64);
            let theory = THEORY_WEIGHT * (naming - lgamma(length + 1.0) / LN_2);
            if bits_of(errors + change) + sign * theory < bits_of(errors) {
                members(&covers[at]).for_each(|sample| votes[sample] += vote);
                (errors, kept[at]) = (errors + change, !kept[at]);
            }
        }
        if kept == before {
            break;
        }
    }
    let rules = rules.into_iter().zip(kept).filter_map(|(rule, kept)| kept.then_some(rule));
    RuleSet { rules: rules.collect(), usual_is_case: usual }
}
