//! Tables with a row for each sample: MDR's and GAMETES' layout, spreadsheets, and PLINK's .raw.

pub mod cells;
pub mod coding;
mod identities;
mod layout;
mod preview;

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use cells::{SplitLine, Splitter, TableCall};
use coding::Codes;
use interloci_core::study::{MISSING, Variant};
use interloci_core::text::{counted, quoted, some_of};
use interloci_core::{Error, Result};
use layout::ColumnRole::{self, Counts, Letters, Text};
use preview::Preview;

use crate::by_sample::{self, BySample, SampleCalls, UNSETTLED};
use crate::reader::{Loaded, Names, Reader};
use crate::rows::Rows;
use crate::sheet::Source;
use crate::slab::in_parallel;
use crate::{calls, lines};

/// Every byte, so that a letter can outlive the cell that it was read from.
static BYTES: [u8; 256] = {
    let (mut bytes, mut at) = ([0; 256], 0);
    while at < 256 {
        bytes[at] = at as u8;
        at += 1;
    }
    bytes
};

#[inline(never)]
pub fn read(reader: &Reader, file: &str, is_raw: bool) -> Result<Loaded> {
    let rules = reader.rules;
    let preview = Preview::of(rules, file, reader.lines(file)?)?;
    let fault = |cause| Error::at_line(file, preview.header_line, cause);
    let roles = preview.roles(rules, is_raw).map_err(fault)?;
    let mut table = TableReader::new(preview, roles);
    let mut body = table.body(reader, file)?;
    if table.find_deletions(&body.calls) {
        drop(body);
        body = table.body(reader, file)?;
    }
    let Preview { names, map, .. } = &table.preview;
    let others: Vec<_> = table.others.iter().map(|&at| names[at].clone()).collect();
    let source = if is_raw { Source::Plink2 } else { Source::Other };
    let (roster, id_name) = identities::read(file, source, others, &body.others, rules.options)?;
    let (samples, own) = roster.finish()?;

    let mut shared = Names::default();
    let variant = |&at: &usize| {
        // Where only counts are given, 1 stands for the counted allele and 0 for the other.
        let (id, alleles) = if is_raw { raw_name(&names[at]) } else { (&*names[at], ["1", "0"]) };
        let alleles: [Arc<str>; 2] = alleles.map(|allele| shared.get(allele.as_bytes()));
        let place = map.get(at).and_then(Option::as_ref);
        let (chromosome, centimorgans) = place.map_or(("0", 0.0), |(name, cm)| (name, *cm));
        Variant { centimorgans, ..Variant::new(id, shared.get(chromosome.as_bytes()), 0, alleles) }
    };
    let mut sites = body.calls.finish(rules, table.variants.iter().map(variant).collect());
    sites.irregular.uncertain = body.uncertain;
    let notes = if is_raw { Vec::new() } else { table.in_words(id_name.as_deref()) };
    Ok(Loaded { samples, own, sites, notes, id_name })
}

/// Whether a file is more likely a table of genotypes than one of traits.
pub fn is_of_genotypes(reader: &Reader, file: &str) -> bool {
    let preview = reader.lines(file).and_then(|lines| Preview::of(reader.rules, file, lines));
    preview.is_ok_and(|preview| preview.is_of_genotypes(reader.rules))
}

/// The ID and the alleles in `rs1_A` or `rs1_A(/G)`.
fn raw_name(name: &str) -> (&str, [&str; 2]) {
    let (name, other) =
        name.strip_suffix(')').and_then(|name| name.rsplit_once("(/")).unwrap_or((name, "."));
    let (id, counted) = name.rsplit_once('_').unwrap_or((name, "1"));
    (id, [counted, other])
}

struct TableReader<'a> {
    preview: Preview<'a>,
    roles: Vec<ColumnRole>,
    /// The columns of genotypes.
    variants: Vec<usize>,
    /// The columns of text.
    others: Vec<usize>,
    /// Runs of variants that stand side by side and are written alike.
    runs: Vec<Range<usize>>,
    /// The length of each variant's cells with one letter and one dash, or 0 if it has none.
    dashed: Vec<AtomicUsize>,
    /// The variants whose dash is an allele.
    deletions: Vec<usize>,
}

struct Body {
    calls: BySample,
    others: Rows,
    uncertain: u64,
}

struct SampleRow {
    others: Vec<String>,
    calls: SampleCalls<'static>,
    uncertain: u64,
}

impl<'a> TableReader<'a> {
    fn new(preview: Preview<'a>, roles: Vec<ColumnRole>) -> Self {
        let having =
            |wanted: &[_]| (0..roles.len()).filter(|&at| wanted.contains(&roles[at])).collect();
        let (variants, others): (Vec<_>, Vec<_>) = (having(&[Counts, Letters]), having(&[Text]));
        let mut end = 0;
        let runs = variants.chunk_by(|&a, &b| a + 1 == b && roles[a] == roles[b]).map(|run| {
            end += run.len();
            end - run.len()..end
        });
        let dashed = variants.iter().map(|_| AtomicUsize::new(0)).collect();
        let runs = runs.collect();
        Self { preview, roles, variants, others, runs, dashed, deletions: Vec::new() }
    }

    fn body(&self, reader: &Reader, file: &str) -> Result<Body> {
        let Preview { separator, header_line, .. } = self.preview;
        let (rules, calls) = (reader.rules, BySample::new(self.variants.len()));
        let mut body = Body { calls, others: Rows::default(), uncertain: 0 };
        reader.lines(file)?.for_each_batch(|batch| {
            let runs = in_parallel(batch, |run| {
                let (mut cells, mut codes, mut rows) =
                    (Splitter::default(), vec![0; self.variants.len()], Vec::new());
                for line in run.iter().filter(|line| line.number > header_line) {
                    let fault = |cause| Error::at_line(file, line.number, cause);
                    let cells = cells.split(line.bytes, separator).map_err(fault)?;
                    if !cells.iter().all(<[u8]>::is_empty) {
                        let row = self.row(cells, &body.calls, &mut codes).map_err(fault)?;
                        rows.push((line.number, row));
                    }
                }
                Ok(rows)
            });
            for (number, SampleRow { others, calls, uncertain }) in runs?.into_iter().flatten() {
                body.others.push(number, others);
                body.calls.push(rules, file, calls)?;
                body.uncertain += uncertain;
            }
            Ok(())
        })?;
        Ok(body)
    }

    /// Finds the variants whose dash is a deletion, and says whether there are any. `-/A` is a half
    /// call beside two letters but a heterozygote beside one, which only the whole table shows.
    fn find_deletions(&mut self, calls: &BySample) -> bool {
        let is_deletion = |&at: &usize| self.dashed[at].load(Relaxed) > 0 && !calls.varies(at);
        self.deletions = (0..self.variants.len()).filter(is_deletion).collect();
        !self.deletions.is_empty()
    }

    /// Parses one sample's row, with `out` as room for its codes.
    fn row(&self, cells: SplitLine, known: &BySample, out: &mut [u8]) -> Result<SampleRow, String> {
        let Preview { names, coding, .. } = &self.preview;
        let overflows = (names.len()..cells.len()).any(|at| !cells.get(at).is_empty());
        if cells.len() < names.len() || overflows {
            return Err(cells.wrong_width(names.len()));
        }
        self.read_plain(cells, known, out);
        let (mut calls, mut uncertain) = (SampleCalls::default(), 0);
        for variant in memchr::memchr_iter(UNSETTLED, out).collect::<Vec<_>>() {
            let (column, cell) = (self.variants[variant], cells.get(self.variants[variant]));
            let mut of_letters = |pair: [u8; 2]| {
                known.code(variant, pair.map(|letter| &BYTES[letter.into()..][..1]), &mut calls)
            };
            out[variant] = match (coding.read(cell), self.roles[column]) {
                (TableCall::Missing, Letters) => {
                    self.deletion(variant, cell).map_or(MISSING, of_letters)
                }
                (TableCall::Missing, _) | (TableCall::Count(0), Letters) => MISSING,
                (TableCall::Count(count), Counts) => count,
                (TableCall::Dosage(dosage), Counts) => {
                    let code = calls::from_dosage(dosage).unwrap_or(MISSING);
                    uncertain += u64::from(code == MISSING);
                    code
                }
                (TableCall::Letters(pair), Letters) => of_letters(pair),
                _ => return Err(self.stray(column, cell)),
            };
        }
        calls::pack(out, &mut calls.planes);
        let others = self.others.iter().map(|&at| lines::text(cells.get(at)).into_owned());
        Ok(SampleRow { others: others.collect(), calls, uncertain })
    }

    /// Reads the cells that need no closer look, and leaves the rest unsettled.
    fn read_plain(&self, cells: SplitLine, known: &BySample, codes: &mut [u8]) {
        if self.preview.coding.codes != Codes::Counts {
            return codes.fill(UNSETTLED);
        }
        for run in &self.runs {
            let (first, codes) = (self.variants[run.start], &mut codes[run.clone()]);
            if self.roles[first] == Counts {
                cells.read_counts(first, codes);
                continue;
            }
            let letters = &known.letters[run.clone()];
            for ((code, column), &letters) in codes.iter_mut().zip(first..).zip(letters) {
                *code = match *cells.get(column) {
                    [a, b] | [a, b'/', b] => by_sample::letter_code([a, b], letters, b'-'),
                    _ => UNSETTLED,
                };
            }
        }
        self.deletions.iter().for_each(|&variant| codes[variant] = UNSETTLED);
    }

    /// The alleles of a cell with a dash, if that is known to be an allele of the variant.
    fn deletion(&self, variant: usize, cell: &[u8]) -> Option<[u8; 2]> {
        let pair = self.preview.coding.with_deletion(cell)?;
        if pair[0] != pair[1] {
            self.dashed[variant].fetch_max(cell.len(), Relaxed);
        }
        // Among cells such as -/A, a bare -- is still no call.
        let is_alike = pair[0] != pair[1] || self.dashed[variant].load(Relaxed) == cell.len();
        self.deletions.binary_search(&variant).ok().filter(|_| is_alike).map(|_| pair)
    }

    fn stray(&self, column: usize, cell: &[u8]) -> String {
        let evidence = &self.preview.evidence;
        let lacks = |count: usize| self.variants.iter().all(|&at| evidence[at].counts[count] == 0);
        let other_codes = match cell {
            b"-1" if lacks(2) => "If it is a homozygote, say --genotype-codes=-1,0,1. ",
            b"3" if lacks(0) => "If it is a homozygote, say --genotype-codes 1,2,3. ",
            _ => "",
        };
        format!(
            "{} in the column {} is not {}. {other_codes}If it means no call, say so with --missing-genotype; if \
             this is no variant, give the first and the last with --snp-columns",
            quoted(&lines::text(cell)),
            quoted(&self.preview.names[column]),
            match self.roles[column] {
                Letters => "a genotype such as AG".into(),
                _ => self.codes_in_words("or"),
            },
        )
    }

    fn codes_in_words(&self, conjunction: &str) -> String {
        let [none, one, two] = match self.preview.coding.codes {
            Codes::Counts => ["0", "1", "2"].map(str::to_owned),
            Codes::Numbers([none, one]) => [none, one, 2.0 * one - none].map(|n| n.to_string()),
            Codes::Words(words) => words.map(str::to_owned),
        };
        format!("{none}, {one} {conjunction} {two}")
    }

    fn in_words(&self, id_name: Option<&str>) -> Vec<String> {
        let name = |&at: &usize| self.preview.names[at].clone();
        let [first, last] = [0, self.variants.len() - 1].map(|at| name(&self.variants[at]));
        let is_other = |name: &String| !name.is_empty() && Some(&**name) != id_name;
        let others = match &self.others.iter().map(name).filter(is_other).collect::<Vec<_>>()[..] {
            [] => String::new(),
            names => format!(" The rest: {}.", some_of(names)),
        };
        let ids = id_name.map_or_default(|id| format!(" IDs are in the column {}.", quoted(id)));
        let columns = counted(self.variants.len() as u64, "column");
        let mut notes =
            vec![format!("Genotypes are in {columns}, from {first} to {last}.{ids}{others}")];
        if self.preview.coding.codes != Codes::Counts {
            let codes = self.codes_in_words("and");
            notes.push(format!("The codes {} were read as 0, 1 and 2 copies.", codes));
        }
        if !self.deletions.is_empty() {
            let variants = counted(self.deletions.len() as u64, "variant");
            notes.push(format!("In {} a dash was read as a deletion.", variants));
        }
        notes
    }
}
