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

/// The text that the terminal prints and that the page is built around.
#[derive(Clone, Debug)]
pub struct Summary {
    /// What was found. The first line is the headline.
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
        use Request::*;
        let plain = |all: Vec<Vec<String>>| all.into_iter().map(Paragraph::from).collect();
        let mut finding: Vec<Paragraph> = match (results, request) {
            (Results::Pairs(findings), Pair(_)) => pair_summary::write(findings),
            (Results::Pairs(findings), Scan(_)) => plain(scan_summary::scans(findings, truth)),
            (Results::Pairs(findings), TwoLomb(_) | Demo(_)) => {
                plain(scan_summary::two_lomb(findings, truth))
            }
            (Results::Model(findings), _) => model_summary::write(request, findings),
            (Results::Applied(applied), _) => model_summary::applied(applied, study),
            (Results::Ld(ld), Ld(options)) => vec![study_summary::ld(ld, options.ld_window_r2)],
            (Results::Power(power), Power(options)) => {
                simulation_summary::power(power, options.target_power)
            }
            (Results::Study {}, Simulate(options)) => {
                let causes =
                    simulation_summary::truth(&options.simulation, truth.unwrap_or_default());
                plain([vec![vec![study_summary::size("Simulated", study)]], causes].concat())
            }
            // Only `qc` comes here. The rest are named so that a new method needs its own arm.
            (
                Results::Study {} | Results::Pairs(_) | Results::Ld(_) | Results::Power(_),
                Qc(_) | TwoLomb(_) | Scan(_) | Pair(_) | Demo(_) | Ld(_) | Simulate(_) | Power(_)
                | Cart(_) | C50(_) | Logic(_) | Forest(_) | Mdr(_) | Apply(_),
            ) => vec![study_summary::kept(study)],
        };
        let search = match results {
            Results::Pairs(findings) => search_summary::write(request, findings),
            Results::Model(findings) => model_summary::how(request, findings),
            Results::Applied(applied) => {
                null_model_summary::fitted(request, applied.adjustment.as_ref())
            }
            Results::Ld(_) | Results::Power(_) | Results::Study {} => Vec::new(),
        };
        let read = study_summary::preparation(preparation, !request.profile().needs_trait);
        let mut how = plain(vec![read, search]);
        for paragraphs in [&mut finding, &mut how] {
            paragraphs.retain(|one| !(one.lines.is_empty() && one.table.is_empty()));
        }
        Self { finding, how }
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let all = self.finding.iter().chain(&self.how).map(Paragraph::for_terminal);
        out.write_str(&printable(&Vec::from_iter(all).join("\n\n")))
    }
}
