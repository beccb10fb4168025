//! One fit as a unit of work.

use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::c50::{C50, Classifier};
use super::cart::{Cart, Grown};
use super::forest::{Forest, ForestSums, GROVE};
use super::logic::{Logic, LogicModel};
use super::mdr::{self, Leaders, Scores, SearchPart};
use super::predictors::{Features, Predictors};
use super::split;
use super::target::Target;
use crate::random::{self, Purpose};
use crate::study::{GenotypeSource, distinct};
use crate::work::{Merge, Task};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Fit {
    pub features: Arc<Features>,
    pub target: Arc<Target>,
    pub seed: u64,
    /// The permutations of the trait to fit. Number 0 is the trait itself.
    pub permutations: Range<u32>,
    pub kind: FitKind,
}

/// What to fit. A fold is given as its number and the number of folds.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum FitKind {
    Cart(Cart),
    CartFold(Cart, [u32; 2], Vec<f64>),
    C50(C50),
    /// The best first split with at least so many samples on each side.
    FirstSplit(f64),
    Forest(Forest, Range<u32>),
    /// The largest importance in a forest of so many trees.
    MaxImportance(Forest, u32),
    Logic(Logic),
    LogicFold(Logic, [u32; 2]),
    Mdr(SearchPart, u32),
}

impl FitKind {
    /// Splits a forest into groves, and leaves any other fit whole.
    fn parts(&self) -> Vec<Self> {
        let Self::Forest(forest, trees) = self else { return vec![self.clone()] };
        let grove = |first: u32| Self::Forest(*forest, first..trees.end.min(first + GROVE));
        trees.clone().step_by(GROVE as usize).map(grove).collect()
    }
}

/// The result of a fit. A tree comes with the evidence for each split.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Fitted {
    Cart(Grown, Vec<f64>),
    C50(Box<Classifier>, Vec<f64>),
    Numbers(Vec<f64>),
    Forest(ForestSums),
    Logic(LogicModel),
    Mdr(Leaders),
}

/// Each permutation's fits. The parts of one forest or search are joined as they come.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Fits(pub Vec<(u32, Fitted)>);

impl Merge for Fits {
    fn merge(&mut self, more: Self) {
        for (number, fitted) in more.0 {
            match (self.0.last_mut().filter(|last| last.0 == number), fitted) {
                (Some((_, Fitted::Forest(all))), Fitted::Forest(more)) => all.add(more),
                (Some((_, Fitted::Mdr(all))), Fitted::Mdr(more)) => all.add(more),
                (_, fitted) => self.0.push((number, fitted)),
            }
        }
    }
}

impl Task for Fit {
    const KIND: u8 = 5;
    type Output = Fits;

    fn variants(&self) -> Vec<u32> {
        distinct(self.features.list.iter().map(|feature| feature.variant))
    }

    fn run(&self, source: &dyn GenotypeSource) -> Fits {
        let predictors = Predictors { features: &self.features, source };
        let parts = self.kind.parts();
        let fits = self.permutations.clone().flat_map(|number| {
            parts.iter().map(move |kind| (number, self.fit(kind, predictors, number)))
        });
        let (mut joined, fits) = (Fits::default(), Fits(fits.collect()));
        // Only the first unit can join its groves without the sum of those before them.
        if !matches!(&self.kind, FitKind::Forest(_, trees) if trees.start == 0) {
            return fits;
        }
        joined.merge(fits);
        joined
    }
}

impl Fit {
    fn fit(&self, kind: &FitKind, predictors: Predictors, number: u32) -> Fitted {
        let (target, seed) = (&self.target.permuted(self.seed, number), self.seed);
        let first = u64::from(number) << 32;
        let rng = |logic: &Logic, fold: u32| {
            let index = first | u64::from(fold) << 8 | logic.leaves as u64;
            random::stream(seed, Purpose::Annealing, index)
        };
        let grow = |forest: &Forest, trees: &Range<u32>| {
            let trees = first + u64::from(trees.start)..first + u64::from(trees.end);
            forest.grow(predictors.groups(), target, trees, seed)
        };
        match kind {
            FitKind::Cart(cart) => {
                let grown = cart.grow(predictors.groups(), target);
                let evidence = grown.tree.evidence(predictors.groups(), target);
                Fitted::Cart(grown, evidence)
            }
            FitKind::CartFold(cart, fold, prices) => {
                let sets = target.without_fold(*fold, seed);
                Fitted::Numbers(cart.held_out_losses(predictors.groups(), sets, prices))
            }
            FitKind::C50(c50) => {
                let classifier = c50.fit(predictors, target, seed);
                let evidence = classifier.grown.evidence(predictors.groups(), target);
                Fitted::C50(classifier.into(), evidence)
            }
            FitKind::FirstSplit(least) => {
                let (groups, rows) = (predictors.groups(), target.rows(|_| 1).0);
                Fitted::Numbers(vec![split::max_evidence(groups, &rows, *least, target.is_binary)])
            }
            FitKind::Forest(forest, trees) => Fitted::Forest(grow(forest, trees)),
            FitKind::MaxImportance(forest, trees) => {
                Fitted::Numbers(vec![grow(forest, &(0..*trees)).max_importance(*trees)])
            }
            FitKind::Logic(logic) => {
                Fitted::Logic(logic.fit(predictors, target, &mut rng(logic, 0)))
            }
            FitKind::LogicFold(logic, fold) => {
                let (sets, rng) = (target.without_fold(*fold, seed), &mut rng(logic, fold[0] + 1));
                Fitted::Numbers(vec![logic.held_out_loss(predictors, sets, rng)])
            }
            FitKind::Mdr(part, folds) => {
                Fitted::Mdr(mdr::search(predictors, &Scores::of(target, *folds, seed), *part))
            }
        }
    }
}
