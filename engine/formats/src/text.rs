//! Text files that are read whole.

use std::io::{BufRead, BufReader, Read};

use interloci_core::options::InputOptions;
use interloci_core::study::MAX_SAMPLES;
use interloci_core::text::thousands;
use interloci_core::{Error, Result};

use crate::{Files, stream};

/// The most that a kind of file may hold.
#[derive(Clone, Copy)]
pub struct FileLimits {
    megabytes: u64,
    rows: u64,
    columns: u64,
    cells: u64,
    /// About how much memory a cell takes once it is parsed.
    bytes_per_cell: u64,
}

impl FileLimits {
    /// The limits for traits, covariates or a list of samples.
    pub const SAMPLES: Self = Self {
        megabytes: 1000,
        rows: MAX_SAMPLES as u64 + 1,
        columns: 1_000_000,
        cells: u64::MAX,
        bytes_per_cell: 8,
    };
    /// The limits for a list of variants or of pairs.
    pub const VARIANTS: Self = Self {
        rows: u64::MAX,
        columns: u64::MAX,
        cells: 50_000_000,
        bytes_per_cell: 100,
        ..Self::SAMPLES
    };
    /// The limits for an earlier report.
    pub const REPORT: Self =
        Self { megabytes: 500, columns: u64::MAX, bytes_per_cell: 0, ..Self::SAMPLES };
    /// The limits for scenarios or penetrances.
    pub const SETTINGS: Self = Self { megabytes: 10, ..Self::REPORT };
}

/// A whole file as text, without its byte-order mark.
///
/// It is measured before any of it is kept, since a small compressed file can hold a great deal.
pub fn read_text(
    files: &dyn Files,
    name: &str,
    limits: FileLimits,
    options: &InputOptions,
) -> Result<String> {
    let open = || files.open(name).and_then(stream::decoded).map_err(Error::read(name));
    let mut start = Vec::new();
    open()?.take(1000).read_to_end(&mut start).map_err(Error::read(name))?;
    check_is_text(name, &start)?;
    let (mut file, mut size) = (BufReader::with_capacity(1 << 18, open()?), Size::default());
    while let bytes @ [_, ..] = file.fill_buf().map_err(Error::read(name))? {
        size.add(bytes);
        size.check(name, limits, options)?;
        let length = bytes.len();
        file.consume(length);
    }
    let mut bytes = Vec::with_capacity(size.bytes as usize);
    open()?.take(size.bytes).read_to_end(&mut bytes).map_err(Error::read(name))?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// Fails if a file starts as a workbook or another binary file does.
pub fn check_is_text(name: &str, start: &[u8]) -> Result<()> {
    let cause = match start {
        [b'P', b'K', 3, 4, ..] | [0xd0, 0xcf, 0x11, 0xe0, ..] => {
            "a workbook or a zip archive is not read. Save its sheet as CSV, or unpack it"
        }
        _ if start[..start.len().min(1000)].contains(&0) => "this is not a text file",
        _ => return Ok(()),
    };
    Err(Error::format(name, cause))
}

/// How much of a file has been seen.
#[derive(Default)]
struct Size {
    bytes: u64,
    rows: u64,
    cells: u64,
    widest: u64,
    /// The separators in the latest line.
    width: u64,
    last: u8,
}

impl Size {
    fn add(&mut self, bytes: &[u8]) {
        self.bytes += bytes.len() as u64;
        let is_end = |byte| matches!(byte, b'\n' | b'\r');
        for &byte in bytes {
            let ends_row = u64::from(is_end(byte) & !is_end(self.last));
            let parts =
                matches!(byte, b'\t' | b',' | b';') | ((byte == b' ') & (self.last != b' '));
            self.width = if is_end(byte) { 0 } else { self.width + u64::from(parts) };
            self.widest = self.widest.max(self.width);
            self.rows += ends_row;
            self.cells += ends_row + u64::from(parts);
            self.last = byte;
        }
    }

    fn check(&self, name: &str, limits: FileLimits, options: &InputOptions) -> Result<()> {
        let counts = [
            (self.bytes.div_ceil(1_000_000), limits.megabytes, "MB"),
            (self.rows, limits.rows, "rows"),
            (self.widest + 1, limits.columns, "columns"),
            (self.cells, limits.cells, "cells"),
        ];
        let remedy = "Keep only the rows and columns that are needed";
        if let Some((_, most, noun)) = counts.into_iter().find(|(count, most, _)| count > most) {
            let cause = format!("it exceeds the limit of {} {noun}. {remedy}", thousands(most));
            return Err(Error::format(name, cause));
        }
        let needed = 3 * self.bytes + 48 * self.rows + limits.bytes_per_cell * self.cells;
        let what = || format!("{name}: its first {} cells", thousands(self.cells));
        options.check_memory(needed, what, || remedy.into())
    }
}

/// The lines that hold data, with their numbers from 1. A line ends in LF, CRLF or CR.
pub fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let lines = text.lines().flat_map(|line| line.split('\r'));
    (1..).zip(lines).filter(|(_, line)| !line.trim().is_empty())
}
