//! What 2LOmb or a scan found, in plain words.

use interloci_core::simulate::Cause;
use interloci_core::sort::Sort;
use interloci_core::text::{agree, counted, some_of, thousands};

use super::null_model_summary::{inflation_warning, outlier_warning};
use super::words::{and_more, class_label, meaning, number_of, only_if, p_value};
use crate::methods::{ClassCount, Findings, GeneInGroup, Group, Pair, ScanFacts, Verdict};
use crate::options::PairTest;

/// The most groups or clumps that a summary describes.
const SHOWN: usize = 5;

#[inline(never)]
pub fn two_lomb(findings: &Findings, truth: Option<&[Cause]>) -> Vec<Vec<String>> {
    let lines = match findings.found {
        true => groups(findings),
        false => nothing_found(findings, &findings.scans[0], &study_p(findings)),
    };
    [vec![lines], remarks(findings, truth)].concat()
}

fn remarks(findings: &Findings, truth: Option<&[Cause]>) -> Vec<Vec<String>> {
    let mut paragraphs = Vec::from_iter(outlier_warning(findings));
    paragraphs.extend(findings.inflated.then(|| inflation_warning(findings)));
    paragraphs.extend(truth.map(|causes| against_truth(causes, &findings.groups)));
    paragraphs
}

fn study_p(findings: &Findings) -> String {
    format!(" (study p = {})", p_value(findings.log10p))
}

/// The claim that a test makes about so many significant pairs.
fn claim(test: PairTest, pairs: u64) -> String {
    let ([one, several], what) = match test {
        PairTest::Association => (["is", "are"], "associated with the trait"),
        PairTest::Interaction => (["shows", "show"], "an interaction"),
        PairTest::Compositional => (["has", "have"], "a pattern of high and low risk"),
        PairTest::Regression => (["has", "have"], "a significant product term"),
    };
    format!("{} {what}", agree(pairs, one, several))
}

fn beyond(scan: &ScanFacts) -> &'static str {
    match scan {
        ScanFacts { scale: 1.., .. } => " that also holds on the trait's ranks",
        ScanFacts { marginal: 1.., .. } => " beyond what one SNP explains",
        _ => "",
    }
}

fn nothing_found(findings: &Findings, scan: &ScanFacts, study_p: &str) -> Vec<String> {
    let (claim, beyond) = (claim(scan.test, 1), beyond(scan));
    let mut lines = vec![format!("No pair of SNPs {claim}{beyond}{study_p}.")];
    if scan.ensemble.is_some() {
        lines.push("The permutation test did not bear out the best pair.".into());
    } else if let Some(best) =
        findings.pairs.iter().find(|pair| pair.test == scan.test && !pair.significant)
        && scan.significant == scan.marginal
    {
        let (name, p, pairs) = (name(best), p_value(best.log10p), counted(scan.pairs, "pair"));
        lines.push(format!("The best is {name} (p = {p}), which chance can give among {pairs}."));
    }
    lines
}

/// A paragraph for each test, after one on all of them if there are several.
#[inline(never)]
pub fn scans(findings: &Findings, truth: Option<&[Cause]>) -> Vec<Vec<String>> {
    let (mut paragraphs, mut study_p) = (Vec::new(), study_p(findings));
    if let tests @ 2.. = findings.scans.len() {
        let outcome = if findings.found { "a finding" } else { "no finding" };
        let mut lines = vec![format!("Allowing for {tests} tests, there is {outcome}{study_p}.")];
        study_p.clear();
        for overlap in &findings.overlap {
            let tests: Vec<_> = overlap.tests.iter().map(|test| test.name().to_owned()).collect();
            let alone = if tests.len() == 1 { " alone" } else { "" };
            let pairs = counted(overlap.pairs, "pair");
            lines.push(format!("  {pairs} by {}{alone}", some_of(&tests)));
        }
        paragraphs.push(lines);
    }
    for scan in &findings.scans {
        let lines = if scan.accepted > 0 { clumps } else { nothing_found };
        paragraphs.push([lines(findings, scan, &study_p), set_apart(findings, scan)].concat());
    }
    [paragraphs, remarks(findings, truth)].concat()
}

/// Counts each kind of significant pair that is no finding, and names its best.
fn set_apart(findings: &Findings, scan: &ScanFacts) -> Vec<String> {
    let mut lines = Vec::new();
    let mut add = |verdict, count: u64, [one, several]: [&str; 2]| {
        if count == 0 {
            return;
        }
        let pairs = counted(count, "significant pair");
        lines.push(format!("Counted apart: {pairs} {}.", agree(count, one, several)));
        let is_best =
            |pair: &&Pair| pair.test == scan.test && pair.significant && pair.verdict == verdict;
        let best = findings.pairs.iter().find(is_best).filter(|_| verdict != Verdict::Unchecked);
        if let Some(best) = best {
            let subject = agree(count, "It", "The best");
            lines.push(format!("  {subject} is {}, p = {}.", name(best), p_value(best.log10p)));
        }
    };
    let scale = [
        "interacts on the trait's own scale, but not on its ranks",
        "interact on the trait's own scale, but not on its ranks",
    ];
    let linked = [
        "has SNPs that are near each other, so a haplotype may explain it",
        "have SNPs that are near each other, so a haplotype may explain them",
    ];
    let unchecked = [
        "was beyond the limit of the checks; --pairs can name it",
        "were beyond the limit of the checks; --pairs can name some of them",
    ];
    add(Verdict::Scale, scan.scale, scale);
    add(Verdict::Linked, scan.linked, linked);
    add(Verdict::Unchecked, scan.unchecked, unchecked);
    lines
}

fn groups(findings: &Findings) -> Vec<String> {
    let causes = number_of(&findings.groups, "independent cause");
    let mut lines = vec![format!("Found {causes}{}.", study_p(findings))];
    for group in findings.groups.iter().take(SHOWN) {
        let kind =
            if group.epistatic { "epistatic" } else { "associated, but not shown to be epistatic" };
        let round = only_if(group.round > 1, format!(", found in round {}", group.round));
        let pair = match group.pairs {
            1 => "Its pair".into(),
            pairs => format!("Best of its {}", counted(pairs, "pair")),
        };
        lines.push(format!("  Group {} ({kind}{round}): {}", group.group, some_of(&group.snps)));
        lines.push(format!("    {pair}: {}", evidence(&group.lead)));
        for GeneInGroup { gene, snps, partners } in group.genes.iter().take(SHOWN) {
            let with =
                only_if(!partners.is_empty(), format!(", paired with {}", some_of(partners)));
            lines.push(format!("    Gene {gene}: {}{with}", some_of(snps)));
        }
        lines.extend(more(&group.genes, "more gene").map(|line| format!("  {line}")));
    }
    lines.extend(more(&findings.groups, "more group"));
    lines
}

fn clumps(findings: &Findings, scan: &ScanFacts, study_p: &str) -> Vec<String> {
    let (pairs, claim) = (counted(scan.accepted, "pair"), claim(scan.test, scan.accepted));
    let mut lines = vec![format!("{pairs} {claim}{}{study_p}.", beyond(scan))];
    let is_shown = |pair: &&Pair| pair.test == scan.test && pair.is_finding();
    let mut leads: Vec<_> = findings.pairs.iter().filter(is_shown).collect();
    leads.order_by_key(|pair| pair.clump);
    leads.dedup_by_key(|pair| pair.clump);
    for pair in leads.iter().take(SHOWN) {
        lines.push(format!("  Clump {}: {}", pair.clump, evidence(pair)));
    }
    lines.extend(more(&leads, "more clump"));
    if scan.accepted > 1 && !scan.classes.is_empty() {
        let class = |ClassCount { class, name, pairs }: &ClassCount| {
            format!("{} in {}", thousands(*pairs), class_label(class, name.as_deref()))
        };
        let classes: Vec<_> = scan.classes.iter().map(class).collect();
        lines.push(format!("  By class: {}.", some_of(&classes)));
    }
    lines
}

fn more<T>(items: &[T], noun: &str) -> Option<String> {
    and_more(items, SHOWN, noun).map(|line| format!("  {line}"))
}

pub fn name(pair: &Pair) -> String {
    let [first, second] = [0, 1].map(|snp| match &pair.genes {
        Some(genes) if !genes[snp].is_empty() => format!(" ({})", genes[snp]),
        _ => String::new(),
    });
    format!("{}{first} × {}{second}", pair.snp1, pair.snp2)
}

fn evidence(pair: &Pair) -> String {
    let class = pair.risk.as_ref().map(|risk| class_label(&risk.class, risk.class_name.as_deref()));
    let class = class.map_or_default(|class| format!(", {class}"));
    let (p, verdict) = (p_value(pair.log10p), pair.verdict);
    format!("{}, p = {p}{class}, {} ({})", name(pair), verdict.name(), meaning(verdict))
}

fn against_truth(causes: &[Cause], groups: &[Group]) -> Vec<String> {
    if causes.is_empty() {
        return vec!["The simulation hid no cause.".into()];
    }
    let mut lines = vec![format!("The simulation hid {}:", number_of(causes, "cause"))];
    for Cause { snps, cases, .. } in causes {
        let found = |group: &Group| snps.iter().filter(|snp| group.snps.contains(snp)).count();
        let fate = match groups.iter().find(|group| found(group) >= 2) {
            Some(group) if found(group) == snps.len() => format!("found as group {}", group.group),
            Some(group) => format!("{} of them found as group {}", found(group), group.group),
            None => "missed".into(),
        };
        lines.push(format!("  {}, behind {}: {fate}", some_of(snps), counted(*cases, "case")));
    }
    lines
}
