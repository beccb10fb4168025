//! A scan's unit of work: pairs are screened, scored, and tallied.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::cpu;
use super::design::Design;
use super::hits::{Hit, Hits};
use super::ledger::Ledger;
use super::links::LINKED_R2;
use super::pair::{Depth, PairData};
use super::response::Response;
use super::screen::{PUBLISHED_LEAST_SPLIT, Screen};
use super::tile::{Snp, Survivor, Tile};
use crate::options::PairTest;
use crate::stats::{Statistic, Table, critical_value, linkage_r2, ln_tail};
use crate::study::{GenotypeSource, Place, distinct};

/// What is kept of one test's p-values.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Kept {
    Hits(Hits),
    Ledger(Ledger),
    /// The logarithm of each view's smallest p-value.
    Minima(Vec<f64>),
}

impl Kept {
    pub fn into_hits(self) -> Option<Hits> {
        if let Self::Hits(hits) = self { Some(hits) } else { None }
    }
}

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

/// How pairs are judged, whatever is kept of them.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Judging {
    pub rule: Statistic,
    /// That of a candidate's second test.
    pub depth: Depth,
    /// What a pair's gain over each of its SNPs must reach, not to be marginal.
    pub ln_single: f64,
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
    /// For each goal, a statistic that no pair of interest lies below.
    least: Vec<f64>,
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
        // Only covariates can make a pair's second test better than its first.
        let reach = |goal: &Goal| {
            if response.has_covariates() { goal.reach.max(goal.candidate) } else { goal.reach }
        };
        let screen = |goal: &Goal| match response.is_quantitative() {
            true => Screen::quantitative(goal.test, reach(goal), design.samples),
            false => Screen::binary(goal.test, judging.rule, reach(goal), design.samples),
        };
        let screens = goals.iter().map(screen).collect();
        let least = goals
            .iter()
            .map(|goal| critical_value(reach(goal), |statistic| ln_tail(statistic, 1)))
            .collect();
        Self { design: Arc::new(design), responses, goals, screens, least, judging, first_view: 0 }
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
        let (Judging { rule, depth, .. }, response) = (self.judging, &self.responses[view]);
        if Place::within(snps[0].place, snps[1].place, self.judging.least_distance - 1) {
            return;
        }
        let pair = PairData::new(
            response,
            rule,
            snps.map(|snp| (source.calls(snp.variant), snp.flipped)),
            table,
        );
        let (mut explanations, mut significant_in) = (None, 0);
        for (at, (goal, kept)) in self
            .goals
            .iter()
            .zip(&mut tally.kept)
            .enumerate()
            .filter(|(at, _)| screens >> at & 1 == 1)
        {
            let mut score = pair.score(goal.test, Depth::Plain, self.least[at]);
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
                score = pair.score(goal.test, depth, 0.0);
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
                    let (marginal, linked) =
                        *explanations.get_or_insert_with(|| self.explanations(snps, &pair));
                    // However much the pair explains, such a pattern's test is of one SNP.
                    let marginal = marginal
                        || (snps.iter().any(|snp| snp.significant_alone)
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

    /// Whether one SNP explains the pair, and whether a haplotype might.
    fn explanations(&self, [first, second]: [&Snp; 2], pair: &PairData) -> (bool, bool) {
        let marginal = (first.significant_alone || second.significant_alone)
            && !pair.beats_both_singles(self.judging.ln_single);
        let close = self.judging.positions_used
            && Place::within(first.place, second.place, Place::NEAR_BASES);
        (marginal, !marginal && (close || linkage_r2(&pair.table) > LINKED_R2))
    }
}

/// What some pairs gave.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Tally {
    /// For each goal.
    pub kept: Vec<Kept>,
    /// The pairs that are significant and not marginal, by the set of goals for which they are.
    pub overlap: [u64; 16],
}

impl Tally {
    /// Ready to be sent or stored.
    pub fn compacted(mut self) -> Self {
        for kept in &mut self.kept {
            match kept {
                Kept::Hits(hits) => hits.compact(),
                Kept::Ledger(ledger) => ledger.compact(),
                Kept::Minima(_) => {}
            }
        }
        self
    }

    pub fn merge(&mut self, other: Self) {
        self.overlap.iter_mut().zip(other.overlap).for_each(|(all, more)| *all += more);
        for both in self.kept.iter_mut().zip(other.kept) {
            match both {
                (Kept::Hits(all), Kept::Hits(more)) => all.merge(more),
                (Kept::Ledger(all), Kept::Ledger(more)) => all.merge(more),
                (Kept::Minima(all), Kept::Minima(more)) => {
                    all.iter_mut().zip(more).for_each(|(all, more)| *all = all.min(more))
                }
                _ => unreachable!("the units of a stage have the same goals"),
            }
        }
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
