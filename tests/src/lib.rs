//! What the tests share: an independent recount, small studies, and ways to run the product.

pub mod cohorts;
pub mod exports;
pub mod naive;
pub mod programs;
pub mod register;
pub mod studies;
pub mod truths;

use interloci::drivers::{Adapter, Executor, Gpu, GpuLimits, Inline, WithGpu};
use interloci::methods::{Findings, Results};
use interloci::options::{Adjust, PairOptions, PairTest, ScanOptions, TwoLombOptions};
use interloci::study::{Study, Trait};
use interloci::{Analysis, Request};
use statrs::distribution::{Binomial, DiscreteCDF};

/// Whether `tests/run` could not install `what`, and has said that its tests are skipped.
pub fn skipped(what: &str) -> bool {
    std::env::var("INTERLOCI_SKIP").is_ok_and(|list| list.split(' ').any(|one| one == what))
}

/// Any adapter, which on a machine without a GPU is a software one.
pub fn open_gpu(limits: GpuLimits) -> Option<Gpu> {
    (!skipped("gpu")).then(|| {
        let adapters = pollster::block_on(Adapter::all());
        pollster::block_on(adapters.first().expect("no GPU adapter; see tests/run").open(limits))
            .unwrap()
    })
}

pub fn on_gpu(gpu: &Gpu) -> WithGpu<'_, Inline> {
    WithGpu { gpus: std::slice::from_ref(gpu), cpu: &Inline }
}

pub fn scan_request(pairs: PairOptions) -> Request {
    Request::Scan(testing(&[PairTest::Association], pairs))
}

pub fn testing(tests: &[PairTest], pairs: PairOptions) -> ScanOptions {
    ScanOptions { test: tests.to_vec(), pairs, ..ScanOptions::default() }
}

pub fn scan_with(study: &Study, options: ScanOptions) -> Findings {
    run_on(&Inline, study, Request::Scan(options))
}

/// The tests that a study's kind of trait has.
pub fn tests_of(study: &Study) -> Vec<PairTest> {
    let is_binary = matches!(study.phenotype().values, Trait::Binary(_));
    PairTest::ALL.into_iter().filter(|&test| is_binary || test != PairTest::Compositional).collect()
}

/// False if a rate of 5% would give so many in under one trial in a hundred.
///
/// A true rate of 10% passes this 37% of the time in 200 studies, and 7% of the time in 400.
#[track_caller]
pub fn at_most_5_percent(count: usize, studies: u64) -> bool {
    count as u64 <= Binomial::new(0.05, studies).unwrap().inverse_cdf(0.99)
}

#[track_caller]
pub fn assert_at_most_5_percent(what: &str, count: usize, studies: u64) {
    println!("{what}: {count} of {studies}");
    assert!(at_most_5_percent(count, studies), "{what}: {count} of {studies}");
}

/// Lists every pair with a p-value up to `p`.
pub fn up_to(p: f64) -> PairOptions {
    PairOptions { report_p: Some(p), top: u32::MAX, ..PairOptions::default() }
}

/// The same options with `--adjust none`, whose numbers a plain count, PLINK or R can give.
pub fn unadjusted(options: PairOptions) -> PairOptions {
    PairOptions { adjustment: Adjust::None.into(), ..options }
}

pub fn run_on(executor: &impl Executor, study: &Study, request: Request) -> Findings {
    let analysis = Analysis::new(request, study.clone()).unwrap();
    let report = pollster::block_on(analysis.run_on(executor, drop)).unwrap();
    let Results::Pairs(findings) = report.results else { panic!("no analysis of pairs") };
    *findings
}

pub fn scan(study: &Study, options: PairOptions) -> Findings {
    run_on(&Inline, study, scan_request(options))
}

pub fn two_lomb(study: &Study, options: TwoLombOptions) -> Findings {
    run_on(&Inline, study, Request::TwoLomb(options))
}

#[track_caller]
pub fn assert_close(found: f64, expected: f64, tolerance: f64) {
    assert!(
        (found - expected).abs() <= tolerance,
        "found {found}, expected {expected} ± {tolerance}"
    );
}
