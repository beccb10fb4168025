//! Writing files: whole or not at all, and never over an input.

use std::cell::Cell;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use interloci::report::{Report, ReportFile};
use rayon::prelude::*;
use tempfile::NamedTempFile;

pub struct Outputs(pub Vec<(ReportFile, PathBuf)>);

/// Where outputs go. It fails before the work if they could not be written after it.
pub struct Destination<'a> {
    prefix: &'a str,
    inputs: Vec<PathBuf>,
    longest_tried: Cell<usize>,
}

impl<'a> Destination<'a> {
    pub fn new(prefix: &'a str, inputs: impl Iterator<Item = PathBuf>) -> Result<Self> {
        if prefix.is_empty() || prefix.ends_with(std::path::is_separator) {
            let cause = format!("--out needs the start of a file name, such as {prefix}study");
            return Err(interloci::Error::Usage(cause).into());
        }
        Ok(Self {
            prefix,
            inputs: inputs.flat_map(fs::canonicalize).collect(),
            longest_tried: 0.into(),
        })
    }

    pub fn path(&self, suffix: &str) -> Result<PathBuf> {
        let path = PathBuf::from(format!("{}.{suffix}", self.prefix));
        if fs::canonicalize(&path).is_ok_and(|real| self.inputs.contains(&real)) {
            bail!("{} is an input, and would be overwritten; choose another --out", path.display());
        }
        if path.is_dir() {
            bail!("{}: a folder has that name", cannot_write(&path));
        }
        // The files share a folder, so only a longer name can fail where another did not.
        if suffix.len() > self.longest_tried.get() {
            Draft::new(&path, false, |_| Ok(()))?;
            self.longest_tried.set(suffix.len());
        }
        Ok(path)
    }
}

impl Outputs {
    /// No file takes its name until all are written.
    pub fn write(&self, report: &Report, is_durable: bool) -> Result<()> {
        let drafts = self
            .0
            .par_iter()
            .map(|(file, path)| Draft::new(path, is_durable, |out| report.write(*file, out)));
        drafts.collect::<Result<Vec<_>>>()?.into_iter().try_for_each(Draft::publish)
    }

    pub fn names(&self) -> Vec<String> {
        self.0.iter().map(|(_, path)| path.display().to_string()).collect()
    }
}

/// Replaces a file in a way that survives a power cut.
pub fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
    Draft::new(path, true, |mut out| out.write_all(bytes))?.publish()
}

/// Deletes the drafts that killed runs with this prefix have left.
pub fn sweep(prefix: &str) {
    let (start, folder) = (draft_prefix(Path::new(prefix)), folder_of(Path::new(prefix)));
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let name = entry.file_name().to_string_lossy().into_owned();
        let is_stale = || File::open(entry.path()).is_ok_and(|draft| draft.try_lock().is_ok());
        if name.starts_with(&start) && name.ends_with(DRAFT_SUFFIX) && is_stale() {
            let _ = fs::remove_file(entry.path());
        }
    }
}

pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

const DRAFT_SUFFIX: &str = ".interloci-draft";

fn draft_prefix(path: &Path) -> String {
    format!(".{}.", path.file_name().unwrap_or_default().display())
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}

/// A hidden file beside `path`, which is deleted unless it is given that name.
struct Draft<'a> {
    file: NamedTempFile,
    path: &'a Path,
    is_durable: bool,
}

impl<'a> Draft<'a> {
    fn new(
        path: &'a Path,
        is_durable: bool,
        write: impl FnOnce(&File) -> io::Result<()>,
    ) -> Result<Self> {
        let make = || {
            // Created in the ordinary way, it gets the ordinary permissions.
            let file = tempfile::Builder::new()
                .prefix(&draft_prefix(path))
                .suffix(DRAFT_SUFFIX)
                .make_in(folder_of(path), |name| File::create_new(name))?;
            // The lock tells `sweep` that it is in use. Where there are no locks, nothing is swept.
            let _ = file.as_file().try_lock();
            write(file.as_file())?;
            if is_durable {
                file.as_file().sync_all()?;
            }
            io::Result::Ok(Self { file, path, is_durable })
        };
        make().with_context(|| cannot_write(path))
    }

    fn publish(self) -> Result<()> {
        self.file
            .persist(self.path)
            .map_err(|failure| failure.error)
            .with_context(|| cannot_write(self.path))?;
        if self.is_durable {
            // The new name is safe once its folder is on the disk. Not every system lets one ask for that.
            let _ = File::open(folder_of(self.path)).and_then(|folder| folder.sync_all());
        }
        Ok(())
    }
}
