//! Both kernels against a sample-by-sample count.

use interloci::drivers::{Gpu, GpuLimits, Threads, WithGpu};
use interloci::options::{PairOptions, Rules};
use interloci::simulate::Simulation;
use interloci_tests::studies::{Plain, Shape};
use interloci_tests::{naive, on_gpu, open_gpu, run_on, scan, scan_request, unadjusted, up_to};
use proptest::prelude::*;
use proptest::test_runner::{Config, TestRunner};

fn check(plain: &Plain, rules: Rules, p: f64, gpu: Option<&Gpu>) {
    let (study, options) = (plain.study(), unadjusted(PairOptions { rules, ..up_to(p) }));
    let findings = scan(&study, options.clone());
    naive::assert_lists(&findings, plain, rules, p);
    if let Some(gpu) = gpu {
        let found = run_on(&on_gpu(gpu), &study, scan_request(options));
        assert_eq!(gpu.fault(), None, "the CPU took over");
        assert!(found == findings, "the GPU's findings differ");
    }
}

fn shapes(
    snps: impl Strategy<Value = usize>,
    samples: impl Strategy<Value = usize>,
) -> impl Strategy<Value = Shape> {
    let rates = (
        prop_oneof![Just(0.5), 0.02..0.98],
        prop_oneof![Just(0.0), Just(0.01), 0.0..0.7],
        prop_oneof![Just(0.0), 0.0..0.5],
    );
    (snps, samples, rates, any::<u64>()).prop_map(|(snps, samples, rates, seed)| {
        let (case_share, missing_calls, missing_traits) = rates;
        Shape { snps, samples, case_share, missing_calls, missing_traits, seed }
    })
}

/// Within two of one of `edges`.
fn around(edges: &'static [usize]) -> impl Strategy<Value = usize> {
    (prop::sample::select(edges), 0..5_usize).prop_map(|(edge, offset)| edge + offset - 2)
}

fn check_all(
    cases: u32,
    limits: GpuLimits,
    shapes: impl Strategy<Value = Shape>,
    p: impl Strategy<Value = f64>,
) {
    let gpu = open_gpu(limits);
    let rules = prop_oneof![3 => Just(Rules::Default), 1 => Just(Rules::Published)];
    let config =
        Config { cases, failure_persistence: None, max_shrink_iters: 20, ..Config::default() };
    let result = TestRunner::new(config).run(&(shapes, rules, p), |(shape, rules, p)| {
        check(&shape.draw(), rules, p, gpu.as_ref());
        Ok(())
    });
    result.unwrap();
}

fn any_p() -> impl Strategy<Value = f64> {
    (0.0..8.0).prop_map(|log10p: f64| 10_f64.powf(-log10p))
}

#[test]
fn every_pair_of_small_studies_is_counted_exactly() {
    let samples = prop_oneof![2..700_usize, around(&[32, 64, 128, 256, 512])];
    check_all(150, GpuLimits::default(), shapes(2..40_usize, samples), Just(1.0));
}

#[test]
fn the_screen_drops_no_pair_at_any_threshold() {
    check_all(150, GpuLimits::default(), shapes(20..90_usize, 5..400_usize), any_p());
}

#[test]
fn panels_and_tiles_meet_at_their_edges() {
    let gpu = open_gpu(GpuLimits::default());
    let mut plain = Shape { missing_calls: 0.02, ..Shape::new(1400, 45) }.draw();
    plain.calls.retain(|calls| (0..3).filter(|code| calls.contains(code)).count() > 1);
    for snps in [63, 64, 65, 127, 128, 129, 255, 256, 257, 511, 512, 513, 1025] {
        let (calls, places) = (plain.calls[..snps].to_vec(), plain.places[..snps].to_vec());
        let part = Plain { calls, places, classes: plain.classes.clone() };
        check(&part, Rules::Default, if snps < 300 { 1.0 } else { 0.05 }, gpu.as_ref());
    }
}

#[test]
fn blocks_of_samples_meet_at_their_edges() {
    let samples = around(&[5_120, 7_680, 10_240, 16_384]);
    check_all(16, GpuLimits::default(), shapes(2..25_usize, samples), Just(1.0));
}

#[test]
fn counts_pass_65535() {
    check_all(
        4,
        GpuLimits::default(),
        shapes(8..14_usize, 65_530..400_000_usize),
        prop_oneof![Just(1.0), any_p()],
    );

    // Here one list, and one counted cell of it, surely does.
    let mut plain = Shape { case_share: 0.95, ..Shape::new(6, 300_001) }.draw();
    plain.calls[2] = (0..300_001).map(|sample| (sample % 5 / 2) as u8).collect();
    plain.calls[3] = plain.calls[2].clone();
    check(&plain, Rules::Default, 1.0, open_gpu(GpuLimits::default()).as_ref());
}

#[test]
fn segments_of_lists_meet_at_their_edges() {
    let gpu = open_gpu(GpuLimits::default());
    let mut plain = Shape { case_share: 0.9, ..Shape::new(8, 20_000) }.draw();
    // Each SNP's carriers are the first so many cases, so one cell holds a whole list.
    let lengths = [4064, 4079, 4080, 4081, 4096, 8159, 8160, 8161];
    for (calls, length) in plain.calls.iter_mut().zip(lengths) {
        calls.fill(0);
        let cases = calls.iter_mut().zip(&plain.classes).filter(|(_, class)| **class == Some(1));
        cases.take(length).for_each(|(call, _)| *call = 1);
    }
    check(&plain, Rules::Default, 1.0, gpu.as_ref());
}

#[test]
fn threads_share_the_rescoring_of_a_flood() {
    let Some(gpu) = &open_gpu(GpuLimits::default()) else { return };
    let study = Shape { missing_calls: 0.02, ..Shape::new(300, 200) }.draw().study();
    let cpu = &Threads::new(Some(3)).unwrap();
    let executor = WithGpu { gpus: std::slice::from_ref(gpu), cpu };
    let found = run_on(&executor, &study, scan_request(up_to(0.5)));
    assert_eq!(gpu.fault(), None);
    assert!(found.pairs.len() > 5000 && found == scan(&study, up_to(0.5)));
}

#[test]
fn a_full_hit_buffer_loses_nothing() {
    check_all(
        12,
        GpuLimits { hits: 1, ..GpuLimits::default() },
        shapes(30..200_usize, 20..100_usize),
        Just(1.0),
    );
}

#[test]
fn studies_larger_than_a_binding_are_counted_exactly() {
    // The device enforces this limit. It holds 200 hits, and a few dozen SNPs' calls.
    let limits = GpuLimits { binding_bytes: 16 << 10, hits: 8 };
    check_all(10, limits, shapes(130..300_usize, 300..600_usize), prop_oneof![Just(1.0), any_p()]);
    let limits = GpuLimits { binding_bytes: 2 << 20, hits: 8 };
    check_all(1, limits, shapes(Just(110), 66_000..80_000_usize), Just(1.0));
}

#[test]
fn a_study_wider_than_a_tile_has_each_pair_once() {
    // Too many pairs for a naive count. But one SNP is the trait itself, so it is significant
    // with every other, and noise reaches no such p-value. Being rare, it is a row of the tiles
    // off the diagonal.
    let simulation =
        Simulation { snps: 33_500, samples: 192, cases: Some(40), ..Simulation::default() };
    let mut plain = Plain::of(&simulation.generate(1).unwrap().0);
    plain.calls[7] = plain.classes.iter().map(|class| class.unwrap() as u8).collect();
    let study = plain.study();
    let findings = scan(&study, unadjusted(up_to(1e-30)));
    let mut partners: Vec<_> =
        findings.pairs.iter().flat_map(|pair| [&pair.snp1, &pair.snp2]).collect();
    partners.sort();
    partners.dedup();
    assert_eq!((findings.pairs.len(), partners.len()), (33_499, 33_500));
}

#[test]
fn a_study_wider_than_a_page_agrees_on_both_kernels() {
    let Some(gpu) = &open_gpu(GpuLimits::default()) else { return };
    let simulation =
        Simulation { snps: 8_300, samples: 100, missing: 0.01, ..Simulation::default() };
    let study = simulation.generate(1).unwrap().0;
    let found = run_on(&on_gpu(gpu), &study, scan_request(up_to(1e-3)));
    assert_eq!(gpu.fault(), None);
    assert!(found.pairs.len() > 1000 && found == scan(&study, up_to(1e-3)));
}
