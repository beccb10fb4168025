//! BGZF: gzip in independent blocks that state their sizes, so that all threads can inflate them.
//!
//! The threaded reader of noodles starts threads of its own, which a browser has not.

use std::io::{self, Read};

use flate2::{Decompress, FlushDecompress, Status};
use rayon::prelude::*;

use crate::slab::Slab;

pub const HEADER_BYTES: usize = 18;
const LARGEST_BLOCK: usize = 1 << 16;

/// The length of the block that starts with `header`, if one does.
pub fn block_length(header: &[u8]) -> Option<usize> {
    match *header.first_chunk::<HEADER_BYTES>()? {
        [0x1f, 0x8b, 8, 4, .., 6, 0, b'B', b'C', 2, 0, low, high] => {
            Some(usize::from(u16::from_le_bytes([low, high])) + 1)
        }
        _ => None,
    }
}

pub struct Bgzf<R> {
    file: R,
    compressed: Slab,
    /// An inflated block that did not fit the caller's buffer.
    spare: io::Cursor<Vec<u8>>,
    last_was_empty: bool,
}

impl<R: Read> Bgzf<R> {
    pub fn new(file: R) -> Self {
        let (compressed, spare) = Default::default();
        Self { file, compressed, spare, last_was_empty: false }
    }

    /// Inflates as many whole blocks as are at hand and fit.
    fn inflate_into(&mut self, mut out: &mut [u8]) -> io::Result<usize> {
        let (mut rest, mut blocks, room) = (self.compressed.unused(), Vec::new(), out.len());
        while let Some((block, size)) = first_block(rest)?
            && let Some(target) = out.split_off_mut(..size)
        {
            blocks.push((block, target));
            (rest, self.last_was_empty) = (&rest[block.len()..], size == 0);
        }
        let used = self.compressed.unused().len() - rest.len();
        let is_sound = blocks.into_par_iter().all(|(block, target)| {
            let end = Decompress::new_gzip(15).decompress(block, target, FlushDecompress::Finish);
            matches!(end, Ok(Status::StreamEnd))
        });
        self.compressed.consume(used);
        if is_sound { Ok(room - out.len()) } else { Err(damaged()) }
    }
}

/// The first block and its inflated size, if `bytes` hold all of it.
fn first_block(bytes: &[u8]) -> io::Result<Option<(&[u8], usize)>> {
    if bytes.len() < HEADER_BYTES {
        return Ok(None);
    }
    let length = block_length(bytes).ok_or_else(damaged)?;
    let Some(block) = bytes.get(..length) else { return Ok(None) };
    match block.last_chunk().map(|&size| u32::from_le_bytes(size) as usize) {
        Some(size @ ..=LARGEST_BLOCK) => Ok(Some((block, size))),
        _ => Err(damaged()),
    }
}

fn damaged() -> io::Error {
    io::Error::other("a compressed block is damaged; copy or download the file again")
}

impl<R: Read> Read for Bgzf<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let mut count = self.spare.read(out)?;
        while count == 0 && !out.is_empty() {
            if self.compressed.unused().len() < LARGEST_BLOCK.max(out.len() / 4) {
                self.compressed.read_more(&mut self.file, LARGEST_BLOCK.max(out.len() / 2))?;
            }
            count = match first_block(self.compressed.unused())? {
                Some((_, size)) if size <= out.len() => self.inflate_into(out)?,
                Some((_, size)) => {
                    let mut spare = vec![0; size];
                    self.inflate_into(&mut spare)?;
                    self.spare = io::Cursor::new(spare);
                    self.spare.read(out)?
                }
                // Only the closing empty block tells a whole file from one cut between blocks.
                None if self.last_was_empty && self.compressed.unused().is_empty() => break,
                None => return Err(io::Error::other("it is truncated; copy or download it again")),
            };
        }
        Ok(count)
    }
}
