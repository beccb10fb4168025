//! Every test of one pair. Whichever kernel found the pair, this is what scores it.

use std::cell::OnceCell;

use serde::{Deserialize, Serialize};

use super::cells::{PairCalls, PairCells};
use super::response::{Raw, Residuals, Response, TraitModel};
use crate::options::PairTest;
use crate::stats::terms::{self, CELLS, CONSTANT, GENOTYPES, Term};
use crate::stats::{
    Limit, Logistic, Observations, Predictor, Score, Split, Statistic, Sums, Table, Test,
    association, gains_over_singles, interaction,
};

/// A variant, and whether its counted allele is the one that its calls do not count.
pub type Oriented = (u32, bool);

/// The terms that a test takes for granted, and those that it tests.
type Hypothesis<'a> = (&'a [Term], &'a [Term]);

/// How fully a test adjusts for the covariates.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Depth {
    /// The test without the covariates, as a kernel sees the pair.
    Unadjusted,
    /// The score test, which for a case/control trait has the covariates to first order.
    ScoreTest,
    /// The test with the covariates refitted, and with the retest of a quantitative interaction.
    Refit,
}

pub struct PairData<'a> {
    response: &'a Response,
    statistic: Statistic,
    snps: PairCalls<'a>,
    /// The pair's table, by copies of the counted alleles.
    pub table: Table,
    /// The sums of the scanned residuals, without the covariates and with them.
    sums: [OnceCell<Box<Sums>>; 2],
    /// The sums of a logistic model's residuals before they were decorrelated.
    correlated: OnceCell<Box<Sums>>,
    observations: OnceCell<Observations>,
}

impl<'a> PairData<'a> {
    /// Prepares a pair for testing. `table` saves counting it, if a kernel has done so.
    pub fn new(
        response: &'a Response,
        statistic: Statistic,
        snps: PairCalls<'a>,
        table: Option<Table>,
    ) -> Self {
        let ([(a, _), (b, _)], flips) = (snps, snps.map(|(_, flipped)| flipped));
        let table = table.unwrap_or_else(|| response.cohort.count_pair(a, b).flipped(flips));
        let (sums, correlated, observations) = Default::default();
        Self { response, statistic, snps, table, sums, correlated, observations }
    }

    /// Tests the pair. A test that is sure to miss `limit` may be given up as showing nothing.
    pub fn score(&self, test: PairTest, depth: Depth, limit: Option<&Limit>) -> Score {
        let Self { response, statistic, ref table, .. } = *self;
        if let TraitModel::Linear { residuals, raw } = &response.model {
            let score = self.f_test(residuals, depth != Depth::Unadjusted, models(test));
            return match raw {
                Some(raw) if depth == Depth::Refit && test != PairTest::Association => {
                    self.retest(raw, test, score)
                }
                _ => score,
            };
        }
        let is_unadjusted = depth == Depth::Unadjusted || !response.needs_refit();
        let is_beyond = |value, df| limit.is_some_and(|limit| limit.rules_out(value, df));
        let limited = |test: Test| {
            if is_beyond(test.statistic, test.df) { Score::default() } else { test.into() }
        };
        match test {
            PairTest::Association if is_unadjusted => {
                limited(association(&table.cells(), statistic))
            }
            PairTest::Interaction if is_unadjusted => limited(interaction(table, statistic)),
            PairTest::Regression if is_unadjusted => {
                let mut observations = Observations::new(0, 9);
                for (cell, counts) in table.cells().into_iter().enumerate() {
                    if counts != [0, 0] {
                        observations.extend(cell, &[(0, counts)], &[]);
                    }
                }
                let (null, extra) = models(test);
                let start = Logistic::at(&observations, Predictor::overall(table.sizes(), 0));
                start.test(null, extra, statistic, limit).unwrap_or_default()
            }
            PairTest::Compositional => {
                let (cells, occupied) = (table.cells(), table.occupied());
                let split = match &response.model {
                    // Decorrelation shrinks main effects more than the rest, which would bend the pattern.
                    TraitModel::Logistic { residuals, .. } if !is_unadjusted => {
                        Split::best_adjusted(&cells, self.correlated_sums(residuals).by_cell())
                    }
                    _ => Split::best(&cells),
                };
                let score = match (depth == Depth::Unadjusted).then(|| split.test(statistic)) {
                    Some(test) if is_beyond(test.statistic, Split::freedom(occupied)) => {
                        return Score::default();
                    }
                    Some(test) => test.into(),
                    None => self.score_split(&split, depth),
                };
                split.as_best(score, occupied, statistic)
            }
            _ => self.adjusted(models(test), statistic, depth, limit),
        }
    }

    /// A logistic model's score test with the samples' weights but not their covariates, which
    /// takes a fraction of the time of the real one.
    pub fn rough_score(&self, test: PairTest) -> Score {
        if test != PairTest::Compositional {
            return self.rough(models(test));
        }
        let Some(residuals) = self.response.residuals() else { return Score::default() };
        let by_cell = self.sums(residuals, false).by_cell();
        let split = Split::best_adjusted(&self.table.cells(), by_cell);
        self.rough((&[CONSTANT], &[terms::indicator(split.pattern.0)]))
    }

    fn rough(&self, terms: Hypothesis) -> Score {
        let Some(residuals) = self.response.residuals() else { return Score::default() };
        score_test(self.sums(residuals, false), terms).into()
    }

    /// The test of one risk pattern with its odds ratio, uncorrected for any others.
    pub fn score_split(&self, split: &Split, depth: Depth) -> Score {
        if !self.response.needs_refit() {
            let effect = (split.pattern.0 != 0).then(|| split.effect());
            return Score { effect, ..split.test(self.statistic).into() };
        }
        let statistic = self.statistic.for_splits();
        self.adjusted((&[CONSTANT], &[terms::indicator(split.pattern.0)]), statistic, depth, None)
    }

    /// Whether the pair explains more than each of its SNPs alone, with a p-value within `limit`.
    pub fn beats_both_singles(&self, limit: &Limit) -> bool {
        self.beats_singles([true; 2], limit)
    }

    /// Whether the pair explains more than each SNP that is `asked` about, within `limit`.
    pub fn beats_singles(&self, asked: [bool; 2], limit: &Limit) -> bool {
        let snps = || (0..2).filter(|&snp| asked[snp]);
        let against = |snp: usize| -> Hypothesis { (&GENOTYPES[snp], &CELLS) };
        let gain = |snp| self.adjusted(against(snp), self.statistic, Depth::Refit, None);
        match self.response.model {
            TraitModel::Table => {
                let gains = gains_over_singles(&self.table);
                snps().all(|snp| limit.is_reached(gains[snp].0, gains[snp].1))
            }
            TraitModel::Linear { .. } => snps().all(|snp| gain(snp).ln_p <= limit.ln_p),
            TraitModel::Logistic { ref decorrelated, .. } => {
                // A refit is costly. Its deviance is at most twice the rough test's statistic, and
                // with decorrelated residuals it is scaled to about that.
                let margin = if decorrelated.is_some() { 1.2 } else { 2.0 };
                let may_beat = |gain: Score| limit.is_reached(margin * gain.statistic, gain.df);
                let deviance = |gain: Score| gain.pearson_and_deviance.map_or(0.0, |both| both[1]);
                let beats = |gain: Score| limit.is_reached(deviance(gain), gain.df);
                snps().all(|snp| may_beat(self.rough(against(snp)))) && snps().map(gain).all(beats)
            }
        }
    }

    /// Each cell's mean of a quantitative trait, as it was tested.
    pub fn means(&self) -> Option<[Option<f64>; 9]> {
        let TraitModel::Linear { residuals, .. } = &self.response.model else { return None };
        Some(self.sums(residuals, false).means())
    }

    /// Tests some terms beyond the null ones and the covariates.
    fn adjusted(
        &self,
        terms: Hypothesis,
        statistic: Statistic,
        depth: Depth,
        limit: Option<&Limit>,
    ) -> Score {
        match &self.response.model {
            TraitModel::Table => unreachable!("a table's tests need no regression on samples"),
            TraitModel::Linear { residuals, .. } => self.f_test(residuals, true, terms),
            TraitModel::Logistic { residuals, null: start, decorrelated } => {
                let scanned = decorrelated.as_deref().unwrap_or(residuals);
                let scanned = || score_test(self.sums(scanned, true), terms);
                if depth != Depth::Refit {
                    return scanned().into();
                }
                let observations = self.observations.get_or_init(|| self.cells().observe());
                let limit = limit.filter(|_| decorrelated.is_none());
                let start = Logistic::at(observations, start.clone());
                let refit = start.test(terms.0, terms.1, statistic, limit).unwrap_or_default();
                if decorrelated.is_none() {
                    return refit;
                }
                // A score test is too bold in sparse cells. The refit shows by how much, and the
                // test of the decorrelated residuals is lowered in that proportion.
                let correlated = score_test(self.correlated_sums(residuals), terms);
                let before = correlated.statistic.max(refit.statistic);
                refit.scaled(if before > 0.0 { scanned().statistic / before } else { 0.0 })
            }
        }
    }

    fn f_test(&self, residuals: &Residuals, with_covariates: bool, terms: Hypothesis) -> Score {
        let (sums, (null, extra)) = (self.sums(residuals, with_covariates), terms);
        match residuals.weights.is_empty() {
            true => sums.f_test(null, extra),
            false => sums.weighted_f_test(null, extra, self.table.sizes()[0]),
        }
    }

    /// Ranking bends two strong additive effects into an interaction, so the test is made again
    /// on the ranks of what the main effects leave of the raw trait. Those ranks in turn follow
    /// the cells if the trait has many ties. A pair must therefore pass both tests.
    fn retest(&self, raw: &Raw, test: PairTest, first: Score) -> Score {
        let (null, extra) = models(test);
        let (cells, Response { cohort, regressors, .. }) = (self.cells(), self.response);
        let has_covariates = self.response.has_covariates();
        let main_effects = cells.sums(&raw.residuals, has_covariates).solve(null).coefficients();
        let fit = Predictor::new(&main_effects, null);
        let mut values = raw.residuals.values.clone();
        let mut samples = Vec::with_capacity(self.table.sizes()[0] as usize);
        regressors.add_to(&mut values, fit.slopes.iter().map(|slope| -slope));
        for (cell, fitted) in fit.cells.iter().enumerate() {
            cells.for_each_in(cell, |sample| {
                values[sample] -= fitted;
                samples.push(sample);
            });
        }
        raw.ties.normalise(&mut values, samples.into_iter(), regressors);
        let ranks = Residuals::new(values, Vec::new(), cohort, regressors);
        let second = cells.sums(&ranks, has_covariates).f_test(null, extra);
        if second.ln_p > first.ln_p { second } else { first }
    }

    fn sums(&self, residuals: &Residuals, with_covariates: bool) -> &Sums {
        let with_covariates = with_covariates && self.response.has_covariates();
        self.sums[usize::from(with_covariates)]
            .get_or_init(|| self.cells().sums(residuals, with_covariates).into())
    }

    /// The sums of a logistic model's own residuals, which may not be the scanned ones.
    fn correlated_sums(&self, residuals: &Residuals) -> &Sums {
        match self.response.model {
            TraitModel::Logistic { decorrelated: None, .. } => self.sums(residuals, true),
            _ => self.correlated.get_or_init(|| self.cells().sums(residuals, true).into()),
        }
    }

    pub(super) fn cells(&self) -> PairCells<'a> {
        PairCells { response: self.response, snps: self.snps, sizes: self.table.pooled() }
    }
}

/// The score test of `extra` terms beyond `null` ones.
fn score_test(sums: &Sums, (null, extra): Hypothesis) -> Test {
    let (statistic, df) = sums.solve(&[null, extra].concat()).last(extra.len());
    Test { pearson: statistic, deviance: statistic, statistic, df: df as u8 }
}

fn models(test: PairTest) -> Hypothesis<'static> {
    match test {
        PairTest::Association | PairTest::Compositional => (&[CONSTANT], &CELLS),
        PairTest::Interaction => (&terms::GENOTYPIC_MAIN_EFFECTS, &CELLS),
        PairTest::Regression => (&terms::ALLELIC_MAIN_EFFECTS, &[terms::PRODUCT]),
    }
}
