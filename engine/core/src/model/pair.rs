//! Every test of one pair. Whichever kernel found the pair, this is what scores it.

use std::cell::OnceCell;

use serde::{Deserialize, Serialize};

use super::cells::PairCells;
use super::response::{Raw, Residuals, Response, TraitModel};
use crate::options::PairTest;
use crate::stats::terms::{self, CELLS, CONSTANT, GENOTYPES, Term};
use crate::stats::{
    Limit, Logistic, Observations, Predictor, Score, Split, Statistic, Sums, Table, Test,
    association, gains_over_singles, interaction,
};
use crate::study::Calls;

/// A variant, and whether its counted allele is the one that its calls do not count.
pub type Oriented = (u32, bool);

/// How much trouble a test is worth.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Depth {
    /// Without the covariates, as a kernel sees the pair.
    Unadjusted,
    /// With the covariates, to first order for a case/control trait: the score test.
    ScoreTest,
    /// With the covariates refitted, and with the retest of a quantitative interaction.
    Refit,
}

pub struct PairData<'a> {
    response: &'a Response,
    statistic: Statistic,
    /// Each SNP's calls, and whether its counted allele is the one that they do not count.
    snps: [(Calls<'a>, bool); 2],
    /// By copies of the counted alleles.
    pub table: Table,
    /// Of the scanned residuals, without the covariates and with them.
    sums: [OnceCell<Box<Sums>>; 2],
    /// Of a logistic model's residuals before they were decorrelated.
    correlated: OnceCell<Box<Sums>>,
    observations: OnceCell<Observations>,
}

impl<'a> PairData<'a> {
    /// `table` saves counting the pair, if a kernel has done so.
    pub fn new(
        response: &'a Response,
        statistic: Statistic,
        snps: [(Calls<'a>, bool); 2],
        table: Option<Table>,
    ) -> Self {
        let count =
            || response.cohort.count_pair(snps[0].0, snps[1].0).flipped([snps[0].1, snps[1].1]);
        Self {
            response,
            statistic,
            snps,
            table: table.unwrap_or_else(count),
            sums: Default::default(),
            observations: OnceCell::new(),
            correlated: OnceCell::new(),
        }
    }

    /// A test whose p-value is sure to be beyond `max_ln_p` may be given up as showing nothing.
    pub fn score(&self, test: PairTest, depth: Depth, max_ln_p: Option<&Limit>) -> Score {
        if let TraitModel::Linear { residuals, raw } = &self.response.model {
            let score = self.f_test(residuals, depth != Depth::Unadjusted, models(test));
            return match raw {
                Some(raw) if depth == Depth::Refit && test != PairTest::Association => {
                    self.retest(raw, test, score)
                }
                _ => score,
            };
        }
        let is_plain = depth == Depth::Unadjusted || !self.response.needs_refit();
        let is_beyond =
            |statistic, df| max_ln_p.is_some_and(|max_ln_p| max_ln_p.rules_out(statistic, df));
        let within_reach = |test: Test| {
            if is_beyond(test.statistic, test.df) { Score::default() } else { test.into() }
        };
        match test {
            PairTest::Association if is_plain => {
                within_reach(association(&self.table.cells(), self.statistic))
            }
            PairTest::Interaction if is_plain => {
                within_reach(interaction(&self.table, self.statistic))
            }
            PairTest::Regression if is_plain => {
                let mut observations = Observations::new(0, 9);
                for (cell, counts) in self.table.cells().into_iter().enumerate() {
                    if counts != [0, 0] {
                        observations.extend(cell, &[(0, counts)], &[]);
                    }
                }
                let (start, (null, extra)) =
                    (Predictor::overall(self.table.sizes(), 0), models(test));
                Logistic::at(&observations, start)
                    .test(null, extra, self.statistic, max_ln_p)
                    .unwrap_or_default()
            }
            PairTest::Compositional => {
                let (cells, occupied) = (self.table.cells(), self.table.occupied());
                let split = match &self.response.model {
                    // Decorrelation shrinks main effects more than the rest, which would bend the pattern.
                    TraitModel::Logistic { residuals, .. } if !is_plain => {
                        Split::best_adjusted(&cells, self.correlated_sums(residuals).by_cell())
                    }
                    _ => Split::best(&cells),
                };
                let score = match depth {
                    Depth::Unadjusted => match split.test(self.statistic) {
                        test if is_beyond(test.statistic, Split::freedom(occupied)) => {
                            return Score::default();
                        }
                        test => test.into(),
                    },
                    _ => self.score_split(&split, depth),
                };
                split.as_best(score, occupied, self.statistic)
            }
            _ => self.adjusted(models(test), self.statistic, depth, max_ln_p),
        }
    }

    /// For a logistic model: a score test that has the samples' weights but not their covariates.
    /// It takes a fraction of the time of the real one.
    pub fn rough_score(&self, test: PairTest) -> Score {
        if test != PairTest::Compositional {
            return self.rough(models(test));
        }
        let Some(residuals) = self.response.residuals() else { return Score::default() };
        let split =
            Split::best_adjusted(&self.table.cells(), self.sums(residuals, false).by_cell());
        self.rough((&[CONSTANT], &[terms::indicator(split.pattern.0)]))
    }

    fn rough(&self, terms: (&[Term], &[Term])) -> Score {
        self.response.residuals().map_or(Score::default(), |residuals| {
            score_test(self.sums(residuals, false), terms).into()
        })
    }

    /// The test of one risk pattern with its odds ratio, uncorrected for any others.
    pub fn score_split(&self, split: &Split, depth: Depth) -> Score {
        if !self.response.needs_refit() {
            let effect = (split.pattern.0 != 0).then(|| split.effect());
            return Score { effect, ..split.test(self.statistic).into() };
        }
        let statistic =
            if self.statistic == Statistic::Smaller { self.statistic } else { Statistic::Pearson };
        self.adjusted((&[CONSTANT], &[terms::indicator(split.pattern.0)]), statistic, depth, None)
    }

    /// Whether the pair explains more than each of its SNPs alone, with a p-value within `limit`.
    pub fn beats_both_singles(&self, limit: &Limit) -> bool {
        self.beats_singles([true; 2], limit)
    }

    /// The same for only those SNPs that are `asked` about.
    pub fn beats_singles(&self, asked: [bool; 2], limit: &Limit) -> bool {
        let snps = || (0..2).filter(|&snp| asked[snp]);
        let gain = |snp: usize| {
            self.adjusted((&GENOTYPES[snp], &CELLS), self.statistic, Depth::Refit, None)
        };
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
                let beats = |gain: Score| {
                    limit.is_reached(gain.pearson_and_deviance.map_or(0.0, |both| both[1]), gain.df)
                };
                snps().all(|snp| may_beat(self.rough((&GENOTYPES[snp], &CELLS))))
                    && snps().map(gain).all(beats)
            }
        }
    }

    /// Each cell's mean of a quantitative trait, as it was tested.
    pub fn means(&self) -> Option<[Option<f64>; 9]> {
        let TraitModel::Linear { residuals, .. } = &self.response.model else { return None };
        Some(self.sums(residuals, false).means())
    }

    /// Tests `extra` terms beyond `null` ones and the covariates.
    fn adjusted(
        &self,
        (null, extra): (&[Term], &[Term]),
        statistic: Statistic,
        depth: Depth,
        max_ln_p: Option<&Limit>,
    ) -> Score {
        match &self.response.model {
            TraitModel::Table => unreachable!("a table's tests need no regression on samples"),
            TraitModel::Linear { residuals, .. } => self.f_test(residuals, true, (null, extra)),
            TraitModel::Logistic { residuals, null: start, decorrelated } => {
                let scanned = || {
                    score_test(
                        self.sums(decorrelated.as_deref().unwrap_or(residuals), true),
                        (null, extra),
                    )
                };
                if depth != Depth::Refit {
                    return scanned().into();
                }
                let observations = self.observations.get_or_init(|| self.cells().observe());
                let max_ln_p = max_ln_p.filter(|_| decorrelated.is_none());
                let refit = Logistic::at(observations, start.clone())
                    .test(null, extra, statistic, max_ln_p);
                let refit = refit.unwrap_or_default();
                if decorrelated.is_none() {
                    return refit;
                }
                // A score test is too bold in sparse cells. The refit shows by how much, and the
                // test of the decorrelated residuals is lowered in that proportion.
                let before = score_test(self.correlated_sums(residuals), (null, extra))
                    .statistic
                    .max(refit.statistic);
                refit.scaled(if before > 0.0 { scanned().statistic / before } else { 0.0 })
            }
        }
    }

    fn f_test(
        &self,
        residuals: &Residuals,
        with_covariates: bool,
        (null, extra): (&[Term], &[Term]),
    ) -> Score {
        let sums = self.sums(residuals, with_covariates);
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
fn score_test(sums: &Sums, (null, extra): (&[Term], &[Term])) -> Test {
    let (statistic, df) = sums.solve(&[null, extra].concat()).last(extra.len());
    Test { pearson: statistic, deviance: statistic, statistic, df: df as u8 }
}

/// The terms that a test takes for granted, and those that it tests.
fn models(test: PairTest) -> (&'static [Term], &'static [Term]) {
    match test {
        PairTest::Association | PairTest::Compositional => (&[CONSTANT], &CELLS),
        PairTest::Interaction => (&terms::GENOTYPIC_MAIN_EFFECTS, &CELLS),
        PairTest::Regression => (&terms::ALLELIC_MAIN_EFFECTS, &[terms::PRODUCT]),
    }
}
