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
    /// Its size, if there is a study and it can be read.
    pub input: Option<InputFacts>,
    /// What could serve as the trait or as a covariate.
    pub columns: Vec<SampleColumn>,
}

/// What one file is used as, and whether it can be.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify), tsify(missing_as_null))]
pub struct FileFacts {
    /// Its name.
    pub name: String,
    /// The role that it was given, or else the likeliest.
    pub role: Role,
    /// Of a table: how its samples were matched.
    pub note: Option<String>,
    /// Why it cannot be read in that role.
    pub error: Option<String>,
}

/// A column with a value for each sample.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify), tsify(missing_as_null))]
#[serde(rename_all = "camelCase")]
pub struct SampleColumn {
    /// Its file.
    pub file: String,
    /// Whether that file is a part of the study, and so needs no `--pheno` or `--covar`.
    pub is_own: bool,
    /// Its name; none for the trait of PLINK's sixth column.
    pub name: Option<String>,
    /// Whether it is the trait if no other is named.
    pub is_usual: bool,
    /// What it is as a trait, if it can be one.
    pub as_trait: Option<String>,
    /// Why it cannot be the trait, unless it is simply empty.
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
        let reader = &Reader {
            files,
            rules: ReadOptions { options, wanted: &|_| false },
            on_progress: &|_, _| (),
        };
        let facts = |name: &String| {
            let role = given.get(name).copied().unwrap_or_else(|| roles::guess(reader, name));
            FileFacts { name: name.clone(), role, note: None, error: None }
        };
        let mut contents = Self { files: names.iter().map(facts).collect(), ..Self::default() };
        contents.set_spare_fam_apart(given, files);
        // Once there are other tables, a table of genotypes must say which column has its IDs.
        let tables = [Role::Traits, Role::Covariates].map(|role| contents.having(role)).concat();
        let options = &InputOptions {
            traits: TraitOptions { covar: tables, ..options.traits.clone() },
            ..options.clone()
        };
        let reader = &Reader { rules: ReadOptions { options, ..reader.rules }, ..*reader };

        let loaded = contents.read_study(reader).unwrap_or_else(|error| {
            contents.blame(&error);
            None
        });
        if let Some(own) = loaded.as_ref().and_then(|loaded| loaded.own.as_ref()) {
            contents.columns.extend(columns_of(own, true, &options.traits));
        }
        for FileFacts { name, role, note, error } in &mut contents.files {
            let read = match (*role, &loaded) {
                (Role::Genes, _) => genes::read(files, name, options).map(drop),
                (Role::Traits | Role::Covariates, Some(Loaded { samples, .. })) => {
                    let unnamed =
                        Some(if *role == Role::Traits { UNNAMED_TRAIT } else { UNNAMED_COVARIATE });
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

    /// A list of samples that the genotypes do not need is there for its traits.
    fn set_spare_fam_apart(&mut self, given: &BTreeMap<String, Role>, files: &dyn Files) {
        let is_of_samples = |name: &String| matches!(&*split(name).1, "fam" | "tfam" | "psam");
        let (lists, others): (Vec<_>, Vec<_>) =
            self.having(Role::Genotypes).into_iter().partition(is_of_samples);
        let Some(filesets) = Fileset::find(&others, files).ok().filter(|found| !found.is_empty())
        else {
            return;
        };
        for file in self.files.iter_mut().filter(|file| lists.contains(&file.name)) {
            if !given.contains_key(&file.name)
                && !filesets.iter().any(|one| one.files.contains(&file.name))
            {
                file.role = Role::Traits;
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
            let cause = format!(
                "{} holds genotypes too. Only one of the two can be the study",
                first.files[0]
            );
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

    /// Puts an error of the study beside the file that it names, or else beside the first.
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
    match sheet.columns().len() {
        0 => Err(Error::format(name, "it has no column besides the samples' IDs")),
        1..=MAX_COLUMNS => Ok(sheet),
        _ => Err(Error::format(
            name,
            "it has over 10,000 columns. Keep those that are needed, or use the command line",
        )),
    }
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
        Trait::Quantitative(values) => {
            counted(values.iter().flatten().count() as u64, "measurement")
        }
    }
}
