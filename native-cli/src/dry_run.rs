//! `--dry-run`: what an analysis would take on this machine.

use anyhow::Result;
use interloci::drivers::{Executor, Forecast, Shard, forecast};
use interloci::report::{counted, thousands};
use interloci::work::{Estimate, Journal};

use crate::analyze::{Order, described};
use crate::arguments::Running;
use crate::{memory, say};

/// The memory that the longest list of pairs takes under the usual `--top`.
const MEGABYTES_OF_PAIRS: u64 = 120;

pub fn run(order: Order, running: &Running, shard: Option<Shard>) -> Result<()> {
    order.outputs(running)?;
    let shards = shard.map_or(1, |shard| shard.count);
    let session = order.read(running, shards)?;
    let (reading, executor) = (session.seconds(), session.executor());
    let mut job = session.analysis.job();
    let _journal = job.resume(shards, Journal::default());
    let announce = |_| session.bar.announce("Timing a sample of the work");
    let forecast = pollster::block_on(forecast(job, &executor, || session.seconds(), announce))?;
    session.bar.clear();

    let (study, mut lines) = (session.analysis.study(), Vec::new());
    if !study.variants().is_empty() {
        let samples = counted(study.samples().len() as u64, "sample");
        let variants = counted(study.variants().len() as u64, "variant");
        lines.push(format!("Study: {samples} and {variants}."));
    }
    let reading = reading + forecast.as_ref().map_or(0.0, |forecast| forecast.preparation);
    let estimate = forecast.as_ref().and_then(|forecast| forecast.estimate);
    let pairs = estimate.and_then(|estimate| estimate.pairs);
    lines.extend(pairs.map(|pairs| format!("Pairs: {}.", thousands(pairs))));
    lines.extend(memory::in_use().map(|used| {
        let more =
            pairs.map(|_| format!(", and up to {MEGABYTES_OF_PAIRS} MB more in a flood of hits"));
        format!("Memory: about {} MB{}.", thousands(used), more.unwrap_or_default())
    }));
    let each = if shards > 1 { format!(" for each of {shards} shards") } else { String::new() };
    lines.push(format!("Time{each}, on {}:", described(&executor.device())));
    lines.push(format!("  {} to read and prepare the study", duration(reading)));
    if let Some(Forecast { stage, seconds, .. }) = forecast {
        let seconds = seconds / f64::from(shards);
        lines.push(format!("  about {} for “{stage}”", duration(seconds)));
        match estimate {
            Some(Estimate { at_most: Some(1.0), .. }) => {}
            Some(Estimate { at_most: Some(times), .. }) => {
                let longest = duration(times * seconds);
                lines.push(format!("  up to about {longest} with the stages that may follow"));
            }
            Some(Estimate { pairs: Some(_), .. }) => {
                lines.push("  and less than that again for each cause that is found".into())
            }
            _ => lines.push("  and more for any stages that follow".into()),
        }
    }
    say(&format!("{}\nThis was a dry run: nothing was written.", lines.join("\n")))
}

fn duration(seconds: f64) -> String {
    match seconds {
        ..10.0 => format!("{seconds:.1} s"),
        ..100.0 => format!("{seconds:.0} s"),
        ..6000.0 => format!("{:.0} min", seconds / 60.0),
        ..172_800.0 => format!("{:.1} hours", seconds / 3600.0),
        _ => format!("{:.1} days", seconds / 86_400.0),
    }
}
