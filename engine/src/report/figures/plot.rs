//! A canvas with two axes.

use interloci_core::text::thousands;

use super::canvas::{CENTRE, Canvas, FAINT, GREY, Mark, Point, RIGHT, WIDTH, width_of};

pub struct Axis {
    pub label: String,
    pub ends: [f64; 2],
    pub ticks: Vec<(f64, String)>,
}

/// The least and the greatest of some values.
pub fn span(values: impl IntoIterator<Item = f64>) -> [f64; 2] {
    let widen = |[low, high]: [f64; 2], value| [low.min(value), high.max(value)];
    values.into_iter().fold([f64::MAX, f64::MIN], widen)
}

impl Axis {
    /// An axis with round ticks that reaches at least from `low` to `high`.
    pub fn new(label: &str, [low, high]: [f64; 2]) -> Self {
        let min_step = if high - low > 1e-12 { (high - low) / 6.0 } else { 1.0 };
        let exponent = libm::floor(libm::log10(min_step));
        let steps = [1.0, 2.0, 5.0, 10.0].map(|factor| factor * libm::exp10(exponent));
        let step = steps.into_iter().find(|&step| step >= min_step).unwrap_or(steps[3]);
        let first = libm::floor(low / step + 1e-9) as i64;
        let last = (libm::ceil(high / step - 1e-9) as i64).max(first + 1);
        let decimals = -libm::floor(libm::log10(step) + 1e-9) as usize;
        let tick = |at: i64| match at as f64 * step {
            value if value >= 1000.0 && decimals == 0 => (value, thousands(value as u64)),
            value => (value, format!("{value:.decimals$}").replace('-', "−")),
        };
        let ends = [first, last].map(|at| at as f64 * step);
        Self { label: label.to_owned(), ends, ticks: (first..=last).map(tick).collect() }
    }

    fn share(&self, value: f64) -> f64 {
        (value - self.ends[0]) / (self.ends[1] - self.ends[0])
    }
}

pub struct Plot {
    pub canvas: Canvas,
    pub axes: [Axis; 2],
    left: f64,
    bottom: f64,
}

const TOP: f64 = 12.0;
const FAR_RIGHT: f64 = WIDTH - 22.0;

impl Plot {
    pub fn new(x: Axis, y: Axis, height: f64) -> Self {
        let left = 32.0 + y.ticks.iter().map(|(_, name)| width_of(name)).fold(0.0, f64::max);
        let (mut canvas, bottom) = (Canvas::new(WIDTH, height), height - 48.0);
        canvas.line(&[[left, TOP], [left, bottom], [FAR_RIGHT, bottom]], GREY, 1.0);
        canvas.text([(left + FAR_RIGHT) / 2.0, height - 14.0], &x.label, CENTRE);
        canvas.text([11.0, (TOP + bottom) / 2.0], &y.label, CENTRE.turned(-90.0));
        // A label that would touch the one before it is left out.
        let mut free_from = f64::MIN;
        for (value, name) in &x.ticks {
            let at = left + x.share(*value) * (FAR_RIGHT - left);
            if at - width_of(name) / 2.0 >= free_from {
                canvas.line(&[[at, bottom], [at, bottom + 4.0]], GREY, 1.0);
                canvas.text([at, bottom + 14.0], name, CENTRE.small());
                free_from = at + width_of(name) / 2.0 + 2.0;
            }
        }
        let mut free_below = f64::MAX;
        for (value, name) in &y.ticks {
            let at = bottom - y.share(*value) * (bottom - TOP);
            if at <= free_below {
                canvas.line(&[[left, at], [FAR_RIGHT, at]], FAINT, 1.0);
                canvas.text([left - 7.0, at], name, RIGHT.small());
                free_below = at - 12.0;
            }
        }
        Self { canvas, axes: [x, y], left, bottom }
    }

    /// The place of a data point on the canvas.
    pub fn at(&self, [x, y]: Point) -> Point {
        let (across, up) = (self.axes[0].share(x), self.axes[1].share(y));
        [self.left + across * (FAR_RIGHT - self.left), self.bottom - up * (self.bottom - TOP)]
    }

    pub fn all(&self, values: &[Point]) -> Vec<Point> {
        values.iter().map(|&value| self.at(value)).collect()
    }

    pub fn marks(&mut self, values: &[Point], mark: Mark, radius: f64) {
        self.canvas.marks(&self.all(values), mark, radius);
    }

    pub fn dashes(&mut self, ends: [Point; 2]) {
        self.canvas.dashes(&self.all(&ends), GREY.at(0.7));
    }

    /// Draws a line through points with error bars. Each point is x, y, low and high.
    pub fn curve(&mut self, points: &[[f64; 4]], mark: Mark) {
        for &[x, _, low, high] in points {
            self.canvas.line(&self.all(&[[x, low], [x, high]]), mark.paint.at(0.5), 1.5);
        }
        let middles: Vec<_> = points.iter().map(|&[x, y, ..]| [x, y]).collect();
        self.canvas.line(&self.all(&middles), mark.paint, 2.0);
        self.marks(&middles, mark, 3.5);
    }
}
