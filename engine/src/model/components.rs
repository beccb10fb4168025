//! Ancestry, as the leading principal components of some markers.

use std::ops::Range;
use std::sync::Arc;

use nalgebra::DMatrix;
use serde::{Deserialize, Serialize};

use super::kinship::{Markers, from_lanes};
use super::slab::{LANES, Lanes};
use crate::study::{Cohort, GenotypeSource};

/// The number of components that stand for ancestry.
pub const COMPONENTS: usize = 10;

/// Each component is a weighted sum of the markers, so any markers' part can be taken out of it.
#[derive(Debug, Serialize, Deserialize)]
pub struct Components {
    /// In the order of the genome.
    pub markers: Markers,
    /// A row for each marker.
    loadings: Vec<Lanes>,
    /// A row for each sample of the cohort.
    values: Vec<Lanes>,
}

impl Components {
    /// `scores` is Zᵀ times orthonormal vectors that nearly span the components, and `images` is Z
    /// times that. The components are the directions within them that have the most variance.
    pub fn new(markers: Markers, scores: &[Lanes], images: &[Lanes]) -> Self {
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
        let [loadings, values] = [scores, images].map(|rows| rows.iter().map(turned).collect());
        Self { markers, loadings, values }
    }

    /// The components, as columns.
    pub fn columns(&self) -> Vec<Vec<f64>> {
        columns(&self.markers.cohort, &self.values)
    }

    /// The same without some of the markers. In a cross the components are mostly single
    /// chromosomes, and one that held a SNP's partner would stand in for the partner itself.
    pub fn without(&self, markers: Range<usize>, source: &dyn GenotypeSource) -> Vec<Vec<f64>> {
        let cohort = Arc::clone(&self.markers.cohort);
        let part = Markers { cohort, variants: self.markers.variants[markers.clone()].to_vec() };
        let mut rest = part.times(&self.loadings[markers], source);
        for (rest, whole) in rest.iter_mut().zip(&self.values) {
            rest.0 = std::array::from_fn(|lane| whole.0[lane] - rest.0[lane]);
        }
        columns(&part.cohort, &rest)
    }
}

fn columns(cohort: &Cohort, rows: &[Lanes]) -> Vec<Vec<f64>> {
    (0..COMPONENTS).map(|lane| from_lanes(cohort, rows, lane)).collect()
}
