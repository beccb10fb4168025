//! A column's cells as numbers, words and missing values.

use std::collections::BTreeSet;

use Reading::{Missing, Number, Word};
use interloci_core::text::quoted;
use interloci_core::{Error, Result};

use crate::numbers;

/// A cell as it stands in a file.
#[derive(Clone, Copy)]
pub struct SheetValue<'a> {
    pub line: usize,
    pub text: &'a str,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Reading<'a> {
    Missing,
    Number(f64),
    Word(&'a str),
}

pub const MISSING_WORDS: [&str; 8] = ["", "na", "nan", "n/a", "#n/a", "null", ".", "-"];
/// PLINK's code for a missing value.
const USUAL_CODE: f64 = -9.0;

pub fn is_among(text: &str, words: &[impl AsRef<str>]) -> bool {
    words.iter().any(|word| text.eq_ignore_ascii_case(word.as_ref()))
}

fn reading(text: &str) -> Reading<'_> {
    match numbers::plain(text) {
        Some(number) => Number(number),
        None if is_among(text, &MISSING_WORDS) => Missing,
        None => Word(text),
    }
}

/// Whether a cell reads as a value, and so cannot be a column's name.
pub fn is_value(text: &str) -> bool {
    !matches!(reading(text), Word(_))
}

/// One column of a file, with a cell for each of a study's samples.
pub struct SheetColumn<'a> {
    pub file: &'a str,
    pub name: &'a str,
    pub cells: Vec<SheetValue<'a>>,
    pub readings: Vec<Reading<'a>>,
}

impl<'a> SheetColumn<'a> {
    /// Reads `cells`. `codes` are the values that mean missing, besides [`MISSING_WORDS`].
    pub fn new(file: &'a str, name: &'a str, cells: Vec<SheetValue<'a>>, codes: &[&str]) -> Self {
        let numeric_codes: Vec<_> = codes.iter().filter_map(|code| numbers::plain(code)).collect();
        let read = |cell: &SheetValue<'a>| match reading(cell.text) {
            Number(number) if numeric_codes.contains(&number) => Missing,
            Word(word) if is_among(word, codes) => Missing,
            reading => reading,
        };
        Self { file, name, readings: cells.iter().map(read).collect(), cells }
    }

    pub fn numbers(&self) -> impl Iterator<Item = (SheetValue<'a>, f64)> + Clone {
        self.cells.iter().zip(&self.readings).filter_map(|(&cell, reading)| match reading {
            Number(number) => Some((cell, *number)),
            _ => None,
        })
    }

    pub fn words(&self) -> impl Iterator<Item = SheetValue<'a>> {
        let cells = self.cells.iter().zip(&self.readings);
        cells.filter(|(_, reading)| matches!(reading, Word(_))).map(|(&cell, _)| cell)
    }

    pub fn to_numbers(&self) -> Vec<Option<f64>> {
        let number = |reading: &Reading| match *reading {
            Number(number) => Some(number),
            _ => None,
        };
        self.readings.iter().map(number).collect()
    }

    pub fn has_three_numbers(&self) -> bool {
        let mut seen = BTreeSet::new();
        self.numbers().any(|(_, number)| seen.insert(number.to_bits()) && seen.len() > 2)
    }

    pub fn fault(&self, cell: SheetValue, cause: String) -> Error {
        Error::at_line(self.file, cell.line, cause)
    }

    /// Reads numbers that all have the same unit, or marks between their thousands.
    pub fn read_quantities(&mut self) -> Result<()> {
        let is_present = |&at: &usize| match self.readings[at] {
            Number(number) => number != USUAL_CODE,
            reading => reading != Missing,
        };
        let bare = self.words().next().and_then(|_| {
            let present: Vec<_> = (0..self.cells.len()).filter(is_present).collect();
            Some((numbers::bare(present.iter().map(|&at| self.cells[at].text))?, present))
        });
        let Some((bare, present)) = bare else {
            return self.check_commas(self.numbers().map(|(cell, _)| cell));
        };
        let cell = |(&at, text): (&usize, _)| SheetValue { text, ..self.cells[at] };
        self.check_commas(present.iter().zip(bare.iter().map(String::as_str)).map(cell))?;
        for (at, text) in present.into_iter().zip(&bare) {
            self.readings[at] = numbers::plain(text).map_or(Missing, Number);
        }
        Ok(())
    }

    /// Fails unless commas must be decimal: no number has a point, and some cannot be thousands.
    fn check_commas<'b>(&self, cells: impl Iterator<Item = SheetValue<'b>> + Clone) -> Result<()> {
        let may_be_thousands =
            |cell: SheetValue| cell.text.split_once(',').is_none_or(|(_, after)| after.len() == 3);
        if let Some(cell) = cells.clone().find(|cell| cell.text.contains(','))
            && (cells.clone().any(|cell| cell.text.contains('.'))
                || cells.clone().all(may_be_thousands))
        {
            let cause = format!(
                "the comma in {} may mark decimals or thousands; write numbers with a point and no comma",
                quoted(cell.text)
            );
            return Err(self.fault(cell, cause));
        }
        Ok(())
    }

    /// Makes −9 missing, and fails at another number that looks like a code for missing. `stated`
    /// are the codes of `--missing-phenotype`, where `NA` says that every other number is real.
    pub fn settle_codes(&mut self, stated: &[String]) -> Result<()> {
        if is_among("NA", stated) {
            return Ok(());
        }
        let doubt = |column: &Self, cell: SheetValue| {
            let cause = format!(
                "{0} in the column {1} may be a code for a missing value. If it is, say \
                 --missing-phenotype={0}; if it is a real value, say --missing-phenotype NA",
                cell.text,
                quoted(column.name)
            );
            column.fault(cell, cause)
        };
        let is_neighbour = |(_, one)| one != USUAL_CODE && f64::abs(one - USUAL_CODE) <= 1.0;
        let usual = self.numbers().find(|&(_, number)| number == USUAL_CODE);
        match usual.filter(|_| self.numbers().any(is_neighbour)) {
            Some((cell, _)) if stated.is_empty() => return Err(doubt(self, cell)),
            Some(_) => {}
            None => {
                let coded = self.readings.iter_mut().filter(|one| **one == Number(USUAL_CODE));
                coded.for_each(|reading| *reading = Missing);
            }
        }
        self.outlying_code().map_or(Ok(()), |cell| Err(doubt(self, cell)))
    }

    /// A number such as −99, 999 or −999.9 that lies far from all the others.
    fn outlying_code(&self) -> Option<SheetValue<'a>> {
        let is_nines = |number: f64| {
            number.abs() >= 99.0
                && number.abs().floor() % 100.0 == 99.0
                && number.abs().to_string().chars().all(|digit| "9.".contains(digit))
        };
        let others =
            || self.numbers().map(|(_, number)| number).filter(|&number| !is_nines(number));
        let mut suspects = self.numbers().filter(|&(_, number)| is_nines(number)).peekable();
        suspects.peek()?;
        let (least, most) = (others().reduce(f64::min)?, others().reduce(f64::max)?);
        let gap = |number: f64| (least - number).max(number - most);
        let (cell, code) = suspects.max_by(|a, b| gap(a.1).total_cmp(&gap(b.1)))?;
        // A real value may lie somewhat apart, but then it seldom recurs.
        let recurs = self.numbers().filter(|&(_, number)| number == code).nth(2).is_some();
        let is_apart = gap(code) > (most - least) * if recurs { 0.1 } else { 1.0 };
        (is_apart || (code < 0.0 && least >= 0.0)).then_some(cell)
    }
}
