//! Finding a study's samples by the IDs that another file gives them.

use std::collections::HashMap;

use super::rows::{self, Row};
use super::{Files, text};
use crate::study::Sample;
use crate::{Error, Result};

/// A row's FID, if the file has them, and its IID.
pub type Key<'a> = (Option<&'a str>, &'a str);

/// A study's samples by their keys. `None` stands for several.
pub struct SampleIndex<'a> {
    by_both: HashMap<(&'a str, &'a str), Option<usize>>,
    by_id: HashMap<&'a str, Option<usize>>,
    /// The FID and IID in IDs such as `f1_a`, which is how PLINK writes them in VCF and .traw.
    by_parts: HashMap<(&'a str, &'a str), Option<usize>>,
    by_last_part: HashMap<&'a str, Option<usize>>,
    has_families: bool,
}

impl<'a> SampleIndex<'a> {
    pub fn new(samples: &'a [Sample]) -> Self {
        fn index<K: std::hash::Hash + Eq>(
            keys: impl Iterator<Item = (K, usize)>,
        ) -> HashMap<K, Option<usize>> {
            let mut places = HashMap::with_capacity(keys.size_hint().0);
            for (key, place) in keys {
                places.entry(key).and_modify(|place| *place = None).or_insert(Some(place));
            }
            places
        }
        let has_families = samples.iter().any(|sample| sample.family != "0");
        let parts = |(place, sample): (usize, &'a Sample)| {
            let cuts = sample.id.match_indices('_').take(8);
            cuts.map(move |(at, _)| ((&sample.id[..at], &sample.id[at + 1..]), place))
        };
        let are_joined = !has_families && samples.iter().all(|sample| sample.id.contains('_'));
        let joined = || samples.iter().enumerate().filter(move |_| are_joined).flat_map(parts);
        // With an IID alone, only a FID that says nothing can be left out.
        let bare = joined().filter(|((family, id), _)| family == id || *family == "0");
        let with_family = samples.iter().filter(|_| has_families);
        Self {
            by_both: index(with_family.map(|sample| (&*sample.family, &*sample.id)).zip(0..)),
            by_id: index(samples.iter().map(|sample| &*sample.id).zip(0..)),
            by_parts: index(joined()),
            by_last_part: index(bare.map(|((_, id), place)| (id, place))),
            has_families,
        }
    }

    /// The sample's place; `Some(None)` if the key fits several.
    pub fn find(&self, key: Key) -> Option<Option<usize>> {
        match key {
            (Some(family), id) if self.has_families => {
                let without_family = || self.by_id.get(id).filter(|_| matches!(family, "0" | ""));
                self.by_both.get(&(family, id)).or_else(without_family).copied()
            }
            (Some(family), id) => self.by_parts.get(&(family, id)).or(self.by_id.get(id)).copied(),
            (None, id) => self.by_id.get(id).or(self.by_last_part.get(id)).copied(),
        }
    }
}

/// Says that a file's IDs match nothing, with an example of each side.
pub fn no_match(file: &str, rows: &[Row], samples: &[Sample]) -> Error {
    let Some(row) = rows.get(rows.len() / 2) else {
        return Error::format(file, "the file is empty");
    };
    let theirs = text::quoted(&row.cells[..row.cells.len().min(2)].join(" "));
    let ours = match &samples[0] {
        Sample { family, id, .. } if family == "0" => format!("the IID {}", text::quoted(id)),
        Sample { family, id, .. } => {
            format!("the FID and IID {}", text::quoted(&format!("{family} {id}")))
        }
    };
    let cause = format!(
        "its IDs match no sample: line {} starts {theirs}, and the study has {ours}. A line starts with FID and IID, or with IID alone",
        row.line
    );
    Error::format(file, cause)
}

/// Which samples a file lists, as for `--keep`, and how many of its rows name none.
pub fn listed(files: &dyn Files, file: &str, samples: &[Sample]) -> Result<(Vec<bool>, u64)> {
    let (text, index) = (text::read(files, file)?, SampleIndex::new(samples));
    let (mut listed, mut unmatched) = (vec![false; samples.len()], 0);
    if text.trim().is_empty() {
        return Ok((listed, unmatched));
    }
    let (layout, rows) = super::sheet::Layout::best(file, &text, "", (samples, &index), 0)?;
    for row in &rows[layout.first_row..] {
        match index.find(layout.key(row)) {
            Some(Some(place)) => listed[place] = true,
            Some(None) => return Err(rows::fault(file, row, layout.key(row).1, SHARED)),
            None => unmatched += 1,
        }
    }
    Ok((listed, unmatched))
}

pub const SHARED: &str = "names more than one sample of the study; IDs must be unique";
