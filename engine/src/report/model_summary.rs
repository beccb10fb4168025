//! A tree, a rule set, a logic model, a forest or MDR, in plain words.

use interloci_core::text::{counted, some_of, thousands};

use super::paragraph::Paragraph;
use super::search_summary;
use super::words::{figure, level, p_value};
use crate::methods::Applied;
use crate::methods::models::{FittedModel, ModelFindings, ModelRule};
use crate::options::Request;

/// The most lines of a tree, and the most rules, that a summary shows.
const NODES: usize = 31;
const RULES: usize = 8;
pub const CHOSEN_HERE: &str = "These samples chose the rules, so the interaction p-values are too small; `apply` tests them in others.";

pub fn write(request: &Request, findings: &ModelFindings) -> Vec<Paragraph> {
    let is_published = request.model_options().is_some_and(|options| options.is_published());
    let named = |snp: &crate::methods::models::SnpImportance| match snp.genes.as_deref() {
        Some(genes) if !genes.is_empty() => format!("{} ({genes})", snp.snp),
        _ => snp.snp.clone(),
    };
    let selected: Vec<_> = findings.leading.iter().filter(|snp| snp.selected).map(named).collect();
    let test = findings.test.as_ref().map_or(String::new(), |test| {
        format!(
            " (p = {}, from {})",
            p_value(-libm::log10(test.p)),
            counted(test.permuted.len() as u64, "permutation")
        )
    });
    let headline = match (findings.found, selected.len()) {
        (false, _) if test.is_empty() && !is_published => {
            "The model was not tested, so it is no finding: noise gives models too.".into()
        }
        (false, _) => {
            format!("No finding: the model is no better than those that noise gives{test}.")
        }
        (true, 0) => {
            format!("The model is better than noise gives{test}, but no one SNP is significant.")
        }
        (true, count) => {
            format!("Found {}{test}: {}.", counted(count as u64, "SNP"), some_of(&selected))
        }
    };
    let mut paragraphs = vec![vec![headline].into()];
    if is_shown(findings) {
        let is_binary = findings.study.cases.is_some();
        let has_tree = findings.tree.iter().any(|node| node.rule.is_some());
        paragraphs.extend(has_tree.then(|| Paragraph::from(tree(findings, is_binary)).drawn()));
        paragraphs.extend(
            findings.fit.as_ref().map(|fit| Paragraph::from(rules(fit, is_binary, true)).drawn()),
        );
    }
    paragraphs.extend([orders(findings), forest(findings)]);
    paragraphs
}

/// A model that failed its test is noise, and is left to the tables.
pub fn is_shown(findings: &ModelFindings) -> bool {
    findings.found || findings.test.is_none()
}

pub fn how(request: &Request, findings: &ModelFindings) -> Vec<String> {
    let is_published = request.model_options().is_some_and(|options| options.is_published());
    let mut how = search_summary::study(request, &findings.study);
    how.extend(
        findings
            .validation
            .iter()
            .find(|point| point.chosen)
            .map(|point| format!("Cross-validation chose {}.", counted(point.leaves, "leaf"))),
    );
    how.extend(findings.winnowed.map(|kept| format!("Winnowing kept {}.", counted(kept, "SNP"))));
    how.extend(
        is_published.then(|| {
            "These are the paper's own rules, which often make a finding of noise.".into()
        }),
    );
    how
}

fn tree(findings: &ModelFindings, is_binary: bool) -> Vec<String> {
    let fits =
        |depth: &u32| findings.tree.iter().filter(|node| node.depth <= *depth).count() <= NODES;
    let deepest = (0..NODES as u32).take_while(fits).last().unwrap_or(0);
    let line = |node: &crate::methods::models::TreeNode| {
        let condition = if node.depth == 0 { "All" } else { &node.condition };
        let end = node
            .rule
            .map_or(if node.depth == deepest { " …".into() } else { String::new() }, |rule| {
                format!(" (rule {rule})")
            });
        format!(
            "{}{condition}: {}, {}{end}",
            "  ".repeat(node.depth as usize),
            counted(node.samples, "sample"),
            level(node.mean, is_binary)
        )
    };
    findings.tree.iter().filter(|node| node.depth <= deepest).map(line).collect()
}

/// The rules with their numbers, the strongest first.
pub fn ranked(fit: &FittedModel) -> Vec<(u32, &ModelRule)> {
    let strength =
        |rule: &ModelRule| rule.effect.unwrap_or(0.0).abs() * libm::sqrt(rule.support.into());
    let mut ranked: Vec<_> =
        (1..).zip(&fit.rules).filter(|(_, rule)| rule.effect.is_some()).collect();
    ranked.sort_by(|a, b| strength(b.1).total_cmp(&strength(a.1)));
    ranked
}

/// A rule's support, effect and test.
pub fn evidence(rule: &ModelRule, is_binary: bool) -> String {
    let effect = match (rule.odds_ratio, rule.effect) {
        (Some(ratio), _) => format!("odds ratio {}", figure(ratio)),
        (_, effect) => format!("{} against the rest", figure(effect.unwrap_or(0.0))),
    };
    let interaction = rule.interaction_p.map_or(String::new(), |p| {
        format!("; interaction p = {}", p_value(-libm::log10(p.max(1e-300))))
    });
    format!(
        "{}, {}, {effect}{interaction}",
        counted(rule.support, "sample"),
        level(rule.mean.unwrap_or(0.0), is_binary)
    )
}

fn rules(fit: &FittedModel, is_binary: bool, chose_them: bool) -> Vec<String> {
    let (ranked, mut lines) = (ranked(fit), Vec::new());
    for (number, rule) in ranked.iter().take(RULES) {
        lines.push(format!("Rule {number}: {}", rule.text));
        lines.push(format!("  {}", evidence(rule, is_binary)));
        lines.extend(rule.p.filter(|_| !chose_them).map(|p| {
            format!(
                "  Against the null model of this cohort, the rule has p = {}.",
                p_value(-libm::log10(p.max(1e-300)))
            )
        }));
    }
    lines.extend(
        (ranked.len() > RULES)
            .then(|| format!("And {}.", counted((ranked.len() - RULES) as u64, "weaker rule"))),
    );
    if chose_them && ranked.iter().any(|(_, rule)| rule.interaction_p.is_some()) {
        lines.push(CHOSEN_HERE.into());
    }
    lines
}

fn orders(findings: &ModelFindings) -> Paragraph {
    let mut rows =
        vec![["Best SNPs", "Training", "Testing", "Folds", "Model"].map(str::to_owned).to_vec()];
    rows.extend(findings.orders.iter().map(|order| {
        let [training, testing] =
            [order.training, order.testing].map(|accuracy| format!("{accuracy:.3}"));
        vec![
            order.snps.join(" "),
            training,
            testing,
            order.consistency.to_string(),
            if order.chosen { "chosen" } else { "" }.into(),
        ]
    }));
    Paragraph::table(Vec::new(), rows)
}

fn forest(findings: &ModelFindings) -> Paragraph {
    let Some(error) = findings.out_of_bag_error else { return Paragraph::default() };
    let lines = vec![if findings.is_of_classes {
        format!("Out of bag, {:.1}% are classed wrongly.", 100.0 * error)
    } else {
        format!("Out of bag, the mean squared error is {}.", figure(error))
    }];
    let row = |snp: &crate::methods::models::SnpImportance| {
        vec![
            snp.snp.clone(),
            figure(snp.importance),
            format!("{:.1}", snp.z.unwrap_or(0.0)),
            if snp.selected { "yes" } else { "no" }.into(),
        ]
    };
    let header = ["SNP", "Importance", "z", "Selected"].map(str::to_owned).to_vec();
    Paragraph::table(
        lines,
        [header].into_iter().chain(findings.leading.iter().take(RULES).map(row)).collect(),
    )
}

pub fn applied(
    Applied { fit, compared, accuracy, r2, .. }: &Applied,
    samples: usize,
) -> Vec<Paragraph> {
    let mut lines = vec![format!(
        "Applied {} to {}.",
        counted(fit.rules.len() as u64, "rule"),
        counted(samples as u64, "sample")
    )];
    let measures = accuracy
        .map(|share| format!("{:.1}% are classed rightly", 100.0 * share))
        .into_iter()
        .chain(r2.map(|r2| format!("r² is {}", figure(r2))));
    lines.extend(accuracy.or(*r2).map(|_| {
        format!(
            "Among the {} with a trait, {}.",
            thousands(*compared),
            some_of(&measures.collect::<Vec<_>>())
        )
    }));
    vec![lines.into(), Paragraph::from(rules(fit, is_of_cases(fit), false)).drawn()]
}

pub fn is_of_cases(fit: &FittedModel) -> bool {
    fit.rules.iter().any(|rule| rule.odds_ratio.is_some())
}
