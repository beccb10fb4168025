//! PLINK's lists of samples: .fam, .tfam and .psam.

use std::io::{self, Write};

use compact_str::{CompactString, format_compact};

use super::pheno::{OwnTraits, Usual};
use super::reader::Reader;
use super::rows::Rows;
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
        let own = OwnTraits { file: file.to_owned(), names, rows: Rows::default(), usual };
        Self { places, traits, samples: Vec::new(), own }
    }

    pub fn push(&mut self, line: usize, cells: &[impl AsRef<[u8]>]) {
        let cell = |at: Option<usize>| at.map_or(&[][..], |at| cells[at].as_ref());
        let [family, id, father, mother, sex] = self.places;
        let name = |at| match cell(at) {
            b"" | b"0" => CompactString::const_new("0"),
            name => lines::text(name).into(),
        };
        let is_unknown = |at| matches!(cell(at), b"" | b"0" | b"NA" | b".");
        self.samples.push(Sample {
            family: name(family),
            id: match cell(id) {
                b"" => format_compact!("row{}", self.samples.len() + 1),
                _ => name(id),
            },
            parents: (!is_unknown(father) || !is_unknown(mother))
                .then(|| Box::new([name(father), name(mother)])),
            sex: self.sex(cell(sex)),
        });
        // PLINK writes 0 for an unknown sex, which as a covariate is no value.
        let unknown_sex = sex.filter(|_| self.own.usual != Usual::InTable && cell(sex) == b"0");
        let value = |&at: &usize| lines::text(cell(Some(at).filter(|_| Some(at) != unknown_sex)));
        self.own.rows.push(line, self.traits.iter().map(value));
    }

    /// Outside PLINK's own files, nothing says which sex a number is.
    fn sex(&self, cell: &[u8]) -> Option<Sex> {
        let is_any =
            |words: [&str; 3]| words.iter().any(|word| cell.eq_ignore_ascii_case(word.as_bytes()));
        let by_number = self.own.usual != Usual::InTable;
        match cell {
            b"1" if by_number => Some(Sex::Male),
            b"2" if by_number => Some(Sex::Female),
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
            Trait::Binary(statuses) => {
                statuses[at].map(|status| ["1", "2"][status as usize].into())
            }
            Trait::Quantitative(values) => values[at].map(|value| format_compact!("{value}")),
        };
        let [father, mother] = parents.as_ref().map_or(["0"; 2], |both| [&both[0], &both[1]]);
        let sex = sex.map_or("0", |sex| ["1", "2"][sex as usize]);
        lines::write([family, id, father, mother, sex, value.as_deref().unwrap_or("-9")], out)?;
    }
    Ok(())
}
