//! `pair`: every test of one pair, and every risk pattern.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::findings::{Findings, log10p};
use super::focus::Focus;
use super::listed_pair::RiskPattern;
use super::pair_scan;
use crate::model::pair::{Depth, PairData};
use crate::options::{OnePairOptions, PairTest};
use crate::stats::Split;
use crate::study::{GenotypeSource, Study};
use crate::work::Planner;
use crate::{Error, Result};

/// One way to split a pair's genotypes into high and low risk, and its test.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct PatternTest {
    /// The split.
    #[serde(flatten)]
    pub risk: RiskPattern,
    /// The statistic that `p` was computed from, on 1 df.
    pub stat: f64,
    /// Pearson's statistic.
    pub pearson: f64,
    /// The p-value, not corrected for the other patterns.
    pub p: f64,
    /// −log₁₀ of `p`.
    pub log10p: f64,
}

pub async fn run(study: Arc<Study>, options: OnePairOptions, planner: Planner) -> Result<Findings> {
    let (focus, shared) =
        (Focus::on_pair([&options.snp1, &options.snp2], &study)?, options.pair_options());
    let survey = pair_scan::survey(study, &shared, options.transform, focus, planner).await?;
    let variants = survey.focus.pairs.iter().flatten().next().copied().unwrap_or_default();
    if let Some(&unusable) =
        variants.iter().find(|variant| survey.usable.binary_search(variant).is_err())
    {
        let name = survey.name(unusable);
        return Err(Error::Study(format!(
            "{name} cannot be tested: it is not autosomal, or all samples have one genotype"
        )));
    }
    let is_binary = !survey.model.response().is_quantitative();
    let tests: Vec<_> = PairTest::ALL
        .into_iter()
        .filter(|&test| is_binary || test != PairTest::Compositional)
        .collect();
    let mut findings = pair_scan::scan(&survey, &tests, &shared).await?;
    if is_binary {
        let snps = variants.map(|variant| {
            (survey.study.genotypes.calls(variant), survey.counted_allele(variant).0 == 1)
        });
        let pair = PairData::new(survey.model.response(), survey.rule, snps, None);
        let test = |split: Split| {
            let score = pair.score_split(&split, Depth::Full);
            let pearson = score.pearson_and_deviance.unwrap_or_default()[0];
            let (p, log10p) = (libm::exp(score.ln_p), log10p(score.ln_p));
            PatternTest {
                risk: RiskPattern::new(&split, &score),
                stat: score.statistic,
                pearson,
                p,
                log10p,
            }
        };
        findings.patterns = Split::all(&pair.table.cells()).into_iter().map(test).collect();
        findings.patterns.sort_by(|a, b| b.stat.total_cmp(&a.stat));
    }
    Ok(findings)
}
