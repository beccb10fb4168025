//! A line of a wide table as cells.

use interloci_core::study::MISSING;

use crate::by_sample::UNSETTLED;
use crate::{calls, lines};

/// Buffers for splitting lines, reused from one line to the next.
#[derive(Default)]
pub struct Splitter {
    ends: Vec<u32>,
    /// A line that had to be tidied, with a line's end after each cell.
    tidy: Vec<u8>,
    quoted: Option<(u8, csv_core::Reader)>,
}

/// A line's cells.
#[derive(Clone, Copy)]
pub struct SplitLine<'a> {
    bytes: &'a [u8],
    ends: &'a [u32],
}

impl Splitter {
    /// Splits a line into cells. A space as the separator means any run of white space.
    pub fn split<'a>(&'a mut self, line: &'a [u8], separator: u8) -> Result<SplitLine<'a>, String> {
        let has = |byte| memchr::memchr(byte, line).is_some();
        let (is_quoted, has_tab) = (has(b'"'), has(b'\t'));
        let mut line = if separator == b' ' { line.trim_ascii() } else { line };
        let is_ragged =
            separator == b' ' && (has_tab || memchr::memmem::find(line, b"  ").is_some());
        let mut end = separator;
        if is_quoted || is_ragged {
            self.tidy.clear();
            if is_quoted {
                self.unquote(line, separator)?;
            } else {
                lines::words(line).for_each(|word| self.tidy.extend(word.iter().chain(b"\n")));
            }
            (line, end) = (self.tidy.strip_suffix(b"\n").unwrap_or_default(), b'\n');
        }
        calls::find_separators(line, end, &mut self.ends)?;
        self.ends.push(line.len() as u32);
        Ok(SplitLine { bytes: line, ends: &self.ends })
    }

    fn unquote(&mut self, line: &[u8], separator: u8) -> Result<(), String> {
        use csv_core::ReadFieldResult::Field;
        self.quoted.take_if(|(known, _)| *known != separator);
        let build = || (separator, csv_core::ReaderBuilder::new().delimiter(separator).build());
        let reader = &mut self.quoted.get_or_insert_with(build).1;
        reader.reset();
        let blank = |&byte: &u8| if separator == b' ' && byte == b'\t' { b' ' } else { byte };
        let line: Vec<u8> = line.iter().map(blank).chain(*b"\n").collect();
        self.tidy.resize(line.len() + 1, 0);
        let (mut rest, mut length) = (&line[..], 0);
        while !rest.is_empty() {
            let (Field { .. }, read, written) = reader.read_field(rest, &mut self.tidy[length..])
            else {
                return Err("a quotation mark is not closed on its line".into());
            };
            if separator != b' ' || read > 1 {
                self.tidy[length + written] = b'\n';
                length += written + 1;
            }
            rest = &rest[read..];
        }
        self.tidy.truncate(length);
        Ok(())
    }
}

impl<'a> SplitLine<'a> {
    pub fn len(self) -> usize {
        self.ends.len()
    }

    #[inline]
    pub fn get(self, at: usize) -> &'a [u8] {
        let start = at.checked_sub(1).map_or(0, |before| self.ends[before] as usize + 1);
        self.bytes[start..self.ends[at] as usize].trim_ascii()
    }

    pub fn iter(self) -> impl Iterator<Item = &'a [u8]> {
        (0..self.len()).map(move |at| self.get(at))
    }

    /// The message for a line that should have `expected` cells.
    pub fn wrong_width(self, expected: usize) -> String {
        format!("the header has {} columns, but this line has {}", expected, self.len())
    }

    /// Reads the cells from `first` on that are plainly 0, 1, 2 or NA. The rest are unsettled.
    pub fn read_counts(self, first: usize, codes: &mut [u8]) {
        let mut start = first.checked_sub(1).map_or(0, |before| self.ends[before] as usize + 1);
        for (code, &end) in codes.iter_mut().zip(&self.ends[first..]) {
            *code = match self.bytes[start..end as usize] {
                [digit @ b'0'..=b'2'] => digit - b'0',
                [b'N', b'A'] => MISSING,
                _ => UNSETTLED,
            };
            start = end as usize + 1;
        }
    }
}

/// What a cell says, if it is taken for a genotype.
#[derive(Clone, Copy, PartialEq)]
pub enum TableCall {
    Missing,
    /// 0, 1 or 2 copies.
    Count(u8),
    /// A number from 0 to 2 that is not whole.
    Dosage(f64),
    Letters([u8; 2]),
    Other,
}
