//! Each test's family-wise error under default options. Study `k` has seed `k`.

use interloci::methods::{Findings, Verdict};
use interloci::options::{PairOptions, PairTest};
use interloci::study::{Covariate, Phenotype, Study};
use interloci_tests::programs::public_data;
use interloci_tests::studies::{Plain, normal};
use interloci_tests::{assert_at_most_5_percent, scan_with, testing, tests_of, unadjusted};
use rand::rngs::ChaCha8Rng;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;

type Rng = ChaCha8Rng;

const STUDIES: u64 = 400;

/// Independent SNPs of which the first two are common, and every `one_in`-th sample a case.
fn genotypes(
    rng: &mut Rng,
    snps: usize,
    samples: usize,
    one_in: usize,
    frequencies: std::ops::Range<f64>,
) -> Plain {
    let column = |snp| {
        let frequency = if snp < 2 { 0.3 } else { rng.random_range(frequencies.clone()) };
        (0..samples).map(|_| copies(rng, frequency)).collect()
    };
    let classes = (0..samples).map(|at| Some(usize::from(at % one_in == 0))).collect();
    Plain { calls: (0..snps).map(column).collect(), classes, places: vec![("0".into(), 0); snps] }
}

fn copies(rng: &mut Rng, frequency: f64) -> u8 {
    u8::from(rng.random_bool(frequency)) + u8::from(rng.random_bool(frequency))
}

fn usual(rng: &mut Rng, snps: usize) -> Plain {
    genotypes(rng, snps, 1000, 2, 0.05..0.5)
}

fn with_log_odds(
    mut plain: Plain,
    rng: &mut Rng,
    log_odds: impl Fn(&Plain, usize) -> f64,
) -> Study {
    let class =
        |at| Some(usize::from(rng.random_bool(1.0 / (1.0 + (-log_odds(&plain, at)).exp()))));
    plain.classes = (0..plain.classes.len()).map(class).collect();
    plain.study()
}

fn mostly_zeros(rng: &mut Rng) -> f64 {
    if rng.random_bool(0.8) { 0.0 } else { normal(rng).exp() }
}

fn is_finding(findings: &Findings, test: PairTest) -> bool {
    findings.scans.iter().any(|scan| scan.test == test && scan.significant > scan.marginal)
}

fn is_epistatic(findings: &Findings, test: PairTest) -> bool {
    findings
        .pairs
        .iter()
        .any(|pair| pair.test == test && pair.significant && pair.verdict == Verdict::Interaction)
}

fn check(
    name: &str,
    is_false: fn(&Findings, PairTest) -> bool,
    make: impl Fn(&mut Rng) -> Study + Sync,
) {
    let errors = |seed| {
        let study = make(&mut Rng::seed_from_u64(seed));
        // The pairs that merely fill the list would take most of the time.
        let findings = scan_with(
            &study,
            testing(&tests_of(&study), PairOptions { seed, top: 10, ..PairOptions::default() }),
        );
        tests_of(&study)
            .into_iter()
            .map(|test| (test, is_false(&findings, test)))
            .collect::<Vec<_>>()
    };
    let errors: Vec<_> = (1..=STUDIES).into_par_iter().map(errors).collect();
    for (at, (test, _)) in errors[0].iter().enumerate() {
        assert_at_most_5_percent(
            &format!("{name}, {}", test.name()),
            errors.iter().filter(|study| study[at].1).count(),
            STUDIES,
        );
    }
}

fn check_noise(snps: usize) {
    check("balanced", is_finding, |rng| usual(rng, snps).study());
    check("1:19", is_finding, |rng| genotypes(rng, snps, 2000, 20, 0.05..0.5).study());
    check("200 samples", is_finding, |rng| genotypes(rng, snps, 200, 2, 0.05..0.5).study());
    check("MAF 0.01 to 0.1", is_finding, |rng| genotypes(rng, snps, 1000, 2, 0.01..0.1).study());
    check("MAF from 0.01, 1:19, 200 samples", is_finding, |rng| {
        genotypes(rng, snps, 200, 20, 0.01..0.5).study()
    });
    check("normal", is_finding, |rng| usual(rng, snps).measured(|_| normal(rng)));
    check("log-normal", is_finding, |rng| usual(rng, snps).measured(|_| normal(rng).exp()));
    check("log-normal, MAF from 0.01, 200 samples", is_finding, |rng| {
        genotypes(rng, snps, 200, 2, 0.01..0.5).measured(|_| normal(rng).exp())
    });
    check("mostly zeros", is_finding, |rng| usual(rng, snps).measured(|_| mostly_zeros(rng)));
}

fn check_main_effects(snps: usize) {
    for (name, second) in [("one strong SNP", 0.0), ("two additive SNPs", 1.0)] {
        let effect = |plain: &Plain, at: usize| {
            f64::from(plain.calls[0][at]) + second * f64::from(plain.calls[1][at])
        };
        check(name, is_epistatic, |rng| {
            with_log_odds(usual(rng, snps), rng, |plain, at| effect(plain, at) - 1.0)
        });
        for (noise, shape) in [("normal", f64::from as fn(f64) -> f64), ("log-normal", f64::exp)] {
            check(&format!("{name}, {noise}"), is_epistatic, |rng| {
                let plain = usual(rng, snps);
                plain.measured(|at| effect(&plain, at) + shape(normal(rng)))
            });
        }
    }
}

/// Two ancestries that differ in every SNP and in the trait, and that a covariate tells apart.
fn two_ancestries(rng: &mut Rng, snps: usize, is_binary: bool) -> Study {
    let mut plain = usual(rng, snps);
    for calls in &mut plain.calls {
        let frequency = rng.random_range(0.05..0.5);
        calls[500..].iter_mut().for_each(|call| *call = copies(rng, frequency));
    }
    let ancestry = |at: usize| f64::from(at >= 500);
    let study = match is_binary {
        true => with_log_odds(plain.clone(), rng, |_, at| 1.5 * ancestry(at) - 1.0),
        false => plain.measured(|at| ancestry(at) + (1.0 + 2.0 * ancestry(at)) * normal(rng)),
    };
    let covariate = Covariate::Categorical((0..1000).map(|at| Some(ancestry(at) as u32)).collect());
    plain.with(Phenotype {
        covariates: vec![("ancestry".into(), covariate)],
        ..study.phenotype().clone()
    })
}

fn check_ancestries(snps: usize) {
    check("two ancestries", is_finding, |rng| two_ancestries(rng, snps, true));
    check("two ancestries, quantitative", is_finding, |rng| two_ancestries(rng, snps, false));
}

#[test]
fn every_test_holds_its_level_among_a_few_snps() {
    check_noise(10);
    check_main_effects(10);
    check_ancestries(10);
}

#[test]
fn ancestry_is_warned_of_until_it_is_adjusted_for() {
    let adjusted = two_ancestries(&mut Rng::seed_from_u64(1), 100, true);
    let findings =
        |study: &Study, options| scan_with(study, testing(&[PairTest::Association], options));
    let (plain, none) = (Plain::of(&adjusted).study(), unadjusted(PairOptions::default()));
    let (before, after) = (findings(&plain, none.clone()), findings(&adjusted, none));
    assert!(before.inflated && before.found && !after.inflated);
    let by_default = findings(&plain, PairOptions::default());
    assert!(!by_default.inflated && !by_default.found);
    let inflation = after.scans[0].inflation.as_ref().unwrap();
    assert!((0.7..1.3).contains(&inflation.lambda) && inflation.tests == 4950, "{inflation:?}");
    assert!(
        inflation
            .qq
            .iter()
            .filter(|point| point[0] < 2.0)
            .all(|[expected, observed]| (expected - observed).abs() < 0.5)
    );
}

#[test]
#[ignore = "long"]
fn noise_seldom_gives_a_finding() {
    check_noise(100);
}

#[test]
#[ignore = "long"]
fn main_effects_seldom_give_the_verdict_interaction() {
    check_main_effects(100);
}

#[test]
#[ignore = "long"]
fn ancestry_as_a_covariate_seldom_gives_a_finding() {
    check_ancestries(100);
}

#[test]
#[ignore = "long"]
fn real_linkage_with_a_shuffled_trait_seldom_gives_a_finding() {
    let Some(prefix) = public_data("chr10_exercise/chr10") else { return };
    let whole = Plain::of(&interloci_tests::studies::read(&prefix));
    let slice = |rng: &mut Rng| {
        let (first, mut classes) =
            (rng.random_range(0..whole.calls.len() - 200), whole.classes.clone());
        classes.shuffle(rng);
        Plain {
            calls: whole.calls[first..first + 200].to_vec(),
            places: whole.places[first..first + 200].to_vec(),
            classes,
        }
    };
    check("real LD", is_finding, |rng| slice(rng).study());
    check("real LD, log-normal", is_finding, |rng| slice(rng).measured(|_| normal(rng).exp()));
}
