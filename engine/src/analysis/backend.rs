//! Whether to use a GPU, and which.

use super::Analysis;
use crate::drivers::{Adapter, AdapterKind, Executor, Gpu, GpuLimits, WithGpu};
use crate::options::{Backend, Correction, Request, ScanOptions};
use crate::simulate::Simulation;
use crate::study::Trait;
use crate::{Error, Result};

/// Pair·samples a second on one core, at the low end of what the CPU kernel does.
const CORE_SPEED: f64 = if cfg!(target_family = "wasm") { 1e11 } else { 4e11 };
/// A shorter scan would not repay starting a driver, compiling shaders and the race.
const SECONDS_WORTH_A_GPU: f64 = 4.0;

pub async fn choose(
    backend: Backend,
    analysis: &Analysis,
    cpu: &impl Executor,
    seconds: impl Fn() -> f64,
) -> Result<Option<Gpu>> {
    let cores = f64::from(cpu.device().threads);
    match backend {
        Backend::Gpu => {
            let adapter = Adapter::all().await.into_iter().next().ok_or_else(|| {
                Error::Device("--backend gpu needs a GPU adapter, and none was found; --backend cpu needs none".into())
            })?;
            adapter.open(GpuLimits::default()).await.map(Some)
        }
        Backend::Auto if work(analysis) > SECONDS_WORTH_A_GPU * CORE_SPEED * cores => {
            let Some(adapter) = Adapter::all().await.into_iter().find(Adapter::is_hardware) else {
                return Ok(None);
            };
            let Ok(gpu) = adapter.open(GpuLimits::default()).await else { return Ok(None) };
            // The race is too short for a large card to show its speed.
            let handicap = if adapter.kind() == AdapterKind::Discrete { 4.0 } else { 1.0 };
            Ok(wins_race(&gpu, cpu, 8192, handicap, seconds).await?.then_some(gpu))
        }
        Backend::Auto | Backend::Cpu => Ok(None),
    }
}

/// In pair·samples of a plain case/control scan.
fn work(Analysis { request, study, given, .. }: &Analysis) -> f64 {
    let everything = Default::default();
    let focus = if let super::Given::Focus(focus) = given { focus } else { &everything };
    if focus.pairs.is_some()
        || !matches!(request, Request::Scan(_) | Request::TwoLomb(_) | Request::Demo(_))
    {
        return 0.0;
    }
    let [rows, columns] = focus
        .sets
        .each_ref()
        .map(|set| set.as_ref().map_or(study.variants().len(), Vec::len) as f64);
    let scans =
        if request.pair_options().correction == Correction::Permutation { 30.0 } else { 1.0 };
    let strata = if matches!(study.phenotype().values, Trait::Quantitative(_)) { 3.0 } else { 1.0 };
    rows * columns / 2.0 * study.samples().len() as f64 * scans * strata
}

/// Scans a small simulated study on both. The GPU wins if it finds exactly what the CPU finds,
/// in less than `handicap` times as long.
async fn wins_race(
    gpu: &Gpu,
    cpu: &impl Executor,
    snps: u32,
    handicap: f64,
    seconds: impl Fn() -> f64,
) -> Result<bool> {
    let scan = |snps| {
        let request = Request::Scan(ScanOptions::default());
        let simulation =
            Simulation { snps, samples: 4096, missing: 0.001, ..Simulation::default() };
        Analysis::new(request, simulation.generate(1)?.0)
    };
    let with_gpu = WithGpu { gpu, cpu };
    // Drivers finish compiling shaders at their first use.
    let warmed_up = scan(64)?.run_on(&with_gpu, drop).await.is_ok();
    let race = scan(snps)?;
    let start = seconds();
    let expected = race.run_on(cpu, drop).await?.results;
    let middle = seconds();
    let agrees = race.run_on(&with_gpu, drop).await.is_ok_and(|report| report.results == expected);
    Ok(warmed_up
        && agrees
        && gpu.fault().is_none()
        && seconds() - middle < handicap * (middle - start))
}

#[cfg(test)]
mod tests {
    use std::cell::RefCell;

    use super::*;
    use crate::drivers::Inline;

    #[test]
    fn a_gpu_wins_the_race_only_if_it_is_sound_and_faster() {
        if std::env::var("INTERLOCI_SKIP").is_ok_and(|skipped| skipped.contains("gpu")) {
            return;
        }
        pollster::block_on(async {
            let gpu = Adapter::all().await[0].open(GpuLimits::default()).await.unwrap();
            let wins = async |readings: [f64; 3], handicap| {
                let readings = RefCell::new(readings.into_iter());
                wins_race(&gpu, &Inline, 200, handicap, || readings.borrow_mut().next().unwrap())
                    .await
                    .unwrap()
            };
            assert!(wins([0.0, 2.0, 3.0], 1.0).await);
            assert!(!wins([0.0, 2.0, 5.0], 1.0).await);
            assert!(wins([0.0, 2.0, 5.0], 4.0).await);
            gpu.close();
            assert!(!wins([0.0, 2.0, 3.0], 1.0).await);
        });
    }
}
