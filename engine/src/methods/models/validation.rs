//! Choosing a model's size by cross-validation.

use super::ValidationPoint;
use super::search::ModelSearch;

/// The validation curve and the chosen size, from each fold's loss at each size.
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

/// Each size's mean loss with the standard error of its difference from the least loss, and the
/// first size that is within one standard error of the least.
pub fn one_standard_error(by_fold: &[Vec<f64>]) -> (Vec<[f64; 2]>, usize) {
    let (folds, sizes) = (by_fold.len() as f64, 0..by_fold[0].len());
    let mean = |size: usize| by_fold.iter().map(|losses| losses[size]).sum::<f64>() / folds;
    let best = sizes.clone().min_by(|&a, &b| mean(a).total_cmp(&mean(b))).unwrap_or(0);
    let point = |size: usize| {
        let deviations =
            by_fold.iter().map(|losses| losses[size] - losses[best] - (mean(size) - mean(best)));
        let squares: f64 = deviations.map(|one| one * one).sum();
        [mean(size), libm::sqrt(squares / (folds - 1.0) / folds)]
    };
    let points: Vec<_> = sizes.map(point).collect();
    let chosen =
        points.iter().position(|[loss, error]| *loss <= points[best][0] + error).unwrap_or(best);
    (points, chosen)
}
