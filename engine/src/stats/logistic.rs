//! Logistic regression on covariates and on a pair's cells, by Newton's method.

use serde::{Deserialize, Serialize};

use super::linear::{Solution, Sums};
use super::terms::Term;
use super::{Cell, Score, Statistic};

/// The samples that share a cell and all covariates.
#[derive(Clone, Copy, Debug)]
pub struct Observation<'a> {
    pub cell: usize,
    pub covariates: &'a [f64],
    pub counts: Cell,
}

/// A linear predictor: a value for each cell, and a slope for each covariate.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Predictor {
    pub cells: [f64; 9],
    pub slopes: Vec<f64>,
}

impl Predictor {
    /// The predictor that has these coefficients: the covariates', then those of `terms`.
    pub fn new(coefficients: &[f64], terms: &[Term]) -> Self {
        let (slopes, of_terms) = coefficients.split_at(coefficients.len() - terms.len());
        let cells = std::array::from_fn(|cell| {
            terms.iter().zip(of_terms).map(|(term, value)| term[cell] * value).sum()
        });
        Self { cells, slopes: slopes.to_vec() }
    }

    /// The log-odds of a class sizes' ratio, and no slopes.
    pub fn overall([controls, cases]: Cell, covariates: usize) -> Self {
        let log_odds = libm::log((f64::from(cases) + 0.5) / (f64::from(controls) + 0.5));
        Self { cells: [log_odds; 9], slopes: vec![0.0; covariates] }
    }

    pub fn at(&self, cell: usize, covariates: &[f64]) -> f64 {
        self.cells[cell]
            + self.slopes.iter().zip(covariates).map(|(slope, value)| slope * value).sum::<f64>()
    }

    /// The chances of being a control and a case.
    pub fn chances(&self, cell: usize, covariates: &[f64]) -> [f64; 2] {
        let odds = libm::exp(self.at(cell, covariates).clamp(-300.0, 300.0));
        [1.0 / (1.0 + odds), odds / (1.0 + odds)]
    }

    fn moved(&self, step: &Self, length: f64) -> Self {
        Self {
            cells: std::array::from_fn(|cell| self.cells[cell] + length * step.cells[cell]),
            slopes: self
                .slopes
                .iter()
                .zip(&step.slopes)
                .map(|(slope, step)| slope + length * step)
                .collect(),
        }
    }
}

/// A predictor, and how well it fits some observations.
pub struct Logistic<'a> {
    observations: &'a [Observation<'a>],
    pub predictor: Predictor,
    /// −2 ln likelihood.
    deviance: f64,
    sums: Sums,
}

impl<'a> Logistic<'a> {
    pub fn at(observations: &'a [Observation<'a>], predictor: Predictor) -> Self {
        let (mut deviance, mut sums) = (0.0, Sums::new(predictor.slopes.len()));
        let mut likelihood = 1.0;
        for &Observation { cell, covariates, counts } in observations {
            let chances = predictor.chances(cell, covariates);
            if counts[0] + counts[1] == 1 {
                // Single samples share a logarithm, for as long as their product cannot underflow.
                likelihood *= chances[counts[1] as usize];
                if likelihood < 1e-150 {
                    deviance -= 2.0 * libm::log(std::mem::replace(&mut likelihood, 1.0));
                }
            } else {
                for class in (0..2).filter(|&class| counts[class] > 0) {
                    deviance -= 2.0 * f64::from(counts[class]) * libm::log(chances[class]);
                }
            }
            let counts = counts.map(f64::from);
            let weight = (counts[0] + counts[1]) * chances[0] * chances[1];
            let residual = counts[1] * chances[0] - counts[0] * chances[1];
            sums.add_to_cell(cell, covariates, weight, residual);
            sums.add_to_totals(1.0, covariates, weight, residual);
        }
        Self { observations, predictor, deviance: deviance - 2.0 * libm::log(likelihood), sums }
    }

    /// Climbs to the most likely model of the covariates and `terms`. Also gives the last normal
    /// equations, and how far the last term's coefficient has moved.
    pub fn fit(mut self, terms: &[Term]) -> (Self, Solution, f64) {
        let mut last_coefficient = 0.0;
        for round in 0.. {
            let solution = self.sums.solve(terms);
            let coefficients = solution.coefficients();
            let step = Predictor::new(&coefficients, terms);
            // A step of more than a few log-odds can land where the likelihood is flat.
            let longest = 4.0
                / step
                    .cells
                    .iter()
                    .chain(&step.slopes)
                    .fold(4.0, |most, value| value.abs().max(most));
            let attempt = |halvings: i32| {
                let length = libm::ldexp(longest, -halvings);
                let next = Self::at(self.observations, self.predictor.moved(&step, length));
                (next.deviance < self.deviance).then_some((next, length))
            };
            let promises = round < 100 && solution.last(usize::MAX).0 > 1e-9;
            let last_step = coefficients[coefficients.len() - 1];
            match (0..if promises { 20 } else { 0 }).find_map(attempt) {
                Some((next, length)) => {
                    (self, last_coefficient) = (next, last_coefficient + length * last_step)
                }
                None => return (self, solution, last_coefficient + last_step),
            }
        }
        unreachable!("the hundredth round ends the loop")
    }

    /// Tests `extra` terms beyond `null` ones, by the score and by the likelihood ratio. Gives
    /// `None`, sooner, if the statistic is sure to be below `least`.
    pub fn test(self, null: &[Term], extra: &[Term], rule: Statistic, least: f64) -> Option<Score> {
        // The rank is taken before a fit has driven any cell's weight to 0.
        let terms = [null, extra].concat();
        let df = self.sums.solve(&terms).last(extra.len()).1 as u8;
        let reduced = self.fit(null).0;
        let (score, deviance) = (reduced.sums.solve(&terms).last(extra.len()).0, reduced.deviance);
        if score < least && rule != Statistic::Deviance {
            return None;
        }
        let (full, solution, coefficient) = reduced.fit(&terms);
        let [score, deviance] =
            if df == 0 { [0.0; 2] } else { [score, (deviance - full.deviance).max(0.0)] };
        let error = solution.last_effect()[1];
        let effect = (extra.len() == 1 && df == 1 && error > 0.0).then_some([coefficient, error]);
        Some(Score { effect, ..rule.choose(score, deviance, df).into() })
    }
}
