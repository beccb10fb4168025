//! One search of all pairs, in some samples and some SNPs, with one test or several.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::checking;
use super::correction::Threshold;
use super::diagnostics::Inflation;
use super::null_model::{self, NullModel};
use super::search::Search;
use super::survey::Survey;
use super::sweep::Sweep;
use crate::Result;
use crate::model::checks::Checked;
use crate::model::pair::Depth;
use crate::model::response::{Model, Response};
use crate::model::weights::Unevenness;
use crate::options::{PairOptions, PairTest};
use crate::scan::hits::{Counts, Hit};
use crate::scan::scoring::Judging;
use crate::scan::tile::{Snp, Tiling};
use crate::stats::Limit;
use crate::study::Cohort;

/// A report lists this many pairs even if they are not significant.
pub const FEWEST_LISTED: usize = 100;

/// What a method asks of each of its rounds.
pub struct RoundRules<'a> {
    pub tests: &'a [PairTest],
    pub options: &'a PairOptions,
    /// Without `--marginal-p`, SNPs are set aside at this level after Bonferroni's correction.
    pub set_aside_level: f64,
    pub marginal_may_lead: bool,
    /// Whether the significant pairs are grouped into causes, of which a haplotype can be one.
    pub makes_groups: bool,
    pub most_leading: usize,
    /// Whether a finding leads to another round.
    pub goes_on: bool,
}

pub struct Round {
    /// From 1.
    pub number: u32,
    pub alpha: f64,
    /// In this round's samples.
    pub model: Arc<NullModel>,
    /// The strongest first.
    pub set_aside: Vec<u32>,
    /// In ascending order.
    pub scanned: Vec<u32>,
    pub pairs: u64,
    pub tests: Vec<Tested>,
    /// The significant pairs that are not marginal, by the set of `tests` that found them.
    pub overlap: [u64; 16],
}

/// What one test found in a round.
pub struct Tested {
    pub test: PairTest,
    pub threshold: Threshold,
    pub counts: Counts,
    /// The significant pairs, best first; in the first round, made up to [`FEWEST_LISTED`].
    pub leading: Vec<Hit>,
    /// The pairs that `--report-p` asks for, best first, and their number before any cut.
    pub requested: (Vec<Hit>, u64),
    pub inflation: Option<Inflation>,
    /// What the checks left of each pair that was significant before them, if there are checks.
    pub checked: Option<BTreeMap<[u32; 2], Checked>>,
    /// The significant pairs that were too many to check.
    pub unchecked: u64,
    /// The pairs that a check took away.
    pub rejected: u64,
}

impl Tested {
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

    /// Whether a pair's verdict lets it count as a finding, if it is significant.
    pub fn may_be_finding(&self, hit: &Hit, rules: &RoundRules) -> bool {
        (rules.marginal_may_lead || !hit.marginal)
            && (rules.makes_groups || !hit.linked)
            && !self.is_only_of_scale(hit)
            && !self.is_unchecked(hit)
    }

    /// The number of significant pairs that are not linked, and whose interaction is one of scale.
    pub fn of_scale(&self) -> u64 {
        self.leading
            .iter()
            .filter(|hit| hit.significant && !hit.linked && self.is_only_of_scale(hit))
            .count() as u64
    }
}

impl Round {
    /// The first round: all samples, and all usable variants.
    pub async fn first(survey: &Survey, rules: &RoundRules<'_>) -> Result<Self> {
        let variants = survey.focus.among(&survey.usable);
        Self::run(survey, rules, 1, survey.model.clone(), &variants).await
    }

    /// The round after this one, in fewer cases, controls and SNPs and at half the level.
    pub async fn next(
        &self,
        survey: &Survey,
        rules: &RoundRules<'_>,
        cohort: Cohort,
        variants: &[u32],
    ) -> Result<Self> {
        let model = survey.model_in(cohort).await?;
        Self::run(survey, rules, self.number + 1, model.into(), variants).await
    }

    async fn run(
        survey: &Survey,
        rules: &RoundRules<'_>,
        number: u32,
        model: Arc<NullModel>,
        variants: &[u32],
    ) -> Result<Self> {
        let singles = model.singles.clone();
        let ln_p = |variant: u32| singles[variant as usize].score.ln_p;
        let varying: Vec<_> =
            variants.iter().copied().filter(|&at| singles[at as usize].varies()).collect();
        let ln_cut_off = libm::log(
            rules.options.marginal_p.unwrap_or(rules.set_aside_level / varying.len() as f64),
        );
        let (mut set_aside, scanned): (Vec<_>, Vec<_>) =
            varying.into_iter().partition(|&at| ln_p(at) <= ln_cut_off);
        set_aside.sort_by(|&a, &b| ln_p(a).total_cmp(&ln_p(b)));

        let alpha = libm::ldexp(rules.options.alpha, 1 - number as i32);
        let (tests, overlap) = (Vec::new(), [0; 16]);
        let mut round = Self {
            number,
            alpha,
            model: model.clone(),
            set_aside,
            scanned,
            pairs: 0,
            tests,
            overlap,
        };
        // The tests that share a response share a pass.
        let (first, second): (Vec<_>, Vec<_>) = rules
            .tests
            .iter()
            .partition(|&&test| Arc::ptr_eq(model.response_for(test), model.response()));
        for tests in [first, second].iter().filter(|tests| !tests.is_empty()) {
            let search = round.search(survey, rules, tests).await?;
            let (tested, overlap) = search.run(rules).await?;
            (round.pairs, round.overlap) = (search.sweep.count, overlap);
            round.tests.extend(tested);
        }
        round.tests.sort_by_key(|tested| rules.tests.iter().position(|&test| test == tested.test));
        checking::apply(survey, rules, &mut round).await?;
        Ok(round)
    }

    /// Lays out the pairs for `tests`, which share a response.
    async fn search<'a>(
        &self,
        survey: &'a Survey,
        rules: &RoundRules<'_>,
        tests: &'a [PairTest],
    ) -> Result<Search<'a>> {
        let (response, ln_single) = (self.model.response_for(tests[0]).clone(), self.ln_single());
        // No single SNP can explain what is left once the large effects are fitted.
        let has_main_effects = Arc::ptr_eq(&response, self.model.response());
        let is_logistic = matches!(response.model, Model::Logistic { .. });
        let levels =
            if is_logistic { self.unevenness(survey, &response).await? } else { Vec::new() };
        let snp = |(at, &variant): (usize, &u32)| {
            let single = &self.model.singles[variant as usize];
            let significant_alone = has_main_effects && single.score.ln_p <= ln_single;
            // A main effect that is not fitted changes the weights of its genotypes too.
            let is_unfitted = is_logistic
                && significant_alone
                && tests.iter().any(|test| test.is_of_interaction());
            Snp {
                flipped: survey.counted_allele(variant).0 == 1,
                significant_alone,
                unevenness: levels.get(at).map_or(0, |&level| level.max(is_unfitted.into())),
                place: survey.positions.place(variant),
                ..Snp::new(variant, single)
            }
        };
        let snps: Vec<_> = self.scanned.iter().enumerate().map(snp).collect();
        let tiling = Tiling::new(response.cohort.size(), survey.planner.shards());
        Ok(Search {
            planner: &survey.planner,
            round: self.number,
            alpha: self.alpha,
            tests,
            requested_p: rules.options.report_p.filter(|_| self.number == 1),
            response,
            sweep: Sweep::new(&snps, &survey.focus, tiling),
            snps,
            is_unselected: survey.focus.is_everything(),
            judging: Judging {
                rule: survey.rule,
                depth: Depth::Full,
                gain: Limit::new(ln_single),
                positions_used: survey.positions.are_used(),
                least_distance: survey.focus.least_distance,
            },
        })
    }

    async fn unevenness(&self, survey: &Survey, response: &Arc<Response>) -> Result<Vec<u8>> {
        const PER_UNIT: usize = 512;
        let (response, variants) = (response.clone(), self.scanned.clone());
        let costs = variants
            .chunks(PER_UNIT)
            .map(|some| 50.0 * some.len() as f64 * f64::from(response.cohort.size()))
            .collect();
        let unit = move |at: usize| Unevenness {
            response: response.clone(),
            variants: variants[at * PER_UNIT..].iter().take(PER_UNIT).copied().collect(),
        };
        survey.planner.in_steps().run(null_model::STAGE.into(), costs, unit).await
    }

    /// The logarithm of the p-value at which a SNP is significant alone.
    pub fn ln_single(&self) -> f64 {
        libm::log(self.alpha / self.scanned.len().max(1) as f64)
    }

    /// The logarithm of the p-value at which an interaction is significant.
    pub fn ln_interaction(&self) -> f64 {
        libm::log(self.alpha / self.pairs as f64)
    }

    /// The logarithm of a p-value corrected for all pairs and for the round.
    pub fn ln_adjusted(&self, tested: &Tested, ln_p: f64) -> f64 {
        (tested.threshold.adjust(ln_p) + f64::from(self.number - 1) * std::f64::consts::LN_2)
            .min(0.0)
    }

    /// The logarithm of the corrected p-value of the best pair that may be a finding.
    pub fn ln_best(&self, tested: &Tested, rules: &RoundRules) -> f64 {
        let hits = tested
            .leading
            .iter()
            .chain(&tested.requested.0)
            .filter(|hit| tested.may_be_finding(hit, rules));
        hits.map(|hit| hit.ln_p).reduce(f64::min).map_or(0.0, |ln_p| self.ln_adjusted(tested, ln_p))
    }
}
