//! A file's content as a stream, without its compression and its encoding.

use std::io::{self, BufReader, Cursor, Read};

use ruzstd::decoding::errors::FrameDecoderError;
use ruzstd::decoding::errors::ReadFrameHeaderError::SkipFrame;

use crate::bgzf::{self, Bgzf};

/// Decompresses a file that is plain, gzipped, bgzipped or in Zstandard.
pub fn decompressed<'a>(mut file: impl Read + 'a) -> io::Result<Box<dyn Read + 'a>> {
    let mut start = Vec::new();
    file.by_ref().take(bgzf::HEADER_BYTES as u64).read_to_end(&mut start)?;
    let file = Cursor::new(start.clone()).chain(file);
    Ok(match start[..] {
        _ if bgzf::block_length(&start).is_some() => Box::new(Bgzf::new(file)),
        [0x1f, 0x8b, ..] => Box::new(flate2::read::MultiGzDecoder::new(file)),
        // pzstd starts its files with a frame that is to be skipped.
        [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => {
            Box::new(Zstd { file: BufReader::new(file), frame: Box::default() })
        }
        _ => Box::new(file),
    })
}

/// Decompresses a file and decodes it to UTF-8, without its byte-order mark.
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

/// A decoder for Excel's "Unicode text". A library of encodings would add 140 KB to the web app.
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

/// A reader of every Zstandard frame in a file. The library's own stops after the first.
struct Zstd<R> {
    file: R,
    frame: Box<ruzstd::decoding::FrameDecoder>,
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
