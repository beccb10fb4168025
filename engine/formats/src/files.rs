//! Opening files by name, wherever they are.

use std::io::{self, Read, Seek};

/// An open file.
pub trait Input: Read + Seek {}

impl<T: Read + Seek> Input for T {}

/// Opens files by name: on a disk, in a browser or in memory.
///
/// Any function from a name to an [`Input`] will do, such as `|name: &str| File::open(name)`.
pub trait Files {
    /// Opens one file. It may be opened several times, and must be read from its start each time.
    ///
    /// # Errors
    /// If there is no such file.
    fn open(&self, name: &str) -> io::Result<Box<dyn Input>>;
}

impl<I: Input + 'static, F: Fn(&str) -> io::Result<I>> Files for F {
    fn open(&self, name: &str) -> io::Result<Box<dyn Input>> {
        Ok(Box::new(self(name)?))
    }
}
