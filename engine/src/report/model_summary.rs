//! A tree, a rule set, a logic model, a forest or MDR, in plain words.

use interloci_core::sort::Sort;
use interloci_core::study::Study;
use interloci_core::text::{counted, some_of, thousands};

use super::paragraph::Paragraph;
use super::search_summary;
use super::words::{and_more, figure, level, number_of, only_if, p_text};
use crate::methods::Applied;
use crate::methods::models::{FittedModel, ModelFindings, ModelRule, SnpImportance, TreeNode};
use crate::options::Request;

/// The most nodes of a tree that a summary shows.
const NODES: usize = 31;
/// The most rules, or SNPs of a forest, that a summary shows.
const RULES: usize = 8;
pub const CHOSEN_HERE: &str = "These samples chose the rules, so the interaction p-values are too small; `apply` tests them in others.";

fn is_published(request: &Request) -> bool {
    request.model_options().is_some_and(|options| options.is_published())
}

#[inline(never)]
pub fn write(request: &Request, findings: &ModelFindings) -> Vec<Paragraph> {
    let named = |snp: &SnpImportance| match snp.genes.as_deref() {
        Some(genes) if !genes.is_empty() => format!("{} ({genes})", snp.snp),
        _ => snp.snp.clone(),
    };
    let selected: Vec<_> = findings.leading.iter().filter(|snp| snp.selected).map(named).collect();
    let test = findings.test.as_ref().map_or_default(|test| {
        format!(" (p = {}, from {})", p_text(test.p), number_of(&test.permuted, "permutation"))
    });
    let headline = if findings.found && !selected.is_empty() {
        format!("Found {}{test}: {}.", number_of(&selected, "SNP"), some_of(&selected))
    } else if findings.found {
        format!("The model is better than noise gives{test}, but no one SNP is significant.")
    } else if test.is_empty() && !is_published(request) {
        "The model was not tested, so it is no finding: noise gives models too.".into()
    } else {
        format!("No finding: the model is no better than those that noise gives{test}.")
    };
    let mut paragraphs = vec![vec![headline].into()];
    if is_shown(findings) {
        let is_binary = findings.study.cases.is_some();
        let has_tree = findings.tree.iter().any(|node| node.rule.is_some());
        paragraphs.extend(has_tree.then(|| tree(&findings.tree, is_binary)));
        paragraphs.extend(findings.fit.as_ref().map(|fit| rules(fit, is_binary, true)));
    }
    paragraphs.extend([orders(findings), forest(findings)]);
    paragraphs
}

/// Whether the model is shown. One that failed its test is noise, and is left to the tables.
pub fn is_shown(findings: &ModelFindings) -> bool {
    findings.found || findings.test.is_none()
}

#[inline(never)]
pub fn how(request: &Request, findings: &ModelFindings) -> Vec<String> {
    let mut how = search_summary::study(request, &findings.study);
    if let Some(point) = findings.validation.iter().find(|point| point.chosen) {
        how.push(format!("Cross-validation chose {}.", counted(point.leaves, "leaf")));
    }
    how.extend(findings.winnowed.map(|kept| format!("Winnowing kept {}.", counted(kept, "SNP"))));
    if is_published(request) {
        how.push("These are the paper's own rules, which often make a finding of noise.".into());
    }
    how
}

fn tree(nodes: &[TreeNode], is_binary: bool) -> Paragraph {
    let down_to = |deepest: u32| nodes.iter().filter(move |node| node.depth <= deepest);
    let fits = |&deepest: &u32| down_to(deepest).count() <= NODES;
    let deepest = (0..NODES as u32).take_while(fits).last().unwrap_or(0);
    let line = |node: &TreeNode| {
        let condition = if node.depth == 0 { "All" } else { &node.condition };
        let cut = only_if(node.depth == deepest, " …".into());
        let end = node.rule.map_or(cut, |rule| format!(" (rule {rule})"));
        let (indent, samples) = ("  ".repeat(node.depth as usize), counted(node.samples, "sample"));
        format!("{indent}{condition}: {samples}, {}{end}", level(node.mean, is_binary))
    };
    Paragraph::from(Vec::from_iter(down_to(deepest).map(line))).drawn()
}

/// The rules with their numbers, the strongest first.
pub fn ranked(fit: &FittedModel) -> Vec<(u32, &ModelRule)> {
    let strength =
        |rule: &ModelRule| rule.effect.unwrap_or(0.0).abs() * libm::sqrt(rule.support.into());
    let mut ranked: Vec<_> =
        (1..).zip(&fit.rules).filter(|(_, rule)| rule.effect.is_some()).collect();
    ranked.order_by(|a, b| strength(b.1).total_cmp(&strength(a.1)));
    ranked
}

/// A rule's support, effect and test.
pub fn evidence(rule: &ModelRule, is_binary: bool) -> String {
    let effect = match (rule.odds_ratio, rule.effect) {
        (Some(ratio), _) => format!("odds ratio {}", figure(ratio)),
        (_, effect) => format!("{} against the rest", figure(effect.unwrap_or(0.0))),
    };
    let interaction = rule
        .interaction_p
        .map_or_default(|p| format!("; interaction p = {}", p_text(p.max(1e-300))));
    let level = level(rule.mean.unwrap_or(0.0), is_binary);
    format!("{}, {level}, {effect}{interaction}", counted(rule.support, "sample"))
}

fn rules(fit: &FittedModel, is_binary: bool, chose_them: bool) -> Paragraph {
    let (ranked, mut lines) = (ranked(fit), Vec::new());
    for (number, rule) in ranked.iter().take(RULES) {
        lines.push(format!("Rule {number}: {}", rule.text));
        lines.push(format!("  {}", evidence(rule, is_binary)));
        if let Some(p) = rule.p.filter(|_| !chose_them).map(|p| p_text(p.max(1e-300))) {
            lines.push(format!("  Against the null model of this cohort, the rule has p = {p}."));
        }
    }
    lines.extend(and_more(&ranked, RULES, "weaker rule"));
    if chose_them && ranked.iter().any(|(_, rule)| rule.interaction_p.is_some()) {
        lines.push(CHOSEN_HERE.into());
    }
    Paragraph::from(lines).drawn()
}

fn orders(findings: &ModelFindings) -> Paragraph {
    let rows = findings.orders.iter().map(|order| {
        let [training, testing] =
            [order.training, order.testing].map(|share| format!("{share:.3}"));
        let chosen = only_if(order.chosen, "chosen".into());
        vec![order.snps.join(" "), training, testing, order.consistency.to_string(), chosen]
    });
    Paragraph::table(Vec::new(), &["Best SNPs", "Training", "Testing", "Folds", "Model"], rows)
}

fn forest(findings: &ModelFindings) -> Paragraph {
    let Some(error) = findings.out_of_bag_error else { return Paragraph::default() };
    let lines = vec![if findings.is_of_classes {
        format!("Out of bag, {:.1}% are classed wrongly.", 100.0 * error)
    } else {
        format!("Out of bag, the mean squared error is {}.", figure(error))
    }];
    let rows = findings.leading.iter().take(RULES).map(|snp| {
        let z = format!("{:.1}", snp.z.unwrap_or(0.0));
        let selected = if snp.selected { "yes" } else { "no" };
        vec![snp.snp.clone(), figure(snp.importance), z, selected.into()]
    });
    Paragraph::table(lines, &["SNP", "Importance", "z", "Selected"], rows)
}

#[inline(never)]
pub fn applied(
    Applied { fit, compared, accuracy, r2, .. }: &Applied,
    study: &Study,
) -> Vec<Paragraph> {
    let samples = number_of(&study.samples, "sample");
    let mut lines = vec![format!("Applied {} to {samples}.", number_of(&fit.rules, "rule"))];
    let accuracy = accuracy.map(|share| format!("{:.1}% are classed rightly", 100.0 * share));
    let mut measures = Vec::from_iter(accuracy);
    measures.extend(r2.map(|r2| format!("r² is {}", figure(r2))));
    if !measures.is_empty() {
        let compared = thousands(*compared);
        lines.push(format!("Among the {compared} with a trait, {}.", some_of(&measures)));
    }
    vec![lines.into(), rules(fit, is_of_cases(fit), false)]
}

pub fn is_of_cases(fit: &FittedModel) -> bool {
    fit.rules.iter().any(|rule| rule.odds_ratio.is_some())
}
