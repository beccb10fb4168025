//! Whoever drives a job, and however, the findings are the same.

use interloci::drivers::{Executor, GpuLimits, Inline, Progress, Threads, WithGpu, drive};
use interloci::methods::{Findings, Results};
use interloci::options::{Backend, TwoLombOptions};
use interloci::simulate::Model;
use interloci::study::{GenotypeSubset, Study};
use interloci::work::{Job, Journal, Step, Unit, run_unit};
use interloci::{Analysis, Request};
use interloci_tests::studies::with_causes;
use interloci_tests::{on_gpu, open_gpu, run_on, unadjusted};
use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use rand::seq::SliceRandom;

fn study() -> Study {
    with_causes(&[Model::Pure2, Model::Pure3], 700, 1).0
}

fn request() -> Request {
    Request::TwoLomb(TwoLombOptions::default())
}

fn analysis() -> Analysis {
    Analysis::new(request(), study()).unwrap()
}

fn expected() -> Findings {
    let findings = run_on(&Inline, &study(), request());
    assert_eq!(findings.groups.len(), 2);
    findings
}

/// Runs a unit as another process would: from its bytes, and with no calls but those it names.
fn run_elsewhere(job: &Job<Results>, unit: &Unit) -> Vec<u8> {
    let calls = GenotypeSubset::pack(&**job.genotypes(), unit.variants());
    run_unit(&unit.to_bytes(), &GenotypeSubset::new(unit.variants(), calls)).unwrap()
}

#[test]
fn the_number_of_threads_changes_nothing() {
    let expected = expected();
    for threads in [1, 2, 7] {
        assert!(run_on(&Threads::new(Some(threads)).unwrap(), &study(), request()) == expected);
    }
}

#[test]
fn units_can_run_elsewhere_in_any_order_and_their_outcomes_can_be_replayed() {
    let (mut job, mut log) = (analysis().job(), Vec::new());
    let findings = loop {
        let stage = match job.step().unwrap() {
            Step::Run(stage) => stage,
            Step::Done(findings) => break findings,
        };
        let mut order: Vec<_> = (0..stage.costs().len()).collect();
        order.shuffle(&mut ChaCha8Rng::seed_from_u64(1));
        for index in order {
            let outcome = run_elsewhere(&job, &stage.unit(index));
            job.deliver(index, stage.unit(index).read_outcome(&outcome).unwrap()).unwrap();
            log.push((index, outcome));
        }
    };
    assert!(findings == Results::Pairs(expected().into()));

    // A new job takes up where the log ends, even within a stage.
    for kept in [3, log.len() / 2, log.len()] {
        let (mut job, mut log) = (analysis().job(), log[..kept].iter());
        let resumed = loop {
            let stage = match job.step().unwrap() {
                Step::Run(stage) => stage,
                Step::Done(findings) => break findings,
            };
            let mut saved: std::collections::HashMap<_, _> =
                log.by_ref().take(stage.costs().len()).cloned().collect();
            for index in 0..stage.costs().len() {
                let outcome =
                    saved.remove(&index).unwrap_or_else(|| run_elsewhere(&job, &stage.unit(index)));
                job.deliver(index, stage.unit(index).read_outcome(&outcome).unwrap()).unwrap();
            }
        };
        assert!(resumed == findings);
    }
}

#[test]
fn a_repeated_or_foreign_outcome_is_refused_and_the_job_goes_on() {
    let mut job = analysis().job();
    let genotypes = job.genotypes().clone();
    let Step::Run(singles) = job.step().unwrap() else { panic!("there is work to do") };
    let outcome = || singles.unit(0).run(&*genotypes);
    assert!(job.deliver(singles.costs().len(), outcome()).is_err());
    job.deliver(0, outcome()).unwrap();
    assert!(job.deliver(0, outcome()).is_err());

    let bytes = run_elsewhere(&job, &singles.unit(0));
    let results = loop {
        let stage = match job.step().unwrap() {
            Step::Run(stage) => stage,
            Step::Done(results) => break results,
        };
        if stage.label() == "Scanning pairs" {
            assert!(stage.unit(0).read_outcome(&bytes).is_err());
            assert!(job.deliver(0, outcome()).is_err());
            assert!(job.deliver(1, outcome()).is_err());
            assert!(job.deliver(1, stage.unit(0).run(&*genotypes)).is_err());
        }
        for index in job.wanted() {
            job.deliver(index, stage.unit(index).run(&*genotypes)).unwrap();
        }
    };
    assert!(results == Results::Pairs(expected().into()));
    assert!(job.step().is_err());
}

#[test]
fn a_panic_on_a_thread_is_an_error() {
    let threads = Threads::new(Some(1)).unwrap();
    assert!(pollster::block_on(threads.compute(|| panic!("on purpose"))).is_err());
    assert_eq!(pollster::block_on(threads.compute(|| 7)).unwrap(), 7);
}

#[test]
fn progress_rises_from_0_to_1_in_each_stage() {
    let mut seen = Vec::new();
    pollster::block_on(analysis().run_on(&Inline, |progress| seen.push(progress))).unwrap();
    assert!(
        seen.iter()
            .any(|one| one.stage == "Scanning pairs" && one.fraction > 0.0 && one.fraction < 1.0)
    );
    for pair in seen.windows(2) {
        let (before, after) = (pair[0].fraction, pair[1].fraction);
        // A fit does not know how many steps it will take.
        let has_ended = before > 0.999_999 || pair[0].stage == "Fitting the null model";
        assert!(if after == 0.0 { before == 0.0 || has_ended } else { after > before });
    }
}

#[test]
fn the_gpu_runs_every_round() {
    let Some(gpu) = &open_gpu(GpuLimits::default()) else { return };
    let executor = on_gpu(gpu);
    assert!(run_on(&executor, &study(), request()) == expected());
    assert_eq!(executor.device().backend, Backend::Gpu);
}

#[test]
fn a_gpu_that_is_lost_midway_costs_only_time() {
    let Some(gpu) = &open_gpu(GpuLimits::default()) else { return };
    let lose = |progress: Progress| {
        if progress.stage == "Scanning pairs" && progress.fraction > 0.0 {
            gpu.close();
        }
    };
    let report = pollster::block_on(analysis().run_on(&on_gpu(gpu), lose)).unwrap();
    assert!(report.findings() == Some(&expected()));
    assert_eq!(report.device.backend, Backend::Cpu);
    assert!(report.device.gpu_fault.is_some());
}

#[test]
fn a_gpu_that_does_not_answer_in_time_costs_only_time() {
    let Some(gpu) = &open_gpu(GpuLimits::default()) else { return };
    gpu.set_time_limit(std::time::Duration::ZERO);
    assert!(run_on(&on_gpu(gpu), &study(), request()) == expected());
    assert_eq!(gpu.fault(), Some("the device stopped answering"));
}

#[test]
fn only_the_gpus_that_are_named_are_used() {
    if interloci_tests::skipped("gpu") {
        return;
    }
    let folder = interloci_tests::programs::Folder::default();
    let listed = folder.interloci("devices");
    let name = listed.split_once("gpu 0  ").unwrap().1.split_once("), ").unwrap().0;
    assert!(folder.interloci("demo --snps 50 --backend gpu --gpus 0").contains(name));
    folder.assert_fails("demo --snps 50 --gpus 99", 2, &["no GPU 99"]);
}

#[test]
fn a_study_that_cannot_fit_the_gpu_runs_on_the_cpu() {
    let Some(gpu) = &open_gpu(GpuLimits { binding_bytes: 8 << 10, hits: 1 }) else { return };
    assert!(run_on(&on_gpu(gpu), &study(), request()) == expected());
    assert!(gpu.fault().unwrap().contains("too many samples"));
}

#[test]
fn several_gpus_share_the_work_and_one_of_them_may_be_lost() {
    let Some(gpus) = (0..2).map(|_| open_gpu(GpuLimits::default())).collect::<Option<Vec<_>>>()
    else {
        return;
    };
    let executor = WithGpu { gpus: &gpus, cpu: &Inline };
    assert!(run_on(&executor, &study(), request()) == expected());
    assert!(executor.device().name.contains(" + "));

    // A lost device is noticed only when it is given work.
    gpus[1].close();
    assert!(run_on(&executor, &study(), request()) == expected());
    let device = executor.device();
    assert!(device.gpu_fault.is_some());
    assert_eq!((device.backend, &*device.name), (Backend::Gpu, gpus[0].name()));
}

#[test]
fn a_journal_from_any_moment_of_a_run_that_loses_its_gpu_spares_its_units() {
    let Some(gpu) = &open_gpu(GpuLimits::default()) else { return };
    // A null model is saved as a whole, and not unit by unit.
    let request =
        Request::TwoLomb(TwoLombOptions { pairs: unadjusted(Default::default()), rounds: None });
    let analysis = || Analysis::new(request.clone(), study()).unwrap();
    let (mut job, mut journals) = (analysis().job(), Vec::new());
    let journal = job.resume(1, Journal::default());
    let note = |_| {
        journals.push(journal());
        if journals.last().unwrap().units() == 2 {
            gpu.close();
        }
    };
    let whole = pollster::block_on(drive(job, &on_gpu(gpu), note)).unwrap();
    assert!(gpu.fault().is_some());
    assert!(whole == Results::Pairs(run_on(&Inline, &study(), request.clone()).into()));

    let with_work = journals.into_iter().map(|journal| {
        let (mut job, saved, mut run) = (analysis().job(), journal.units(), 0);
        let _journal = job.resume(1, journal);
        let count = |progress: Progress| run += usize::from(progress.fraction > 0.0);
        assert!(pollster::block_on(drive(job, &Inline, count)).unwrap() == whole);
        saved + run
    });
    assert_eq!(with_work.collect::<std::collections::HashSet<_>>().len(), 1);
}
