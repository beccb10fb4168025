//! Tables with a row for each sample: MDR's and GAMETES' layout, spreadsheets, and PLINK's .raw.

pub mod cells;
mod layout;

use std::ops::Range;
use std::sync::Arc;

use super::by_sample::{self, BySample, SampleCalls, UNSETTLED};
use super::pheno::Usual;
use super::reader::{Loaded, Names, Oddities, Reader};
use super::samples::Roster;
use super::{calls, lines, stream, text};
use crate::report::{counted, some_of};
use crate::study::{MISSING, Variant};
use crate::{Error, Result};
use cells::{Cell, Cells, Split};
use layout::{Layout, Role};

/// Every byte, so that a letter can outlive the cell that it was read from.
static BYTES: [u8; 256] = {
    let (mut bytes, mut at) = ([0; 256], 0);
    while at < 256 {
        bytes[at] = at as u8;
        at += 1;
    }
    bytes
};

pub fn read(reader: &Reader, file: &str, is_raw: bool) -> Result<Loaded> {
    let rules = reader.rules;
    let table = Table::new(Layout::of(rules, file, reader.lines(file)?, is_raw)?);
    let Layout { separator, header_line, names, .. } = &table.layout;
    let other_names: Vec<_> = table.others.iter().map(|&at| names[at].clone()).collect();
    let mut roster =
        Roster::new(file, &other_names, if is_raw { Usual::ByName } else { Usual::InTable });
    let (mut all, mut oddities) = (BySample::new(table.variants.len()), Oddities::default());
    reader.lines(file)?.for_each_batch(|batch| {
        let runs = stream::in_parallel(batch, |run| {
            let (mut cells, mut codes, mut rows) =
                (Cells::default(), vec![0; table.variants.len()], Vec::new());
            for line in run.iter().filter(|line| line.number > *header_line) {
                let row = cells
                    .split(line.bytes, *separator)
                    .and_then(|cells| table.row(cells, &all, &mut codes));
                let row = row.map_err(|cause| Error::at_line(file, line.number, cause))?;
                rows.extend(row.map(|row| (line.number, row)));
            }
            Ok(rows)
        });
        for (number, Row { others, calls, uncertain }) in runs?.into_iter().flatten() {
            roster.push(number, &others);
            all.push(rules, file, calls)?;
            oddities.uncertain += uncertain;
        }
        Ok(())
    })?;
    let (samples, own) = roster.finish()?;

    let mut shared = Names::default();
    let variant = |&at: &usize| {
        // Where only counts are given, 1 stands for the counted allele and 0 for the other.
        let (id, alleles) = if is_raw { raw_name(&names[at]) } else { (&*names[at], ["1", "0"]) };
        let alleles: [Arc<str>; 2] = alleles.map(|allele| shared.get(allele.as_bytes()));
        Variant::new(id, shared.get(b"0"), 0, alleles)
    };
    let sites = all.finish(rules, table.variants.iter().map(variant).collect(), oddities);
    Ok(Loaded {
        samples,
        own,
        sites,
        notes: Vec::from_iter((!is_raw).then(|| table.in_words(&other_names))),
    })
}

/// The ID and the alleles in `rs1_A` or `rs1_A(/G)`.
fn raw_name(name: &str) -> (&str, [&str; 2]) {
    let (name, other) =
        name.strip_suffix(')').and_then(|name| name.rsplit_once("(/")).unwrap_or((name, "."));
    let (id, counted) = name.rsplit_once('_').unwrap_or((name, "1"));
    (id, [counted, other])
}

struct Table<'a> {
    layout: Layout<'a>,
    /// The columns of variants, and those of text.
    variants: Vec<usize>,
    others: Vec<usize>,
    /// Runs of variants that stand side by side and are written alike.
    runs: Vec<Range<usize>>,
}

struct Row {
    others: Vec<Vec<u8>>,
    calls: SampleCalls<'static>,
    uncertain: u64,
}

impl<'a> Table<'a> {
    fn new(layout: Layout<'a>) -> Self {
        let having = |roles: &[Role]| {
            (0..layout.roles.len())
                .filter(|&at| roles.contains(&layout.roles[at]))
                .collect::<Vec<_>>()
        };
        let (variants, others) = (having(&[Role::Counts, Role::Letters]), having(&[Role::Text]));
        let mut end = 0;
        let runs = variants
            .chunk_by(|&a, &b| a + 1 == b && layout.roles[a] == layout.roles[b])
            .map(|run| {
                end += run.len();
                end - run.len()..end
            });
        Self { runs: runs.collect(), variants, others, layout }
    }

    /// `None` for an empty row.
    fn row(&self, cells: Split, known: &BySample, codes: &mut [u8]) -> Result<Option<Row>, String> {
        let Layout { names, roles, coding, .. } = &self.layout;
        if cells.iter().all(<[u8]>::is_empty) {
            return Ok(None);
        }
        if cells.len() < names.len()
            || (names.len()..cells.len()).any(|at| !cells.get(at).is_empty())
        {
            return Err(format!(
                "the header has {} columns, but this line has {}",
                names.len(),
                cells.len()
            ));
        }
        for run in &self.runs {
            let (first, codes) = (self.variants[run.start], &mut codes[run.clone()]);
            if roles[first] == Role::Counts {
                cells.read_counts(first, codes);
                continue;
            }
            for ((code, column), &letters) in
                codes.iter_mut().zip(first..).zip(&known.letters[run.clone()])
            {
                *code = match *cells.get(column) {
                    [a, b] | [a, b'/', b] => by_sample::letter_code([a, b], letters, b'-'),
                    _ => UNSETTLED,
                };
            }
        }
        let (mut calls, mut uncertain) = (SampleCalls::default(), 0);
        for variant in memchr::memchr_iter(UNSETTLED, codes).collect::<Vec<_>>() {
            let column = self.variants[variant];
            codes[variant] = match (coding.read(cells.get(column)), roles[column]) {
                (Cell::Missing, _) | (Cell::Count(0), Role::Letters) => MISSING,
                (Cell::Count(count), Role::Counts) => count,
                (Cell::Dosage(dosage), Role::Counts) => {
                    let code = calls::from_dosage(dosage).unwrap_or(MISSING);
                    uncertain += u64::from(code == MISSING);
                    code
                }
                (Cell::Letters(pair), Role::Letters) => {
                    known.code(variant, pair.map(|letter| &BYTES[letter.into()..][..1]), &mut calls)
                }
                (_, role) => {
                    return Err(format!(
                        "{} in the column {} is not {}. If it means no call, say so with --missing-genotype; if \
                     this is no variant, give the first and the last with --snp-columns",
                        text::quoted(&lines::text(cells.get(column))),
                        text::quoted(&names[column]),
                        if role == Role::Counts { "0, 1 or 2" } else { "a genotype such as AG" },
                    ));
                }
            };
        }
        calls.pack(codes);
        let others = self.others.iter().map(|&at| cells.get(at).to_vec()).collect();
        Ok(Some(Row { others, calls, uncertain }))
    }

    fn in_words(&self, other_names: &[String]) -> String {
        let [first, last] =
            [0, self.variants.len() - 1].map(|at| &self.layout.names[self.variants[at]]);
        let others = match other_names {
            [] => String::new(),
            names => format!(" The rest: {}.", some_of(names)),
        };
        format!(
            "Genotypes are in {}, from {first} to {last}.{others}",
            counted(self.variants.len() as u64, "column")
        )
    }
}
