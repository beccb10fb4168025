//! The covariates: which columns they are, and whether each holds numbers or categories.

use interloci_core::sort::Sort;
use std::collections::BTreeSet;

use compact_str::{CompactString, format_compact};
use interloci_core::options::TraitOptions;
use interloci_core::study::Covariate;
use interloci_core::text::quoted;
use interloci_core::{Error, Result};

use crate::numbers::Quantity;
use crate::sheet::Sheet;
use crate::values::{Reading, SheetColumn};

/// A sheet's number, and a column's place in it.
type SheetPlace = (usize, usize);

/// Reads the covariates from `sheets`: those of `--covar`, and then the input's own if it has one.
/// `of_trait` is the trait's file and its place there.
pub fn read(
    sheets: &[&Sheet],
    options: &TraitOptions,
    of_trait: Option<(&str, usize)>,
) -> Result<Vec<(String, Covariate)>> {
    let categorical = find_all(sheets, options, &options.covar_categorical)?;
    let mut places = find_all(sheets, options, &options.covar_name)?;
    if places.is_empty() {
        for (number, sheet) in sheets.iter().enumerate().take(options.covar.len()) {
            // One spreadsheet often holds both, and a trait adjusted for itself shows nothing.
            let mut own = sheet.columns();
            own.retain(|&(place, _)| Some((&*sheet.file, place)) != of_trait);
            if own.is_empty() {
                return Err(Error::format(&sheet.file, "there is no covariate column"));
            }
            places.extend(own.into_iter().map(|(place, _)| (number, place)));
        }
    }
    places.extend(&categorical);
    places.order_by(Ord::cmp);
    places.dedup();
    let read = |place @ (sheet, column): SheetPlace| {
        let column = sheets[sheet].column(column, options)?;
        let is_categorical = categorical.contains(&place);
        Ok((column.name.to_owned(), of_column(column, is_categorical, &options.missing_phenotype)?))
    };
    places.into_iter().map(read).collect()
}

/// Finds the columns that a list names, rejoining any name that was split at its commas.
fn find_all(sheets: &[&Sheet], options: &TraitOptions, list: &[String]) -> Result<Vec<SheetPlace>> {
    const MAX_PARTS: usize = 4;
    let (mut names, mut places) = (list, Vec::new());
    while let [first, ..] = names {
        let joined =
            |parts: usize| Some((find(sheets, options, &names[..parts].join(",")).ok()?, parts));
        let (place, parts) = match (2..=names.len().min(MAX_PARTS)).rev().find_map(joined) {
            Some(found) => found,
            None => (find(sheets, options, first)?, 1),
        };
        places.push(place);
        names = &names[parts..];
    }
    Ok(places)
}

/// Finds a column by `NAME` or `FILE:NAME`, in the files of `--covar` before the input.
fn find(sheets: &[&Sheet], options: &TraitOptions, name: &str) -> Result<SheetPlace> {
    let within = |(number, sheet): (usize, &&Sheet)| {
        let bare = name.strip_prefix(&sheet.file).and_then(|rest| rest.strip_prefix(':'));
        Some((number, sheet.find(bare.unwrap_or(name)).ok()?))
    };
    match sheets.iter().enumerate().filter_map(within).collect::<Vec<_>>()[..] {
        [] if sheets.len() == 1 || options.covar.len() == 1 => Ok((0, sheets[0].find(name)?)),
        [] => {
            let offer = |sheet: &&Sheet| format!("{} has {}", sheet.file, sheet.names());
            let offered = sheets.iter().map(offer).collect::<Vec<_>>().join("; ");
            Err(Error::Study(format!("no column is named {}: {offered}", quoted(name))))
        }
        [(first, _), (second, _), ..] if second < options.covar.len() => {
            let [first, second] = [first, second].map(|at| &sheets[at].file);
            Err(Error::Study(format!(
                "{first} and {second} both have a column {}; write {first}:{name} for the first",
                quoted(name)
            )))
        }
        [first, ..] => Ok(first),
    }
}

/// Reads a column as a covariate. Words are categories, and so are just two distinct numbers, for
/// which it makes no difference to a model.
fn of_column(mut column: SheetColumn, is_categorical: bool, codes: &[String]) -> Result<Covariate> {
    let name = quoted(column.name);
    if !is_categorical {
        column.read_quantities()?;
    }
    // Categories may have any numbers, so only PLINK's -9 is a code among them.
    let settled = column.settle_codes(codes);
    if !is_categorical {
        settled?;
    }
    match (column.numbers().next(), column.words().next()) {
        (None, None) => {
            Err(Error::format(column.file, format!("no sample has a value of the covariate {name}")))
        }
        _ if is_categorical => Ok(categories(&column)),
        (Some(_), None) if column.has_three_numbers() => Ok(Covariate::Numeric(column.to_numbers())),
        (Some(_), None) => Ok(categories(&column)),
        (Some(_), Some(word)) => Err(column.fault(word, format!(
            "the covariate {name} mixes numbers with words such as {}. If that means a missing value, say so with \
             --missing-phenotype; if they are all categories, with --covar-categorical",
            quoted(word.text)
        ))),
        (None, Some(word)) => match unlike_categories(&column) {
            None => Ok(categories(&column)),
            Some(cause) => Err(column.fault(word, format!("the covariate {name} {cause}"))),
        },
    }
}

/// Why a column of words is probably not meant as categories.
fn unlike_categories(column: &SheetColumn) -> Option<String> {
    let words: Vec<_> = column.words().map(|word| word.text).collect();
    let quantities: Vec<_> = words.iter().filter_map(|word| Quantity::parse(word)).collect();
    let amounts: BTreeSet<_> = quantities.iter().map(|quantity| quantity.digits).collect();
    let (different, example) = (BTreeSet::from_iter(&words).len(), quoted(words[0]));
    if 2 * quantities.len() > words.len() && amounts.len() > 2 {
        return Some(format!(
            "has numbers with units or marks that are not all alike, such as {example}. Write plain numbers, or say --covar-categorical if they are categories"
        ));
    }
    (different > 8 && 2 * different > words.len()).then(|| {
        format!(
            "has {different} different values in {} samples, such as {example}, so it seems to hold names or notes. Choose the covariates with --covar-name",
            words.len()
        )
    })
}

fn categories(column: &SheetColumn) -> Covariate {
    let label = |reading: &Reading| match *reading {
        Reading::Missing => None,
        Reading::Number(number) => Some(format_compact!("{number}")),
        Reading::Word(word) => Some(CompactString::from_str_to_lowercase(word)),
    };
    let labels: Vec<_> = column.readings.iter().map(label).collect();
    let mut levels = BTreeSet::new();
    levels.extend(labels.iter().flatten());
    let levels = Vec::from_iter(levels);
    let level =
        |label: &Option<CompactString>| Some(levels.binary_search(&label.as_ref()?).ok()? as u32);
    Covariate::Categorical(labels.iter().map(level).collect())
}
