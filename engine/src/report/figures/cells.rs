//! Grids of genotypes: a pair's table, MDR's cells, and a simulated cause's model.

use std::ops::Range;

use interloci_core::simulate::Cause;
use interloci_core::stats::{Pattern, Split};
use interloci_core::text::{counted, genotype, thousands};

use super::Figure;
use super::canvas::{
    BLUE, CENTRE, Canvas, FAINT, GREY, INK, Mark, Point, RED, RIGHT, WIDTH, shortened,
};
use super::plot::span;
use crate::methods::Pair;
use crate::methods::models::ModelFindings;
use crate::report::scan_summary::name;
use crate::report::words::{class_label, figure, meaning, only_if, p_value};

const MARGIN: Point = [74.0, 46.0];
/// The size of a cell in a pair's table.
const CELL: Point = [92.0, 76.0];
/// The gap before the cells of each SNP alone.
const GAP: f64 = 10.0;

/// A canvas with the headings of a pair's nine cells, and of a fourth row and column that pool them.
fn pair_grid(snps: [&str; 2], genotypes: [[String; 3]; 2]) -> Canvas {
    let mut canvas = Canvas::new(WIDTH, MARGIN[1] + 4.0 * CELL[1] + GAP + 6.0);
    let [rows, columns] = snps.map(|snp| shortened(snp, 28));
    canvas.text([MARGIN[0] + 1.5 * CELL[0], 12.0], &columns, CENTRE.bold());
    canvas.text([12.0, MARGIN[1] + 1.5 * CELL[1]], &rows, CENTRE.bold().turned(-90.0));
    for at in 0..4 {
        let [x, y] = corner(at, at);
        let [row, column] =
            genotypes.each_ref().map(|names| names.get(at).map_or("all", |name| name));
        canvas.text([x + CELL[0] / 2.0, MARGIN[1] - 12.0], &shortened(column, 11), CENTRE);
        canvas.text([MARGIN[0] - 8.0, y + CELL[1] / 2.0], &shortened(row, 5), RIGHT);
    }
    canvas
}

fn corner(row: usize, column: usize) -> Point {
    let offset = |at: usize, size: f64| at as f64 * size + if at == 3 { GAP } else { 0.0 };
    [MARGIN[0] + offset(column, CELL[0]), MARGIN[1] + offset(row, CELL[1])]
}

/// The row and column of each drawn cell, and which of the nine genotypes it pools.
fn places() -> impl Iterator<Item = (usize, usize, Vec<usize>)> {
    (0..15).map(|at| {
        let (row, column) = (at / 4, at % 4);
        let is_pooled =
            |cell: &usize| (row == 3 || cell / 3 == row) && (column == 3 || cell % 3 == column);
        (row, column, (0..9).filter(is_pooled).collect())
    })
}

fn background(canvas: &mut Canvas, [x, y]: Point, [width, height]: Point, is_high: bool) {
    let (corner, size) = ([x + 2.0, y + 2.0], [width - 4.0, height - 4.0]);
    canvas.rect(corner, size, if is_high { RED.at(0.14) } else { INK.at(0.05) });
    if is_high {
        canvas.frame(corner, size, INK, 1.5);
    }
}

/// Draws a bar of controls and one of cases. `full` is the count of each that fills the cell.
fn bars(canvas: &mut Canvas, [x, y]: Point, size: Point, counts: [u32; 2], full: [f64; 2]) {
    let [width, height] = size;
    let base = y + height - 6.0;
    for (class, paint) in [BLUE, RED].into_iter().enumerate() {
        let middle = x + width * (0.28 + 0.44 * class as f64);
        let tall = (height - 26.0) * f64::from(counts[class]) / full[class];
        canvas.rect([middle - 0.15 * width, base - tall], [0.3 * width, tall], paint);
        canvas.text([middle, base - tall - 8.0], &thousands(counts[class]), CENTRE.small());
    }
}

/// The counts of each class that fill a cell, so that bars of one height mean average risk.
fn full_bars(cells: &[[u32; 2]], totals: [f64; 2]) -> [f64; 2] {
    let shares =
        cells.iter().flat_map(|cell| [0, 1].map(|class| f64::from(cell[class]) / totals[class]));
    let most = span(shares)[1].max(1e-9);
    totals.map(|total| total * most)
}

fn totals(cells: &[[u32; 2]]) -> [f64; 2] {
    [0, 1].map(|class| cells.iter().map(|cell| f64::from(cell[class])).sum::<f64>().max(1.0))
}

fn class_legend(canvas: &mut Canvas) {
    canvas.legend(&[("Controls (left)", Mark::round(BLUE)), ("Cases (right)", Mark::round(RED))]);
}

/// Draws a cell tinted by its departure from the average, from −1 to 1.
fn tinted(canvas: &mut Canvas, [x, y]: Point, departure: f64, lines: [&str; 2]) {
    let paint = if departure > 0.0 { RED } else { BLUE };
    background(canvas, [x, y], CELL, false);
    let paint = paint.at(0.55 * departure.abs().min(1.0));
    canvas.rect([x + 2.0, y + 2.0], CELL.map(|side| side - 4.0), paint);
    let rise = if lines[1].is_empty() { 0.0 } else { 8.0 };
    let [x, y] = [x + CELL[0] / 2.0, y + CELL[1] / 2.0];
    canvas.text([x, y - rise], lines[0], CENTRE.bold());
    canvas.text([x, y + 10.0], lines[1], CENTRE.small());
}

/// A pair's table: its cases and controls with their risk pattern, or its means.
pub fn pair(pair: &Pair) -> Figure {
    let spelt = |counted, other| [0, 1, 2].map(|copies| genotype(counted, other, copies));
    let genotypes = [spelt(&pair.allele1, &pair.other1), spelt(&pair.allele2, &pair.other2)];
    let mut canvas = pair_grid([&pair.snp1, &pair.snp2], genotypes);
    let reading = match &pair.cases {
        Some(cases) => draw_counts(&mut canvas, pair, cases.as_flattened()),
        None => draw_means(&mut canvas, pair),
    };
    let outcome = if pair.significant { meaning(pair.verdict) } else { "not significant" };
    let round = only_if(pair.round > 1, format!(" These are the samples of round {}.", pair.round));
    let (p, test) = (p_value(pair.log10p), pair.test.name());
    let caption =
        format!("p = {p} in the {test} test: {outcome}. {reading} “All” is each SNP alone.{round}");
    canvas.figure("pair", &name(pair), &caption)
}

/// Draws a pair's cases and controls, and returns how to read them.
fn draw_counts(canvas: &mut Canvas, pair: &Pair, cases: &[u32]) -> String {
    let sizes = pair.samples.as_flattened();
    let cells = std::array::from_fn(|at| [sizes[at].saturating_sub(cases[at]), cases[at]]);
    let best = Split::best(&cells).pattern;
    let pattern = pair.risk.as_ref().map_or(best, |risk| Pattern(risk.pattern % 512));
    let pooled =
        |members: &[usize]| [0, 1].map(|class| members.iter().map(|&at| cells[at][class]).sum());
    let alone: Vec<_> = places().map(|(.., members)| pooled(&members)).collect();
    let full = [&cells[..], &alone].map(|part| full_bars(part, totals(&cells)));
    for (row, column, members) in places() {
        let is_high = matches!(members[..], [at] if pair.significant && pattern.marks(at));
        let corner = corner(row, column);
        background(canvas, corner, CELL, is_high);
        bars(canvas, corner, CELL, pooled(&members), full[usize::from(members.len() > 1)]);
    }
    class_legend(canvas);
    let class = class_label(&pattern.class().to_string(), pattern.class_name());
    let frames = format!(" The framed cells are the best pattern of high risk, of class {class}.");
    format!("Bars of one height mean average risk.{}", only_if(pair.significant, frames))
}

/// Draws a pair's trait means, and returns how to read them.
fn draw_means(canvas: &mut Canvas, pair: &Pair) -> String {
    let sizes = pair.samples.as_flattened();
    let mean =
        |at: usize| pair.means.as_ref().and_then(|all| all.as_flattened()[at]).unwrap_or(0.0);
    let pooled = |members: &[usize]| {
        let size: u32 = members.iter().map(|&at| sizes[at]).sum();
        let sum: f64 = members.iter().map(|&at| f64::from(sizes[at]) * mean(at)).sum();
        (size, sum / f64::from(size.max(1)))
    };
    let average = pooled(&Vec::from_iter(0..9)).1;
    let departures = (0..9).filter(|&at| sizes[at] > 0).map(|at| (mean(at) - average).abs());
    let most = span(departures)[1].max(1e-12);
    for (row, column, members) in places() {
        let (size, mean) = pooled(&members);
        let (departure, text) = match size {
            0 => (0.0, "–".into()),
            _ => ((mean - average) / most, format!("{mean:+.3}").replace('-', "−")),
        };
        tinted(canvas, corner(row, column), departure, [&text, &counted(size, "sample")]);
    }
    "Each cell has the mean of the trait as it was tested.".into()
}

/// The true model of a simulated cause, if it has two SNPs.
#[inline(never)]
pub fn cause(cause: &Cause) -> Option<Figure> {
    let ([first, second], [rows, columns]) = (&cause.snps[..], &cause.marginals[..]) else {
        return None;
    };
    let copies = || ["0", "1", "2"].map(String::from);
    let mut canvas = pair_grid([first, second], [copies(), copies()]);
    let rare = cause.frequencies[0];
    let average =
        (1.0 - rare) * ((1.0 - rare) * rows[0] + 2.0 * rare * rows[1]) + rare * rare * rows[2];
    let most = span(cause.values.iter().map(|value| (value - average).abs()))[1].max(1e-12);
    for (row, column, _) in places() {
        let value = match (row, column) {
            (3, _) => columns[column],
            (_, 3) => rows[row],
            _ => cause.values[3 * row + column],
        };
        tinted(&mut canvas, corner(row, column), (value - average) / most, [&figure(value), ""]);
    }
    let what = if cause.prevalence.is_some() { "chance of disease" } else { "mean of the trait" };
    let caption = format!(
        "The {what} that was simulated, by copies of each minor allele. “All” is each SNP alone."
    );
    Some(canvas.figure("cause", &format!("The true model of {first} × {second}"), &caption))
}

/// The cells of MDR's chosen model, if it has at most four SNPs.
pub fn mdr(findings: &ModelFindings) -> Option<Figure> {
    let snps = &findings.orders.iter().find(|order| order.chosen && order.snps.len() <= 4)?.snps;
    let on_rows = snps.len() / 2;
    let [rows, columns] = [on_rows, snps.len() - on_rows].map(|count| 3_f64.powi(count as i32));
    let size = [if columns > 3.0 { 76.0 } else { 116.0 }, if rows > 3.0 { 60.0 } else { 84.0 }];
    let [left, top] = [if rows > 3.0 { 104.0 } else { MARGIN[0] }, MARGIN[1]];
    let [width, height] = [columns * size[0], rows * size[1]];
    let mut canvas = Canvas::new(WIDTH.max(left + width + 4.0), top + height + 6.0);
    let names =
        |snps: &[String]| Vec::from_iter(snps.iter().map(|snp| shortened(snp, 16))).join(", ");
    canvas.text([left + width / 2.0, 12.0], &names(&snps[on_rows..]), CENTRE.bold());
    canvas.text([12.0, top + height / 2.0], &names(&snps[..on_rows]), CENTRE.bold().turned(-90.0));
    canvas.frame([left, top], [width, height], FAINT, 1.0);

    let counts: Vec<_> = findings.cells.iter().map(|cell| [cell.controls, cell.cases]).collect();
    let full = full_bars(&counts, totals(&counts));
    let mut headed = [[false; 9]; 2];
    for (cell, counts) in findings.cells.iter().zip(counts) {
        let locate = |part: Range<usize>| {
            let copies = cell.copies[part.clone()].iter();
            let place = copies.fold(0, |place, &copies| 3 * place + usize::from(copies));
            (place, shortened(&cell.genotypes[part].join(", "), 10))
        };
        let (row, row_name) = locate(0..on_rows);
        let (column, column_name) = locate(on_rows..snps.len());
        let [x, y] = [left + column as f64 * size[0], top + row as f64 * size[1]];
        if !std::mem::replace(&mut headed[0][row], true) {
            canvas.text([left - 8.0, y + size[1] / 2.0], &row_name, RIGHT);
        }
        if !std::mem::replace(&mut headed[1][column], true) {
            canvas.text([x + size[0] / 2.0, top - 12.0], &column_name, CENTRE);
        }
        background(&mut canvas, [x, y], size, cell.high_risk);
        bars(&mut canvas, [x, y], size, counts, full);
    }
    for third in [3.0, 6.0] {
        let [x, y] = [left + third * size[0], top + third * size[1]];
        if columns > 3.0 {
            canvas.line(&[[x, top - 20.0], [x, top + height]], GREY, 1.0);
        }
        if rows > 3.0 {
            canvas.line(&[[30.0, y], [left + width, y]], GREY, 1.0);
        }
    }
    class_legend(&mut canvas);
    let caption =
        "The samples of each combination of genotypes. The framed cells are taken for high risk.";
    Some(canvas.figure("mdr", &format!("The cells of {}", snps.join(" × ")), caption))
}
