//! What some files hold, for a user who has yet to choose among them.

use std::io::Read;

use serde::Serialize;

use super::pheno::{self, Usual};
use super::sheet::Sheet;
use super::{Files, Fileset, Format, InputFacts, Reader, Rules, text, values};
use crate::options::InputOptions;
use crate::study::{Sample, Trait};
use crate::{Error, Result};

/// The most columns of one file that are offered.
const MOST_COLUMNS: usize = 200;

/// A study among some files, and what the rest can add to it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct Contents {
    /// The files that make up the study, with their companions.
    pub study: Vec<String>,
    /// Its size.
    pub input: InputFacts,
    /// What could serve as the trait or as a covariate.
    pub columns: Vec<SampleColumn>,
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
}

impl Contents {
    /// Finds the study among `names`, without keeping its genotypes. A table is taken for the study
    /// only if no other file is one.
    ///
    /// # Errors
    /// If there is no study, or it is damaged.
    pub fn of(names: &[String], options: &InputOptions, files: &dyn Files) -> Result<Self> {
        let reader =
            Reader { files, rules: Rules { options, wanted: &|_| false }, on_progress: &|_, _| () };
        let candidates: Vec<_> =
            names.iter().filter(|name| !is_list_of_genes(name, files)).collect();
        let (tables, filesets): (Vec<_>, Vec<_>) = Fileset::find(&candidates, files)?
            .into_iter()
            .partition(|one| one.format == Format::Table);
        let (tables, mut fault) = (tables.into_iter().map(|table| vec![table]).collect(), None);
        let mut best: Option<(Vec<Fileset>, _, InputFacts)> = None;
        for candidate in if filesets.is_empty() { tables } else { vec![filesets] } {
            match reader.load(&candidate) {
                Ok((loaded, input))
                    if best.as_ref().is_none_or(|best| best.2.variants < input.variants) =>
                {
                    best = Some((candidate, loaded, input));
                }
                Ok(_) => {}
                Err(error) => fault = fault.or(Some(error)),
            }
        }
        let (filesets, loaded, input) =
            best.ok_or_else(|| fault.unwrap_or(Error::Usage("there is no genotype file".into())))?;
        let study: Vec<_> = filesets.into_iter().flat_map(|fileset| fileset.files).collect();

        let mut columns = Vec::new();
        if let Some(own) = loaded.own {
            let (usual, sheet) = (own.usual, Sheet::in_order(own.file, own.names, own.rows));
            columns.extend(columns_of(&sheet, Some(usual)));
        }
        for name in names.iter().filter(|name| !study.contains(name)) {
            columns.extend(
                sheet(name, &loaded.samples, files)
                    .iter()
                    .flat_map(|sheet| columns_of(sheet, None)),
            );
        }
        Ok(Self { study, input, columns })
    }
}

/// Intervals are saved as .bed too, but as text: PLINK's starts with two bytes of its own.
fn is_list_of_genes(name: &str, files: &dyn Files) -> bool {
    let mut start = [0; 2];
    super::fileset::split(name).1 == "bed"
        && files
            .open(name)
            .and_then(|file| super::stream::decompressed(file)?.read_exact(&mut start))
            .is_ok()
        && start != [0x6c, 0x1b]
}

fn sheet(name: &str, samples: &[Sample], files: &dyn Files) -> Result<Sheet> {
    Sheet::parse(name, &text::read(files, name)?, "PHENO", samples)
}

fn columns_of(sheet: &Sheet, own: Option<Usual>) -> Vec<SampleColumn> {
    let usual = pheno::usual_column(sheet, pheno::Need::Required).ok().flatten();
    let column = |(place, name): (usize, &str)| {
        let read =
            sheet.values(place).and_then(|(cells, _)| values::as_trait(&sheet.file, &cells, false));
        SampleColumn {
            file: sheet.file.clone(),
            is_own: own.is_some(),
            name: Some(name.to_owned())
                .filter(|name| own != Some(Usual::SixthColumn) || name != "PHENO1"),
            is_usual: usual == Some((place, name)),
            as_trait: read.ok().flatten().map(|(values, _)| describe(&values)),
        }
    };
    sheet.columns().into_iter().take(MOST_COLUMNS).map(column).collect()
}

fn describe(values: &Trait) -> String {
    match values {
        Trait::Binary(statuses) => crate::report::classes(statuses),
        Trait::Quantitative(values) => {
            crate::report::counted(values.iter().flatten().count() as u64, "measurement")
        }
    }
}
