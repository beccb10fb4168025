//! A hidden file beside a prefix's outputs. A run locks it to own the prefix, and it remembers
//! the outputs that could not otherwise be told from a user's own, such as a .bed.

use std::collections::BTreeMap;
use std::fs::{self, File, TryLockError};
use std::io::{self, BufReader, Seek, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize};

/// A file as it was when interloci wrote it.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
struct Stamp {
    bytes: u64,
    modified: SystemTime,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Entry {
    stamp: Stamp,
    /// Whether the file was written with a study, which it describes.
    pub is_of_study: bool,
}

pub struct Ledger {
    path: PathBuf,
    file: File,
    /// The remembered files, by suffix.
    entries: BTreeMap<String, Entry>,
}

fn stamp(path: &Path) -> io::Result<Stamp> {
    let facts = fs::metadata(path)?;
    Ok(Stamp { bytes: facts.len(), modified: facts.modified()? })
}

impl Ledger {
    /// Locks a prefix, or fails at once if another run has it.
    pub fn lock(prefix: &str) -> Result<Self> {
        let start = Path::new(prefix).file_name().unwrap_or_default().display();
        let path = Path::new(prefix).with_file_name(format!(".{start}.interloci"));
        loop {
            let mut options = File::options();
            let file = options.read(true).write(true).create(true).open(&path);
            let file = file.with_context(|| format!("cannot write {prefix}.*"))?;
            // Some clusters' file systems have no locks, and a run must still be possible there.
            if let Err(TryLockError::WouldBlock) = file.try_lock() {
                bail!("another run is writing to {prefix}; wait for it, or choose another --out");
            }
            // A run that has just ended may have deleted the file that was opened.
            let opened = same_file::Handle::from_file(file.try_clone()?)?;
            if same_file::Handle::from_path(&path).is_ok_and(|named| named == opened) {
                // Nothing is known from a damaged ledger, so no file is then taken for interloci's.
                let entries = serde_json::from_reader(BufReader::new(&file)).unwrap_or_default();
                return Ok(Self { path, file, entries });
            }
        }
    }

    /// What is remembered of a file, unless it has changed since.
    pub fn entry(&self, suffix: &str, path: &Path) -> Option<Entry> {
        self.entries.get(suffix).copied().filter(|entry| stamp(path).ok() == Some(entry.stamp))
    }

    pub fn knows(&self, suffix: &str) -> bool {
        self.entries.contains_key(suffix)
    }

    pub fn forget(&mut self, suffix: &str) {
        self.entries.remove(suffix);
    }

    /// Notes the file at `path`, which has the suffix or is about to get it.
    pub fn remember(&mut self, suffix: &str, path: &Path, is_of_study: bool) -> io::Result<()> {
        self.entries.insert(suffix.to_owned(), Entry { stamp: stamp(path)?, is_of_study });
        Ok(())
    }

    pub fn save(&mut self) -> io::Result<()> {
        self.file.rewind().and_then(|()| self.file.set_len(0))?;
        match self.entries.is_empty() {
            true => Ok(()),
            false => self.file.write_all(&serde_json::to_vec(&self.entries)?),
        }
    }
}

impl Drop for Ledger {
    fn drop(&mut self) {
        if self.file.metadata().is_ok_and(|facts| facts.len() == 0) {
            let _ = fs::remove_file(&self.path);
        }
    }
}
