//! One search of all pairs, in some samples and some SNPs, with one test or several.

use std::collections::BTreeMap;
use std::sync::Arc;

use interloci_core::model::{Checked, Response};
use interloci_core::scan::{Hit, HitCounts};
use interloci_core::stats::LnP;
use interloci_core::study::Cohort;

use super::threshold::Threshold;
use crate::methods::inflation::Inflation;
use crate::methods::null_model::NullModel;
use crate::options::{PairOptions, PairTest};

/// A report lists this many pairs even if they are not significant.
pub const MIN_LISTED: usize = 100;

/// What a method asks of each of its rounds.
pub struct RoundRules<'a> {
    pub tests: &'a [PairTest],
    pub options: &'a PairOptions,
    /// Without `--marginal-p`, SNPs are set aside at this level after Bonferroni's correction.
    pub set_aside_level: f64,
    pub marginal_may_lead: bool,
    /// Whether the significant pairs are grouped into causes, of which a haplotype can be one.
    pub makes_groups: bool,
    pub max_leading: usize,
    /// Whether a finding leads to another round.
    pub goes_on: bool,
}

pub struct Round {
    /// The round's number, from 1.
    pub number: u32,
    pub alpha: f64,
    /// The null model in this round's samples.
    pub model: Arc<NullModel>,
    /// The SNPs set aside, the strongest first.
    pub set_aside: Vec<u32>,
    /// The SNPs scanned, in ascending order.
    pub scanned: Vec<u32>,
    pub pairs: u64,
    pub tests: Vec<TestResult>,
    /// The significant pairs that are not marginal, by the set of `tests` that found them.
    pub overlap: [u64; 16],
}

/// What one test found in a round.
pub struct TestResult {
    pub test: PairTest,
    pub threshold: Threshold,
    pub counts: HitCounts,
    /// The significant pairs, best first; in the first round, made up to [`MIN_LISTED`].
    pub leading: Vec<Hit>,
    /// The pairs that `--report-p` asks for, best first.
    pub requested: Vec<Hit>,
    /// The number of requested pairs before any cut.
    pub requested_count: u64,
    pub inflation: Option<Inflation>,
    /// What the checks left of each pair that was significant before them, if there are checks.
    pub checked: Option<BTreeMap<[u32; 2], Checked>>,
    /// The significant pairs that were too many to check.
    pub unchecked: u64,
    /// The pairs that a check took away.
    pub rejected: u64,
}

impl TestResult {
    pub fn outcome(&self, hit: &Hit) -> Option<&Checked> {
        self.checked.as_ref()?.get(&hit.variants)
    }

    pub fn is_unchecked(&self, hit: &Hit) -> bool {
        self.checked.is_some() && hit.significant && !hit.marginal && self.outcome(hit).is_none()
    }

    /// Whether all that this test claims of a pair is an interaction that the ranks do not have.
    fn is_only_of_scale(&self, hit: &Hit) -> bool {
        self.test.is_of_interaction()
            && self.outcome(hit).is_some_and(|outcome| outcome.depends_on_scale)
    }

    /// The hits whose verdict lets them count as findings, if they are significant.
    pub fn eligible(&self, rules: &RoundRules) -> impl Iterator<Item = &Hit> {
        self.leading.iter().chain(&self.requested).filter(|hit| {
            (rules.marginal_may_lead || !hit.marginal)
                && (rules.makes_groups || !hit.linked)
                && !self.is_only_of_scale(hit)
                && !self.is_unchecked(hit)
        })
    }

    /// The number of significant pairs that are not linked, and whose interaction is one of scale.
    pub fn of_scale(&self) -> u64 {
        let standing = self.leading.iter().filter(|hit| hit.significant && !hit.linked);
        standing.filter(|hit| self.is_only_of_scale(hit)).count() as u64
    }
}

impl Round {
    pub fn cohort(&self) -> &Arc<Cohort> {
        &self.model.response().cohort
    }

    /// The p-value at which a SNP is significant alone.
    pub fn ln_single(&self) -> LnP {
        LnP::of(self.alpha / self.scanned.len().max(1) as f64)
    }

    /// The p-value at which an interaction is significant.
    pub fn ln_interaction(&self) -> LnP {
        LnP::of(self.alpha / self.pairs as f64)
    }

    /// A p-value corrected for all pairs and for the round.
    pub fn ln_adjusted(&self, tested: &TestResult, ln_p: LnP) -> LnP {
        let halvings = f64::from(self.number - 1) * std::f64::consts::LN_2;
        LnP(tested.threshold.adjust(ln_p).0 + halvings).min(LnP::ONE)
    }

    /// The corrected p-value of the best pair that may be a finding.
    pub fn ln_best(&self, tested: &TestResult, rules: &RoundRules) -> LnP {
        let best = tested.eligible(rules).map(|hit| hit.ln_p).reduce(LnP::min);
        best.map_or(LnP::ONE, |ln_p| self.ln_adjusted(tested, ln_p))
    }
}

/// The most pairs that are checked for each test. Each takes some hundred passes over the samples,
/// and a logistic refit several times as many.
pub fn max_checked(response: &Response) -> usize {
    let visits = if response.is_quantitative() { 50_000_000 } else { 10_000_000 };
    (visits / response.cohort.size().max(1) as usize).clamp(200, 20_000)
}
