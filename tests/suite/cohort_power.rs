//! What the null model costs in power, and what it gains. `--adjust none` is the analysis without it.

use interloci::options::{PairOptions, PairTest};
use interloci::study::Study;
use interloci_tests::cohorts::{Cohort, Rng, UNRELATED, by_log_odds, standardised, sum};
use interloci_tests::{scan_with, testing, unadjusted};
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;

/// A cohort whose first two SNPs have a frequency of 0.3, and the effect of having so many minor
/// alleles or more at both, with this variance.
fn planted(rng: &mut Rng, least: f64, variance: f64) -> (Cohort, Vec<f64>) {
    let mut cohort = Cohort::draw(rng, [200, 2000], UNRELATED);
    cohort.plain.calls[1]
        .fill_with(|| u8::from(rng.random_bool(0.3)) + u8::from(rng.random_bool(0.3)));
    let both = cohort
        .copies(0)
        .into_iter()
        .zip(cohort.copies(1))
        .map(|(a, b)| f64::from(a.min(b) >= least));
    let effect = standardised(both.collect(), variance);
    (cohort, effect)
}

fn measurement(rng: &mut Rng, least: f64, variance: f64, background: f64) -> Study {
    let (cohort, effect) = planted(rng, least, variance);
    cohort.measured(sum([
        effect,
        cohort.additive(rng, 80, background),
        cohort.noise(rng, 1.0 - background),
    ]))
}

fn disease(rng: &mut Rng, least: f64, variance: f64, background: f64, mean: f64) -> Study {
    let (cohort, effect) = planted(rng, least, variance);
    let log_odds =
        sum([effect, cohort.additive(rng, 80, background), vec![mean; cohort.samples()]]);
    cohort.diagnosed(&by_log_odds(rng, log_odds))
}

/// The share of studies in which the planted pair is a finding: by default, and without the null model.
fn power(
    name: &str,
    test: PairTest,
    studies: u64,
    make: impl Fn(&mut Rng) -> Study + Sync,
) -> [f64; 2] {
    let of_study = |seed| {
        let study = make(&mut Rng::seed_from_u64(seed));
        let options = PairOptions { seed, top: 10, ..PairOptions::default() };
        [options.clone(), unadjusted(options)].map(|options| {
            let pairs = scan_with(&study, testing(&[test], options)).pairs;
            u32::from(pairs.iter().any(|pair| pair.variants == [0, 1] && pair.is_finding()))
        })
    };
    let counts = (1..=studies)
        .into_par_iter()
        .map(of_study)
        .reduce(|| [0; 2], |a, b| [a[0] + b[0], a[1] + b[1]]);
    let shares = counts.map(|count| f64::from(count) / studies as f64);
    println!("{name}, {}: {:.3} by default, {:.3} unadjusted", test.name(), shares[0], shares[1]);
    shares
}

#[test]
fn a_polygenic_background_is_taken_out_of_the_noise() {
    let [adjusted, plain] =
        power("a background", PairTest::Interaction, 40, |rng| measurement(rng, 1.0, 0.04, 0.6));
    assert!(adjusted > plain + 0.2);
}

#[test]
#[ignore = "long"]
fn the_null_model_costs_no_power_without_a_background_and_gains_it_with_one() {
    use PairTest::{Association, Interaction, Regression};
    type Make = fn(&mut Rng) -> Study;
    let designs: [(&str, Make); 4] = [
        ("dominant × dominant, a measurement", |rng| measurement(rng, 1.0, 0.05, 0.0)),
        ("recessive × recessive, a measurement", |rng| measurement(rng, 2.0, 0.022, 0.0)),
        ("dominant × dominant, a disease", |rng| disease(rng, 1.0, 0.22, 0.0, 0.0)),
        ("recessive × recessive, a disease", |rng| disease(rng, 2.0, 0.15, 0.0, -2.0)),
    ];
    let mut losses = Vec::new();
    for (name, make) in designs {
        for test in [Interaction, Regression, Association] {
            let [adjusted, plain] = power(name, test, 300, make);
            // Unadjusted, a logistic product term also takes up the SNPs' own dominance, which is no
            // interaction. That power is not kept.
            let is_comparable = !(test == Regression && name == "dominant × dominant, a disease");
            losses.extend((is_comparable && adjusted < plain - 0.03).then_some((name, test)));
        }
    }
    for [adjusted, plain] in [
        power("a measurement with a background", Interaction, 200, |rng| {
            measurement(rng, 1.0, 0.04, 0.5)
        }),
        power("a disease with a background", Interaction, 200, |rng| {
            disease(rng, 1.0, 0.4, 2.0, 0.0)
        }),
    ] {
        assert!(adjusted > plain);
    }
    assert!(losses.is_empty(), "{losses:?}");
}
