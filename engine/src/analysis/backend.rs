//! Whether to use a GPU, and which.

use super::Analysis;
use crate::drivers::{Adapter, Executor, Gpu, GpuLimits, WithGpu};
use crate::options::{Backend, Correction, Request, ScanOptions};
use crate::simulate::Simulation;
use crate::study::Trait;
use crate::{Error, Result};

/// Pair·samples a second on one core, at the low end of what the CPU kernel does.
const CORE_SPEED: f64 = if cfg!(target_family = "wasm") { 1e11 } else { 4e11 };
/// A shorter scan would not repay starting a driver, compiling shaders and the race.
const SECONDS_WORTH_A_GPU: f64 = 4.0;

impl Analysis {
    /// The GPUs to use beside `cpu`, each checked against it. The clock `seconds` serves only to see
    /// which is faster.
    ///
    /// # Errors
    /// If `backend` demands a GPU and none opens.
    pub async fn gpus(
        &self,
        backend: Backend,
        cpu: &impl Executor,
        seconds: impl Fn() -> f64,
    ) -> Result<Vec<Gpu>> {
        let threads = cpu.device().threads;
        let is_long = work(self) > SECONDS_WORTH_A_GPU * CORE_SPEED * f64::from(threads);
        let (is_demanded, mut gpus) = (backend == Backend::Gpu, Vec::new());
        if !(is_demanded || backend == Backend::Auto && is_long) {
            return Ok(gpus);
        }
        let mut fault = Error::Device(
            "--backend gpu needs a GPU adapter, and none was found; --backend cpu needs none"
                .into(),
        );
        for adapter in
            Adapter::distinct().await.iter().filter(|one| is_demanded || one.is_hardware())
        {
            let gpu = match adapter.open(GpuLimits::default()).await {
                Ok(gpu) => gpu,
                Err(cause) => {
                    fault = cause;
                    continue;
                }
            };
            // This also makes the driver finish compiling the shaders.
            compare(&gpu, cpu, [96, 1000], &seconds).await?;
            let is_slow = !is_demanded && compare(&gpu, cpu, race(threads), &seconds).await? >= 1.0;
            // One that failed stays, unused, so that the report tells of it.
            gpus.extend((!is_slow || gpu.fault().is_some()).then_some(gpu));
        }
        if is_demanded && gpus.is_empty() { Err(fault) } else { Ok(gpus) }
    }
}

/// The SNPs and samples of a study that takes any CPU about as long: enough for a GPU to show its
/// speed, in a small part of the time that is at stake.
fn race(threads: u32) -> [u32; 2] {
    [(4096.0 * f64::from(threads).sqrt()) as u32, 4096]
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

/// Scans a simulated study on both, and gives the GPU's time as a multiple of the CPU's. Unless it
/// finds exactly what the CPU finds, the GPU is distrusted.
async fn compare(
    gpu: &Gpu,
    cpu: &impl Executor,
    [snps, samples]: [u32; 2],
    seconds: impl Fn() -> f64,
) -> Result<f64> {
    let simulation = Simulation { snps, samples, missing: 0.001, ..Simulation::default() };
    let scan = Analysis::new(Request::Scan(ScanOptions::default()), simulation.generate(1)?.0)?;
    let on = |gpus| WithGpu { gpus, cpu };
    let start = seconds();
    let expected = scan.run_on(&on(&[]), drop).await?.results;
    let middle = seconds();
    let found = scan.run_on(&on(std::slice::from_ref(gpu)), drop).await;
    if !found.is_ok_and(|report| report.results == expected) {
        gpu.distrust("in a trial, its counts were not the CPU's");
    }
    Ok((seconds() - middle) / (middle - start))
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;
    use std::sync::Arc;

    use super::*;
    use crate::drivers::{Device, Inline};
    use crate::scan::scoring::{PairScan, Pairs};
    use crate::study::Genotypes;
    use crate::work::{Outcome, Task, Unit};

    /// Leaves half the rows out of every tile. A comparison cannot tell which side is the wrong one.
    struct Careless;

    impl Executor for Careless {
        fn width(&self, _: &Unit) -> usize {
            1
        }

        async fn run(&self, mut unit: Unit, genotypes: &Arc<Genotypes>) -> Result<Outcome> {
            if let Some(PairScan { pairs: Pairs::Tile(mut tile), scoring }) =
                PairScan::of(&unit).cloned()
            {
                tile.rows.truncate(tile.rows.len() / 2);
                unit = PairScan { pairs: Pairs::Tile(tile), scoring }.into_unit();
            }
            Inline.run(unit, genotypes).await
        }

        fn device(&self) -> Device {
            Inline.device()
        }
    }

    #[test]
    fn a_gpu_is_timed_and_is_trusted_only_if_it_agrees() {
        if std::env::var("INTERLOCI_SKIP").is_ok_and(|skipped| skipped.contains("gpu")) {
            return;
        }
        pollster::block_on(async {
            let gpu = Adapter::all().await[0].open(GpuLimits::default()).await.unwrap();
            let reading = Cell::new(1.0);
            let tripling = || reading.replace(3.0 * reading.get());
            assert_eq!(compare(&gpu, &Inline, [96, 1000], tripling).await.unwrap(), 3.0);
            assert_eq!(gpu.fault(), None);
            compare(&gpu, &Careless, [96, 1000], tripling).await.unwrap();
            assert!(gpu.fault().unwrap().contains("not the CPU's"));
        });
    }
}
