//! The trait and the covariates: from the files that the options name, or else from the study's own.

use super::rows::Rows;
use super::sheet::Sheet;
use super::{Files, text, values};
use crate::error::require;
use crate::options::TraitOptions;
use crate::study::{Covariate, Phenotype, Sample};
use crate::{Error, Result};

/// What people call the column of the trait, as [`plain`] gives it.
pub const TRAIT_NAMES: [&str; 16] = [
    "pheno1",
    "pheno",
    "phenotype",
    "trait",
    "class",
    "status",
    "casecontrol",
    "case",
    "affected",
    "affection",
    "disease",
    "outcome",
    "response",
    "target",
    "label",
    "y",
];
/// Columns that are neither a variant nor the trait, unless they are asked for.
pub const COVARIATE_NAMES: [&str; 9] =
    ["sex", "gender", "age", "smoke", "smoker", "smoking", "batch", "site", "population"];

/// A name in lower case, without what parts its words.
pub fn plain(name: &str) -> String {
    name.chars().filter(|one| one.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// Whether a command can do without a trait.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Need {
    Required,
    Optional,
}

/// Which of a file's own columns is the trait, if no option says.
#[derive(Clone, Copy, PartialEq)]
pub enum Usual {
    SixthColumn,
    /// The one with a usual name, or else the only one that can be.
    ByName,
    /// The same, in a file that is not PLINK's.
    InTable,
}

/// The columns that stand beside the samples in a genotype file or its companion.
pub struct OwnTraits {
    pub file: String,
    pub names: Vec<String>,
    pub rows: Rows,
    pub usual: Usual,
}

pub fn read(
    files: &dyn Files,
    options: &TraitOptions,
    samples: &[Sample],
    (input, own): (&str, Option<OwnTraits>),
    need: Need,
) -> Result<Phenotype> {
    let usual = own.as_ref().map(|own| own.usual);
    let own = own.map(|OwnTraits { file, names, rows, .. }| Sheet::in_order(file, names, rows));
    // A table that is named again for its traits may have no IDs to be matched by.
    let is_own = |file: &String| usual == Some(Usual::InTable) && file == input;
    let other = |file: &Option<String>, unnamed| {
        let file = file.as_ref().filter(|file| !is_own(file));
        file.map(|file| Sheet::parse(file, &text::read(files, file)?, unnamed, samples)).transpose()
    };
    let lacking = |what| Error::format(input, format!("this format holds no {what}"));

    if matches!(usual, None | Some(Usual::SixthColumn)) {
        let names = || options.covar_name.iter().chain(&options.covar_categorical);
        require(
            options.pheno.is_some() || options.pheno_name.is_none(),
            "--pheno-name needs --pheno",
        )?;
        require(
            options.covar.is_some() || names().all(|name| name.eq_ignore_ascii_case("sex")),
            "--covar-name and --covar-categorical need --covar, but for a .fam file's sex",
        )?;
    }

    let named = other(&options.pheno, "PHENO")?;
    let chosen = match (&named, &own, &options.pheno_name) {
        (Some(sheet), _, Some(name)) | (None, Some(sheet), Some(name)) => {
            Some((sheet, sheet.find(name)?))
        }
        (Some(sheet), _, None) if is_fam(sheet) => Some((sheet, sheet.find("PHENO4")?)),
        (Some(sheet), _, None) => Some((sheet, only_column(sheet, sheet.columns())?)),
        (None, Some(sheet), None) => usual_column(sheet, need)?.map(|column| (sheet, column)),
        (None, None, None) if need == Need::Optional => None,
        (None, None, _) => return Err(lacking("trait. Give one with --pheno")),
    };
    let mut phenotype = Phenotype::absent(samples.len());
    if let Some((sheet, (column, name))) = chosen {
        let (file, (cells, matched)) = (&sheet.file, sheet.values(column)?);
        let origin = |coding| match (&named, usual) {
            (Some(_), _) => format!(
                "{name} in {file}, {coding}; {matched} of {} samples matched by ID",
                samples.len()
            ),
            (_, Some(Usual::SixthColumn)) if name == "PHENO1" => {
                format!("column 6 of {file}, {coding}")
            }
            _ => format!("{name} in {file}, {coding}"),
        };
        match values::as_trait(file, &cells, options.quantitative)? {
            Some((values, coding)) => phenotype = Phenotype::new(values, origin(coding)),
            None if need == Need::Optional && named.is_none() => {}
            None => {
                return Err(Error::format(
                    file,
                    "no sample has a value of the trait. Give a trait with --pheno",
                ));
            }
        }
    }
    if options.covar.is_some()
        || !(options.covar_name.is_empty() && options.covar_categorical.is_empty())
    {
        let named = other(&options.covar, "COVAR")?;
        let sheet = named
            .as_ref()
            .or(own.as_ref())
            .ok_or_else(|| lacking("covariates. Give them with --covar"))?;
        // One spreadsheet often holds both, and a trait adjusted for itself shows nothing.
        let trait_name =
            chosen.filter(|(of_trait, _)| of_trait.file == sheet.file).map(|(_, (_, name))| name);
        phenotype.covariates = covariates(sheet, options, trait_name)?;
    }
    Ok(phenotype)
}

/// A .fam file's trait stands after the parents and the sex.
fn is_fam(sheet: &Sheet) -> bool {
    let has_the_name = [".fam", ".tfam"].iter().any(|end| sheet.file.ends_with(end));
    has_the_name && matches!(sheet.columns()[..], [_, _, _, (5, "PHENO4")])
}

fn only_column<'a>(sheet: &Sheet, candidates: Vec<(usize, &'a str)>) -> Result<(usize, &'a str)> {
    let cause = match candidates[..] {
        [only] => return Ok(only),
        [] => "there is no trait column. Name one with --pheno-name, or give a file with --pheno"
            .to_owned(),
        _ => format!("there are several traits; choose one with --pheno-name: {}", sheet.names()),
    };
    Err(Error::format(&sheet.file, cause))
}

pub fn usual_column(sheet: &Sheet, need: Need) -> Result<Option<(usize, &str)>> {
    let (mut named, mut others) = (sheet.columns(), sheet.columns());
    named.retain(|(_, name)| TRAIT_NAMES.contains(&&*plain(name)));
    others.retain(|(_, name)| !COVARIATE_NAMES.contains(&&*plain(name)));
    let is_one_of_several = others.iter().any(|(_, name)| plain(name) == "pheno2");
    match (&named[..], need) {
        ([only], _) if !is_one_of_several => Ok(Some(*only)),
        (_, Need::Optional) => Ok(None),
        (_, Need::Required) => only_column(sheet, others).map(Some),
    }
}

fn covariates(
    sheet: &Sheet,
    options: &TraitOptions,
    trait_name: Option<&str>,
) -> Result<Vec<(String, Covariate)>> {
    let find_all =
        |names: &[String]| names.iter().map(|name| sheet.find(name)).collect::<Result<Vec<_>>>();
    let categorical = find_all(&options.covar_categorical)?;
    let mut columns = find_all(&options.covar_name)?;
    if columns.is_empty() && options.covar.is_some() {
        columns = sheet.columns();
        columns.retain(|&(_, name)| Some(name) != trait_name);
    }
    columns.extend(&categorical);
    columns.sort_unstable();
    columns.dedup();
    if columns.is_empty() {
        return Err(Error::format(&sheet.file, "there is no covariate column"));
    }
    let read = |column @ (place, name): (usize, &str)| {
        let cells = sheet.values(place)?.0;
        Ok((
            name.to_owned(),
            values::as_covariate(&sheet.file, name, &cells, categorical.contains(&column))?,
        ))
    };
    columns.into_iter().map(read).collect()
}
