//! A column's cells as a trait or a covariate.

use std::collections::BTreeSet;

use compact_str::{CompactString, format_compact};

use super::text;
use crate::study::{Covariate, Status, Trait};
use crate::{Error, Result};

/// A cell as it stands in a file.
#[derive(Clone, Copy, Debug)]
pub struct Value<'a> {
    pub line: usize,
    pub text: &'a str,
}

#[derive(Clone, Copy, PartialEq)]
enum Reading<'a> {
    Missing,
    Number(f64),
    Word(&'a str),
}

pub const MISSING_WORDS: [&str; 8] = ["", "na", "nan", "n/a", "#n/a", "null", ".", "-"];
const CONTROL_WORDS: [&str; 6] = ["control", "controls", "ctrl", "unaffected", "false", "no"];
const CASE_WORDS: [&str; 5] = ["case", "cases", "affected", "true", "yes"];

fn is_among(text: &str, words: &[&str]) -> bool {
    words.iter().any(|word| text.eq_ignore_ascii_case(word))
}

fn reading(text: &str) -> Reading<'_> {
    let number = match *text.as_bytes() {
        [digit @ b'0'..=b'9'] => return Reading::Number(f64::from(digit - b'0')),
        _ => text.parse::<f64>().or_else(|_| text.replace(',', ".").replace('−', "-").parse()),
    };
    match number {
        Ok(-9.0) => Reading::Missing,
        Ok(number) if number.is_finite() => Reading::Number(number),
        _ if is_among(text, &MISSING_WORDS) => Reading::Missing,
        _ => Reading::Word(text),
    }
}

/// Whether a cell reads as a value, and so cannot be a column's name.
pub fn is_value(text: &str) -> bool {
    !matches!(reading(text), Reading::Word(_))
}

/// A column's numbers, with the first of them and its first word.
struct Column<'a> {
    numbers: Vec<Option<f64>>,
    number: Option<Value<'a>>,
    word: Option<Value<'a>>,
}

impl<'a> Column<'a> {
    fn read(file: &str, values: &[Value<'a>]) -> Result<Self> {
        let mut word = None;
        let read = |value: &Value<'a>| match reading(value.text) {
            Reading::Number(number) => Some(number),
            Reading::Word(_) => {
                word.get_or_insert(*value);
                None
            }
            Reading::Missing => None,
        };
        let numbers: Vec<_> = values.iter().map(read).collect();
        let numeric = || values.iter().zip(&numbers).filter_map(|(value, is)| is.and(Some(*value)));
        // 1,234 is a decimal only if no number has a point, and some cannot be thousands.
        let may_be_thousands =
            |value: Value| value.text.split_once(',').is_none_or(|(_, after)| after.len() == 3);
        if let Some(value) = numeric().find(|value| value.text.contains(','))
            && (numeric().any(|value| value.text.contains('.')) || numeric().all(may_be_thousands))
        {
            let cause = format!(
                "the comma in {} may mark decimals or thousands; write numbers with a point and no comma",
                text::quoted(value.text)
            );
            return Err(Error::at_line(file, value.line, cause));
        }
        let number = numeric().next();
        Ok(Self { numbers, number, word })
    }

    fn has_three_numbers(&self) -> bool {
        let mut seen = BTreeSet::new();
        self.numbers.iter().flatten().any(|number| seen.insert(number.to_bits()) && seen.len() > 2)
    }
}

/// The trait, and its coding in words; `None` if no sample has a value.
///
/// Numbers besides 0, 1 and 2 make it quantitative, though a single whole one may be a code for
/// missing. Otherwise a column with a 2 is read as PLINK reads it, where 0 is missing, and one
/// without is 0/1.
pub fn as_trait(
    file: &str,
    values: &[Value],
    is_quantitative: bool,
) -> Result<Option<(Trait, &'static str)>> {
    let column = Column::read(file, values)?;
    let numbers = match (column.number, column.word) {
        (None, None) => return Ok(None),
        (Some(_), None) => column.numbers,
        (None, Some(_)) => {
            return Ok(Some((Trait::Binary(statuses_in_words(file, values)?), "in words")));
        }
        (Some(_), Some(word)) => {
            let cause =
                format!("the trait mixes numbers with words such as {}", text::quoted(word.text));
            return Err(Error::at_line(file, word.line, cause));
        }
    };
    let is_code = |number: f64| [0.0, 1.0, 2.0].contains(&number);
    let mut others = values
        .iter()
        .zip(&numbers)
        .filter_map(|(value, number)| Some((value, number.filter(|&number| !is_code(number))?)));
    let other = others.next();
    if let Some((value, other)) = other.filter(|_| !is_quantitative)
        && other.fract() == 0.0
        && others.all(|(_, number)| number == other)
        && numbers.iter().flatten().any(|&number| is_code(number))
    {
        let cause = format!(
            "the trait looks like case/control, but for the value {}. Write NA if that means \
             missing, or say --quantitative",
            text::quoted(value.text)
        );
        return Err(Error::at_line(file, value.line, cause));
    }
    if is_quantitative || other.is_some() {
        return Ok(Some((Trait::Quantitative(numbers), "quantitative")));
    }
    let (control, coding) = match [0.0, 1.0, 2.0].map(|code| numbers.contains(&Some(code))) {
        [_, false, false] => return Ok(None),
        [false, ..] => (1.0, "1 = control, 2 = case"),
        [true, _, true] => (1.0, "1 = control, 2 = case, 0 = missing"),
        [true, _, false] => (0.0, "0 = control, 1 = case"),
    };
    let status = |number: Option<f64>| match number? - control {
        0.0 => Some(Status::Control),
        1.0 => Some(Status::Case),
        _ => None,
    };
    Ok(Some((Trait::Binary(numbers.into_iter().map(status).collect()), coding)))
}

fn statuses_in_words(file: &str, values: &[Value]) -> Result<Vec<Option<Status>>> {
    let status = |value: &Value| match reading(value.text) {
        Reading::Word(word) if is_among(word, &CONTROL_WORDS) => Ok(Some(Status::Control)),
        Reading::Word(word) if is_among(word, &CASE_WORDS) => Ok(Some(Status::Case)),
        Reading::Word(word) => {
            let cause = format!(
                "the trait value {} is neither a number nor a status such as case or control",
                text::quoted(word)
            );
            Err(Error::at_line(file, value.line, cause))
        }
        Reading::Missing | Reading::Number(_) => Ok(None),
    };
    values.iter().map(status).collect()
}

/// A column of words is categorical, and so is one of just two numbers, for which it makes no
/// difference to a model.
pub fn as_covariate(
    file: &str,
    name: &str,
    values: &[Value],
    is_categorical: bool,
) -> Result<Covariate> {
    let (column, name) = (Column::read(file, values)?, text::quoted(name));
    match (column.number, column.word) {
        (None, None) => {
            Err(Error::format(file, format!("no sample has a value of the covariate {name}")))
        }
        (Some(_), Some(word)) if !is_categorical => {
            let cause = format!(
                "the covariate {name} mixes numbers with words such as {}. If they are all categories, say so with --covar-categorical",
                text::quoted(word.text)
            );
            Err(Error::at_line(file, word.line, cause))
        }
        (Some(_), None) if !is_categorical && column.has_three_numbers() => {
            Ok(Covariate::Numeric(column.numbers))
        }
        _ => {
            let label = |value: &Value| match reading(value.text) {
                Reading::Missing => None,
                Reading::Number(number) => Some(format_compact!("{number}")),
                Reading::Word(word) => Some(CompactString::from_str_to_lowercase(word)),
            };
            let labels: Vec<_> = values.iter().map(label).collect();
            let mut levels = BTreeSet::new();
            levels.extend(labels.iter().flatten());
            let levels = Vec::from_iter(levels);
            let level = |label: &Option<CompactString>| {
                Some(levels.binary_search(&label.as_ref()?).ok()? as u32)
            };
            Ok(Covariate::Categorical(labels.iter().map(level).collect()))
        }
    }
}
