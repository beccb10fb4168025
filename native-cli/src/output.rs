//! Which files a run may write, and which of an earlier run's it removes.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{BufReader, Read};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use interloci::formats::StudyFile;
use interloci::report::{Report, ReportFile};
use rayon::prelude::*;

use crate::draft::{Draft, cannot_write};
use crate::ledger::Ledger;

/// An output prefix that is locked for this run.
pub struct Destination {
    pub prefix: String,
    inputs: HashSet<PathBuf>,
    ledger: Ledger,
}

/// The files of a report, which are known to be safe to write.
pub struct Outputs {
    pub destination: Destination,
    files: Vec<ReportFile>,
    overwrites: bool,
}

/// Fails unless a prefix is the start of a file's name.
pub fn check_prefix(prefix: &str) -> Result<()> {
    if prefix.is_empty() || prefix.ends_with(std::path::is_separator) {
        let cause = format!("--out needs the start of a file name, such as {prefix}study");
        bail!(interloci::Error::Usage(cause));
    }
    Ok(())
}

impl Destination {
    pub fn new(prefix: String, inputs: impl Iterator<Item = PathBuf>) -> Result<Self> {
        let inputs = inputs.flat_map(fs::canonicalize).collect();
        Ok(Self { ledger: Ledger::lock(&prefix)?, prefix, inputs })
    }

    fn named(&self, suffix: &str) -> PathBuf {
        format!("{}.{suffix}", self.prefix).into()
    }

    fn is_input(&self, path: &Path) -> bool {
        fs::canonicalize(path).is_ok_and(|real| self.inputs.contains(&real))
    }

    /// The path with this suffix. Fails now, before the work, if it could not be written later.
    pub fn path(&self, suffix: &str) -> Result<PathBuf> {
        let path = self.named(suffix);
        if self.is_input(&path) {
            bail!("{} is an input, and would be overwritten; choose another --out", path.display());
        }
        if path.is_dir() {
            bail!("{}: a folder has that name", cannot_write(&path));
        }
        Draft::new(&path, false, |_| Ok(()))?;
        Ok(path)
    }

    /// Whether the file is there, and interloci wrote it.
    fn has_own(&self, file: ReportFile) -> bool {
        let path = self.named(file.suffix());
        let Some(signature) = file.signature() else {
            return self.ledger.entry(file.suffix(), &path).is_some();
        };
        let mut start = Vec::new();
        path.is_file()
            && File::open(path).and_then(|file| file.take(512).read_to_end(&mut start)).is_ok()
            && String::from_utf8_lossy(&start).contains(signature)
    }

    /// Whether the report under this prefix wrote the file, for when the ledger was not copied with
    /// the files or an earlier version kept none.
    fn is_of_report(&self, file: ReportFile) -> Option<bool> {
        #[derive(serde::Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Asked {
            options: interloci::Request,
            input_options: interloci::options::InputOptions,
        }
        let report = File::open(self.named(ReportFile::Json.suffix())).ok()?;
        let asked: Asked = serde_json::from_reader(BufReader::new(&report)).ok()?;
        let facts = fs::metadata(self.named(file.suffix())).ok()?;
        // They were written together, but a large file takes longer.
        let slack = Duration::from_millis(100 + facts.len() / 100_000);
        let is_unchanged =
            facts.modified().ok()? <= report.metadata().ok()?.modified().ok()? + slack;
        let listed = ReportFile::of(&asked.options, &asked.input_options.filters);
        Some(listed.contains(&file) && is_unchanged && !self.ledger.knows(file.suffix()))
    }
}

impl Outputs {
    pub fn new(destination: Destination, files: Vec<ReportFile>, overwrites: bool) -> Result<Self> {
        files.iter().try_for_each(|file| destination.path(file.suffix()).map(drop))?;
        let outputs = Self { destination, files, overwrites };
        outputs.check_none_is_foreign().and(Ok(outputs))
    }

    fn path(&self, file: ReportFile) -> PathBuf {
        self.destination.named(file.suffix())
    }

    fn check_none_is_foreign(&self) -> Result<()> {
        let is_foreign = |&&file: &&ReportFile| {
            fs::metadata(self.path(file)).is_ok_and(|facts| facts.len() > 0)
                && !self.destination.has_own(file)
                && self.destination.is_of_report(file) != Some(true)
        };
        if !self.overwrites
            && let Some(&file) = self.files.iter().find(is_foreign)
        {
            bail!(
                "{} is not as interloci wrote it, and would be replaced; choose another --out, or say --overwrite",
                self.path(file).display()
            );
        }
        Ok(())
    }

    fn writes_study(&self) -> bool {
        self.files.iter().any(|file| matches!(file, ReportFile::Study(_)))
    }

    /// An earlier run's tables that this one does not write again. Those that describe a study at
    /// this prefix stay as long as the study does.
    fn stale(&self) -> Vec<ReportFile> {
        let destination = &self.destination;
        let study = StudyFile::ALL.map(|file| self.path(ReportFile::Study(file)));
        let keeps_study = match self.writes_study() {
            true => study.iter().any(|path| destination.is_input(path)),
            false => study.iter().any(|path| path.exists()),
        };
        let is_stale = |&file: &ReportFile| {
            let path = self.path(file);
            let entry = destination.ledger.entry(file.suffix(), &path);
            let is_of_study = file == ReportFile::Truth || entry.is_some_and(|one| one.is_of_study);
            let is_kept = self.files.contains(&file) || destination.is_input(&path);
            !(is_kept || (is_of_study && keeps_study)) && destination.has_own(file)
        };
        ReportFile::RESULTS.into_iter().filter(is_stale).collect()
    }

    /// Writes the files, and returns the names of the stale ones that it removed. No file takes
    /// its name until all are written.
    pub fn write(&mut self, report: &Report, is_durable: bool) -> Result<Vec<String>> {
        let draft = |&file| Draft::new(&self.path(file), is_durable, |out| report.write(file, out));
        let drafts = self.files.par_iter().map(draft).collect::<Result<Vec<_>>>()?;
        // A long run leaves time for someone to save a file of the same name.
        self.check_none_is_foreign()?;
        let (stale, is_of_study) = (self.stale(), self.writes_study());
        // Should the run be killed now, files are absent, but old and new are not mixed.
        for &file in stale.iter().chain(&self.files) {
            let path = self.path(file);
            if path.is_file() {
                fs::remove_file(&path)
                    .with_context(|| format!("cannot remove {}", path.display()))?;
            }
            self.destination.ledger.forget(file.suffix());
        }
        let ledger = &mut self.destination.ledger;
        for (file, draft) in self.files.iter().zip(&drafts) {
            if is_of_study || file.signature().is_none() {
                ledger.remember(file.suffix(), draft.path(), is_of_study)?;
            }
        }
        ledger.save().context("cannot note which files were written")?;
        drafts.into_iter().try_for_each(Draft::publish)?;
        Ok(self.names_of(&stale))
    }

    pub fn names(&self) -> Vec<String> {
        self.names_of(&self.files)
    }

    fn names_of(&self, files: &[ReportFile]) -> Vec<String> {
        files.iter().map(|&file| self.path(file).display().to_string()).collect()
    }
}
