//! Ancestry, as the leading principal components of some markers.

use std::ops::Range;
use std::sync::Arc;

use nalgebra::DMatrix;
use serde::{Deserialize, Serialize};

use super::kinship::{Markers, Summed, from_lanes};
use super::slab::{LANES, Lanes};
use crate::study::GenotypeSource;
use crate::work::Merge;

/// The most components that stand for ancestry.
const MAX_COMPONENTS: usize = 10;
/// A component stands for ancestry if its parts from the two halves of the genome correlate so well.
/// In a cross the components are single chromosomes, whose interactions must not be explained away.
const MIN_CORRELATION: f64 = 0.3;

/// Each component is a weighted sum of the markers, so any markers' part can be taken out of it.
#[derive(Debug, Serialize, Deserialize)]
pub struct Components {
    /// In the order of the genome.
    pub markers: Markers,
    /// A row for each marker.
    loadings: Vec<Lanes>,
    /// A row for each sample of the cohort.
    values: Vec<Lanes>,
    /// The lanes that stand for ancestry.
    kept: Vec<usize>,
}

impl Components {
    /// `scores` is Zᵀ times orthonormal vectors that nearly span the components, and `halves` are the
    /// two halves of Z times that. The components are the directions within them that have the most variance.
    pub fn new(markers: Markers, scores: &[Lanes], halves: [&[Lanes]; 2]) -> Self {
        let entry =
            |a: usize, b: usize| scores.iter().map(|row| f64::from(row.0[a] * row.0[b])).sum();
        let solved = DMatrix::<f64>::from_fn(LANES, LANES, entry).symmetric_eigen();
        let mut order: Vec<_> = (0..LANES).collect();
        order.sort_by(|&a, &b| solved.eigenvalues[b].total_cmp(&solved.eigenvalues[a]));
        let turned = |row: &Lanes| {
            Lanes(std::array::from_fn(|lane| {
                let weights = solved.eigenvectors.column(order[lane]);
                weights
                    .iter()
                    .zip(row.0)
                    .map(|(weight, value)| weight * f64::from(value))
                    .sum::<f64>() as f32
            }))
        };
        let [loadings, first, second]: [Vec<_>; 3] =
            [scores, halves[0], halves[1]].map(|rows| rows.iter().map(turned).collect());
        let is_ancestry = |&lane: &usize| {
            let dot = |a: &[Lanes], b: &[Lanes]| {
                a.iter()
                    .zip(b)
                    .map(|(a, b)| f64::from(a.0[lane]) * f64::from(b.0[lane]))
                    .sum::<f64>()
            };
            dot(&first, &second)
                > MIN_CORRELATION * libm::sqrt(dot(&first, &first) * dot(&second, &second))
        };
        let (kept, mut values) = ((0..MAX_COMPONENTS).filter(is_ancestry).collect(), Summed(first));
        values.merge(Summed(second));
        Self { markers, loadings, values: values.0, kept }
    }

    pub fn is_empty(&self) -> bool {
        self.kept.is_empty()
    }

    /// The components, as columns.
    pub fn columns(&self) -> Vec<Vec<f64>> {
        self.kept_of(&self.values)
    }

    /// The same without some of the markers. A component that held much of a SNP's partner would
    /// stand in for the partner itself.
    pub fn without(&self, markers: Range<usize>, source: &dyn GenotypeSource) -> Vec<Vec<f64>> {
        let cohort = Arc::clone(&self.markers.cohort);
        let part = Markers { cohort, variants: self.markers.variants[markers.clone()].to_vec() };
        let mut rest = part.times(&self.loadings[markers], source);
        for (rest, whole) in rest.iter_mut().zip(&self.values) {
            rest.0 = std::array::from_fn(|lane| whole.0[lane] - rest.0[lane]);
        }
        self.kept_of(&rest)
    }

    fn kept_of(&self, rows: &[Lanes]) -> Vec<Vec<f64>> {
        self.kept.iter().map(|&lane| from_lanes(&self.markers.cohort, rows, lane)).collect()
    }
}
