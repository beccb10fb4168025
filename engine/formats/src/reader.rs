//! The input and the output of every format's reader.

use std::io::{self, Read, Seek, SeekFrom};
use std::sync::Arc;

use interloci_core::options::InputOptions;
use interloci_core::study::{Genotypes, MAX_SAMPLES, MAX_VARIANTS, Sample, Variant};
use interloci_core::text::counted;
use interloci_core::{Error, Result};

use crate::calls::{self, SiteCalls};
use crate::lines::{self, Lines};
use crate::sheet::Sheet;
use crate::slab::in_parallel;
use crate::{Files, Input};

/// The rough memory for one variant's name, position and alleles, or for one sample's record.
const BYTES_PER_RECORD: u64 = 128;

pub struct Reader<'a> {
    pub files: &'a dyn Files,
    pub rules: ReadOptions<'a>,
    pub on_progress: &'a dyn Fn(&str, f64),
}

/// The part of a [`Reader`] that all threads share.
#[derive(Clone, Copy)]
pub struct ReadOptions<'a> {
    pub options: &'a InputOptions,
    /// Whether to keep a variant. It is asked once, before the variant's calls take any memory.
    pub wanted: &'a (dyn Fn(&Variant) -> bool + Sync),
}

impl ReadOptions<'_> {
    /// Fails if `copies` of a study of `size` variants and samples would exceed a limit.
    pub fn check_size(self, file: &str, size: [usize; 2], copies: u64) -> Result<()> {
        let [variants, samples] = size;
        let limits = [(samples, "sample", MAX_SAMPLES), (variants, "variant", MAX_VARIANTS)];
        for (count, noun, limit) in limits {
            if count > limit {
                let (count, limit) = (counted(count as u64, noun), counted(limit as u64, noun));
                return Err(Error::format(file, format!("{count} exceed the limit of {limit}")));
            }
        }
        let per_variant = 8 * copies * Genotypes::words_per_variant(samples) as u64;
        let (variants, samples) = (variants as u64, samples as u64);
        let what = || {
            format!("{file}: {} of {}", counted(variants, "variant"), counted(samples, "sample"))
        };
        let each = per_variant + BYTES_PER_RECORD;
        let remedy = || {
            let fitting = counted(self.options.megabytes() * 1_000_000 / each, "variant");
            format!("{fitting} would fit: choose them with --chr or --extract")
        };
        self.options.check_memory(variants * each, what, remedy)?;
        let names = || format!("{file}: the names of {}", counted(samples, "sample"));
        self.options.check_memory(samples * BYTES_PER_RECORD, names, || "Take fewer samples".into())
    }
}

impl Reader<'_> {
    /// Opens a file of genotypes, which reports its progress as it is read.
    pub fn open<'a>(&'a self, name: &str) -> Result<Tracked<'a>> {
        let mut file = self.files.open(name).map_err(Error::read(name))?;
        let length = file.seek(SeekFrom::End(0)).and_then(|end| file.rewind().and(Ok(end)));
        let length = length.map_err(Error::read(name))?;
        let (stage, on_progress) = (format!("Reading {name}"), self.on_progress);
        on_progress(&stage, 0.0);
        Ok(Tracked { file, length, position: 0, told: 0, stage, on_progress })
    }

    pub fn lines<'a>(&'a self, name: &'a str) -> Result<Lines<'a>> {
        Lines::new(name, self.open(name)?, self.rules.options)
    }
}

pub struct Tracked<'a> {
    file: Box<dyn Input>,
    pub length: u64,
    position: u64,
    told: u64,
    stage: String,
    on_progress: &'a dyn Fn(&str, f64),
}

impl Read for Tracked<'_> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let count = self.file.read(out)?;
        self.position += count as u64;
        if self.position > self.told + (self.length / 200).max(1 << 20) {
            self.told = self.position;
            (self.on_progress)(&self.stage, (self.position as f64 / self.length as f64).min(1.0));
        }
        Ok(count)
    }
}

impl Seek for Tracked<'_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.position = self.file.seek(to)?;
        Ok(self.position)
    }
}

/// What one fileset holds.
pub struct Loaded {
    pub samples: Vec<Sample>,
    /// The traits and covariates that come with the samples.
    pub own: Option<Sheet>,
    pub sites: Sites,
    pub notes: Vec<String>,
    /// The name of the column of IDs, if the file is a table.
    pub id_name: Option<String>,
}

impl Loaded {
    pub fn new(samples: Vec<Sample>, own: Option<Sheet>, sites: Sites) -> Self {
        Self { samples, own, sites, notes: Vec::new(), id_name: None }
    }
}

/// Variants with their calls.
pub struct Sites {
    pub variants: Vec<Variant>,
    pub genotypes: Genotypes,
    pub irregular: Irregularities,
}

impl Sites {
    pub fn new(samples: usize) -> Self {
        let genotypes = Genotypes::zeroed(0, samples);
        Self { variants: Vec::new(), genotypes, irregular: Irregularities::default() }
    }

    /// Adds a variant with the two commonest alleles of `calls`, which `names` names.
    pub fn push(
        &mut self,
        mut variant: Variant,
        calls: &mut SiteCalls,
        names: impl FnMut(usize) -> Arc<str>,
    ) {
        let (kept, had_third) = calls.settle();
        variant.alleles = kept.map(names);
        self.variants.push(variant);
        calls::pack(&calls.codes, self.genotypes.storage());
        self.irregular.multiallelic += u64::from(had_third);
        self.irregular.uncertain += calls.uncertain;
    }

    /// Parses lines that hold a variant each. `parse` adds to a run's sites, or says what is wrong.
    pub fn from_lines<S: Default>(
        rules: ReadOptions,
        (file, lines): (&str, Lines),
        samples: usize,
        parse: impl Fn(&[u8], &mut S, &mut Self) -> Result<(), String> + Sync,
    ) -> Result<Self> {
        rules.check_size(file, [0, samples], 0)?;
        let mut all = Self::new(samples);
        lines.for_each_batch(|batch| {
            let runs = in_parallel(batch, |run| {
                let (mut scratch, mut sites) = (S::default(), Self::new(samples));
                for line in run {
                    let parsed = parse(line.bytes, &mut scratch, &mut sites);
                    parsed.map_err(|cause| Error::at_line(file, line.number, cause))?;
                }
                Ok(sites)
            });
            runs?.into_iter().try_for_each(|run| all.append(rules, file, run))
        })?;
        Ok(all)
    }

    pub fn append(&mut self, rules: ReadOptions, file: &str, mut more: Self) -> Result<()> {
        let size = [self.variants.len() + more.variants.len(), self.genotypes.samples()];
        rules.check_size(file, size, 1)?;
        self.variants.append(&mut more.variants);
        self.genotypes.storage().append(more.genotypes.storage());
        self.irregular.add(more.irregular);
        Ok(())
    }
}

/// What a file held besides named variants with two alleles and plain calls.
#[derive(Clone, Copy, Default)]
pub struct Irregularities {
    pub unwanted: u64,
    pub unnamed: u64,
    pub multiallelic: u64,
    pub without_calls: u64,
    pub uncertain: u64,
    pub failed: u64,
    pub unknown_ploidy: u64,
}

impl Irregularities {
    /// Names a variant that has no ID, and says whether it is wanted.
    pub fn admit(&mut self, rules: ReadOptions, variant: &mut Variant) -> bool {
        let is_unnamed = matches!(&*variant.id, "" | ".");
        if is_unnamed {
            let Variant { chromosome, position, alleles: [counted, other], .. } = &variant;
            variant.id = compact_str::format_compact!("{chromosome}:{position}:{other}:{counted}");
        }
        let is_wanted = (rules.wanted)(variant);
        self.unwanted += u64::from(!is_wanted);
        self.unnamed += u64::from(is_wanted && is_unnamed);
        is_wanted
    }

    /// Keeps the wanted variants, and returns their old places. `failed` lists, in ascending order,
    /// the places of those to drop.
    pub fn retain_wanted(
        &mut self,
        rules: ReadOptions,
        variants: &mut Vec<Variant>,
        failed: &[usize],
    ) -> Vec<usize> {
        let (mut places, mut next) = (Vec::new(), 0..);
        self.failed += failed.len() as u64;
        variants.retain_mut(|variant| {
            let place = next.next().filter(|place| failed.binary_search(place).is_err());
            let place = place.filter(|_| self.admit(rules, variant));
            places.extend(place);
            place.is_some()
        });
        places
    }

    pub fn add(&mut self, more: Self) {
        self.unwanted += more.unwanted;
        self.unnamed += more.unnamed;
        self.multiallelic += more.multiallelic;
        self.without_calls += more.without_calls;
        self.uncertain += more.uncertain;
        self.failed += more.failed;
        self.unknown_ploidy += more.unknown_ploidy;
    }

    pub fn in_words(self) -> impl Iterator<Item = String> {
        let third = "had a third allele: calls beyond the two commonest are missing";
        let failed = "failed the file's FILTER: left out, unless --keep-failed is given";
        let ploidy = "on X, Y or MT had only DS, which does not show who is haploid: skipped";
        let notes = [
            (self.unnamed, "variant", "had no ID: named by chromosome, position and alleles"),
            (self.multiallelic, "variant", third),
            (self.without_calls, "record", "had no genotypes: skipped"),
            (self.uncertain, "dosage", "lay over 0.1 from any call: missing"),
            (self.failed, "record", failed),
            (self.unknown_ploidy, "record", ploidy),
        ];
        let notes = notes.into_iter().filter(|(count, ..)| *count > 0);
        notes.map(|(count, noun, fate)| format!("{} {fate}.", counted(count, noun)))
    }
}

/// A cache that lets variants share the names of chromosomes and alleles, one for each hash.
pub struct Names([Option<Arc<str>>; 256]);

impl Default for Names {
    fn default() -> Self {
        Self(std::array::from_fn(|_| None))
    }
}

impl Names {
    pub fn get(&mut self, name: &[u8]) -> Arc<str> {
        let hash = name.iter().fold(0_u8, |hash, byte| hash.rotate_left(3) ^ byte);
        let slot = &mut self.0[usize::from(hash)];
        slot.take_if(|known| known.as_bytes() != name);
        slot.get_or_insert_with(|| lines::text(name).into()).clone()
    }
}
