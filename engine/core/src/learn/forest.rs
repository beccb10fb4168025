//! Random forests (Breiman, 2001), with out-of-bag error and permutation importance.

use std::collections::BTreeMap;
use std::ops::Range;

use rand::rngs::ChaCha8Rng;
use rand::seq::SliceRandom;
use rand::{Rng, RngExt};
use serde::{Deserialize, Serialize};

use super::predictors::{GROUP, PredictorBits};
use super::split;
use super::target::Target;
use super::tree::{Node, Tree};
use crate::random::{self, Purpose};

/// The trees in a grove. Sums are taken within groves and then over them in order, so they round
/// alike however many groves a unit has.
pub const GROVE: u32 = 10;
const SNPS_IN_A_GROUP: u32 = GROUP as u32 / 2;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Forest {
    /// The SNPs that are tried at a node.
    pub mtry: u32,
    /// A node of no more samples is a leaf.
    pub min_node: u32,
    pub measures_importance: bool,
}

/// The out-of-bag predictions and importances of some trees.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ForestSums {
    /// Each sample's number of trees that did not see it, and the sum of their predictions.
    pub out_of_bag: Vec<[f64; 2]>,
    /// Each feature's rise in loss when it is permuted, and its square, summed over trees.
    pub importance: BTreeMap<u32, [f64; 2]>,
}

fn add(sums: &mut [f64; 2], more: [f64; 2]) {
    *sums = [sums[0] + more[0], sums[1] + more[1]];
}

impl ForestSums {
    pub fn max_importance(&self, trees: u32) -> f64 {
        self.importance.values().map(|[sum, _]| sum / f64::from(trees)).fold(0.0, f64::max)
    }

    pub fn add(&mut self, more: Self) {
        self.out_of_bag.resize(more.out_of_bag.len(), [0.0; 2]);
        self.out_of_bag.iter_mut().zip(more.out_of_bag).for_each(|(sums, more)| add(sums, more));
        for (feature, more) in more.importance {
            add(self.importance.entry(feature).or_default(), more);
        }
    }
}

impl Forest {
    pub fn grow(
        &self,
        groups: PredictorBits,
        target: &Target,
        trees: Range<u64>,
        seed: u64,
    ) -> ForestSums {
        let mut out_of_bag = vec![[0.0; 2]; target.values.len()];
        let mut importance = vec![[0.0; 2]; groups.predictors / 2];
        let members = &target.members;
        for number in trees {
            let rng = &mut random::stream(seed, Purpose::Tree, number);
            let mut times = vec![0; target.values.len()];
            for _ in members {
                times[members[rng.random_range(0..members.len() as u32) as usize] as usize] += 1;
            }
            let ((rows, unit), mut tried) =
                (target.rows(|sample| times[sample as usize]), Vec::new());
            let tree = Tree::grow(groups, rows, |rows, node, _| {
                let is_pure = target.is_binary && node.errors() == 0.0;
                if is_pure || node.weight <= self.min_node.into() || rows.len() < 2 {
                    return None;
                }
                self.draw_candidates(groups.predictors as u32 / 2, rng, &mut tried);
                split::least_squares(groups, rows, 1.0, tried.len(), |at| tried[at])
            });
            // A tied leaf votes by a coin.
            let vote = |mean: f64, coin: bool| f64::from(mean > 0.5 || (mean == 0.5 && coin));
            let guess = |node: &Node| {
                if target.is_binary { vote(node.mean(), rng.random()) } else { node.mean() * unit }
            };
            let guesses: Vec<_> = tree.0.iter().map(guess).collect();

            let mut unseen = members.clone();
            unseen.retain(|&sample| times[sample as usize] == 0);
            unseen.shuffle(rng);
            let leaf = |&sample: &u32| tree.descend(0, |predictor| groups.holds(predictor, sample));
            let leaves: Vec<_> = unseen.iter().map(leaf).collect();
            for (&sample, &leaf) in unseen.iter().zip(&leaves) {
                add(&mut out_of_bag[sample as usize], [1.0, guesses[leaf]]);
            }
            if self.measures_importance {
                let loss = |at: usize, leaf: usize| {
                    let [new, old] =
                        [leaf, leaves[at]].map(|leaf| target.value(unseen[at]) - guesses[leaf]);
                    (new * new - old * old) / unseen.len() as f64
                };
                for (feature, rise) in permutation_rises(&tree, groups, &unseen, rng, loss) {
                    add(&mut importance[feature as usize], [rise, rise * rise]);
                }
            }
        }
        let importance = (0..).zip(importance).filter(|(_, sums)| sums[1] > 0.0).collect();
        ForestSums { out_of_bag, importance }
    }

    /// Draws SNPs, each with up to seven others of its group, which cost nothing more.
    /// The features are in random order, and companions are at most a tenth of the candidates.
    fn draw_candidates(&self, snps: u32, rng: &mut ChaCha8Rng, tried: &mut Vec<(usize, u16)>) {
        let (together, mut left) = ((1 + self.mtry / 10).min(SNPS_IN_A_GROUP), self.mtry.min(snps));
        tried.clear();
        while left > 0 {
            let snp = ((u64::from(rng.next_u32()) * u64::from(snps)) >> 32) as u32;
            let (group, first) = (snp / SNPS_IN_A_GROUP, snp % SNPS_IN_A_GROUP);
            let lanes_of = |count: u32| ((1_u32 << (2 * count.min(SNPS_IN_A_GROUP))) - 1) as u16;
            let place = tried.iter().position(|one| one.0 == group as usize).unwrap_or_else(|| {
                tried.push((group as usize, 0));
                tried.len() - 1
            });
            let fresh = lanes_of(together.min(left)).rotate_left(2 * first)
                & lanes_of(snps - group * SNPS_IN_A_GROUP)
                & !tried[place].1;
            (tried[place].1, left) = (tried[place].1 | fresh, left - fresh.count_ones() / 2);
        }
    }
}

/// Sums `loss`, for each SNP of a tree, over the samples that change leaf when it is permuted. Only
/// the SNPs on a sample's path can move it, so only those are tried.
fn permutation_rises(
    tree: &Tree,
    groups: PredictorBits,
    samples: &[u32],
    rng: &mut ChaCha8Rng,
    loss: impl Fn(usize, usize) -> f64,
) -> Vec<(u32, f64)> {
    let used = crate::study::distinct(tree.0.iter().filter_map(|node| Some(node.split?[0] / 2)));
    let place = |[predictor, _]: [u32; 2]| used.partition_point(|&one| one < predictor / 2);
    let places: Vec<_> = tree.0.iter().map(|node| node.split.map_or(0, place)).collect();
    // The samples are in random order, so a rotation of them is a random permutation.
    let shifts: Vec<_> =
        used.iter().map(|_| rng.random_range(0..samples.len().max(1) as u32) as usize).collect();
    let (mut rises, mut last_moved) = (vec![0.0; used.len()], vec![usize::MAX; used.len()]);
    for (at, &sample) in samples.iter().enumerate() {
        for node in tree.path(groups, sample) {
            let Some([predictor, _]) = tree.0[node].split else { break };
            let (place, shifted) = (places[node], at + shifts[places[node]]);
            let donor =
                samples[if shifted < samples.len() { shifted } else { shifted - samples.len() }];
            if groups.holds(predictor, donor) != groups.holds(predictor, sample)
                && last_moved[place] != at
            {
                let holds = |other: u32| {
                    groups.holds(other, if other / 2 == predictor / 2 { donor } else { sample })
                };
                rises[place] += loss(at, tree.descend(node, holds));
                last_moved[place] = at;
            }
        }
    }
    used.into_iter().zip(rises).collect()
}
