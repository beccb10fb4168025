//! A simulated study's causes, and a power study, in plain words.

use interloci_core::simulate::{BACKGROUND_SNPS, Cause, Confounders, Model, Simulation};
use interloci_core::text::{counted, some_of, thousands};

use super::paragraph::Paragraph;
use super::words::{figure, p_value};
use crate::power::{Power, PowerRow, Share};

/// A paragraph for each cause, and one for the confounders if there are any.
pub fn truth(simulation: &Simulation, truth: &[Cause]) -> Vec<Vec<String>> {
    let none = match simulation.confounders.background > 0.0 {
        true => "The trait has no genetic cause but its polygenic background.",
        false => "The trait has no genetic cause.",
    };
    let mut paragraphs = if truth.is_empty() { vec![vec![none.into()]] } else { causes(truth) };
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
    let sentences = [
        (
            ancestries > 1,
            format!("The samples {mixing} {ancestries} ancestries, with an Fst of {fst}."),
        ),
        (
            ancestry_effect != 0.0,
            format!(
                "The trait is {} {unit} {side} in the last ancestry than in the first.",
                figure(ancestry_effect.abs())
            ),
        ),
        (family_size > 1, format!("The samples are in families of {family_size} full siblings.")),
        (family_effect > 0.0, format!("A family's environment explains {}.", share(family_effect))),
        (
            background > 0.0,
            format!(
                "A background of up to {BACKGROUND_SNPS} additive SNPs explains {}.",
                share(background)
            ),
        ),
        (untyped, "The SNPs of the causes are untyped: they are not in the study.".into()),
    ];
    sentences.into_iter().filter_map(|(applies, sentence)| applies.then_some(sentence)).collect()
}

fn causes(causes: &[Cause]) -> Vec<Vec<String>> {
    let paragraph = |(number, cause): (u32, &Cause)| {
        let model = if let Model::Table(_) = cause.model {
            "a table".into()
        } else {
            cause.model.to_string()
        };
        let behind = if cause.prevalence.is_some() {
            format!(", behind {}", counted(cause.cases, "case"))
        } else {
            String::new()
        };
        let mut facts = format!("  Heritability {}", figure(cause.heritability));
        if cause.heritability > 1e-12 {
            let main = libm::round(100.0 * cause.main_share);
            facts += &format!(" ({main}% main effects, {}% interaction)", 100.0 - main);
        }
        facts += &cause
            .prevalence
            .map_or(String::new(), |prevalence| format!(", prevalence {}", figure(prevalence)));
        facts += &cause.odds.map_or(String::new(), |[alpha, theta]| {
            format!(", α = {}, θ = {}", figure(alpha), figure(theta))
        });
        let mut lines = vec![
            format!("Cause {number} ({model}): {}{behind}.", some_of(&cause.snps)),
            facts + ".",
        ];
        let what = if cause.prevalence.is_some() { "penetrance" } else { "mean" };
        for ((snp, marginals), frequency) in
            cause.snps.iter().zip(&cause.marginals).zip(&cause.frequencies)
        {
            lines.push(format!(
                "  {snp} alone (MAF {frequency:.2}), {what} at 0, 1 and 2 copies: {}",
                marginals.map(figure).join("  ")
            ));
        }
        lines.extend(cause.check.map(|check| {
            let side = if check.covered { "within" } else { "outside" };
            format!(
                "  A regression finds its coefficients' sum to {}, {side} the 95% interval.",
                figure(check.bias)
            )
        }));
        lines
    };
    (1..).zip(causes).map(paragraph).collect()
}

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
            row.power_one
                .filter(|_| row.trials[0].causes > 1)
                .map(|share| format!("{:.2}", share.value))
        }),
        ("Calibrated", |row| row.calibrated.map(|share| format!("{:.2}", share.value))),
        ("Error", |row| share(Some(row.error))),
        ("Reported", |row| Some(format!("{:.1}", row.reported))),
        ("Correct", |row| Some(format!("{:.1}", row.correct))),
        ("Coverage", |row| row.coverage.map(|share| format!("{share:.2}"))),
    ];
    let shown = &power.rows[..power.rows.len().min(MAX_ROWS)];
    let columns: Vec<_> =
        columns.iter().filter(|(_, cell)| shown.iter().any(|row| cell(row).is_some())).collect();
    let mut table = vec![columns.iter().map(|(name, _)| name.to_string()).collect::<Vec<_>>()];
    table.extend(
        shown
            .iter()
            .map(|row| columns.iter().map(|(_, cell)| cell(row).unwrap_or("-".into())).collect()),
    );
    let more = (power.rows.len() > MAX_ROWS)
        .then(|| format!("And {}.", counted((power.rows.len() - MAX_ROWS) as u64, "more row")));

    let sizes = power.sample_sizes.iter().map(|size| {
        let needs = size.samples.map_or("more samples than can be simulated".into(), |samples| {
            format!("about {}", counted(samples, "sample"))
        });
        format!(
            "{} needs {needs} to find {} with power {}.",
            size.method,
            size.scenario,
            target.unwrap_or_default()
        )
    });
    let overall = power
        .comparisons
        .iter()
        .filter(|one| one.measure == "power_all" && one.studies == power.comparisons[0].studies);
    let comparisons = overall.filter_map(|one| {
        let p = p_value(-libm::log10(one.p?.max(1e-300)));
        Some(format!(
            "{} less {}: {:+.3} in power for all causes (paired t-test, p = {p}).",
            one.methods[0], one.methods[1], one.difference
        ))
    });
    let legend = format!(
        "Shares of {}, with 95% intervals. Error: a SNP that is not causal was reported.",
        counted(shown.first().map_or(0, |row| row.replicates), "simulated study")
    );
    let opening = if target.is_some() { sizes.collect() } else { vec![headline(&power.rows)] };
    let closing: Vec<_> = more.into_iter().chain([legend]).chain(comparisons.take(10)).collect();
    vec![opening.into(), Paragraph::table(Vec::new(), table), closing.into()]
}

fn headline(rows: &[PowerRow]) -> String {
    let has_causes = rows.iter().any(|row| row.power_all.is_some());
    let shares =
        rows.iter().filter_map(|row| if has_causes { row.power_all } else { Some(row.error) });
    let [low, high] = shares
        .fold([1.0_f64, 0.0_f64], |[low, high], share| {
            [low.min(share.value), high.max(share.value)]
        })
        .map(|share| libm::round(100.0 * share));
    let what = if has_causes { "All causes were found" } else { "There was a false finding" };
    match low == high {
        true => format!("{what} in {low}% of the simulated studies."),
        false => {
            format!("{what} in {low} to {high}% of the simulated studies, by scenario and method.")
        }
    }
}
