//! Classification and regression trees (Breiman, Friedman, Olshen and Stone, 1984).

use serde::{Deserialize, Serialize};

use super::predictors::PredictorBits;
use super::split;
use super::target::Target;
use super::tree::Tree;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Cart {
    /// The least share of the root's risk that a leaf must save.
    pub cp: f64,
    pub min_split: u32,
    pub min_leaf: u32,
    pub max_depth: u32,
    /// Whether a class's risk is its errors, as in rpart, and not its sum of squares.
    pub counts_errors: bool,
}

/// A tree before it is pruned.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Grown {
    pub tree: Tree,
    /// Each node's complexity, as a share of the root's risk.
    pub complexities: Vec<f64>,
    /// The share of the root's risk that each node's split saves.
    pub savings: Vec<f64>,
}

impl Cart {
    fn risk(&self, [size, sum, squares]: [f64; 3], is_binary: bool) -> f64 {
        let counts_errors = is_binary && self.counts_errors;
        if counts_errors { sum.min(size - sum) } else { squares - sum * sum / size }
    }

    pub fn grow(&self, groups: PredictorBits, target: &Target) -> Grown {
        let mut root_risk = 0.0;
        let tree = Tree::grow(groups, target.rows(|_| 1).0, |rows, node, depth| {
            let squares = rows.iter().map(|row| f64::from(row.value) * f64::from(row.value)).sum();
            let risk = self.risk([node.weight, node.value, squares], target.is_binary);
            root_risk = risk.max(root_risk);
            let may_split = rows.len() >= self.min_split as usize && depth < self.max_depth;
            let (min_leaf, all) = (self.min_leaf.into(), |at| (at, u16::MAX));
            (may_split && risk > self.cp * root_risk)
                .then(|| split::least_squares(groups, rows, min_leaf, groups.count(), all))?
        });
        let moments = tree.moments(groups, target).into_iter();
        let mut risks: Vec<_> = moments.map(|node| self.risk(node, target.is_binary)).collect();
        let whole = risks[0].max(1e-300);
        risks.iter_mut().for_each(|risk| *risk /= whole);
        let savings = (0..risks.len()).map(|at| tree.saving(at, &risks).unwrap_or(0.0)).collect();
        Grown { complexities: tree.complexities(&risks), savings, tree }
    }

    /// The loss of the held-out samples under the tree of the rest, at each of some falling prices.
    pub fn held_out_losses(
        &self,
        groups: PredictorBits,
        (training, held_out): (Target, Vec<u32>),
        prices: &[f64],
    ) -> Vec<f64> {
        let Grown { tree, complexities, .. } = self.grow(groups, &training);
        let (moments, mut losses) = (tree.moments(groups, &training), vec![0.0; prices.len()]);
        let votes = training.is_binary && self.counts_errors;
        for sample in held_out {
            let (value, mut path) = (training.value(sample), tree.path(groups, sample).peekable());
            for (loss, &price) in losses.iter_mut().zip(prices) {
                let is_split = |&at: &usize| tree.0[at].split.is_some() && complexities[at] > price;
                while path.next_if(is_split).is_some() {}
                let [size, sum, _] = moments[path.peek().copied().unwrap_or(0)];
                let guess = if votes { f64::from(2.0 * sum > size) } else { sum / size };
                *loss += (value - guess) * (value - guess);
            }
        }
        losses
    }
}
