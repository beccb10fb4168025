//! Files as the source of a study and of its filters' lists.

use interloci_core::Result;
use interloci_core::options::InputOptions;
use interloci_core::qc::{IsWanted, OnProgress, SampleList, StudySource};
use interloci_core::study::{Gene, InputFacts, Sample, Study};

use crate::pheno::Need;
use crate::reader::{ReadOptions, Reader};
use crate::{Files, Fileset, genes, selections};

/// A study's filesets, and how to open and read them.
pub struct FileSource<'a> {
    pub filesets: &'a [Fileset],
    pub files: &'a dyn Files,
    pub options: &'a InputOptions,
    pub needs_trait: bool,
    pub on_progress: OnProgress<'a>,
}

impl StudySource for FileSource<'_> {
    fn study(&self, wanted: IsWanted) -> Result<(Study, InputFacts)> {
        let Self { files, options, on_progress, .. } = *self;
        let need = if self.needs_trait { Need::Required } else { Need::Optional };
        let rules = ReadOptions { options, wanted };
        Reader { files, rules, on_progress }.study(self.filesets, need)
    }

    fn whole(&self, options: &InputOptions, wanted: IsWanted) -> Result<Study> {
        Ok(FileSource { options, needs_trait: false, ..*self }.study(wanted)?.0)
    }

    fn variant_list(&self, name: &str) -> Result<Vec<String>> {
        selections::variants(self.files, name, self.options)
    }

    fn sample_list(&self, name: &str, samples: &[Sample]) -> Result<SampleList> {
        selections::samples(self.files, name, samples, self.options)
    }

    fn genes(&self, name: &str) -> Result<Vec<Gene>> {
        genes::read(self.files, name, self.options)
    }
}
