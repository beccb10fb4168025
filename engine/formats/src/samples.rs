//! PLINK's lists of samples: .fam, .tfam and .psam.

use std::io::{self, Write};

use compact_str::{CompactString, format_compact};
use interloci_core::study::{Sample, Sex, Study, Trait};
use interloci_core::text::quoted;
use interloci_core::{Error, Result};

use crate::lines;
use crate::reader::Reader;
use crate::rows::Rows;
use crate::sheet::{Sheet, Source};

pub const FAM_COLUMNS: [&str; 6] = ["FID", "IID", "PAT", "MAT", "SEX", "PHENO1"];
/// The most columns that are counted, so a wider line fails to fit the header.
const MAX_COLUMNS: usize = 1_000_000;

/// Samples, from rows whose columns have PLINK's names. The other columns are traits.
pub struct Roster {
    /// Where FID, IID, PAT, MAT and SEX are.
    places: [Option<usize>; 5],
    traits: Vec<usize>,
    pub samples: Vec<Sample>,
    file: String,
    source: Source,
    trait_names: Vec<String>,
    rows: Rows,
}

impl Roster {
    pub fn new(file: &str, names: &[impl AsRef<str>], source: Source) -> Self {
        let names: Vec<&str> = names.iter().map(AsRef::as_ref).collect();
        let find = |wanted: &str| names.iter().position(|name| name.eq_ignore_ascii_case(wanted));
        let places =
            [find("FID"), find("IID"), find("PAT"), find("MAT"), find("SEX").or(find("gender"))];
        let is_trait = |&at: &usize| !places[..4].contains(&Some(at)) && names[at] != "SID";
        let traits: Vec<_> = (0..names.len()).filter(is_trait).collect();
        let trait_names = traits.iter().map(|&at| names[at].to_owned()).collect();
        let (file, rows) = (file.to_owned(), Rows::default());
        Self { places, traits, samples: Vec::new(), file, source, trait_names, rows }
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
        let unknown_sex = sex.filter(|_| self.source != Source::Other && cell(sex) == b"0");
        let value = |&at: &usize| lines::text(cell((Some(at) != unknown_sex).then_some(at)));
        self.rows.push(line, self.traits.iter().map(value));
    }

    /// The sex in a cell. Numbers count only in PLINK's files, as nothing else defines them.
    fn sex(&self, cell: &[u8]) -> Option<Sex> {
        let is_any =
            |words: [&str; 3]| words.iter().any(|word| cell.eq_ignore_ascii_case(word.as_bytes()));
        let by_number = self.source != Source::Other;
        match cell {
            b"1" if by_number => Some(Sex::Male),
            b"2" if by_number => Some(Sex::Female),
            _ if is_any(["m", "male", "males"]) => Some(Sex::Male),
            _ if is_any(["f", "female", "females"]) => Some(Sex::Female),
            _ => None,
        }
    }

    pub fn finish(self) -> Result<(Vec<Sample>, Option<Sheet>)> {
        if self.samples.is_empty() {
            return Err(Error::format(&self.file, "the file lists no samples"));
        }
        let sheet = Sheet::in_order(self.file, self.source, self.trait_names, self.rows);
        Ok((self.samples, Some(sheet)))
    }
}

pub fn read(reader: &Reader, file: &str) -> Result<(Vec<Sample>, Option<Sheet>)> {
    let mut lines = reader.lines(file)?;
    let mut header = None;
    while let Some((_, line)) = lines.next_if(|line| line.starts_with(b"#"))? {
        if line.starts_with(b"#FID") || line.starts_with(b"#IID") {
            let words = lines::words(&line[1..]).map(|word| lines::text(word).into_owned());
            header = Some(words.take(MAX_COLUMNS).collect::<Vec<_>>());
        }
    }
    let (source, shape, names) = match header {
        Some(names) => (Source::Plink2, format!("the header has {} columns", names.len()), names),
        None => {
            let width = lines.peek()?.map_or(6, |line| fam_width(line.bytes));
            let more = (2..).map(|number| format!("PHENO{number}"));
            let names = FAM_COLUMNS.map(str::to_owned).into_iter().chain(more).take(width);
            let shape = match width {
                6 => "a .fam line has 6 columns (FID, IID, father, mother, sex and trait)".into(),
                _ => format!("the first line has {width} columns"),
            };
            (Source::Plink1, shape, names.collect())
        }
    };
    let (mut roster, rules) = (Roster::new(file, &names, source), reader.rules);
    lines.for_each_batch(|batch| {
        rules.check_size(file, [0, roster.samples.len() + batch.len()], 0)?;
        let mut fields = vec![&[][..]; names.len()];
        for line in batch.iter().filter(|line| !line.bytes.starts_with(b"#")) {
            if !lines::exactly(line.bytes, &mut fields) {
                let count = lines::words(line.bytes).count();
                let start = quoted(&lines::text(line.bytes));
                let cause = format!("{shape}, but {start} has {count}");
                return Err(Error::at_line(file, line.number, cause));
            }
            if !is_header(&fields) {
                roster.push(line.number, &fields);
            }
        }
        Ok(())
    })?;
    roster.finish()
}

/// The width of a .fam. GEMMA adds traits after the sixth column, and PLINK 2 may omit the sixth.
fn fam_width(line: &[u8]) -> usize {
    let words: Vec<_> = lines::words(line).take(MAX_COLUMNS).collect();
    let by_tabs = line.trim_ascii().split(|&byte| byte == b'\t').take(MAX_COLUMNS).count();
    match words[..] {
        [_, _, _, _, _] => 5,
        [_, _, _, _, _, _, _, ..] if by_tabs >= 6 => by_tabs,
        // A space in a name, or a column of row numbers, would shift the sex into the trait's place.
        [_, _, father, b"0", b"0", _, _, ..] if father != b"0" => 6,
        _ => words.len().max(6),
    }
}

/// Whether a line is a header, which as a sample would shift every genotype to the wrong person.
fn is_header(fields: &[&[u8]]) -> bool {
    matches!(fields, [family, id, ..] if family.eq_ignore_ascii_case(b"FID") && id.eq_ignore_ascii_case(b"IID"))
}

pub fn write_fam(study: &Study, out: &mut impl Write) -> io::Result<()> {
    for (at, Sample { family, id, parents, sex }) in study.samples().iter().enumerate() {
        let value = match &study.phenotype().values {
            Trait::Binary(statuses) => statuses[at].map(|one| ["1", "2"][one as usize].into()),
            Trait::Quantitative(values) => values[at].map(|value| format_compact!("{value}")),
        };
        let [father, mother] = parents.as_ref().map_or(["0"; 2], |both| [&both[0], &both[1]]);
        let sex = sex.map_or("0", |sex| ["1", "2"][sex as usize]);
        lines::write([family, id, father, mother, sex, value.as_deref().unwrap_or("-9")], out)?;
    }
    Ok(())
}
