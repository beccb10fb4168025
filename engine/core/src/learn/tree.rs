//! A binary tree: growing it, walking it and pruning it.

use crate::sort::Sort;
use serde::{Deserialize, Serialize};

use super::predictors::PredictorBits;
use super::split::{self, NodeSample};
use super::target::Target;

/// A binary tree. Children follow their parent, so a pass from the end sees them first.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Tree(pub Vec<Node>);

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Node {
    /// The predictor, and the child where it does not hold. The other child is the next.
    pub split: Option<[u32; 2]>,
    /// The total weight of the node's rows.
    pub weight: f64,
    pub value: f64,
}

impl Node {
    pub fn mean(&self) -> f64 {
        self.value / self.weight
    }

    /// The weight of the lighter of two classes.
    pub fn errors(&self) -> f64 {
        self.value.min(self.weight - self.value)
    }

    /// Whether cases outweigh controls in the node.
    pub fn is_case(&self) -> bool {
        self.mean() > 0.5
    }

    pub fn children(&self) -> Option<[usize; 2]> {
        self.split.map(|[_, first]| [first as usize, first as usize + 1])
    }
}

/// A predictor, and whether it must hold.
pub type Condition = (u32, bool);

impl Tree {
    /// Grows a tree. `choose` gets each node's rows and depth, and gives the predictor to split by.
    pub fn grow(
        groups: PredictorBits,
        mut rows: Vec<NodeSample>,
        mut choose: impl FnMut(&[NodeSample], &Node, u32) -> Option<u32>,
    ) -> Self {
        let leaf = |rows: &[NodeSample]| {
            let [weight, value] = split::totals(rows);
            Node { split: None, weight, value }
        };
        let (mut nodes, mut waiting, mut spare) =
            (vec![leaf(&rows)], vec![(0, 0..rows.len(), 0)], rows.clone());
        while let Some((at, range, depth)) = waiting.pop() {
            let rows = &mut rows[range.clone()];
            let Some(predictor) = choose(rows, &nodes[at], depth) else { continue };
            // Each row is written to both sides, since a branch would be a coin toss.
            let (mut no, mut yes) = (0, 0);
            for next in 0..rows.len() {
                let (row, holds) = (rows[next], groups.holds(predictor, rows[next].sample));
                (rows[no], spare[yes]) = (row, row);
                (no, yes) = (no + usize::from(!holds), yes + usize::from(holds));
            }
            rows[no..].copy_from_slice(&spare[..yes]);
            let (first, middle) = (nodes.len(), range.start + no);
            nodes[at].split = Some([predictor, first as u32]);
            nodes.extend([leaf(&rows[..no]), leaf(&rows[no..])]);
            waiting.push((first + 1, middle..range.end, depth + 1));
            waiting.push((first, range.start..middle, depth + 1));
        }
        Self(nodes)
    }

    /// The leaf that is reached from a node.
    #[inline(always)]
    pub fn descend(&self, mut at: usize, holds: impl Fn(u32) -> bool) -> usize {
        while let Some([predictor, first]) = self.0[at].split {
            at = first as usize + usize::from(holds(predictor));
        }
        at
    }

    /// The nodes that a sample passes, from the root to its leaf.
    pub fn path(&self, groups: PredictorBits, sample: u32) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(0), move |&at| {
            let [predictor, first] = self.0[at].split?;
            Some(first as usize + usize::from(groups.holds(predictor, sample)))
        })
    }

    /// Every node that can be reached, in the order of reading, with the conditions that lead to it.
    pub fn outline(&self) -> Vec<(usize, Vec<Condition>)> {
        let (mut all, mut waiting) = (Vec::new(), vec![(0, Vec::new())]);
        while let Some((at, path)) = waiting.pop() {
            if let Some([predictor, first]) = self.0[at].split {
                for holds in [true, false] {
                    let path = [&path[..], &[(predictor, holds)]].concat();
                    waiting.push((first as usize + usize::from(holds), path));
                }
            }
            all.push((at, path));
        }
        all
    }

    /// The risk that a node's split saves, given every node's risk as a leaf.
    pub fn saving(&self, at: usize, risks: &[f64]) -> Option<f64> {
        self.0[at].children().map(|[no, yes]| risks[at] - risks[no] - risks[yes])
    }

    /// The price per leaf at which each node is better collapsed, given the nodes' `risks` as
    /// leaves. No node's is above its parent's.
    pub fn complexities(&self, risks: &[f64]) -> Vec<f64> {
        // Each subtree's collapses as the price rises: the risk added, and the leaves saved.
        let mut collapses = vec![Vec::<[f64; 2]>::new(); self.0.len()];
        let mut complexities = vec![0.0; self.0.len()];
        for (at, node) in self.0.iter().enumerate().rev() {
            let Some([no, yes]) = node.children() else { continue };
            let mut below = [no, yes].map(|child| std::mem::take(&mut collapses[child])).concat();
            below.order_by(|a, b| (a[0] / a[1]).total_cmp(&(b[0] / b[1])));
            let mut own = [risks[at] - risks[no] - risks[yes], 1.0];
            while let Some(last) = below.pop_if(|last| last[0] / last[1] >= own[0] / own[1]) {
                own = [own[0] + last[0], own[1] + last[1]];
            }
            below.push(own);
            (collapses[at], complexities[at]) = (below, own[0] / own[1]);
        }
        for (at, node) in self.0.iter().enumerate() {
            for child in node.children().into_iter().flatten() {
                complexities[child] = complexities[child].min(complexities[at]);
            }
        }
        complexities
    }

    /// Makes a leaf of each node that `keeps` rejects.
    pub fn pruned(mut self, keeps: impl Fn(usize) -> bool) -> Self {
        for (at, node) in self.0.iter_mut().enumerate() {
            node.split.take_if(|_| !keeps(at));
        }
        self
    }

    /// The size, sum and sum of squares of the target's samples in each node.
    pub fn moments(&self, groups: PredictorBits, target: &Target) -> Vec<[f64; 3]> {
        let mut moments = vec![[0.0; 3]; self.0.len()];
        for &sample in &target.members {
            let value = target.value(sample);
            for at in self.path(groups, sample) {
                let [size, sum, squares] = moments[at];
                moments[at] = [size + 1.0, sum + value, squares + value * value];
            }
        }
        moments
    }

    /// The evidence for each node's split, on the scale of a first split.
    ///
    /// Each depth gets half of the significance level that is left, and shares it among its nodes.
    /// Halving a small p-value takes no more than 2 ln 2 of a χ².
    pub fn evidence(&self, groups: PredictorBits, target: &Target) -> Vec<f64> {
        let (moments, mut depths) = (self.moments(groups, target), vec![0.0; self.0.len()]);
        let mut variances = vec![0.0; self.0.len()];
        for &sample in &target.members {
            let variance = target.variances.get(sample as usize).copied().unwrap_or_default();
            self.path(groups, sample).for_each(|at| variances[at] += variance);
        }
        let of_node = |(at, node): (usize, &Node)| {
            let Some([no, yes]) = node.children() else { return 0.0 };
            (depths[no], depths[yes]) = (depths[at] + 1.0, depths[at] + 1.0);
            let mut own =
                split::evidence(moments[at], [moments[yes][0], moments[yes][1]], target.is_binary);
            // A permuted first split shows how skew misleads in all samples, but not in the few of a node.
            if at > 0 && !target.is_binary {
                let expected = [no, yes].map(|side| variances[side] / moments[side][0]);
                own = own.min(split::welch(moments[no], moments[yes], expected));
            }
            (own - 2.0 * std::f64::consts::LN_2 * (2.0 * depths[at] + 1.0)).max(0.0)
        };
        self.0.iter().enumerate().map(of_node).collect()
    }
}
