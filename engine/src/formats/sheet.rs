//! A file of traits or covariates: one or two columns that name a sample, then the values.

use super::ids::{self, Key, SampleIndex};
use super::rows::{self, Row};
use super::text;
use super::values::{self, Value};
use crate::study::Sample;
use crate::{Error, Result};

/// A file's rows, matched to a study's samples.
pub struct Sheet {
    pub file: String,
    layout: Layout,
    /// Each with its sample's place in the study.
    rows: Vec<(usize, Row)>,
    samples: usize,
}

impl Sheet {
    /// Without a header, the columns are named `unnamed` and a number, as in PLINK 2.
    pub fn parse(file: &str, text: &str, unnamed: &str, samples: &[Sample]) -> Result<Self> {
        let index = SampleIndex::new(samples);
        let (layout, rows) = Layout::best(file, text, unnamed, (samples, &index), 1)?;
        let mut matched = Vec::new();
        for row in rows.into_iter().skip(layout.first_row) {
            let key @ (family, id) = layout.key(&row);
            let cause = match index.find(key) {
                Some(Some(place)) => {
                    matched.push((place, row));
                    continue;
                }
                Some(None) => ids::SHARED,
                None if family.into_iter().chain([id]).any(|name| name.contains('\u{fffd}')) => {
                    "is not UTF-8; save the file as UTF-8"
                }
                None => continue,
            };
            return Err(rows::fault(file, &row, id, cause));
        }
        Ok(Self { file: file.to_owned(), layout, rows: matched, samples: samples.len() })
    }

    /// Columns that came with the samples: a row for each, in their order.
    pub fn in_order(file: String, names: Vec<String>, rows: Vec<Row>) -> Self {
        let layout = Layout { family_column: None, id_column: names.len(), first_row: 0, names };
        Self { file, layout, samples: rows.len(), rows: rows.into_iter().enumerate().collect() }
    }

    /// The place and the name of each column of values.
    pub fn columns(&self) -> Vec<(usize, &str)> {
        let Layout { id_column, family_column, names, .. } = &self.layout;
        let holds_values = |&(column, name): &(usize, &str)| {
            column != *id_column && Some(column) != *family_column && !name.is_empty()
        };
        names.iter().map(String::as_str).enumerate().filter(holds_values).collect()
    }

    /// The column of this name, in any letter case if that leaves no doubt.
    pub fn find(&self, wanted: &str) -> Result<(usize, &str)> {
        let named = |same: fn(&str, &str) -> bool| -> Vec<_> {
            self.columns().into_iter().filter(|(_, name)| same(name, wanted)).collect()
        };
        let (exact, loose) = (named(|a, b| a == b), named(str::eq_ignore_ascii_case));
        let cause = match (&exact[..], &loose[..]) {
            ([one], _) | ([], [one]) => return Ok(*one),
            (_, []) => {
                format!("no column is named {}; there are {}", text::quoted(wanted), self.names())
            }
            _ => format!("several columns are named {}", text::quoted(wanted)),
        };
        Err(Error::format(&self.file, cause))
    }

    /// The names of the columns, for a message.
    pub fn names(&self) -> String {
        const MOST: usize = 20;
        let columns = self.columns();
        let names: Vec<_> = columns.iter().take(MOST).map(|(_, name)| text::quoted(name)).collect();
        names.join(", ") + if columns.len() > MOST { ", …" } else { "" }
    }

    /// A column's value for each sample, and the number of samples that have a row.
    pub fn values(&self, column: usize) -> Result<(Vec<Value<'_>>, usize)> {
        let mut matched: Vec<Option<Value>> = vec![None; self.samples];
        for (place, row) in &self.rows {
            let failure = |cause: String| Error::at_line(&self.file, row.line, cause);
            let value =
                Value { line: row.line, text: self.layout.cell(row, column).map_err(failure)? };
            if let Some(earlier) = matched[*place].replace(value)
                && earlier.text != value.text
            {
                let id = text::quoted(self.layout.key(row).1);
                return Err(failure(format!(
                    "sample {id} has another value on line {}",
                    earlier.line
                )));
            }
        }
        let count = matched.iter().flatten().count();
        Ok((
            matched.into_iter().map(|value| value.unwrap_or(Value { line: 0, text: "" })).collect(),
            count,
        ))
    }
}

/// Where a file keeps its IDs and its values.
pub struct Layout {
    family_column: Option<usize>,
    id_column: usize,
    pub first_row: usize,
    /// Every column's name.
    names: Vec<String>,
}

impl Layout {
    /// Of the ways to read a text, the one that names most samples in rows with `least_values`.
    pub fn best(
        file: &str,
        text: &str,
        unnamed: &str,
        (samples, index): (&[Sample], &SampleIndex),
        least_values: usize,
    ) -> Result<(Self, Vec<Row>)> {
        let (mut best, mut most_matches, mut first_reading) = (None, 0, None);
        for rows in rows::readings(text) {
            let layout = Self::from_header(&rows)
                .or_else(|| Self::from_ids(&rows, unnamed, index, least_values));
            let data = |layout: &Self| {
                rows[layout.first_row..]
                    .iter()
                    .filter(|row| index.find(layout.key(row)).is_some())
                    .count()
            };
            match layout.map(|layout| (data(&layout), layout)) {
                Some((matches, layout)) if matches > most_matches => {
                    let is_all = layout.first_row + matches == rows.len();
                    (best, most_matches) = (Some((layout, rows)), matches);
                    if is_all {
                        break;
                    }
                }
                _ => first_reading = first_reading.or(Some(rows)),
            }
        }
        let (layout, rows) =
            best.ok_or_else(|| ids::no_match(file, &first_reading.unwrap_or_default(), samples))?;
        if let Some(line) = rows::unclosed_quote(text, &rows) {
            return Err(Error::at_line(file, line, "a quotation mark is never closed"));
        }
        Ok((layout, rows))
    }

    /// A header with an IID column settles the layout, whatever stands above it.
    fn from_header(rows: &[Row]) -> Option<Self> {
        rows.iter().enumerate().find_map(|(at, row)| {
            let column = |name: &str| {
                let named = |cell: &String| cell.trim_start_matches('#').eq_ignore_ascii_case(name);
                row.cells.iter().position(named)
            };
            Some(Self {
                family_column: column("FID"),
                id_column: column("IID")?,
                first_row: at + 1,
                names: row.cells.clone(),
            })
        })
    }

    /// Otherwise the IDs are in the leading columns, and FID is there if it serves to match
    /// most of the rows that match at all.
    fn from_ids(
        rows: &[Row],
        unnamed: &str,
        index: &SampleIndex,
        least_values: usize,
    ) -> Option<Self> {
        let candidate = |family_column, id_column| {
            let mut layout = Self { family_column, id_column, first_row: 0, names: Vec::new() };
            let matches = |row: &Row| {
                row.cells.len() > id_column + least_values && index.find(layout.key(row)).is_some()
            };
            let (first_row, count) =
                (rows.iter().position(matches)?, rows.iter().filter(|row| matches(row)).count());
            layout.first_row = first_row;
            Some((layout, count))
        };
        let mut layout = match (candidate(Some(0), 1), candidate(None, 0)) {
            (Some(both), Some(alone)) if 2 * both.1 <= alone.1 => alone.0,
            (both, alone) => both.or(alone)?.0,
        };
        let (first_trait, width) = (layout.id_column + 1, rows[layout.first_row].cells.len());
        let is_header = |row: &&Row| {
            let is_name = |cell: &String| !values::is_value(cell);
            row.cells.len() == width && row.cells[first_trait..].iter().any(is_name)
        };
        layout.names = match rows[..layout.first_row].iter().find(is_header) {
            Some(header) => header.cells.clone(),
            None => (0..width)
                .map(|at| format!("{unnamed}{}", (at + 1).saturating_sub(first_trait)))
                .collect(),
        };
        Some(layout)
    }

    pub fn key<'a>(&self, row: &'a Row) -> Key<'a> {
        let cell = |column: usize| row.cells.get(column).map_or("", String::as_str);
        (self.family_column.map(cell), cell(self.id_column))
    }

    fn cell<'a>(&self, row: &'a Row, column: usize) -> Result<&'a str, String> {
        let (found, expected) = (row.cells.len(), self.names.len());
        let overflows = row.cells.iter().skip(expected).any(|cell| !cell.is_empty());
        // Between spaces, a short line does not show which of several values it lacks.
        let ambiguous = found < expected && !row.delimited && found > self.id_column + 1;
        if overflows || ambiguous {
            return Err(format!("this line has {found} columns, but the file has {expected}"));
        }
        Ok(row.cells.get(column).map_or("", String::as_str))
    }
}
