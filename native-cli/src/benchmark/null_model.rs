//! The time that the null model takes, beside that of the scan which follows it.

use std::time::Instant;

use anyhow::{Context, Result};
use interloci::drivers::{Executor, Threads};
use interloci::options::ScanOptions;
use interloci::simulate::{Confounders, Simulation};
use interloci::{Analysis, Request};

use super::simulation_of;
use crate::say;

pub fn time(cases: &[String], cpu: &Threads) -> Result<()> {
    say(&format!(
        "A measurement in sibships of 4 from two ancestries, with a polygenic background.\nThreads: {}. Times are in seconds, without reading.\n",
        cpu.device().threads
    ))?;
    say(&format!("{:<16} {:>8} {:>8} {:>14}", "case", "fit", "the rest", "pairs a second"))?;
    for case in cases {
        let size = simulation_of(case)
            .with_context(|| format!("{case} is not a size such as 20000x5000"))?;
        let confounders = Confounders {
            ancestries: 2,
            ancestry_effect: 0.5,
            family_size: 4,
            background: 0.5,
            ..Confounders::default()
        };
        let simulation = Simulation {
            model: vec!["noise".parse().map_err(anyhow::Error::msg)?],
            confounders,
            ..size
        };
        let analysis =
            Analysis::new(Request::Scan(ScanOptions::default()), simulation.generate(1)?.0)?;
        let (start, mut fit) = (Instant::now(), None);
        let report = pollster::block_on(analysis.run_on(cpu, |progress| {
            if progress.stage != "Fitting the null model" {
                fit.get_or_insert(start.elapsed().as_secs_f64());
            }
        }))?;
        let (whole, fit) = (start.elapsed().as_secs_f64(), fit.unwrap_or_default());
        let pairs = report.findings().map_or(0, |findings| findings.scans[0].pairs);
        say(&format!(
            "{case:<16} {fit:>8.2} {:>8.2} {:>14.2e}",
            whole - fit,
            pairs as f64 / whole
        ))?;
    }
    Ok(())
}
