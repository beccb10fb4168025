//! Variants chosen by chromosome, region or name. Those that are not wanted are never held.

use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};

use foldhash::HashSet;

use super::filtering::Filtering;
use super::source::StudySource;
use crate::Result;
use crate::options::{InputOptions, Region};
use crate::study::{Chromosomes, Variant, chromosome_key};
use crate::text::{counted, quoted};

enum Members {
    /// Names, and ranges of numbers.
    Chromosomes(Vec<String>, Vec<std::ops::RangeInclusive<u32>>),
    Regions(Vec<Region>),
    /// The IDs, and the first of them.
    Ids(HashSet<String>, String),
}

struct VariantFilter {
    filter: String,
    members: Members,
    keeps: bool,
    unread: AtomicU32,
}

pub struct VariantSelection {
    rules: Vec<VariantFilter>,
    /// What numbers may turn out to mean, once all chromosomes have been seen.
    numberings: [Chromosomes; 2],
    saw_other_species: AtomicBool,
    first: OnceLock<Variant>,
}

impl Members {
    fn chromosomes(names: &[String]) -> Self {
        let range = |name: &String| {
            let (from, to) = name.split_once('-')?;
            Some(
                chromosome_key(from.trim()).parse().ok()?
                    ..=chromosome_key(to.trim()).parse().ok()?,
            )
        };
        Self::Chromosomes(
            names.iter().map(|name| name.trim().to_owned()).collect(),
            names.iter().filter_map(range).collect(),
        )
    }

    fn contains(&self, variant: &Variant, numbering: Chromosomes) -> bool {
        let is_on = |name: &str| {
            numbering.canonical(name).eq_ignore_ascii_case(numbering.canonical(&variant.chromosome))
        };
        match self {
            Self::Chromosomes(names, ranges) => {
                let number = chromosome_key(&variant.chromosome).parse();
                number.is_ok_and(|number| ranges.iter().any(|range| range.contains(&number)))
                    || names.iter().any(|name| is_on(name))
            }
            Self::Regions(regions) => regions.iter().any(|region| {
                region.bases.contains(&variant.position) && is_on(&region.chromosome)
            }),
            Self::Ids(ids, _) => ids.contains(&*variant.id),
        }
    }
}

impl VariantSelection {
    pub fn new(
        InputOptions { filters, format, .. }: &InputOptions,
        source: &dyn StudySource,
    ) -> Result<Self> {
        let mut rules = Vec::new();
        let mut add = |flag: &str, value: &str, keeps, members| {
            rules.push(VariantFilter {
                filter: format!("{flag} {value}"),
                members,
                keeps,
                unread: AtomicU32::new(0),
            });
        };
        for (flag, names, keeps) in
            [("--chr", &filters.chr, true), ("--not-chr", &filters.not_chr, false)]
        {
            if !names.is_empty() {
                add(flag, &names.join(","), keeps, Members::chromosomes(names));
            }
        }
        for (flag, texts, keeps) in
            [("--region", &filters.region, true), ("--not-region", &filters.not_region, false)]
        {
            if !texts.is_empty() {
                let regions =
                    texts.iter().map(|text| Region::parse(text)).collect::<Result<_>>()?;
                add(flag, &texts.join(" "), keeps, Members::Regions(regions));
            }
        }
        for (flag, file, keeps) in
            [("--extract", &filters.extract, true), ("--exclude", &filters.exclude, false)]
        {
            if let Some(file) = file {
                let ids = source.variant_list(file)?;
                let first = ids.get(ids.len() / 2).cloned().unwrap_or_default();
                add(flag, file, keeps, Members::Ids(ids.into_iter().collect(), first));
            }
        }
        let numberings = [format.chr_set.or(Chromosomes::HUMAN.autosomes), format.chr_set]
            .map(|autosomes| Chromosomes { autosomes, all_wanted: false });
        Ok(Self {
            rules,
            numberings,
            saw_other_species: AtomicBool::new(false),
            first: OnceLock::new(),
        })
    }

    /// `false` if a rule removes the variant, whatever its chromosome's number means.
    pub fn may_keep(&self, variant: &Variant) -> bool {
        let removes = |rule: &&VariantFilter| match rule.members {
            Members::Ids(..) => rule.members.contains(variant, Chromosomes::HUMAN) != rule.keeps,
            _ => {
                self.numberings.iter().all(|&one| rule.members.contains(variant, one) != rule.keeps)
            }
        };
        let Some(rule) = self.rules.iter().find(removes) else { return true };
        rule.unread.fetch_add(1, Relaxed);
        self.first.get_or_init(|| variant.clone());
        if Chromosomes::rules_out_human(&variant.chromosome) {
            self.saw_other_species.store(true, Relaxed);
        }
        false
    }

    /// Settles what the chromosomes' numbers mean, and removes what that decides.
    pub(super) fn apply(self, work: &mut Filtering) -> Result<()> {
        let (filters, numbering) = (work.filters(), &mut work.study.chromosomes);
        let guessed = numbering.autosomes.filter(|_| !self.saw_other_species.into_inner());
        numbering.autosomes = work.options.format.chr_set.or(guessed);
        numbering.all_wanted = !(filters.chr.is_empty() && filters.region.is_empty());
        let numbering = *numbering;
        for VariantFilter { filter, members, keeps, unread } in self.rules {
            let is_kept = |variant| members.contains(variant, numbering) == keeps;
            let kept: Vec<_> = match members {
                Members::Ids(..) => vec![true; work.study.variants.len()],
                _ => work.study.variants.iter().map(is_kept).collect(),
            };
            let count = work.study.retain_variants(&kept).len() as u32 + unread.into_inner();
            let example = work.study.variants.first().or(self.first.get());
            let is_in_vain = if keeps { work.study.variants.is_empty() } else { count == 0 };
            let note = match (members, example) {
                (Members::Ids(ids, first), Some(example)) if is_in_vain && !ids.is_empty() => {
                    Some(format!(
                        "of its {}, such as {}, none names a variant that is left, such as {}",
                        counted(ids.len() as u64, "ID"),
                        quoted(&first),
                        quoted(&example.id)
                    ))
                }
                (_, Some(example)) if is_in_vain && keeps => Some(format!(
                    "the study has places such as {}:{}",
                    example.chromosome, example.position
                )),
                _ => None,
            };
            work.note_variants(filter, Vec::new(), note);
            work.record.filters.last_mut().into_iter().for_each(|step| step.variants = Some(count));
        }
        work.check_variants_remain()
    }
}
