//! The few shapes that all figures are made of.

use interloci_core::text::printable;
use maud::{Html, html};

/// The usual width of a figure, in pixels.
pub const WIDTH: f64 = 460.0;
/// The rough width of a letter, in pixels.
pub const LETTER: f64 = 7.2;

pub type Point = [f64; 2];

/// A colour, and its opacity.
#[derive(Clone, Copy)]
pub struct Paint(&'static str, f64);

pub const INK: Paint = Paint("currentColor", 1.0);
pub const GREY: Paint = Paint("currentColor", 0.4);
pub const FAINT: Paint = Paint("currentColor", 0.12);
pub const BLUE: Paint = Paint("#1a82c4", 1.0);
pub const RED: Paint = Paint("#d55e00", 1.0);
/// Colours after Okabe and Ito, which stay distinct in all common kinds of colour blindness.
const SERIES: [Paint; 6] = [
    BLUE,
    RED,
    Paint("#009e73", 1.0),
    Paint("#cc79a7", 1.0),
    Paint("#e69f00", 1.0),
    Paint("#56b4e9", 1.0),
];

impl Paint {
    pub fn at(self, opacity: f64) -> Self {
        Self(self.0, opacity)
    }
}

/// The symbol of a series, which differs from others in shape as well as in colour.
#[derive(Clone, Copy)]
pub struct Mark {
    pub paint: Paint,
    shape: usize,
}

impl Mark {
    pub fn of(series: usize) -> Self {
        Self { paint: SERIES[series % SERIES.len()], shape: series % 5 }
    }

    pub fn round(paint: Paint) -> Self {
        Self { paint, shape: 0 }
    }
}

#[derive(Clone, Copy)]
pub struct Font {
    anchor: &'static str,
    size: u8,
    is_bold: bool,
    degrees: f64,
}

pub const LEFT: Font = Font { anchor: "start", size: 13, is_bold: false, degrees: 0.0 };
pub const CENTRE: Font = Font { anchor: "middle", ..LEFT };
pub const RIGHT: Font = Font { anchor: "end", ..LEFT };

impl Font {
    pub fn small(self) -> Self {
        Self { size: 11, ..self }
    }

    pub fn bold(self) -> Self {
        Self { is_bold: true, ..self }
    }

    pub fn turned(self, degrees: f64) -> Self {
        Self { degrees, ..self }
    }
}

/// A name of at most `most` letters. Names often differ only at their ends, so the middle goes.
pub fn shortened(name: &str, most: usize) -> String {
    let letters: Vec<_> = name.chars().collect();
    if letters.len() <= most {
        return name.to_owned();
    }
    let end = &letters[letters.len() - most / 2..];
    letters[..(most - 1) / 2].iter().chain(&['…']).chain(end).collect()
}

pub fn width_of(text: &str) -> f64 {
    LETTER * text.chars().count() as f64
}

fn number(value: f64) -> String {
    (libm::round(10.0 * value) / 10.0 + 0.0).to_string()
}

fn path(points: &[Point]) -> String {
    format!("M{}", Vec::from_iter(points.iter().flatten().copied().map(number)).join(" "))
}

pub struct Canvas {
    pub size: Point,
    body: String,
}

impl Canvas {
    pub fn new(width: f64, height: f64) -> Self {
        Self { size: [width, height], body: String::new() }
    }

    fn draw(&mut self, element: Html) {
        self.body += &element.into_string();
    }

    fn fill(&mut self, outline: &str, Paint(colour, opacity): Paint) {
        let opacity = format!("{opacity:.2}");
        self.draw(html! { path d=(outline) fill=(colour) fill-opacity=(opacity) {} });
    }

    fn stroke(&mut self, outline: &str, paint: Paint, width: f64, dashes: Option<&str>) {
        let Paint(colour, opacity) = paint;
        self.draw(html! {
            path d=(outline) fill="none" stroke=(colour) stroke-opacity=(format!("{opacity:.2}"))
                stroke-width=(number(width)) stroke-dasharray=[dashes] {}
        });
    }

    fn corners([x, y]: Point, [width, height]: Point) -> String {
        path(&[[x, y], [x + width, y], [x + width, y + height], [x, y + height]]) + "z"
    }

    pub fn rect(&mut self, corner: Point, size: Point, paint: Paint) {
        self.fill(&Self::corners(corner, size), paint);
    }

    pub fn frame(&mut self, corner: Point, size: Point, paint: Paint, width: f64) {
        self.stroke(&Self::corners(corner, size), paint, width, None);
    }

    pub fn line(&mut self, points: &[Point], paint: Paint, width: f64) {
        self.stroke(&path(points), paint, width, None);
    }

    pub fn dashes(&mut self, points: &[Point], paint: Paint) {
        self.stroke(&path(points), paint, 1.2, Some("4 4"));
    }

    /// Draws marks. Those that would hide each other are drawn once, to keep the file small.
    pub fn marks(&mut self, points: &[Point], Mark { paint, shape }: Mark, radius: f64) {
        let [columns, rows] = self.size.map(|length| (length / radius) as usize + 1);
        let (mut is_taken, mut outline) = (vec![false; columns * rows], String::new());
        for &[x, y] in points {
            let place = (y / radius) as usize * columns + (x / radius) as usize;
            if is_taken.get_mut(place).is_none_or(|taken| std::mem::replace(taken, true)) {
                continue;
            }
            let corners: &[Point] = match shape {
                0 => &[[0.0, 0.0]],
                1 => &[[-0.9, -0.9], [0.9, -0.9], [0.9, 0.9], [-0.9, 0.9]],
                2 => &[[0.0, -1.2], [1.2, 0.9], [-1.2, 0.9]],
                3 => &[[0.0, -1.3], [1.3, 0.0], [0.0, 1.3], [-1.3, 0.0]],
                _ => &[[0.0, 1.2], [-1.2, -0.9], [1.2, -0.9]],
            };
            let corners: Vec<_> =
                corners.iter().map(|[dx, dy]| [x + radius * dx, y + radius * dy]).collect();
            outline += &(path(&corners) + if shape == 0 { "h.1" } else { "z" });
        }
        if shape == 0 {
            self.stroke(&outline, paint, 2.0 * radius, None)
        } else {
            self.fill(&outline, paint)
        }
    }

    /// Draws text whose letters have their middle at `y`.
    pub fn text(&mut self, [x, y]: Point, text: &str, font: Font) {
        let [x, y] = [x, y].map(number);
        let turn =
            (font.degrees != 0.0).then(|| format!("rotate({} {x} {y})", number(font.degrees)));
        self.draw(html! {
            text x=(x) y=(y) dy=".35em" text-anchor=(font.anchor) font-size=(font.size)
                font-weight=[font.is_bold.then_some("600")] transform=[turn] { (printable(text)) }
        });
    }

    /// Extends the canvas downwards with a legend.
    pub fn legend(&mut self, entries: &[(impl AsRef<str>, Mark)]) {
        let mut x = f64::INFINITY;
        for (name, mark) in entries {
            let name = shortened(name.as_ref(), 56);
            if x + 18.0 + width_of(&name) > self.size[0] {
                (x, self.size[1]) = (10.0, self.size[1] + 20.0);
            }
            let y = self.size[1] - 10.0;
            self.marks(&[[x + 5.0, y]], *mark, 4.5);
            self.text([x + 15.0, y], &name, LEFT);
            x += 26.0 + width_of(&name);
        }
    }

    pub fn figure(self, kind: &'static str, title: &str, caption: &str) -> Figure {
        let [width, height] = self.size.map(number);
        let (title, caption) = (printable(title), printable(caption));
        let svg = html! {
            svg xmlns="http://www.w3.org/2000/svg" role="img" width=(width) height=(height)
                viewBox={ "0 0 " (width) " " (height) } font-family="system-ui, Helvetica, Arial, sans-serif"
                fill="currentColor" stroke-linecap="round" stroke-linejoin="round" {
                title { (title) }
                (Html::from_already_escaped(self.body))
            }
        };
        Figure { kind, title, caption, svg: svg.into_string(), is_wide: self.size[0] > 1.3 * WIDTH }
    }
}

/// A drawing, and the words that go with it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Figure {
    /// The kind of figure, such as `pair` or `qq`.
    pub kind: &'static str,
    /// What the figure shows.
    pub title: String,
    /// How to read the figure.
    pub caption: String,
    /// A whole SVG document.
    pub svg: String,
    /// Whether the figure needs the whole width of a page.
    pub is_wide: bool,
}
