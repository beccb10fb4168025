//! A table of traits or covariates, with its rows matched to a study's samples.

use interloci_core::options::TraitOptions;
use interloci_core::text::quoted;
use interloci_core::{Error, Result};

use crate::ids::{self, Found};
use crate::matching::{Matched, Wanted};
use crate::rows::{self, Rows};
use crate::text::{self, FileLimits};
use crate::values::{SheetColumn, SheetValue};
use crate::{Files, fileset};

/// What the columns of a file without a header are called, before their numbers.
pub const UNNAMED_TRAIT: &str = "PHENO";
pub const UNNAMED_COVARIATE: &str = "COVAR";

/// Where a table comes from, which decides what some of its values mean.
#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    /// A .fam or a .ped. Its trait is the sixth column, and -9 is missing by definition.
    Plink1,
    /// A .psam or a .raw, or a file with the header of one. `NONE` is a missing category.
    Plink2,
    Other,
}

/// A file's columns, with a value for each of a study's samples.
pub struct Sheet {
    pub file: String,
    pub source: Source,
    pub matched: Matched,
    samples: usize,
}

impl Sheet {
    pub fn read(files: &dyn Files, file: &str, wanted: Wanted) -> Result<Self> {
        let text = text::read_text(files, file, FileLimits::SAMPLES, wanted.options)?;
        let matched = Matched::best(file, &text, wanted)?;
        for (row, found) in matched.rows() {
            let (family, id) = matched.layout.key(row);
            let is_garbled = || family.into_iter().chain([id]).any(|one| one.contains('\u{fffd}'));
            let cause = match found {
                Found::Several => ids::SHARED,
                Found::Nobody if is_garbled() => "is not UTF-8; save the file as UTF-8",
                _ => continue,
            };
            return Err(rows::fault(file, row, id, cause));
        }
        let is_fam = matches!(&*fileset::split(file).1, "fam" | "tfam")
            && matches!(matched.columns()[..], [(2, _), _, _, _, ..])
            && !matched.layout.has_header;
        let source = match (is_fam, matched.is_of_plink2()) {
            (true, _) => Source::Plink1,
            (_, true) => Source::Plink2,
            _ => Source::Other,
        };
        Ok(Self { file: file.to_owned(), source, matched, samples: wanted.samples.len() })
    }

    /// Wraps columns that came with the samples, and so have a row for each in order.
    pub fn in_order(file: String, source: Source, names: Vec<String>, rows: Rows) -> Self {
        Self { file, source, samples: rows.len(), matched: Matched::in_order(names, rows) }
    }

    /// The place and the name of each column of values.
    pub fn columns(&self) -> Vec<(usize, &str)> {
        self.matched.columns()
    }

    /// A sentence that says how many samples were matched, and by which column.
    pub fn matching(&self) -> String {
        let mut has_row = vec![false; self.samples];
        for (_, found) in self.matched.rows() {
            if let Found::One(place) = found {
                has_row[place as usize] = true;
            }
        }
        let matched = has_row.iter().filter(|&&has| has).count();
        let (samples, id_name) = (self.samples, self.matched.id_name());
        let name = quoted(id_name);
        match id_name.parse::<usize>() {
            Ok(number) => {
                format!("{matched} of {samples} samples matched by the IDs in column {number}")
            }
            Err(_) => format!("{matched} of {samples} samples matched by the column {}", name),
        }
    }

    /// The place of PLINK's sixth column, in a file that is like a .fam.
    pub fn sixth_column(&self) -> Option<usize> {
        let name = if self.matched.layout.has_header { "PHENO1" } else { "PHENO4" };
        self.find(name).ok().filter(|_| self.source == Source::Plink1)
    }

    /// The place of the column of this name, in any letter case if that leaves no doubt.
    pub fn find(&self, wanted: &str) -> Result<usize> {
        let loose = |name: &str| {
            let name = name.to_uppercase().replace(", ", ",");
            match self.matched.layout.has_header {
                true => name,
                false => name.replace(UNNAMED_COVARIATE, UNNAMED_TRAIT),
            }
        };
        let named = |is_it: &dyn Fn(&str) -> bool| -> Vec<_> {
            self.columns().into_iter().filter(|(_, name)| is_it(name)).collect()
        };
        let (exact, similar) = (named(&|name| name == wanted), loose(wanted));
        let similar = if exact.is_empty() { named(&|name| loose(name) == similar) } else { exact };
        let cause = match similar[..] {
            [(place, _)] => return Ok(place),
            [] => format!("no column is named {}; there are {}", quoted(wanted), self.names()),
            _ => format!("several columns are named {}", quoted(wanted)),
        };
        Err(Error::format(&self.file, cause))
    }

    /// The names of the columns, for a message.
    pub fn names(&self) -> String {
        const MOST: usize = 20;
        let columns = self.columns();
        let names: Vec<_> = columns.iter().take(MOST).map(|(_, name)| quoted(name)).collect();
        names.join(", ") + if columns.len() > MOST { ", …" } else { "" }
    }

    pub fn column(&self, column: usize, options: &TraitOptions) -> Result<SheetColumn<'_>> {
        let mut cells = vec![SheetValue { line: 0, text: "" }; self.samples];
        for (row, found) in self.matched.rows() {
            let Found::One(place) = found else { continue };
            let failure = |cause: String| Error::at_line(&self.file, row.line, cause);
            let text = self.matched.cell(row, column).map_err(failure)?;
            let value = SheetValue { line: row.line, text };
            let earlier = std::mem::replace(&mut cells[place as usize], value);
            if earlier.line > 0 && earlier.text != text {
                let id = quoted(self.matched.layout.key(row).1);
                let cause = format!("sample {id} has another value on line {}", earlier.line);
                return Err(failure(cause));
            }
        }
        let mut codes: Vec<_> = options.missing_phenotype.iter().map(String::as_str).collect();
        codes.extend((self.source == Source::Plink1).then_some("-9"));
        // In lower case it is more likely an answer, as to a question about smoking.
        let has_none =
            self.source == Source::Plink2 && cells.iter().any(|cell| cell.text == "NONE");
        codes.extend(has_none.then_some("NONE"));
        Ok(SheetColumn::new(&self.file, &self.matched.layout.names[column], cells, &codes))
    }
}
