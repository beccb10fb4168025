//! Running an analysis: files in, files out.

use std::fs::File;
use std::time::Instant;

use anyhow::Result;
use interloci::drivers::Threads;
use interloci::formats::Fileset;
use interloci::report::ReportFile;
use interloci::{Analysis, Request};

use crate::arguments::{Input, Running};
use crate::output::Outputs;
use crate::progress::Bar;
use crate::say;

/// Only a demo has no `input`.
pub fn run(request: Request, input: Option<Input>, running: &Running) -> Result<()> {
    let start = Instant::now();
    let open = |name: &str| File::open(name);
    let (names, mut options) =
        input.map(|input| (input.names(), input.options)).unwrap_or_default();
    options.memory = options.memory.or_else(crate::memory::megabytes);
    request.validate().and(options.validate()).and(running.options.validate())?;
    let filesets = Fileset::find(&names, &open)?;
    let inputs = filesets
        .iter()
        .flat_map(|fileset| &fileset.files)
        .chain(options.files())
        .chain(request.files());
    let usual = if let Request::Demo(_) = request { "interloci-demo" } else { "interloci" };
    let prefix = running.out.as_deref().unwrap_or(usual);
    let outputs = Outputs::check(prefix, &ReportFile::of(&request, &options.filters), inputs)?;

    let bar = Bar::new(running.quiet);
    let threads = Threads::new(running.options.threads)?;
    let read =
        || Analysis::read(request, &filesets, &options, &open, |progress| bar.show(&progress));
    let analysis = threads.install(read)?;
    let seconds = || start.elapsed().as_secs_f64();
    let run = analysis
        .run_with(&threads, running.options.backend, seconds, |progress| bar.show(&progress));
    let report = pollster::block_on(run)?;
    bar.announce("Writing the report");
    threads.install(|| outputs.write(&report))?;
    drop(bar);

    let device = &report.device;
    if let Some(fault) = &device.gpu_fault {
        eprintln!("warning: the GPU failed, and the CPU did its work instead. {fault}");
    }
    if !running.quiet {
        let threads = if device.threads == 1 {
            "1 thread".into()
        } else {
            format!("{} threads", device.threads)
        };
        let seconds = seconds();
        say(&format!(
            "{}\n\nRan on {} with {threads} in {seconds:.2} s.",
            report.summary, device.name
        ))?;
        say(&format!("Wrote {}.", outputs.names().join(", ")))?;
    }
    // Freeing a million names one by one takes time that the system can spare us.
    std::mem::forget((analysis, report, threads));
    Ok(())
}
