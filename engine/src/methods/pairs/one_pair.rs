//! `pair`: every test of one pair, and every risk pattern.

use interloci_core::sort::Sort;
use std::sync::Arc;

use interloci_core::model::{Depth, PairData};
use interloci_core::stats::Split;
use interloci_core::study::{GenotypeSource, Study};
use interloci_core::work::Planner;

use super::findings::Findings;
use super::listed_pair::{PatternTest, RiskPattern};
use super::scan;
use crate::methods::focus::Focus;
use crate::options::{OnePairOptions, PairTest};
use crate::{Error, Result};

pub async fn run(study: Arc<Study>, options: OnePairOptions, planner: Planner) -> Result<Findings> {
    let focus = Focus::on_pair([&options.snp1, &options.snp2], &study)?;
    let shared = options.pair_options();
    let prepared = scan::prepared(study, &shared, options.transform, focus, planner).await?;
    let variants = prepared.focus.pairs.iter().flatten().next().copied().unwrap_or_default();
    if let Some(&unusable) = variants.iter().find(|at| prepared.usable.binary_search(at).is_err()) {
        let name = prepared.name(unusable);
        return Err(Error::Study(format!(
            "{name} cannot be tested: it is not autosomal, or all samples have one genotype"
        )));
    }
    let is_binary = !prepared.model.response().is_quantitative();
    let mut tests = PairTest::ALL.to_vec();
    tests.retain(|&test| is_binary || test != PairTest::Compositional);
    let mut findings = scan::scan(&prepared, &tests, &shared).await?;
    if is_binary {
        let snps = variants.map(|at| (prepared.study.genotypes.calls(at), prepared.oriented(at).1));
        let pair = PairData::new(prepared.model.response(), prepared.setting.statistic, snps, None);
        let test = |split: Split| {
            let score = pair.score_split(&split, Depth::Refit);
            let pearson = score.pearson_and_deviance.unwrap_or_default()[0];
            let (p, log10p) = (score.ln_p.p(), score.ln_p.log10p());
            let risk = RiskPattern::new(&split, &score);
            PatternTest { risk, stat: score.statistic, pearson, p, log10p }
        };
        findings.patterns = Split::all(&pair.table.cells()).into_iter().map(test).collect();
        findings.patterns.order_by(|a, b| b.stat.total_cmp(&a.stat));
    }
    Ok(findings)
}
