//! A report in plain words: the finding first, then how it was reached.

use std::fmt;

use interloci_core::qc::Preparation;
use interloci_core::simulate::Cause;
use interloci_core::study::Study;
use interloci_core::text::printable;

use super::paragraph::Paragraph;
use super::{
    model_summary, null_model_summary, pair_summary, scan_summary, search_summary,
    simulation_summary, study_summary,
};
use crate::methods::Results;
use crate::options::Request;

/// What the terminal prints, and what the page is built around.
#[derive(Clone, Debug)]
pub struct Summary {
    /// Its first line is the headline.
    pub finding: Vec<Paragraph>,
    pub how: Vec<Paragraph>,
}

impl Summary {
    pub fn of(
        request: &Request,
        study: &Study,
        preparation: &Preparation,
        results: &Results,
        truth: Option<&[Cause]>,
    ) -> Self {
        let plain = |all: Vec<Vec<String>>| all.into_iter().map(Paragraph::from).collect();
        let mut finding: Vec<Paragraph> = match (results, request) {
            (Results::Pairs(findings), Request::Pair(_)) => pair_summary::write(findings),
            (Results::Pairs(findings), _) => plain(scan_summary::write(request, findings, truth)),
            (Results::Model(findings), _) => model_summary::write(request, findings),
            (Results::Applied(applied), _) => model_summary::applied(applied, study.samples.len()),
            (Results::Ld(ld), Request::Ld(options)) => {
                plain(vec![study_summary::ld(ld, options.ld_window_r2)])
            }
            (Results::Power(power), Request::Power(options)) => {
                simulation_summary::power(power, options.target_power)
            }
            (_, Request::Simulate(options)) => {
                let causes =
                    simulation_summary::truth(&options.simulation, truth.unwrap_or_default());
                plain([vec![vec![study_summary::size("Simulated", study)]], causes].concat())
            }
            _ => plain(vec![vec![
                study_summary::size("Kept", study) + &study_summary::call_rate(study),
                format!("Trait: {}.", study.phenotype.origin),
            ]]),
        };
        let search = match results {
            Results::Pairs(findings) => search_summary::write(request, findings),
            Results::Model(findings) => model_summary::how(request, findings),
            Results::Applied(applied) => {
                null_model_summary::fitted(request, applied.adjustment.as_ref())
            }
            _ => Vec::new(),
        };
        let mut how: Vec<Paragraph> = plain(vec![
            study_summary::preparation(preparation, !request.profile().needs_trait),
            search,
        ]);
        for paragraphs in [&mut finding, &mut how] {
            paragraphs.retain(|one| !(one.lines.is_empty() && one.table.is_empty()));
        }
        Self { finding, how }
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let all: Vec<_> =
            self.finding.iter().chain(&self.how).map(Paragraph::for_terminal).collect();
        out.write_str(&printable(&all.join("\n\n")))
    }
}
