//! `mdr`: the plan of the search, and the cross-validation of what it finds.

use std::collections::BTreeMap;

use interloci_core::learn::{FitKind, Fitted, Leaders, PANEL, Scores, SearchPart, copies};
use interloci_core::stats::{LnP, ln_f_tail};
use interloci_core::study::Status;

use super::search::{ModelSearch, foreign};
use super::validation::one_standard_error;
use super::{MdrCell, MdrOrder, ModelFindings};
use crate::options::{MdrOptions, defaults};
use crate::{Error, Result};

/// A search is refused if it would keep one core busy for longer: a hundred days.
const MAX_SECONDS: f64 = 8.64e6;

/// The samples of each occupied combination of genotypes.
type Cells = BTreeMap<u64, Vec<usize>>;

fn combinations(of: usize, taken: usize) -> f64 {
    (0..taken).map(|at| of.saturating_sub(at) as f64 / (at + 1) as f64).product()
}

/// The parts of the search with their costs, unless `searches` of it would take too long.
fn plan(
    search: &ModelSearch,
    order: usize,
    folds: u32,
    searches: u32,
) -> Result<Vec<(FitKind, f64)>> {
    let (snps, samples) = (search.snps(), search.features.samples as f64);
    let cost = |order: usize| match order {
        2 => 0.6 * samples + 300.0,
        3 => 0.3 * samples + 500.0,
        _ => 100.0 * samples,
    };
    let total: f64 = (1..=order).map(|order| combinations(snps, order) * cost(order)).sum();
    let seconds = f64::from(searches) * total / interloci_core::work::COST_IN_A_SECOND;
    if seconds > MAX_SECONDS {
        return Err(Error::Study(format!(
            "{snps} SNPs make {:.1e} models of up to {order}, which with {} permutations would take a core about {:.1e} years. \
             Lower --max-order, or filter the SNPs",
            (1..=order).map(|order| combinations(snps, order)).sum::<f64>(),
            searches - 1,
            seconds / 3.15e7
        )));
    }
    let mut parts = vec![(SearchPart::Singles, snps as f64 * cost(1))];
    for first in (0..snps).step_by(PANEL).filter(|_| order > 1).rev() {
        let before = (first + PANEL).min(snps);
        let triples = if order > 2 { combinations(before, 2) * cost(3) } else { 0.0 };
        let panel = PANEL as f64 * (before as f64 * cost(2) + triples);
        parts.push((SearchPart::Panel { first, has_triples: order > 2 }, panel));
    }
    for second in (1..snps - 2).filter(|_| order > 3) {
        let deep = (2..=order - 2).map(|more| combinations(snps - second - 1, more) * cost(4));
        let deep: f64 = deep.sum();
        let part = |first| (SearchPart::Deep { start: [first, second], order }, deep);
        parts.extend((0..second).map(part));
    }
    Ok(parts.into_iter().map(|(part, cost)| (FitKind::Mdr(part, folds), cost)).collect())
}

fn cells(search: &ModelSearch, features: &[u32]) -> Cells {
    let columns: Vec<_> =
        features.iter().map(|&feature| copies(search.predictors(), feature as usize)).collect();
    let mut cells = Cells::new();
    for sample in search.target.members.iter().map(|&sample| sample as usize) {
        let cell = columns.iter().fold(0, |cell, copies| 4 * cell + u64::from(copies[sample]));
        cells.entry(cell).or_default().push(sample);
    }
    cells
}

/// A fold's model's balanced accuracy in its training samples and in the others. A tied cell is
/// high-risk, and one that training never saw is not.
fn accuracies(cells: &Cells, scores: &Scores, fold: usize) -> [f64; 2] {
    // By held out or not, then by class: the weight that is classed rightly, and all of it.
    let mut weights = [[[0.0; 2]; 2]; 2];
    let is_held_out = |sample: usize| usize::from(scores.folds[sample]) == fold;
    for samples in cells.values() {
        let training = samples.iter().filter(|&&at| !is_held_out(at)).map(|&at| scores.values[at]);
        let is_high = training.reduce(|sum, value| sum + value) >= Some(0);
        for &sample in samples {
            let value = scores.values[sample];
            let [right, all] =
                &mut weights[usize::from(is_held_out(sample))][usize::from(value > 0)];
            let weight = f64::from(value.abs());
            *right += if is_high == (value > 0) { weight } else { 0.0 };
            *all += weight;
        }
    }
    let share = |&[right, all]: &[f64; 2]| if all > 0.0 { right / all } else { 0.5 };
    weights.map(|classes| classes.iter().map(share).sum::<f64>() / 2.0)
}

/// For each order and each fold, the [`accuracies`] of that fold's leader.
fn validate(search: &ModelSearch, leaders: &Leaders, scores: &Scores) -> Vec<Vec<[f64; 2]>> {
    let of_order = |leaders: &[(i32, Vec<u32>)]| {
        let mut known = BTreeMap::new();
        let of_fold = |(fold, (_, features)): (usize, &(i32, Vec<u32>))| {
            let cells = known.entry(features.clone()).or_insert_with(|| cells(search, features));
            accuracies(cells, scores, fold)
        };
        leaders[..scores.fold_count].iter().enumerate().map(of_fold).collect()
    };
    leaders.0.iter().map(|leaders| of_order(leaders)).collect()
}

fn mean(of_folds: &[[f64; 2]], which: usize) -> f64 {
    of_folds.iter().map(|both| both[which]).sum::<f64>() / of_folds.len() as f64
}

pub(super) async fn run(search: &ModelSearch, options: &MdrOptions) -> Result<ModelFindings> {
    let [for_few, few, for_more] = defaults::MDR_ORDER;
    let usual = if search.snps() <= few as usize { for_few } else { for_more };
    let order = (options.max_order.unwrap_or(usual) as usize).min(search.snps());
    let (folds, seed) = (options.folds.unwrap_or(defaults::MDR_FOLDS), search.options.seed);
    let permutations = search.permutations(defaults::MODEL_PERMUTATIONS, 0);
    let kinds = plan(search, order, folds, permutations + 1)?;
    search.set_estimate(f64::from(1 + permutations));
    let Fitted::Mdr(leaders) = search.fit_one("Searching", &kinds).await? else {
        return Err(foreign());
    };
    let scores = Scores::of(&search.target, folds, seed);
    let validated = validate(search, &leaders, &scores);
    let best = |validated: &[Vec<[f64; 2]>]| {
        validated.iter().map(|of_folds| mean(of_folds, 1)).fold(0.0, f64::max)
    };
    let measure = |number, fitted| {
        let Fitted::Mdr(leaders) = fitted else { return None };
        let scores = Scores::of(&search.target.permuted(seed, number), folds, seed);
        Some([best(&validate(search, &leaders, &scores)), 0.0])
    };
    let test = search.test((best(&validated), permutations), &kinds, measure).await?;

    // Of the models that as many folds chose, the one that trained best stands for its order.
    let winner = |leaders: &[(i32, Vec<u32>)]| {
        let votes = |of: &[u32]| leaders.iter().filter(|leader| leader.1 == of).count() as u32;
        let best =
            leaders.iter().map(|(score, features)| (votes(features), *score, features)).max();
        best.map(|(votes, _, features)| (votes, features.clone())).unwrap_or_default()
    };
    let models: Vec<_> = leaders.0.iter().map(|all| winner(&all[..folds as usize])).collect();
    let published = search.options.is_published();
    let chosen = if published {
        let merit = |at: usize| {
            (libm::round(mean(&validated[at], 1) * 1e9) as i64, models[at].0, std::cmp::Reverse(at))
        };
        (0..order).max_by_key(|&at| merit(at)).unwrap_or(0)
    } else {
        let losses = |fold: usize| validated.iter().map(|of_folds| -of_folds[fold][1]).collect();
        one_standard_error(&(0..folds as usize).map(losses).collect::<Vec<_>>()).1
    };
    let name =
        |&feature: &u32| search.prepared.name(search.features.list[feature as usize].variant);
    let orders = (0..order).map(|at| MdrOrder {
        snps: models[at].1.iter().map(name).collect(),
        consistency: models[at].0,
        training: mean(&validated[at], 0),
        testing: mean(&validated[at], 1),
        chosen: at == chosen,
    });

    let (features, all) = (&models[chosen].1, cells(search, &models[chosen].1));
    let cell = |(number, samples): (&u64, &Vec<usize>)| {
        let copies: Vec<_> =
            (0..features.len()).rev().map(|place| (number >> (2 * place) & 3) as u8).collect();
        let is_case = |&&at: &&usize| search.prepared.study.cohort.status(at) == Some(Status::Case);
        let cases = samples.iter().filter(is_case).count() as u32;
        let spell =
            |(at, &copies): (&u32, &u8)| search.genotype((2 * at, true)).spell(copies.into());
        MdrCell {
            genotypes: features.iter().zip(&copies).map(spell).collect(),
            copies,
            controls: samples.len() as u32 - cases,
            cases,
            high_risk: samples.iter().map(|&sample| scores.values[sample]).sum::<i32>() >= 0,
        }
    };
    let is_finding = search.selects(&test, f64::INFINITY);
    let ln_level = LnP::of(search.options.alpha / search.snps() as f64);
    let measured = features.iter().map(|&feature| {
        let others: Vec<_> = features.iter().copied().filter(|&other| other != feature).collect();
        let (loss, ln_p) = contribution(&scores, &all, &cells(search, &others));
        (feature, loss, None, is_finding && (published || ln_p <= ln_level))
    });
    Ok(ModelFindings {
        orders: orders.collect(),
        cells: all.iter().map(cell).collect(),
        ..search.findings(&test, measured)
    })
}

/// The balanced accuracy lost without one SNP, and the p-value of an analysis of variance of
/// that SNP within the cells of the others.
fn contribution(scores: &Scores, all: &Cells, rest: &Cells) -> (f64, LnP) {
    let sum = |samples: &Vec<usize>| {
        samples.iter().map(|&sample| f64::from(scores.values[sample])).sum::<f64>()
    };
    let total = |cells: &Cells, term: fn(f64, f64) -> f64| -> f64 {
        cells.values().map(|samples| term(sum(samples), samples.len() as f64)).sum()
    };
    let absolute = [all, rest].map(|cells| total(cells, |sum, _| sum.abs()));
    let between = [all, rest].map(|cells| total(cells, |sum, size| sum * sum / size));
    let values = || scores.values.iter().map(|&value| f64::from(value));
    let df = all.len() - rest.len();
    let residual_df = all.values().map(Vec::len).sum::<usize>() - all.len();
    let residual = (values().map(|value| value * value).sum::<f64>() - between[0]).max(1e-9);
    // More degrees of freedom than a byte holds are taken as 255, which only makes p larger.
    let ratio = (between[0] - between[1]) / df as f64 / (residual / residual_df as f64);
    let ln_p = if df > 0 && residual_df > 0 {
        ln_f_tail(ratio, df.min(255) as u8, residual_df as u32)
    } else {
        LnP::ONE
    };
    ((absolute[0] - absolute[1]) / (2.0 * values().map(f64::abs).sum::<f64>()), ln_p)
}
