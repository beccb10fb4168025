//! A .pgen's header: where each record is, and of which kind.

use std::io::{self, BufReader, Read};

use interloci_core::{Error, Result};

use crate::reader::{Reader, Tracked};

const BLOCK: usize = 1 << 16;

pub struct Index {
    pub samples: usize,
    pub kinds: Vec<u8>,
    /// Where each record starts, and last where they end.
    pub offsets: Vec<u64>,
}

impl Index {
    /// Reads the header. `sizes` are the numbers of variants and samples in the other two files.
    pub fn read(
        reader: &Reader,
        names: [&str; 3],
        file: &mut Tracked,
        sizes: [usize; 2],
    ) -> Result<Self> {
        let (pgen, length) = (names[0], file.length);
        let mut start = [0; 3];
        let Ok([0x6c, 0x1b, mode]) = file.read_exact(&mut start).map(|()| start) else {
            let cause = "this is not a .pgen file: it does not start with the bytes 6c 1b";
            return Err(Error::format(pgen, cause));
        };
        let index = match mode {
            2..=4 | 0x10 | 0x11 => Self::parse(names, mode, file, sizes)?,
            0x20 | 0x21 => {
                let pgi = &*format!("{pgen}.pgi");
                let mut file = reader.open(pgi)?;
                file.read_exact(&mut start).map_err(Error::read(pgi))?;
                Self::parse([pgi, names[1], names[2]], 0x10, &mut file, sizes)?
            }
            _ => {
                let cause = format!(
                    "its storage mode {mode:#04x} is not in the specification; rewrite it with `plink2 --make-pgen`"
                );
                return Err(Error::format(pgen, cause));
            }
        };
        let end = index.offsets[sizes[0]];
        let cause =
            || format!("the file has {length} bytes, but its header needs {end}: it is truncated");
        if end <= length { Ok(index) } else { Err(Error::format(pgen, cause())) }
    }

    fn parse(names: [&str; 3], mode: u8, file: &mut Tracked, sizes: [usize; 2]) -> Result<Self> {
        let [pgen, pvar, psam] = names;
        let mut header = HeaderReader(BufReader::new(file));
        let damaged = |_| Error::format(pgen, "its header is truncated or damaged");
        for (listed, noun, list) in [(sizes[0], "variants", pvar), (sizes[1], "samples", psam)] {
            let stated = header.numbers(1, 4).map_err(damaged)?[0];
            if stated != listed as u64 {
                let cause = format!(
                    "it has {stated} {noun}, but {list} lists {listed}, so they do not belong together"
                );
                return Err(Error::format(pgen, cause));
            }
        }
        header.body(mode, sizes).map_err(damaged)
    }

    /// The base of an LD-compressed record, or else the record itself.
    pub fn base_of(&self, at: usize) -> usize {
        self.kinds[..=at].iter().rposition(|kind| kind & 6 != 2).unwrap_or(at)
    }
}

struct HeaderReader<R>(R);

impl<R: Read> HeaderReader<R> {
    fn numbers(&mut self, count: usize, width: usize) -> io::Result<Vec<u64>> {
        let mut bytes = vec![0; count * width];
        self.0.read_exact(&mut bytes)?;
        Ok(bytes.chunks(width.max(1)).map(super::record::little_endian).collect())
    }

    fn body(&mut self, mode: u8, [variants, samples]: [usize; 2]) -> io::Result<Index> {
        let layout = self.numbers(1, 1)?[0] as usize;
        let flag_bytes = |count: usize| if layout >> 6 == 3 { count.div_ceil(8) } else { 0 };
        if mode < 0x10 {
            let dosages = 2 * u64::from(mode - 2) * samples as u64;
            let (start, length) =
                (12 + flag_bytes(variants) as u64, samples.div_ceil(4) as u64 + dosages);
            let offsets = (0..=variants as u64).map(|at| start + at * length).collect();
            return Ok(Index { samples, kinds: vec![0; variants], offsets });
        }
        let starts = self.numbers(variants.div_ceil(BLOCK), 8)?;
        let mut index = Index { samples, kinds: Vec::new(), offsets: vec![starts[0]] };
        for (block, start) in starts.into_iter().enumerate() {
            let count = BLOCK.min(variants - block * BLOCK);
            if layout & 8 != 0 || start != index.offsets[block * BLOCK] || start > 1 << 60 {
                return Err(io::ErrorKind::InvalidData.into());
            }
            if layout & 4 == 0 {
                let pairs = self.numbers(count.div_ceil(2), 1)?.into_iter();
                let kinds = pairs.flat_map(|pair| [pair as u8 & 15, pair as u8 >> 4]);
                index.kinds.extend(kinds.take(count));
            } else {
                index.kinds.extend(self.numbers(count, 1)?.into_iter().map(|kind| kind as u8));
            }
            let mut end = start;
            for length in self.numbers(count, (layout & 3) + 1)? {
                end += length;
                index.offsets.push(end);
            }
            // The .pvar says as much as the allele counts, and the REF flags do not matter.
            self.numbers(count * (layout >> 4 & 3) + flag_bytes(count), 1)?;
        }
        Ok(index)
    }
}
