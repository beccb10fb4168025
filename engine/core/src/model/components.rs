//! Ancestry, as the leading principal components of some markers.

use crate::sort::Sort;
use std::ops::Range;

use nalgebra::DMatrix;
use serde::{Deserialize, Serialize};

use super::kinship::{Markers, from_lanes};
use super::slab::{LANES, Lanes};
use crate::study::GenotypeSource;

/// The most components that stand for ancestry.
const MAX_COMPONENTS: usize = 10;
/// The least correlation between a component's parts from the two halves of the genome, in ancestry.
/// In a cross the components are single chromosomes, whose interactions must not be explained away.
const MIN_CORRELATION: f64 = 0.3;

/// Each component is a weighted sum of the markers, so any markers' part can be taken out of it.
#[derive(Debug, Serialize, Deserialize)]
pub struct Components {
    /// The markers, in the order of the genome.
    pub markers: Markers,
    /// The components' weights, with a row for each marker.
    loadings: Vec<Lanes>,
    /// The components' values, with a row for each sample of the cohort.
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
        order.order_by(|&a, &b| solved.eigenvalues[b].total_cmp(&solved.eigenvalues[a]));
        let turned = |row: &Lanes| {
            Lanes::from_fn(|lane| {
                let weights = solved.eigenvectors.column(order[lane]);
                let terms = weights.iter().zip(row.0).map(|(weight, x)| weight * f64::from(x));
                terms.sum::<f64>() as f32
            })
        };
        let [first, second]: [Vec<_>; 2] = halves.map(|rows| rows.iter().map(turned).collect());
        let is_ancestry = |&lane: &usize| {
            let dot = |a: &[Lanes], b: &[Lanes]| -> f64 {
                a.iter().zip(b).map(|(a, b)| f64::from(a.0[lane]) * f64::from(b.0[lane])).sum()
            };
            dot(&first, &second)
                > MIN_CORRELATION * libm::sqrt(dot(&first, &first) * dot(&second, &second))
        };
        let kept = (0..MAX_COMPONENTS).filter(is_ancestry).collect();
        let values = first.iter().zip(&second).map(|(a, b)| a.plus(b)).collect();
        Self { markers, loadings: scores.iter().map(turned).collect(), values, kept }
    }

    pub fn is_empty(&self) -> bool {
        self.kept.is_empty()
    }

    /// The components, as columns.
    pub fn columns(&self) -> Vec<Vec<f64>> {
        self.kept_of(&self.values)
    }

    /// The components as columns, without some of the markers. A component that held much of a
    /// SNP's partner would stand in for the partner itself.
    pub fn without(&self, markers: Range<usize>, source: &dyn GenotypeSource) -> Vec<Vec<f64>> {
        let cohort = self.markers.cohort.clone();
        let part = Markers { cohort, variants: self.markers.variants[markers.clone()].to_vec() };
        let mut rest = part.times(&self.loadings[markers], source);
        for (rest, whole) in rest.iter_mut().zip(&self.values) {
            *rest = Lanes::from_fn(|lane| whole.0[lane] - rest.0[lane]);
        }
        self.kept_of(&rest)
    }

    fn kept_of(&self, rows: &[Lanes]) -> Vec<Vec<f64>> {
        self.kept.iter().map(|&lane| from_lanes(&self.markers.cohort, rows, lane)).collect()
    }
}
