//! Variants chosen by chromosome, region or name. Those that are not wanted are never held.

use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};

use foldhash::HashSet;

use super::filtering::Filtering;
use super::source::StudySource;
use crate::Result;
use crate::options::{FilterOptions, InputOptions, Region};
use crate::study::{Chromosomes, Variant, chromosome_key};
use crate::text::{counted, quoted};

enum Members {
    /// Chromosomes by name, and by ranges of numbers.
    Chromosomes(Vec<String>, Vec<std::ops::RangeInclusive<u32>>),
    Regions(Vec<Region>),
    /// Variant IDs, and one of them as an example for messages.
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
        let number = |name: &str| chromosome_key(name.trim()).parse().ok();
        let spans = names.iter().filter_map(|name| name.split_once('-'));
        let ranges = spans.filter_map(|(from, to)| Some(number(from)?..=number(to)?)).collect();
        Self::Chromosomes(names.iter().map(|name| name.trim().to_owned()).collect(), ranges)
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
            Self::Regions(all) => all
                .iter()
                .any(|one| one.bases.contains(&variant.position) && is_on(&one.chromosome)),
            Self::Ids(ids, _) => ids.contains(&*variant.id),
        }
    }
}

impl VariantSelection {
    pub fn new(options: &InputOptions, source: &dyn StudySource) -> Result<Self> {
        let FilterOptions { chr, not_chr, region, not_region, extract, exclude, .. } =
            &options.filters;
        let mut rules = Vec::new();
        let mut add = |flag: &str, value: &str, keeps, members| {
            let filter = format!("{flag} {value}");
            rules.push(VariantFilter { filter, members, keeps, unread: AtomicU32::new(0) });
        };
        for (flag, names, keeps) in [("--chr", chr, true), ("--not-chr", not_chr, false)] {
            if !names.is_empty() {
                add(flag, &names.join(","), keeps, Members::chromosomes(names));
            }
        }
        for (flag, list, keeps) in [("--region", region, true), ("--not-region", not_region, false)]
        {
            if !list.is_empty() {
                let regions = list.iter().map(|text| Region::parse(text)).collect::<Result<_>>()?;
                add(flag, &list.join(" "), keeps, Members::Regions(regions));
            }
        }
        for (flag, file, keeps) in [("--extract", extract, true), ("--exclude", exclude, false)] {
            if let Some(file) = file {
                let ids = source.variant_list(file)?;
                let example = ids.get(ids.len() / 2).cloned().unwrap_or_default();
                add(flag, file, keeps, Members::Ids(ids.into_iter().collect(), example));
            }
        }
        let chr_set = options.format.chr_set;
        let numberings = [chr_set.or(Chromosomes::HUMAN.autosomes), chr_set]
            .map(|autosomes| Chromosomes { autosomes, all_wanted: false });
        Ok(Self { rules, numberings, saw_other_species: false.into(), first: OnceLock::new() })
    }

    /// Whether a variant passes the rules under some meaning of its chromosome's number.
    pub fn may_keep(&self, variant: &Variant) -> bool {
        let removes = |VariantFilter { members, keeps, .. }: &&VariantFilter| match members {
            Members::Ids(..) => members.contains(variant, Chromosomes::HUMAN) != *keeps,
            _ => self.numberings.iter().all(|&one| members.contains(variant, one) != *keeps),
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
    pub fn apply(self, work: &mut Filtering) -> Result<()> {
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
            let note = example.filter(|_| is_in_vain).and_then(|example| match members {
                Members::Ids(ids, listed) if !ids.is_empty() => Some(format!(
                    "of its {}, such as {}, none names a variant that is left, such as {}",
                    counted(ids.len() as u64, "ID"),
                    quoted(&listed),
                    quoted(&example.id)
                )),
                _ => keeps.then(|| {
                    format!(
                        "the study has places such as {}:{}",
                        example.chromosome, example.position
                    )
                }),
            });
            work.note_variants(filter, Vec::new(), note);
            work.record.filters.last_mut().into_iter().for_each(|step| step.variants = Some(count));
        }
        work.check_variants_remain()
    }
}
