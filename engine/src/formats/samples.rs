//! PLINK's lists of samples: .fam, .tfam and .psam.

use std::io::{self, Write};

use super::pheno::{OwnTraits, Usual};
use super::reader::Reader;
use super::rows::Row;
use super::{lines, text};
use crate::study::{Sample, Sex, Study, Trait};
use crate::{Error, Result};

pub const FAM_COLUMNS: [&str; 6] = ["FID", "IID", "PAT", "MAT", "SEX", "PHENO1"];

/// Samples, from rows whose columns have PLINK's names. The other columns are traits.
pub struct Roster {
    /// Where FID, IID, PAT, MAT and SEX are.
    places: [Option<usize>; 5],
    traits: Vec<usize>,
    pub samples: Vec<Sample>,
    own: OwnTraits,
}

impl Roster {
    pub fn new(file: &str, names: &[impl AsRef<str>], usual: Usual) -> Self {
        let names: Vec<&str> = names.iter().map(AsRef::as_ref).collect();
        let find = |wanted: &str| names.iter().position(|name| name.eq_ignore_ascii_case(wanted));
        let places =
            [find("FID"), find("IID"), find("PAT"), find("MAT"), find("SEX").or(find("gender"))];
        let is_trait = |&at: &usize| !places[..4].contains(&Some(at)) && names[at] != "SID";
        let traits: Vec<_> = (0..names.len()).filter(is_trait).collect();
        let names = traits.iter().map(|&at| names[at].to_owned()).collect();
        let own = OwnTraits { file: file.to_owned(), names, rows: Vec::new(), usual };
        Self { places, traits, samples: Vec::new(), own }
    }

    pub fn push(&mut self, line: usize, cells: &[impl AsRef<[u8]>]) {
        let cell = |at: usize| lines::text(cells[at].as_ref());
        let [family, id, father, mother, sex] =
            self.places.map(|at| at.map(cell).filter(|cell| !cell.is_empty()));
        let [family, father, mother] =
            [family, father, mother].map(|name| name.unwrap_or("0".into()));
        let is_founder = [&father, &mother].iter().all(|name| matches!(&***name, "0" | "NA" | "."));
        self.samples.push(Sample {
            family: family.into(),
            id: id.map_or_else(|| format!("row{}", self.samples.len() + 1), Into::into),
            parents: (!is_founder).then(|| Box::new([father.into(), mother.into()])),
            sex: sex.and_then(|sex| self.sex(&sex)),
        });
        // PLINK writes 0 for an unknown sex, which as a covariate is no value.
        let is_unknown_sex =
            |at| Some(at) == self.places[4] && self.own.usual != Usual::InTable && cell(at) == "0";
        let value =
            |&at: &usize| if is_unknown_sex(at) { String::new() } else { cell(at).into_owned() };
        let cells = self.traits.iter().map(value).collect();
        self.own.rows.push(Row { line, cells, delimited: true });
    }

    /// Outside PLINK's own files, nothing says which sex a number is.
    fn sex(&self, cell: &str) -> Option<Sex> {
        let is_any = |words: [&str; 3]| words.iter().any(|word| cell.eq_ignore_ascii_case(word));
        let by_number = self.own.usual != Usual::InTable;
        match cell {
            "1" if by_number => Some(Sex::Male),
            "2" if by_number => Some(Sex::Female),
            _ if is_any(["m", "male", "males"]) => Some(Sex::Male),
            _ if is_any(["f", "female", "females"]) => Some(Sex::Female),
            _ => None,
        }
    }

    pub fn finish(self) -> Result<(Vec<Sample>, Option<OwnTraits>)> {
        if self.samples.is_empty() {
            return Err(Error::format(&self.own.file, "the file lists no samples"));
        }
        Ok((self.samples, Some(self.own)))
    }
}

pub fn read(reader: &Reader, file: &str) -> Result<(Vec<Sample>, Option<OwnTraits>)> {
    let mut lines = reader.lines(file)?;
    let mut header = None;
    while let Some((_, line)) = lines.next_if(|line| line.starts_with(b"#"))? {
        if line.starts_with(b"#FID") || line.starts_with(b"#IID") {
            let words = lines::words(&line[1..]).map(|word| lines::text(word).into_owned());
            header = Some(words.collect::<Vec<_>>());
        }
    }
    let (mut roster, width, shape) = match &header {
        Some(names) => (
            Roster::new(file, names, Usual::ByName),
            names.len(),
            format!("the header has {} columns", names.len()),
        ),
        None => (
            Roster::new(file, &FAM_COLUMNS, Usual::SixthColumn),
            6,
            "a .fam line has 6 columns (FID, IID, father, mother, sex and trait)".into(),
        ),
    };
    let rules = reader.rules;
    lines.for_each_batch(|batch| {
        rules.check_size(file, [0, roster.samples.len() + batch.len()], 0)?;
        let mut fields = vec![&[][..]; width];
        for line in batch.iter().filter(|line| !line.bytes.starts_with(b"#")) {
            if !lines::exactly(line.bytes, &mut fields) {
                let count = lines::words(line.bytes).count();
                let start = text::quoted(&lines::text(line.bytes));
                return Err(Error::at_line(
                    file,
                    line.number,
                    format!("{shape}, but {start} has {count}"),
                ));
            }
            if !is_header(&fields) {
                roster.push(line.number, &fields);
            }
        }
        Ok(())
    })?;
    roster.finish()
}

/// Taken for a sample, a header would shift every genotype to the wrong person.
fn is_header(fields: &[&[u8]]) -> bool {
    matches!(fields, [family, id, ..] if family.eq_ignore_ascii_case(b"FID") && id.eq_ignore_ascii_case(b"IID"))
}

pub fn write_fam(study: &Study, out: &mut impl Write) -> io::Result<()> {
    for (at, Sample { family, id, parents, sex }) in study.samples().iter().enumerate() {
        let value = match &study.phenotype().values {
            Trait::Binary(statuses) => statuses[at].map(|status| f64::from(status as u8 + 1)),
            Trait::Quantitative(values) => values[at],
        };
        let [father, mother] = parents.as_ref().map_or(["0"; 2], |both| [&both[0], &both[1]]);
        let sex = sex.map_or(0, |sex| sex as u8 + 1);
        writeln!(out, "{family}\t{id}\t{father}\t{mother}\t{sex}\t{}", value.unwrap_or(-9.0))?;
    }
    Ok(())
}
