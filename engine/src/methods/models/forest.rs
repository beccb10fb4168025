//! `forest`.

use interloci_core::learn::fit::{Fitted, Kind};
use interloci_core::learn::forest::{Forest, GROVE};

use super::ModelFindings;
use super::search::{Search, foreign};
use crate::Result;
use crate::options::ForestOptions;

/// The paper selects the top 5% of a normal distribution.
const PUBLISHED_Z: f64 = 1.645;
const GROVES_IN_A_UNIT: u32 = 5;

pub(super) async fn run(search: &Search, options: &ForestOptions) -> Result<ModelFindings> {
    let (published, snps, target) = (search.options.is_published(), search.snps(), &search.target);
    let root = libm::sqrt(snps as f64);
    let forest = Forest {
        mtry: options.mtry.unwrap_or(if published { libm::ceil(root) } else { root } as u32),
        min_node: options.min_node.unwrap_or(if target.is_binary { 1 } else { 5 }),
        measures_importance: !options.no_importance,
    };
    let trees = options.trees.unwrap_or(match (published, snps) {
        (false, _) => 500,
        (true, ..=20) => 100,
        (true, _) => 1000,
    });
    let cost = target.members.len() as f64 * (3e4 + 100.0 * f64::from(forest.mtry));
    let together = GROVE * if search.survey.planner.shards() > 1 { 1 } else { GROVES_IN_A_UNIT };
    let batch = |first: u32| {
        let some = first..trees.min(first + together);
        (Kind::Forest(forest, some.clone()), cost * some.len() as f64)
    };
    let kinds: Vec<_> = (0..trees).step_by(together as usize).map(batch).collect();
    let permutations = if options.no_importance { 0 } else { search.permutations(99, 0) };
    search.foresee(f64::from(1 + permutations));
    let Some(Fitted::Forest(harvest)) = search.fit("Growing the forest", &kinds).await?.pop()
    else {
        return Err(foreign());
    };

    let count = f64::from(trees);
    let measure = |_, fitted| {
        if let Fitted::Numbers(most) = fitted { Some([*most.first()?; 2]) } else { None }
    };
    let whole = [(Kind::MostImportance(forest, trees), cost * count)];
    let test = search.test((harvest.most_importance(trees), permutations), &whole, measure).await?;

    let measured = harvest.importance.iter().map(|(&feature, [sum, squares])| {
        let mean = sum / count;
        let z = mean / libm::sqrt((squares / count - mean * mean).max(1e-300) / count);
        (feature, mean, Some(z), search.selects(&test, mean) && (!published || z > PUBLISHED_Z))
    });
    let loss = |&sample: &u32| {
        let [trees, sum] = harvest.out_of_bag[sample as usize];
        // A tied vote is half wrong.
        let miss = (sum / trees - target.value(sample)).abs();
        (trees > 0.0).then_some(if target.is_binary {
            (f64::from(u8::from(miss > 0.5)) + f64::from(u8::from(miss >= 0.5))) / 2.0
        } else {
            miss * miss
        })
    };
    let losses: Vec<_> = target.members.iter().filter_map(loss).collect();
    let measured: Vec<_> = measured.collect();
    Ok(ModelFindings {
        out_of_bag_error: (!losses.is_empty())
            .then(|| losses.iter().sum::<f64>() / losses.len() as f64),
        ..search.findings(test, measured)
    })
}
