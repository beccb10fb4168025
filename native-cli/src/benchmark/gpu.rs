//! The GPU kernel's speed, on studies that grow until they take some seconds.

use std::time::Instant;

use anyhow::{Result, ensure};
use interloci::drivers::{Adapter, Executor, GpuLimits, Threads, WithGpu};
use interloci::methods::Results;
use interloci::options::ScanOptions;
use interloci::report::thousands;
use interloci::simulate::Simulation;
use interloci::{Analysis, Request};

use crate::say;

/// Samples, the share of missing calls, and whether the trait is quantitative.
const CASES: [(u32, f64, bool); 6] = [
    (1_600, 0.0, false),
    (5_000, 0.0, false),
    (5_000, 0.01, false),
    (50_000, 0.0, false),
    (5_000, 0.0, true),
    (5_000, 0.01, true),
];
/// A study is doubled, which makes it four times the work, until it takes this long.
const LONG_ENOUGH_SECONDS: f64 = 1.5;
const MAX_CALLS: u64 = 4_000_000_000;

pub fn time(cpu: &Threads, any_adapter: bool) -> Result<()> {
    let adapters = pollster::block_on(Adapter::all());
    let Some(adapter) = adapters.iter().find(|adapter| any_adapter || adapter.is_hardware()) else {
        return say("There is no hardware GPU to time.");
    };
    let gpu = pollster::block_on(adapter.open(GpuLimits::default()))?;
    let executor = WithGpu { gpus: std::slice::from_ref(&gpu), cpu };
    say(&format!("The pair scan on {}, from genotypes in memory to rescored hits.", gpu.name()))?;
    say("\n   SNPs  samples  missing         trait  seconds  pair·samples/s")?;
    for (samples, missing, is_quantitative) in CASES {
        let snps = if adapter.is_hardware() { 8192 } else { 512 };
        let model = if is_quantitative {
            vec!["noise".parse().map_err(anyhow::Error::msg)?]
        } else {
            Vec::new()
        };
        let mut simulation = Simulation { model, snps, samples, missing, ..Simulation::default() };
        let (found, mut seconds) = scan(&simulation, &executor)?;
        ensure!(found == scan(&simulation, cpu)?.0, "the GPU's results differ from the CPU's");
        while seconds < LONG_ENOUGH_SECONDS
            && 2 * u64::from(simulation.snps) * u64::from(samples) <= MAX_CALLS
        {
            simulation.snps *= 2;
            seconds = scan(&simulation, &executor)?.1;
        }
        ensure!(gpu.fault().is_none(), "the GPU failed: {}", gpu.fault().unwrap_or_default());
        say(&format!(
            "{:>7} {:>8} {:>7.1}% {:>13} {seconds:>8.2} {:>15.2e}",
            thousands(simulation.snps),
            thousands(samples),
            100.0 * missing,
            if is_quantitative { "quantitative" } else { "case/control" },
            pair_samples(&simulation) / seconds,
        ))?;
    }
    Ok(())
}

/// The findings, and the seconds that the stage of pairs took.
fn scan(simulation: &Simulation, executor: &impl Executor) -> Result<(Results, f64)> {
    let request = Request::Scan(ScanOptions::default());
    let analysis = Analysis::new(request, simulation.generate(1)?.0)?;
    let (mut start, mut longest) = (Instant::now(), 0.0_f64);
    let report = pollster::block_on(analysis.run_on(executor, |progress| {
        if progress.fraction == 0.0 {
            start = Instant::now();
        }
        longest = longest.max(start.elapsed().as_secs_f64());
    }))?;
    Ok((report.results, longest))
}

fn pair_samples(simulation: &Simulation) -> f64 {
    let snps = f64::from(simulation.snps);
    snps * (snps - 1.0) / 2.0 * f64::from(simulation.samples)
}
