//! What close relatives share beyond additive effects: dominance, a litter or a household.
//!
//! A sample's circle is its row of B, whose entries rise from 0 to 1 as kinship rises from 0.2 to 0.4.
//! The covariance S of two samples is the cosine between their circles. So it is 1 for full sibs,
//! however their kinship scatters, and it is a valid covariance in any pedigree.

use fearless_simd::{Level, dispatch, f32x16, prelude::*};

use super::kinship::Matrix;
use super::slab::Lanes;

/// The kinship from which two samples count as close, which half sibs exceed.
const CLOSE: f32 = 0.2;

pub struct Relatives {
    /// For each sample, the others in its circle and itself, each with its entry of B.
    circles: Vec<Vec<(u32, f32)>>,
    /// One over the length of each circle.
    scales: Vec<f32>,
}

impl Relatives {
    /// `None` unless many pairs of samples are close, and far fewer are as unlike. In a single cross
    /// both are common by chance, and there S would absorb the very interactions that are sought.
    pub fn of(matrix: &Matrix) -> Option<Self> {
        let circle = |(own, row): (u32, &[f32])| -> Vec<_> {
            let entry = |(other, &kinship): (u32, &f32)| {
                let share = if other == own { 1.0 } else { (kinship / CLOSE - 1.0).min(1.0) };
                (share > 0.0).then_some((other, share))
            };
            (0..).zip(row).filter_map(entry).collect()
        };
        let circles: Vec<_> = (0..).zip(matrix.rows()).map(circle).collect();
        let close: usize = circles.iter().map(|circle| circle.len() - 1).sum();
        let unlike = matrix.rows().flatten().filter(|&&kinship| kinship < -CLOSE).count();
        let scale = |circle: &Vec<(u32, f32)>| {
            1.0 / libm::sqrtf(circle.iter().map(|(_, share)| share * share).sum())
        };
        (close > 3 * unlike + circles.len() / 10)
            .then(|| Self { scales: circles.iter().map(scale).collect(), circles })
    }

    /// S · `vectors`.
    pub fn times(&self, vectors: &[Lanes]) -> Vec<Lanes> {
        self.scaled(&self.summed(&self.summed(&self.scaled(vectors))))
    }

    fn scaled(&self, rows: &[Lanes]) -> Vec<Lanes> {
        rows.iter()
            .zip(&self.scales)
            .map(|(row, scale)| Lanes(row.0.map(|value| value * scale)))
            .collect()
    }

    /// B · `rows`.
    fn summed(&self, rows: &[Lanes]) -> Vec<Lanes> {
        let mut sums = vec![Lanes::default(); rows.len()];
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
