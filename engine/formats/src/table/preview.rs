//! What the first rows of a table show: its header, its coding, and what each column could be.

use interloci_core::sort::Sort;
use interloci_core::{Error, Result};

use super::cells::{SplitLine, Splitter, TableCall};
use super::coding::{Codes, Coding};
use crate::calls::{check_width, parse_number};
use crate::column_names::{self, is_dbsnp, plain};
use crate::lines::{self, Lines, NumberedLine};
use crate::reader::ReadOptions;
use crate::{text, values};

/// The number of rows to preview. Past the minimum, rows are taken only while they are small.
const ROWS: std::ops::RangeInclusive<usize> = 24..=400;
const BYTES: usize = 1 << 20;
const MAX_BYTES: usize = 1 << 26;

pub struct Preview<'a> {
    pub separator: u8,
    /// The last line before the samples.
    pub header_line: usize,
    pub names: Vec<String>,
    pub evidence: Vec<Evidence>,
    pub coding: Coding<'a>,
    /// Each column's chromosome and cM, if R/qtl's rows under the header give them.
    pub map: Vec<Option<(String, f64)>>,
}

/// What the first cells of a column could be.
#[derive(Clone, Copy, Default)]
pub struct Evidence {
    pub counts: [u32; 3],
    pub dosages: u32,
    pub letters: u32,
    pub others: u32,
    /// The cells like dbSNP's names, which are among the others.
    pub rs_numbers: u32,
    /// The cells that only another coding explains: −1, one half, and a single A, H or B.
    foreign: [u32; 3],
    /// The dosages above 1.
    high_dosages: u32,
    /// The letters that were seen, a bit for each.
    pub alleles: u32,
}

impl Evidence {
    pub fn numbers(self) -> u32 {
        self.counts.iter().sum::<u32>() + self.dosages
    }

    pub fn all(self) -> u32 {
        self.numbers() + self.letters + self.others
    }

    fn add(&mut self, cell: &[u8], reading: TableCall) {
        match reading {
            TableCall::Missing => {}
            TableCall::Count(count) => self.counts[usize::from(count)] += 1,
            TableCall::Dosage(dosage) => {
                self.dosages += 1;
                self.foreign[1] += u32::from((dosage - 0.5).abs() <= 0.05);
                self.high_dosages += u32::from(dosage > 1.0);
            }
            TableCall::Letters(pair) => {
                self.letters += 1;
                self.alleles |= 1 << (pair[0] % 32) | 1 << (pair[1] % 32);
            }
            TableCall::Other => {
                self.others += 1;
                self.foreign[0] += u32::from(parse_number(cell) == Some(-1.0));
                self.foreign[2] +=
                    u32::from(matches!(cell, b"A" | b"H" | b"B" | b"a" | b"h" | b"b"));
                self.rs_numbers +=
                    u32::from(cell.starts_with(b"rs") && is_dbsnp(&lines::text(cell)));
            }
        }
    }
}

impl<'a> Preview<'a> {
    pub fn of(rules: ReadOptions<'a>, file: &str, mut lines: Lines) -> Result<Self> {
        lines.peek()?.map_or(Ok(()), |line| text::check_is_text(file, line.bytes))?;
        let (mut first_lines, mut bytes) = (Vec::new(), 0);
        while first_lines.len() < *if bytes < BYTES { ROWS.end() } else { ROWS.start() }
            && (bytes < MAX_BYTES || first_lines.len() < 2)
            && let Some((number, line)) = lines.next_if(|_| true)?
        {
            let counts = b"\t;, ".map(|one| memchr::memchr_iter(one, &line).count());
            let columns = counts.into_iter().max().unwrap_or(0);
            check_width(columns).map_err(|cause| Error::at_line(file, number, cause))?;
            // A column's name and its alleles take about twice what a variant does.
            rules.check_size(file, [2 * columns, 0], 0)?;
            bytes += line.len();
            first_lines.push((number, line));
        }
        let (separator, width) = separator(&first_lines).ok_or_else(|| {
            Error::format(file, "this is no table of genotypes, which has a header and then a row for each sample, nor another known format")
        })?;
        let (header_at, names) = header(&first_lines, separator, width)
            .ok_or_else(|| Error::format(file, "the table has no header"))?;
        let (coding, header_line) = (Coding::new(rules), first_lines[header_at].0);
        let mut preview =
            Self { separator, header_line, names, evidence: Vec::new(), coding, map: Vec::new() };
        let rows = preview.take_map(&first_lines[header_at + 1..]);
        preview.look_at(rows, width);
        if let Some(codes) = preview.other_codes(rules).filter(|_| coding.codes == Codes::Counts) {
            preview.coding.codes = codes;
            preview.look_at(rows, width);
        }
        Ok(preview)
    }

    /// Whether most of the names would pass for genotypes.
    pub fn lacks_header(&self) -> bool {
        2 * self.names.iter().filter(|name| self.is_call(name)).count() > self.names.len()
    }

    fn is_call(&self, cell: &str) -> bool {
        self.coding.read(cell.as_bytes()) != TableCall::Other
    }

    /// Takes R/qtl's row of chromosomes and any row of positions, both empty under the traits.
    fn take_map<'b>(&mut self, rows: &'b [NumberedLine]) -> &'b [NumberedLine] {
        let cells_of = |at: usize| {
            let mut cells = Splitter::default();
            let row = cells.split(&rows.get(at)?.1, self.separator).ok()?;
            let traits = row.iter().position(|cell| !cell.is_empty()).filter(|&at| at > 0)?;
            let cells = row.iter().skip(traits).map(|cell| lines::text(cell).into_owned());
            (row.len() == self.names.len()).then(|| (traits, cells.collect::<Vec<_>>()))
        };
        let Some((traits, chromosomes)) = cells_of(0) else { return rows };
        let positions = cells_of(1).filter(|found| found.0 == traits).and_then(|(_, cells)| {
            cells.iter().map(|cell| parse_number(cell.as_bytes())).collect::<Option<Vec<_>>>()
        });
        let runs: Vec<_> = chromosomes.chunk_by(|a, b| a == b).map(|run| &run[0]).collect();
        let is_chromosome = |name: &&String| {
            let name = interloci_core::study::chromosome_key(name);
            name.eq_ignore_ascii_case("X") || name.starts_with(|first| matches!(first, '1'..='9'))
        };

        let beyond_calls = positions.iter().flatten().any(|&position| position > 2.0);
        if !runs.iter().all(is_chromosome)
            || std::collections::HashSet::<_>::from_iter(&runs).len() < runs.len()
            || !(beyond_calls
                || runs.iter().any(|name| !self.is_call(name))
                || chromosomes.len() > 50)
        {
            return rows;
        }
        let taken = 1 + usize::from(positions.is_some());
        let positions = positions.unwrap_or_else(|| vec![0.0; chromosomes.len()]);
        self.map = vec![None; traits];
        self.map.extend(chromosomes.into_iter().zip(positions).map(Some));
        self.header_line = rows[taken - 1].0;
        &rows[taken..]
    }

    fn look_at(&mut self, rows: &[NumberedLine], width: usize) {
        let Self { names, coding, .. } = self;
        let (mut evidence, mut cells) =
            (vec![Evidence::default(); width.max(names.len())], Splitter::default());
        let (mut has_two_letters, mut has_two_cases, mut last_is_filled) = (false, false, false);
        for (_, line) in rows {
            let Ok(row) = cells.split(line, self.separator) else { continue };
            last_is_filled |= row.len() == width && !row.get(width - 1).is_empty();
            for (cell, evidence) in row.iter().zip(&mut evidence) {
                let reading = coding.read(cell);
                evidence.add(cell, reading);
                if let TableCall::Letters([a, b]) = reading {
                    has_two_letters |= a != b;
                    has_two_cases |= a == b && cell[0] != cell[cell.len() - 1];
                }
            }
        }
        coding.case_matters |= has_two_cases && !has_two_letters;
        // R leaves out the name of its column of row names.
        if names.len() < width && last_is_filled {
            names.insert(0, String::new());
        }
        while let [_, .., last] = &names[..]
            && last.is_empty()
            && evidence[names.len() - 1].all() == 0
        {
            names.pop();
        }
        evidence.truncate(names.len());
        self.evidence = evidence;
    }

    /// A coding that explains a class of calls which counts would lose, and loses none itself.
    fn other_codes(&self, rules: ReadOptions) -> Option<Codes<'static>> {
        let is_of_calls = |(name, one): &(&String, &Evidence)| {
            let explained = one.numbers() + one.letters + one.foreign[0] + one.foreign[2];
            5 * explained >= 3 * one.all() && !is_claimed(rules, name)
        };
        let columns: Vec<_> = self.names.iter().zip(&self.evidence).filter(is_of_calls).collect();
        let sum = |of: &dyn Fn(&Evidence) -> u32| columns.iter().map(|one| of(one.1)).sum::<u32>();
        let [negatives, halves, singles] = [0, 1, 2].map(|at| sum(&|one| one.foreign[at]));
        let (above_one, letters) =
            (sum(&|one| one.counts[2] + one.high_dosages), sum(&|one| one.letters));
        let (all, dosages) = (sum(&|one| one.all()), sum(&|one| one.dosages));
        let are_numbers = 4 * letters < all;
        if 5 * singles > 3 * all {
            Some(Codes::CROSS)
        } else if are_numbers && 7 * negatives > all && 4 * above_one < negatives {
            // A rarer −1 is more likely a missing call.
            Some(Codes::Numbers([-1.0, 0.0]))
        } else if are_numbers && 2 * halves > dosages && 4 * above_one < halves {
            Some(Codes::Numbers([0.0, 0.5]))
        } else {
            None
        }
    }
}

/// The separator that gives most lines the same number of cells, and that number. White space
/// comes last, since it also stands within cells.
fn separator(lines: &[NumberedLine]) -> Option<(u8, usize)> {
    let mut cells = Splitter::default();
    b"\t;, ".iter().find_map(|&separator| {
        let width = |line: &NumberedLine| cells.split(&line.1, separator).map_or(0, SplitLine::len);
        let mut widths: Vec<_> = lines.iter().map(width).collect();
        widths.order_by(Ord::cmp);
        let width = *widths.get(widths.len() / 2)?;
        (width >= 2 && lines.len() >= 2).then_some((separator, width))
    })
}

/// The first line that names most of the columns, with its place.
fn header(lines: &[NumberedLine], separator: u8, width: usize) -> Option<(usize, Vec<String>)> {
    let mut cells = Splitter::default();
    lines.iter().enumerate().find_map(|(at, (_, line))| {
        let names = cells.split(line, separator).ok()?;
        // DArT's files have rows about the plates above their header, and those start with a star.
        let named = names.iter().filter(|name| !name.is_empty()).count();
        let is_header =
            named >= 2 && 2 * named > width && names.len() + 1 >= width && names.get(0) != b"*";
        let name = |name: &[u8]| lines::text(name.strip_prefix(b"#").unwrap_or(name)).into_owned();
        is_header.then(|| (at, names.iter().map(name).collect()))
    })
}

/// Whether a column's name, or an option, says that it holds something other than genotypes.
pub fn is_claimed(rules: ReadOptions, name: &str) -> bool {
    rules.options.traits.names_column(name)
        || values::is_among(name, &rules.options.format.id_column)
        || matches!(&*plain(name), "" | "iid")
        || column_names::rank_as_id(name).is_some()
        || column_names::is_of_values(name)
}
