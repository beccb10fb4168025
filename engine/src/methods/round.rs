//! One search of all pairs, in some samples and some SNPs, with one test or several.

use std::sync::Arc;

use super::correction::Threshold;
use super::diagnostics::Inflation;
use super::search::Search;
use super::survey::Survey;
use super::sweep::Sweep;
use crate::Result;
use crate::options::{PairOptions, PairTest};
use crate::scan::census::Single;
use crate::scan::hits::{Counts, Hit};
use crate::scan::pair::Depth;
use crate::scan::response::Response;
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
    pub linked_give_way: bool,
    pub most_leading: usize,
    /// Whether a finding leads to another round.
    pub goes_on: bool,
}

pub struct Round {
    /// From 1.
    pub number: u32,
    pub alpha: f64,
    pub response: Arc<Response>,
    /// Of every variant, in this round's samples.
    pub singles: Arc<Vec<Single>>,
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
}

impl Round {
    /// The first round: all samples, and all usable variants.
    pub async fn first(survey: &Survey, rules: &RoundRules<'_>) -> Result<Self> {
        let variants = survey.focus.among(&survey.usable);
        Self::run(survey, rules, 1, survey.response.clone(), survey.singles.clone(), &variants)
            .await
    }

    /// The round after this one, in fewer cases, controls and SNPs and at half the level.
    pub async fn next(
        &self,
        survey: &Survey,
        rules: &RoundRules<'_>,
        cohort: Cohort,
        variants: &[u32],
    ) -> Result<Self> {
        let response =
            Arc::new(Response::binary(Arc::new(cohort), self.response.regressors.clone()));
        let singles = survey.singles_in(&response).await?;
        Self::run(survey, rules, self.number + 1, response, singles, variants).await
    }

    async fn run(
        survey: &Survey,
        rules: &RoundRules<'_>,
        number: u32,
        response: Arc<Response>,
        singles: Arc<Vec<Single>>,
        variants: &[u32],
    ) -> Result<Self> {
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
        let ln_single = libm::log(alpha / scanned.len().max(1) as f64);
        let snp = |&variant: &u32| Snp {
            flipped: survey.counted_allele(variant).0 == 1,
            significant_alone: ln_p(variant) <= ln_single,
            place: survey.positions.place(variant),
            ..Snp::new(variant, &singles[variant as usize])
        };
        let snps: Vec<_> = scanned.iter().map(snp).collect();
        let search = Search {
            planner: &survey.planner,
            round: number,
            alpha,
            tests: rules.tests,
            requested_p: rules.options.report_p.filter(|_| number == 1),
            response: &response,
            sweep: Sweep::new(
                &snps,
                &survey.focus,
                Tiling::new(response.cohort.size(), survey.planner.shards()),
            ),
            snps,
            is_unselected: survey.focus.is_everything(),
            judging: Judging {
                rule: survey.rule,
                depth: Depth::Full,
                gain: Limit::new(ln_single),
                positions_used: survey.positions.are_used(),
                least_distance: survey.focus.least_distance,
            },
        };
        let (tests, overlap) = search.run(rules).await?;
        let pairs = search.sweep.count;
        Ok(Self { number, alpha, response, singles, set_aside, scanned, pairs, tests, overlap })
    }

    /// The logarithm of a p-value corrected for all pairs and for the round.
    pub fn ln_adjusted(&self, tested: &Tested, ln_p: f64) -> f64 {
        (tested.threshold.adjust(ln_p) + f64::from(self.number - 1) * std::f64::consts::LN_2)
            .min(0.0)
    }

    /// The logarithm of the best leading pair's corrected p-value.
    pub fn ln_best(&self, tested: &Tested) -> f64 {
        tested.leading.first().map_or(0.0, |hit| self.ln_adjusted(tested, hit.ln_p))
    }
}
