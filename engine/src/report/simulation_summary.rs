//! A simulated study's causes, and a power study, in plain words.

use interloci_core::simulate::{BACKGROUND_SNPS, Cause, Confounders, Model, Simulation};
use interloci_core::text::{counted, some_of, thousands};

use super::paragraph::Paragraph;
use super::words::{and_more, figure, only_if, p_text};
use crate::power::{Power, PowerRow, Share};

/// A paragraph for each cause, and one for the confounders if there are any.
#[inline(never)]
pub fn truth(simulation: &Simulation, truth: &[Cause]) -> Vec<Vec<String>> {
    let none = match simulation.confounders.background > 0.0 {
        true => "The trait has no genetic cause but its polygenic background.",
        false => "The trait has no genetic cause.",
    };
    let mut paragraphs: Vec<_> = (1..).zip(truth).map(cause).collect();
    paragraphs.extend(truth.is_empty().then(|| vec![none.into()]));
    paragraphs.extend(Some(confounders(simulation)).filter(|lines| !lines.is_empty()));
    paragraphs
}

fn confounders(simulation: &Simulation) -> Vec<String> {
    let Confounders { ancestries, fst, ancestry_effect, family_size, .. } = simulation.confounders;
    let Confounders { admixed, family_effect, background, untyped, .. } = simulation.confounders;
    let (unit, variance) = match simulation.is_quantitative() {
        true => ("standard deviations", "the variance that the causes leave"),
        false => ("log-odds", "the variance of the liability that the causes leave"),
    };
    let share = |share: f64| format!("{}% of {variance}", libm::round(1e4 * share) / 100.0);
    let mixing = if admixed { "are mixtures of" } else { "come in equal parts from" };
    let side = if ancestry_effect > 0.0 { "higher" } else { "lower" };
    let mut lines = Vec::new();
    if ancestries > 1 {
        lines.push(format!("The samples {mixing} {ancestries} ancestries, with an Fst of {fst}."));
    }
    if ancestry_effect != 0.0 {
        let shift = format!("{} {unit} {side}", figure(ancestry_effect.abs()));
        lines.push(format!("The trait is {shift} in the last ancestry than in the first."));
    }
    if family_size > 1 {
        lines.push(format!("The samples are in families of {family_size} full siblings."));
    }
    if family_effect > 0.0 {
        lines.push(format!("A family's environment explains {}.", share(family_effect)));
    }
    if background > 0.0 {
        let share = share(background);
        lines.push(format!(
            "A background of up to {BACKGROUND_SNPS} additive SNPs explains {share}."
        ));
    }
    if untyped {
        lines.push("The SNPs of the causes are untyped: they are not in the study.".into());
    }
    lines
}

fn cause((number, cause): (u32, &Cause)) -> Vec<String> {
    let Cause { model, snps, prevalence, heritability, .. } = cause;
    let model = if let Model::Table(_) = model { "a table".into() } else { model.to_string() };
    let behind =
        only_if(prevalence.is_some(), format!(", behind {}", counted(cause.cases, "case")));
    let mut facts = format!("  Heritability {}", figure(*heritability));
    if *heritability > 1e-12 {
        let main = libm::round(100.0 * cause.main_share);
        facts += &format!(" ({main}% main effects, {}% interaction)", 100.0 - main);
    }
    facts.extend(prevalence.map(|prevalence| format!(", prevalence {}", figure(prevalence))));
    if let Some([alpha, theta]) = cause.odds {
        facts += &format!(", α = {}, θ = {}", figure(alpha), figure(theta));
    }
    let mut lines =
        vec![format!("Cause {number} ({model}): {}{behind}.", some_of(snps)), facts + "."];
    let what = if prevalence.is_some() { "penetrance" } else { "mean" };
    for ((snp, marginals), maf) in snps.iter().zip(&cause.marginals).zip(&cause.frequencies) {
        let values = marginals.map(figure).join("  ");
        lines.push(format!("  {snp} alone (MAF {maf:.2}), {what} at 0, 1 and 2 copies: {values}"));
    }
    lines.extend(cause.check.map(|check| {
        let (sum, side) = (figure(check.bias), if check.covered { "within" } else { "outside" });
        format!("  A regression finds its coefficients' sum to {sum}, {side} the 95% interval.")
    }));
    lines
}

#[inline(never)]
pub fn power(power: &Power, target: Option<f64>) -> Vec<Paragraph> {
    const MAX_ROWS: usize = 80;
    fn share(share: Option<Share>) -> Option<String> {
        share.map(|Share { value, low, high }| format!("{value:.2} ({low:.2}–{high:.2})"))
    }
    type PowerColumn = (&'static str, fn(&PowerRow) -> Option<String>);
    let columns: [PowerColumn; 12] = [
        ("Scenario", |row| Some(row.scenario.chars().take(60).collect())),
        ("SNPs", |row| Some(thousands(row.snps))),
        ("Samples", |row| Some(thousands(row.samples))),
        ("Method", |row| Some(row.method.clone())),
        ("All causes", |row| share(row.power_all)),
        ("Paper", |row| row.paper.map(|power| format!("{power:.2}"))),
        ("Any", |row| {
            let share = row.power_one.filter(|_| row.trials[0].causes > 1)?;
            Some(format!("{:.2}", share.value))
        }),
        ("Calibrated", |row| row.calibrated.map(|share| format!("{:.2}", share.value))),
        ("Error", |row| share(Some(row.error))),
        ("Reported", |row| Some(format!("{:.1}", row.reported))),
        ("Correct", |row| Some(format!("{:.1}", row.correct))),
        ("Coverage", |row| row.coverage.map(|share| format!("{share:.2}"))),
    ];
    let shown = &power.rows[..power.rows.len().min(MAX_ROWS)];
    let (header, cells): (Vec<_>, Vec<_>) =
        columns.into_iter().filter(|(_, cell)| shown.iter().any(|row| cell(row).is_some())).unzip();
    let row = |row| cells.iter().map(|cell| cell(row).unwrap_or("-".into())).collect();
    let table = Paragraph::table(Vec::new(), &header, shown.iter().map(row));

    let sizes = power.sample_sizes.iter().map(|size| {
        let needs = size.samples.map_or("more samples than can be simulated".into(), |samples| {
            format!("about {}", counted(samples, "sample"))
        });
        let target = target.unwrap_or_default();
        format!("{} needs {needs} to find {} with power {target}.", size.method, size.scenario)
    });
    let opening = if target.is_some() { sizes.collect() } else { vec![headline(&power.rows)] };

    let mut closing = Vec::from_iter(and_more(&power.rows, MAX_ROWS, "more row"));
    let studies = counted(shown.first().map_or(0, |row| row.replicates), "simulated study");
    closing.push(format!(
        "Shares of {studies}, with 95% intervals. Error: a SNP that is not causal was reported."
    ));
    let all = &power.comparisons;
    let overall =
        all.iter().filter(|one| one.measure == "power_all" && one.studies == all[0].studies);
    let comparisons = overall.filter_map(|one| {
        let ([first, second], p) = (&one.methods, p_text(one.p?.max(1e-300)));
        let gain = format!("{first} less {second}: {:+.3}", one.difference);
        Some(format!("{gain} in power for all causes (paired t-test, p = {p})."))
    });
    closing.extend(comparisons.take(10));
    vec![opening.into(), table, closing.into()]
}

fn headline(rows: &[PowerRow]) -> String {
    let has_causes = rows.iter().any(|row| row.power_all.is_some());
    let share = |row: &PowerRow| if has_causes { row.power_all } else { Some(row.error) };
    let shares = || rows.iter().filter_map(share).map(|share| share.value);
    let [low, high] = [shares().fold(1.0, f64::min), shares().fold(0.0, f64::max)]
        .map(|share| libm::round(100.0 * share));
    let what = if has_causes { "All causes were found" } else { "There was a false finding" };
    if low == high {
        format!("{what} in {low}% of the simulated studies.")
    } else {
        format!("{what} in {low} to {high}% of the simulated studies, by scenario and method.")
    }
}
