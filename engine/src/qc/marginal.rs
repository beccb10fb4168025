//! Removing the SNPs that are associated with the trait on their own.

use std::sync::Arc;

use super::{Work, with_progress};
use crate::Result;
use crate::model::census::Census;
use crate::model::response::Response;
use crate::options::{PairOptions, Transform};
use crate::stats::Statistic;

/// By the same test as a scan's `--marginal-p` under default options.
pub(super) fn apply(work: &mut Work, level: Option<f64>) -> Result<()> {
    let Some(level) = level else { return Ok(()) };
    let study = &work.study;
    let response = Arc::new(Response::of(study, Transform::Rank, PairOptions::default().seed)?);
    let count = study.variants.len() as u32;
    let test = |&first: &u32| {
        let variants = first..count.min(first + 256);
        Census { response: response.clone(), variants, rule: Statistic::Smaller }
            .run(&*study.genotypes)
    };
    let (firsts, mut kept): (Vec<_>, _) = ((0..count).step_by(256).collect(), Vec::new());
    with_progress(("Testing single SNPs", work.on_progress), &firsts, test, |_, singles| {
        kept.extend(singles.iter().map(|single| single.score.ln_p > libm::log(level)));
        Ok(())
    })?;
    work.keep_variants("--marginal-p", level, &kept, None)
}
