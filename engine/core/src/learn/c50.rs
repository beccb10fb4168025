//! Trees in the manner of C5.0, from Quinlan's accounts of C4.5 (1993, 1996) and Kuhn and Johnson's
//! of C5.0 (2013): gain ratio, pessimistic pruning, winnowing and boosting.

use crate::sort::Sort;
use serde::{Deserialize, Serialize};

use super::predictors::{GROUP, PredictorBits, Predictors};
use super::rule_set::{self, Rule, RuleSet};
use super::split::{self, GroupSums, NodeSample};
use super::target::Target;
use super::tree::Tree;
use crate::stats::normal_quantile;

const FEW_SNPS: usize = 100;
/// The gain, in bits, that noise in `FEW_SNPS` SNPs reaches about one time in twenty.
const CLEAR_GAIN: f64 = 9.0;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct C50 {
    pub confidence: f64,
    pub min_cases: u32,
    pub makes_rules: bool,
    pub winnows: bool,
    pub trials: u32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Classifier {
    /// The first trial's tree before it was pruned, and after.
    pub grown: Tree,
    pub tree: Tree,
    /// Each trial's rules, which without a rule set are its leaves.
    pub trials: Vec<RuleSet>,
    /// The number of features that winnowing kept.
    pub winnowed: Option<u32>,
}

impl C50 {
    pub fn fit(&self, predictors: Predictors, target: &Target, seed: u64) -> Classifier {
        let groups = predictors.groups();
        let allowed = self.winnows.then(|| self.winnow(groups, target, seed));
        let (mut weights, mut trials, mut first, mut is_blind) =
            (vec![1.0; target.values.len()], Vec::new(), None, None);
        for _ in 0..self.trials {
            let (rows, unit) = target.class_rows(|sample| weights[sample as usize]);
            let grown = self.grow(groups, rows.clone(), unit, allowed.as_deref(), &mut is_blind);
            let tree = self.prune(grown.clone(), unit);
            let rules = match self.makes_rules {
                true => rule_set::from_tree(&tree, predictors, &rows, unit),
                false => leaves(&tree),
            };
            first.get_or_insert((grown, tree));
            if self.trials == 1 {
                trials.push(rules);
                break;
            }
            let classes = rules.classify(predictors);
            let is_wrong = |row: &&NodeSample| classes[row.sample as usize] != (row.value > 0);
            let weight = |row: &NodeSample| weights[row.sample as usize];
            let all: f64 = rows.iter().map(weight).sum();
            let wrong: f64 = rows.iter().filter(is_wrong).map(weight).sum();
            let is_useless = wrong >= 0.49 * all;
            if !is_useless || trials.is_empty() {
                trials.push(rules);
            }
            if is_useless || wrong < 0.1 {
                break;
            }
            // The samples that it gets wrong go half of the way to weighing as much as the rest. They
            // gain equally, not in proportion, so that noise does not take over.
            let moved = all / 4.0 - wrong / 2.0;
            let count = rows.iter().filter(is_wrong).count() as f64;
            for row in &rows {
                let weight = &mut weights[row.sample as usize];
                *weight +=
                    if is_wrong(&row) { moved / count } else { -*weight * moved / (all - wrong) };
            }
        }
        let (grown, tree) = first.unwrap_or_default();
        let winnowed = allowed.map(|allowed| allowed.iter().filter(|&&is| is).count() as u32);
        Classifier { grown, tree, trials, winnowed }
    }

    /// The least weight of a branch, in samples.
    pub fn min_branch(&self, samples: f64) -> f64 {
        (0.05 * samples).min(25.0).max(self.min_cases.into())
    }

    /// Grows a tree. The first root settles `is_blind`: no SNP has a clear effect alone, and they
    /// are so few that any split may uncover an interaction. The best test is then always taken.
    fn grow(
        &self,
        groups: PredictorBits,
        rows: Vec<NodeSample>,
        unit: f64,
        allowed: Option<&[bool]>,
        is_blind: &mut Option<bool>,
    ) -> Tree {
        let (mut candidates, samples) = (Vec::new(), rows.len() as f64);
        Tree::grow(groups, rows, |rows, node, depth| {
            let (size, least) = (node.weight / unit, self.min_branch(node.weight / unit));
            if node.errors() == 0.0 || size < 2.0 * least {
                return None;
            }
            let (mut tests, mut sum) = (0_u32, 0.0_f32);
            candidates.clear();
            let known = [node.weight, node.value, least * unit, unit].map(|number| number as f32);
            split::for_each_group(
                groups,
                rows,
                groups.count(),
                |at| at,
                #[inline(always)]
                |group, sums| {
                    let gains = information_gains(sums, known);
                    for (snp, &[dominant, recessive]) in gains.as_chunks().0.iter().enumerate() {
                        // Where both thresholds are possible, naming one costs a bit.
                        let gain = dominant.max(recessive)
                            - f32::from(u8::from(dominant.min(recessive) >= 0.0));
                        let lane = 2 * snp + usize::from(recessive > dominant);
                        let predictor = group * GROUP + lane;
                        let is_test = (gain > 1e-4 * size as f32)
                            & allowed.is_none_or(|snps| snps.get(predictor / 2) == Some(&true));
                        let gain = if is_test { gain } else { 0.0 };
                        (tests, sum) = (tests + u32::from(is_test), sum + gain);
                        candidates.push((gain, predictor as u32, sums.weights[lane]));
                    }
                },
            );
            // A test must gain as much as the average one or, given samples enough to tell, as much
            // as it takes to name it. The blend is fitted to the roots that R's C50 picks in noise.
            // Below the root, naming counts alone, unless the tree is blind.
            let is_strict = depth > 0 && *is_blind == Some(false);
            let strictness = if is_strict { 1.0 } else { (1.0 - 800.0 / samples).max(0.0) };
            let min_gain = (1.0 - strictness) * f64::from(sum) / f64::from(tests)
                + strictness * libm::log2(tests.into());
            let max_gain = f64::from(candidates.iter().map(|one| one.0).fold(0.0, f32::max));
            let is_blind =
                *is_blind.get_or_insert(groups.predictors <= 2 * FEW_SNPS && max_gain < CLEAR_GAIN);
            let min_gain = if is_blind { min_gain.min(max_gain) } else { min_gain };
            let ratio = |&(gain, predictor, weight): &(f32, u32, i32)| {
                let share = f64::from(weight) / node.weight;
                let entropy =
                    -(share * libm::log2(share) + (1.0 - share) * libm::log2(1.0 - share));
                (f64::from(gain) / entropy, predictor)
            };
            let is_eligible = |gain: f32| gain > 0.0 && f64::from(gain) >= min_gain - 1e-4;
            let ratios = candidates.iter().filter(|one| is_eligible(one.0)).map(ratio);
            Some(ratios.reduce(|best, next| if next.0 > best.0 { next } else { best })?.1)
        })
    }

    /// The errors to expect of a leaf: the upper limit of a binomial's confidence interval.
    fn expected_errors(&self, size: f64, errors: f64) -> f64 {
        let flawless = size * (1.0 - libm::pow(self.confidence, 1.0 / size));
        if errors <= 0.0 {
            return flawless;
        } else if errors < 1.0 {
            return flawless + errors * (self.expected_errors(size, 1.0) - flawless);
        }
        let (z, errors) = (normal_quantile(1.0 - self.confidence), (errors + 0.5).min(size));
        size * (errors + z * z / 2.0 + z * libm::sqrt(errors * (1.0 - errors / size) + z * z / 4.0))
            / (size + z * z)
    }

    fn prune(&self, mut tree: Tree, unit: f64) -> Tree {
        let mut expected = vec![0.0; tree.0.len()];
        for (at, node) in tree.0.iter_mut().enumerate().rev() {
            expected[at] = self.expected_errors(node.weight / unit, node.errors() / unit);
            match node.children().map(|[no, yes]| expected[no] + expected[yes]) {
                Some(below) if below + 0.1 < expected[at] => expected[at] = below,
                _ => node.split = None,
            }
        }
        // Then the weakest links go, until the errors have risen by a standard error.
        let risks: Vec<_> = tree.0.iter().map(|node| node.errors() / unit).collect();
        let complexities = tree.complexities(&risks);
        let nodes: Vec<_> = tree.outline().into_iter().map(|(at, _)| at).collect();
        let is_leaf = |&at: &usize| tree.0[at].split.is_none();
        let errors: f64 = nodes.iter().copied().filter(is_leaf).map(|at| risks[at]).sum();
        let link = |&at: &usize| Some((complexities[at], tree.saving(at, &risks)?));
        let mut links: Vec<_> = nodes.iter().filter_map(link).collect();
        links.order_by(|a, b| a.0.total_cmp(&b.0));
        let mut allowance = libm::sqrt(errors * (1.0 - errors * unit / tree.0[0].weight));
        let mut price = -1.0;
        for equals in links.chunk_by(|a, b| a.0 == b.0) {
            allowance -= equals.iter().map(|link| link.1).sum::<f64>();
            price = if allowance >= 0.0 { equals[0].0 } else { break };
        }
        tree.pruned(|at| complexities[at] > price)
    }

    /// The features that a tree of half the samples uses, and that do not harm it on the other half.
    fn winnow(&self, groups: PredictorBits, target: &Target, seed: u64) -> Vec<bool> {
        let (half, others) = target.without_fold([0, 2], seed);
        let (rows, unit) = half.class_rows(|_| 1.0);
        let tree = self.prune(self.grow(groups, rows, unit, None, &mut None), unit);
        let mut worth = vec![None::<i64>; groups.predictors / 2];
        for sample in others {
            let path: Vec<_> = tree.path(groups, sample).collect();
            let leaf = path[path.len() - 1];
            let is_wrong = |at: usize| i64::from(tree.0[at].is_case() != target.class(sample));
            // Without a feature, the sample would stop where it is asked for.
            for &at in &path {
                let Some([predictor, _]) = tree.0[at].split else { break };
                *worth[predictor as usize / 2].get_or_insert(0) += is_wrong(at) - is_wrong(leaf);
            }
        }
        worth.into_iter().map(|worth| worth >= Some(0)).collect()
    }
}

fn leaves(tree: &Tree) -> RuleSet {
    let rule = |(at, conditions): (usize, _)| {
        let is_case = tree.0[at].is_case();
        tree.0[at].split.is_none().then_some(Rule { conditions, is_case, confidence: 1.0 })
    };
    RuleSet { rules: tree.outline().into_iter().filter_map(rule).collect(), usual_is_case: false }
}

/// Each predictor's gain in bits over a node's samples, or −1 if a branch would be too light.
#[inline(always)]
fn information_gains(sums: &GroupSums, [weight, cases, least, unit]: [f32; 4]) -> [f32; GROUP] {
    let (mut gains, share) = ([0.0; GROUP], cases / weight);
    for (gain, (&yes, &yes_cases)) in gains.iter_mut().zip(sums.weights.iter().zip(&sums.values)) {
        let (yes, yes_controls, yes_cases) =
            (yes as f32, (yes - yes_cases) as f32, yes_cases as f32);
        let no = weight - yes;
        let bits = term(yes_cases, yes * share)
            + term(yes_controls, yes * (1.0 - share))
            + term(cases - yes_cases, no * share)
            + term(weight - cases - yes_controls, no * (1.0 - share));
        *gain = if yes.min(no) >= 0.999 * least { (bits / unit).max(0.0) } else { -1.0 };
    }
    gains
}

/// seen × log₂(seen / expected), by a series that the compiler can make vectors of.
#[inline(always)]
fn term(seen: f32, expected: f32) -> f32 {
    let bits = (seen.max(1e-3) / expected.max(1e-3)).to_bits();
    // A power of two, and a factor from √½ to √2.
    let exponent = (bits.wrapping_sub(std::f32::consts::FRAC_1_SQRT_2.to_bits()) as i32) >> 23;
    let factor = f32::from_bits(bits.wrapping_sub((exponent as u32) << 23));
    let ratio = (factor - 1.0) / (factor + 1.0);
    let square = ratio * ratio;
    let series = 1.0 + square * (1.0 / 3.0 + square * (1.0 / 5.0 + square * (1.0 / 7.0)));
    seen * (exponent as f32 + 2.0 * std::f32::consts::LOG2_E * ratio * series)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_series_is_a_logarithm() {
        for seen in [0.01, 0.7, 0.71, 1.0, 1.41, 1.42, 3.0, 1e6_f32] {
            assert!((term(seen, 1.0) / seen - seen.log2()).abs() < 3e-6);
        }
    }
}
