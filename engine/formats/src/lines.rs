//! A large text file as lines of bytes: the first one by one, the rest in batches.

use std::borrow::Cow;
use std::io::{self, Read, Write};

use interloci_core::options::InputOptions;
use interloci_core::{Error, Result};

use crate::slab::{Slab, for_each_slab, too_long};
use crate::stream;

/// The longest line of a text file, or record of a binary one.
pub const MAX_LINE_BYTES: usize = 1 << 29;

/// The longest line that memory allows, since a line is held more than once while it is parsed.
pub fn longest(options: &InputOptions) -> usize {
    (options.megabytes().max(4) << 18).min(MAX_LINE_BYTES as u64) as usize
}

/// A line that is not blank, without its line ending.
#[derive(Clone, Copy)]
pub struct Line<'a> {
    /// The line's number, from 1.
    pub number: usize,
    pub bytes: &'a [u8],
}

/// A line's number and a copy of its bytes.
pub type NumberedLine = (usize, Vec<u8>);

/// Bytes as text, with invalid UTF-8 replaced and tabs turned into spaces.
#[inline]
pub fn text(bytes: &[u8]) -> Cow<'_, str> {
    match str::from_utf8(bytes) {
        Ok(text) if !bytes.contains(&b'\t') => text.into(),
        _ => String::from_utf8_lossy(bytes).replace('\t', " ").into(),
    }
}

pub struct Lines<'a> {
    name: &'a str,
    source: Box<dyn Read + 'a>,
    slab: Slab,
    passed: usize,
    longest: usize,
}

impl<'a> Lines<'a> {
    pub fn new(name: &'a str, file: impl Read + 'a, options: &InputOptions) -> Result<Self> {
        let source = stream::decoded(file).map_err(Error::read(name))?;
        Ok(Self { name, source, slab: Slab::default(), passed: 0, longest: longest(options) })
    }

    /// The next line, which stays the next until [`skip`](Self::skip).
    pub fn peek(&mut self) -> Result<Option<Line<'_>>> {
        loop {
            let (unused, is_last) = (self.slab.unused(), self.slab.is_last);
            let (line, length) = first_line(unused);
            if length == unused.len() && !is_last {
                if length > self.longest {
                    return Err(too_long(self.name, self.longest));
                }
                let more = length.clamp(1 << 16, 1 << 26);
                self.slab.read_more(&mut self.source, more).map_err(Error::read(self.name))?;
            } else if length == 0 {
                return Ok(None);
            } else if line.trim_ascii().is_empty() {
                self.skip();
            } else {
                let length = line.len();
                let bytes = &self.slab.unused()[..length];
                return Ok(Some(Line { number: self.passed + 1, bytes }));
            }
        }
    }

    pub fn skip(&mut self) {
        self.slab.consume(first_line(self.slab.unused()).1);
        self.passed += 1;
    }

    /// Takes the next line if `is_wanted`.
    pub fn next_if(&mut self, is_wanted: impl Fn(&[u8]) -> bool) -> Result<Option<NumberedLine>> {
        let (name, longest) = (self.name, self.longest);
        let Some(line) = self.peek()?.filter(|line| is_wanted(line.bytes)) else { return Ok(None) };
        // A copy of the longest line would double the memory that it takes to refuse a file.
        if line.bytes.len() > longest / 2 {
            return Err(too_long(name, longest / 2));
        }
        let line = (line.number, line.bytes.to_vec());
        self.skip();
        Ok(Some(line))
    }

    /// Hands `work` all the remaining lines, in order, while more are being read.
    pub fn for_each_batch(self, mut work: impl FnMut(&[Line]) -> Result<()> + Send) -> Result<()> {
        let Self { name, mut source, slab, mut passed, longest } = self;
        let whole = |bytes: &[u8]| {
            // A last CR may be half of a CRLF.
            let bytes = bytes.strip_suffix(b"\r").unwrap_or(bytes);
            memchr::memrchr2(b'\n', b'\r', bytes).map_or(0, |at| at + 1)
        };
        for_each_slab((name, &mut source, slab), longest, whole, |mut rest| {
            let mut lines = Vec::new();
            while !rest.is_empty() {
                let (bytes, length) = first_line(rest);
                (rest, passed) = (&rest[length..], passed + 1);
                if !bytes.trim_ascii_start().is_empty() {
                    lines.push(Line { number: passed, bytes });
                }
            }
            work(&lines).map(|()| lines.len())
        })
    }
}

/// The first line, and its length with its LF, CRLF or CR.
fn first_line(bytes: &[u8]) -> (&[u8], usize) {
    match memchr::memchr2(b'\n', b'\r', bytes) {
        Some(at) => (&bytes[..at], at + 1 + usize::from(bytes[at..].starts_with(b"\r\n"))),
        None => (bytes, bytes.len()),
    }
}

/// Fills `fields` from the start of a PLINK line, and returns the rest from its separator on.
/// Spaces separate fields as tabs do, unless `by_tabs` lets names contain them.
pub fn leading<'a>(mut line: &'a [u8], by_tabs: bool, fields: &mut [&'a [u8]]) -> Option<&'a [u8]> {
    for field in fields {
        line = line.trim_ascii_start();
        let end = line.iter().position(|&byte| byte == b'\t' || (byte == b' ' && !by_tabs));
        let (found, rest) = line.split_at(end.unwrap_or(line.len()));
        (*field, line) = (Some(found.trim_ascii_end()).filter(|found| !found.is_empty())?, rest);
    }
    Some(line.trim_ascii_end())
}

/// Fills `fields`, and says whether the line has exactly that many in either mode of [`leading`].
pub fn exactly<'a>(line: &'a [u8], fields: &mut [&'a [u8]]) -> bool {
    [false, true].into_iter().any(|by_tabs| leading(line, by_tabs, fields) == Some(&[]))
}

/// The words of a line, split at white space.
pub fn words(line: &[u8]) -> impl Iterator<Item = &[u8]> {
    line.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty())
}

/// Writes a line of a .bim or a .fam.
#[inline]
pub fn write(fields: [&str; 6], out: &mut impl Write) -> io::Result<()> {
    for (field, end) in fields.iter().zip(b"\t\t\t\t\t\n") {
        out.write_all(field.as_bytes())?;
        out.write_all(&[*end])?;
    }
    Ok(())
}
