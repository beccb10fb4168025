//! Whether to use a GPU, and which.

use interloci_core::simulate::Simulation;
use interloci_core::study::{Covariate, Trait};

use super::Analysis;
use crate::drivers::{Adapter, Executor, Gpu, GpuLimits, WithGpu};
use crate::methods::dispatch::Inputs;
use crate::options::{
    Backend, Correction, PairOptions, PairTest, Request, RunOptions, ScanOptions,
};
use crate::{Error, Result};

/// Pair·samples a second on one core, at the low end of what the CPU kernel does.
const CORE_SPEED: f64 = if cfg!(target_family = "wasm") { 1e11 } else { 4e11 };
/// A shorter scan would not repay starting a driver, compiling shaders and the race.
const SECONDS_WORTH_A_GPU: f64 = 4.0;

/// The SNPs and samples of the studies that a GPU is checked on.
const TRIAL: [u32; 2] = [96, 1000];

impl Analysis {
    /// The GPUs to use beside `cpu`, each checked against it. The clock `seconds` serves only to see
    /// which is faster.
    ///
    /// # Errors
    /// If `options` demand a GPU and none opens, or name one that is not there.
    pub async fn gpus(
        &self,
        options: &RunOptions,
        cpu: &impl Executor,
        seconds: impl Fn() -> f64,
    ) -> Result<Vec<Gpu>> {
        let (threads, backend) = (cpu.device().threads, options.backend);
        let is_long = work(self) > SECONDS_WORTH_A_GPU * CORE_SPEED * f64::from(threads);
        let (is_demanded, mut gpus) = (backend == Backend::Gpu, Vec::new());
        let is_wanted = is_demanded || backend == Backend::Auto && is_long;
        if !is_wanted && options.gpus.is_empty() {
            return Ok(gpus);
        }
        let adapters = match &options.gpus[..] {
            [] => Adapter::distinct().await,
            numbers => Adapter::numbered(numbers).await?,
        };
        let mut fault = Error::Device(
            "--backend gpu needs a GPU adapter, and none was found; --backend cpu needs none"
                .into(),
        );
        for adapter in adapters.iter().filter(|one| is_demanded || is_wanted && one.is_hardware()) {
            let gpu = match adapter.open(GpuLimits::default()).await {
                Ok(gpu) => gpu,
                Err(cause) => {
                    fault = cause;
                    continue;
                }
            };
            // This also makes the driver finish compiling the shaders.
            for trial in self.trials(TRIAL)? {
                compare(&gpu, cpu, &trial, &seconds).await?;
            }
            let is_slow = !is_demanded
                && compare(&gpu, cpu, &self.trials(race(threads))?[0], &seconds).await? >= 1.0;
            // One that failed stays, unused, so that the report tells of it.
            gpus.extend((!is_slow || gpu.fault().is_some()).then_some(gpu));
        }
        if is_demanded && gpus.is_empty() { Err(fault) } else { Ok(gpus) }
    }

    /// Scans of simulated studies that need every shader that this analysis may need: its tests on
    /// its kind of trait. Cases and controls are also scanned with a covariate, as the null model
    /// may adjust them, and the residuals then take other shaders.
    fn trials(&self, [snps, samples]: [u32; 2]) -> Result<Vec<Self>> {
        let is_quantitative = matches!(self.study().phenotype().values, Trait::Quantitative(_));
        let model = if is_quantitative { "noise" } else { "null" }.parse().map_err(Error::Usage)?;
        let simulation = Simulation {
            model: vec![model],
            snps,
            samples,
            missing: 0.001,
            ..Simulation::default()
        };
        let mut studies = vec![simulation.generate(1)?.0];
        if !is_quantitative && [snps, samples] == TRIAL {
            let mut adjusted = studies[0].clone();
            let values = (0..samples).map(|sample| Some(f64::from(sample % 7))).collect();
            adjusted.add_covariates([("trial".into(), Covariate::Numeric(values))]);
            studies.push(adjusted);
        }
        let mut test = match &self.request {
            Request::Scan(options) => options.test.clone(),
            _ => vec![PairTest::Association],
        };
        // The analysis itself refuses the rest.
        test.retain(|&test| !(is_quantitative && test == PairTest::Compositional));
        test.extend(test.is_empty().then_some(PairTest::Association));
        let PairOptions { rules, correction, .. } = self.request.pair_options();
        let mut pairs = PairOptions { rules, ..PairOptions::default() };
        if correction == Correction::Permutation && [snps, samples] == TRIAL {
            (pairs.correction, pairs.permutations) = (correction, Some(32));
        }
        let request = Request::Scan(ScanOptions { test, pairs, ..ScanOptions::default() });
        studies.into_iter().map(|study| Self::new(request.clone(), study)).collect()
    }
}

/// The SNPs and samples of a study that takes any CPU about as long: enough for a GPU to show its
/// speed, in a small part of the time that is at stake.
fn race(threads: u32) -> [u32; 2] {
    [(4096.0 * f64::from(threads).sqrt()) as u32, 4096]
}

/// In pair·samples of a plain case/control scan.
fn work(Analysis { request, inputs: Inputs { study, focus, .. }, .. }: &Analysis) -> f64 {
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

/// Runs a scan on both, and gives the GPU's time as a multiple of the CPU's. Unless it
/// finds exactly what the CPU finds, the GPU is distrusted.
async fn compare(
    gpu: &Gpu,
    cpu: &impl Executor,
    scan: &Analysis,
    seconds: impl Fn() -> f64,
) -> Result<f64> {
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

    use interloci_core::scan::{Bound, PairScan, Pairs};
    use interloci_core::study::Genotypes;
    use interloci_core::work::{Outcome, Task, Unit};

    use super::*;
    use crate::drivers::{Device, Inline};

    /// Loses the pairs that one bound should pass. A comparison cannot tell which side is the wrong one.
    struct BlindTo(Bound);

    impl Executor for BlindTo {
        fn width(&self, _: &Unit) -> usize {
            1
        }

        async fn run(&self, unit: Unit, genotypes: &Arc<Genotypes>) -> Result<Outcome> {
            let Some(mut scan @ PairScan { pairs: Pairs::Tile(_), .. }) = unit.task().cloned()
            else {
                return Inline.run(unit, genotypes).await;
            };
            let screens = Arc::make_mut(&mut scan.scoring).screens.iter_mut();
            screens
                .filter(|screen| screen.bound == self.0)
                .for_each(|screen| screen.base = f32::MAX);
            Ok(unit.outcome::<PairScan>(scan.run(&**genotypes)))
        }

        fn device(&self) -> Device {
            Inline.device()
        }
    }

    fn scan(test: PairTest, model: &str) -> Analysis {
        let simulation =
            Simulation { model: vec![model.parse().unwrap()], snps: 10, ..Simulation::default() };
        let request = Request::Scan(ScanOptions { test: vec![test], ..ScanOptions::default() });
        Analysis::new(request, simulation.generate(1).unwrap().0).unwrap()
    }

    #[test]
    fn a_gpu_is_timed_and_is_trusted_only_if_it_agrees_in_each_bound_that_is_needed() {
        if std::env::var("INTERLOCI_SKIP").is_ok_and(|skipped| skipped.contains("gpu")) {
            return;
        }
        pollster::block_on(async {
            let gpu = Adapter::all().await[0].open(GpuLimits::default()).await.unwrap();
            let reading = Cell::new(1.0);
            let tripling = || reading.replace(3.0 * reading.get());
            let trials = scan(PairTest::Interaction, "null").trials(TRIAL).unwrap();
            assert_eq!(compare(&gpu, &Inline, &trials[0], tripling).await.unwrap(), 3.0);
            assert_eq!(gpu.fault(), None);

            let options = RunOptions { backend: Backend::Gpu, ..RunOptions::default() };
            for (test, model, bound) in [
                (PairTest::Association, "null", Bound::Pearson),
                (PairTest::Interaction, "null", Bound::GenotypicDeviance),
                (PairTest::Regression, "null", Bound::AllelicDeviance),
                (PairTest::Compositional, "null", Bound::BetweenCells),
                (PairTest::Interaction, "noise", Bound::BeyondMainEffects),
                (PairTest::Regression, "noise", Bound::Product),
            ] {
                let gpus = scan(test, model).gpus(&options, &BlindTo(bound), || 0.0).await.unwrap();
                assert!(
                    gpus[0].fault().is_some_and(|fault| fault.contains("not the CPU's")),
                    "{bound:?}"
                );
            }
        });
    }
}
