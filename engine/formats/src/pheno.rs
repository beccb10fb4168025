//! The trait and the covariates: from the files that the options name, or else from the study's own.

use interloci_core::error::require;
use interloci_core::options::{InputOptions, TraitOptions};
use interloci_core::study::{InputFacts, Phenotype, Sample};
use interloci_core::{Error, Result};

use crate::column_names::{is_of_covariate, is_of_trait, plain};
use crate::matching::Wanted;
use crate::sheet::{Sheet, Source, UNNAMED_COVARIATE, UNNAMED_TRAIT};
use crate::{Files, covariates, traits};

/// Whether a command can do without a trait.
#[derive(Clone, Copy, PartialEq)]
pub enum Need {
    Required,
    Optional,
}

/// Reads the trait and the covariates. `own` holds the columns that came with the samples.
pub fn read(
    (files, options): (&dyn Files, &InputOptions),
    (samples, own): (&[Sample], Option<&Sheet>),
    need: Need,
    facts: &mut InputFacts,
) -> Result<Phenotype> {
    let (input, traits) = (facts.files[0].clone(), &options.traits);
    // A table that is named again for its traits may have no IDs to be matched by.
    let own_table = own.filter(|own| own.source == Source::Other);
    let mut read_sheet = |file: &String, unnamed| {
        if own_table.is_some() && *file == input {
            return Ok(None);
        }
        let sheet = Sheet::read(files, file, Wanted { samples, options, unnamed: Some(unnamed) })?;
        facts.id_columns.push(sheet.matched.id_name().to_owned());
        Ok::<_, Error>(Some(sheet))
    };
    let lacking = |what| Error::format(&input, format!("this format holds no {what}"));
    check_names_have_a_file(traits, own)?;
    let named = traits.pheno.as_ref().map_or(Ok(None), |file| read_sheet(file, UNNAMED_TRAIT))?;
    let of_covariates = traits.covar.iter().map(|file| read_sheet(file, UNNAMED_COVARIATE));
    let of_covariates = of_covariates.collect::<Result<Vec<_>>>()?;

    let chosen = match (named.as_ref().or(own), &traits.pheno_name) {
        (Some(sheet), Some(name)) => Some((sheet, sheet.find(name)?)),
        (Some(sheet), None) if named.is_none() => usual_column(sheet, need)?.map(|at| (sheet, at)),
        (Some(sheet), None) => match sheet.sixth_column() {
            Some(sixth) => Some((sheet, sixth)),
            None => Some((sheet, only_column(sheet, sheet.columns())?)),
        },
        (None, None) if need == Need::Optional => None,
        (None, _) => return Err(lacking("trait. Give one with --pheno")),
    };
    let mut phenotype = Phenotype::absent(samples.len());
    if let Some((sheet, place)) = chosen {
        let (file, column) = (&sheet.file, sheet.column(place, traits)?);
        let title = match sheet.sixth_column() == Some(place) {
            true => format!("column 6 of {file}"),
            false => format!("{} in {file}", column.name),
        };
        let matching = named.as_ref().map_or_default(|sheet| format!("; {}", sheet.matching()));
        let is_dispensable = need == Need::Optional && named.is_none();
        // Biobanks keep the names of batches in the sixth column.
        let may_be_labels = is_dispensable
            && traits.pheno_name.is_none()
            && traits.case.is_none()
            && column.words().count() > column.numbers().count();
        match traits::read(column, traits) {
            Ok(Some((values, coding))) => {
                phenotype = Phenotype::new(values, format!("{title}, {coding}{matching}"))
            }
            Ok(None) if is_dispensable => {}
            Ok(None) => {
                let cause = "no sample has a value of the trait. Give a trait with --pheno";
                return Err(Error::format(file, cause));
            }
            Err(_) if may_be_labels => facts
                .notes
                .push(format!("The words in {title} are not a status, so there is no trait.")),
            Err(error) => return Err(error),
        }
    }
    let has_names = !traits.covar_name.is_empty() || !traits.covar_categorical.is_empty();
    if has_names || !traits.covar.is_empty() {
        let mut sheets: Vec<_> =
            of_covariates.iter().filter_map(|sheet| sheet.as_ref().or(own)).collect();
        sheets.extend(own.filter(|_| of_covariates.iter().all(Option::is_some)));
        if sheets.is_empty() {
            return Err(lacking("covariates. Give them with --covar"));
        }
        let of_trait = chosen.map(|(sheet, place)| (&*sheet.file, place));
        phenotype.covariates = covariates::read(&sheets, traits, of_trait)?;
        let matching =
            |sheet: &Sheet| format!("Covariates from {}: {}.", sheet.file, sheet.matching());
        facts.notes.extend(of_covariates.iter().flatten().map(matching));
    }
    Ok(phenotype)
}

fn check_names_have_a_file(options: &TraitOptions, own: Option<&Sheet>) -> Result<()> {
    if own.is_some_and(|own| own.source != Source::Plink1) {
        return Ok(());
    }
    let is_own = |name: &String| own.is_some_and(|own| own.find(name).is_ok());
    let mut names = options.covar_name.iter().chain(&options.covar_categorical);
    let has_file = options.pheno.is_some() || options.pheno_name.iter().all(is_own);
    require(has_file, "--pheno-name needs --pheno")?;
    let cause = "--covar-name and --covar-categorical need --covar, but for a .fam file's sex";
    require(!options.covar.is_empty() || names.all(is_own), cause)
}

fn only_column(sheet: &Sheet, candidates: Vec<(usize, &str)>) -> Result<usize> {
    let cause = match candidates[..] {
        [(only, _)] => return Ok(only),
        [] => "there is no trait column. Name one with --pheno-name, or give a file with --pheno"
            .to_owned(),
        _ => format!("there are several traits; choose one with --pheno-name: {}", sheet.names()),
    };
    Err(Error::format(&sheet.file, cause))
}

/// The column that is the trait if no option says: the sixth, one with a usual name, or else the
/// only one that can be.
pub fn usual_column(sheet: &Sheet, need: Need) -> Result<Option<usize>> {
    let (mut named, mut others) = (sheet.columns(), sheet.columns());
    named.retain(|(_, name)| is_of_trait(name));
    others.retain(|(_, name)| !is_of_covariate(name));
    let is_one_of_several = others.iter().any(|(_, name)| plain(name) == "pheno2");
    match (sheet.sixth_column(), &named[..], need) {
        (Some(sixth), ..) => Ok(Some(sixth)),
        (_, [(only, _)], _) if !is_one_of_several => Ok(Some(*only)),
        (.., Need::Optional) => Ok(None),
        (.., Need::Required) => only_column(sheet, others).map(Some),
    }
}
