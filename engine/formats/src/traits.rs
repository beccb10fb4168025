//! A column as the trait: a measurement, or cases and controls.

use interloci_core::options::TraitOptions;
use interloci_core::study::{Status, Trait};
use interloci_core::text::{quoted, some_of};
use interloci_core::{Error, Result};

use crate::values::{Reading, SheetColumn, SheetValue, is_among};

const CONTROL_WORDS: [&str; 6] = ["control", "controls", "ctrl", "co", "unaffected", "healthy"];
const CASE_WORDS: [&str; 5] = ["case", "cases", "ca", "affected", "patient"];
const NO_WORDS: [&str; 7] = ["false", "f", "no", "n", "negative", "neg", "absent"];
const YES_WORDS: [&str; 7] = ["true", "t", "yes", "y", "positive", "pos", "present"];

/// Reads the trait, with its coding in words. Returns `None` if no sample has a value.
pub fn read(mut column: SheetColumn, options: &TraitOptions) -> Result<Option<(Trait, String)>> {
    column.read_quantities()?;
    column.settle_codes(&options.missing_phenotype)?;
    match (column.numbers().next(), column.words().next(), &options.case) {
        (None, None, _) => Ok(None),
        (.., Some(case)) => with_case(&column, case).map(Some),
        (Some(_), None, _) => of_numbers(&column, options.quantitative),
        (None, Some(_), _) => of_words(&column).map(Some),
        (Some(_), Some(word), _) => {
            let cause = format!(
                "the trait mixes numbers with words such as {}. If that means a missing value, say so with --missing-phenotype",
                quoted(word.text)
            );
            Err(column.fault(word, cause))
        }
    }
}

/// Reads a numeric trait. Values besides 0, 1 and 2 make it quantitative, though a single whole one
/// may be a code for missing. Otherwise a column with a 2 is PLINK's 1/2 with 0 missing, and one
/// without is 0/1.
fn of_numbers(column: &SheetColumn, is_quantitative: bool) -> Result<Option<(Trait, String)>> {
    let is_code = |number: f64| [0.0, 1.0, 2.0].contains(&number);
    let mut others = column.numbers().filter(|&(_, number)| !is_code(number));
    let other = others.next();
    if let Some((cell, other)) = other.filter(|_| !is_quantitative)
        && other.fract() == 0.0
        && others.all(|(_, number)| number == other)
        && column.numbers().any(|(_, number)| is_code(number))
    {
        let cause = format!(
            "the trait looks like case/control, but for the value {}. Say --missing-phenotype={other} \
             if that means missing, --case if the values are two classes, or else --quantitative",
            quoted(cell.text)
        );
        return Err(column.fault(cell, cause));
    }
    let numbers = column.to_numbers();
    if is_quantitative || other.is_some() {
        return Ok(Some((Trait::Quantitative(numbers), "quantitative".into())));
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
    Ok(Some((Trait::Binary(numbers.into_iter().map(status).collect()), coding.into())))
}

fn of_words(column: &SheetColumn) -> Result<(Trait, String)> {
    let known = |word: &str| match word {
        _ if is_among(word, &CONTROL_WORDS) || is_among(word, &NO_WORDS) => Some(Status::Control),
        _ => (is_among(word, &CASE_WORDS) || is_among(word, &YES_WORDS)).then_some(Status::Case),
    };
    if let Some(word) = column.words().find(|word| known(word.text).is_none()) {
        let remedy = match &classes(column)[..] {
            [one, other] => format!("Say with --case whether {} or {} marks a case", one, other),
            _ => "A status has just two values".into(),
        };
        let cause = format!(
            "the trait value {} is neither a number nor a status such as case or control. {remedy}",
            quoted(word.text)
        );
        return Err(column.fault(word, cause));
    }
    let status = |reading: &Reading| match *reading {
        Reading::Word(word) => known(word),
        _ => None,
    };
    let example = |wanted| column.words().find(|word| known(word.text) == Some(wanted));
    let coding = match [Status::Control, Status::Case].map(example) {
        [Some(control), Some(case)] => coding(control, case),
        _ => "in words".into(),
    };
    Ok((Trait::Binary(column.readings.iter().map(status).collect()), coding))
}

fn coding(control: SheetValue, case: SheetValue) -> String {
    format!("{} = control, {} = case", control.text, case.text)
}

fn is_same(a: Reading, b: Reading) -> bool {
    match (a, b) {
        (Reading::Word(a), Reading::Word(b)) => a == b || a.to_lowercase() == b.to_lowercase(),
        _ => a == b,
    }
}

/// The first few different values of a column, quoted for a message.
fn classes(column: &SheetColumn) -> Vec<String> {
    let mut found: Vec<(SheetValue, Reading)> = Vec::new();
    for (&cell, &reading) in column.cells.iter().zip(&column.readings) {
        let is_new = found.len() < 4 && !found.iter().any(|&(_, known)| is_same(known, reading));
        found.extend((is_new && reading != Reading::Missing).then_some((cell, reading)));
    }
    found.into_iter().map(|(cell, _)| quoted(cell.text)).collect()
}

/// The statuses of a column with two values, of which `--case` names one.
fn with_case(column: &SheetColumn, label: &str) -> Result<(Trait, String)> {
    let wanted = super::numbers::plain(label).map_or(Reading::Word(label), Reading::Number);
    let status = |&reading: &Reading| {
        let status = if is_same(reading, wanted) { Status::Case } else { Status::Control };
        (reading != Reading::Missing).then_some(status)
    };
    let statuses: Vec<_> = column.readings.iter().map(status).collect();
    let classes = classes(column);
    let example = |wanted| statuses.iter().position(|&one| one == Some(wanted));
    let examples = [Status::Control, Status::Case].map(example);
    if let ([Some(control), Some(case)], 2) = (examples, classes.len()) {
        return Ok((Trait::Binary(statuses), coding(column.cells[control], column.cells[case])));
    }

    let cause = format!(
        "--case {label} needs a trait with that value and just one other, but {} has values such as {}. --missing-phenotype leaves a value out",
        quoted(column.name),
        some_of(&classes)
    );
    Err(Error::format(column.file, cause))
}
