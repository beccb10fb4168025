//! Running a round: its SNPs are chosen, its pairs scanned and corrected for, and its hits checked.

use interloci_core::sort::Sort;
use std::sync::Arc;

use interloci_core::model::{Depth, TraitModel, Unevenness};
use interloci_core::scan::{ScoringConfig, Snp, Tiling};
use interloci_core::stats::Limit;
use interloci_core::study::Cohort;
use interloci_core::work::Estimate;

use super::pair_set::PairSet;
use super::round::{MIN_LISTED, Round, RoundRules, TestResult};
use super::search::PairSearch;
use super::threshold::Threshold;
use super::{checking, fdr, permutation};
use crate::Result;
use crate::methods::inflation::Inflation;
use crate::methods::null_model::NullModel;
use crate::methods::null_model::setting::STAGE;
use crate::methods::prepared::PreparedStudy;
use crate::options::{Correction, PairTest};

/// The fewest and the most pairs from which λ and the QQ plot are estimated.
const SAMPLED_PAIRS: [u32; 2] = [1000, 5000];
/// Each sampled pair is a pass over the samples, so a large cohort has fewer.
const SAMPLED_VISITS: u32 = 100_000_000;

impl Round {
    /// The first round: all samples, and all usable variants.
    pub async fn first(prepared: &PreparedStudy, rules: &RoundRules<'_>) -> Result<Self> {
        let variants = prepared.focus.among(&prepared.usable);
        Self::run(prepared, rules, 1, prepared.model.clone(), &variants).await
    }

    /// The round after this one, in fewer cases, controls and SNPs and at half the level.
    pub async fn next(
        &self,
        prepared: &PreparedStudy,
        rules: &RoundRules<'_>,
        cohort: Cohort,
        variants: &[u32],
    ) -> Result<Self> {
        let model = prepared.model_in(cohort).await?;
        Self::run(prepared, rules, self.number + 1, model.into(), variants).await
    }

    async fn run(
        prepared: &PreparedStudy,
        rules: &RoundRules<'_>,
        number: u32,
        model: Arc<NullModel>,
        variants: &[u32],
    ) -> Result<Self> {
        let singles = &model.singles;
        let varying: Vec<_> =
            variants.iter().copied().filter(|&at| singles[at as usize].varies()).collect();
        let level =
            rules.options.marginal_p.unwrap_or(rules.set_aside_level / varying.len() as f64);
        let (mut set_aside, scanned): (Vec<_>, Vec<_>) =
            varying.into_iter().partition(|&at| singles[at as usize].is_marginal(level));
        model.sort_by_p(&mut set_aside);

        let alpha = libm::ldexp(rules.options.alpha, 1 - number as i32);
        let (pairs, tests, overlap) = (0, Vec::new(), [0; 16]);
        let mut round = Self { number, alpha, model, set_aside, scanned, pairs, tests, overlap };
        // The tests that share a response share a pass.
        let shares_main =
            |test| Arc::ptr_eq(round.model.response_for(test), round.model.response());
        let (first, second): (Vec<_>, Vec<_>) =
            rules.tests.iter().partition(|&&test| shares_main(test));
        for tests in [first, second].iter().filter(|tests| !tests.is_empty()) {
            let search = round.search(prepared, rules, tests).await?;
            let (tested, overlap) = search.run(rules).await?;
            (round.pairs, round.overlap) = (search.pair_set.count, overlap);
            round.tests.extend(tested);
        }
        round.tests.order_by_key(|tested| rules.tests.iter().position(|&test| test == tested.test));
        checking::apply(prepared, rules, &mut round).await?;
        Ok(round)
    }

    /// Lays out the pairs for `tests`, which share a response.
    async fn search<'a>(
        &self,
        prepared: &'a PreparedStudy,
        rules: &RoundRules<'_>,
        tests: &'a [PairTest],
    ) -> Result<PairSearch<'a>> {
        let (response, ln_single) = (self.model.response_for(tests[0]).clone(), self.ln_single());
        // No single SNP can explain what is left once the large effects are fitted.
        let has_main_effects = Arc::ptr_eq(&response, self.model.response());
        let is_logistic = matches!(response.model, TraitModel::Logistic { .. });
        let mut levels = Vec::new();
        if is_logistic {
            let (response, cost) = (response.clone(), 50.0 * f64::from(response.cohort.size()));
            let unit = move |variants| Unevenness { response: response.clone(), variants };
            let planner = prepared.planner.in_steps();
            levels = planner.run_batches(STAGE, self.scanned.clone(), (512, cost), unit).await?;
        }
        let snp = |(at, &variant): (usize, &u32)| {
            let single = &self.model.singles[variant as usize];
            let significant_alone = has_main_effects && single.score.ln_p <= ln_single;
            // A main effect that is not fitted changes the weights of its genotypes too.
            let is_unfitted = is_logistic
                && significant_alone
                && tests.iter().any(|test| test.is_of_interaction());
            Snp {
                flipped: prepared.oriented(variant).1,
                significant_alone,
                unevenness: levels.get(at).map_or(0, |&level| level.max(is_unfitted.into())),
                place: prepared.positions.place(variant),
                ..Snp::new(variant, single)
            }
        };
        let snps: Vec<_> = self.scanned.iter().enumerate().map(snp).collect();
        let tiling = Tiling::new(response.cohort.size(), prepared.planner.shards());
        Ok(PairSearch {
            planner: &prepared.planner,
            round: self.number,
            alpha: self.alpha,
            tests,
            requested_p: rules.options.report_p.filter(|_| self.number == 1),
            response,
            pair_set: PairSet::new(&snps, &prepared.focus, tiling),
            snps,
            is_unselected: prepared.focus.is_everything(),
            config: ScoringConfig {
                statistic: prepared.setting.statistic,
                depth: Depth::Refit,
                gain: Limit::new(ln_single),
                positions_used: prepared.positions.are_used(),
                min_distance: prepared.focus.min_distance,
            },
        })
    }
}

impl PairSearch<'_> {
    /// What each test finds, and how their significant pairs overlap.
    async fn run(&self, rules: &RoundRules<'_>) -> Result<(Vec<TestResult>, [u64; 16])> {
        let options = rules.options;
        let visits = SAMPLED_VISITS / self.response.cohort.size().max(1);
        let size = visits.clamp(SAMPLED_PAIRS[0], SAMPLED_PAIRS[1]) as usize;
        let samples = self.sampled_p_values(size, options.seed).await?;
        let passes = match options.correction {
            Correction::Bonferroni => 1.0,
            Correction::Fdr => 3.0,
            Correction::Permutation => {
                2.0 + permutation::passes(self, options.search_permutations()).iter().sum::<f64>()
            }
        };
        self.planner.set_estimate(Estimate {
            pairs: Some(self.pair_set.count),
            at_most: (!rules.goes_on).then_some(passes),
        });
        let mut bonferroni =
            Threshold::bonferroni(self.alpha, self.pair_set.count, self.response.needs_refit());
        let thresholds = match options.correction {
            Correction::Fdr if fdr::sample_size(self) > size => {
                let larger = self.sampled_p_values(fdr::sample_size(self), options.seed).await?;
                fdr::thresholds(self, &larger).await?
            }
            Correction::Fdr => fdr::thresholds(self, &samples).await?,
            Correction::Permutation if self.pair_set.count > 0 => {
                bonferroni.candidate = permutation::candidate(self);
                let first = vec![bonferroni; self.tests.len()];
                let (observed, _) = self.collect(rules, first, MIN_LISTED).await?;
                permutation::thresholds(self, &observed, options).await?
            }
            Correction::Bonferroni | Correction::Permutation => vec![bonferroni; self.tests.len()],
        };
        let fewest = match (self.round, self.requested_p) {
            (1, None) => MIN_LISTED.min(options.top as usize),
            // The best pair gives the study its p-value, whatever is listed.
            (1, Some(_)) => 1,
            _ => 0,
        };
        let (mut tests, overlap) = self.collect(rules, thresholds, fewest).await?;
        // A compositional p-value is corrected for its splits, so it is not meant to be uniform.
        for (tested, sample) in tests.iter_mut().zip(samples) {
            if self.is_unselected && tested.test != PairTest::Compositional {
                tested.inflation = Inflation::of(&sample, self.snps.len());
            }
        }
        Ok((tests, overlap))
    }
}
