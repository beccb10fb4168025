//! No screen drops a pair, for any test or trait, on either kernel.

use interloci::Request;
use interloci::drivers::GpuLimits;
use interloci::methods::{Findings, Pair};
use interloci::options::{PairOptions, PairTest, Rules, ScanOptions, Transform};
use interloci::study::Study;
use interloci_tests::studies::{Shape, normal};
use interloci_tests::{on_gpu, open_gpu, run_on, scan_with, testing, tests_of, unadjusted, up_to};
use proptest::prelude::*;
use proptest::test_runner::{Config, TestRunner};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

/// Awkward genotypes with one of several kinds of trait.
fn study(shape: Shape, kind: u8) -> Study {
    let (plain, mut rng) = (shape.draw(), ChaCha8Rng::seed_from_u64(shape.seed));
    let copies = |snp: usize, sample: usize| f64::from(plain.calls[snp][sample] % 3);
    match kind {
        0 => plain.measured(|_| normal(&mut rng)),
        1 => plain.measured(|_| 1e6 + (2.0 * normal(&mut rng)).exp()),
        2 => plain.measured(|at| {
            if at > 0 && rng.random_bool(0.8) { 0.0 } else { 1.0 + rng.random::<f64>() }
        }),
        3 => plain.measured(|at| {
            1e-5 * (9.0 * copies(0, at) + copies(2, at) * copies(3, at) + 0.3 * normal(&mut rng))
        }),
        _ => plain.study(),
    }
}

fn key(pair: &Pair) -> (&str, &str, PairTest, f64) {
    (&pair.snp1, &pair.snp2, pair.test, pair.p)
}

fn up_to_p(findings: &Findings, p: f64) -> Vec<(&str, &str, PairTest, f64)> {
    findings.pairs.iter().filter(|pair| pair.p <= p).map(key).collect()
}

/// At `--report-p 1` nothing is screened, so that list, cut at any p, is what a scan must give.
fn check(
    cases: u32,
    limits: GpuLimits,
    snps: impl Strategy<Value = usize>,
    samples: impl Strategy<Value = usize>,
) {
    let gpu = open_gpu(limits);
    let rates = (prop_oneof![Just(0.5), 0.03..0.97], prop_oneof![Just(0.0), Just(0.01), 0.0..0.6]);
    let settings = (0..8_u8, any::<bool>(), any::<bool>(), 0.0..1.0);
    let config =
        Config { cases, failure_persistence: None, max_shrink_iters: 10, ..Config::default() };
    let result =
        TestRunner::new(config).run(&(snps, samples, rates, any::<u64>(), settings), |drawn| {
            let (
                snps,
                samples,
                (case_share, missing_calls),
                seed,
                (kind, is_published, is_ranked, depth),
            ) = drawn;
            let study = study(
                Shape { snps, samples, case_share, missing_calls, missing_traits: 0.05, seed },
                kind,
            );
            let options = |p| {
                let rules = if is_published { Rules::Published } else { Rules::Default };
                let transform = if is_ranked { Transform::Rank } else { Transform::None };
                ScanOptions {
                    transform,
                    ..testing(&tests_of(&study), unadjusted(PairOptions { rules, ..up_to(p) }))
                }
            };
            let all = scan_with(&study, options(1.0));
            for scan in all
                .scans
                .iter()
                .filter(|scan| !(is_published && scan.test == PairTest::Compositional))
            {
                assert_eq!(
                    all.pairs.iter().filter(|pair| pair.test == scan.test).count() as u64,
                    scan.pairs
                );
            }
            // Just above one pair's own p-value, where a bound has no room to spare.
            let rank = (all.pairs.len() as f64).powf(depth) as usize - 1;
            let p = (all.pairs[rank].p * (1.0 + 1e-9)).clamp(1e-300, 1.0);
            let screened = scan_with(&study, options(p));
            assert_eq!(up_to_p(&screened, 1.0), up_to_p(&all, p), "at p = {p}");
            if let Some(gpu) = &gpu {
                let found = run_on(&on_gpu(gpu), &study, Request::Scan(options(p)));
                assert_eq!(gpu.fault(), None);
                assert!(found == screened, "the GPU's findings differ at p = {p}");
            }
            Ok(())
        });
    result.unwrap();
}

#[test]
fn no_screen_drops_a_pair_of_a_small_study() {
    check(250, GpuLimits::default(), 5..30_usize, 8..500_usize);
}

#[test]
fn no_screen_drops_a_pair_across_blocks_and_bindings() {
    check(12, GpuLimits { binding_bytes: 1 << 20, hits: 4 }, 5..16_usize, 5_000..12_000_usize);
    check(4, GpuLimits::default(), 5..9_usize, 100_000..200_000_usize);
}

#[test]
#[ignore = "long"]
fn no_screen_drops_a_pair_in_thousands_of_studies() {
    check(2000, GpuLimits::default(), 5..40_usize, 8..1500_usize);
}

#[test]
fn several_tests_in_one_pass_give_what_each_gives_alone() {
    let study =
        interloci_tests::studies::with_causes(&[interloci::simulate::Model::Pure3], 150, 1).0;
    let together = scan_with(&study, testing(&PairTest::ALL, PairOptions::default()));
    let mut sets = std::collections::BTreeMap::<_, Vec<_>>::new();
    for test in PairTest::ALL {
        let alone = scan_with(&study, testing(&[test], PairOptions::default())).pairs;
        assert!(together.pairs.iter().filter(|pair| pair.test == test).eq(&alone));
        for pair in alone.iter().filter(|pair| pair.significant) {
            sets.entry((pair.snp1.clone(), pair.snp2.clone())).or_default().push(test);
        }
    }
    assert!(
        together.found
            && together.overlap.iter().map(|overlap| overlap.pairs).sum::<u64>()
                == sets.len() as u64
    );
    for overlap in &together.overlap {
        assert_eq!(
            sets.values().filter(|tests| **tests == overlap.tests).count() as u64,
            overlap.pairs
        );
    }
}
