//! How often additive genetics give a finding under default options. Study `k` has seed `k`.

use std::collections::BTreeMap;

use interloci::drivers::Inline;
use interloci::methods::{Pair, Results, Verdict};
use interloci::options::{PairOptions, PairTest, TwoLombOptions, from_json};
use interloci::study::{Study, Trait};
use interloci::{Analysis, Request};
use interloci_tests::cohorts::{Rng, carries_causes};
use interloci_tests::programs::public_data;
use interloci_tests::truths::{Make, ON_REAL_GENOTYPES, SIMULATED, Truth};
use interloci_tests::{
    assert_at_most_5_percent, at_most_5_percent, scan_with, testing, tests_of, two_lomb,
};
use rand::SeedableRng;
use rayon::prelude::*;

/// For each method that suits a study, whether it had a false finding.
type Errors = Vec<(&'static str, bool)>;

/// Any claim of interaction is false. A claim of association is if a SNP's chromosome has no cause.
fn is_false(pair: &Pair) -> bool {
    pair.is_finding()
        && (matches!(pair.test, PairTest::Interaction | PairTest::Regression)
            || pair.verdict == Verdict::Interaction
            || !(carries_causes(&pair.chr1) && carries_causes(&pair.chr2)))
}

fn of_pairs(study: &Study, seed: u64) -> Errors {
    let options = PairOptions { seed, ..PairOptions::default() };
    let findings = scan_with(study, testing(&tests_of(study), options.clone()));
    let erred = |test: PairTest| {
        (test.name(), findings.pairs.iter().any(|pair| pair.test == test && is_false(pair)))
    };
    let mut errors: Errors = tests_of(study).into_iter().map(erred).collect();
    if let Trait::Binary(_) = study.phenotype().values {
        let findings = two_lomb(study, TwoLombOptions { pairs: options, rounds: None });
        errors.push((
            "2lomb",
            findings.pairs.iter().any(|pair| pair.group.is_some() && is_false(pair)),
        ));
    }
    errors
}

fn of_models(study: &Study, seed: u64) -> Errors {
    let split = if let Trait::Binary(_) = study.phenotype().values {
        ""
    } else {
        r#", "splitAt": "median""#
    };
    let methods = [
        ("cart", r#", "folds": 0, "permutations": 99"#.to_owned()),
        ("c50", format!(r#", "permutations": 99{split}"#)),
        ("logic", r#", "steps": 5000, "leaves": 4, "folds": 0, "permutations": 19"#.to_owned()),
        ("forest", r#", "trees": 20, "permutations": 19"#.to_owned()),
        ("mdr", format!(r#", "maxOrder": 2, "permutations": 19{split}"#)),
    ];
    let erred = |(method, options): (&'static str, String)| {
        let request: Request =
            from_json(&format!(r#"{{"method": "{method}", "seed": {seed}{options}}}"#)).unwrap();
        let analysis = Analysis::new(request, study.clone()).unwrap();
        let report = pollster::block_on(analysis.run_on(&Inline, drop)).unwrap();
        let Results::Model(findings) = report.results else { panic!("no model") };
        (method, findings.snps.iter().any(|snp| snp.selected && !carries_causes(&snp.chr)))
    };
    methods.into_iter().map(erred).collect()
}

/// For each method, the studies with a false finding and all studies.
fn count(
    truths: &[Truth],
    size: [usize; 2],
    studies: u64,
    errors: fn(&Study, u64) -> Errors,
) -> BTreeMap<&'static str, (usize, u64)> {
    let all = truths.iter().flat_map(|(_, make)| (1..=studies).map(move |seed| (make, seed)));
    let of_study = |(at, (make, seed)): (usize, (&Make, u64))| {
        // Pooled truths must not share their genotypes and noise.
        errors(&make(&mut Rng::seed_from_u64(at as u64 + 1), size), seed)
    };
    let mut counts = BTreeMap::<_, (usize, u64)>::new();
    for (method, erred) in
        all.collect::<Vec<_>>().into_par_iter().enumerate().flat_map(of_study).collect::<Errors>()
    {
        let (count, of) = counts.entry(method).or_default();
        (*count, *of) = (*count + usize::from(erred), *of + 1);
    }
    counts
}

fn check_each(truths: &[Truth], size: [usize; 2], errors: fn(&Study, u64) -> Errors) {
    let mut failures = Vec::new();
    for truth in truths {
        let counts = count(&[*truth], size, 200, errors);
        let cells: Vec<_> =
            counts.iter().map(|(method, (count, _))| format!("{method} {count}")).collect();
        println!("{}, of 200: {}", truth.0, cells.join(", "));
        let too_many = counts.into_iter().filter(|&(_, (count, of))| !at_most_5_percent(count, of));
        failures.extend(too_many.map(|(method, _)| format!("{method} on {}", truth.0)));
    }
    assert!(failures.is_empty(), "{failures:?}");
}

/// Some 400 studies or more for each method, which is what it takes to tell 10% from 5%.
#[test]
fn small_cohorts_of_all_kinds_seldom_give_a_false_finding() {
    for (studies, errors) in [(68, of_pairs as fn(&Study, u64) -> Errors), (31, of_models)] {
        for (method, (count, of)) in count(&SIMULATED, [80, 400], studies, errors) {
            assert!(of >= 400);
            assert_at_most_5_percent(method, count, of);
        }
    }
}

/// Only larger cohorts have the power to make these errors.
#[test]
fn models_seldom_select_a_snp_that_only_stands_beside_a_real_effect() {
    let truths = [1, 2, 7].map(|at| SIMULATED[at]);
    for (method, (count, of)) in count(&truths, [200, 1200], 15, of_models) {
        assert_at_most_5_percent(method, count, of);
    }
}

#[test]
#[ignore = "long"]
fn simulated_cohorts_seldom_give_a_false_pair() {
    check_each(&SIMULATED, [400, 2400], of_pairs);
}

#[test]
#[ignore = "long"]
fn sibships_too_many_for_a_matrix_seldom_give_a_false_pair() {
    let sibships = SIMULATED.into_iter().filter(|truth| truth.0.starts_with("sibships"));
    check_each(&sibships.collect::<Vec<_>>(), [400, 6000], of_pairs);
}

#[test]
#[ignore = "long"]
fn real_genotypes_seldom_give_a_false_pair() {
    if public_data("").is_some() {
        check_each(&ON_REAL_GENOTYPES, [2500, 0], of_pairs);
    }
}

#[test]
#[ignore = "long"]
fn simulated_cohorts_seldom_give_a_false_model() {
    check_each(&SIMULATED, [200, 1200], of_models);
}

#[test]
#[ignore = "long"]
fn real_genotypes_seldom_give_a_false_model() {
    if public_data("").is_some() {
        check_each(&ON_REAL_GENOTYPES, [400, 0], of_models);
    }
}
