//! Which SNPs are near by their positions. They are also near if they are linked, but r² alone
//! misses the neighbours of an untyped causal SNP.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::measures::r2;
use crate::study::{GenotypeSource, Study, chromosome_key};

/// Positions are taken to be made up if adjacent SNPs' mean r² is below this.
const MIN_ADJACENT_R2: f64 = 0.05;
/// The mean is taken over at most this many adjacent pairs, evenly spread.
const ADJACENT_PAIRS: usize = 1000;

pub struct Positions {
    /// Each variant's place, if the input gives one.
    places: Vec<Option<Place>>,
    are_used: bool,
}

impl Positions {
    pub fn of(study: &Study, usable: &[u32]) -> Self {
        let mut numbers = BTreeMap::new();
        let places = study.variants.iter().map(|variant| {
            let (name, next) = (chromosome_key(&variant.chromosome), numbers.len() as u32);
            let known = variant.position > 0 && name != "0" && name != ".";
            known.then(|| Place(*numbers.entry(name).or_insert(next), variant.position))
        });
        let positions = Self { places: places.collect(), are_used: true };

        let ordered = positions.in_order(usable);
        let adjacent: Vec<_> =
            ordered.windows(2).filter(|pair| pair[0].0.0 == pair[1].0.0).collect();
        let sampled = adjacent.iter().step_by(adjacent.len().div_ceil(ADJACENT_PAIRS).max(1));
        let count = sampled.len() as f64;
        let sum: f64 = sampled
            .map(|pair| {
                let [first, second] = [0, 1].map(|at| study.genotypes.calls(pair[at].1));
                r2(&study.cohort.count_pair(first, second).pooled())
            })
            .sum();
        Self { are_used: sum > MIN_ADJACENT_R2 * count, ..positions }
    }

    pub fn are_used(&self) -> bool {
        self.are_used
    }

    pub fn are_near(&self, [first, second]: [u32; 2]) -> bool {
        self.are_used && Place::within(self.place(first), self.place(second), Place::NEAR_BASES)
    }

    /// Each of `variants` with the next of them along the genome, where that is near. Any two
    /// near variants are joined by a chain of these.
    pub fn chain(&self, variants: &[u32]) -> Vec<[u32; 2]> {
        let ordered = self.in_order(variants);
        let near = ordered.windows(2).filter(|pair| within_reach(pair[0].0, pair[1].0));
        near.map(|pair| [pair[0].1, pair[1].1]).collect()
    }

    /// Those of `candidates` that are near one of `anchors`.
    pub fn near_any(&self, anchors: &[u32], candidates: &[u32]) -> Vec<u32> {
        let anchors = self.in_order(anchors);
        let is_near = |place: Place| {
            let after = anchors.partition_point(|anchor| anchor.0 < place);
            anchors[after.saturating_sub(1)..]
                .iter()
                .take(2)
                .any(|anchor| within_reach(anchor.0, place))
        };
        candidates
            .iter()
            .copied()
            .filter(|&variant| self.place(variant).is_some_and(is_near))
            .collect()
    }

    /// Where the input puts a variant, whether or not that is believed.
    pub fn place(&self, variant: u32) -> Option<Place> {
        self.places[variant as usize]
    }

    fn in_order(&self, variants: &[u32]) -> Vec<(Place, u32)> {
        let mut placed: Vec<_> = variants
            .iter()
            .filter(|_| self.are_used)
            .filter_map(|&variant| Some((self.place(variant)?, variant)))
            .collect();
        placed.sort_unstable();
        placed
    }
}

fn within_reach(a: Place, b: Place) -> bool {
    Place::within(Some(a), Some(b), Place::NEAR_BASES)
}

/// Where a variant is: a number for its chromosome, and its position.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Place(pub u32, pub i64);

impl Place {
    /// SNPs within this many bases are near, whatever their r².
    pub const NEAR_BASES: i64 = 5_000_000;

    /// Whether both places are known, on one chromosome, and at most `bases` apart.
    pub fn within(first: Option<Self>, second: Option<Self>, bases: i64) -> bool {
        first.zip(second).is_some_and(|(a, b)| a.0 == b.0 && (a.1 - b.1).abs() <= bases)
    }
}

/// SNPs are linked above this r².
pub const LINKED_R2: f64 = 0.2;
