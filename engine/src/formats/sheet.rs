//! A file of traits or covariates: one or two columns that name a sample, then the values.

use super::ids::{self, Found};
use super::matching::Matched;
use super::rows::{self, Rows};
use super::text;
use super::values::Value;
use crate::study::Sample;
use crate::{Error, Result};

/// A file's columns, with a value for each of a study's samples.
pub struct Sheet {
    pub file: String,
    matched: Matched,
    samples: usize,
}

impl Sheet {
    pub fn parse(file: &str, text: &str, unnamed: &str, samples: &[Sample]) -> Result<Self> {
        let matched = Matched::best(file, text, unnamed, samples, 1)?;
        for (row, found) in matched.rows() {
            let (family, id) = matched.key(row);
            let is_garbled =
                || family.into_iter().chain([id]).any(|name| name.contains('\u{fffd}'));
            let cause = match found {
                Found::Several => ids::SHARED,
                Found::Nobody if is_garbled() => "is not UTF-8; save the file as UTF-8",
                _ => continue,
            };
            return Err(rows::fault(file, row, id, cause));
        }
        Ok(Self { file: file.to_owned(), matched, samples: samples.len() })
    }

    /// Columns that came with the samples: a row for each, in their order.
    pub fn in_order(file: String, names: Vec<String>, rows: Rows) -> Self {
        Self { file, samples: rows.len(), matched: Matched::in_order(names, rows) }
    }

    /// The place and the name of each column of values.
    pub fn columns(&self) -> Vec<(usize, &str)> {
        self.matched.columns()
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
        let mut values = vec![Value { line: 0, text: "" }; self.samples];
        for (row, found) in self.matched.rows() {
            let Found::One(place) = found else { continue };
            let failure = |cause: String| Error::at_line(&self.file, row.line, cause);
            let text = self.matched.cell(row, column).map_err(failure)?;
            let earlier =
                std::mem::replace(&mut values[place as usize], Value { line: row.line, text });
            if earlier.line > 0 && earlier.text != text {
                let id = text::quoted(self.matched.key(row).1);
                return Err(failure(format!(
                    "sample {id} has another value on line {}",
                    earlier.line
                )));
            }
        }
        let count = values.iter().filter(|value| value.line > 0).count();
        Ok((values, count))
    }
}
