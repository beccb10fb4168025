//! Finding a study's samples by the IDs that another file gives them.

use std::cell::OnceCell;
use std::hash::Hash;

use foldhash::{HashMap, HashMapExt};
use interloci_core::Error;
use interloci_core::study::Sample;
use interloci_core::text::quoted;

use crate::rows::Rows;

/// A row's FID, if the file has them, and its IID.
pub type Key<'a> = (Option<&'a str>, &'a str);

/// The sample that a key names.
#[derive(Clone, Copy, PartialEq)]
pub enum Found {
    Nobody,
    One(u32),
    Several,
}

/// A study's samples by their keys. Each map is made when it is first needed.
pub struct SampleIndex<'a> {
    samples: &'a [Sample],
    by_both: OnceCell<HashMap<(&'a str, &'a str), Found>>,
    by_id: OnceCell<HashMap<&'a str, Found>>,
    /// The FID and IID in IDs such as `f1_a`, which is how PLINK writes them in VCF and .traw.
    by_parts: OnceCell<HashMap<(&'a str, &'a str), Found>>,
    by_last_part: OnceCell<HashMap<&'a str, Found>>,
    pub has_families: bool,
}

fn index<K: Hash + Eq>(keys: impl Iterator<Item = (K, u32)>) -> HashMap<K, Found> {
    let mut places = HashMap::with_capacity(keys.size_hint().0);
    for (key, place) in keys {
        places.entry(key).and_modify(|found| *found = Found::Several).or_insert(Found::One(place));
    }
    places
}

impl<'a> SampleIndex<'a> {
    pub fn new(samples: &'a [Sample]) -> Self {
        let has_families = samples.iter().any(|sample| sample.family != "0");
        let (by_both, by_id, by_parts, by_last_part) = Default::default();
        Self { samples, by_both, by_id, by_parts, by_last_part, has_families }
    }

    pub fn find(&self, (family, id): Key) -> Found {
        let keys = || self.samples.iter().map(|one| (&*one.family, &*one.id)).zip(0..);
        let by_id =
            || self.by_id.get_or_init(|| index(keys().map(|((_, id), at)| (id, at)))).get(id);
        let found = match family {
            Some(family) if self.has_families => {
                let by_both = self.by_both.get_or_init(|| index(keys()));
                by_both.get(&(family, id)).or_else(|| matches!(family, "0" | "").then(by_id)?)
            }
            Some(family) => {
                self.by_parts.get_or_init(|| index(self.parts())).get(&(family, id)).or_else(by_id)
            }
            None => by_id().or_else(|| {
                // With an IID alone, only a FID that says nothing can be left out.
                let bare = |((family, id), at)| (family == id || family == "0").then_some((id, at));
                self.by_last_part.get_or_init(|| index(self.parts().filter_map(bare))).get(id)
            }),
        };
        found.copied().unwrap_or(Found::Nobody)
    }

    /// Every split of each ID into FID and IID, if all the IDs are joined with `_`.
    fn parts(&self) -> impl Iterator<Item = ((&'a str, &'a str), u32)> {
        let are_joined = !self.has_families && self.samples.iter().all(|one| one.id.contains('_'));
        self.samples.iter().zip(0..).filter(move |_| are_joined).flat_map(|(sample, place)| {
            let cuts = sample.id.match_indices('_').take(8);
            cuts.map(move |(at, _)| ((&sample.id[..at], &sample.id[at + 1..]), place))
        })
    }
}

/// Says that a file's IDs match nothing, with an example of each side.
pub fn no_match(file: &str, rows: &Rows, samples: &[Sample]) -> Error {
    let Some(row) = rows.from(rows.len() / 2).next() else {
        return Error::format(file, "the file is empty");
    };
    let theirs = quoted(&row.cells().take(2).collect::<Vec<_>>().join(" "));
    let Sample { family, id, .. } = &samples[0];
    let ours = match family == "0" {
        true => format!("the IID {}", quoted(id)),
        false => format!("the FID and IID {}", quoted(&format!("{family} {id}"))),
    };
    let remedy = if id == "row1" {
        "The table of genotypes has no column that is known to hold IDs; name it with --id-column"
    } else {
        "Without a header, a line starts with FID and IID, or with IID alone"
    };
    let cause = format!(
        "its IDs match no sample: line {} starts {theirs}, and the study has {ours}. {remedy}",
        row.line
    );
    Error::format(file, cause)
}

pub const SHARED: &str = "names more than one sample of the study; IDs must be unique";
