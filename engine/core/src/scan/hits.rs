//! The best of the pairs that a scan scores, and counts of all the significant ones.

use crate::sort::Sort;
use std::cmp::Ordering;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::stats::{LnP, Pattern};

/// Which pairs of one test to count and keep.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct HitSelection {
    pub significant: LnP,
    /// The p-value that a pair must reach to be among the leading ones.
    pub leading: LnP,
    pub marginal_may_lead: bool,
    /// Whether linked pairs give way to others when there are too many significant ones.
    pub linked_give_way: bool,
    /// The limit on the number of significant pairs to keep.
    pub max_leading: usize,
    /// The number of pairs to keep though they are not significant.
    pub min_leading: usize,
    /// The user's limit on p for pairs to list, and the most of them to keep.
    pub requested: Option<(LnP, usize)>,
}

impl HitSelection {
    /// Whether marginal pairs, which one SNP explains, are counted but not kept.
    pub fn only_counts_marginal(&self) -> bool {
        !self.marginal_may_lead && self.requested.is_none()
    }

    /// The loosest of the limits.
    pub fn max_ln_p(&self) -> LnP {
        self.significant.max(self.leading).max(self.requested.map_or(LnP::ZERO, |(ln_p, _)| ln_p))
    }
}

/// A pair that a scan kept.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hit {
    /// The two variants, in input order.
    pub variants: [u32; 2],
    pub statistic: f64,
    pub ln_p: LnP,
    pub significant: bool,
    /// Whether one SNP explains the pair.
    pub marginal: bool,
    /// Whether the SNPs are close, or in LD in the scanned samples.
    pub linked: bool,
    /// Whether the pair was too weak to refit, and so has only its first test.
    pub provisional: bool,
}

impl Hit {
    /// Orders hits best first. The order is total, so the order of arrival cannot matter.
    pub fn rank(&self, other: &Self) -> Ordering {
        (self.ln_p.total_cmp(&other.ln_p))
            .then(other.statistic.total_cmp(&self.statistic))
            .then(self.variants.cmp(&other.variants))
    }
}

/// The best hits of any number, in bounded memory.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Best {
    hits: Vec<Hit>,
    /// The limit on significant hits. Other hits only make the list up to `fewest`.
    most: usize,
    fewest: usize,
    linked_give_way: bool,
    /// The number of hits offered.
    pub count: u64,
}

impl Best {
    fn new(most: usize, fewest: usize, linked_give_way: bool) -> Self {
        Self { hits: Vec::new(), most, fewest: fewest.min(most), linked_give_way, count: 0 }
    }

    fn push(&mut self, hit: Hit) {
        self.count += 1;
        self.hits.push(hit);
        if self.hits.len() > self.most.saturating_mul(2).max(1024) {
            self.trim();
        }
    }

    fn merge(&mut self, other: Self) {
        self.count += other.count;
        self.hits.extend(other.hits);
        self.trim();
    }

    fn trim(&mut self) {
        let significant = self.hits.iter().filter(|hit| hit.significant).count();
        let kept = significant.clamp(self.fewest, self.most);
        let class =
            |hit: &Hit| (!hit.significant, self.linked_give_way && hit.significant && hit.linked);
        let order = |a: &Hit, b: &Hit| class(a).cmp(&class(b)).then_with(|| a.rank(b));
        if kept < self.hits.len() {
            self.hits.select_nth_unstable_by(kept, order);
            self.hits.truncate(kept);
        }
    }

    pub fn into_sorted(mut self) -> Vec<Hit> {
        self.trim();
        self.hits.order_by(Hit::rank);
        self.hits
    }
}

/// How many pairs were significant.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct HitCounts {
    pub significant: u64,
    /// The significant pairs that one SNP explains.
    pub marginal: u64,
    /// The other significant pairs whose SNPs are close or in LD.
    pub linked: u64,
    /// The significant pairs that are not marginal, by class of pattern.
    pub classes: BTreeMap<Pattern, u64>,
}

impl HitCounts {
    /// Counts a significant pair.
    pub fn add(&mut self, hit: &Hit, pattern: Option<Pattern>) {
        self.significant += 1;
        self.marginal += u64::from(hit.marginal);
        self.linked += u64::from(hit.linked && !hit.marginal);
        if let Some(pattern) = pattern.filter(|_| !hit.marginal) {
            *self.classes.entry(pattern.class()).or_default() += 1;
        }
    }

    pub fn merge(&mut self, other: Self) {
        self.significant += other.significant;
        self.marginal += other.marginal;
        self.linked += other.linked;
        for (class, count) in other.classes {
            *self.classes.entry(class).or_default() += count;
        }
    }
}

/// What a scan, or a part of it, found with one test.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Hits {
    pub selection: HitSelection,
    pub counts: HitCounts,
    pub leading: Best,
    pub requested: Best,
}

impl Hits {
    pub fn new(selection: HitSelection) -> Self {
        let HitSelection { max_leading, min_leading, linked_give_way, requested, .. } = selection;
        let max_requested = requested.map_or(0, |(_, most)| most);
        Self {
            counts: HitCounts::default(),
            leading: Best::new(max_leading, min_leading, linked_give_way),
            requested: Best::new(max_requested, max_requested, false),
            selection,
        }
    }

    pub fn add(&mut self, hit: Hit, pattern: Option<Pattern>) {
        if hit.significant {
            self.counts.add(&hit, pattern);
        }
        let HitSelection { leading, marginal_may_lead, requested, .. } = self.selection;
        if (hit.significant || hit.ln_p <= leading) && (marginal_may_lead || !hit.marginal) {
            self.leading.push(hit);
        }
        if requested.is_some_and(|(ln_p, _)| hit.ln_p <= ln_p) {
            self.requested.push(hit);
        }
    }

    /// Drops what can no longer be among the best.
    pub fn compact(&mut self) {
        for best in [&mut self.leading, &mut self.requested] {
            best.trim();
            best.hits.shrink_to_fit();
        }
    }

    pub fn merge(&mut self, other: Self) {
        self.counts.merge(other.counts);
        self.leading.merge(other.leading);
        self.requested.merge(other.requested);
    }
}
