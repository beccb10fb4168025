//! `interloci benchmark`: this program and PLINK, in turn, on the same simulated files.

mod gpu;
mod inputs;
mod models;
mod null_model;

use std::ffi::OsStr;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Result, bail};
use clap::Args;
use interloci::drivers::{Executor, Threads};
use interloci::formats::StudyFile;
use interloci::options::{PairTest, RunOptions};
use interloci::simulate::Simulation;
use interloci::study::{Phenotype, Trait};

use crate::say;

#[derive(Args)]
pub struct BenchmarkOptions {
    /// A study to time: the size of one to simulate without signal, with an optional share of
    /// missing calls, or a PLINK prefix. May be repeated
    #[arg(
        long = "case",
        value_name = "SNPSxSAMPLES[:MISSING]",
        default_values = ["20000x1600", "20000x5000", "20000x5000:0.01", "10000x50000"]
    )]
    cases: Vec<String>,
    /// The tests to time, each on its own, parted by commas
    #[arg(long, value_name = "NAMES", value_delimiter = ',', default_value = "association")]
    test: Vec<PairTest>,
    /// Give simulated studies a quantitative trait, and time PLINK's --epistasis
    #[arg(long)]
    quantitative: bool,
    /// Also time one permutation of the whole search, as a share of a scan
    #[arg(long)]
    permutation: bool,
    /// The threads of both programs. By default, one for each core
    #[arg(long, value_name = "N")]
    threads: Option<u32>,
    /// The PLINK 1.9 program
    #[arg(long, value_name = "PROGRAM", default_value = "plink1.9")]
    plink: String,
    /// Time the reading of each format, the filters and simulation instead, beside PLINK 1.9 and PLINK 2
    #[arg(long)]
    inputs: bool,
    /// Time trees, forests, logic regression and MDR instead, beside the peers that are installed
    #[arg(long, conflicts_with = "inputs")]
    models: bool,
    /// Time the fit of the null model beside the scan instead, in simulated families
    #[arg(long, conflicts_with_all = ["inputs", "models"])]
    null_model: bool,
    /// Of the inputs or the models, time only these jobs, parted by commas
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    job: Vec<String>,
    /// The PLINK 2 program
    #[arg(long, value_name = "PROGRAM", default_value = "plink2")]
    plink2: String,
    /// Time only the GPU
    #[arg(long)]
    gpu_only: bool,
    /// Time the GPU even if it is a software adapter, to check the benchmark itself
    #[arg(long, hide = true)]
    any_adapter: bool,
}

impl BenchmarkOptions {
    fn includes(&self, job: &str) -> bool {
        self.job.is_empty() || self.job.iter().any(|name| name == job)
    }
}

pub fn run(options: &BenchmarkOptions) -> Result<()> {
    RunOptions { threads: options.threads, ..RunOptions::default() }.validate()?;
    let cpu = Threads::new(options.threads)?;
    if options.models {
        return models::time(options);
    }
    if options.null_model {
        return null_model::time(&options.cases, &cpu);
    }
    if options.inputs {
        return inputs::time(options, cpu.device().threads);
    }
    if !options.gpu_only {
        time_programs(options, &cpu)?;
    }
    gpu::time(&cpu, options.any_adapter)
}

fn time_programs(options: &BenchmarkOptions, cpu: &Threads) -> Result<()> {
    let (device, folder) = (cpu.device(), tempfile::tempdir()?);
    let has_plink = Command::new(&options.plink).arg("--version").output().is_ok();
    let plink_test = if options.quantitative { "--epistasis" } else { "--fast-epistasis boost" };
    say(&format!(
        "Whole runs on {}, threads: {}. Times are in seconds.",
        device.name, device.threads
    ))?;
    say("interloci: scan --backend cpu, the median of 5 runs")?;
    say(&match has_plink {
        true => format!("PLINK: {} {plink_test}, one run", options.plink),
        false => format!("PLINK: {} was not found; --plink names it", options.plink),
    })?;
    for case in &options.cases {
        let (study, out) =
            (prepare(case, options.quantitative, folder.path())?, folder.path().join("out"));
        let run = |program: &OsStr, arguments: &str, threads: u32| {
            let mut command = Command::new(program);
            command.args(arguments.split(' ')).arg("--bfile").arg(&study).arg("--out").arg(&out);
            seconds(command.args(["--threads", &threads.to_string()]))
        };
        let this = std::env::current_exe()?;
        let theirs = format!("--allow-no-sex --not-chr 23-26 {plink_test}");
        let plink =
            has_plink.then(|| run(options.plink.as_ref(), &theirs, device.threads)).transpose()?;
        let last_column = if options.permutation { "  a permutation" } else { "" };
        say(&format!("\n{case:<16} interloci    PLINK   ratio  over 1 thread{last_column}"))?;
        for test in &options.test {
            let scan = format!("scan --backend cpu --test {}", test.name());
            // Taking turns spreads any drift of the machine over both.
            let both =
                |_| Ok([run(this.as_ref(), &scan, device.threads)?, run(this.as_ref(), &scan, 1)?]);
            let runs = (0..5).map(both).collect::<Result<Vec<_>>>()?;
            let [time, time_alone] =
                [0, 1].map(|which| median(runs.iter().map(|run| run[which]).collect()));
            let [plink_time, ratio] = plink.map_or(["-".into(), "-".into()], |theirs| {
                [format!("{theirs:.2}"), format!("{:.1}×", theirs / time)]
            });
            let mut row = format!(
                "  {:<14} {time:>9.3} {plink_time:>8} {ratio:>7} {:>13.2}×",
                test.name(),
                time_alone / time
            );
            if options.permutation {
                // That is one batch of permutations, between two scans of the trait itself.
                let permuted =
                    format!("{scan} --correction permutation --permutations 16 --alpha 0.1");
                let runs = (0..3)
                    .map(|_| run(this.as_ref(), &permuted, device.threads))
                    .collect::<Result<_>>()?;
                row += &format!(" {:>14.2}", (median(runs) / time - 2.0) / 16.0);
            }
            say(&row)?;
        }
    }
    say("")
}

/// The study that a case asks for, if it is a size.
fn simulation_of(case: &str) -> Option<Simulation> {
    let (shape, missing) = case.split_once(':').unwrap_or((case, "0"));
    let (snps, samples) = shape.split_once('x')?;
    let (snps, samples, missing) =
        (snps.parse().ok()?, samples.parse().ok()?, missing.parse().ok()?);
    Some(Simulation { snps, samples, missing, ..Simulation::default() })
}

/// The prefix of a case's files, which are simulated in `folder` if the case is a size.
fn prepare(case: &str, quantitative: bool, folder: &Path) -> Result<PathBuf> {
    let Some(simulation) = simulation_of(case) else {
        return Ok(case.strip_suffix(".bed").unwrap_or(case).into());
    };
    let mut study = simulation.generate(1)?.0;
    if quantitative {
        // Distinct values in an order that no SNP follows.
        let values = (0..simulation.samples).map(|sample| Some(3.0 + f64::from(sample).sin()));
        let phenotype = Phenotype::new(Trait::Quantitative(values.collect()), "simulated");
        study = study.with_phenotype(phenotype)?;
    }
    for file in StudyFile::PLINK {
        file.write(&study, File::create(folder.join("study").with_extension(file.suffix()))?)?;
    }
    Ok(folder.join("study"))
}

fn seconds(command: &mut Command) -> Result<f64> {
    let start = Instant::now();
    let output = command.stdout(Stdio::null()).output()?;
    if !output.status.success() {
        bail!(
            "{} failed: {}",
            command.get_program().display(),
            String::from_utf8_lossy(&output.stderr).trim()
        );
    }
    Ok(start.elapsed().as_secs_f64())
}

fn median(mut times: Vec<f64>) -> f64 {
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}
