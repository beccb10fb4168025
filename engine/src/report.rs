//! An analysis's results, and the files that they are written to.

pub mod figures;
mod files;
mod model_summary;
mod model_tables;
mod null_model_summary;
mod page;
mod pair_summary;
mod paragraph;
mod power_tables;
mod scan_summary;
mod search_summary;
mod simulation_summary;
mod study_summary;
mod study_tables;
mod summary;
mod tables;
mod words;

use std::sync::Arc;

pub use files::ReportFile;
use interloci_core::qc::Preparation;
use interloci_core::simulate::Cause;
use interloci_core::study::Study;
pub use interloci_core::text::{counted, printable, some_of, thousands};
use serde::Serialize;
use summary::Summary;

use crate::drivers::Device;
use crate::methods::{Findings, Results};
use crate::options::Request;

/// The version of the JSON's layout.
pub const FORMAT_VERSION: u32 = 1;

/// The whole outcome of an analysis. It serialises to the content of `PREFIX.json`.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify), tsify(missing_as_null))]
#[serde(rename_all = "camelCase")]
pub struct Report {
    /// The version of this layout.
    pub format_version: u32,
    /// The version of interloci.
    pub program_version: String,
    /// The method, and its own options.
    pub options: Request,
    /// The seed of all random numbers.
    pub seed: u64,
    /// What the analysis ran on. Nothing else in the report depends on it.
    pub device: Device,
    /// The results in plain words.
    pub summary: String,
    /// The causes of a simulated study.
    pub truth: Option<Vec<Cause>>,
    /// What was read, and what each filter removed.
    #[cfg_attr(feature = "typescript", tsify(type = "Preparation"))]
    #[serde(flatten)]
    pub preparation: Arc<Preparation>,
    /// The results.
    #[cfg_attr(feature = "typescript", tsify(type = "unknown"))]
    #[serde(flatten)]
    pub results: Results,
    #[serde(skip)]
    study: Arc<Study>,
    #[serde(skip)]
    text: Summary,
}

impl Report {
    pub(crate) fn new(
        options: Request,
        (study, preparation): (Arc<Study>, Arc<Preparation>),
        results: Results,
        truth: Option<Vec<Cause>>,
        device: Device,
    ) -> Self {
        let text = Summary::of(&options, &study, &preparation, &results, truth.as_deref());
        Self {
            format_version: FORMAT_VERSION,
            program_version: env!("CARGO_PKG_VERSION").to_owned(),
            seed: options.pair_options().seed,
            summary: text.to_string(),
            text,
            options,
            device,
            truth,
            preparation,
            results,
            study,
        }
    }

    /// The results, if this was an analysis of pairs.
    pub fn findings(&self) -> Option<&Findings> {
        if let Results::Pairs(findings) = &self.results { Some(findings) } else { None }
    }

    /// The tree, rule set or logic model, if one was fitted or applied.
    pub fn fit(&self) -> Option<&crate::methods::models::FittedModel> {
        match &self.results {
            Results::Model(findings) => findings.fit.as_ref(),
            Results::Applied(applied) => Some(&applied.fit),
            Results::Pairs(_) | Results::Ld(_) | Results::Power(_) | Results::Study {} => None,
        }
    }

    /// The study as the filters left it.
    pub fn study(&self) -> &Study {
        &self.study
    }
}
