//! Opening the user's files, which may be pipes.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use interloci::formats::{Files, Input};

/// The files of a folder; an empty path is the current one.
#[derive(Clone, Default)]
pub struct Disk {
    pub folder: PathBuf,
    /// A temporary copy of each pipe, since a pipe can be read only once.
    piped: Arc<Mutex<HashMap<String, Arc<Mutex<File>>>>>,
}

impl Disk {
    pub fn at(folder: PathBuf) -> Self {
        Self { folder, ..Self::default() }
    }
}

impl Files for Disk {
    fn open(&self, name: &str) -> io::Result<Box<dyn Input>> {
        let path = self.folder.join(name);
        let mut piped = self.piped.lock().unwrap_or_else(PoisonError::into_inner);
        if !piped.contains_key(name) {
            let mut file = File::open(&path)?;
            if file.stream_position().is_ok() {
                return Ok(Box::new(file));
            }
            let mut copy = tempfile::tempfile()?;
            io::copy(&mut file, &mut copy)?;
            piped.insert(name.to_owned(), Arc::new(Mutex::new(copy)));
        }
        Ok(Box::new(Shared { file: piped[name].clone(), position: 0 }))
    }
}

/// A file that others read too, each at their own position.
struct Shared {
    file: Arc<Mutex<File>>,
    position: u64,
}

impl Shared {
    fn in_place<T>(&mut self, act: impl FnOnce(&mut File) -> io::Result<T>) -> io::Result<T> {
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        file.seek(SeekFrom::Start(self.position))?;
        let result = act(&mut file)?;
        self.position = file.stream_position()?;
        Ok(result)
    }
}

impl Read for Shared {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        self.in_place(|file| file.read(out))
    }
}

impl Seek for Shared {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.in_place(|file| file.seek(to))
    }
}
