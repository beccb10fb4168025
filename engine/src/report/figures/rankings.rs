//! Lists with a bar for each entry: importance, rules, classes of pattern, and the overlap of tests.

use interloci_core::stats::Pattern;
use interloci_core::text::{counted, thousands};

use super::Figure;
use super::canvas::{
    BLUE, CENTRE, Canvas, FAINT, GREY, INK, LEFT, LETTER, Mark, Paint, Point, RED, RIGHT, WIDTH,
    shortened,
};
use super::plot::span;
use crate::methods::models::{FittedModel, SnpImportance};
use crate::methods::{ClassCount, Overlap};
use crate::options::PairTest;
use crate::report::model_summary;
use crate::report::words::{class_label, figure, only_if};

const MAX_BARS: usize = 15;
const MAX_RULES: usize = 8;
const ROW: f64 = 26.0;

/// The length, label and colour of a bar.
type Bar = (f64, String, Paint);

/// A bar chart that starts at `left` and `top`, and the middle of each of its rows.
fn bars([left, top]: Point, entries: impl Iterator<Item = Bar>) -> Option<(Canvas, Vec<f64>)> {
    let entries = Vec::from_iter(entries);
    entries.first()?;
    let mut canvas = Canvas::new(WIDTH, top + ROW * entries.len() as f64 + 6.0);
    let longest = span(entries.iter().map(|entry| entry.0))[1].max(1e-300);
    let middles: Vec<_> = (0..entries.len()).map(|at| top + ROW * (at as f64 + 0.5)).collect();
    for ((value, label, paint), y) in entries.iter().zip(&middles) {
        let length = ((WIDTH - left - 70.0) * value / longest).max(1.0);
        canvas.rect([left, y - 8.0], [length, 16.0], *paint);
        canvas.text([left + length + 6.0, *y], label, LEFT.small());
    }
    Some((canvas, middles))
}

fn cut(shown: usize, all: usize, noun: &str) -> String {
    only_if(shown < all, format!(" These are the first {shown} of {}.", counted(all as u64, noun)))
}

pub fn importance(snps: &[SnpImportance]) -> Option<Figure> {
    let bar = |snp: &SnpImportance| {
        (snp.importance, figure(snp.importance), if snp.selected { RED } else { GREY })
    };
    let (mut canvas, rows) = bars([124.0, 2.0], snps.iter().take(MAX_BARS).map(bar))?;
    for (snp, y) in snps.iter().zip(rows) {
        let font = if snp.selected { RIGHT.bold() } else { RIGHT };
        canvas.text([116.0, y], &shortened(&snp.snp, 14), font);
    }
    canvas.legend(&[("Selected (bold)", Mark::round(RED)), ("Not selected", Mark::round(GREY))]);
    let caption = "Only the selected SNPs are findings.";
    Some(canvas.figure("importance", "The most important SNPs", caption))
}

pub fn classes(classes: &[ClassCount]) -> Option<Figure> {
    let bar = |class: &ClassCount| (class.pairs as f64, thousands(class.pairs), BLUE);
    let (mut canvas, rows) = bars([228.0, 2.0], classes.iter().take(MAX_BARS).map(bar))?;
    for (class, y) in classes.iter().zip(rows) {
        let pattern = Pattern(class.class[1..].parse().ok()?);
        for cell in 0..9 {
            let corner = [4.0 + 7.0 * (cell % 3) as f64, y - 10.0 + 7.0 * (cell / 3) as f64];
            canvas.rect(corner, [6.0; 2], if pattern.marks(cell) { INK } else { FAINT });
        }
        canvas.text([32.0, y], &class_label(&class.class, class.name.as_deref()), LEFT);
    }
    let caption = "The significant pairs in each class of pattern. A class is the same with its SNPs, its alleles or its two risks swapped.".to_owned()
        + &cut(MAX_BARS, classes.len(), "pattern");
    Some(canvas.figure("classes", "Pairs by pattern", &caption))
}

pub fn overlap(sets: &[Overlap]) -> Option<Figure> {
    let is_used = |test: &PairTest| sets.iter().any(|set| set.tests.contains(test));
    let tests: Vec<_> = PairTest::ALL.into_iter().filter(is_used).collect();
    let bar = |set: &Overlap| (set.pairs as f64, thousands(set.pairs), BLUE);
    let column = |at: usize| 18.0 + 30.0 * at as f64;
    let (mut canvas, rows) = bars([column(tests.len()), 78.0], sets.iter().map(bar))?;
    for (at, test) in tests.iter().enumerate() {
        canvas.text([column(at), 72.0], test.name(), LEFT.turned(-45.0));
        for (set, &y) in sets.iter().zip(&rows) {
            let paint = if set.tests.contains(test) { INK } else { FAINT };
            canvas.marks(&[[column(at), y]], Mark::round(paint), 6.0);
        }
    }
    let caption = "The pairs that exactly the marked tests find significant.";
    Some(canvas.figure("overlap", "The overlap between tests", caption))
}

/// Breaks text into lines of at most so many letters.
fn wrapped(text: &str, letters: usize) -> Vec<String> {
    let mut lines = Vec::<String>::new();
    for word in text.split(' ').map(|word| shortened(word, letters)) {
        match lines.last_mut() {
            Some(line) if line.chars().count() + word.chars().count() < letters => {
                *line += &format!(" {word}")
            }
            _ => lines.push(word),
        }
    }
    lines
}

pub fn rules(fit: &FittedModel) -> Option<Figure> {
    const ZERO: f64 = 44.0;
    const TEXT: f64 = 2.0 * ZERO + 8.0;
    let (ranked, is_binary) = (model_summary::ranked(fit), model_summary::is_of_cases(fit));
    let shown = Some(&ranked[..ranked.len().min(MAX_RULES)]).filter(|shown| !shown.is_empty())?;
    let largest =
        span(shown.iter().filter_map(|(_, rule)| rule.effect).map(f64::abs))[1].max(1e-300);
    let (mut canvas, mut y) = (Canvas::new(WIDTH, 0.0), 12.0);
    canvas.text([ZERO, y], "lower · higher", CENTRE.small());
    for (number, rule) in shown {
        canvas.line(&[[0.0, y + 12.0], [WIDTH, y + 12.0]], FAINT, 1.0);
        y += 11.0;
        let length = (ZERO - 4.0) * rule.effect.unwrap_or(0.0) / largest;
        canvas.rect([ZERO, y + 9.0], [length, 16.0], if length > 0.0 { RED } else { BLUE });
        canvas.line(&[[ZERO, y + 6.0], [ZERO, y + 28.0]], GREY, 1.0);
        let letters = ((WIDTH - TEXT) / LETTER) as usize;
        let condition = wrapped(&format!("{number}. {}", rule.text), letters);
        let facts = wrapped(&model_summary::evidence(rule, is_binary), letters + 8);
        for (lines, font) in [(condition, LEFT), (facts, LEFT.small())] {
            for line in lines {
                y += 17.0;
                canvas.text([TEXT, y], &line, font);
            }
        }
    }
    canvas.size[1] = y + 14.0;
    let caption = "A bar is how far the samples that meet a rule are from the rest.".to_owned()
        + &cut(shown.len(), ranked.len(), "rule");
    Some(canvas.figure("rules", "The strongest rules", &caption))
}
