//! A regression on a few indicators, from the size and the sum of each of their combinations.
//!
//! Annealing does millions of these, so nothing here allocates.

use super::formula::{Formula, MAX_LEAVES, MAX_TREES};
use crate::learn::predictors::Predictors;
use crate::learn::target::Target;
use crate::study::mask;

/// Each cell's size and sum. A cell's index has a bit for each tree that holds.
pub type TreeCells = [[f64; 2]; 1 << MAX_TREES];
/// The intercept, then each tree's coefficient.
pub type Coefficients = [f64; MAX_TREES + 1];

/// The cell of each sample in the study.
pub fn cell_of_each(formulas: &[Formula], predictors: Predictors) -> Vec<u8> {
    let mut cells = vec![0; predictors.features.samples];
    let mut stack = vec![vec![0; predictors.words()]; MAX_LEAVES];
    for (tree, formula) in formulas.iter().enumerate() {
        let planes: std::collections::BTreeMap<_, _> =
            formula.predictors().map(|one| (one, predictors.plane(one))).collect();
        formula.evaluate(|predictor| &planes[&predictor], &mut stack);
        for (at, cell) in cells.iter_mut().enumerate() {
            *cell |= u8::from(mask::has(&stack[0], at)) << tree;
        }
    }
    cells
}

pub fn cells_of(target: &Target, cell_of_each: &[u8]) -> TreeCells {
    let mut cells = TreeCells::default();
    for &sample in &target.members {
        let [size, sum] = &mut cells[usize::from(cell_of_each[sample as usize])];
        (*size, *sum) = (*size + 1.0, *sum + target.value(sample));
    }
    cells
}

fn has(cell: usize, term: usize) -> bool {
    term == 0 || cell >> (term - 1) & 1 == 1
}

pub fn predict(coefficients: &Coefficients, cell: usize, is_logistic: bool) -> f64 {
    let sum: f64 =
        (0..=MAX_TREES).filter(|&term| has(cell, term)).map(|term| coefficients[term]).sum();
    if is_logistic { 1.0 / (1.0 + libm::exp(-sum.clamp(-30.0, 30.0))) } else { sum }
}

/// Weighted least squares, and the sum of squares that the trees explain. A tree that adds nothing
/// to those before it gets 0.
fn solve(cells: &TreeCells, trees: usize) -> (Coefficients, f64) {
    let mut rows = [[0.0; MAX_TREES + 2]; MAX_TREES + 1];
    for (cell, [weight, sum]) in cells.iter().enumerate().take(1 << trees) {
        for row in (0..=trees).filter(|&row| has(cell, row)) {
            (0..=trees)
                .filter(|&column| has(cell, column))
                .for_each(|column| rows[row][column] += weight);
            rows[row][MAX_TREES + 1] += sum;
        }
    }
    let mut explained = 0.0;
    for at in 0..=trees {
        let (pivot, scale) = (rows[at], if rows[at][at] > 1e-9 { 1.0 / rows[at][at] } else { 0.0 });
        explained += if at > 0 { pivot[MAX_TREES + 1] * pivot[MAX_TREES + 1] * scale } else { 0.0 };
        rows = rows
            .map(|row| std::array::from_fn(|column| row[column] - row[at] * pivot[column] * scale));
        rows[at] = pivot.map(|entry| entry * scale);
    }
    (rows.map(|row| row[MAX_TREES + 1]), explained)
}

pub fn coefficients(cells: &TreeCells, trees: usize, is_logistic: bool) -> Coefficients {
    if !is_logistic {
        return solve(cells, trees).0;
    }
    let mut coefficients = Coefficients::default();
    for _ in 0..15 {
        let working = std::array::from_fn(|cell| {
            let [size, cases] = cells[cell];
            let chance = if size > 0.0 { predict(&coefficients, cell, true) } else { 0.0 };
            [size * chance * (1.0 - chance), cases - size * chance]
        });
        let (steps, _) = solve(&working, trees);
        coefficients =
            std::array::from_fn(|term| coefficients[term] + steps[term].clamp(-3.0, 3.0));
        if steps.iter().all(|step| step.abs() < 1e-5) {
            break;
        }
    }
    coefficients
}

#[inline]
pub fn explained_squares(cells: &TreeCells, trees: usize) -> f64 {
    if trees > 1 {
        return solve(cells, trees).1;
    }
    let [[no, no_sum], [yes, yes_sum], ..] = *cells;
    let excess = yes_sum * no - no_sum * yes;
    if no * yes > 0.0 { excess * excess / (no * yes * (no + yes)) } else { 0.0 }
}

/// Twice the log-likelihood of the best logistic model.
pub fn twice_log_likelihood(cells: &TreeCells, trees: usize) -> f64 {
    let fitted = (trees > 1).then(|| coefficients(cells, trees, true));
    let of_cell = |(cell, &[size, cases]): (usize, &[f64; 2])| {
        let chance = fitted.map_or(cases / size, |fitted| predict(&fitted, cell, true));
        let term = |count: f64, chance| if count > 0.0 { count * libm::log(chance) } else { 0.0 };
        term(cases, chance) + term(size - cases, 1.0 - chance)
    };
    2.0 * cells.iter().enumerate().take(1 << trees).map(of_cell).sum::<f64>()
}
