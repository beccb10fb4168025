//! `scan`: some tests of every pair.

use std::sync::Arc;

use interloci_core::error::require;
use interloci_core::scan::hits::Hit;
use interloci_core::stats::Statistic;
use interloci_core::study::{Study, Trait};
use interloci_core::work::Planner;

use super::findings::Findings;
use super::listing::{self, Entry};
use super::round::{Round, RoundRules};
use crate::methods::focus::Focus;
use crate::methods::prepared::Survey;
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
    let survey = survey(study, &options.pairs, options.transform, focus, planner).await?;
    scan(&survey, &options.test, &options.pairs).await
}

pub(super) async fn survey(
    study: Arc<Study>,
    options: &PairOptions,
    transform: Transform,
    focus: Focus,
    planner: Planner,
) -> Result<Survey> {
    let rule = match options.rules {
        Rules::Default => Statistic::Smaller,
        Rules::Published => Statistic::Deviance,
    };
    Survey::take(study, planner, options, rule, transform, focus).await
}

pub(super) async fn scan(
    survey: &Survey,
    tests: &[PairTest],
    options: &PairOptions,
) -> Result<Findings> {
    // Pairs that were named are all of interest.
    let report_p = options.report_p.or(survey.focus.pairs.as_ref().and(Some(1.0)));
    let options = &PairOptions { report_p, ..options.clone() };
    let most_leading = options.top as usize;
    let rules = RoundRules {
        tests,
        options,
        set_aside_level: 0.0,
        marginal_may_lead: false,
        makes_groups: false,
        most_leading,
        goes_on: false,
    };
    let rounds = [Round::first(survey, &rules).await?];
    let round = &rounds[0];
    if round.pairs == 0 && round.set_aside.is_empty() {
        return Err(Error::Study("no pair is left to test: a SNP must be autosomal and vary, and its pair be far enough apart".into()));
    }

    let (mut entries, mut pairs_to_list) = (Vec::new(), 0);
    for tested in &round.tests {
        let unexplained = tested.counts.significant - tested.counts.marginal;
        let (hits, count) = match report_p {
            Some(_) => (tested.requested.0.clone(), tested.requested.1),
            None => (
                best(&tested.leading, most_leading),
                unexplained.max(tested.leading.len().min(most_leading) as u64),
            ),
        };
        entries.extend(hits.into_iter().map(|hit| Entry { hit, round, tested }));
        pairs_to_list += count;
    }
    entries.sort_by(|a, b| a.hit.rank(&b.hit));

    // Each test has its own level, but the study has had a chance with each.
    let ln_best =
        round.tests.iter().map(|tested| round.ln_best(tested, &rules)).fold(0.0, f64::min);
    let ln_p = (ln_best + libm::log(tests.len() as f64)).min(0.0);
    let findings = Findings::of(survey, &rounds, ln_p);
    let found = findings.scans.iter().any(|scan| scan.accepted > 0);
    Ok(Findings {
        found: found && (tests.len() == 1 || ln_p <= libm::log(options.alpha)),
        pairs_to_list,
        pairs: listing::describe(survey, &rounds, &entries).await?,
        ..findings
    })
}

/// At most so many of the hits, which are best first. Significant linked pairs are the first to go.
fn best(hits: &[Hit], most: usize) -> Vec<Hit> {
    let mut hits = hits.to_vec();
    hits.sort_by_key(|hit| (!hit.significant, hit.significant && hit.linked));
    hits.truncate(most);
    hits
}
