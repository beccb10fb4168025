//! Products with the kinship matrix K = ZZᵀ/M, as units of work.
//!
//! Z has a row for each sample of a cohort and a column for each of M markers, whose allele counts
//! are scaled to mean 0 and variance 1. A missing call is 0. Sixteen vectors are multiplied at once.

use std::ops::Range;
use std::sync::Arc;

use fearless_simd::{Level, dispatch};
use serde::{Deserialize, Serialize};

use super::slab::{self, LANES, Lanes, Lookups, MarkerSlab, ROWS, SLAB};
use crate::study::{Cohort, GenotypeSource, distinct};
use crate::work::{Merge, Task};

/// Some of the columns of Z.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Markers {
    pub cohort: Arc<Cohort>,
    pub variants: Vec<u32>,
}

impl Markers {
    /// Visits each run of markers, with the place of its first.
    fn for_each_slab(&self, source: &dyn GenotypeSource, mut visit: impl FnMut(usize, MarkerSlab)) {
        let cohort = &*self.cohort;
        let mask: Vec<_> = (0..cohort.words()).map(|word| cohort.members(word)).collect();
        let members: Vec<_> = cohort.samples().collect();
        let mut codes = vec![0; members.last().map_or(0, |last| last + 1)];
        for (first, variants) in (0..).step_by(SLAB).zip(self.variants.chunks(SLAB)) {
            let calls: Vec<_> = variants.iter().map(|&variant| source.calls(variant)).collect();
            let mut values = [[0.0; 3]; SLAB];
            for (values, calls) in values.iter_mut().zip(&calls) {
                let [none, one, two, _] = calls.count_codes(&mask).map(f64::from);
                let mean = (one + 2.0 * two) / (none + one + two);
                let variance = (one + 4.0 * two - mean * (one + 2.0 * two)) / members.len() as f64;
                if variance > 1e-12 {
                    *values = [0.0, 1.0, 2.0].map(|x| ((x - mean) / libm::sqrt(variance)) as f32);
                }
            }
            slab::transpose(&calls, &mut codes);
            if members.len() < codes.len() {
                members.iter().enumerate().for_each(|(row, &sample)| codes[row] = codes[sample]);
            }
            visit(first, MarkerSlab { codes: &codes[..members.len()], values: &values });
        }
    }

    /// Z · `loadings`, which have a row for each marker.
    pub fn times(&self, loadings: &[Lanes], source: &dyn GenotypeSource) -> Vec<Lanes> {
        let (mut sums, mut tables) = (self.zeros(), Lookups::default());
        self.for_each_slab(source, |first, slab| {
            let factors = std::array::from_fn(|at| loadings.get(first + at).copied().unwrap_or_default());
            dispatch!(Level::new(), simd => slab.add_product(simd, &factors, &mut tables, &mut sums));
        });
        sums
    }

    /// These columns of ZZᵀ, sixteen at a time and from the diagonal down.
    pub fn columns(&self, columns: Range<usize>, source: &dyn GenotypeSource) -> Vec<Lanes> {
        let (size, mut tables) = (self.cohort.size() as usize, Lookups::default());
        let firsts = columns.step_by(LANES);
        let mut rows = Lanes::zeros(firsts.clone().map(|first| size - first).sum());
        self.for_each_slab(source, |_, slab| {
            let mut rest = &mut rows[..];
            dispatch!(Level::new(), simd => for first in firsts.clone() {
                let panel = rest.split_off_mut(..size - first).expect("each panel has its rows");
                slab.add_product(simd, &slab.columns(first), &mut tables, panel);
            });
        });
        rows
    }

    fn zeros(&self) -> Vec<Lanes> {
        Lanes::zeros(self.cohort.size() as usize)
    }

    pub(super) fn ascending(&self) -> Vec<u32> {
        distinct(self.variants.iter().copied())
    }
}

/// The task of finding some markers' part of ZZᵀ · `vectors`.
#[derive(Serialize, Deserialize)]
pub struct Product {
    pub markers: Markers,
    pub vectors: Arc<Vec<Lanes>>,
}

/// The sum of the outputs of [`Product`] tasks.
#[derive(Default, Serialize, Deserialize)]
pub struct Summed(pub Vec<Lanes>);

impl Merge for Summed {
    fn merge(&mut self, more: Self) {
        self.0.iter_mut().zip(more.0).for_each(|(row, more)| *row = row.plus(&more));
    }
}

impl Task for Product {
    const KIND: u8 = 8;
    type Output = Summed;

    fn variants(&self) -> Vec<u32> {
        self.markers.ascending()
    }

    fn run(&self, source: &dyn GenotypeSource) -> Summed {
        let (mut sums, mut tables) = (self.markers.zeros(), Lookups::default());
        self.markers
            .for_each_slab(source, |_, slab| slab.add_gram(&self.vectors, &mut tables, &mut sums));
        Summed(sums)
    }
}

/// The task of finding some rows of a result, which the rows of the next unit follow.
#[derive(Serialize, Deserialize)]
pub enum KinshipRows {
    /// Zᵀ · `vectors`: a row for each marker.
    Scores { markers: Markers, vectors: Arc<Vec<Lanes>> },
    /// What [`Markers::columns`] gives.
    Columns { markers: Markers, columns: Range<usize> },
    /// These rows of K · `vectors`.
    MatrixProduct { matrix: Arc<KinshipMatrix>, rows: Range<usize>, vectors: Arc<Vec<Lanes>> },
}

impl Task for KinshipRows {
    const KIND: u8 = 9;
    type Output = Vec<Lanes>;

    fn variants(&self) -> Vec<u32> {
        match self {
            Self::Scores { markers, .. } | Self::Columns { markers, .. } => markers.ascending(),
            Self::MatrixProduct { .. } => Vec::new(),
        }
    }

    fn run(&self, source: &dyn GenotypeSource) -> Vec<Lanes> {
        match self {
            Self::Scores { markers, vectors } => {
                let (mut scores, mut tables) = (Vec::new(), Lookups::default());
                markers.for_each_slab(source, |_, slab| {
                    scores.extend(dispatch!(Level::new(), simd => slab.transposed_product(simd, vectors, &mut tables)));
                });
                scores.truncate(markers.variants.len());
                scores
            }
            Self::Columns { markers, columns } => markers.columns(columns.clone(), source),
            Self::MatrixProduct { matrix, rows, vectors } => {
                let (mut product, size) = (Lanes::zeros(rows.len()), matrix.size);
                let values = matrix.values[rows.start * size..rows.end * size].chunks(ROWS * size);
                for (product, rows) in product.chunks_mut(ROWS).zip(values) {
                    slab::multiply_rows(rows, vectors, product);
                }
                product
            }
        }
    }

    fn is_light(&self) -> bool {
        matches!(self, Self::MatrixProduct { .. })
    }
}

/// The whole of K, row by row.
#[derive(Debug, Serialize, Deserialize)]
pub struct KinshipMatrix {
    size: usize,
    values: Vec<f32>,
}

impl KinshipMatrix {
    /// Builds the matrix from what [`KinshipRows::Columns`] gave for all columns.
    pub fn new(size: usize, markers: usize, panels: Vec<Lanes>) -> Self {
        let mut values = vec![0.0; size * size];
        for Kin { samples, kinship } in entries(0..size, size, markers, &panels) {
            let [row, column] = samples.map(|sample| sample as usize);
            (values[row * size + column], values[column * size + row]) = (kinship, kinship);
        }
        Self { size, values }
    }

    /// Each pair of different samples, once.
    pub fn pairs(&self) -> impl Iterator<Item = Kin> + Clone {
        (0..).zip(self.values.chunks(self.size)).flat_map(|(row, values)| {
            let entry = move |(column, &kinship)| Kin { samples: [row, column], kinship };
            (0..row).zip(values).map(entry)
        })
    }
}

/// An entry of K: the places of two samples in their cohort, the later first, and their kinship.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Kin {
    pub samples: [u32; 2],
    pub kinship: f32,
}

/// The entries of K in what [`Markers::columns`] gave for so many samples and markers.
pub fn entries(
    columns: Range<usize>,
    size: usize,
    markers: usize,
    panels: &[Lanes],
) -> impl Iterator<Item = Kin> {
    let (size, markers) = (size as u32, markers as f32);
    let firsts = (columns.start as u32..columns.end as u32).step_by(LANES);
    let places = firsts.flat_map(move |first| (first..size).map(move |row| (first, row)));
    places.zip(panels).flat_map(move |((first, row), sums)| {
        let entry = move |(column, sum)| Kin { samples: [row, column], kinship: sum / markers };
        (first..=row).zip(sums.0).map(entry)
    })
}

/// Up to sixteen vectors over all samples, as a row for each sample of the cohort.
pub fn to_lanes(cohort: &Cohort, vectors: impl IntoIterator<Item = Vec<f64>>) -> Vec<Lanes> {
    let mut rows = Lanes::zeros(cohort.size() as usize);
    for (lane, vector) in vectors.into_iter().enumerate() {
        cohort.samples().zip(&mut rows).for_each(|(at, row)| row.0[lane] = vector[at] as f32);
    }
    rows
}

/// One of the sixteen vectors in rows that [`to_lanes`] made.
pub fn from_lanes(cohort: &Cohort, rows: &[Lanes], lane: usize) -> Vec<f64> {
    let mut vector = cohort.zeros();
    cohort.samples().zip(rows).for_each(|(sample, row)| vector[sample] = row.0[lane].into());
    vector
}
