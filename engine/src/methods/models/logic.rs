//! `logic`: logic regression.

use interloci_core::learn::logic::regression;
use interloci_core::learn::{FitKind, Fitted, Formula, Logic, LogicModel, Token};

use super::search::{ModelSearch, first_number, foreign};
use super::{Expression, FittedModel, Link, ModelFindings, validation};
use crate::Result;
use crate::options::{LogicOptions, defaults};

pub(super) async fn run(search: &ModelSearch, options: &LogicOptions) -> Result<ModelFindings> {
    let published = search.options.is_published();
    let [each, min, max] = defaults::LOGIC_STEPS;
    let usual_steps = if published { 0 } else { (each * search.snps() as u64).clamp(min, max) };
    let largest = Logic {
        trees: options.trees.unwrap_or(defaults::LOGIC_TREES) as usize,
        leaves: options.leaves.unwrap_or(defaults::LOGIC_LEAVES) as usize,
        steps: options.steps.map_or(usual_steps, u64::from),
    };
    let cost = 100.0 * search.pass()
        + largest.steps as f64 * (2e4 + 3.0 * search.target.members.len() as f64);
    let kinds = |logic| [(FitKind::Logic(logic), cost)];
    let fit = async |logic| match search.fit_one("Searching", &kinds(logic)).await? {
        Fitted::Logic(model) => Ok(model),
        _ => Err(foreign()),
    };
    let permutations = search.permutations(defaults::MODEL_PERMUTATIONS, 100);
    let folds = options.folds.unwrap_or(defaults::LOGIC_FOLDS.under(published));
    search.set_estimate(f64::from(1 + permutations + folds * largest.leaves as u32));
    let mut model = fit(largest).await?;
    let max_loss = |model: &LogicModel| model.losses.iter().map(|loss| loss.1).fold(0.0, f64::max);
    let measure = |_, fitted| {
        if let Fitted::Logic(model) = fitted { Some([model.score, max_loss(&model)]) } else { None }
    };
    let test = search.test((model.score, permutations), &kinds(largest), measure).await?;

    // The size of a model that noise gives as well is not worth choosing.
    let mut validation = Vec::new();
    if folds > 0 && test.as_ref().is_none_or(|test| search.passes(test.p)) {
        let kind = |fold, leaves| FitKind::LogicFold(Logic { leaves, ..largest }, [fold, folds]);
        let of_fold = |fold| (1..=largest.leaves).map(move |leaves| (kind(fold, leaves), cost));
        let kinds: Vec<_> = (0..folds).flat_map(of_fold).collect();
        let fits = search.fit("Cross-validating", &kinds).await?.into_iter();
        let losses = fits.map(first_number).collect::<Option<Vec<_>>>().ok_or_else(foreign)?;
        let by_fold: Vec<_> = losses.chunks(largest.leaves).map(<[f64]>::to_vec).collect();
        let chosen;
        (validation, chosen) = validation::points(search, &by_fold, |at| at + 1);
        if chosen + 1 < largest.leaves {
            model = fit(Logic { leaves: chosen + 1, ..largest }).await?;
        }
    }

    model.formulas.retain(|formula| formula.leaves() > 0);
    let plain = &search.reported.plain;
    let cells = regression::cell_of_each(&model.formulas, search.predictors());
    let cells = regression::cells_of(plain, &cells);
    let coefficients = regression::coefficients(&cells, model.formulas.len(), plain.is_binary);
    let link = if plain.is_binary { Link::Logistic } else { Link::Identity };
    let mut fitted = FittedModel { link, intercept: coefficients[0], rules: Vec::new() };
    for (formula, &coefficient) in model.formulas.iter().zip(&coefficients[1..]) {
        // A tree and its negation fit alike, so the one that raises the trait is given.
        fitted.intercept += coefficient.min(0.0);
        let when = expression(search, formula, coefficient < 0.0);
        fitted.rules.push(search.rule(when, coefficient.abs()));
    }
    let measured =
        model.losses.iter().map(|&(at, loss)| (at, loss, None, search.selects(&test, loss)));
    Ok(ModelFindings { fit: Some(fitted), validation, ..search.findings(&test, measured) })
}

fn expression(search: &ModelSearch, formula: &Formula, is_negated: bool) -> Expression {
    let mut stack = Vec::new();
    for &token in formula.tokens() {
        let next = match token {
            Token::Leaf(predictor, holds) => {
                Expression::Is(search.genotype((predictor, holds != is_negated)))
            }
            operator => {
                let is_all = (operator == Token::And) != is_negated;
                Expression::joined(is_all, stack.split_off(stack.len() - 2))
            }
        };
        stack.push(next);
    }
    Expression::joined(true, stack)
}
