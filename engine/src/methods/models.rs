//! Trees, forests, logic regression and MDR: what their plans share.

pub(crate) mod apply;
mod classes;
mod describe;
mod expression;
mod forest;
mod logic;
mod mdr;
mod randomisation;
mod results;
mod search;
mod stand_ins;
mod trees;
mod validation;

use std::sync::Arc;

pub use expression::{Expression, Genotype};
use interloci_core::error::require;
use interloci_core::study::{Study, Trait};
use interloci_core::work::Planner;
pub use results::{
    FittedModel, Link, MdrCell, MdrOrder, ModelFindings, ModelRule, Randomisation, SnpImportance,
    TreeNode, ValidationPoint,
};

use self::search::ModelSearch;
use crate::Result;
use crate::options::{
    C50Options, CartOptions, ForestOptions, LogicOptions, MdrOptions, PairOptions,
};

pub(crate) enum Learner {
    Cart(CartOptions),
    C50(C50Options),
    Logic(LogicOptions),
    Forest(ForestOptions),
    Mdr(MdrOptions),
}

pub(crate) async fn run(
    learner: Learner,
    mut study: Arc<Study>,
    shared: PairOptions,
    planner: Planner,
) -> Result<ModelFindings> {
    let options = match &learner {
        Learner::Cart(CartOptions { model, .. })
        | Learner::Logic(LogicOptions { model, .. })
        | Learner::Forest(ForestOptions { model, .. }) => model,
        Learner::C50(C50Options { model, split_at, .. })
        | Learner::Mdr(MdrOptions { model, split_at, .. }) => {
            if let Some(split_at) = split_at {
                study = classes::split(&study, *split_at)?.into();
            }
            require(
                matches!(study.phenotype.values, Trait::Binary(_)),
                "this method needs cases and controls, and the trait is quantitative. Make classes with --split-at median, or use `cart`",
            )?;
            model
        }
    };
    let shuffles = matches!(learner, Learner::Forest(_));
    let search = ModelSearch::new(study, options.clone(), &shared, shuffles, planner).await?;
    let mut findings = match &learner {
        Learner::Cart(options) => trees::cart(&search, options).await,
        Learner::C50(options) => trees::c50(&search, options).await,
        Learner::Logic(options) => logic::run(&search, options).await,
        Learner::Forest(options) => forest::run(&search, options).await,
        Learner::Mdr(options) => mdr::run(&search, options).await,
    }?;
    search.drop_stand_ins(&mut findings).await?;
    Ok(findings)
}
