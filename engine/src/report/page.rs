//! `PREFIX.html`: a self-contained page with no script.

mod methods;

use interloci_core::options::settings;
use interloci_core::text::printable;
use maud::{DOCTYPE, Html, html};
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use serde_json::Value;

use super::Report;
use super::figures::Figure;
use super::paragraph::Paragraph;
use super::scan_summary::name;
use super::words::{number_of, p_text, p_value};
use crate::methods::{Findings, Pair};
use crate::options::Request;

const PAIRS_SHOWN: usize = 20;
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'";
/// The characters that would end a `data:` address early, or be taken for an escape.
const SPECIAL: &AsciiSet = &CONTROLS.add(b'#').add(b'%').add(b'<').add(b'>').add(b'"');

pub fn write(report: &Report) -> String {
    let mut finding: Vec<_> =
        report.text.finding.iter().filter(|one| !one.is_drawn).cloned().collect();
    let first = finding.first_mut().filter(|first| !first.lines.is_empty());
    let headline = first.map_or_default(|first| first.lines.remove(0));
    let figures = report.figures();
    let pairs = report.findings().filter(|_| !matches!(report.options, Request::Pair(_)));
    let (prose, references) = methods::describe(report);
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                title { "interloci: " (headline) }
                style { (Html::from_already_escaped_const(include_str!("page/report.css"))) }
            }
            body.interloci {
                main.report {
                    section.finding {
                        p.eyebrow { "interloci " (report.program_version) " · " (methods::title(&report.options)) }
                        h1 { (headline) }
                        @for one in &finding { (paragraph(one)) }
                    }
                    @if !figures.is_empty() {
                        section { h2 { "Evidence" } div.figures { @for one in &figures { (one.markup()) } } }
                    }
                    @if let Some(findings) = pairs.filter(|findings| !findings.pairs.is_empty()) {
                        section { h2 { "Pairs" } div.pairs { (paragraph(&best_pairs(findings))) } }
                    }
                    section {
                        h2 { "Data, filters and options" }
                        @for one in &report.text.how { (paragraph(one)) }
                        ul.options { @for option in options(report) { li { code { (option) } } } }
                    }
                    section {
                        h2 { "Methods, to adapt for a paper" }
                        p { (prose) }
                        @if !references.is_empty() {
                            ol.references { @for reference in references { li { (reference) } } }
                        }
                    }
                }
            }
        }
    };
    printable(&page.into_string()) + "\n"
}

impl Figure {
    /// The figure as the page has it, with its caption and a link that saves it.
    pub fn html(&self) -> String {
        self.markup().into_string()
    }

    fn markup(&self) -> Html {
        // XML takes either quote, and one of them needs no escape here.
        let quoted = self.svg.replace('\'', "&#39;").replace('"', "'");
        let address = format!("data:image/svg+xml,{}", utf8_percent_encode(&quoted, SPECIAL));
        html! {
            figure.wide[self.is_wide] data-kind=(self.kind) {
                div.drawing tabindex=[self.is_wide.then_some("0")] { (Html::from_already_escaped(self.svg.clone())) }
                figcaption {
                    b { (self.title) "." } " " (self.caption) " "
                    a href=(address) download={ "interloci-" (self.kind) ".svg" } { "Save as SVG" }
                }
            }
        }
    }
}

fn paragraph(paragraph: &Paragraph) -> Html {
    html! {
        div.paragraph {
            @for line in &paragraph.lines {
                @let text = line.trim_start_matches(' ');
                p.under[line.len() - text.len() == 2].further[line.len() - text.len() > 2]
                    .warning[text.starts_with("Warning: ")] { (text) }
            }
            @if let [header, rows @ ..] = &paragraph.table[..] {
                div.scroll tabindex="0" {
                    table.numbers[paragraph.is_of_numbers] {
                        thead { tr { @for cell in header { th scope="col" { (cell) } } } }
                        tbody { @for row in rows { tr { @for cell in row { td { (cell) } } } } }
                    }
                }
            }
        }
    }
}

fn best_pairs(findings: &Findings) -> Paragraph {
    let row = |pair: &Pair| {
        let adjusted = if pair.p_adj > 0.0 { p_text(pair.p_adj) } else { "< 1e-300".into() };
        let verdict = if pair.significant { pair.verdict.name() } else { "not significant" };
        vec![name(pair), pair.test.name().into(), p_value(pair.log10p), adjusted, verdict.into()]
    };
    let header = ["Pair", "Test", "p", "Adjusted p", "Verdict"];
    let all = number_of(&findings.pairs, "pair");
    let lines = (findings.pairs.len() > PAIRS_SHOWN)
        .then(|| format!("The first {PAIRS_SHOWN} of the {all} in the table of pairs."));
    let rows = findings.pairs.iter().take(PAIRS_SHOWN).map(row);
    Paragraph::table(Vec::from_iter(lines), &header, rows)
}

/// Every option that has a value, as its flag.
fn options(report: &Report) -> Vec<String> {
    fn text(value: &Value) -> String {
        match value {
            Value::String(text) => text.clone(),
            Value::Array(items) => items.iter().map(text).collect::<Vec<_>>().join(", "),
            Value::Null | Value::Bool(_) => String::new(),
            _ => value.to_string(),
        }
    }
    let input = settings::fields(&report.preparation.input_options);
    let all = settings::fields(&report.options).into_iter().chain(input);
    let is_flag = |key: &str| !["method", "snp1", "snp2"].contains(&key);
    let set =
        all.filter(|(key, value)| is_flag(key) && (*value == true || !text(value).is_empty()));
    set.map(|(key, value)| format!("{} {}", settings::flag(&key), text(&value))).collect()
}
