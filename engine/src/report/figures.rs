//! A report's figures, as SVG.
//!
//! Ink is `currentColor` and tints are translucent, so one drawing suits a light page, a dark page
//! and a file of its own.

mod canvas;
mod cells;
mod distributions;
mod genome;
mod network;
mod plot;
mod power;
mod rankings;
mod trees;

pub use canvas::Figure;
pub use cells::pair;

use super::{Report, model_summary};
use crate::methods::models::{FittedModel, ModelFindings};
use crate::methods::{Findings, Pair, Results, Verdict};
use crate::options::Request;

/// The most causes whose best pair, or whose model, is drawn.
const CAUSES: usize = 4;

impl Report {
    /// The report's figures, the most telling first.
    pub fn figures(&self) -> Vec<Figure> {
        let mut figures = match &self.results {
            Results::Pairs(findings) => self.of_pairs(findings),
            Results::Model(findings) => self.of_model(findings),
            Results::Applied(applied) => vec![rules(&applied.fit, false)],
            Results::Ld(ld) => vec![distributions::decay(&ld.pairs, &self.study)],
            Results::Power(results) => power::curves(&results.rows),
            Results::Study {} => Vec::new(),
        };
        figures.extend(self.truth.iter().flatten().take(CAUSES).map(cells::cause));
        figures.push(self.preparation.components.as_deref().and_then(distributions::components));
        figures.into_iter().flatten().collect()
    }

    #[inline(never)]
    fn of_pairs(&self, findings: &Findings) -> Vec<Option<Figure>> {
        let is_hit = |pair: &&Pair| pair.significant && pair.verdict != Verdict::Marginal;
        let hits: Vec<_> = findings.pairs.iter().filter(is_hit).collect();
        if let Request::Pair(_) = self.options {
            return vec![findings.pairs.first().map(pair)];
        }
        let mut leads: Vec<_> = findings.groups.iter().map(|group| &group.lead).collect();
        if leads.is_empty() {
            // As in the summary, findings come before other significant pairs.
            let apart = hits.iter().find(|pair| pair.is_finding());
            leads.extend(apart.or(hits.first()).copied().or(findings.pairs.first()));
        }
        let mut figures: Vec<_> = leads.iter().take(CAUSES).map(|lead| Some(pair(lead))).collect();
        let drawn = network::choose(&leads, &hits);
        let genome = genome::Genome::of(&self.study.variants);
        let causal = self.truth.iter().flatten().flat_map(|cause| cause.variants.clone());
        let reported: Vec<_> = drawn.iter().flat_map(|pair| pair.variants).collect();
        figures.extend([
            network::draw(&drawn, hits.len()),
            genome.hits(&hits),
            genome.ld(&reported, &self.study),
            genome.singles(findings, &causal.collect::<Vec<_>>(), &reported),
            rankings::overlap(&findings.overlap),
        ]);
        for scan in findings.scans.iter().filter(|scan| scan.round == 1) {
            let pairs =
                findings.pairs.iter().filter(|pair| pair.test == scan.test && pair.round == 1);
            let best = pairs.map(|pair| pair.log10p).fold(0.0, f64::max);
            let statistic = format!("−log₁₀ p of the best pair ({})", scan.test.name());
            figures.push(rankings::classes(&scan.classes));
            figures.push(distributions::permutations(&scan.permuted, best, &statistic));
        }
        figures.push(distributions::qq(findings));
        figures
    }

    #[inline(never)]
    fn of_model(&self, findings: &ModelFindings) -> Vec<Option<Figure>> {
        use Request::*;
        let mut figures = Vec::new();
        if model_summary::is_shown(findings) {
            figures.push(trees::decision(&findings.tree, findings.study.cases.is_some()));
            if let (Logic(_), Some(fit)) = (&self.options, &findings.fit) {
                figures.extend((1..).zip(&fit.rules).map(trees::logic));
            }
            let selected = findings.leading.iter().filter(|snp| snp.selected);
            let selected: Vec<_> = selected.map(|snp| snp.variant).collect();
            figures.extend([
                findings.fit.as_ref().and_then(|fit| rules(fit, true)),
                cells::mdr(findings),
                rankings::importance(&findings.leading),
                genome::Genome::of(&self.study.variants).ld(&selected, &self.study),
                distributions::validation(&findings.validation),
            ]);
        }
        let statistic = match self.options {
            Cart(_) | C50(_) => "χ² of the best split",
            Forest(_) => "The largest importance",
            Logic(_) => "The model's score",
            Mdr(_) => "The best testing accuracy",
            TwoLomb(_) | Scan(_) | Pair(_) | Demo(_) | Qc(_) | Ld(_) | Simulate(_) | Power(_)
            | Apply(_) => return figures,
        };
        if let Some(test) = &findings.test {
            figures.push(distributions::permutations(&test.permuted, test.observed, statistic));
        }
        figures
    }
}

#[inline(never)]
fn rules(fit: &FittedModel, chose_them: bool) -> Option<Figure> {
    let mut figure = rankings::rules(fit)?;
    if chose_them && fit.rules.iter().any(|rule| rule.interaction_p.is_some()) {
        figure.caption += &format!(" {}", model_summary::CHOSEN_HERE);
    }
    Some(figure)
}
