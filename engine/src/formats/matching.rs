//! Which columns of a file name samples, and which sample each row is of.

use super::ids::{self, Found, Key, SampleIndex};
use super::rows::{self, Row, Rows};
use super::values;
use crate::study::Sample;
use crate::{Error, Result};

/// A file's rows, matched to a study's samples.
pub struct Matched {
    layout: Layout,
    rows: Rows,
    /// For each row from the layout's first.
    found: Vec<Found>,
}

/// Where a file keeps its IDs and its values.
struct Layout {
    family_column: Option<usize>,
    id_column: usize,
    first_row: usize,
    /// Every column's name.
    names: Vec<String>,
}

impl Matched {
    /// Of the ways to read a text, the one that names most samples in rows with `least_values`.
    /// Without a header, the columns are named `unnamed` and a number, as in PLINK 2.
    pub fn best(
        file: &str,
        text: &str,
        unnamed: &str,
        samples: &[Sample],
        least_values: usize,
    ) -> Result<Self> {
        let index = SampleIndex::new(samples);
        let (mut best, mut most_matches, mut first_reading) = (None, 0, None);
        for rows in rows::readings(text) {
            let layout = Layout::from_header(&rows)
                .or_else(|| Layout::from_ids(&rows, unnamed, &index, least_values));
            let of_rows = |layout: &Layout| {
                rows.from(layout.first_row).map(|row| index.find(layout.key(row))).collect()
            };
            let found: Vec<_> = layout.as_ref().map(of_rows).unwrap_or_default();
            let matches = found.iter().filter(|&&found| found != Found::Nobody).count();
            match layout {
                Some(layout) if matches > most_matches => {
                    let is_all = matches == found.len();
                    (best, most_matches) = (Some(Self { layout, rows, found }), matches);
                    if is_all {
                        break;
                    }
                }
                _ => first_reading = first_reading.or(Some(rows)),
            }
        }
        let best =
            best.ok_or_else(|| ids::no_match(file, &first_reading.unwrap_or_default(), samples))?;
        match rows::unclosed_quote(text, &best.rows) {
            Some(line) => Err(Error::at_line(file, line, "a quotation mark is never closed")),
            None => Ok(best),
        }
    }

    /// Columns that came with the samples: a row for each, in their order.
    pub fn in_order(names: Vec<String>, rows: Rows) -> Self {
        let layout = Layout { family_column: None, id_column: names.len(), first_row: 0, names };
        Self { layout, found: (0..rows.len() as u32).map(Found::One).collect(), rows }
    }

    pub fn rows(&self) -> impl Iterator<Item = (Row<'_>, Found)> {
        self.rows.from(self.layout.first_row).zip(self.found.iter().copied())
    }

    pub fn key<'a>(&self, row: Row<'a>) -> Key<'a> {
        self.layout.key(row)
    }

    /// The place and the name of each column of values.
    pub fn columns(&self) -> Vec<(usize, &str)> {
        let Layout { id_column, family_column, names, .. } = &self.layout;
        let holds_values = |&(column, name): &(usize, &str)| {
            column != *id_column && Some(column) != *family_column && !name.is_empty()
        };
        names.iter().map(String::as_str).enumerate().filter(holds_values).collect()
    }

    /// Fails if the row's cells do not line up with the columns.
    pub fn cell<'a>(&self, row: Row<'a>, column: usize) -> Result<&'a str, String> {
        let (found, expected) = (row.len(), self.layout.names.len());
        let overflows = (expected..found).any(|at| !row.cell(at).is_empty());
        // Between spaces, a short line does not show which of several values it lacks.
        let ambiguous =
            found < expected && self.rows.is_spaced && found > self.layout.id_column + 1;
        if overflows || ambiguous {
            return Err(format!("this line has {found} columns, but the file has {expected}"));
        }
        Ok(row.cell(column))
    }
}

impl Layout {
    /// A header with an IID column settles the layout, whatever stands above it.
    fn from_header(rows: &Rows) -> Option<Self> {
        rows.from(0).enumerate().find_map(|(at, row)| {
            let column = |name: &str| {
                row.cells().position(|cell| cell.trim_start_matches('#').eq_ignore_ascii_case(name))
            };
            Some(Self {
                id_column: column("IID")?,
                family_column: column("FID"),
                first_row: at + 1,
                names: row.cells().map(str::to_owned).collect(),
            })
        })
    }

    /// Otherwise the IDs are in the leading columns, and FID is there if it serves to match
    /// most of the rows that match at all.
    fn from_ids(
        rows: &Rows,
        unnamed: &str,
        index: &SampleIndex,
        least_values: usize,
    ) -> Option<Self> {
        let candidate = |family_column, id_column| {
            let mut layout = Self { family_column, id_column, first_row: 0, names: Vec::new() };
            let matches = |row: Row| {
                row.len() > id_column + least_values && index.find(layout.key(row)) != Found::Nobody
            };
            let first_row = rows.from(0).position(matches)?;
            let count = rows.from(first_row).filter(|&row| matches(row)).count();
            layout.first_row = first_row;
            Some((layout, count))
        };
        let both = candidate(Some(0), 1);
        let may_lose = both.as_ref().is_none_or(|both| 2 * both.1 <= rows.len());
        let mut layout = match (both, may_lose.then(|| candidate(None, 0)).flatten()) {
            (Some(both), Some(alone)) if 2 * both.1 <= alone.1 => alone.0,
            (both, alone) => both.or(alone)?.0,
        };
        let (first_trait, width) = (layout.id_column + 1, rows.row(layout.first_row).len());
        let is_header =
            |row: &Row| row.len() == width && !row.cells().skip(first_trait).all(values::is_value);
        layout.names = match rows.from(0).take(layout.first_row).find(is_header) {
            Some(header) => header.cells().map(str::to_owned).collect(),
            None => (0..width)
                .map(|at| format!("{unnamed}{}", (at + 1).saturating_sub(first_trait)))
                .collect(),
        };
        Some(layout)
    }

    fn key<'a>(&self, row: Row<'a>) -> Key<'a> {
        (self.family_column.map(|column| row.cell(column)), row.cell(self.id_column))
    }
}
