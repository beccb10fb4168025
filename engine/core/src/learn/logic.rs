//! Logic regression (Ruczinski, Kooperberg and LeBlanc, 2003): a regression on Boolean trees.

pub mod formula;
pub mod regression;
mod scoring;

use formula::{Formula, Token};
use rand::rngs::ChaCha8Rng;
use rand::{Rng, RngExt};
use scoring::Scorer;
use serde::{Deserialize, Serialize};

use super::predictors::Predictors;
use super::target::Target;
use crate::study::distinct;

/// Annealing ends where a loss of this much is taken about one time in three.
const LAST_TEMPERATURE: f64 = 0.5;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Logic {
    pub trees: usize,
    /// The most leaves in all trees together.
    pub leaves: usize,
    /// The steps of annealing. With none, the search is only greedy.
    pub steps: u64,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct LogicModel {
    pub formulas: Vec<Formula>,
    /// The fall in deviance, or n R².
    pub score: f64,
    /// Each feature of the model, and what the score loses without it.
    pub losses: Vec<(u32, f64)>,
}

impl Logic {
    pub fn fit(&self, predictors: Predictors, target: &Target, rng: &mut ChaCha8Rng) -> LogicModel {
        let mut scorer = Scorer::new(predictors, target, self.trees);
        let mut best = (self.climb(&mut scorer), scorer.formulas.clone());
        // Among few predictors, several short coolings find more than one long one.
        let coolings =
            (self.steps / (40 * predictors.count() as u64).max(500)).clamp(1, 100).min(self.steps);
        for cooling in 0..coolings {
            // Hot enough to give up a part of what greed found, and to wander among noise.
            let (share, least) =
                if cooling % 2 == 0 { (1.0 / 15.0, 4.0) } else { (1.0 / 40.0, 2.0) };
            let short = Self { steps: self.steps / coolings, ..*self };
            short.anneal(&mut scorer, (best.0 * share).max(least), rng);
            let score = self.climb(&mut scorer);
            best = if score > best.0 { (score, scorer.formulas.clone()) } else { best };
        }
        let (score, formulas) = best;
        let features = distinct(formulas.iter().flat_map(Formula::predictors).map(|one| one / 2));
        // Cutting a leaf that nearly always holds out of an OR changes the whole tree, though its
        // SNP hardly matters. So the SNP may also be held at one genotype.
        let loss = |feature: u32| {
            let cut = |formula: &Formula| formula.without(|predictor| predictor / 2 == feature);
            let held = [[false, false], [true, false], [true, true]].map(|values| {
                formulas.iter().map(|formula| formula.holding(feature, values)).collect::<Vec<_>>()
            });
            let without = held.into_iter().chain([formulas.iter().map(cut).collect()]);
            let best = without.map(|formulas| scorer.set_all(&formulas)).fold(0.0, f64::max);
            (feature, (score - best).max(0.0))
        };
        LogicModel { losses: features.into_iter().map(loss).collect(), score, formulas }
    }

    /// The deviance or the squared error of some samples under the model of the rest.
    pub fn held_out_loss(
        &self,
        predictors: Predictors,
        (training, held_out): (Target, Vec<u32>),
        rng: &mut ChaCha8Rng,
    ) -> f64 {
        let formulas = self.fit(predictors, &training, rng).formulas;
        let cells = regression::cell_of_each(&formulas, predictors);
        let (sums, is_binary) = (regression::cells_of(&training, &cells), training.is_binary);
        let coefficients = regression::coefficients(&sums, self.trees, is_binary);
        let loss = |sample: u32| {
            let cell = cells[sample as usize].into();
            let error =
                training.value(sample) - regression::predict(&coefficients, cell, is_binary);
            if is_binary { -2.0 * libm::log((1.0 - error.abs()).max(1e-3)) } else { error * error }
        };
        held_out.into_iter().map(loss).sum()
    }

    /// Takes the best of all moves for as long as one gains, and gives the score.
    fn climb(&self, scorer: &mut Scorer) -> f64 {
        let mut score = scorer.set_all(&scorer.formulas.clone());
        loop {
            let (mut best, has_room) = (None, scorer.leaves() < self.leaves);
            for tree in 0..self.trees {
                let formula = scorer.formulas[tree];
                scorer.focus(tree);
                for (mut next, open_leaf) in formula.neighbours(has_room) {
                    if let Some(at) = open_leaf {
                        next.set(at, scorer.best_leaf(next, at));
                    }
                    // A smaller tree that is as good is better.
                    let found = scorer.score(&next);
                    let slack = if next.leaves() < formula.leaves() { -1e-9 } else { 1e-6 };
                    if found > score + slack {
                        (score, best) = (found, Some((tree, next)));
                    }
                }
            }
            let Some((tree, next)) = best else { return score };
            scorer.formulas[tree] = next;
        }
    }

    /// Anneals, and leaves the best model seen in `scorer`.
    fn anneal(&self, scorer: &mut Scorer, first_temperature: f64, rng: &mut ChaCha8Rng) {
        /// One tree is worked on for this many steps, at one temperature.
        const SPELL: u64 = 64;
        let mut score = scorer.set_all(&vec![Formula::default(); self.trees]);
        let predictors = scorer.predictors.count() as u64;
        let mut best = (score, scorer.formulas.clone());
        for spell in 0..self.steps.div_ceil(SPELL) {
            let progress = (spell * SPELL) as f64 / self.steps as f64;
            let temperature =
                first_temperature * libm::pow(LAST_TEMPERATURE / first_temperature, progress);
            let tree = spell as usize % self.trees;
            scorer.focus(tree);
            for _ in 0..SPELL {
                let (draw, formula) = (rng.next_u64(), scorer.formulas[tree]);
                let leaf = Token::Leaf((((draw >> 32) * predictors) >> 32) as u32, draw & 1 == 1);
                let next = formula.moved(draw as u32 >> 1, leaf, scorer.leaves() < self.leaves);
                let found = scorer.score(&next);
                let loss = (score - found) / temperature;
                if loss <= 0.0 || (loss < 20.0 && rng.random::<f64>() < libm::exp(-loss)) {
                    (score, scorer.formulas[tree]) = (found, next);
                    if score > best.0 {
                        best = (score, scorer.formulas.clone());
                    }
                }
            }
        }
        scorer.formulas = best.1;
    }
}
