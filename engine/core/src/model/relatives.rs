//! What close relatives share beyond additive effects: dominance, a litter or a household.
//!
//! A sample's circle is its row of B, whose entries rise from 0 to 1 as kinship rises from 0.2 to 0.4.
//! The covariance S of two samples is the cosine between their circles. So it is 1 for full sibs,
//! however their kinship scatters, and it is a valid covariance in any pedigree.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16};
use serde::{Deserialize, Serialize};

use super::kinship::{Kin, Markers, entries};
use super::slab::Lanes;
use crate::study::GenotypeSource;
use crate::work::Task;

/// The kinship from which two samples count as close, which half sibs exceed.
const CLOSE: f32 = 0.2;
/// A sample that is close to more than this many belongs to a population, not to a family.
const MAX_CIRCLE: usize = 1000;

/// The task of finding close and equally unlike pairs in some columns of a K too large to hold.
#[derive(Serialize, Deserialize)]
pub struct KinSearch {
    pub markers: Markers,
    pub columns: Range<usize>,
}

impl Task for KinSearch {
    const KIND: u8 = 12;
    type Output = Vec<Kin>;

    fn variants(&self) -> Vec<u32> {
        self.markers.ascending()
    }

    fn run(&self, source: &dyn GenotypeSource) -> Vec<Kin> {
        let Self { markers, columns } = self;
        let (panels, size) = (markers.columns(columns.clone(), source), markers.cohort.size());
        let mut found = vec![Vec::new(); columns.len()];
        entries(columns.clone(), size as usize, markers.variants.len(), &panels)
            .filter(|kin| kin.kinship.abs() > CLOSE && kin.samples[0] != kin.samples[1])
            .for_each(|kin| found[kin.samples[1] as usize - columns.start].push(kin));
        found.into_iter().filter(|column| column.len() <= MAX_CIRCLE).flatten().collect()
    }
}

/// Whether one sample in ten has a close relative, and far fewer pairs are as unlike. In a single
/// cross both are common by chance, and there S would absorb the very interactions that are sought.
///
/// The pairs are those among `seen` samples, drawn at random from `size`.
pub fn are_common(pairs: impl Iterator<Item = Kin>, seen: usize, size: usize) -> bool {
    let [close, unlike] = pairs.fold([0_u64; 2], |[close, unlike], Kin { kinship, .. }| {
        [close + u64::from(kinship > CLOSE), unlike + u64::from(kinship < -CLOSE)]
    });
    close > 3 * unlike + (seen as u64).pow(2) / (20 * size as u64)
}

pub struct Relatives {
    /// Each sample's circle: itself and its close relatives, each with its entry of B.
    circles: Vec<Vec<(u32, f32)>>,
    /// One over the length of each circle.
    scales: Vec<f32>,
}

impl Relatives {
    /// The close relatives among these pairs of `size` samples, if they [are common](are_common).
    pub fn among(pairs: impl Iterator<Item = Kin> + Clone, size: usize) -> Option<Self> {
        if !are_common(pairs.clone(), size, size) {
            return None;
        }
        let mut circles: Vec<_> = (0..size as u32).map(|own| vec![(own, 1.0)]).collect();
        for Kin { samples: [one, other], kinship } in pairs.filter(|kin| kin.kinship > CLOSE) {
            let share = (kinship / CLOSE - 1.0).min(1.0);
            circles[one as usize].push((other, share));
            circles[other as usize].push((one, share));
        }
        let squares = circles.iter().map(|circle| circle.iter().map(|(_, b)| b * b).sum());
        Some(Self { scales: squares.map(|sum| 1.0 / libm::sqrtf(sum)).collect(), circles })
    }

    /// S · `vectors`.
    pub fn times(&self, vectors: &[Lanes]) -> Vec<Lanes> {
        let scaled = |rows: &[Lanes]| -> Vec<_> {
            rows.iter().zip(&self.scales).map(|(row, &scale)| row.times(scale)).collect()
        };
        scaled(&self.summed(&self.summed(&scaled(vectors))))
    }

    /// B · `rows`.
    fn summed(&self, rows: &[Lanes]) -> Vec<Lanes> {
        let mut sums = Lanes::zeros(rows.len());
        dispatch!(Level::new(), simd => for (sum, circle) in sums.iter_mut().zip(&self.circles) {
            let mut total = f32x16::splat(simd, 0.0);
            for &(other, share) in circle {
                total += rows[other as usize].load(simd) * share;
            }
            sum.store(total);
        });
        sums
    }
}
