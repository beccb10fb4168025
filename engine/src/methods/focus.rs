//! Which pairs a scan tests, if not all.

use interloci_core::sort::Sort;
use std::collections::BTreeMap;

use interloci_core::study::{Study, distinct};
use interloci_formats::Files;
use interloci_formats::selections::{self, Named};

use super::finder::{Unmatched, VariantFinder};
use crate::options::{FocusOptions, InputOptions};
use crate::{Error, Result};

/// The pairs that a scan tests; by default, all.
#[derive(Clone, Debug, Default)]
pub struct Focus {
    /// A pair has a SNP of each set. An absent set is all variants.
    pub sets: [Option<Vec<u32>>; 2],
    /// Listed pairs, which replace the sets. Each is in the order of the input.
    pub pairs: Option<Vec<[u32; 2]>>,
    /// The place among its alleles of the allele to count, where that is not the minor one.
    pub counted: BTreeMap<u32, usize>,
    pub min_distance: i64,
    pub unmatched: Unmatched,
}

impl Focus {
    #[inline(never)]
    pub fn read(
        options: &FocusOptions,
        (files, input): (&dyn Files, &InputOptions),
        study: &Study,
    ) -> Result<Self> {
        let mut focus = Self::apart(options);
        for (set, file) in [&options.set1, &options.set2].into_iter().enumerate() {
            let Some(file) = file else { continue };
            let (ids, mut members) = (selections::variants(files, file, input)?, Vec::new());
            let finder = VariantFinder::new(study, ids.iter().map(String::as_str));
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
            let named = selections::pairs(files, file, study, input)?;
            focus.choose_pairs(&named, study).map_err(|cause| Error::format(file, cause))?;
        }
        let Unmatched { absent, other_alleles, ambiguous } = &mut focus.unmatched;
        for names in [absent, other_alleles, ambiguous] {
            names.order_by(Ord::cmp);
            names.dedup();
        }
        Ok(focus)
    }

    /// The part of `options` that needs no file.
    pub fn apart(options: &FocusOptions) -> Self {
        Self { min_distance: options.min_distance.map_or(0, i64::from), ..Self::default() }
    }

    pub fn on_pair(ids: [&str; 2], study: &Study) -> Result<Self> {
        let mut focus = Self::default();
        if focus.choose_pairs(&[ids.map(Named::by_id)], study).is_ok() {
            return Ok(focus);
        }
        let finder = VariantFinder::new(study, ids);
        let cause = ids.into_iter().find_map(|id| finder.only(id).err());
        Err(Error::Study(cause.unwrap_or_else(|| "a pair needs two different variants".into())))
    }

    fn choose_pairs(&mut self, named: &[[Named; 2]], study: &Study) -> Result<(), String> {
        let finder = VariantFinder::new(study, named.iter().flatten().map(|snp| &*snp.id));
        let mut pairs = Vec::new();
        for pair in named {
            let [first, second] = pair.each_ref().map(|snp| finder.find(snp, &mut self.unmatched));
            let (Some(first), Some(second)) = (first, second) else { continue };
            for ((variant, counted), snp) in [first, second].into_iter().zip(pair) {
                let Some(allele) = counted else { continue };
                if self.counted.insert(variant, allele).is_some_and(|earlier| earlier != allele) {
                    return Err(format!(
                        "it counts different alleles of {} in different lines",
                        snp.id
                    ));
                }
            }
            let (a, b) = (first.0, second.0);
            pairs.extend((a != b).then(|| [a.min(b), a.max(b)]));
        }
        pairs.order_by(Ord::cmp);
        pairs.dedup();
        if pairs.is_empty() {
            return Err("it names no pair of the study's variants".into());
        }
        self.pairs = Some(pairs);
        Ok(())
    }

    /// The `variants` that can be in a pair.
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
        let has = |set: &Vec<u32>| set.binary_search(&variant).is_ok();
        self.sets.each_ref().map(|set| set.as_ref().is_none_or(has))
    }
}
