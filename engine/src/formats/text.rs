//! Small text files, read whole.

use std::io::Read;

use super::{Files, stream};
use crate::{Error, Result};

/// The most bytes in a file of traits, covariates or IDs.
const MOST_BYTES: u64 = 1 << 30;

/// A whole file as text, without its byte-order mark.
pub fn read(files: &dyn Files, name: &str) -> Result<String> {
    let mut bytes = Vec::new();
    let file = files.open(name).and_then(stream::decoded).map_err(Error::read(name))?;
    if file.take(MOST_BYTES).read_to_end(&mut bytes).map_err(Error::read(name))? as u64
        == MOST_BYTES
    {
        return Err(Error::format(
            name,
            "it exceeds the limit of 1 GB; keep only the columns that are needed",
        ));
    }
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// The lines that hold data, with their numbers from 1. A line ends in LF, CRLF or CR.
pub fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    (1..)
        .zip(text.lines().flat_map(|line| line.split('\r')))
        .filter(|(_, line)| !line.trim().is_empty())
}

/// A field quoted for a message, and shortened, since a file of the wrong kind has long ones.
pub fn quoted(field: &str) -> String {
    const LONGEST: usize = 40;
    let start: String = field.chars().take(LONGEST).collect();
    format!("{start:?}{}", if start.len() < field.len() { "…" } else { "" })
}
