//! Running an analysis: files in, files out.

use std::sync::{Arc, LazyLock};
use std::time::Instant;

use anyhow::Result;
use interloci::drivers::{Device, Executor, Gpu, Progress, Threads, WithGpu, drive};
use interloci::formats::Fileset;
use interloci::methods::Results;
use interloci::options::InputOptions;
use interloci::report::{ReportFile, counted};
use interloci::work::{Header, Journal};
use interloci::{Analysis, Request};

use crate::arguments::{Input, Running};
use crate::checkpoint::Checkpoint;
use crate::files::Disk;
use crate::output::{self, Destination, Outputs};
use crate::progress::Bar;
use crate::{say, tell};

/// A request, and the input to run it on.
#[derive(Clone)]
pub struct Order {
    pub request: Request,
    pub names: Vec<String>,
    pub options: InputOptions,
    pub disk: Disk,
}

/// A header that is made on first use, so that a short run spends no time hashing the study.
pub type LazyHeader = Arc<LazyLock<Header, Box<dyn FnOnce() -> Header + Send>>>;

/// An order whose study has been read, and the devices to run it on.
pub struct Session<'a> {
    pub analysis: Analysis,
    pub header: LazyHeader,
    pub shards: u32,
    pub running: &'a Running,
    pub bar: Bar,
    threads: Threads,
    gpus: Vec<Gpu>,
    start: Instant,
}

pub fn run(order: Order, running: &Running) -> Result<()> {
    let (outputs, prefix) = (order.outputs(running)?, order.prefix(running).to_owned());
    let session = order.read(running, 1)?;
    let (job, checkpoint) = Checkpoint::resume(&session, &prefix, Journal::default())?;
    let results = pollster::block_on(drive(job, &session.executor(), session.progress()))?;
    session.finish(results, outputs, checkpoint)
}

impl Order {
    /// Makes an order. Only a demo has no `input`.
    pub fn new(request: Request, input: Option<Input>) -> Self {
        let (names, options) = input.map_or_default(|input| (input.names(), input.options));
        Self { request, names, options, disk: Disk::default() }
    }

    pub fn prefix<'a>(&self, running: &'a Running) -> &'a str {
        let usual =
            if let Request::Demo(_) = self.request { "interloci-demo" } else { "interloci" };
        running.out.as_deref().unwrap_or(usual)
    }

    /// The names of all the files that the order reads.
    pub fn inputs(&self) -> Result<Vec<String>> {
        let of_study =
            Fileset::find(&self.names, &self.disk)?.into_iter().flat_map(|one| one.files);
        Ok(of_study.chain(self.options.files().chain(self.request.files()).cloned()).collect())
    }

    /// Checks the options, and that the report's files can be written.
    pub fn outputs(&self, running: &Running) -> Result<Outputs> {
        let files = ReportFile::of(&self.request, &self.options.filters);
        Outputs::new(self.destination(running, "")?, files, running.overwrite)
    }

    /// Checks the options, and takes the prefix for this run alone. `part` is added to it.
    pub fn destination(&self, running: &Running, part: &str) -> Result<Destination> {
        self.request.validate().and(self.options.validate()).and(running.options.validate())?;
        output::check_prefix(self.prefix(running))?;
        let inputs = self.inputs()?.into_iter().map(|name| self.disk.folder.join(name));
        Destination::new(format!("{}{part}", self.prefix(running)), inputs)
    }

    /// Reads the study, for work that is shared among so many shards.
    pub fn read(mut self, running: &Running, shards: u32) -> Result<Session<'_>> {
        let (start, bar) = (Instant::now(), Bar::new(running.quiet));
        self.options.memory = self.options.memory.or_else(crate::memory::megabytes);
        let threads = Threads::new(running.options.threads)?;
        let analysis = threads.install(|| {
            let filesets = Fileset::find(&self.names, &self.disk)?;
            let show = |step| bar.show(&step);
            Analysis::read(self.request.clone(), &filesets, &self.options, &self.disk, show)
        })?;
        let seconds = || start.elapsed().as_secs_f64();
        let gpus = pollster::block_on(analysis.gpus(&running.options, &threads, seconds))?;

        let hashed = analysis.clone();
        let folder = || std::env::current_dir().unwrap_or_default().join(self.disk.folder);
        let header = move || Header {
            options: self.request,
            input_options: self.options,
            input: self.names,
            folder: folder().display().to_string(),
            digest: hashed.digest(),
            shards,
            part: None,
            is_outdated: false,
        };
        let header = Arc::new(LazyLock::new(Box::new(header) as _));
        Ok(Session { analysis, header, shards, running, bar, threads, gpus, start })
    }
}

impl Session<'_> {
    pub fn executor(&self) -> impl Executor {
        WithGpu { gpus: &self.gpus, cpu: &self.threads }
    }

    /// A callback that shows progress on the bar.
    pub fn progress(&self) -> impl Fn(Progress) {
        |step| self.bar.show(&step)
    }

    pub fn seconds(&self) -> f64 {
        self.start.elapsed().as_secs_f64()
    }

    /// Writes the report, and only then lets go of the checkpoint.
    pub fn finish(
        self,
        results: Results,
        mut outputs: Outputs,
        checkpoint: Checkpoint,
    ) -> Result<()> {
        self.bar.announce("Writing the report");
        let report = self.analysis.report(results, self.executor().device());
        // Waiting for the disk would take longer than redoing a short run after a power cut.
        let is_long = self.seconds() > 1.0 || checkpoint.exists();
        let removed = self.threads.install(|| outputs.write(&report, is_long))?;
        checkpoint.discard();
        if !removed.is_empty() {
            let names = removed.join(", ");
            self.bar.note(&format!("Removed what an earlier run left under this prefix: {names}."));
        }
        self.conclude(&format!("{}\n", report.summary), &outputs.names())?;
        // Freeing a million names one by one takes time that the system can spare us.
        std::mem::forget((self.analysis, self.header, report, self.threads));
        Ok(())
    }

    /// Prints the outcome, the device and the files written.
    pub fn conclude(&self, outcome: &str, written: &[String]) -> Result<()> {
        self.bar.clear();
        let device = self.executor().device();
        if let Some(fault) = &device.gpu_fault {
            tell(&format!("warning: a GPU failed, and its work was done without it. {fault}"));
        }
        if self.running.quiet {
            return Ok(());
        }
        let (device, seconds, written) = (described(&device), self.seconds(), written.join(", "));
        say(&format!("{outcome}\nRan on {device} in {seconds:.2} s.\nWrote {written}."))
    }
}

pub fn described(device: &Device) -> String {
    format!("{} with {}", device.name, counted(device.threads, "thread"))
}
