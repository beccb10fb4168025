//! Writing a file whole or not at all.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tempfile::NamedTempFile;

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

pub fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}

/// A hidden file beside `path`, which is deleted unless it is given that name.
pub struct Draft {
    file: NamedTempFile,
    path: PathBuf,
    is_durable: bool,
}

impl Draft {
    pub fn new(
        path: &Path,
        is_durable: bool,
        write: impl FnOnce(&File) -> io::Result<()>,
    ) -> Result<Self> {
        let make = || {
            // Created in the ordinary way, it gets the ordinary permissions.
            let file = tempfile::Builder::new()
                .prefix(&draft_prefix(path))
                .suffix(DRAFT_SUFFIX)
                .make_in(folder_of(path), |name| File::create_new(name))?;
            // A result that was made private stays so.
            if let Ok(earlier) = fs::metadata(path) {
                file.as_file().set_permissions(earlier.permissions())?;
            }
            // The lock tells `sweep` that it is in use. Where there are no locks, nothing is swept.
            let _ = file.as_file().try_lock();
            write(file.as_file())?;
            if is_durable {
                file.as_file().sync_all()?;
            }
            io::Result::Ok(Self { file, path: path.to_owned(), is_durable })
        };
        make().with_context(|| cannot_write(path))
    }

    /// The draft's path until it is published.
    pub fn path(&self) -> &Path {
        self.file.path()
    }

    pub fn publish(self) -> Result<()> {
        let renamed = self.file.persist(&self.path).map_err(|failure| failure.error);
        renamed.with_context(|| cannot_write(&self.path))?;
        if self.is_durable {
            // The new name is safe once its folder is on the disk. Not every system lets one ask for that.
            let _ = File::open(folder_of(&self.path)).and_then(|folder| folder.sync_all());
        }
        Ok(())
    }
}
