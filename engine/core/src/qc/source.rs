//! Where the filters get a study and their lists from. They read no file themselves.

use crate::Result;
use crate::options::InputOptions;
use crate::study::{Gene, InputFacts, Sample, Study, Variant};

/// Which samples a list names.
pub struct SampleList {
    pub is_listed: Vec<bool>,
    /// The number of rows that name no sample.
    pub unmatched: u64,
    /// The name of the list's column of IDs, or that column's number if there is no header.
    pub id_name: Option<String>,
}

/// A test that is put once to each variant, before its calls take any memory.
pub type IsWanted<'a> = &'a (dyn Fn(&Variant) -> bool + Sync);

/// A study in files or in memory, with the lists that its filters name.
pub trait StudySource {
    /// The study, with only the variants that are wanted.
    fn study(&self, wanted: IsWanted) -> Result<(Study, InputFacts)>;

    /// The wanted variants of the whole input, to measure kinship with. They need no trait.
    fn whole(&self, options: &InputOptions, wanted: IsWanted) -> Result<Study>;

    /// Whether earlier filters have narrowed the study to a part of the whole input.
    fn is_narrowed(&self) -> bool {
        false
    }

    fn variant_list(&self, name: &str) -> Result<Vec<String>>;
    fn sample_list(&self, name: &str, samples: &[Sample]) -> Result<SampleList>;
    fn genes(&self, name: &str) -> Result<Vec<Gene>>;
}
