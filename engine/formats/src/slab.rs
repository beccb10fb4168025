//! A stream in slabs of whole records, each parsed while the next is read.

use std::io::{self, Read};

use interloci_core::{Error, Result};

/// A slab's bytes per thread: few enough to stay in cache between reading and parsing.
const SLAB_BYTES: usize = 1 << 19;

/// The limit to which slabs grow so that every thread gets some long records.
const WIDEST_SLAB: usize = 1 << 26;

/// Bytes that have been read and not yet used.
#[derive(Default)]
pub struct Slab {
    /// The buffer, which keeps its length between uses since growing it would zero it again.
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
        let (processed, read) = beside(|| process(records), || next.read_more(source, size));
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

/// Does `work` on rayon's threads while this thread does `io`, as a file cannot leave its thread.
pub fn beside<T: Send, U>(work: impl FnOnce() -> T + Send, io: impl FnOnce() -> U) -> (T, U) {
    let mut worked = None;
    let done = rayon::in_place_scope(|scope| {
        scope.spawn(|_| worked = Some(work()));
        io()
    });
    (worked.expect("a scope waits for its work"), done)
}

/// Works on one buffer while the next is read. `read` fills a buffer, and says what it holds.
pub fn double_buffered<B: Default + Sync, T: Send>(
    mut read: impl FnMut(&mut B) -> Result<Option<T>>,
    mut work: impl FnMut(T, &B) -> Result<()> + Send,
) -> Result<()> {
    let (mut buffer, mut next) = (B::default(), B::default());
    let mut held = read(&mut buffer)?;
    while let Some(content) = held {
        let (worked, following) = beside(|| work(content, &buffer), || read(&mut next));
        held = worked.and(following)?;
        std::mem::swap(&mut buffer, &mut next);
    }
    Ok(())
}
