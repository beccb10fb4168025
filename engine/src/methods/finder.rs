//! Finding a study's variants by the names that users give them.

use foldhash::{HashMap, HashSet};
use interloci_core::study::{Study, Variant};
use interloci_formats::selections::Named;
use serde::{Deserialize, Serialize};

use crate::Result;

/// The variants that a focused scan names but cannot use. Their pairs are not tested.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct Unmatched {
    /// The names that the study lacks.
    pub absent: Vec<String>,
    /// The variants whose alleles differ from the list's, on either strand.
    pub other_alleles: Vec<String>,
    /// The names that fit several variants.
    pub ambiguous: Vec<String>,
}

/// An index from some IDs to the variants that have them.
pub struct VariantFinder<'a>(pub HashMap<&'a str, Vec<(u32, &'a Variant)>>);

impl<'a> VariantFinder<'a> {
    /// Indexes these `ids` and no others.
    pub fn new<'b>(study: &'a Study, ids: impl IntoIterator<Item = &'b str>) -> Self {
        Self::among(study.variants().iter(), ids)
    }

    /// Indexes these `ids` among the study's variants and its background.
    pub fn with_background<'b>(study: &'a Study, ids: impl IntoIterator<Item = &'b str>) -> Self {
        let mut finder = Self::among(study.variants().iter().chain(&study.background), ids);
        let is_own = |&(place, _): &(u32, _)| (place as usize) < study.variants().len();
        for found in finder.0.values_mut().filter(|found| found.iter().any(is_own)) {
            found.retain(is_own);
        }
        finder
    }

    fn among<'b>(
        variants: impl Iterator<Item = &'a Variant>,
        ids: impl IntoIterator<Item = &'b str>,
    ) -> Self {
        let with_bare = |id: &'b str| [id, id.rsplit_once('@').map_or(id, |(bare, _)| bare)];
        let wanted: HashSet<_> = ids.into_iter().flat_map(with_bare).collect();
        let mut by_id = HashMap::<_, Vec<_>>::default();
        for (place, variant) in (0..).zip(variants) {
            if wanted.contains(&*variant.id) {
                by_id.entry(&*variant.id).or_default().push((place, variant));
            }
        }
        Self(by_id)
    }

    /// The one variant of this name, or why there is none.
    pub fn only(&self, id: &str) -> Result<u32, String> {
        let mut unmatched = Unmatched::default();
        let found = self.find(&Named::by_id(id), &mut unmatched).map(|(variant, _)| variant);
        found.ok_or_else(|| match unmatched.ambiguous.is_empty() {
            true => format!("the study has no variant named {id}, or a filter removed it"),
            false => format!("the study has several variants named {id}; write {id}@POSITION"),
        })
    }

    /// The variant, and the place of the allele to count if the list names one.
    pub fn find(&self, snp: &Named, unmatched: &mut Unmatched) -> Option<(u32, Option<usize>)> {
        // `ID@POSITION` tells apart variants that share an ID.
        let (id, position) = match snp.id.rsplit_once('@') {
            Some((id, position)) if !self.0.contains_key(&*snp.id) => (id, position.parse().ok()),
            _ => (&*snp.id, None),
        };
        let mut candidates = self.0.get(id).cloned().unwrap_or_default();
        candidates.retain(|(_, variant)| id == snp.id || position == Some(variant.position));
        let aligned = |&(place, variant): &(u32, &Variant)| Some((place, align(snp, variant)?));
        let fitting: Vec<_> = candidates.iter().filter_map(aligned).collect();
        let fault = match fitting[..] {
            [only] => return Some(only),
            [] if candidates.is_empty() => &mut unmatched.absent,
            [] => &mut unmatched.other_alleles,
            _ => &mut unmatched.ambiguous,
        };
        fault.push(snp.id.clone());
        None
    }
}

/// Which of a variant's alleles the list counts, if any; `None` if the alleles do not fit.
/// The other strand is tried last, so an A/T or C/G variant is taken to be on the same one.
pub fn align(snp: &Named, variant: &Variant) -> Option<Option<usize>> {
    let Some(counted) = &snp.counted else { return Some(None) };
    let same = |listed: &str, place: usize, flip: bool| {
        let base =
            ["A", "C", "G", "T"].iter().position(|base| flip && base.eq_ignore_ascii_case(listed));
        let listed = base.map_or(listed, |at| ["T", "G", "C", "A"][at]);
        variant.alleles[place].eq_ignore_ascii_case(listed)
    };
    let fits = |&(flip, place): &(bool, usize)| match &snp.other {
        Some(other) => same(counted, place, flip) && same(other, 1 - place, flip),
        None => !flip && same(counted, place, flip),
    };
    let (_, place) = [(false, 0), (false, 1), (true, 0), (true, 1)].into_iter().find(fits)?;
    Some(Some(place))
}
