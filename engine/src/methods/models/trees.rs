//! `cart` and `c50`.

use interloci_core::sort::Sort;
use std::collections::BTreeMap;

use interloci_core::learn::{C50, Cart, Classifier, Condition, FitKind, Fitted, Grown, Tree};
use interloci_core::study::mask;

use super::randomisation::maximum;
use super::search::{ModelSearch, foreign};
use super::{FittedModel, Link, ModelFindings, Randomisation, TreeNode, validation};
use crate::Result;
use crate::options::{C50Options, CartOptions, defaults};

fn permutations(search: &ModelSearch) -> u32 {
    search.permutations(defaults::TREE_PERMUTATIONS, 0)
}

/// Tests every split against the best first splits of permuted traits, which cost a pass each.
async fn test_splits(
    search: &ModelSearch,
    evidence: &[f64],
    least: f64,
) -> Result<Option<Randomisation>> {
    let observed = evidence.iter().copied().fold(0.0, f64::max);
    let kinds = [(FitKind::FirstSplit(least), search.pass())];
    search.test((observed, permutations(search)), &kinds, maximum).await
}

/// The findings for features that each have an importance and may be selected.
fn findings(
    search: &ModelSearch,
    test: &Option<Randomisation>,
    measured: BTreeMap<u32, (f64, bool)>,
) -> ModelFindings {
    let measured = measured.into_iter();
    search.findings(
        test,
        measured.map(|(at, (importance, selected))| (at, importance, None, selected)),
    )
}

/// The splits that can be reached, each as its node and its feature.
fn splits(tree: &Tree) -> Vec<(usize, u32)> {
    tree.outline().into_iter().filter_map(|(at, _)| Some((at, tree.0[at].split?[0] / 2))).collect()
}

fn nodes(search: &ModelSearch, tree: &Tree, numbers_leaves: bool) -> Vec<TreeNode> {
    let mut leaves = 1..;
    let node = |(at, path): (usize, Vec<Condition>)| {
        let meeting = search.among_analysed(search.all_of(&path).mask(&search.prepared.study));
        let (samples, sum) = mask::members(meeting).fold((0, 0.0), |(count, sum), sample| {
            (count + 1, sum + search.reported.plain.values[sample])
        });
        // What earlier splits of the same SNP have ruled out is left out of the wording.
        let mut same_snp = path.clone();
        same_snp.retain(|one| Some(one.0 / 2) == path.last().map(|last| last.0 / 2));
        let condition =
            if path.is_empty() { String::new() } else { search.all_of(&same_snp).to_string() };
        let rule = (numbers_leaves && tree.0[at].split.is_none()).then(|| leaves.next()).flatten();
        let (depth, mean) = (path.len() as u32, sum / f64::from(samples));
        TreeNode { depth, condition, samples, mean, rule }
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
    let cost = 12.0 * search.pass();
    let folds = options.folds.unwrap_or(defaults::CART_FOLDS.under(published));
    search.set_estimate(f64::from(1 + folds) + f64::from(permutations(search)) / 12.0);
    let fitted = search.fit_one("Growing the tree", &[(FitKind::Cart(cart), cost)]).await?;
    let Fitted::Cart(Grown { tree, complexities, savings }, evidence) = fitted else {
        return Err(foreign());
    };
    let test = test_splits(search, &evidence, cart.min_leaf.into()).await?;

    // Rounding must not keep a split that saves exactly the price.
    let mut price = cart.cp + 1e-12;
    let mut validation = Vec::new();
    if folds > 0 {
        let mut levels: Vec<_> = complexities.iter().copied().filter(|&one| one > price).collect();
        levels.extend([f64::INFINITY, price]);
        levels.order_by(|a, b| b.total_cmp(a));
        levels.dedup();
        let prices: Vec<_> =
            levels.windows(2).map(|ends| libm::sqrt(ends[0] * ends[1]).min(2.0)).collect();
        let of_fold = |fold| (FitKind::CartFold(cart, [fold, folds], prices.clone()), cost);
        let kinds: Vec<_> = (0..folds).map(of_fold).collect();
        let losses =
            |fitted| if let Fitted::Numbers(losses) = fitted { Ok(losses) } else { Err(foreign()) };
        let by_fold = search.fit("Cross-validating", &kinds).await?.into_iter().map(losses);
        let leaves =
            |at: usize| 1 + complexities.iter().filter(|&&level| level > prices[at]).count();
        let by_fold = by_fold.collect::<Result<Vec<_>>>()?;
        let chosen;
        (validation, chosen) = validation::points(search, &by_fold, leaves);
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
        *importance += savings[at];
        *selected |= search.selects(&test, evidence[at]);
    }
    let leaves = tree.outline().into_iter().filter(|(at, _)| tree.0[*at].split.is_none());
    let mut rules: Vec<_> =
        leaves.map(|(_, path)| search.rule(search.all_of(&path), 0.0)).collect();
    rules.iter_mut().for_each(|rule| rule.weight = rule.mean.unwrap_or(0.0));
    let fit = Some(FittedModel { link: Link::Identity, intercept: 0.0, rules });
    let tree = nodes(search, &tree, true);
    Ok(ModelFindings { fit, tree, validation, ..findings(search, &test, measured) })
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
    let fitted = search.fit_one("Growing the tree", &[(FitKind::C50(c50), cost)]).await?;
    let Fitted::C50(classifier, evidence) = fitted else { return Err(foreign()) };
    let Classifier { grown, tree, trials, winnowed } = *classifier;
    let samples = search.target.members.len() as f64;
    let test = test_splits(search, &evidence, c50.min_branch(samples)).await?;

    // A SNP's importance is the share of the samples that it is asked of.
    let (mut rules, mut asked) = (Vec::new(), BTreeMap::new());
    for rule in trials.iter().flat_map(|set| &set.rules) {
        let when = search.all_of(&rule.conditions);
        let mask = when.mask(&search.prepared.study);
        for (predictor, _) in &rule.conditions {
            let all = asked.entry(predictor / 2).or_insert_with(|| vec![0; mask.len()]);
            all.iter_mut().zip(&mask).for_each(|(all, more)| *all |= more);
        }
        rules.push(search.rule(when, rule.vote()));
    }
    let share = |asked| f64::from(mask::size(&search.among_analysed(asked))) / samples;
    let in_model = published && search.selects(&test, 0.0);
    let mut measured: BTreeMap<_, _> =
        asked.into_iter().map(|(feature, mask)| (feature, (share(mask), in_model))).collect();
    for (at, feature) in splits(&grown) {
        if !published && search.selects(&test, evidence[at]) {
            measured.entry(feature).or_default().1 = true;
        }
    }
    let intercept = if trials[0].usual_is_case { TIE } else { -TIE };
    let fit = Some(FittedModel { link: Link::Vote, intercept, rules });
    let tree = nodes(search, &tree, !c50.makes_rules);
    Ok(ModelFindings { fit, tree, winnowed, ..findings(search, &test, measured) })
}
