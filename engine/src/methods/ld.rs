//! `ld`: r² and D′ of the variants within a window.

use std::sync::Arc;

use interloci_core::ld::{LdPair, LdScan, window_ends};
use interloci_core::study::{Study, in_genome_order, mask};
use interloci_core::work::Planner;
use serde::Serialize;

use crate::options::LdOptions;
use crate::{Error, Result};
use interloci_core::text::thousands;

/// The most pairs that may be asked for whatever their r²: 3 GB in memory, and 7 GB as a table.
const MAX_PAIRS: u64 = 100_000_000;
const PAIRS_IN_A_UNIT: usize = 20_000;

/// The results of `ld`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct LdResults {
    /// The number of samples that LD was measured in.
    pub measured_in: u32,
    /// The number of pairs within the window.
    pub pairs_measured: u64,
    /// The number of listed pairs.
    pub pairs_listed: u64,
    /// The listed pairs, which go to their own file and not to the JSON.
    #[serde(skip)]
    pub pairs: Vec<LdPair>,
}

pub async fn run(
    study: Arc<Study>,
    options: LdOptions,
    samples: Vec<u64>,
    planner: Planner,
) -> Result<LdResults> {
    let (mut stretches, mut costs, mut pairs_measured) = (Vec::new(), Vec::new(), 0);
    for members in in_genome_order(&study.variants) {
        let ends = window_ends(&study.variants, &members, options.window());
        let (chromosome, mut first, mut pairs) = (Arc::new((members, ends)), 0, 0);
        for (at, &end) in chromosome.1.iter().enumerate() {
            pairs += end - at - 1;
            if (pairs >= PAIRS_IN_A_UNIT && at - first >= 16) || at + 1 == chromosome.1.len() {
                stretches.push((chromosome.clone(), first..at + 1));
                costs.push(pairs as f64 * (1e4 + study.samples.len() as f64));
                (pairs_measured, first, pairs) = (pairs_measured + pairs as u64, at + 1, 0);
            }
        }
    }
    if pairs_measured > MAX_PAIRS && options.ld_window_r2 < 0.01 {
        return Err(Error::Study(format!(
            "{} pairs exceed the limit of {} for a list; narrow the window, or raise --ld-window-r2",
            thousands(pairs_measured),
            thousands(MAX_PAIRS)
        )));
    }
    let (measured_in, samples) = (mask::size(&samples), Arc::new(samples));
    let unit = move |at: usize| {
        let ((members, ends), firsts) = (&*stretches[at].0, stretches[at].1.clone());
        LdScan {
            members: members[firsts.start..ends[firsts.end - 1]].to_vec(),
            ends: ends[firsts.clone()].iter().map(|end| (end - firsts.start) as u32).collect(),
            samples: samples.clone(),
            min_r2: options.ld_window_r2,
        }
    };
    let pairs = planner.run("Measuring LD".into(), costs, unit).await?;
    Ok(LdResults { measured_in, pairs_measured, pairs_listed: pairs.len() as u64, pairs })
}
