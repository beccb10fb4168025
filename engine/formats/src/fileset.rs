//! Finding the files that belong together from the names that a user gives.

use std::collections::{HashMap, HashSet};
use std::io::Read;

use interloci_core::{Error, Result};

use crate::{Files, stream};

/// A way to store genotypes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// PLINK's .bed, .bim and .fam.
    Bed,
    /// PLINK 2's .pgen, .pvar and .psam.
    Pgen,
    /// PLINK's .ped and .map.
    Ped,
    /// PLINK's .tped and .tfam.
    Tped,
    /// A VCF file.
    Vcf,
    /// A BCF file, the binary form of VCF.
    Bcf,
    /// PLINK's .traw.
    Traw,
    /// PLINK's .raw.
    Raw,
    /// A row for each sample and a column for each variant, as in MDR, GAMETES and spreadsheets.
    Table,
}

/// Each format's files by their extensions, the genotypes first.
const LAYOUTS: [(Format, &[&[&str]]); 9] = [
    (Format::Bed, &[&["bed"], &["bim"], &["fam"]]),
    (Format::Pgen, &[&["pgen"], &["pvar", "bim"], &["psam", "fam"]]),
    (Format::Ped, &[&["ped"], &["map"]]),
    (Format::Tped, &[&["tped"], &["tfam", "fam"]]),
    (Format::Vcf, &[&["vcf"]]),
    (Format::Bcf, &[&["bcf"]]),
    (Format::Traw, &[&["traw"]]),
    (Format::Raw, &[&["raw"]]),
    (Format::Table, &[&["csv", "tsv", "txt"]]),
];
const COMPRESSIONS: [&str; 4] = ["", ".gz", ".zst", ".bgz"];
/// Extensions of files that lie beside genotypes, and so come along with a wildcard.
pub const BYSTANDERS: [&str; 6] = ["log", "nosex", "hh", "tbi", "csi", "pgi"];

/// The files that hold a study, or some of its variants.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fileset {
    /// The format of the files.
    pub format: Format,
    /// The genotypes, then the variants and the samples where those have files of their own.
    pub files: Vec<String>,
}

impl Fileset {
    /// The filesets that `inputs` name, each by any of its files or by their prefix.
    ///
    /// # Errors
    /// If a file or its companion is absent, or is of a format that cannot be read.
    pub fn find(inputs: &[impl AsRef<str>], files: &dyn Files) -> Result<Vec<Self>> {
        let (finder, mut found) = (FilesetFinder::new(inputs, files), Vec::new());
        let (mut taken, mut companions) = (HashSet::new(), Vec::new());
        let mut add = |taken: &mut HashSet<String>, fileset: Self| {
            if !taken.contains(&fileset.files[0]) {
                taken.extend(fileset.files.iter().cloned());
                found.push(fileset);
            }
        };
        for input in inputs.iter().map(AsRef::as_ref) {
            let (stem, extension) = split(input);
            match place(&extension) {
                Some((layout, 0)) => add(&mut taken, finder.complete(layout, stem, Some(input))?),
                Some((layout, _)) => companions.push((input, layout, stem)),
                None if BYSTANDERS.contains(&&*extension) && inputs.len() > 1 => {}
                None => add(&mut taken, finder.by_prefix_or_content(input, &extension)?),
            }
        }
        for (input, layout, stem) in companions {
            if !taken.contains(input) {
                add(&mut taken, finder.complete(layout, stem, None)?);
            }
        }
        Ok(found)
    }
}

/// The format that has files with this extension, and whether they hold its genotypes.
pub fn format_of(extension: &str) -> Option<(Format, bool)> {
    place(extension).map(|(layout, part)| (LAYOUTS[layout].0, part == 0))
}

/// A name's stem, and its extension in lower case, past that of any compression.
pub fn split(name: &str) -> (&str, String) {
    let Some((stem, extension)) = name.rsplit_once('.') else { return (name, String::new()) };
    let extension = extension.to_ascii_lowercase();
    if COMPRESSIONS.contains(&&*format!(".{extension}")) { split(stem) } else { (stem, extension) }
}

/// The entry of [`LAYOUTS`] that has an extension, and which of that entry's files has it.
fn place(extension: &str) -> Option<(usize, usize)> {
    LAYOUTS.iter().enumerate().find_map(|(layout, (_, parts))| {
        Some((layout, parts.iter().position(|part| part.contains(&extension))?))
    })
}

struct FilesetFinder<'a> {
    /// The names that were given, by extension.
    given: HashMap<String, Vec<&'a str>>,
    /// The stems of the genotype files that were given.
    stems: HashSet<&'a str>,
    files: &'a dyn Files,
}

impl<'a> FilesetFinder<'a> {
    fn new(inputs: &'a [impl AsRef<str>], files: &'a dyn Files) -> Self {
        let mut finder = Self { given: HashMap::new(), stems: HashSet::new(), files };
        for input in inputs.iter().map(AsRef::as_ref) {
            let (stem, extension) = split(input);
            finder.stems.extend(format_of(&extension).filter(|found| found.1).map(|_| stem));
            finder.given.entry(extension).or_default().push(input);
        }
        finder
    }

    fn beside(&self, stem: &str, extensions: &[&str]) -> Option<String> {
        let spellings = extensions.iter().flat_map(|&one| [one.to_owned(), one.to_uppercase()]);
        spellings
            .flat_map(|extension| COMPRESSIONS.map(|end| format!("{stem}.{extension}{end}")))
            .find(|name| self.files.open(name).is_ok())
    }

    /// Completes a fileset with companions that have the same stem, or are alone of their kind.
    fn complete(&self, layout: usize, stem: &str, genotypes: Option<&str>) -> Result<Fileset> {
        let (mut format, parts) = LAYOUTS[layout];
        let mut files = Vec::from_iter(genotypes.map(str::to_owned));
        for file in &files {
            self.files.open(file).map_err(Error::read(file))?;
        }
        for extensions in &parts[files.len()..] {
            let mut given = extensions.iter().filter_map(|&one| self.given.get(one)).flatten();
            let only = given.next().filter(|_| given.next().is_none() && !files.is_empty());
            // A second download of a companion gets a name such as "study (1).fam".
            let is_spare = only.is_some_and(|only| !self.stems.contains(split(only).0));
            let file = self.beside(stem, extensions).filter(|_| !is_spare || self.stems.len() > 1);
            let file = file.or(only.map(|&only| only.to_owned()));
            let file = file.unwrap_or_else(|| format!("{stem}.{}", extensions[0]));
            self.files.open(&file).map_err(Error::read(&file))?;
            files.push(file);
        }
        if format == Format::Table {
            format = self.by_content(&files[0])?;
        }
        Ok(Fileset { format, files })
    }

    fn by_prefix_or_content(&self, input: &str, extension: &str) -> Result<Fileset> {
        let by_prefix = LAYOUTS.iter().enumerate().filter_map(|(layout, (format, parts))| {
            // A table's name is often a prefix too, but is then meant as itself.
            let is_shadowed = *format == Format::Table && self.files.open(input).is_ok();
            Some((layout, self.beside(input, parts[0]).filter(|_| !is_shadowed)?))
        });
        match &by_prefix.collect::<Vec<_>>()[..] {
            [] => {}
            // A table beside the genotypes is far more likely to hold their traits.
            [(_, first), (layout, second), ..] if LAYOUTS[*layout].0 != Format::Table => {
                let cause = format!(
                    "both {first} and {second} have this prefix. Name the one that is meant"
                );
                return Err(Error::format(input, cause));
            }
            [(layout, genotypes), ..] => return self.complete(*layout, input, Some(genotypes)),
        }
        if let Err(cause) = self.files.open(input) {
            let file = format!("{input}, or {input}.bed or another genotype file of that prefix");
            return Err(Error::Read { file, cause });
        }
        let stem = split(input).0;
        let remedy = match extension {
            "bgen" | "sample" => format!(
                "BGEN is not read. Convert it with `plink2 --bgen {stem}.bgen ref-first --sample \
                 {stem}.sample --make-pgen --out {stem}`"
            ),
            "xlsx" | "xls" | "ods" => "a workbook is not read. Save its sheet as CSV".into(),
            "zip" | "tar" | "bz2" | "xz" | "7z" => "an archive is not read. Unpack it".into(),
            _ => return Ok(Fileset { format: self.by_content(input)?, files: vec![input.into()] }),
        };
        Err(Error::format(input, remedy))
    }

    fn by_content(&self, name: &str) -> Result<Format> {
        let mut start = Vec::new();
        let file = self.files.open(name).map_err(Error::read(name))?;
        let file = stream::decompressed(file).map_err(Error::read(name))?;
        file.take(16).read_to_end(&mut start).map_err(Error::read(name))?;
        Ok(match &start[..] {
            start if start.starts_with(b"##fileformat=VCF") => Format::Vcf,
            [b'B', b'C', b'F', 2, ..] => Format::Bcf,
            _ => Format::Table,
        })
    }
}
