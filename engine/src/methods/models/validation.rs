//! Choosing a model's size by cross-validation.

use super::ValidationPoint;
use crate::methods::models::search::ModelSearch;

/// From the losses of each fold at each size, which has so many `leaves`: the curve, and the size
/// that is chosen.
pub(super) fn points(
    search: &ModelSearch,
    by_fold: &[Vec<f64>],
    leaves: impl Fn(usize) -> usize,
) -> (Vec<ValidationPoint>, usize) {
    let (points, chosen) = one_standard_error(by_fold);
    let per_sample = by_fold.len() as f64 / search.target.members.len() as f64;
    let point = |(at, [loss, se]): (usize, [f64; 2])| ValidationPoint {
        leaves: leaves(at) as u32,
        loss: loss * per_sample,
        se: se * per_sample,
        chosen: at == chosen,
    };
    (points.into_iter().enumerate().map(point).collect(), chosen)
}

/// From the losses of each fold at each size, the mean losses with the standard errors of their
/// differences from the least; and the first size that is within one of those of the least.
pub fn one_standard_error(by_fold: &[Vec<f64>]) -> (Vec<[f64; 2]>, usize) {
    let (folds, sizes) = (by_fold.len() as f64, 0..by_fold[0].len());
    let mean = |size: usize| by_fold.iter().map(|losses| losses[size]).sum::<f64>() / folds;
    let best = sizes.clone().min_by(|&a, &b| mean(a).total_cmp(&mean(b))).unwrap_or(0);
    let point = |size: usize| {
        let deviations =
            by_fold.iter().map(|losses| losses[size] - losses[best] - (mean(size) - mean(best)));
        [
            mean(size),
            libm::sqrt(deviations.map(|one| one * one).sum::<f64>() / (folds - 1.0) / folds),
        ]
    };
    let points: Vec<_> = sizes.map(point).collect();
    let chosen =
        points.iter().position(|[loss, error]| *loss <= points[best][0] + error).unwrap_or(best);
    (points, chosen)
}
