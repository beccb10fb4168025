//! A report in plain words: the finding first, then how it was reached.

use std::fmt;

use super::words::printable;
use super::{
    model_summary, null_model_summary, pair_summary, scan_summary, search_summary,
    simulation_summary, study_summary,
};
use crate::methods::Results;
use crate::options::Request;
use crate::qc::Preparation;
use crate::simulate::Cause;
use crate::study::Study;

/// What the terminal prints, and what the page is built around.
#[derive(Clone, Debug)]
pub struct Summary {
    /// Its first line is the headline.
    pub finding: Vec<Paragraph>,
    pub how: Vec<Paragraph>,
}

/// Lines, and then perhaps a table.
#[derive(Clone, Debug, Default)]
pub struct Paragraph {
    /// Each two spaces at the start of a line put it under the line above.
    pub lines: Vec<String>,
    /// The header, and the rows.
    pub table: Vec<Vec<String>>,
    /// Whether the columns after the first stand to the right.
    pub is_of_numbers: bool,
    /// Whether the page has a figure in its place.
    pub is_drawn: bool,
}

impl From<Vec<String>> for Paragraph {
    fn from(lines: Vec<String>) -> Self {
        Self { lines, ..Self::default() }
    }
}

impl Paragraph {
    /// A header without rows is dropped.
    pub fn table(lines: Vec<String>, table: Vec<Vec<String>>) -> Self {
        Self { lines, table: if table.len() > 1 { table } else { Vec::new() }, ..Self::default() }
    }

    pub fn titled(title: String, numbers: Vec<Vec<String>>) -> Self {
        Self { is_of_numbers: true, ..Self::table(vec![title], numbers) }
    }

    pub fn drawn(self) -> Self {
        Self { is_drawn: true, ..self }
    }

    fn for_terminal(&self) -> String {
        let width = |at: usize| self.table.iter().map(|row| row[at].chars().count()).max();
        let widths: Vec<_> =
            (0..self.table.first().map_or(0, Vec::len)).filter_map(width).collect();
        let indent = if self.lines.is_empty() { "" } else { "  " };
        let row = |row: &Vec<String>| {
            let cell = |(at, (cell, &width)): (usize, (&String, _))| match at {
                1.. if self.is_of_numbers => format!(" {cell:>width$}  "),
                _ => format!("{cell:width$}  "),
            };
            let cells: String = row.iter().zip(&widths).enumerate().map(cell).collect();
            format!("{indent}{}", cells.trim_end())
        };
        self.lines.iter().cloned().chain(self.table.iter().map(row)).collect::<Vec<_>>().join("\n")
    }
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
            (Results::Linkage(linkage), Request::Ld(options)) => {
                plain(vec![study_summary::linkage(linkage, options.ld_window_r2)])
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
        let mut how: Vec<Paragraph> =
            plain(vec![study_summary::preparation(preparation, !request.needs_trait()), search]);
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
