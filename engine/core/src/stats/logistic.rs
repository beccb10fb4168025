//! Logistic regression on covariates and on a pair's cells, by Newton's method.

use fearless_simd::{Level, dispatch};
use serde::{Deserialize, Serialize};

use super::linear::{Solution, Sums};
use super::table::add_cell;
use super::terms::Term;
use super::vectors::{self, LANES};
use super::{Cell, Effect, Limit, Score, Statistic};

/// The observations that are worked on at once, few enough for their columns to stay in the cache.
const BLOCK: usize = 256;

/// Groups of samples that share a cell and all covariates, as columns.
pub struct Observations {
    /// The cell of each run of observations, and where the run ends.
    runs: Vec<(usize, usize)>,
    counts: Vec<Cell>,
    covariates: Vec<Vec<f64>>,
    /// The number of leading columns that are the categories of one covariate.
    pub exclusive: usize,
    /// The totals of `counts`.
    cells: [Cell; 9],
}

impl Observations {
    /// An empty set with room for `count` observations of `width` covariates.
    pub fn new(width: usize, count: usize) -> Self {
        let room = if width > 0 { count + 9 * LANES } else { count };
        let covariates = (0..width).map(|_| Vec::with_capacity(room)).collect();
        let (runs, counts) = (Vec::with_capacity(9), Vec::with_capacity(room));
        Self { runs, counts, covariates, exclusive: 0, cells: [[0; 2]; 9] }
    }

    /// Adds observations of one cell, each with its row in the `columns` of covariates.
    pub fn extend(&mut self, cell: usize, observed: &[(u32, Cell)], columns: &[Vec<f64>]) {
        self.cells[cell] = observed.iter().map(|one| &one.1).fold(self.cells[cell], add_cell);
        self.counts.extend(observed.iter().map(|one| one.1));
        // Empty observations fill up the last vector.
        let end = self.counts.len().next_multiple_of(if columns.is_empty() { 1 } else { LANES });
        self.counts.resize(end, [0; 2]);
        for (own, column) in self.covariates.iter_mut().zip(columns) {
            own.extend(observed.iter().map(|one| column[one.0 as usize]));
            own.resize(end, 0.0);
        }
        self.runs.push((cell, end));
    }

    /// Whether an indicator term marks only cases (`true`) or only controls (`false`), if either.
    fn only_class(&self, term: &Term) -> Option<bool> {
        let members = || self.cells.iter().zip(term).filter(|(_, value)| **value != 0.0);
        let [controls, cases] = [0, 1].map(|class| members().any(|(cell, _)| cell[class] > 0));
        (controls != cases && members().all(|(_, &value)| value == 1.0)).then_some(cases)
    }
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

    /// The predictor with the overall log-odds of being a case, and no slopes.
    pub fn overall([controls, cases]: Cell, covariates: usize) -> Self {
        let log_odds = libm::log((f64::from(cases) + 0.5) / (f64::from(controls) + 0.5));
        Self { cells: [log_odds; 9], slopes: vec![0.0; covariates] }
    }

    fn moved(&self, step: &Self, length: f64) -> Self {
        let mut moved = self.clone();
        vectors::add_multiple(&mut moved.cells, length, &step.cells);
        vectors::add_multiple(&mut moved.slopes, length, &step.slopes);
        moved
    }
}

/// The chances of being a control and a case.
pub fn chances(log_odds: f64) -> [f64; 2] {
    chances_and_losses(log_odds)[0]
}

/// The chances of being a control and a case, and −ln of each.
#[inline(always)]
fn chances_and_losses(log_odds: f64) -> [[f64; 2]; 2] {
    let distance = if log_odds.abs() < 300.0 { log_odds.abs() } else { 300.0 };
    let odds = vectors::exp(-distance);
    let (likelier, loss) = (1.0 / (1.0 + odds), vectors::ln_1p(odds));
    let (rarer, its_loss) = (odds * likelier, loss + distance);
    if log_odds > 0.0 {
        [[rarer, likelier], [its_loss, loss]]
    } else {
        [[likelier, rarer], [loss, its_loss]]
    }
}

/// A predictor, and how well it fits some observations.
pub struct Logistic<'a> {
    observations: &'a Observations,
    pub predictor: Predictor,
    /// −2 ln likelihood.
    deviance: f64,
    sums: Sums,
}

impl<'a> Logistic<'a> {
    pub fn at(observations: &'a Observations, predictor: Predictor) -> Self {
        let Observations { runs, counts, covariates, exclusive, .. } = observations;
        let (mut loss, mut sums) = (0.0, Sums::new(covariates.len()));
        let room = counts.len().min(BLOCK);
        let mut scratch = vec![0.0; 3 * room];
        let (values, rest) = scratch.split_at_mut(room);
        let (weights, residuals) = rest.split_at_mut(room);
        let mut start = 0;
        dispatch!(Level::new(), simd => for &(cell, end) in runs {
            while start < end {
                let block = start..end.min(start + BLOCK);
                let (counts, length) = (&counts[block.clone()], block.len());
                let (values, weights, residuals) =
                    (&mut values[..length], &mut weights[..length], &mut residuals[..length]);
                values.fill(predictor.cells[cell]);
                for (&slope, column) in predictor.slopes.iter().zip(covariates) {
                    vectors::add_multiple(values, slope, &column[block.clone()]);
                }
                weigh(counts, values, weights, residuals);
                loss += vectors::sum(simd, values);
                sums.add_columns(simd, cell, (covariates, *exclusive, block), [weights, residuals], values);
                start += length;
            }
        });
        Self { observations, predictor, deviance: 2.0 * loss, sums }
    }

    /// Climbs to the most likely model of the covariates and `terms`. Also gives the last normal
    /// equations, and how far the last term's coefficient has moved.
    pub fn fit(mut self, terms: &[Term]) -> (Self, Solution, f64) {
        let mut last_coefficient = 0.0;
        // The coefficient of a pattern is reported, so that one is left to find its own way.
        if terms.len() > 2 {
            self = self.with_infinite_effects(terms);
        }
        for round in 0.. {
            let solution = self.sums.solve(terms);
            let coefficients = solution.coefficients();
            let step = Predictor::new(&coefficients, terms);
            // A step of more than a few log-odds can land where the likelihood is flat.
            let moves = step.cells.iter().chain(&step.slopes);
            let longest = 4.0 / moves.fold(4.0, |most, value| value.abs().max(most));
            let attempt = |halvings: i32| {
                let length = libm::ldexp(longest, -halvings);
                let next = Self::at(self.observations, self.predictor.moved(&step, length));
                (next.deviance < self.deviance).then_some((next, length))
            };
            let promises = round < 100 && solution.last(usize::MAX).0 > 1e-9;
            let last_step = coefficients[coefficients.len() - 1];
            let Some((next, length)) = (0..20).take_while(|_| promises).find_map(attempt) else {
                return (self, solution, last_coefficient + last_step);
            };
            (self, last_coefficient) = (next, last_coefficient + length * last_step);
        }
        unreachable!("the hundredth round ends the loop")
    }

    /// Jumps to the infinite effects of one-class genotypes, which Newton's method nears by 1 a round.
    fn with_infinite_effects(self, terms: &[Term]) -> Self {
        let mut cells = self.predictor.cells;
        for term in terms {
            if let Some(are_cases) = self.observations.only_class(term) {
                vectors::add_multiple(&mut cells, if are_cases { 50.0 } else { -50.0 }, term);
            }
        }
        if cells == self.predictor.cells {
            return self;
        }
        Self::at(self.observations, Predictor { cells, ..self.predictor })
    }

    /// Tests `extra` terms beyond `null` ones, by the score and by the likelihood ratio. Gives
    /// `None`, sooner, if the p-value is sure to be beyond `limit`.
    pub fn test(
        self,
        null: &[Term],
        extra: &[Term],
        statistic: Statistic,
        limit: Option<&Limit>,
    ) -> Option<Score> {
        // The rank is taken before a fit has driven any cell's weight to 0.
        let terms = [null, extra].concat();
        let df = self.sums.solve(&terms).last(extra.len()).1 as u8;
        let reduced = self.fit(null).0;
        let (score, deviance) = (reduced.sums.solve(&terms).last(extra.len()).0, reduced.deviance);
        if statistic != Statistic::Deviance && limit.is_some_and(|it| it.rules_out(score, df)) {
            return None;
        }
        let (full, solution, beta) = reduced.fit(&terms);
        let (gain, se) = ((deviance - full.deviance).max(0.0), solution.last_effect().se);
        let [score, deviance] = if df == 0 { [0.0; 2] } else { [score, gain] };
        let effect = (extra.len() == 1 && df == 1 && se > 0.0).then_some(Effect { beta, se });
        Some(Score { effect, ..statistic.choose(score, deviance, df).into() })
    }
}

/// Turns each observation's log-odds in `values` into its loss, and gives its weight and residual.
#[inline(always)]
fn weigh(counts: &[Cell], values: &mut [f64], weights: &mut [f64], residuals: &mut [f64]) {
    let outputs = values.iter_mut().zip(weights).zip(residuals);
    for (counts, ((value, weight), residual)) in counts.iter().zip(outputs) {
        let [chances, losses] = chances_and_losses(*value);
        // Signed integers convert in one instruction.
        let (controls, cases) = (f64::from(counts[0] as i32), f64::from(counts[1] as i32));
        *value = controls * losses[0] + cases * losses[1];
        *weight = (controls + cases) * chances[0] * chances[1];
        *residual = cases * chances[0] - controls * chances[1];
    }
}
