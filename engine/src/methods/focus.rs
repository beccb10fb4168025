//! Which pairs a scan tests, if not all.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};
use serde::{Deserialize, Serialize};

use crate::formats::Files;
use crate::formats::selections::{self, Named};
use crate::options::{FocusOptions, InputOptions};
use crate::study::{Study, Variant, distinct};
use crate::{Error, Result};

/// The default is every pair.
#[derive(Clone, Debug, Default)]
pub struct Focus {
    /// A pair has a SNP of each set. An absent set is all variants.
    pub sets: [Option<Vec<u32>>; 2],
    /// These pairs instead, each in the order of the input.
    pub pairs: Option<Vec<[u32; 2]>>,
    /// The place among its alleles of the allele to count, where that is not the minor one.
    pub counted: BTreeMap<u32, usize>,
    pub least_distance: i64,
    pub unmatched: Unmatched,
}

/// The variants that a focused scan names but cannot use. Their pairs are not tested.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct Unmatched {
    /// The study has no variant of this name.
    pub absent: Vec<String>,
    /// The study's alleles are not those of the list, on either strand.
    pub other_alleles: Vec<String>,
    /// The study has several that fit.
    pub ambiguous: Vec<String>,
}

impl Focus {
    pub fn read(
        options: &FocusOptions,
        (files, input): (&dyn Files, &InputOptions),
        study: &Study,
    ) -> Result<Self> {
        let mut focus = Self::apart(options);
        for (set, file) in [&options.set1, &options.set2].into_iter().enumerate() {
            let Some(file) = file else { continue };
            let (ids, mut members) = (selections::variants(files, file, input)?, Vec::new());
            let finder = Finder::new(study, ids.iter().map(String::as_str));
            for id in ids {
                match finder.0.get(&*id) {
                    Some(found) => members.extend(found.iter().map(|&(variant, _)| variant)),
                    None => focus.unmatched.absent.push(id),
                }
            }
            if members.is_empty() {
                return Err(Error::format(file, "it names no variant of the study"));
            }
            focus.sets[set] = Some(distinct(members));
        }
        if let Some(file) = &options.pair_list {
            focus
                .choose_pairs(&selections::pairs(files, file, study, input)?, study)
                .map_err(|cause| Error::format(file, cause))?;
        }
        Ok(focus.tidied())
    }

    /// The part of `options` that needs no file.
    pub fn apart(options: &FocusOptions) -> Self {
        Self { least_distance: options.min_distance.map_or(0, i64::from), ..Self::default() }
    }

    pub fn on_pair(ids: [&str; 2], study: &Study) -> Result<Self> {
        let mut focus = Self::default();
        if focus.choose_pairs(&[ids.map(Named::by_id)], study).is_ok() {
            return Ok(focus);
        }
        let finder = Finder::new(study, ids);
        let cause = ids.into_iter().find_map(|id| finder.only(id).err());
        Err(Error::Study(cause.unwrap_or_else(|| "a pair needs two different variants".into())))
    }

    fn choose_pairs(&mut self, named: &[[Named; 2]], study: &Study) -> Result<(), String> {
        let (finder, mut pairs) =
            (Finder::new(study, named.iter().flatten().map(|snp| &*snp.id)), Vec::new());
        for pair in named {
            let [first, second] = pair.each_ref().map(|snp| finder.find(snp, &mut self.unmatched));
            let (Some(first), Some(second)) = (first, second) else { continue };
            for ((variant, counted), snp) in [first, second].into_iter().zip(pair) {
                if counted.is_some_and(|allele| {
                    self.counted.insert(variant, allele).is_some_and(|earlier| earlier != allele)
                }) {
                    return Err(format!(
                        "it counts different alleles of {} in different lines",
                        snp.id
                    ));
                }
            }
            pairs.extend(
                (first.0 != second.0).then(|| [first.0.min(second.0), first.0.max(second.0)]),
            );
        }
        pairs.sort_unstable();
        pairs.dedup();
        if pairs.is_empty() {
            return Err("it names no pair of the study's variants".into());
        }
        self.pairs = Some(pairs);
        Ok(())
    }

    fn tidied(mut self) -> Self {
        let Unmatched { absent, other_alleles, ambiguous } = &mut self.unmatched;
        for names in [absent, other_alleles, ambiguous] {
            names.sort_unstable();
            names.dedup();
        }
        self
    }

    /// Those of `variants` that can be in a pair.
    pub fn among(&self, variants: &[u32]) -> Vec<u32> {
        let named = match (&self.pairs, &self.sets) {
            (Some(pairs), _) => distinct(pairs.iter().flatten().copied()),
            (_, [Some(first), Some(second)]) => distinct(first.iter().chain(second).copied()),
            _ => return variants.to_vec(),
        };
        variants.iter().copied().filter(|variant| named.binary_search(variant).is_ok()).collect()
    }

    pub fn is_everything(&self) -> bool {
        self.pairs.is_none() && self.sets[0].is_none()
    }

    /// Whether a variant is in each set.
    pub fn membership(&self, variant: u32) -> [bool; 2] {
        self.sets
            .each_ref()
            .map(|set| set.as_ref().is_none_or(|set| set.binary_search(&variant).is_ok()))
    }
}

/// The variants of each of some IDs.
pub(super) struct Finder<'a>(HashMap<&'a str, Vec<(u32, &'a Variant)>>);

impl<'a> Finder<'a> {
    /// For finding these `ids` and no others.
    pub fn new<'b>(study: &'a Study, ids: impl IntoIterator<Item = &'b str>) -> Self {
        Self::among(study.variants().iter(), ids)
    }

    /// The same, among the study's background too.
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
        let fitting: Vec<_> = candidates
            .iter()
            .filter_map(|&(place, variant)| Some((place, align(snp, variant)?)))
            .collect();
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
fn align(snp: &Named, variant: &Variant) -> Option<Option<usize>> {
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
    [(false, 0), (false, 1), (true, 0), (true, 1)]
        .into_iter()
        .find(fits)
        .map(|(_, place)| Some(place))
}
