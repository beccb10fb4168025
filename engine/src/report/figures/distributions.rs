//! Plots of how numbers are spread: p-values, permutations, losses, components and LD.

use interloci_core::ld::LdPair;
use interloci_core::study::Study;

use super::Figure;
use super::canvas::{BLUE, LEFT, Mark, RED, RIGHT, WIDTH};
use super::plot::{Axis, Plot, span};
use crate::methods::Findings;
use crate::methods::models::ValidationPoint;
use crate::report::words::{figure, number_of};

const HEIGHT: f64 = 300.0;

pub fn qq(findings: &Findings) -> Option<Figure> {
    let all: Vec<_> = findings.inflations().collect();
    all.first()?;
    let [expected, observed] =
        [0, 1].map(|at| span(all.iter().flat_map(|(one, _)| &one.qq).map(|point| point[at]))[1]);
    let x = Axis::new("Expected −log₁₀ p", [0.0, expected]);
    let y = Axis::new("Observed −log₁₀ p", [0.0, observed.max(expected)]);
    let mut plot = Plot::new(x, y, HEIGHT);
    plot.dashes([[0.0; 2], [expected; 2]]);
    let mut legend = Vec::new();
    for (series, (inflation, name)) in all.iter().enumerate() {
        plot.marks(&inflation.qq, Mark::of(series), 2.6);
        legend.push((format!("{name}, λ = {:.2}", inflation.lambda), Mark::of(series)));
    }
    plot.canvas.legend(&legend);
    let caption = "Noise follows the dashed line. A rise along its whole length suggests mixed ancestry or relatives. The pairs are a random sample, which seldom holds the best.";
    Some(plot.canvas.figure("qq", "QQ plot", caption))
}

pub fn permutations(permuted: &[f64], observed: f64, statistic: &str) -> Option<Figure> {
    const BINS: usize = 40;
    permuted.first()?;
    let x = Axis::new(statistic, span(permuted.iter().copied().chain([observed])));
    let (start, step) = (x.ends[0], (x.ends[1] - x.ends[0]) / BINS as f64);
    let mut counts = [0.0; BINS];
    for value in permuted {
        counts[(((value - start) / step) as usize).min(BINS - 1)] += 1.0;
    }
    let y = Axis::new("Permutations", [0.0, (1.1 * span(counts)[1]).max(4.0)]);
    let mut plot = Plot::new(x, y, HEIGHT);
    for (bin, count) in counts.into_iter().enumerate().filter(|&(_, count)| count > 0.0) {
        let [left, top] = plot.at([start + bin as f64 * step, count]);
        let [right, bottom] = plot.at([start + (bin + 1) as f64 * step, 0.0]);
        plot.canvas.rect([left + 0.5, top], [right - left - 1.0, bottom - top], BLUE);
    }
    let ends = plot.all(&plot.axes[1].ends.map(|y| [observed, y]));
    plot.canvas.line(&ends, RED, 2.5);
    let [x, y] = ends[1];
    let (shift, font) = if x > WIDTH / 2.0 { (-7.0, RIGHT) } else { (7.0, LEFT) };
    let label = format!("Observed: {}", figure(observed));
    plot.canvas.text([x + shift, y + 10.0], &label, font.bold());
    let caption = format!(
        "The whole search was repeated on shuffled traits. Of {}, {} did as well as the real trait.",
        number_of(permuted, "shuffle"),
        permuted.iter().filter(|&&other| other >= observed).count()
    );
    Some(plot.canvas.figure("permutations", "What noise gives", &caption))
}

pub fn validation(points: &[ValidationPoint]) -> Option<Figure> {
    let chosen = points.iter().find(|point| point.chosen && points.len() > 1)?;
    let point =
        |&ValidationPoint { leaves, loss, se, .. }| [leaves.into(), loss, loss - se, loss + se];
    let curve: Vec<_> = points.iter().map(point).collect();
    let x = Axis::new("Leaves", [0.0, span(curve.iter().map(|point| point[0]))[1].max(4.0)]);
    let y = Axis::new("Held-out loss", span(curve.iter().flat_map(|point| [point[2], point[3]])));
    let mut plot = Plot::new(x, y, HEIGHT);
    plot.curve(&curve, Mark::of(0));
    plot.marks(&[[chosen.leaves.into(), chosen.loss]], Mark::of(1), 6.0);
    plot.canvas.legend(&[("Chosen", Mark::of(1))]);
    let caption = "The smallest model within one standard error of the best is chosen.";
    Some(plot.canvas.figure("validation", "Cross-validation of the model's size", caption))
}

#[inline(never)]
pub fn components(vectors: &[Vec<f64>]) -> Option<Figure> {
    let [first, second, ..] = vectors else { return None };
    let [x, y] = [("PC1", first), ("PC2", second)]
        .map(|(name, values)| Axis::new(name, span(values.iter().copied())));
    let mut plot = Plot::new(x, y, 360.0);
    let points: Vec<_> = first.iter().zip(second).map(|(&x, &y)| [x, y]).collect();
    plot.marks(&points, Mark::round(BLUE.at(0.7)), 2.0);
    let caption = "Each dot is a sample. Clusters or arms mean mixed ancestry, or families.";
    Some(plot.canvas.figure("components", "The first two principal components", caption))
}

/// Plots the mean r² of the listed pairs by distance.
#[inline(never)]
pub fn decay(pairs: &[LdPair], study: &Study) -> Option<Figure> {
    const BINS: usize = 30;
    let kilobases = |pair: &LdPair| {
        let [first, second] = pair.variants.map(|at| study.variants[at as usize].position);
        first.abs_diff(second) as f64 / 1000.0
    };
    let farthest = Some(span(pairs.iter().map(kilobases))[1]).filter(|&farthest| farthest > 0.0)?;
    let mut sums = [[0.0; 3]; BINS];
    for pair in pairs {
        // Most pairs are close, so the bins widen with distance.
        let at = (libm::sqrt(kilobases(pair) / farthest) * BINS as f64) as usize;
        let bin = &mut sums[at.min(BINS - 1)];
        *bin = [bin[0] + 1.0, bin[1] + kilobases(pair), bin[2] + pair.r2];
    }
    let mean = |&[count, distance, r2]: &[f64; 3]| [distance, r2, r2, r2].map(|sum| sum / count);
    let means: Vec<_> = sums.iter().filter(|bin| bin[0] > 0.0).map(mean).collect();
    let x = Axis::new("Distance in kb", [0.0, farthest]);
    let mut plot = Plot::new(x, Axis::new("Mean r²", [0.0, 1.0]), HEIGHT);
    plot.curve(&means, Mark::of(0));
    let caption = "These are means of the listed pairs only; --ld-window-r2 0 lists all.";
    Some(plot.canvas.figure("decay", "LD by distance", caption))
}
