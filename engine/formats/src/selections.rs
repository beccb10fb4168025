//! Files that name variants, or pairs of them.

use interloci_core::options::InputOptions;
use interloci_core::qc::SampleList;
use interloci_core::study::{Sample, Study};
use interloci_core::{Error, Result};

use crate::Files;
use crate::ids::{Found, SHARED};
use crate::matching::{Matched, Wanted};
use crate::rows::{self, Row};
use crate::text::{FileLimits, read_text};

/// A SNP of a listed pair.
#[derive(Clone, Debug)]
pub struct Named {
    pub id: String,
    /// The allele to count, if the file gives it.
    pub counted: Option<String>,
    pub other: Option<String>,
}

impl Named {
    pub fn by_id(id: &str) -> Self {
        Self { id: id.to_owned(), counted: None, other: None }
    }
}

/// Reads a list of variant IDs, with one or several on a line.
pub fn variants(files: &dyn Files, file: &str, options: &InputOptions) -> Result<Vec<String>> {
    let text = read_text(files, file, FileLimits::VARIANTS, options)?;
    let rows = rows::readings(&text).next().unwrap_or_default();
    Ok(rows.from(0).flat_map(Row::cells).filter(|id| !id.is_empty()).map(str::to_owned).collect())
}

/// Reads pairs: two IDs on a line, or a table with the columns `snp1` and `snp2`, as in a report.
pub fn pairs(
    files: &dyn Files,
    file: &str,
    study: &Study,
    options: &InputOptions,
) -> Result<Vec<[Named; 2]>> {
    let text = read_text(files, file, FileLimits::VARIANTS, options)?;
    let rows = rows::readings(&text).next().unwrap_or_default();
    let place = |row: Row, name: &str| row.cells().position(|cell| cell.eq_ignore_ascii_case(name));
    // A simulated study's SNPs may themselves be called snp1 and snp2.
    let is_id = |cell: &str| study.variants().iter().any(|variant| variant.id == cell);
    let is_header =
        |row: Row| place(row, "snp1").and(place(row, "snp2")).is_some() && !row.cells().all(is_id);
    let header = rows.from(0).position(is_header);
    let columns = [1, 2].map(|snp| match header.map(|at| rows.row(at)) {
        Some(row) => ["snp", "allele", "other"].map(|name| place(row, &format!("{name}{snp}"))),
        None => [Some(snp - 1), None, None],
    });
    let pair = |row: Row| {
        let [first, second] = columns.map(|places| {
            let cell = |place: usize| Some(row.cell(place)).filter(|cell| !cell.is_empty());
            let [id, counted, other] = places.map(|place| place.and_then(cell).map(str::to_owned));
            let [counted, other] = [counted, other].map(|allele| allele.filter(|one| one != "NA"));
            Some(Named { id: id?, counted, other })
        });
        let cause = "a line needs two variant IDs, or the file a header with snp1 and snp2";
        first.zip(second).map(Into::into).ok_or_else(|| Error::at_line(file, row.line, cause))
    };
    rows.from(header.map_or(0, |at| at + 1)).map(pair).collect()
}

pub fn samples(
    files: &dyn Files,
    file: &str,
    samples: &[Sample],
    options: &InputOptions,
) -> Result<SampleList> {
    let text = read_text(files, file, FileLimits::SAMPLES, options)?;
    let is_listed = vec![false; samples.len()];
    let mut list = SampleList { is_listed, unmatched: 0, id_name: None };
    if text.trim().is_empty() {
        return Ok(list);
    }
    let matched = Matched::best(file, &text, Wanted { samples, options, unnamed: None })?;
    for (row, found) in matched.rows() {
        let (_, id) = matched.layout.key(row);
        match found {
            Found::One(place) => list.is_listed[place as usize] = true,
            Found::Several => return Err(rows::fault(file, row, id, SHARED)),
            Found::Nobody => list.unmatched += 1,
        }
    }
    Ok(SampleList { id_name: Some(matched.id_name().to_owned()), ..list })
}
