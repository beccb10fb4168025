//! The test of a pair against two genotypic main effects on the logit scale (BOOST).

use super::{Cell, Statistic, Table, Test};

/// Tests whether two main effects leave anything unexplained.
///
/// There are 4 degrees of freedom, halved for each SNP that lacks a genotype, as in PLINK.
pub fn interaction(table: &Table, statistic: Statistic) -> Test {
    let free = |margin: [Cell; 3]| margin.iter().filter(|&&cell| cell != [0, 0]).count().max(1) - 1;
    let df = table.margins().map(free).iter().product::<usize>() as u8;
    if df == 0 || table.sizes().contains(&0) {
        return Test::default();
    }
    let table = informative(table);
    let (odds, mut pearson, mut deviance) = (fit_main_effects(&table), 0.0, 0.0);
    let cells = table.cells().into_iter().zip(odds.as_flattened());
    for (cell, odds) in cells.filter(|&(cell, _)| cell != [0, 0]) {
        let controls = f64::from(cell[0] + cell[1]) / (1.0 + odds);
        for (seen, expected) in cell.map(f64::from).into_iter().zip([controls, controls * odds]) {
            pearson += (seen - expected) * (seen - expected) / expected;
            deviance += if seen > 0.0 { 2.0 * seen * libm::log(seen / expected) } else { 0.0 };
        }
    }
    statistic.choose(pearson, f64::max(deviance, 0.0), df)
}

/// The table without the genotypes that have only cases or only controls. Their effects are
/// infinite and fit them exactly, which Newton's method would be slow to find.
fn informative(table: &Table) -> Table {
    let is_mixed = table.margins().map(|margin| margin.map(|cell| !cell.contains(&0)));
    let kept = Table::from_fn(|class, row, column| {
        if is_mixed[0][row] && is_mixed[1][column] { table.0[class][row][column] } else { 0 }
    });
    if kept == *table { kept } else { informative(&kept) }
}

/// Each cell's odds under the most likely main effects, by Newton's method. That is the fit of
/// iterative proportional fitting, which can need thousands of rounds where this needs twenty.
fn fit_main_effects(table: &Table) -> [[f64; 3]; 3] {
    /// A logistic likelihood is sure to rise along a Newton step that moves no log-odds further.
    const SAFE_STEP: f64 = 1.5;
    let counts = table.0.map(|class| class.map(|row| row.map(f64::from)));
    let mut rows = table.margins()[0]
        .map(|[controls, cases]| (f64::from(cases) + 0.5) / (f64::from(controls) + 0.5));
    let mut columns = [1.0; 3];
    for _ in 0..200 {
        let (mut weights, mut scores) = ([[0.0; 3]; 3], [[0.0; 3]; 3]);
        for (row, column) in cells() {
            let odds = rows[row] * columns[column];
            let (controls, cases) = (counts[0][row][column], counts[1][row][column]);
            let control_share = 1.0 / (1.0 + odds);
            weights[row][column] = (controls + cases) * odds * control_share * control_share;
            scores[row][column] = (cases - controls * odds) * control_share;
        }
        let [by_row, by_column] = newton_step(&weights, &scores);
        let (mut promised, mut longest) = (0.0, SAFE_STEP);
        for (row, column) in cells().filter(|&(row, column)| weights[row][column] > 0.0) {
            promised += (by_row[row] + by_column[column]) * scores[row][column];
            longest = longest.max((by_row[row] + by_column[column]).abs());
        }
        let free_columns = columns.iter_mut().zip(by_column).skip(1);
        for (odds, step) in rows.iter_mut().zip(by_row).chain(free_columns) {
            *odds *= libm::exp(step * SAFE_STEP / longest);
        }
        if promised < 1e-8 {
            break;
        }
    }
    rows.map(|row| columns.map(|column| row * column))
}

fn cells() -> impl Iterator<Item = (usize, usize)> {
    (0..9).map(|cell| (cell / 3, cell % 3))
}

/// The weighted least-squares main effects of the rows and the columns, with the first column's
/// at 0. An effect that the others account for, as when a genotype is absent, is 0 too.
fn newton_step(weights: &[[f64; 3]; 3], scores: &[[f64; 3]; 3]) -> [[f64; 3]; 2] {
    let over = |value: f64, divisor: f64, scale: f64| {
        if divisor > 1e-12 * scale { value / divisor } else { 0.0 }
    };
    // Eliminating the rows leaves two equations, [a b; b c] x = [u v].
    let [mut a, mut b, mut c, mut u, mut v] = [0.0; 5];
    let shares = weights.map(|[first, second, third]| over(1.0, first + second + third, 0.0));
    for (([first, second, third], score), share) in weights.iter().zip(scores).zip(shares) {
        let mean = score.iter().sum::<f64>() * share;
        a += second * (first + third) * share;
        b -= second * third * share;
        c += third * (first + second) * share;
        (u, v) = (u + score[1] - second * mean, v + score[2] - third * mean);
    }
    let slope = over(b, a, 0.0);
    let third = over(v - slope * u, c - slope * b, c);
    let by_column = [0.0, over(u - b * third, a, 0.0), third];
    let by_row = std::array::from_fn(|row| {
        let left = |column: usize| scores[row][column] - weights[row][column] * by_column[column];
        (0..3).map(left).sum::<f64>() * shares[row]
    });
    [by_row, by_column]
}
