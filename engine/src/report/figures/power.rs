//! Power curves.

use interloci_core::text::{counted, thousands};

use super::Figure;
use super::canvas::{CENTRE, Canvas, FAINT, GREY, INK, LEFT, Mark, WIDTH, shortened};
use super::plot::{Axis, Plot, span};
use crate::power::{PowerRow, Share};

const MAX_CURVES: usize = 12;
const MAX_SCENARIOS: usize = 60;
const CAPTION: &str = "The share of simulated studies in which all causes were found or, where there was none, in which noise gave a finding. Lines through the marks are 95% intervals.";

/// The rows that share a name.
type Part<'a> = (String, Vec<&'a PowerRow>);

/// Groups rows by a key, in the order that the keys first come.
fn parted<'a>(rows: &[&'a PowerRow], key: fn(&PowerRow) -> String) -> Vec<Part<'a>> {
    let mut parts = Vec::<Part>::new();
    for &row in rows {
        let own = key(row);
        match parts.iter_mut().rev().find(|(other, _)| *other == own) {
            Some((_, part)) => part.push(row),
            None => parts.push((own, vec![row])),
        }
    }
    parts
}

fn share(row: &PowerRow) -> Share {
    row.power_all.unwrap_or(row.error)
}

/// Curves over the number of samples for the scenarios that vary it, and one chart of the rest.
#[inline(never)]
pub fn curves(rows: &[PowerRow]) -> Vec<Option<Figure>> {
    let rows: Vec<_> = rows.iter().collect();
    let methods = parted(&rows, |row| row.method.clone());
    let mark =
        |row: &PowerRow| Mark::of(methods.iter().position(|one| one.0 == row.method).unwrap_or(0));
    let legend: Vec<_> = methods.iter().map(|(name, rows)| (&**name, mark(rows[0]))).collect();
    let (mut figures, mut others) = (Vec::new(), Vec::new());
    let scenario = |row: &PowerRow| format!("{}, {}", row.scenario, counted(row.snps, "SNP"));
    for (name, rows) in parted(&rows, scenario) {
        let sizes = span(rows.iter().map(|row| row.samples.into()));
        if sizes[0] == sizes[1] || figures.len() == MAX_CURVES {
            others.extend(rows);
            continue;
        }
        let y = Axis::new(if rows[0].power_all.is_some() { "Power" } else { "Error" }, [0.0, 1.0]);
        let mut plot = Plot::new(Axis::new("Samples", sizes), y, 290.0);
        for (_, rows) in parted(&rows, |row| row.method.clone()) {
            let mut points = Vec::<[f64; 4]>::new();
            for row in &rows {
                let (samples, Share { value, low, high }) = (row.samples.into(), share(row));
                let at = points.partition_point(|point| point[0] < samples);
                points.insert(at, [samples, value, low, high]);
            }
            plot.curve(&points, mark(rows[0]));
        }
        plot.canvas.legend(&legend);
        figures.push(Some(plot.canvas.figure("power", &name, CAPTION)));
    }
    figures.push(chart(&others, &mark, legend));
    figures
}

fn chart(
    rows: &[&PowerRow],
    mark: &dyn Fn(&PowerRow) -> Mark,
    mut legend: Vec<(&str, Mark)>,
) -> Option<Figure> {
    rows.first()?;
    let scenarios = parted(rows, |row| {
        format!("{}, {} × {}", row.scenario, thousands(row.snps), thousands(row.samples))
    });
    let x = |share: f64| 14.0 + (WIDTH - 28.0) * share;
    let (mut canvas, mut y) = (Canvas::new(WIDTH, 1e4), 10.0);
    let ticks = [0.0, 0.25, 0.5, 0.75, 1.0];
    ticks.into_iter().for_each(|tick| canvas.text([x(tick), y], &tick.to_string(), CENTRE.small()));
    for (name, rows) in scenarios.iter().take(MAX_SCENARIOS) {
        canvas.text([x(0.0), y + 22.0], &shortened(name, 70), LEFT.small());
        y += 30.0;
        let height = 11.0 * rows.len() as f64 + 4.0;
        canvas.rect([x(0.0), y], [x(1.0) - x(0.0), height], INK.at(0.05));
        for tick in ticks {
            canvas.line(&[[x(tick), y], [x(tick), y + height]], FAINT, 1.0);
        }
        for (at, row) in rows.iter().enumerate() {
            let (Share { value, low, high }, y) = (share(row), y + 7.5 + 11.0 * at as f64);
            canvas.line(&[[x(low), y], [x(high), y]], mark(row).paint, 1.5);
            canvas.marks(&[[x(value), y]], mark(row), 3.5);
            if let Some(paper) = row.paper {
                canvas.marks(&[[x(paper), y]], Mark::round(GREY), 5.5);
            }
        }
        y += height - 8.0;
    }
    canvas.size[1] = y + 16.0;
    if rows.iter().any(|row| row.paper.is_some()) {
        legend.push(("The paper", Mark::round(GREY)));
    }
    canvas.legend(&legend);
    let more = if scenarios.len() > MAX_SCENARIOS { " The table has more scenarios." } else { "" };
    Some(canvas.figure("power", "Each scenario, as SNPs × samples", &format!("{CAPTION}{more}")))
}
