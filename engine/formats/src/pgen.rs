//! PLINK 2's .pgen. Only its hard calls are read: PLINK 2 stores them beside any dosages.

mod index;
mod record;

use std::io::{Read, Seek, SeekFrom};
use std::ops::Range;

use index::Index;
use interloci_core::study::{Calls, Genotypes, Variant};
use interloci_core::text::quoted;
use interloci_core::{Error, Result};
use rayon::prelude::*;
use record::Record;

use crate::calls::{self, SiteCalls};
use crate::reader::{Irregularities, Loaded, Reader, Sites};
use crate::slab::double_buffered;
use crate::{bed, samples, variants};

/// The rough number of words that one thread decodes at a time.
const RUN_WORDS: usize = 1 << 14;

#[inline(never)]
pub fn read(reader: &Reader, names @ [pgen, pvar, psam]: [&str; 3]) -> Result<Loaded> {
    let (mut file, mut start) = (reader.open(pgen)?, Vec::new());
    file.by_ref().take(3).read_to_end(&mut start).map_err(Error::read(pgen))?;
    if start == bed::HEADER {
        return bed::read(reader, names);
    }
    let (samples, own) = samples::read(reader, psam)?;
    let variants::Listed { mut variants, failed } = variants::read(reader, pvar, false)?;
    let mut file = reader.open(pgen)?;
    let index = Index::read(reader, names, &mut file, [variants.len(), samples.len()])?;

    let mut irregular = Irregularities::default();
    let wanted = irregular.retain_wanted(reader.rules, &mut variants, &failed);
    reader.rules.check_size(pgen, [variants.len(), samples.len()], 1)?;
    let mut genotypes = Genotypes::zeroed(variants.len(), samples.len());
    let stride = Genotypes::words_per_variant(samples.len());

    let per_run = (RUN_WORDS / stride).max(8);
    let share_a_run = |a: &usize, b: &usize| a / per_run == b / per_run;
    let (mut planes, mut undecoded) = (genotypes.words_mut(), &mut variants[..]);
    let mut runs = wanted.chunk_by(share_a_run).map(|members| Run {
        records: index.base_of(members[0])..members[members.len() - 1] + 1,
        members,
        planes: planes.split_off_mut(..members.len() * stride).unwrap_or_default(),
        variants: undecoded.split_off_mut(..members.len()).unwrap_or_default(),
    });
    let read_batch = |buffers: &mut Vec<Vec<u8>>| {
        let batch: Vec<_> = runs.by_ref().take(4 * rayon::current_num_threads()).collect();
        buffers.resize(batch.len(), Vec::new());
        for (run, bytes) in batch.iter().zip(buffers) {
            let [start, end] = [run.records.start, run.records.end].map(|at| index.offsets[at]);
            bytes.resize((end - start) as usize, 0);
            file.seek(SeekFrom::Start(start)).map_err(Error::read(pgen))?;
            file.read_exact(bytes).map_err(Error::read(pgen))?;
        }
        Ok((!batch.is_empty()).then_some(batch))
    };
    double_buffered(read_batch, |batch, buffers| {
        let runs = batch.into_par_iter().zip(buffers);
        for multiallelic in runs.map(|(run, bytes)| run.decode(&index, bytes)).collect::<Vec<_>>() {
            irregular.multiallelic += multiallelic.map_err(|cause| Error::format(pgen, cause))?;
        }
        Ok(())
    })?;
    Ok(Loaded::new(samples, own, Sites { variants, genotypes, irregular }))
}

/// Wanted variants that are near each other in the file.
struct Run<'a> {
    /// The records to read, starting at the LD base of the first variant.
    records: Range<usize>,
    members: &'a [usize],
    planes: &'a mut [u64],
    variants: &'a mut [Variant],
}

impl Run<'_> {
    /// Decodes the run, and returns the number of variants that had a third allele.
    fn decode(self, index: &Index, bytes: &[u8]) -> Result<u64, String> {
        let stride = Genotypes::words_per_variant(index.samples);
        let offset = |at: usize| (index.offsets[at] - index.offsets[self.records.start]) as usize;
        let record = |at: usize| {
            let bytes = &bytes[offset(at)..offset(at + 1)];
            Record { kind: index.kinds[at], bytes, samples: index.samples }
        };
        let (mut base, mut base_place, mut multiallelic) = (vec![0; stride], None, 0);
        let members = self.members.iter().zip(self.planes.chunks_mut(stride)).zip(self.variants);
        for ((&at, planes), variant) in members {
            let mut decode = || {
                let (mut this, its_base) = (record(at), index.base_of(at));
                if its_base != at && base_place.replace(its_base) != Some(its_base) {
                    record(its_base).main_track(None, &mut base)?;
                }
                this.main_track((its_base != at).then_some(&base), planes)?;
                if this.is_multiallelic() || variant.alleles[0].contains(',') {
                    multiallelic += u64::from(keep_two_alleles(this, planes, variant)?);
                }
                Some(())
            };
            decode().ok_or_else(|| {
                format!("the record of variant {}, {}, is damaged", at + 1, quoted(&variant.id))
            })?;
        }
        Ok(multiallelic)
    }
}

/// Recodes a variant to its two commonest alleles, and says whether it had a third.
fn keep_two_alleles(mut record: Record, planes: &mut [u64], variant: &mut Variant) -> Option<bool> {
    let [alternates, reference] = variant.alleles.clone();
    let names: Vec<_> = [&*reference].into_iter().chain(alternates.split(',')).collect();
    let (low, high) = planes.split_at(planes.len() / 2);
    let codes = (0..record.samples).map(|sample| Calls { low, high }.get(sample)).collect();
    let mut calls = SiteCalls { codes, ..SiteCalls::default() };
    if record.is_multiallelic() {
        record.patch(names.len() as u32 - 1, &mut calls)?;
    }
    let (kept, had_third) = calls.settle();
    variant.alleles = kept.map(|allele| names[allele].into());
    let mut words = Vec::new();
    calls::pack(&calls.codes, &mut words);
    planes.copy_from_slice(&words);
    Some(had_third)
}
