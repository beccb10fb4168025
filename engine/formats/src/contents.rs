//! What some files hold, for a user who has yet to choose among them.

use std::collections::BTreeMap;

use interloci_core::options::{InputOptions, TraitOptions};
use interloci_core::study::{InputFacts, Trait, count_classes};
use interloci_core::text::counted;
use interloci_core::{Error, Result};
use serde::Serialize;

use crate::fileset::split;
use crate::matching::Wanted;
use crate::reader::{Loaded, ReadOptions, Reader};
use crate::sheet::{Sheet, UNNAMED_COVARIATE, UNNAMED_TRAIT};
use crate::{Files, Fileset, Format, Role, genes, pheno, roles, traits};

/// The most columns of one file that are offered.
const MAX_COLUMNS: usize = 10_000;

/// A study among some files, and what the rest can add to it.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify), tsify(missing_as_null))]
#[serde(rename_all = "camelCase")]
pub struct Contents {
    /// Each file, in the order that they were given.
    pub files: Vec<FileFacts>,
    /// The files that make up the study, with their companions.
    pub study: Vec<String>,
    /// The study's size, if there is a study and it can be read.
    pub input: Option<InputFacts>,
    /// The columns that could serve as the trait or as a covariate.
    pub columns: Vec<SampleColumn>,
}

/// What one file is used as, and whether it can be.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify), tsify(missing_as_null))]
pub struct FileFacts {
    /// The file's name.
    pub name: String,
    /// The role that the file was given, or else its likeliest.
    pub role: Role,
    /// How the rows were matched to samples, if the file is a table.
    pub note: Option<String>,
    /// Why the file cannot be read in its role.
    pub error: Option<String>,
}

/// A column with a value for each sample.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify), tsify(missing_as_null))]
#[serde(rename_all = "camelCase")]
pub struct SampleColumn {
    /// The file that has the column.
    pub file: String,
    /// Whether the file is part of the study, and so needs no `--pheno` or `--covar`.
    pub is_own: bool,
    /// The column's name. The trait in PLINK's sixth column has none.
    pub name: Option<String>,
    /// Whether the column is the trait when no option names one.
    pub is_usual: bool,
    /// A summary of the column as a trait, if it can be one.
    pub as_trait: Option<String>,
    /// Why the column cannot be the trait, unless it is simply empty.
    pub error: Option<String>,
}

impl Contents {
    /// Reads each of `names` in its role, without keeping any genotypes. A file that has none in
    /// `given` gets the likeliest.
    pub fn of(
        names: &[String],
        given: &BTreeMap<String, Role>,
        options: &InputOptions,
        files: &dyn Files,
    ) -> Self {
        let rules = ReadOptions { options, wanted: &|_| false };
        let reader = &Reader { files, rules, on_progress: &|_, _| () };
        let facts = |name: &String| {
            let role = given.get(name).copied().unwrap_or_else(|| roles::guess(reader, name));
            FileFacts { name: name.clone(), role, note: None, error: None }
        };
        let mut contents = Self { files: names.iter().map(facts).collect(), ..Self::default() };
        contents.set_spare_fam_apart(given, files);
        // Once there are other tables, a table of genotypes must say which column has its IDs.
        let tables = [Role::Traits, Role::Covariates].map(|role| contents.having(role)).concat();
        let traits = TraitOptions { covar: tables, ..options.traits.clone() };
        let options = &InputOptions { traits, ..options.clone() };
        let reader = &Reader { rules: ReadOptions { options, ..rules }, ..*reader };

        let loaded = contents.read_study(reader).inspect_err(|error| contents.blame(error));
        let loaded = loaded.unwrap_or_default();
        if let Some(own) = loaded.as_ref().and_then(|loaded| loaded.own.as_ref()) {
            contents.columns.extend(columns_of(own, true, &options.traits));
        }
        for FileFacts { name, role, note, error } in &mut contents.files {
            let read = match (*role, &loaded) {
                (Role::Genes, _) => genes::read(files, name, options).map(drop),
                (Role::Traits | Role::Covariates, Some(Loaded { samples, .. })) => {
                    let is_trait = *role == Role::Traits;
                    let unnamed = Some(if is_trait { UNNAMED_TRAIT } else { UNNAMED_COVARIATE });
                    read_sheet(files, name, Wanted { samples, options, unnamed }).map(|sheet| {
                        *note = Some(sheet.matching());
                        contents.columns.extend(columns_of(&sheet, false, &options.traits));
                    })
                }
                _ => Ok(()),
            };
            *error = read.err().map(|cause| cause.to_string()).or(error.take());
        }
        contents
    }

    fn having(&self, role: Role) -> Vec<String> {
        self.files.iter().filter(|file| file.role == role).map(|file| file.name.clone()).collect()
    }

    /// Treats a sample file that no fileset needs, such as a second .fam, as a file of traits.
    fn set_spare_fam_apart(&mut self, given: &BTreeMap<String, Role>, files: &dyn Files) {
        let is_of_samples = |name: &String| matches!(&*split(name).1, "fam" | "tfam" | "psam");
        let (lists, others): (Vec<_>, Vec<_>) =
            self.having(Role::Genotypes).into_iter().partition(is_of_samples);
        let filesets = Fileset::find(&others, files).unwrap_or_default();
        let is_needed = |name: &_| filesets.iter().any(|one| one.files.contains(name));
        for FileFacts { name, role, .. } in &mut self.files {
            let is_spare = !filesets.is_empty() && lists.contains(name) && !is_needed(name);
            if is_spare && !given.contains_key(name) {
                *role = Role::Traits;
            }
        }
    }

    fn read_study(&mut self, reader: &Reader) -> Result<Option<Loaded>> {
        let names = self.having(Role::Genotypes);
        let open = |name: &str| match names.iter().any(|one| one == name) {
            true => reader.files.open(name),
            false => Err(std::io::Error::other("it is not among the files of genotypes")),
        };
        let filesets = Fileset::find(&names, &open)?;
        // A table has no chromosomes or positions, so nothing would show that it repeats the others.
        if let [first, .., last] = &filesets[..]
            && filesets.iter().any(|one| one.format == Format::Table)
        {
            let first = &first.files[0];
            let cause =
                format!("{} holds genotypes too. Only one of the two can be the study", first);
            return Err(Error::format(&last.files[0], cause));
        }
        if filesets.is_empty() {
            return Ok(None);
        }
        let (loaded, input) = reader.load(&filesets)?;
        self.study = filesets.into_iter().flat_map(|fileset| fileset.files).collect();
        self.input = Some(input);
        Ok(Some(loaded))
    }

    /// Attaches an error to the genotype file that it names, or else to the first one.
    fn blame(&mut self, error: &Error) {
        let named = match error {
            Error::Read { file, .. } | Error::Format { file, .. } => Some(file),
            _ => None,
        };
        let of_study = self.files.iter_mut().rev().filter(|file| file.role == Role::Genotypes);
        if let Some(file) = of_study.max_by_key(|file| Some(&file.name) == named) {
            file.error = Some(error.to_string());
        }
    }
}

fn read_sheet(files: &dyn Files, name: &str, wanted: Wanted) -> Result<Sheet> {
    let sheet = Sheet::read(files, name, wanted)?;
    let cause = match sheet.columns().len() {
        0 => "it has no column besides the samples' IDs",
        1..=MAX_COLUMNS => return Ok(sheet),
        _ => "it has over 10,000 columns. Keep those that are needed, or use the command line",
    };
    Err(Error::format(name, cause))
}

fn columns_of(sheet: &Sheet, is_own: bool, options: &TraitOptions) -> Vec<SampleColumn> {
    let usual = pheno::usual_column(sheet, pheno::Need::Required).ok().flatten();
    let sixth = sheet.sixth_column();
    let column = |(place, name): (usize, &str)| {
        let read = sheet.column(place, options).and_then(|column| traits::read(column, options));
        SampleColumn {
            file: sheet.file.clone(),
            is_own,
            name: (sixth != Some(place)).then(|| name.to_owned()),
            is_usual: usual == Some(place),
            error: read.as_ref().err().map(ToString::to_string),
            as_trait: read.ok().flatten().map(|(values, _)| describe(&values)),
        }
    };
    sheet.columns().into_iter().take(MAX_COLUMNS).map(column).collect()
}

fn describe(values: &Trait) -> String {
    match values {
        Trait::Binary(statuses) => count_classes(statuses),
        Trait::Quantitative(all) => counted(all.iter().flatten().count() as u64, "measurement"),
    }
}
