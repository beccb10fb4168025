//! A scan's unit of work: pairs are screened, scored, and tallied.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::cpu;
use super::scanned_pair::ScannedPair;
use super::screen::Screen;
use super::snp::Snp;
use super::strata::Strata;
use super::tally::{Accumulator, Tally};
use super::test_spec::{CriticalValues, ScoringConfig, TestSpec};
use super::tile::{Survivor, Tile};
use crate::ld::Place;
use crate::model::Response;
use crate::stats::Table;
use crate::study::{GenotypeSource, distinct};
use crate::work::Task;

/// All that the units of one stage share.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Scoring {
    /// The response of each trait that is scanned.
    responses: Vec<Response>,
    pub strata: Arc<Strata>,
    specs: Vec<TestSpec>,
    pub screens: Vec<Screen>,
    limits: Vec<CriticalValues>,
    config: ScoringConfig,
    /// The index of the first trait among the minima that are kept.
    first_trait: usize,
}

impl Scoring {
    pub fn new(response: Response, specs: Vec<TestSpec>, config: ScoringConfig) -> Self {
        Self::with(vec![response], false, specs, config)
    }

    /// Scores several permutations of a case/control trait, or one of a quantitative trait.
    pub fn of_permutations(
        responses: Vec<Response>,
        first_trait: usize,
        specs: Vec<TestSpec>,
        config: ScoringConfig,
    ) -> Self {
        Self { first_trait, ..Self::with(responses, true, specs, config) }
    }

    fn with(
        responses: Vec<Response>,
        are_permuted: bool,
        specs: Vec<TestSpec>,
        config: ScoringConfig,
    ) -> Self {
        let response = &responses[0];
        let screens = specs.iter().map(|spec| spec.screen(response, config.statistic, 0)).collect();
        let limits = specs.iter().map(|spec| spec.limits(response, config.statistic)).collect();
        let strata = Arc::new(Strata::of(&responses, are_permuted));
        Self { strata, responses, specs, screens, limits, config, first_trait: 0 }
    }

    /// This scoring with screens that are wide enough for `tile`.
    pub fn for_tile(self: Arc<Self>, tile: &Tile) -> Arc<Self> {
        let (level, statistic) = (tile.unevenness(), self.config.statistic);
        if level == 0 {
            return self;
        }
        let screen = |spec: &TestSpec| spec.screen(&self.responses[0], statistic, level);
        Arc::new(Self { screens: self.specs.iter().map(screen).collect(), ..Self::clone(&self) })
    }

    pub fn empty_tally(&self) -> Tally {
        Tally { kept: self.specs.iter().map(|spec| spec.kept.clone()).collect(), overlap: [0; 16] }
    }

    /// Scores a survivor of a kernel's screens.
    pub fn rescore(&self, survivor: &Survivor, source: &dyn GenotypeSource, tally: &mut Tally) {
        let (snps, table) = survivor.oriented(&self.strata);
        self.score(snps, Some(table), survivor.trait_index, survivor.screens, source, tally);
    }

    /// Puts one pair to each test whose screen it passed, and keeps what is wanted of it.
    fn score(
        &self,
        snps: [&Snp; 2],
        table: Option<Table>,
        trait_index: usize,
        screens: u8,
        source: &dyn GenotypeSource,
        tally: &mut Tally,
    ) {
        if Place::within(snps[0].place, snps[1].place, self.config.min_distance - 1) {
            return;
        }
        let response = &self.responses[trait_index];
        let pair = ScannedPair::new(response, &self.config, snps, table, source);
        let mut significant_in = 0;
        for (at, kept) in tally.kept.iter_mut().enumerate().filter(|(at, _)| screens >> at & 1 == 1)
        {
            let (spec, limits) = (&self.specs[at], &self.limits[at]);
            let glance = pair.glance(spec);
            if pair.is_hopeless(spec, glance) || pair.is_only_counted(spec, limits, glance, kept) {
                continue;
            }
            let Some((score, provisional)) = pair.test(spec, limits, glance) else { continue };
            match kept {
                Accumulator::Histogram(_) | Accumulator::Minima(_) if provisional => {}
                Accumulator::Histogram(histogram) => histogram.add(score.ln_p),
                Accumulator::Minima(minima) => {
                    let least = &mut minima[self.first_trait + trait_index];
                    *least = least.min(score.ln_p);
                }
                Accumulator::Hits(hits) => {
                    let hit = pair.hit(&score, provisional, hits.selection.significant);
                    significant_in |= usize::from(hit.significant && !hit.marginal) << at;
                    hits.add(hit, score.pattern);
                }
            }
        }
        tally.overlap[significant_in] += u64::from(significant_in != 0);
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Pairs {
    /// A tile, for a kernel to screen.
    Tile(Tile),
    /// Pairs to count one by one, each in input order.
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
                cpu::scan(tile, &scoring.strata, &scoring.screens, source, &mut |survivor| {
                    scoring.rescore(survivor, source, &mut tally);
                })
            }
            Pairs::List(pairs) => {
                for trait_index in 0..scoring.responses.len() {
                    for pair in pairs.iter().map(<[Snp; 2]>::each_ref) {
                        scoring.score(pair, None, trait_index, u8::MAX, source, &mut tally);
                    }
                }
            }
        }
        tally.compacted()
    }
}
