//! Each confounder is measured in a simulated study and held against theory.

use serde_json::{Value, json};

use crate::options::settings;
use crate::simulate::{Cause, Simulation};
use crate::study::{GenotypeSource, Study};

fn simulation(options: &Value) -> Simulation {
    settings::from_json(&options.to_string()).unwrap()
}

fn generate(options: Value) -> (Study, Vec<Cause>) {
    simulation(&options).generate(1).unwrap()
}

/// Each SNP's copies in each sample.
fn copies(study: &Study) -> Vec<Vec<f64>> {
    let of_snp = |snp| {
        let calls = study.genotypes.calls(snp);
        (0..study.samples.len()).map(|sample| f64::from(calls.get(sample))).collect()
    };
    (0..study.variants.len() as u32).map(of_snp).collect()
}

fn values(study: &Study) -> Vec<f64> {
    study.phenotype.values.numbers().flatten().collect()
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

fn covariance(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>() / a.len() as f64 - mean(a) * mean(b)
}

fn correlation(a: &[f64], b: &[f64]) -> f64 {
    covariance(a, b) / (covariance(a, a) * covariance(b, b)).sqrt()
}

fn log_odds(share: f64) -> f64 {
    (share / (1.0 - share)).ln()
}

#[track_caller]
fn assert_near(found: f64, expected: f64, tolerance: f64) {
    assert!((found - expected).abs() < tolerance, "{found} is not {expected} ± {tolerance}");
}

/// The genomic relationship of each sample with the one `distance` places on.
fn relationships(snps: &[Vec<f64>], distance: usize) -> Vec<f64> {
    let (mut sums, mut scale) = (vec![0.0; snps[0].len() - distance], 0.0);
    for snp in snps {
        let middle = mean(snp);
        scale += middle * (1.0 - middle / 2.0);
        for (at, sum) in sums.iter_mut().enumerate() {
            *sum += (snp[at] - middle) * (snp[at + distance] - middle);
        }
    }
    sums.into_iter().map(|sum| sum / scale).collect()
}

#[test]
fn ancestries_differ_by_their_fst() {
    for (generations, fst, tolerance) in [(0, 0.02, 0.1), (0, 0.3, 0.1), (30, 0.1, 0.15)] {
        let (study, _) = generate(json!({
            "snps": 4000, "samples": 600, "ancestries": 3, "fst": fst, "generations": generations,
        }));
        // Hudson's estimator, between the first and the last ancestry.
        let (mut within, mut between) = (0.0, 0.0);
        for snp in copies(&study) {
            let [p, q] = [&snp[..200], &snp[400..]].map(|copies| mean(copies) / 2.0);
            within += (p * (1.0 - p) + q * (1.0 - q)) * 400.0 / 399.0;
            between += p * (1.0 - q) + q * (1.0 - p);
        }
        assert_near(1.0 - within / between, fst, tolerance * fst);
    }
}

#[test]
fn admixed_samples_lie_evenly_between_two_ancestries() {
    for generations in [0, 30] {
        let (study, _) = generate(json!({
            "model": "noise", "snps": 3000, "samples": 500, "generations": generations,
            "recombination": 0.01, "ancestries": 2, "admixed": true, "ancestryEffect": 10,
        }));
        // A uniform proportion has the variance 1/12.
        let (values, inherited) = (values(&study), 100.0 / 12.0);
        let variance = covariance(&values, &values);
        assert_near(variance, 1.0 + inherited, 1.5);
        // A SNP's slope on the trait gives the difference between its two frequencies.
        let (mut squares, mut scale) = (0.0, 0.0);
        for snp in copies(&study) {
            let chance = covariance(&snp, &snp) * variance / 500.0;
            squares += (covariance(&snp, &values).powi(2) - chance) * 25.0 / inherited.powi(2);
            scale += mean(&snp) * (1.0 - mean(&snp) / 2.0);
        }
        assert_near(squares / scale, 0.1, 0.03);
    }
}

#[test]
fn siblings_are_related_by_a_half_and_others_not_at_all() {
    // Families of 7 and of 70 reach across the words of a plane.
    for (size, generations) in [(7, 0), (70, 0), (7, 30)] {
        let (study, _) = generate(json!({
            "snps": 1000, "samples": 3000, "familySize": size, "generations": generations,
            "recombination": 0.05,
        }));
        let related = relationships(&copies(&study), 1);
        let [mut siblings, mut others] = [Vec::new(), Vec::new()];
        for (pair, related) in study.samples.windows(2).zip(related) {
            if pair[0].family == pair[1].family { &mut siblings } else { &mut others }
                .push(related);
        }
        assert_eq!(others.len() + 1, 3000_usize.div_ceil(size));
        assert_near(mean(&siblings), 0.5, 0.03);
        assert_near(mean(&others), 0.0, 0.03);
        assert!(siblings.iter().all(|&related| related > 0.2));
    }
}

#[test]
fn siblings_share_long_stretches_unless_crossovers_break_them() {
    // The population is large, so that the parents are unrelated.
    let spread = |recombination: f64| {
        let (study, _) = generate(json!({
            "snps": 1000, "samples": 800, "familySize": 2, "generations": 1,
            "population": 2000, "recombination": recombination,
        }));
        let siblings = Vec::from_iter(relationships(&copies(&study), 1).into_iter().step_by(2));
        covariance(&siblings, &siblings).sqrt()
    };
    // Of one unbroken chromosome they share 0, ½ or 1, with the variance ⅛.
    assert_near(spread(0.0), 0.125_f64.sqrt(), 0.04);
    assert!(spread(0.05) < 0.08);
}

#[test]
fn a_family_shares_its_environment_and_half_of_the_background() {
    let (study, _) = generate(json!({
        "model": "noise", "snps": 50, "samples": 20_000, "familySize": 2,
        "familyEffect": 0.2, "background": 0.6,
    }));
    let values = values(&study);
    let [first, second] =
        [0, 1].map(|at| Vec::from_iter(values.iter().copied().skip(at).step_by(2)));
    assert_near(covariance(&values, &values), 1.0, 0.05);
    assert_near(correlation(&first, &second), 0.2 + 0.6 / 2.0, 0.03);
}

#[test]
fn the_background_explains_its_share_and_spares_the_causes() {
    let size = json!({"snps": 40, "samples": 20_000});
    let asked =
        simulation(&json!({"model": "noise", "snps": 40, "samples": 20_000, "background": 0.4}));
    for (study, causes) in
        [asked.generate(1), asked.generate_on(generate(size).0, 1)].map(Result::unwrap)
    {
        let values = values(&study);
        let explained =
            Vec::from_iter(copies(&study).iter().map(|snp| correlation(snp, &values).powi(2)));
        assert_near(explained.iter().sum(), 0.4, 0.04);
        assert_eq!(causes.len(), 1);
        assert!(causes[0].variants.iter().all(|&at| explained[at as usize] < 0.001));
    }
}

#[test]
fn the_background_of_a_disease_is_a_share_of_the_logistic_liability() {
    let (study, _) = generate(json!({"snps": 40, "samples": 20_000, "background": 0.5}));
    let (values, step) = (values(&study), 0.01);
    // By Stein's lemma, a normal score with the variance v has the covariance v · E[p(1 − p)]
    // with the status.
    let variance = std::f64::consts::PI.powi(2) / 3.0;
    let slope = |z: f64| {
        let p = 1.0 / (1.0 + (-z * variance.sqrt()).exp());
        p * (1.0 - p) * (-z * z / 2.0).exp() / std::f64::consts::TAU.sqrt() * step
    };
    let slope: f64 = (-600..600).map(|at| slope(f64::from(at) * step)).sum();
    let explained = copies(&study).iter().map(|snp| correlation(snp, &values).powi(2)).sum();
    assert_near(explained, variance * slope * slope / 0.25, 0.04);
}

#[test]
fn ancestry_shifts_the_odds_of_a_disease_or_the_mean_of_a_measurement() {
    let thirds = |mut options: Value| {
        for (key, value) in [("snps", 4), ("samples", 30_000), ("ancestries", 3)] {
            options[key] = value.into();
        }
        Vec::from_iter(values(&generate(options).0).chunks(10_000).map(mean))
    };
    let shares = thirds(json!({"ancestryEffect": 1.6, "cases": 9000}));
    assert_near(mean(&shares), 0.3, 1e-9);
    let means = thirds(json!({"ancestryEffect": -0.8, "model": "noise"}));
    for at in [1, 2] {
        assert_near(log_odds(shares[at]) - log_odds(shares[at - 1]), 0.8, 0.13);
        assert_near(means[at] - means[at - 1], -0.4, 0.06);
    }
}

#[test]
fn a_cause_keeps_its_odds_ratio_in_families() {
    let (study, causes) = generate(json!({
        "model": "table:0.1,0.1,0.25", "causalMaf": 0.4, "snps": 4, "samples": 30_000,
        "familySize": 3,
    }));
    let (snp, values) = (&copies(&study)[causes[0].variants[0] as usize], values(&study));
    let [low, high] = [false, true].map(|is_at_risk| {
        let own = snp.iter().zip(&values).filter(|&(&copies, _)| (copies == 2.0) == is_at_risk);
        log_odds(mean(&Vec::from_iter(own.map(|(_, &value)| value))))
    });
    assert_near(mean(snp), 0.8, 0.03);
    assert_near(high - low, log_odds(0.25) - log_odds(0.1), 0.14);
}

#[test]
fn an_untyped_study_is_the_typed_one_without_its_causes() {
    let [(mut typed, causes), (untyped, named)] = [false, true].map(|untyped| {
        generate(json!({
            "model": "odds1+pure3", "snps": 60, "samples": 200, "generations": 20, "missing": 0.02,
            "ancestries": 2, "admixed": true, "familySize": 3, "background": 0.3,
            "untyped": untyped,
        }))
    });
    let is_causal = |id: &str| named.iter().flat_map(|cause| &cause.snps).any(|snp| snp == id);
    let kept = Vec::from_iter(typed.variants.iter().map(|variant| !is_causal(&variant.id)));
    assert_eq!(typed.retain_variants(&kept).len(), 5);
    assert_eq!((&typed.variants, &typed.phenotype), (&untyped.variants, &untyped.phenotype));
    assert!(typed.genotypes == untyped.genotypes);
    assert_eq!(causes[1].snps, named[1].snps);
}

#[test]
fn what_cannot_work_is_refused_with_its_flags() {
    for (options, flag) in [
        (json!({"admixed": true}), "--ancestries"),
        (json!({"ancestries": 2, "fst": 0}), "--fst"),
        (json!({"ancestries": 3, "familySize": 800}), "--family-size"),
        (json!({"familySize": 0}), "--family-size"),
        (json!({"familyEffect": 0.2}), "--family-size"),
        (json!({"familySize": 2, "familyEffect": 0.5, "background": 0.5}), "--background"),
        (json!({"model": "odds1", "snps": 2, "background": 0.5}), "--background"),
        (json!({"model": "noise", "snps": 9, "untyped": true}), "--model"),
        (json!({"model": "odds1", "snps": 3, "untyped": true}), "--snps"),
    ] {
        let error = simulation(&options).generate(1).unwrap_err().to_string();
        assert!(error.contains(flag), "{options}: {error}");
    }
    let given = generate(json!({"snps": 2})).0;
    let error = simulation(&json!({"ancestries": 2})).generate_on(given, 1).unwrap_err();
    assert!(error.to_string().contains("genotypes as input"));
}
