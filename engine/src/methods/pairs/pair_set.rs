//! The pairs of a round, and passes over them.

use interloci_core::sort::Sort;
use std::sync::{Arc, Mutex};

use interloci_core::ld::Place;
use interloci_core::scan::{PairScan, Pairs, Scoring, Snp, Tally, Tiling};
use interloci_core::work::Planner;
use rand::RngExt;
use rand::rngs::ChaCha8Rng;

use crate::Result;
use crate::methods::focus::Focus;

/// Splits listed pairs into units. They are counted one by one, so large cohorts get fewer.
fn batches(pairs: &[[Snp; 2]]) -> std::slice::Chunks<'_, [Snp; 2]> {
    let samples = pairs.first().map_or(1, |[snp, _]| snp.counts.as_flattened().iter().sum::<u32>());
    pairs.chunks((4_000_000 / samples.max(1) as usize).clamp(8, 512))
}

/// Pairs to test, and how many they are once those that lie too close are left out.
#[derive(Clone)]
pub struct PairSet {
    pairs: Arc<PairLayout>,
    pub count: u64,
}

enum PairLayout {
    /// A tiling, and the SNPs of each of the two sets.
    Tiles(Tiling, [Vec<u32>; 2]),
    List(Vec<[Snp; 2]>),
}

impl PairSet {
    /// The pairs of `snps`, which are in the order of the input, that `focus` asks for. They
    /// are added to an empty `tiling`.
    pub fn new(snps: &[Snp], focus: &Focus, mut tiling: Tiling) -> Self {
        if let Some(pairs) = &focus.pairs {
            let found = pairs.iter().filter_map(|&pair| find(snps, pair));
            let apart = |[first, second]: &[Snp; 2]| {
                !Place::within(first.place, second.place, focus.min_distance - 1)
            };
            return Self::list(found.filter(apart).collect());
        }
        let having = |sets| -> Vec<_> {
            snps.iter().copied().filter(|snp| focus.membership(snp.variant) == sets).collect()
        };
        let [both, first, second] = [[true, true], [true, false], [false, true]].map(having);
        let [in_both, in_first, in_second] = [&both, &first, &second].map(|snps| snps.len() as u64);
        let all = in_both * in_both.saturating_sub(1) / 2
            + in_both * (in_first + in_second)
            + in_first * in_second;
        let sets =
            [&first, &second].map(|own| both.iter().chain(own).map(|snp| snp.variant).collect());
        if in_first + in_second > 0 {
            tiling =
                tiling.between(both.clone(), [&first[..], &second].concat()).between(first, second);
        }
        let pairs = Arc::new(PairLayout::Tiles(tiling.within(both), sets));
        Self { pairs, count: all - too_close(snps, focus) }
    }

    pub fn list(pairs: Vec<[Snp; 2]>) -> Self {
        Self { count: pairs.len() as u64, pairs: Arc::new(PairLayout::List(pairs)) }
    }

    /// About `size` of the pairs, drawn evenly with replacement; or all, if they are no more.
    pub fn sample(&self, snps: &[Snp], size: usize, rng: &mut ChaCha8Rng) -> Self {
        let sets = match &*self.pairs {
            PairLayout::List(pairs) if pairs.len() > size => {
                let draw = |_| pairs[rng.random_range(0..pairs.len() as u32) as usize];
                return Self::list((0..size).map(draw).collect());
            }
            PairLayout::Tiles(_, sets)
                if sets[0].len() as u64 * sets[1].len() as u64 > 2 * size as u64 =>
            {
                sets
            }
            PairLayout::List(_) | PairLayout::Tiles(..) => return self.clone(),
        };
        // A pair that can be drawn in both orders would come up twice as often as the others.
        let shared = sets[0].iter().zip(&sets[1]).take_while(|(a, b)| a == b).count();
        let draw = || {
            let places = sets.each_ref().map(|set| rng.random_range(0..set.len() as u32) as usize);
            let (first, second) = (sets[0][places[0]], sets[1][places[1]]);
            let is_wanted = places.iter().any(|&place| place >= shared) || first < second;
            is_wanted.then(|| find(snps, [first.min(second), first.max(second)]))?
        };
        Self::list(std::iter::repeat_with(draw).flatten().take(size).collect())
    }

    /// Tests every pair.
    pub async fn run(&self, planner: &Planner, label: String, scoring: Scoring) -> Result<Tally> {
        let scoring = Arc::new(scoring);
        self.repeat(planner, label, &[1.0], move |_| scoring.clone()).await
    }

    /// Tests every pair in several passes. `weights` are their costs relative to an ordinary pass.
    pub async fn repeat(
        &self,
        planner: &Planner,
        label: String,
        weights: &[f64],
        scoring: impl Fn(usize) -> Arc<Scoring> + Send + Sync + 'static,
    ) -> Result<Tally> {
        let costs: Vec<_> = match &*self.pairs {
            PairLayout::Tiles(tiling, _) => tiling.costs(),
            PairLayout::List(pairs) => batches(pairs).map(|some| 1e6 * some.len() as f64).collect(),
        };
        if costs.is_empty() {
            return Ok(scoring(0).empty_tally());
        }
        let (layout, per_pass, latest) = (self.pairs.clone(), costs.len(), Mutex::new(None));
        let unit = move |index: usize| {
            let (pass, at) = (index / per_pass, index % per_pass);
            let pairs = match &*layout {
                PairLayout::Tiles(tiling, _) => Pairs::Tile(tiling.tile(at)),
                PairLayout::List(pairs) => {
                    Pairs::List(batches(pairs).nth(at).unwrap_or_default().to_vec())
                }
            };
            // Units are mostly asked for in order, and all the passes' scorings may not fit in memory.
            let mut latest = latest.lock().expect("making a scoring does not panic");
            latest.take_if(|(made_for, _)| *made_for != pass);
            let mut scoring = latest.get_or_insert_with(|| (pass, scoring(pass))).1.clone();
            if let Pairs::Tile(tile) = &pairs {
                scoring = scoring.for_tile(tile);
            }
            PairScan { pairs, scoring }
        };
        let all = weights.iter().flat_map(|weight| costs.iter().map(move |cost| cost * weight));
        planner.run(label, all.collect(), unit).await
    }
}

/// Looks up a pair among SNPs that are in the order of the input.
pub fn find(snps: &[Snp], pair: [u32; 2]) -> Option<[Snp; 2]> {
    let [first, second] = pair.map(|at| snps.binary_search_by_key(&at, |snp| snp.variant).ok());
    Some([snps[first?], snps[second?]])
}

/// The number of the sets' pairs that lie closer than the focus allows.
fn too_close(snps: &[Snp], focus: &Focus) -> u64 {
    if focus.min_distance == 0 {
        return 0;
    }
    let sets = |snp: &Snp| {
        let [first, second] = focus.membership(snp.variant).map(usize::from);
        first << 1 | second
    };
    let mut placed: Vec<_> =
        snps.iter().filter(|snp| snp.place.is_some()).map(|snp| (snp.place, sets(snp))).collect();
    placed.order_by(Ord::cmp);
    // The SNPs just behind the current one, by their sets.
    let (mut behind, mut first, mut count) = ([0_u64; 4], 0, 0);
    for &(place, sets) in &placed {
        while !Place::within(placed[first].0, place, focus.min_distance - 1) {
            behind[placed[first].1] -= 1;
            first += 1;
        }
        let partners = (1..4).filter(|other| sets != 0 && sets | other == 3);
        count += partners.map(|other| behind[other]).sum::<u64>();
        behind[sets] += 1;
    }
    count
}
