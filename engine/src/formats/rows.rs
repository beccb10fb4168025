//! A table of text, whichever character parts its cells.

use super::text;
use crate::Error;

#[derive(Clone)]
pub struct Row {
    pub line: usize,
    pub cells: Vec<String>,
    /// Whether an empty cell keeps its place, as between commas but not between spaces.
    pub delimited: bool,
}

/// The rows that hold anything, split in each way that the text allows: at a tab, semicolon or
/// comma that most lines have, and last at any white space, as PLINK does.
pub fn readings(text: &str) -> impl Iterator<Item = Vec<Row>> {
    let is_common = |separator: &u8| {
        let having = text::lines(text).filter(|(_, line)| line.as_bytes().contains(separator));
        2 * having.count() > text::lines(text).count()
    };
    b"\t;,"
        .iter()
        .copied()
        .filter(is_common)
        .chain([b' '])
        .map(move |separator| split(text, separator))
}

/// The line on which a quotation opens that is never closed, and so swallows the rows after it.
pub fn unclosed_quote(text: &str, rows: &[Row]) -> Option<usize> {
    let swallows = |row: &&Row| row.cells.iter().any(|cell| cell.contains('\n'));
    rows.last().filter(swallows).filter(|_| text.matches('"').count() % 2 == 1).map(|row| row.line)
}

/// What is wrong with a cell of a row.
pub fn fault(file: &str, row: &Row, cell: &str, cause: &str) -> Error {
    Error::at_line(file, row.line, format!("{} {cause}", text::quoted(cell)))
}

fn split(text: &str, separator: u8) -> Vec<Row> {
    let (mut numbers, mut tidy) = (Vec::new(), String::new());
    for (number, line) in text::lines(text) {
        numbers.push(number);
        match separator {
            b' ' => tidy += &line.replace('\t', " "),
            // A header is often typed with spaces above rows that a program wrote with tabs.
            b'\t' if !line.contains('\t') => {
                tidy += &line.split_whitespace().collect::<Vec<_>>().join("\t")
            }
            _ => tidy += line,
        }
        tidy.push('\n');
    }
    let delimited = separator != b' ';
    let row = |record: csv::StringRecord| {
        let cells = record.iter().map(str::trim).filter(|cell| delimited || !cell.is_empty());
        let line = numbers[record.position()?.line() as usize - 1];
        let row = Row { line, cells: cells.map(str::to_owned).collect(), delimited };
        row.cells.iter().any(|cell| !cell.is_empty()).then_some(row)
    };
    let mut builder = csv::ReaderBuilder::new();
    let reader =
        builder.has_headers(false).flexible(true).delimiter(separator).from_reader(tidy.as_bytes());
    reader.into_records().flatten().filter_map(row).collect()
}
