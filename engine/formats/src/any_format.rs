//! Reading a study from filesets of any format.

use interloci_core::options::InputOptions;
use interloci_core::study::{InputFacts, Study};
use interloci_core::{Error, Result};

use crate::files::Files;
use crate::fileset::Fileset;
use crate::pheno::{self, Need};
use crate::reader::{Irregularities, Loaded, ReadOptions, Reader, Sites};
use crate::{Format, bcf, bed, by_variant, merge, ped, pgen, table, vcf};

impl Reader<'_> {
    /// Reads the study, with the facts to report about its files.
    pub fn study(&self, filesets: &[Fileset], need: Need) -> Result<(Study, InputFacts)> {
        let (Loaded { samples, own, sites, .. }, mut facts) = self.load(filesets)?;
        let input = (self.files, self.rules.options);
        let phenotype = pheno::read(input, (&samples, own.as_ref()), need, &mut facts)?;
        Ok((Study::new(sites.variants, samples, sites.genotypes, phenotype)?, facts))
    }

    pub fn load(&self, filesets: &[Fileset]) -> Result<(Loaded, InputFacts)> {
        let read = |Fileset { format, files }: &Fileset| {
            let name = |at: usize| files.get(at).map_or("", String::as_str);
            match format {
                Format::Bed => bed::read(self, [0, 1, 2].map(name)),
                Format::Pgen => pgen::read(self, [0, 1, 2].map(name)),
                Format::Ped => ped::read(self, [0, 1].map(name)),
                Format::Tped => by_variant::read_tped(self, [0, 1].map(name)),
                Format::Traw => by_variant::read_traw(self, name(0)),
                Format::Vcf => vcf::read(self, name(0)),
                Format::Bcf => bcf::read(self, name(0)),
                Format::Raw | Format::Table => table::read(self, name(0), *format == Format::Raw),
            }
        };
        let loaded = merge::all(self.rules, filesets, read)?;
        let files: Vec<_> = filesets.iter().map(|fileset| fileset.files[0].clone()).collect();
        let Sites { variants, irregular, .. } = &loaded.sites;
        let notes = loaded.notes.iter().cloned().chain(irregular.in_words()).collect();
        let all = variants.len() as u64 + irregular.unwanted;
        if all == 0 {
            let cause = match irregular {
                Irregularities { failed: 1.., .. } => {
                    "every record failed its FILTER; --keep-failed reads them"
                }
                Irregularities { unknown_ploidy: 1.., .. } => vcf::UNKNOWN_PLOIDY,
                Irregularities { without_calls: 1.., .. } => {
                    "the file holds no genotypes: no record has GT, DS, GP or HDS"
                }
                _ => "the file has no variants",
            };
            return Err(Error::format(&files[0], cause));
        }
        let (samples, id_columns) =
            (loaded.samples.len() as u32, loaded.id_name.iter().cloned().collect());
        Ok((loaded, InputFacts { files, samples, variants: all as u32, notes, id_columns }))
    }
}

/// Reads a study as it stands, with its trait if it has one. No filter is applied.
///
/// # Errors
/// If a file is absent, damaged or does not fit the others; the message names it.
pub fn read(filesets: &[Fileset], options: &InputOptions, files: &dyn Files) -> Result<Study> {
    options.validate()?;
    let rules = ReadOptions { options, wanted: &|_| true };
    let reader = Reader { files, rules, on_progress: &|_, _| () };
    Ok(reader.study(filesets, Need::Optional)?.0)
}
