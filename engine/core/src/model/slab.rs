//! Products with Z, the matrix of standardised genotypes, by tables in place of multiplications.
//!
//! A byte holds a sample's calls at four variants. So those variants' share of a product has 256
//! possible values, which are tabled once and then looked up for every sample. Sixteen columns go
//! at a time. Sums are in a fixed order and nothing is fused, so every platform gets the same bits.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16};
use serde::{Deserialize, Serialize};

use crate::study::{Calls, transpose_square};

pub const LANES: usize = 16;
/// The variants whose calls fill a sample's word.
pub const SLAB: usize = 32;
/// A table's entries, and a few more so that the common ones of all tables spread over the cache.
const TABLE: usize = 256 + 5;

/// One row of sixteen columns.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[repr(align(64))]
pub struct Lanes(pub [f32; LANES]);

impl Lanes {
    #[inline]
    pub fn from_fn(value: impl FnMut(usize) -> f32) -> Self {
        Self(std::array::from_fn(value))
    }

    pub fn zeros(rows: usize) -> Vec<Self> {
        vec![Self::default(); rows]
    }

    #[inline]
    pub fn plus(&self, other: &Self) -> Self {
        Self::from_fn(|lane| self.0[lane] + other.0[lane])
    }

    #[inline]
    pub fn times(&self, factor: f32) -> Self {
        Self(self.0.map(|value| value * factor))
    }

    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> f32x16<S> {
        f32x16::from_slice(simd, &self.0)
    }

    #[inline(always)]
    pub fn store<S: Simd>(&mut self, value: f32x16<S>) {
        value.store_slice(&mut self.0);
    }
}

/// Room for one slab's tables.
pub struct Lookups(Box<[[Lanes; TABLE]; 8]>);

impl Default for Lookups {
    fn default() -> Self {
        Self(vec![[Lanes::default(); TABLE]; 8].try_into().expect("it has eight"))
    }
}

/// Up to [`SLAB`] variants: each sample's codes, and the values that each variant's codes stand for.
#[derive(Clone, Copy)]
pub struct MarkerSlab<'a> {
    pub codes: &'a [u64],
    pub values: &'a [[f32; 3]; SLAB],
}

/// A bit for each of a word's calls that is missing.
#[inline(always)]
pub fn missing_in(codes: u64) -> u64 {
    codes & codes >> 1 & 0x5555_5555_5555_5555
}

/// Turns the calls of up to [`SLAB`] variants into a word of codes for each sample.
pub fn transpose(calls: &[Calls], codes: &mut [u64]) {
    dispatch!(Level::new(), _ => for (word, codes) in codes.chunks_mut(64).enumerate() {
        let mut square = [0; 64];
        for (rows, calls) in square.as_chunks_mut().0.iter_mut().zip(calls) {
            *rows = [calls.low[word], calls.high[word]];
        }
        transpose_square(&mut square);
        codes.copy_from_slice(&square[..codes.len()]);
    });
}

/// The rows of a dense matrix that [`multiply_rows`] takes at once.
pub const ROWS: usize = 8;

/// Multiplies `columns` by up to [`ROWS`] rows, which lie one after another. The rows share each
/// load, and no sum waits for the one before it.
pub fn multiply_rows(rows: &[f32], columns: &[Lanes], product: &mut [Lanes]) {
    let rows: [_; ROWS] =
        std::array::from_fn(|row| &rows[row % product.len() * columns.len()..][..columns.len()]);
    dispatch!(Level::new(), simd => {
        let mut sums = [f32x16::splat(simd, 0.0); ROWS];
        for (at, column) in columns.iter().enumerate() {
            let column = column.load(simd);
            for row in 0..ROWS {
                sums[row] += column * rows[row][at];
            }
        }
        for (product, sum) in product.iter_mut().zip(sums) {
            product.store(sum);
        }
    });
}

impl MarkerSlab<'_> {
    /// Z itself, for up to sixteen samples: a row for each variant.
    #[inline(always)]
    pub fn columns(self, first_sample: usize) -> [Lanes; SLAB] {
        let mut halves = [[u32::MAX; LANES]; 2];
        for (lane, &codes) in self.codes[first_sample..].iter().take(LANES).enumerate() {
            (halves[0][lane], halves[1][lane]) = (codes as u32, (codes >> 32) as u32);
        }
        let mut rows = [Lanes::default(); SLAB];
        for (at, (row, &[none, one, two])) in rows.iter_mut().zip(self.values).enumerate() {
            for (value, codes) in row.0.iter_mut().zip(halves[at / 16]) {
                let code = codes >> (at % 16 * 2) & 3;
                let (even, odd) =
                    (if code == 0 { none } else { two }, if code == 1 { one } else { 0.0 });
                *value = if code & 1 == 0 { even } else { odd };
            }
        }
        rows
    }

    /// Adds to each sample's sum of Z².
    pub fn add_squares(self, sums: &mut [f64]) {
        let mut tables = [[0.0; 256]; 8];
        for (table, values) in tables.iter_mut().zip(self.values.chunks(4)) {
            for (byte, entry) in table.iter_mut().enumerate() {
                let value = |at: usize| *values[at].get(byte >> (2 * at) & 3).unwrap_or(&0.0);
                *entry = (0..4).map(|at| value(at) * value(at)).sum::<f32>();
            }
        }
        for (sum, codes) in sums.iter_mut().zip(self.codes) {
            let bytes = tables.iter().zip(codes.to_le_bytes());
            *sum += f64::from(bytes.map(|(table, byte)| table[usize::from(byte)]).sum::<f32>());
        }
    }

    /// Adds ZZᵀ · `columns` to `sums`.
    pub fn add_gram(self, columns: &[Lanes], tables: &mut Lookups, sums: &mut [Lanes]) {
        dispatch!(Level::new(), simd => {
            let factors = self.transposed_product(simd, columns, tables);
            self.add_product(simd, &factors, tables, sums);
        });
    }

    /// Adds Z · `factors` to `sums`, whose rows are the last of the samples.
    #[inline(always)]
    pub fn add_product<S: Simd>(
        self,
        simd: S,
        factors: &[Lanes; SLAB],
        tables: &mut Lookups,
        sums: &mut [Lanes],
    ) {
        let codes = &self.codes[self.codes.len() - sums.len()..];
        let zero = f32x16::splat(simd, 0.0);
        let lacking = codes.iter().fold(0, |all, &codes| all | missing_in(codes));
        for (group, table) in tables.0.iter_mut().enumerate() {
            let mut halves = [[zero; 16]; 2];
            for (half, at) in halves.iter_mut().zip([4 * group, 4 * group + 2]) {
                let (first, second) = (factors[at].load(simd), factors[at + 1].load(simd));
                let ([a, b, c], [d, e, f]) = (self.values[at], self.values[at + 1]);
                let first = [first * a, first * b, first * c, zero];
                let second = [second * d, second * e, second * f, zero];
                for (nibble, entry) in half.iter_mut().enumerate() {
                    *entry = first[nibble & 3] + second[nibble >> 2];
                }
            }
            if (lacking >> (8 * group)) as u8 == 0 {
                const CALLED: [usize; 9] = [0, 1, 2, 4, 5, 6, 8, 9, 10];
                for high in CALLED {
                    for low in CALLED {
                        table[16 * high + low].store(halves[0][low] + halves[1][high]);
                    }
                }
            } else {
                for high in 0..16 {
                    for low in 0..16 {
                        table[16 * high + low].store(halves[0][low] + halves[1][high]);
                    }
                }
            }
        }
        let tables = &*tables.0;
        for (sum, &codes) in sums.iter_mut().zip(codes) {
            let entry = |group: usize| &tables[group][usize::from((codes >> (8 * group)) as u8)];
            let (mut first, mut second) = (sum.load(simd), entry(0).load(simd));
            for group in 1..8 {
                (first, second) = (second, first + entry(group).load(simd));
            }
            sum.store(first + second);
        }
    }

    /// Zᵀ · `columns`: each sample's row goes to the entries of its bytes, which are then weighed.
    #[inline(always)]
    pub fn transposed_product<S: Simd>(
        self,
        simd: S,
        columns: &[Lanes],
        tables: &mut Lookups,
    ) -> [Lanes; SLAB] {
        tables.0.as_flattened_mut().fill(Lanes::default());
        for (row, &codes) in columns.iter().zip(self.codes) {
            let row = row.load(simd);
            for (group, table) in tables.0.iter_mut().enumerate() {
                let entry = &mut table[usize::from((codes >> (8 * group)) as u8)];
                entry.store(entry.load(simd) + row);
            }
        }
        let mut product = [Lanes::default(); SLAB];
        for (group, table) in tables.0.iter().enumerate() {
            let mut halves = [[f32x16::splat(simd, 0.0); 16]; 2];
            for high in 0..16 {
                for low in 0..16 {
                    let entry = table[16 * high + low].load(simd);
                    halves[0][low] += entry;
                    halves[1][high] += entry;
                }
            }
            for at in 0..4 {
                let (half, [own, other]) = (&halves[at / 2], [[1, 4], [4, 1]][at % 2]);
                let mut sum = f32x16::splat(simd, 0.0);
                for (code, &value) in self.values[4 * group + at].iter().enumerate() {
                    let part = |step: usize| half[own * code + step * other];
                    sum += ((part(0) + part(1)) + (part(2) + part(3))) * value;
                }
                product[4 * group + at].store(sum);
            }
        }
        product
    }
}
