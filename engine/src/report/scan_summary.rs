//! What 2LOmb or a scan found, in plain words.

use interloci_core::simulate::Cause;
use interloci_core::text::{agree, counted, some_of, thousands};

use super::null_model_summary::{inflation_warning, outlier_warning};
use super::words::{class_label, meaning, p_value};
use crate::methods::{ClassCount, Findings, GeneInGroup, Group, Pair, ScanFacts, Verdict};
use crate::options::{PairTest, Request};

/// The most groups or clumps that a summary describes.
const SHOWN: usize = 5;

/// In paragraphs of lines.
pub fn write(request: &Request, findings: &Findings, truth: Option<&[Cause]>) -> Vec<Vec<String>> {
    let mut paragraphs = match request {
        Request::Scan(_) => scans(findings),
        _ if findings.found => vec![groups(findings)],
        _ => {
            vec![nothing_found(findings, &findings.scans[0], &study_p(findings))]
        }
    };
    paragraphs.extend(outlier_warning(findings));
    paragraphs.extend(findings.inflated.then(|| inflation_warning(findings)));
    paragraphs.extend(truth.map(|causes| against_truth(causes, &findings.groups)));
    paragraphs
}

fn study_p(findings: &Findings) -> String {
    format!(" (study p = {})", p_value(findings.log10p))
}

/// What a significant pair does, said of one and of several.
fn claim(test: PairTest) -> [&'static str; 2] {
    match test {
        PairTest::Association => ["is associated with the trait", "are associated with the trait"],
        PairTest::Interaction => ["shows an interaction", "show an interaction"],
        PairTest::Compositional => {
            ["has a pattern of high and low risk", "have a pattern of high and low risk"]
        }
        PairTest::Regression => {
            ["has a significant product term", "have a significant product term"]
        }
    }
}

fn beyond(scan: &ScanFacts) -> &'static str {
    match scan {
        ScanFacts { scale: 1.., .. } => " that also holds on the trait's ranks",
        ScanFacts { marginal: 1.., .. } => " beyond what one SNP explains",
        _ => "",
    }
}

fn nothing_found(findings: &Findings, scan: &ScanFacts, study_p: &str) -> Vec<String> {
    let mut lines =
        vec![format!("No pair of SNPs {}{}{study_p}.", claim(scan.test)[0], beyond(scan))];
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
fn scans(findings: &Findings) -> Vec<Vec<String>> {
    let (mut paragraphs, mut study_p) = (Vec::new(), study_p(findings));
    if findings.scans.len() > 1 {
        let outcome = if findings.found { "there is a finding" } else { "there is no finding" };
        let mut lines = vec![format!(
            "Allowing for {} tests, {outcome}{}.",
            findings.scans.len(),
            std::mem::take(&mut study_p)
        )];
        lines.extend(findings.overlap.iter().map(|overlap| {
            let tests: Vec<_> = overlap.tests.iter().map(|test| test.name().to_owned()).collect();
            format!(
                "  {} by {}{}",
                counted(overlap.pairs, "pair"),
                some_of(&tests),
                if tests.len() == 1 { " alone" } else { "" }
            )
        }));
        paragraphs.push(lines);
    }
    let paragraph = |scan: &ScanFacts| {
        let lines = if scan.accepted > 0 { clumps } else { nothing_found };
        [lines(findings, scan, &study_p), set_apart(findings, scan)].concat()
    };
    paragraphs.extend(findings.scans.iter().map(paragraph));
    paragraphs
}

/// The significant pairs that are not findings, each kind with its best.
fn set_apart(findings: &Findings, scan: &ScanFacts) -> Vec<String> {
    let kinds = [
        (
            Verdict::Scale,
            scan.scale,
            [
                "interacts on the trait's own scale, but not on its ranks",
                "interact on the trait's own scale, but not on its ranks",
            ],
        ),
        (
            Verdict::Linked,
            scan.linked,
            [
                "has SNPs that are near each other, so a haplotype may explain it",
                "have SNPs that are near each other, so a haplotype may explain them",
            ],
        ),
        (
            Verdict::Unchecked,
            scan.unchecked,
            [
                "was beyond the limit of the checks; --pairs can name it",
                "were beyond the limit of the checks; --pairs can name some of them",
            ],
        ),
    ];
    let mut lines = Vec::new();
    for (verdict, count, [one, several]) in kinds.into_iter().filter(|kind| kind.1 > 0) {
        lines.push(format!(
            "Counted apart: {} {}.",
            counted(count, "significant pair"),
            agree(count, one, several)
        ));
        let is_best =
            |pair: &&Pair| pair.test == scan.test && pair.significant && pair.verdict == verdict;
        let best = findings.pairs.iter().find(is_best).filter(|_| verdict != Verdict::Unchecked);
        lines.extend(best.map(|best| {
            format!(
                "  {} is {}, p = {}.",
                agree(count, "It", "The best"),
                name(best),
                p_value(best.log10p)
            )
        }));
    }
    lines
}

fn groups(findings: &Findings) -> Vec<String> {
    let causes = counted(findings.groups.len() as u64, "independent cause");
    let mut lines = vec![format!("Found {causes}{}.", study_p(findings))];
    for group in findings.groups.iter().take(SHOWN) {
        let kind =
            if group.epistatic { "epistatic" } else { "associated, but not shown to be epistatic" };
        let round = if group.round > 1 {
            format!(", found in round {}", group.round)
        } else {
            String::new()
        };
        let pair = match group.pairs {
            1 => "Its pair".into(),
            pairs => format!("Best of its {}", counted(pairs, "pair")),
        };
        lines.push(format!("  Group {} ({kind}{round}): {}", group.group, some_of(&group.snps)));
        lines.push(format!("    {pair}: {}", evidence(&group.lead)));
        lines.extend(group.genes.iter().take(SHOWN).map(|GeneInGroup { gene, snps, partners }| {
            let with = if partners.is_empty() {
                String::new()
            } else {
                format!(", paired with {}", some_of(partners))
            };
            format!("    Gene {gene}: {}{with}", some_of(snps))
        }));
        lines.extend(more(group.genes.len(), "gene").map(|line| format!("  {line}")));
    }
    lines.extend(more(findings.groups.len(), "group"));
    lines
}

fn clumps(findings: &Findings, scan: &ScanFacts, study_p: &str) -> Vec<String> {
    let (unexplained, [one, several]) = (scan.accepted, claim(scan.test));
    let mut lines = vec![format!(
        "{} {}{}{study_p}.",
        counted(unexplained, "pair"),
        agree(unexplained, one, several),
        beyond(scan)
    )];
    let is_shown = |pair: &&Pair| pair.test == scan.test && pair.is_finding();
    let mut leads: Vec<_> = findings.pairs.iter().filter(is_shown).collect();
    leads.sort_by_key(|pair| pair.clump);
    leads.dedup_by_key(|pair| pair.clump);
    lines.extend(
        leads.iter().take(SHOWN).map(|pair| format!("  Clump {}: {}", pair.clump, evidence(pair))),
    );
    lines.extend(more(leads.len(), "clump"));
    if unexplained > 1 && !scan.classes.is_empty() {
        let class = |count: &ClassCount| {
            format!(
                "{} in {}",
                thousands(count.pairs),
                class_label(&count.class, count.name.as_deref())
            )
        };
        lines.push(format!(
            "  By class: {}.",
            some_of(&scan.classes.iter().map(class).collect::<Vec<_>>())
        ));
    }
    lines
}

fn more(count: usize, noun: &str) -> Option<String> {
    (count > SHOWN)
        .then(|| format!("  And {}.", counted((count - SHOWN) as u64, &format!("more {noun}"))))
}

pub(super) fn name(pair: &Pair) -> String {
    let [first, second] = [0, 1].map(|snp| match &pair.genes {
        Some(genes) if !genes[snp].is_empty() => format!(" ({})", genes[snp]),
        _ => String::new(),
    });
    format!("{}{first} × {}{second}", pair.snp1, pair.snp2)
}

fn evidence(pair: &Pair) -> String {
    let class = pair.risk.as_ref().map_or(String::new(), |risk| {
        format!(", {}", class_label(&risk.class, risk.class_name.as_deref()))
    });
    format!(
        "{}, p = {}{class}, {} ({})",
        name(pair),
        p_value(pair.log10p),
        pair.verdict.name(),
        meaning(pair.verdict)
    )
}

fn against_truth(causes: &[Cause], groups: &[Group]) -> Vec<String> {
    let hidden = format!("The simulation hid {}:", counted(causes.len() as u64, "cause"));
    let fate = |cause: &Cause| {
        let found =
            |group: &Group| cause.snps.iter().filter(|snp| group.snps.contains(snp)).count();
        let fate = match groups.iter().find(|group| found(group) >= 2) {
            Some(group) if found(group) == cause.snps.len() => {
                format!("found as group {}", group.group)
            }
            Some(group) => format!("{} of them found as group {}", found(group), group.group),
            None => "missed".into(),
        };
        format!("  {}, behind {}: {fate}", some_of(&cause.snps), counted(cause.cases, "case"))
    };
    match causes {
        [] => vec!["The simulation hid no cause.".into()],
        _ => [hidden].into_iter().chain(causes.iter().map(fate)).collect(),
    }
}
