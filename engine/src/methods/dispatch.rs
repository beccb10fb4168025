//! From a request to the method that it names.

use std::future::ready;
use std::sync::Arc;

use futures_util::TryFutureExt as _;
use interloci_core::qc::Preparation;
use interloci_core::study::{Study, mask};
use interloci_core::work::{MethodFuture, Planner};

use super::focus::Focus;
use super::models::{self, FittedModel, Learner};
use super::pairs::findings::Findings;
use super::pairs::{one_pair, scan};
use super::results::Results;
use super::{gene_names, ld, two_lomb};
use crate::options::{DemoOptions, PairOptions};
use crate::{Error, Request, Result};

/// All that a method is given, besides its options.
#[derive(Clone, Debug)]
pub struct Inputs {
    pub study: Arc<Study>,
    pub preparation: Arc<Preparation>,
    /// The pairs that a scan tests.
    pub focus: Focus,
    /// The model that `apply` puts to the study.
    pub fit: Option<FittedModel>,
}

/// Starts the method of a request. A power study is no method: it runs others.
pub fn start(request: Request, inputs: Inputs, planner: Planner) -> MethodFuture<Results> {
    let (Inputs { study, preparation, focus, fit }, shared) = (inputs, request.pair_options());
    let (whole, record) = (study.clone(), preparation.clone());
    let pairs = move |mut findings: Findings| {
        record.genes.iter().for_each(|genes| gene_names::add(&mut findings, genes, &whole));
        Results::Pairs(findings.into())
    };
    let model = |learner| -> MethodFuture<_> {
        Box::pin(fit_model(
            learner,
            study.clone(),
            preparation.clone(),
            shared.clone(),
            planner.clone(),
        ))
    };
    match request {
        Request::Scan(options) => Box::pin(scan::run(study, options, focus, planner).map_ok(pairs)),
        Request::Pair(options) => Box::pin(one_pair::run(study, options, planner).map_ok(pairs)),
        Request::TwoLomb(options) | Request::Demo(DemoOptions { analysis: options, .. }) => {
            Box::pin(two_lomb::run(study, options, planner).map_ok(pairs))
        }
        Request::Cart(options) => model(Learner::Cart(options)),
        Request::C50(options) => model(Learner::C50(options)),
        Request::Logic(options) => model(Learner::Logic(options)),
        Request::Forest(options) => model(Learner::Forest(options)),
        Request::Mdr(options) => model(Learner::Mdr(options)),
        Request::Apply(_) => {
            Box::pin(models::apply::run(fit, study, shared, planner).map_ok(Results::Applied))
        }
        Request::Ld(options) => {
            let everyone = || mask::everyone(study.samples().len());
            let samples = preparation.founders.clone().unwrap_or_else(everyone);
            Box::pin(ld::run(study, options, samples, planner).map_ok(Results::Ld))
        }
        Request::Qc(_) | Request::Simulate(_) => Box::pin(ready(Ok(Results::Study {}))),
        Request::Power(_) => Box::pin(ready(Err(Error::Usage("power is not a method".into())))),
    }
}

async fn fit_model(
    learner: Learner,
    study: Arc<Study>,
    preparation: Arc<Preparation>,
    shared: PairOptions,
    planner: Planner,
) -> Result<Results> {
    let mut findings = models::run(learner, study, shared, planner).await?;
    preparation.genes.iter().for_each(|genes| gene_names::add_to_snps(&mut findings, genes));
    Ok(Results::Model(findings.into()))
}
