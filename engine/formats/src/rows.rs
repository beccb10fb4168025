//! A table of text, with any separator between its cells.

use interloci_core::Error;
use interloci_core::sort::Sort;
use interloci_core::text::quoted;

use crate::text;

/// Rows of cells. They share one string, since a biobank's files have millions.
#[derive(Default)]
pub struct Rows {
    text: String,
    /// Where each cell ends in `text`.
    cell_ends: Vec<usize>,
    /// Each row's line, and where its cells end.
    rows: Vec<[usize; 2]>,
    /// The separator of cells. If it is a space, an empty cell does not keep its place.
    pub separator: u8,
}

#[derive(Clone, Copy)]
pub struct Row<'a> {
    pub line: usize,
    text: &'a str,
    start: usize,
    ends: &'a [usize],
}

impl Rows {
    pub fn push(&mut self, line: usize, cells: impl IntoIterator<Item = impl AsRef<str>>) {
        for cell in cells {
            self.text.push_str(cell.as_ref());
            self.cell_ends.push(self.text.len());
        }
        self.rows.push([line, self.cell_ends.len()]);
    }

    pub fn len(&self) -> usize {
        self.rows.len()
    }

    #[inline]
    pub fn row(&self, at: usize) -> Row<'_> {
        let [line, end] = self.rows[at];
        let first = at.checked_sub(1).map_or(0, |at| self.rows[at][1]);
        let start = first.checked_sub(1).map_or(0, |cell| self.cell_ends[cell]);
        Row { line, text: &self.text, start, ends: &self.cell_ends[first..end] }
    }

    /// The median number of cells in a row. Of two rows it is the second's, as the first is a header.
    pub fn usual_width(&self) -> usize {
        let rows = self.from(usize::from(self.len() > 1)).step_by(self.len() / 1000 + 1);
        let mut widths: Vec<_> = rows.map(Row::len).collect();
        widths.order_by(Ord::cmp);
        widths.get(widths.len() / 2).copied().unwrap_or(0)
    }

    /// The rows from `first` on.
    pub fn from(&self, first: usize) -> impl DoubleEndedIterator<Item = Row<'_>> + Clone {
        (first..self.len()).map(|at| self.row(at))
    }
}

impl<'a> Row<'a> {
    pub fn len(self) -> usize {
        self.ends.len()
    }

    /// The cell in column `at`, which is empty past the row's end.
    #[inline]
    pub fn cell(self, at: usize) -> &'a str {
        let start = || at.checked_sub(1).map_or(self.start, |before| self.ends[before]);
        self.ends.get(at).map_or("", |&end| &self.text[start()..end])
    }

    pub fn cells(self) -> impl Iterator<Item = &'a str> + Clone {
        (0..self.len()).map(move |at| self.cell(at))
    }
}

/// The rows that hold anything, split in each way that the text allows: at a tab, semicolon or
/// comma that most lines have, and last at any white space, as PLINK does.
pub fn readings(text: &str) -> impl Iterator<Item = Rows> {
    let is_common = |separator: &u8| {
        let having = text::lines(text).filter(|(_, line)| line.as_bytes().contains(separator));
        text.as_bytes().contains(separator) && 2 * having.count() > text::lines(text).count()
    };
    let separators = b"\t;,".iter().copied().filter(is_common).chain(*b" ");
    separators.map(move |separator| split(text, separator))
}

/// The line on which a quotation opens that is never closed, and so swallows the rows after it.
pub fn unclosed_quote(text: &str, rows: &Rows) -> Option<usize> {
    let swallows = |row: &Row| row.cells().any(|cell| cell.contains('\n'));
    let last = rows.from(0).next_back().filter(swallows);
    last.filter(|_| text.matches('"').count() % 2 == 1).map(|row| row.line)
}

/// An error that quotes a cell and gives its line.
pub fn fault(file: &str, row: Row, cell: &str, cause: &str) -> Error {
    Error::at_line(file, row.line, format!("{} {cause}", quoted(cell)))
}

/// A name without the apostrophe that keeps a spreadsheet from running it as a formula.
fn unprotected(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|rest| rest.starts_with(['=', '+', '-', '@'])).unwrap_or(cell)
}

fn split(text: &str, separator: u8) -> Rows {
    let (mut numbers, mut tidy) = (Vec::new(), String::with_capacity(text.len() + 1));
    for (number, line) in text::lines(text) {
        numbers.push(number);
        match (separator, line.contains('\t')) {
            (b' ', true) => tidy += &line.replace('\t', " "),
            // A header is often typed with spaces above rows that a program wrote with tabs.
            (b'\t', false) => tidy += &line.split_whitespace().collect::<Vec<_>>().join("\t"),
            _ => tidy += line,
        }
        tidy.push('\n');
    }
    let mut builder = csv::ReaderBuilder::new();
    let mut reader =
        builder.has_headers(false).flexible(true).delimiter(separator).from_reader(tidy.as_bytes());
    let (is_spaced, mut record) = (separator == b' ', csv::StringRecord::new());
    let mut rows = Rows { separator, ..Rows::default() };
    while let Ok(true) = reader.read_record(&mut record) {
        let cells = || record.iter().map(|cell| unprotected(cell.trim()));
        if let Some(position) = record.position().filter(|_| cells().any(|cell| !cell.is_empty())) {
            let cells = cells().filter(|cell| !(is_spaced && cell.is_empty()));
            rows.push(numbers[position.line() as usize - 1], cells);
        }
    }
    rows
}
