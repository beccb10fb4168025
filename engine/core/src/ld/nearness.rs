//! Which SNPs are near by their positions. SNPs in LD count as near too, but r² alone misses the
//! neighbours of an untyped causal SNP.

use crate::sort::Sort;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::measures::r2;
use crate::study::{GenotypeSource, Study, chromosome_key};

/// Positions are taken to be made up if adjacent SNPs' mean r² is below this.
const MIN_ADJACENT_R2: f64 = 0.05;
/// The most adjacent pairs, evenly spread, that the mean r² is taken over.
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
        let adjacent: Vec<_> = ordered.array_windows().filter(|[a, b]| a.0.0 == b.0.0).collect();
        let sampled = adjacent.iter().step_by(adjacent.len().div_ceil(ADJACENT_PAIRS).max(1));
        let (count, calls) = (sampled.len() as f64, |variant| study.genotypes.calls(variant));
        let tables = sampled.map(|[a, b]| study.cohort.count_pair(calls(a.1), calls(b.1)));
        let sum: f64 = tables.map(|table| r2(&table.pooled())).sum();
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
        let near = ordered.array_windows().filter(|[a, b]| a.0.is_near(b.0));
        near.map(|[a, b]| [a.1, b.1]).collect()
    }

    /// Those of `candidates` that are near one of `anchors`.
    pub fn near_any(&self, anchors: &[u32], candidates: &[u32]) -> Vec<u32> {
        let anchors = self.in_order(anchors);
        let is_near = |place: Place| {
            let after = anchors.partition_point(|anchor| anchor.0 < place);
            anchors[after.saturating_sub(1)..].iter().take(2).any(|anchor| anchor.0.is_near(place))
        };
        candidates.iter().copied().filter(|&at| self.place(at).is_some_and(is_near)).collect()
    }

    /// Where the input puts a variant, whether or not that is believed.
    pub fn place(&self, variant: u32) -> Option<Place> {
        self.places[variant as usize]
    }

    fn in_order(&self, variants: &[u32]) -> Vec<(Place, u32)> {
        let used = variants.iter().filter(|_| self.are_used);
        let mut placed: Vec<_> = used.filter_map(|&at| Some((self.place(at)?, at))).collect();
        placed.order_by(Ord::cmp);
        placed
    }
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

    fn is_near(self, other: Self) -> bool {
        Self::within(Some(self), Some(other), Self::NEAR_BASES)
    }
}

/// The r² above which two SNPs count as in LD.
pub const LINKED_R2: f64 = 0.2;
