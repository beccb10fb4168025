//! `forest`: a random forest, and the importance of each SNP.

use interloci_core::learn::{FitKind, Fitted, Forest, GROVE};

use super::ModelFindings;
use super::randomisation::maximum;
use super::search::{ModelSearch, foreign};
use crate::Result;
use crate::options::{ForestOptions, defaults};

/// The paper selects the top 5% of a normal distribution.
const PUBLISHED_Z: f64 = 1.645;
const GROVES_IN_A_UNIT: u32 = 5;

pub(super) async fn run(search: &ModelSearch, options: &ForestOptions) -> Result<ModelFindings> {
    let (published, snps, target) = (search.options.is_published(), search.snps(), &search.target);
    let root = libm::sqrt(snps as f64);
    let usual_min_node = defaults::FOREST_MIN_NODE[usize::from(!target.is_binary)];
    let forest = Forest {
        mtry: options.mtry.unwrap_or(if published { libm::ceil(root) } else { root } as u32),
        min_node: options.min_node.unwrap_or(usual_min_node),
        measures_importance: !options.no_importance,
    };
    let [for_few, few, for_more] = defaults::PUBLISHED_FOREST_TREES;
    let of_paper = if snps <= few as usize { for_few } else { for_more };
    let trees = options.trees.unwrap_or(if published { of_paper } else { defaults::FOREST_TREES });
    let cost = target.members.len() as f64 * (3e4 + 100.0 * f64::from(forest.mtry));
    let together = GROVE * if search.prepared.planner.shards() > 1 { 1 } else { GROVES_IN_A_UNIT };
    let batch = |first: u32| {
        let some = first..trees.min(first + together);
        (FitKind::Forest(forest, some.clone()), cost * some.len() as f64)
    };
    let kinds: Vec<_> = (0..trees).step_by(together as usize).map(batch).collect();
    let usual = search.permutations(defaults::MODEL_PERMUTATIONS, 0);
    let permutations = if options.no_importance { 0 } else { usual };
    search.set_estimate(f64::from(1 + permutations));
    let Fitted::Forest(sums) = search.fit_one("Growing the forest", &kinds).await? else {
        return Err(foreign());
    };

    let count = f64::from(trees);
    let whole = [(FitKind::MaxImportance(forest, trees), cost * count)];
    let test = search.test((sums.max_importance(trees), permutations), &whole, maximum).await?;

    let measured = sums.importance.iter().map(|(&feature, [sum, squares])| {
        let mean = sum / count;
        let z = mean / libm::sqrt((squares / count - mean * mean).max(1e-300) / count);
        (feature, mean, Some(z), search.selects(&test, mean) && (!published || z > PUBLISHED_Z))
    });
    let loss = |&sample: &u32| {
        let [trees, sum] = sums.out_of_bag[sample as usize];
        // A tied vote is half wrong.
        let miss = (sum / trees - target.value(sample)).abs();
        let wrong = (f64::from(miss > 0.5) + f64::from(miss >= 0.5)) / 2.0;
        (trees > 0.0).then_some(if target.is_binary { wrong } else { miss * miss })
    };
    let losses: Vec<_> = target.members.iter().filter_map(loss).collect();
    let error = (!losses.is_empty()).then(|| losses.iter().sum::<f64>() / losses.len() as f64);
    Ok(ModelFindings { out_of_bag_error: error, ..search.findings(&test, measured) })
}
