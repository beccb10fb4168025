//! A scan's unit of work: pairs are screened, scored, and tallied.

use std::cell::LazyCell;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::cpu;
use super::design::Design;
use super::hits::{Hit, Hits};
use super::links::LINKED_R2;
use super::pair::{Depth, PairData};
use super::response::{Model, Response};
use super::screen::{PUBLISHED_LEAST_SPLIT, Screen};
use super::tally::{Kept, Tally};
use super::tile::{Snp, Survivor, Tile};
use crate::options::PairTest;
use crate::stats::{Limit, Split, Statistic, Table, association, linkage_r2};
use crate::study::{GenotypeSource, Place, distinct};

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
#[derive(Debug, Serialize, Deserialize)]
struct Limits {
    /// Of the plain test, and of the one in depth.
    plain: Limit,
    deep: Limit,
    /// That of significance, if marginal pairs are only counted. There can be millions of them.
    counted: Option<Limit>,
}

impl Goal {
    /// Only covariates can make a pair's second test better than its first.
    fn plain_reach(&self, response: &Response) -> f64 {
        if response.has_covariates() { self.reach.max(self.candidate) } else { self.reach }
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
            ) if !selection.marginal_may_lead && selection.requested.is_none() => {
                Some(limit(selection.significant))
            }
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
#[derive(Debug, Serialize, Deserialize)]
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
        let reach = |goal: &Goal| goal.plain_reach(response);
        let screen = |goal: &Goal| match response.is_quantitative() {
            true => Screen::quantitative(goal.test, reach(goal), design.samples),
            false => Screen::binary(goal.test, judging.rule, reach(goal), design.samples),
        };
        let screens = goals.iter().map(screen).collect();
        let limits = goals.iter().map(|goal| goal.limits(response, judging.rule)).collect();
        let design = Arc::new(design);
        Self { design, responses, goals, screens, limits, judging, first_view: 0 }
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
        let (&Judging { rule, depth, .. }, response) = (&self.judging, &self.responses[view]);
        if Place::within(snps[0].place, snps[1].place, self.judging.least_distance - 1) {
            return;
        }
        let pair = PairData::new(
            response,
            rule,
            snps.map(|snp| (source.calls(snp.variant), snp.flipped)),
            table,
        );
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
            if let (Some(limit), Kept::Hits(hits)) = (&self.limits[at].counted, &mut *kept)
                && *is_explained
                && let Some(significant) = self.is_significant(goal.test, &pair.table, limit)
            {
                hits.counts.significant += u64::from(significant);
                hits.counts.marginal += u64::from(significant);
                continue;
            }
            let mut score = pair.score(goal.test, Depth::Plain, Some(&self.limits[at].plain));
            if goal.test == PairTest::Compositional
                && rule != Statistic::Smaller
                && table.is_some()
                && score.statistic < PUBLISHED_LEAST_SPLIT
            {
                continue;
            }
            let goes_deeper = response.has_second_test(goal.test);
            let provisional = goes_deeper && score.ln_p > goal.candidate;
            if goes_deeper && !provisional {
                score = pair.score(goal.test, depth, Some(&self.limits[at].deep));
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
                    let marginal = *is_explained
                        || (has_single
                            && score.pattern.is_some_and(|pattern| {
                                pattern.follows_one_snp(&pair.table.cells())
                            }));
                    let significant = !provisional && score.ln_p <= hits.selection.significant;
                    significant_in |= usize::from(significant && !marginal) << at;
                    let (variants, statistic, ln_p) =
                        (snps.map(|snp| snp.variant), score.statistic, score.ln_p);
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

    /// Unless that is too close to tell.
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

impl PairScan {
    pub fn variants(&self) -> Vec<u32> {
        match &self.pairs {
            Pairs::Tile(tile) => tile.variants(),
            Pairs::List(pairs) => distinct(pairs.iter().flatten().map(|snp| snp.variant)),
        }
    }

    pub fn run(&self, source: &dyn GenotypeSource) -> Tally {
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
