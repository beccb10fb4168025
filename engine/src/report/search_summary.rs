//! How a result was reached, in plain words.

use interloci_core::text::{counted, some_of, thousands};

use super::null_model_summary;
use super::words::{number_of, only_if, p_text, percent};
use crate::methods::{Findings, ScanFacts, StudyFacts};
use crate::options::{Correction, Request, Rules, Transform};

pub fn write(request: &Request, findings: &Findings) -> Vec<String> {
    let mut lines = study(request, &findings.study);
    if !matches!(request, Request::Pair(_)) {
        let has_several = findings.scans.len() > 1;
        lines.extend(findings.scans.iter().flat_map(|facts| scan(request, facts, has_several)));
    }
    let listed = findings.pairs.len() as u64;
    if listed < findings.pairs_to_list {
        let (listed, all) = (thousands(listed), counted(findings.pairs_to_list, "pair"));
        lines.push(format!("The list is cut to {listed} of {all}; --top sets its length."));
    }
    if request.pair_options().rules == Rules::Published {
        lines.push("These are the paper's own rules, which can make a finding of noise in small or unbalanced studies.".into());
    }
    lines
}

pub fn study(request: &Request, facts: &StudyFacts) -> Vec<String> {
    let samples = facts.cases.map_or(counted(facts.analysed, "sample"), |cases| {
        format!("{}, {}", counted(cases, "case"), counted(facts.analysed - cases, "control"))
    });
    let is_ranked = facts.cases.is_none() && request.profile().transform == Transform::Rank;
    let ranked = only_if(is_ranked, format!("; its residuals were {}", facts.taming()));
    let call_rate = facts.call_rate.map_or_default(|[mean, least]| {
        let worst = only_if(least < 0.9, format!(", and {} at the worst variant", percent(least)));
        format!(" The call rate is {}{worst}.", percent(mean))
    });
    let mut lines = vec![
        format!("Study: {samples} and {}.{call_rate}", counted(facts.variants, "variant")),
        format!("Trait: {}{ranked}.", facts.trait_origin),
    ];
    if !facts.covariates.is_empty() {
        lines.push(format!("Covariates: {}.", covariates(facts)));
    }
    lines.extend(null_model_summary::fitted(request, facts.adjustment.as_ref()));
    let removed = &facts.removed;
    let reasons = [
        (removed.samples_without_trait, "sample", " without the trait"),
        (removed.samples_without_covariate, "sample", " without a covariate"),
        (removed.negative_position, "variant", " with a negative position"),
        (removed.non_autosomal, "non-autosomal variant", ""),
        (removed.monomorphic, "monomorphic variant", ""),
    ];
    let left_out = reasons.into_iter().filter(|reason| reason.0 > 0);
    let left_out: Vec<_> = left_out.map(|(count, noun, why)| counted(count, noun) + why).collect();
    if !left_out.is_empty() {
        lines.push(format!("Left out: {}.", some_of(&left_out)));
    }
    if facts.numbers_taken_as_sex_chromosomes {
        lines.push("  Chromosomes from 23 on were taken for X, Y, XY and MT; --chr-set gives another number of autosomes.".into());
    }
    let unmatched = &facts.unmatched;
    for (names, why) in [
        (&unmatched.absent, "Not in the study"),
        (&unmatched.other_alleles, "With other alleles in the study"),
        (&unmatched.ambiguous, "More than once in the study"),
    ] {
        if !names.is_empty() {
            lines.push(format!("{why}, and so not tested: {}.", some_of(names)));
        }
    }
    lines
}

/// Lists the covariates, as in "age and bmi (numeric); site (4 categories)".
fn covariates(facts: &StudyFacts) -> String {
    let all = || facts.covariates.iter().zip(&facts.categories);
    let numeric: Vec<_> =
        all().filter(|(_, kind)| kind.is_none()).map(|(name, _)| name.clone()).collect();
    let numeric = (!numeric.is_empty()).then(|| format!("{} (numeric)", some_of(&numeric)));
    let categorical = all()
        .filter_map(|(name, kind)| Some(format!("{name} ({})", counted((*kind)?, "category"))));
    numeric.into_iter().chain(categorical).collect::<Vec<_>>().join("; ")
}

fn scan(request: &Request, facts: &ScanFacts, one_of_several: bool) -> Vec<String> {
    let test = facts.test.name().replace("compositional", "compositional epistasis");
    let title = match request {
        Request::Scan(_) => format!("Scan for {}", test.replace("regression", "a product term")),
        _ if one_of_several => format!("Round {}", facts.round),
        _ => "Scan".into(),
    };
    let (pairs, samples) = (counted(facts.pairs, "pair"), counted(facts.samples, "sample"));
    let samples = only_if(facts.round != 1, format!(" in the {samples} still unexplained"));
    let significant =
        if facts.significant == 0 { "none".into() } else { thousands(facts.significant) };
    let correction = match (request.pair_options().correction, facts.permutations) {
        (_, Some(permutations)) => format!(" by {}", counted(permutations, "permutation")),
        (Correction::Fdr, _) => format!(" at a false discovery rate of {}", facts.alpha),
        _ => String::new(),
    };
    let mut lines =
        vec![format!("{title}: {pairs}{samples}, {significant} significant{correction}.")];
    if !facts.set_aside.is_empty() {
        let (snps, names) = (number_of(&facts.set_aside, "SNP"), some_of(&facts.set_aside));
        lines.push(format!("  Set aside {snps} with an effect alone: {names}."));
    }
    if facts.marginal > 0 {
        lines.push(format!("  One SNP explains {} of them.", thousands(facts.marginal)));
    }
    if facts.linked > 0 {
        let linked = thousands(facts.linked);
        lines.push(format!("  In {linked} of them the SNPs are near each other."));
    }
    if facts.rejected > 0 {
        let pairs = counted(facts.rejected, "other pair");
        lines.push(format!("  The checks took away {pairs} that had passed the threshold."));
    }
    if let Some(ensemble) = facts.ensemble.as_ref().filter(|ensemble| ensemble.pairs > 0) {
        let (pairs, p) = (counted(ensemble.pairs, "pair"), p_text(ensemble.conditional_global_p));
        let cap = if ensemble.cap_reached { ", which is the cap" } else { "" };
        lines.push(format!(
            "  Ensemble of {pairs}{cap}; global p = {p}, conditional on their selection."
        ));
    }
    lines
}
