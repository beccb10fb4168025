//! `cart` and `c50`.

use std::collections::BTreeMap;

use interloci_core::learn::{C50, Cart, Classifier, FitKind, Fitted, Grown, Tree};
use interloci_core::study::mask;

use super::search::{ModelSearch, foreign};
use super::{FittedModel, Link, ModelFindings, Randomisation, TreeNode, validation};
use crate::Result;
use crate::options::{C50Options, CartOptions, defaults};

fn permutations(search: &ModelSearch) -> u32 {
    search.permutations(defaults::TREE_PERMUTATIONS, 0)
}

/// Every split is held against the best first splits of permuted traits, which cost a pass each.
async fn test_splits(
    search: &ModelSearch,
    evidence: &[f64],
    least: f64,
) -> Result<Option<Randomisation>> {
    let observed = evidence.iter().copied().fold(0.0, f64::max);
    let measure = |_, fitted| {
        if let Fitted::Numbers(most) = fitted { Some([*most.first()?; 2]) } else { None }
    };
    search
        .test(
            (observed, permutations(search)),
            &[(FitKind::FirstSplit(least), search.pass())],
            measure,
        )
        .await
}

/// The splits that can be reached, each as its node and its feature.
fn splits(tree: &Tree) -> Vec<(usize, u32)> {
    tree.outline().into_iter().filter_map(|(at, _)| Some((at, tree.0[at].split?[0] / 2))).collect()
}

fn nodes(search: &ModelSearch, tree: &Tree, numbers_leaves: bool) -> Vec<TreeNode> {
    let mut leaves = 1..;
    let node = |(at, path): (usize, Vec<_>)| {
        let meeting = search.among_analysed(search.all_of(&path).mask(&search.prepared.study));
        let (samples, sum) = mask::members(meeting).fold((0, 0.0), |(count, sum), sample| {
            (count + 1, sum + search.reported.plain.values[sample])
        });
        // What earlier splits of the same SNP have ruled out is left out of the wording.
        let same_snp: Vec<_> = path
            .iter()
            .copied()
            .filter(|one| Some(one.0 / 2) == path.last().map(|last| last.0 / 2))
            .collect();
        let condition =
            if path.is_empty() { String::new() } else { search.all_of(&same_snp).to_string() };
        let rule = (numbers_leaves && tree.0[at].split.is_none()).then(|| leaves.next()).flatten();
        TreeNode {
            depth: path.len() as u32,
            condition,
            samples,
            mean: sum / f64::from(samples),
            rule,
        }
    };
    tree.outline().into_iter().map(node).collect()
}

pub(super) async fn cart(search: &ModelSearch, options: &CartOptions) -> Result<ModelFindings> {
    let published = search.options.is_published();
    let cart = Cart {
        cp: options.cp.unwrap_or(defaults::CART_CP.under(published)),
        min_split: options.min_split.unwrap_or(defaults::CART_MIN_SPLIT),
        min_leaf: options.min_leaf.unwrap_or(defaults::CART_MIN_LEAF),
        max_depth: options.max_depth.unwrap_or(defaults::CART_MAX_DEPTH),
        counts_errors: published,
    };
    let (cost, folds) =
        (12.0 * search.pass(), options.folds.unwrap_or(defaults::CART_FOLDS.under(published)));
    search.set_estimate(f64::from(1 + folds) + f64::from(permutations(search)) / 12.0);
    let Some(Fitted::Cart(Grown { tree, complexities, savings }, evidence)) =
        search.fit("Growing the tree", &[(FitKind::Cart(cart), cost)]).await?.pop()
    else {
        return Err(foreign());
    };
    let test = test_splits(search, &evidence, cart.min_leaf.into()).await?;

    // Rounding must not keep a split that saves exactly the price.
    let mut price = cart.cp + 1e-12;
    let mut validation = Vec::new();
    if folds > 0 {
        let mut levels: Vec<_> = complexities
            .iter()
            .copied()
            .filter(|&level| level > price)
            .chain([f64::INFINITY, price])
            .collect();
        levels.sort_by(|a, b| b.total_cmp(a));
        levels.dedup();
        let prices: Vec<_> =
            levels.windows(2).map(|ends| libm::sqrt(ends[0] * ends[1]).min(2.0)).collect();
        let kinds: Vec<_> = (0..folds)
            .map(|fold| (FitKind::CartFold(cart, [fold, folds], prices.clone()), cost))
            .collect();
        let losses =
            |fitted| if let Fitted::Numbers(losses) = fitted { Ok(losses) } else { Err(foreign()) };
        let by_fold = search.fit("Cross-validating", &kinds).await?.into_iter().map(losses);
        let leaves =
            |at: usize| 1 + complexities.iter().filter(|&&level| level > prices[at]).count();
        let chosen;
        (validation, chosen) =
            validation::points(search, &by_fold.collect::<Result<Vec<_>>>()?, leaves);
        price = prices[chosen];
    }
    // A significant split stays, with those above it, even if it helps prediction too little.
    let is_significant = |at: usize| !published && search.selects(&test, evidence[at]);
    let mut kept = vec![false; tree.0.len()];
    for (at, node) in tree.0.iter().enumerate().rev() {
        kept[at] = node.children().is_some_and(|[no, yes]| {
            complexities[at] > price || is_significant(at) || kept[no] || kept[yes]
        });
    }
    let tree = tree.pruned(|at| kept[at]);

    let mut measured = BTreeMap::<u32, (f64, bool)>::new();
    for (at, feature) in splits(&tree) {
        let (importance, selected) = measured.entry(feature).or_default();
        (*importance, *selected) =
            (*importance + savings[at], *selected || search.selects(&test, evidence[at]));
    }
    let leaves = tree.outline().into_iter().filter(|(at, _)| tree.0[*at].split.is_none());
    let mut rules: Vec<_> =
        leaves.map(|(_, path)| search.rule(search.all_of(&path), 0.0)).collect();
    rules.iter_mut().for_each(|rule| rule.weight = rule.mean.unwrap_or(0.0));
    Ok(ModelFindings {
        fit: Some(FittedModel { link: Link::Identity, intercept: 0.0, rules }),
        tree: nodes(search, &tree, true),
        validation,
        ..search.findings(
            test,
            measured
                .into_iter()
                .map(|(feature, (importance, selected))| (feature, importance, None, selected)),
        )
    })
}

pub(super) async fn c50(search: &ModelSearch, options: &C50Options) -> Result<ModelFindings> {
    /// An intercept that decides a tie and nothing else.
    const TIE: f64 = 1e-9;
    let published = search.options.is_published();
    let c50 = C50 {
        confidence: options.confidence.unwrap_or(defaults::C50_CONFIDENCE),
        min_cases: options.min_cases.unwrap_or(defaults::C50_MIN_CASES),
        makes_rules: options.rule_set || published,
        winnows: options.winnow,
        trials: options.trials.unwrap_or(defaults::C50_TRIALS),
    };
    let cost = 30.0 * search.pass() * f64::from(c50.trials);
    search.set_estimate(1.0 + f64::from(permutations(search)) * search.pass() / cost);
    let Some(Fitted::C50(classifier, evidence)) =
        search.fit("Growing the tree", &[(FitKind::C50(c50), cost)]).await?.pop()
    else {
        return Err(foreign());
    };
    let Classifier { grown, tree, trials, winnowed } = *classifier;
    let test =
        test_splits(search, &evidence, c50.min_branch(search.target.members.len() as f64)).await?;

    // A SNP's importance is the share of the samples that it is asked of.
    let (mut fit, mut asked) = (
        FittedModel {
            link: Link::Vote,
            intercept: if trials[0].usual_is_case { TIE } else { -TIE },
            rules: Vec::new(),
        },
        BTreeMap::new(),
    );
    for set in &trials {
        for rule in &set.rules {
            let when = search.all_of(&rule.conditions);
            let mask = when.mask(&search.prepared.study);
            for (predictor, _) in &rule.conditions {
                asked
                    .entry(predictor / 2)
                    .or_insert_with(|| vec![0; mask.len()])
                    .iter_mut()
                    .zip(&mask)
                    .for_each(|(all, more)| *all |= more);
            }
            fit.rules.push(search.rule(when, rule.vote()));
        }
    }
    let share = |asked: &Vec<u64>| {
        f64::from(mask::size(&search.among_analysed(asked.clone())))
            / search.target.members.len() as f64
    };
    let in_model = published && search.selects(&test, 0.0);
    let mut measured: BTreeMap<_, _> =
        asked.iter().map(|(&feature, mask)| (feature, (share(mask), in_model))).collect();
    for (_, feature) in splits(&grown)
        .into_iter()
        .filter(|&(at, _)| !published && search.selects(&test, evidence[at]))
    {
        measured.entry(feature).or_default().1 = true;
    }
    Ok(ModelFindings {
        fit: Some(fit),
        tree: nodes(search, &tree, !c50.makes_rules),
        winnowed,
        ..search.findings(
            test,
            measured
                .into_iter()
                .map(|(feature, (importance, selected))| (feature, importance, None, selected)),
        )
    })
}
