//! `scan`: some tests of every pair.

use interloci_core::sort::Sort;
use std::sync::Arc;

use interloci_core::error::require;
use interloci_core::scan::Hit;
use interloci_core::stats::{LnP, Statistic};
use interloci_core::study::{Study, Trait};
use interloci_core::work::Planner;

use super::findings::Findings;
use super::listing::{self, ListedHit};
use super::round::{Round, RoundRules};
use crate::methods::focus::Focus;
use crate::methods::null_model::setting::FitSettings;
use crate::methods::prepared::PreparedStudy;
use crate::options::{PairOptions, PairTest, Rules, ScanOptions, Transform};
use crate::{Error, Result};

pub async fn run(
    study: Arc<Study>,
    options: ScanOptions,
    focus: Focus,
    planner: Planner,
) -> Result<Findings> {
    require(
        matches!(study.phenotype.values, Trait::Binary(_))
            || !options.test.contains(&PairTest::Compositional),
        "--test compositional needs a case/control trait, and this one is quantitative",
    )?;
    let prepared = prepared(study, &options.pairs, options.transform, focus, planner).await?;
    scan(&prepared, &options.test, &options.pairs).await
}

pub(super) async fn prepared(
    study: Arc<Study>,
    options: &PairOptions,
    transform: Transform,
    focus: Focus,
    planner: Planner,
) -> Result<PreparedStudy> {
    let statistic = match options.rules {
        Rules::Default => Statistic::Smaller,
        Rules::Published => Statistic::Deviance,
    };
    PreparedStudy::new(FitSettings::new(study, planner, options, statistic, transform), focus).await
}

pub(super) async fn scan(
    prepared: &PreparedStudy,
    tests: &[PairTest],
    options: &PairOptions,
) -> Result<Findings> {
    // Pairs that were named are all of interest.
    let report_p = options.report_p.or(prepared.focus.pairs.as_ref().and(Some(1.0)));
    let options = &PairOptions { report_p, ..options.clone() };
    let max_leading = options.top as usize;
    let rules = RoundRules {
        tests,
        options,
        set_aside_level: 0.0,
        marginal_may_lead: false,
        makes_groups: false,
        max_leading,
        goes_on: false,
    };
    let rounds = [Round::first(prepared, &rules).await?];
    let round = &rounds[0];
    if round.pairs == 0 && round.set_aside.is_empty() {
        return Err(Error::Study("no pair is left to test: a SNP must be autosomal and vary, and its pair be far enough apart".into()));
    }

    let (mut entries, mut pairs_to_list) = (Vec::new(), 0);
    for tested in &round.tests {
        let unexplained = tested.counts.significant - tested.counts.marginal;
        let listed = tested.leading.len().min(max_leading) as u64;
        let (hits, count) = match report_p {
            Some(_) => (tested.requested.clone(), tested.requested_count),
            None => (best(&tested.leading, max_leading), unexplained.max(listed)),
        };
        entries.extend(hits.into_iter().map(|hit| ListedHit { hit, round, tested }));
        pairs_to_list += count;
    }
    entries.order_by(|a, b| a.hit.rank(&b.hit));

    // Each test has its own level, but the study has had a chance with each.
    let ln_best =
        round.tests.iter().map(|tested| round.ln_best(tested, &rules)).fold(LnP::ONE, LnP::min);
    let ln_p = ln_best.corrected_for(tests.len() as f64);
    let findings = Findings::of(prepared, &rounds, ln_p);
    let found = findings.scans.iter().any(|scan| scan.accepted > 0);
    Ok(Findings {
        found: found && (tests.len() == 1 || ln_p <= LnP::of(options.alpha)),
        pairs_to_list,
        pairs: listing::describe(prepared, &rounds, &entries).await?,
        ..findings
    })
}

/// At most so many of the hits, which are best first. Significant linked pairs are the first to go.
fn best(hits: &[Hit], most: usize) -> Vec<Hit> {
    let mut hits = hits.to_vec();
    hits.order_by_key(|hit| (!hit.significant, hit.significant && hit.linked));
    hits.truncate(most);
    hits
}
