//! A file's content as a stream, and that stream in slabs of whole records.

use std::io::{self, BufReader, Cursor, Read};

use ruzstd::decoding::errors::FrameDecoderError;
use ruzstd::decoding::errors::ReadFrameHeaderError::SkipFrame;

use super::bgzf::{self, Bgzf};
use crate::{Error, Result};

/// For each thread: small enough to stay in its cache from being read until being parsed.
const SLAB_BYTES: usize = 1 << 19;
/// Long records make slabs grow, up to this, so that every thread has some.
const WIDEST_SLAB: usize = 1 << 26;

/// The content, whether the file is plain, gzipped, bgzipped or in Zstandard.
pub fn decompressed<'a>(mut file: impl Read + 'a) -> io::Result<Box<dyn Read + 'a>> {
    let mut start = Vec::new();
    file.by_ref().take(bgzf::HEADER_BYTES as u64).read_to_end(&mut start)?;
    let file = Cursor::new(start.clone()).chain(file);
    Ok(match start[..] {
        _ if bgzf::block_length(&start).is_some() => Box::new(Bgzf::new(file)),
        [0x1f, 0x8b, ..] => Box::new(flate2::read::MultiGzDecoder::new(file)),
        // pzstd starts its files with a frame that is to be skipped.
        [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => {
            Box::new(Zstd::new(BufReader::new(file)))
        }
        _ => Box::new(file),
    })
}

/// The content as UTF-8, without its byte-order mark.
pub fn decoded<'a>(file: impl Read + 'a) -> io::Result<Box<dyn Read + 'a>> {
    let (mut file, mut start) = (decompressed(file)?, Vec::new());
    file.by_ref().take(3).read_to_end(&mut start)?;
    let (mark, unit) = match start[..] {
        [0xef, 0xbb, 0xbf] => (3, None),
        [0xff, 0xfe, ..] => (2, Some(u16::from_le_bytes as fn(_) -> _)),
        [0xfe, 0xff, ..] => (2, Some(u16::from_be_bytes as fn(_) -> _)),
        _ => (0, None),
    };
    let file = Cursor::new(start.split_off(mark)).chain(file);
    Ok(match unit {
        Some(unit) => Box::new(Utf16 { file, unit, text: Cursor::default() }),
        None => Box::new(file),
    })
}

/// Excel's "Unicode text". A library of all encodings would add 140 KB to the browser's download.
struct Utf16<R> {
    file: R,
    unit: fn([u8; 2]) -> u16,
    text: Cursor<String>,
}

impl<R: Read> Read for Utf16<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        if self.text.position() == self.text.get_ref().len() as u64 {
            let mut bytes = Vec::new();
            self.file.by_ref().take(1 << 16).read_to_end(&mut bytes)?;
            // The two halves of a surrogate pair must be decoded together.
            if bytes.last_chunk().is_some_and(|&last| (self.unit)(last) >> 10 == 0xd800 >> 10) {
                self.file.by_ref().take(2).read_to_end(&mut bytes)?;
            }
            let units: Vec<_> = bytes.as_chunks().0.iter().copied().map(self.unit).collect();
            self.text = Cursor::new(String::from_utf16_lossy(&units));
        }
        self.text.read(out)
    }
}

/// Every frame of a file: the library's own reader stops after the first.
struct Zstd<R> {
    file: R,
    frame: Box<ruzstd::decoding::FrameDecoder>,
}

impl<R> Zstd<R> {
    fn new(file: R) -> Self {
        Self { file, frame: Box::default() }
    }
}

impl<R: io::BufRead> Read for Zstd<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        while self.frame.can_collect() == 0 {
            if !self.frame.is_finished() {
                let enough = ruzstd::decoding::BlockDecodingStrategy::UptoBytes(1 << 18);
                self.frame.decode_blocks(&mut self.file, enough).map_err(io::Error::other)?;
                continue;
            }
            let stored = self.frame.get_checksum_from_data();
            if stored.is_some() && stored != self.frame.get_calculated_checksum() {
                return Err(io::Error::other("its checksum is wrong, so it is damaged"));
            }
            if self.file.fill_buf()?.is_empty() {
                return Ok(0);
            }
            match self.frame.reset(&mut self.file) {
                Err(FrameDecoderError::ReadFrameHeaderError(SkipFrame { length, .. })) => {
                    io::copy(&mut self.file.by_ref().take(length.into()), &mut io::sink())?;
                }
                started => started.map_err(io::Error::other)?,
            }
        }
        self.frame.read(out)
    }
}

/// Bytes that have been read and not yet used.
#[derive(Default)]
pub struct Slab {
    /// Keeps its length between uses, since growing it again would zero it again.
    bytes: Vec<u8>,
    start: usize,
    end: usize,
    pub is_last: bool,
}

impl Slab {
    pub fn unused(&self) -> &[u8] {
        &self.bytes[self.start..self.end]
    }

    pub fn consume(&mut self, count: usize) {
        self.start += count;
    }

    /// Reads `count` more bytes, or all that are left.
    pub fn read_more(&mut self, source: &mut dyn Read, count: usize) -> io::Result<()> {
        self.bytes.copy_within(self.start..self.end, 0);
        (self.start, self.end) = (0, self.end - self.start);
        let goal = self.end + count;
        while self.end < goal && !self.is_last {
            if self.end == self.bytes.len() {
                // A small file should not pay for a large slab.
                self.bytes.resize(goal.min(4 * self.end + (1 << 16)), 0);
            }
            let room = self.end..goal.min(self.bytes.len());
            match source.read(&mut self.bytes[room]) {
                Ok(count) => (self.end, self.is_last) = (self.end + count, count == 0),
                Err(cause) if cause.kind() == io::ErrorKind::Interrupted => {}
                Err(cause) => return Err(cause),
            }
        }
        Ok(())
    }
}

/// Hands `process` the rest of `source`, which starts with `slab`, while more is being read.
///
/// `whole` tells how many of some bytes make whole records, and `process` how many records it got.
/// The last slab comes as it is.
pub fn for_each_slab(
    (name, source, mut slab): (&str, &mut dyn Read, Slab),
    longest_record: usize,
    whole: impl Fn(&[u8]) -> usize,
    mut process: impl FnMut(&[u8]) -> Result<usize> + Send,
) -> Result<()> {
    let threads = rayon::current_num_threads();
    let (mut size, mut next) = ((SLAB_BYTES * threads).min(WIDEST_SLAB), Slab::default());
    while !slab.is_last {
        let (records, rest) = slab.unused().split_at(whole(slab.unused()));
        if records.is_empty() {
            let length = rest.len();
            if length > longest_record {
                return Err(too_long(name, longest_record));
            }
            let more = size.max(length.min(WIDEST_SLAB));
            slab.read_more(source, more).map_err(Error::read(name))?;
            continue;
        }
        next.bytes.resize(next.bytes.len().max(rest.len()), 0);
        next.bytes[..rest.len()].copy_from_slice(rest);
        (next.start, next.end) = (0, rest.len());
        let mut processed = Ok(0);
        let read = rayon::in_place_scope(|scope| {
            scope.spawn(|_| processed = process(records));
            next.read_more(source, size)
        });
        if processed? < 4 * threads && records.len() > size / 2 {
            size = (2 * size).min(WIDEST_SLAB);
        }
        read.map_err(Error::read(name))?;
        std::mem::swap(&mut slab, &mut next);
    }
    process(slab.unused()).map(drop)
}

pub fn too_long(name: &str, limit: usize) -> Error {
    let cause = format!(
        "a line or record exceeds the limit of {} MB: the file is damaged or of another format, or there is too little memory for it",
        limit >> 20
    );
    Error::format(name, cause)
}

/// What `work` makes of each run of `records`, in order, or the first failure in that order.
pub fn in_parallel<'a, R: Sync, T: Send>(
    records: &'a [R],
    work: impl Fn(&'a [R]) -> Result<T> + Send + Sync,
) -> Result<Vec<T>> {
    use rayon::prelude::*;
    let per_run = records.len().div_ceil(4 * rayon::current_num_threads()).max(1);
    records.par_chunks(per_run).map(work).collect::<Vec<_>>().into_iter().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_character_across_two_reads_stays_whole() {
        let text = "a".to_owned() + &"\u{1f9ec}".repeat(40_000);
        for order in [u16::to_le_bytes, u16::to_be_bytes] {
            let bytes: Vec<_> = format!("\u{feff}{text}").encode_utf16().flat_map(order).collect();
            assert!(io::read_to_string(decoded(&bytes[..]).unwrap()).unwrap() == text);
        }
    }
}
