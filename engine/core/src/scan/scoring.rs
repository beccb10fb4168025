//! A scan's unit of work: pairs are screened, scored, and tallied.

use std::cell::LazyCell;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::cpu;
use super::design::Design;
use super::hits::{Hit, Hits};
use super::screen::{PUBLISHED_LEAST_SPLIT, Screen};
use super::snp::Snp;
use super::tally::{Kept, Tally};
use super::tile::{Survivor, Tile};
use crate::ld::{LINKED_R2, Place, linkage_r2};
use crate::model::pair::{Depth, PairData};
use crate::model::response::{Model, Response};
use crate::model::weights::MARGIN_OF_A_LEVEL;
use crate::options::PairTest;
use crate::stats::vectors::inner;
use crate::stats::{Limit, Pattern, Score, Split, Statistic, Table, association};
use crate::study::{GenotypeSource, distinct};
use crate::work::Task;

/// How much a candidate's statistic may be understated without the covariates, and for cases and
/// controls without the samples' weights too.
const LINEAR_MARGIN: f32 = 1.2;
const LOGISTIC_MARGIN: f32 = 1.6;

/// One test, and what is wanted of it. The limits are logarithms of p-values.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Goal {
    pub test: PairTest,
    /// Pairs with a larger p-value are of no interest.
    pub reach: f64,
    /// A pair whose plain test reaches this is a candidate, and is tested again in depth.
    pub candidate: f64,
    /// As yet empty.
    pub kept: Kept,
}

/// A goal's limits as critical values, which spare most pairs the working out of their p-values.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Limits {
    /// Of the plain test, and of the one in depth.
    plain: Limit,
    deep: Limit,
    /// That of significance, if marginal pairs are only counted. There can be millions of them.
    counted: Option<Limit>,
}

impl Goal {
    /// Only a refit can make a pair's second test better than its first.
    fn plain_reach(&self, response: &Response) -> f64 {
        if response.needs_refit() { self.reach.max(self.candidate) } else { self.reach }
    }

    /// A kernel sees neither covariates nor weights. Its screen has a margin for them, which is
    /// wider for pairs of some `unevenness`.
    fn screen(&self, response: &Response, rule: Statistic, unevenness: u8) -> Screen {
        let (test, samples) = (self.test, response.cohort.size());
        let (screen, margin): (&dyn Fn(f64) -> Screen, f32) =
            match (&response.model, response.residuals()) {
                (Model::Logistic { .. }, Some(own)) => {
                    let unit = own.weights.iter().sum::<f64>()
                        / f64::from(samples)
                        / inner(&own.values, &own.values);
                    (&move |ln_p| Screen::logistic(test, rule, ln_p, unit), LOGISTIC_MARGIN)
                }
                (Model::Linear { .. }, _) => {
                    (&|ln_p| Screen::quantitative(test, ln_p, samples), LINEAR_MARGIN)
                }
                _ => (&|ln_p| Screen::binary(test, rule, ln_p, samples), 1.0),
            };
        if !response.needs_refit() {
            return screen(self.reach);
        }
        let margin = (0..unevenness).fold(margin, |margin, _| margin * MARGIN_OF_A_LEVEL);
        screen(self.reach).or_within(margin, screen(self.candidate))
    }

    fn limits(&self, response: &Response, rule: Statistic) -> Limits {
        let limit = |ln_p| match self.test {
            PairTest::Compositional => Split::limit(ln_p, rule),
            _ => Limit::new(ln_p),
        };
        let counted = match (&self.kept, &response.model, self.test, rule) {
            (Kept::Hits(Hits { selection, .. }), Model::Table, PairTest::Association, _)
            | (
                Kept::Hits(Hits { selection, .. }),
                Model::Table,
                PairTest::Compositional,
                Statistic::Smaller,
            ) if selection.only_counts_marginal() => Some(limit(selection.significant)),
            _ => None,
        };
        Limits { plain: limit(self.plain_reach(response)), deep: limit(self.reach), counted }
    }
}

/// How pairs are judged, whatever is kept of them.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Judging {
    pub rule: Statistic,
    /// That of a candidate's second test.
    pub depth: Depth,
    /// What a pair's gain over each of its SNPs must reach, not to be marginal.
    pub gain: Limit,
    pub positions_used: bool,
    /// Pairs that are closer than this are not tested.
    pub least_distance: i64,
}

/// All that the units of one stage share.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Scoring {
    /// One for each of the design's views.
    responses: Vec<Response>,
    pub design: Arc<Design>,
    goals: Vec<Goal>,
    pub screens: Vec<Screen>,
    limits: Vec<Limits>,
    judging: Judging,
    /// The place of its first view among the minima that are kept.
    first_view: usize,
}

impl Scoring {
    pub fn new(response: Response, goals: Vec<Goal>, judging: Judging) -> Self {
        let responses = vec![response];
        Self::with(Design::of(&responses, false), responses, goals, judging)
    }

    /// For several permutations of a case/control trait, or one of a quantitative trait.
    pub fn of_permutations(
        responses: Vec<Response>,
        first_view: usize,
        goals: Vec<Goal>,
        judging: Judging,
    ) -> Self {
        Self { first_view, ..Self::with(Design::of(&responses, true), responses, goals, judging) }
    }

    fn with(design: Design, responses: Vec<Response>, goals: Vec<Goal>, judging: Judging) -> Self {
        let response = &responses[0];
        let screens = goals.iter().map(|goal| goal.screen(response, judging.rule, 0)).collect();
        let limits = goals.iter().map(|goal| goal.limits(response, judging.rule)).collect();
        let design = Arc::new(design);
        Self { design, responses, goals, screens, limits, judging, first_view: 0 }
    }

    /// The same, with screens that are wide enough for a tile.
    pub fn for_tile(self: Arc<Self>, tile: &Tile) -> Arc<Self> {
        match tile.unevenness() {
            0 => self,
            level => {
                let screen =
                    |goal: &Goal| goal.screen(&self.responses[0], self.judging.rule, level);
                Arc::new(Self {
                    screens: self.goals.iter().map(screen).collect(),
                    ..Self::clone(&self)
                })
            }
        }
    }

    pub fn empty_tally(&self) -> Tally {
        Tally { kept: self.goals.iter().map(|goal| goal.kept.clone()).collect(), overlap: [0; 16] }
    }

    /// Scores a survivor of a kernel's screens.
    pub fn rescore(&self, survivor: &Survivor, source: &dyn GenotypeSource, tally: &mut Tally) {
        let (snps, table) = survivor.oriented(&self.design);
        self.score(snps, Some(table), survivor.view, survivor.screens, source, tally);
    }

    fn score(
        &self,
        snps: [&Snp; 2],
        table: Option<Table>,
        view: usize,
        screens: u8,
        source: &dyn GenotypeSource,
        tally: &mut Tally,
    ) {
        let response = &self.responses[view];
        if Place::within(snps[0].place, snps[1].place, self.judging.least_distance - 1) {
            return;
        }
        let (is_screened, is_logistic) =
            (table.is_some(), matches!(response.model, Model::Logistic { .. }));
        let calls = snps.map(|snp| (source.calls(snp.variant), snp.flipped));
        // A kernel that sums residuals does not count the cases.
        let pair =
            PairData::new(response, self.judging.rule, calls, table.filter(|_| !is_logistic));
        let has_single = snps.iter().any(|snp| snp.significant_alone);
        let is_explained =
            LazyCell::new(|| has_single && !pair.beats_both_singles(&self.judging.gain));
        let (is_near, mut significant_in) = (LazyCell::new(|| self.are_near(snps, &pair.table)), 0);
        for (at, (goal, kept)) in self
            .goals
            .iter()
            .zip(&mut tally.kept)
            .enumerate()
            .filter(|(at, _)| screens >> at & 1 == 1)
        {
            let limits = &self.limits[at];
            // The score test takes main effects to be small. The table's own test does not.
            let table_is_candidate = is_logistic
                && has_single
                && goal.test.is_of_interaction()
                && pair.score(goal.test, Depth::Plain, None).ln_p <= goal.candidate;
            let rough = (is_logistic && is_screened && !table_is_candidate)
                .then(|| pair.rough_score(goal.test));
            if rough.is_some_and(|rough| self.is_hopeless(goal, rough, &pair.table)) {
                continue;
            }

            // One strong SNP makes millions of significant pairs, which are only counted.
            if let Kept::Hits(hits) = kept
                && has_single
                && hits.selection.only_counts_marginal()
            {
                let significant = match (&limits.counted, rough) {
                    (Some(limit), _) if *is_explained => {
                        self.is_significant(goal.test, &pair.table, limit)
                    }
                    (_, Some(rough)) if *is_explained => Some(
                        self.corrected(goal.test, rough, &pair.table) <= hits.selection.significant,
                    ),
                    _ => None,
                };
                if let Some(significant) = significant {
                    hits.counts.significant += u64::from(significant);
                    hits.counts.marginal += u64::from(significant);
                    continue;
                }
            }

            // Such pairs are never discoveries under the null model, so a rough rank will do.
            if let (Kept::Ledger(ledger), Some(rough)) = (&mut *kept, rough)
                && response.is_decorrelated()
                && *is_explained
            {
                let ln_p = self.corrected(goal.test, rough, &pair.table);
                if ln_p <= goal.reach {
                    ledger.add(ln_p);
                }
                continue;
            }

            let first_depth = if response.needs_refit() { Depth::Quick } else { Depth::Plain };
            let mut score = pair.score(goal.test, first_depth, Some(&limits.plain));
            let is_published = self.judging.rule != Statistic::Smaller;
            if goal.test == PairTest::Compositional
                && is_published
                && is_screened
                && score.statistic < PUBLISHED_LEAST_SPLIT
            {
                continue;
            }
            // A refit can only lower the test of decorrelated residuals.
            if response.is_decorrelated() && score.ln_p > goal.reach {
                continue;
            }
            let goes_deeper = response.has_second_test(goal.test);
            let provisional = goes_deeper && score.ln_p > goal.candidate && !table_is_candidate;
            if goes_deeper && !provisional {
                score = pair.score(goal.test, self.judging.depth, Some(&limits.deep));
            }
            match kept {
                _ if score.ln_p > goal.reach => {}
                Kept::Ledger(_) | Kept::Minima(_) if provisional => {}
                Kept::Ledger(ledger) => ledger.add(score.ln_p),
                Kept::Minima(minima) => {
                    let least = &mut minima[self.first_view + view];
                    *least = least.min(score.ln_p);
                }
                Kept::Hits(hits) => {
                    let linked = !*is_explained && *is_near;
                    // However much the pair explains, such a pattern's test is of one SNP.
                    let is_of_one_snp =
                        |pattern: Pattern| pattern.follows_one_snp(&pair.table.cells());
                    let marginal =
                        *is_explained || (has_single && score.pattern.is_some_and(is_of_one_snp));
                    let significant = !provisional && score.ln_p <= hits.selection.significant;
                    significant_in |= usize::from(significant && !marginal) << at;
                    let (variants, Score { statistic, ln_p, .. }) =
                        (snps.map(|snp| snp.variant), score);
                    hits.add(
                        Hit {
                            variants,
                            statistic,
                            ln_p,
                            significant,
                            marginal,
                            linked,
                            provisional,
                        },
                        score.pattern,
                    );
                }
            }
        }
        tally.overlap[significant_in] += u64::from(significant_in != 0);
    }

    /// Whether a pair's rough score is too far from both of a goal's limits to be worth a closer look.
    fn is_hopeless(&self, goal: &Goal, rough: Score, table: &Table) -> bool {
        self.corrected(goal.test, rough, table) > goal.reach
            && self.corrected(goal.test, rough.scaled(LOGISTIC_MARGIN.into()), table)
                > goal.candidate
    }

    /// The logarithm of a rough score's p-value, allowing for the choice of a pattern.
    fn corrected(&self, test: PairTest, rough: Score, table: &Table) -> f64 {
        let tried = if test == PairTest::Compositional {
            Split::tried(table.occupied(), self.judging.rule)
        } else {
            1.0
        };
        (rough.ln_p + libm::log(tried)).min(0.0)
    }

    /// Whether a table is within the limit, or `None` if that is too close to tell.
    fn is_significant(&self, test: PairTest, table: &Table, limit: &Limit) -> Option<bool> {
        let (cells, rule) = (table.cells(), self.judging.rule);
        if test == PairTest::Compositional {
            let statistic = Split::best(&cells).test(rule).statistic;
            return limit.decides(statistic, Split::freedom(table.occupied()));
        }
        let found = association(&cells, rule);
        limit.decides(found.statistic, found.df)
    }

    /// Whether a haplotype might explain the pair.
    fn are_near(&self, [first, second]: [&Snp; 2], table: &Table) -> bool {
        (self.judging.positions_used && Place::within(first.place, second.place, Place::NEAR_BASES))
            || linkage_r2(table) > LINKED_R2
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Pairs {
    /// For a kernel.
    Tile(Tile),
    /// Few enough to be counted one by one, each in the order of the input.
    List(Vec<[Snp; 2]>),
}

/// Tests some pairs.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PairScan {
    pub pairs: Pairs,
    pub scoring: Arc<Scoring>,
}

impl Task for PairScan {
    const KIND: u8 = 1;
    type Output = Tally;

    fn variants(&self) -> Vec<u32> {
        match &self.pairs {
            Pairs::Tile(tile) => tile.variants(),
            Pairs::List(pairs) => distinct(pairs.iter().flatten().map(|snp| snp.variant)),
        }
    }

    fn run(&self, source: &dyn GenotypeSource) -> Tally {
        let (scoring, mut tally) = (&*self.scoring, self.scoring.empty_tally());
        match &self.pairs {
            Pairs::Tile(tile) => {
                cpu::scan(tile, &scoring.design, &scoring.screens, source, &mut |survivor| {
                    scoring.rescore(survivor, source, &mut tally);
                })
            }
            Pairs::List(pairs) => {
                for view in 0..scoring.responses.len() {
                    pairs.iter().for_each(|pair| {
                        scoring.score(pair.each_ref(), None, view, u8::MAX, source, &mut tally)
                    });
                }
            }
        }
        tally.compacted()
    }
}
