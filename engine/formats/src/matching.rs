//! Finding a file's header, and the sample that each of its rows belongs to.

use interloci_core::options::InputOptions;
use interloci_core::study::Sample;
use interloci_core::{Error, Result};

use crate::column_names::{is_of_families, rank_as_id};
use crate::id_column::{HeadedRows, ROW_NAMES, stated};
use crate::ids::{self, Found, Key, SampleIndex};
use crate::rows::{self, Row, Rows};
use crate::values::is_value;

/// A file's rows, matched to a study's samples.
pub struct Matched {
    pub layout: SheetLayout,
    rows: Rows,
    /// The sample that each row of data names.
    found: Vec<Found>,
}

/// Where a file keeps its IDs and its values.
#[derive(Default)]
pub struct SheetLayout {
    family_column: Option<usize>,
    id_column: usize,
    first_row: usize,
    /// Every column's name. One that holds neither IDs nor values has none.
    pub names: Vec<String>,
    pub has_header: bool,
    /// Why this layout may be the wrong one, as an error message.
    doubt: Option<String>,
}

/// What a file is matched to, and what is expected of it.
#[derive(Clone, Copy)]
pub struct Wanted<'a> {
    pub samples: &'a [Sample],
    pub options: &'a InputOptions,
    /// The prefix of the numbered column names in a file without a header, as in PLINK 2. A list of
    /// samples has no values, and so no prefix.
    pub unnamed: Option<&'a str>,
}

impl Matched {
    /// Matches a text, split into cells in the way that names the most samples.
    pub fn best(file: &str, text: &str, wanted: Wanted) -> Result<Self> {
        let index = &SampleIndex::new(wanted.samples);
        let (mut best, mut max_matches, mut first_reading) = (None, 0, None);
        for rows in rows::readings(text) {
            let layout = Matcher { rows: &rows, index, wanted }.layout();
            let of_rows = |layout: &SheetLayout| {
                rows.from(layout.first_row).map(|row| index.find(layout.key(row))).collect()
            };
            let found: Vec<_> = layout.as_ref().map(of_rows).unwrap_or_default();
            let matches = found.iter().filter(|&&found| found != Found::Nobody).count();
            match layout {
                Some(layout) if matches > max_matches => {
                    let is_all = matches == found.len();
                    (best, max_matches) = (Some(Self { layout, rows, found }), matches);
                    if is_all {
                        break;
                    }
                }
                _ => first_reading = first_reading.or(Some(rows)),
            }
        }
        let no_match = || ids::no_match(file, &first_reading.unwrap_or_default(), wanted.samples);
        let best = best.ok_or_else(no_match)?;
        match (rows::unclosed_quote(text, &best.rows), &best.layout.doubt) {
            (Some(line), _) => Err(Error::at_line(file, line, "a quotation mark is never closed")),
            (_, Some(doubt)) => Err(Error::format(file, doubt)),
            _ => Ok(best),
        }
    }

    /// Wraps columns that came with the samples, and so have a row for each in order.
    pub fn in_order(names: Vec<String>, rows: Rows) -> Self {
        let id_column = names.len();
        let layout = SheetLayout { id_column, names, has_header: true, ..SheetLayout::default() };
        Self { layout, found: (0..rows.len() as u32).map(Found::One).collect(), rows }
    }

    pub fn rows(&self) -> impl Iterator<Item = (Row<'_>, Found)> {
        self.rows.from(self.layout.first_row).zip(self.found.iter().copied())
    }

    /// The name of the column of IDs, which without a header is its number.
    pub fn id_name(&self) -> &str {
        self.layout.names[self.layout.id_column].trim_start_matches('#')
    }

    /// Whether the header starts as in PLINK 2's files.
    pub fn is_of_plink2(&self) -> bool {
        self.layout.names.first().is_some_and(|name| name == "#FID" || name == "#IID")
    }

    /// The place and the name of each column of values.
    pub fn columns(&self) -> Vec<(usize, &str)> {
        let SheetLayout { id_column, family_column, names, .. } = &self.layout;
        let holds_values = |&(column, name): &(usize, &str)| {
            let holds_ids = column == *id_column || Some(column) == *family_column;
            !holds_ids && !matches!(name, "" | ROW_NAMES)
        };
        names.iter().map(String::as_str).enumerate().filter(holds_values).collect()
    }

    /// A row's cell in a column. Fails if the row does not line up with the columns.
    pub fn cell<'a>(&self, row: Row<'a>, column: usize) -> Result<&'a str, String> {
        let (found, expected) = (row.len(), self.layout.names.len());
        let overflows = (expected..found).any(|at| !row.cell(at).is_empty());
        // Between spaces, a short line does not show which of several values it lacks.
        let ambiguous =
            found < expected && self.rows.separator == b' ' && found > self.layout.id_column + 1;
        if overflows || ambiguous {
            return Err(format!("this line has {found} columns, but the file has {expected}"));
        }
        Ok(row.cell(column))
    }
}

impl SheetLayout {
    pub fn key<'a>(&self, row: Row<'a>) -> Key<'a> {
        (self.family_column.map(|column| row.cell(column)), row.cell(self.id_column))
    }
}

/// Finds the layout of some rows.
struct Matcher<'a, 'b> {
    rows: &'a Rows,
    index: &'a SampleIndex<'b>,
    wanted: Wanted<'a>,
}

impl Matcher<'_, '_> {
    fn layout(&self) -> Option<SheetLayout> {
        let width = self.rows.usual_width();
        let first_match = self.rows.from(0).position(|row| self.is_data(row, width));
        // A column that is named outright settles the header, whatever stands above it.
        let options = self.wanted.options;
        let states_ids =
            |row: Row| stated(row.cells(), options).is_some_and(|at| !is_value(row.cell(at)));
        let header = self.rows.from(0).position(states_ids);
        match header.or_else(|| self.header(first_match?, width)) {
            Some(header) => self.with_header(header, width),
            None => self.without_header(first_match?),
        }
    }

    /// A number for the sample that a cell names, with the help of the cell before if that is needed.
    fn sample(&self, column: usize, row: Row) -> Option<u64> {
        let (family, id) = (column.checked_sub(1).map(|at| row.cell(at)), row.cell(column));
        let alone = self.index.find((None, id));
        let needs_family = family.is_some() && !matches!(alone, Found::One(_));
        match (alone, if needs_family { self.index.find((family, id)) } else { alone }) {
            (_, Found::One(place)) => Some(place.into()),
            (Found::Nobody, Found::Nobody) => None,
            _ => Some(u64::MAX - row.line as u64),
        }
    }

    fn is_data(&self, row: Row, width: usize) -> bool {
        let names_a_sample = |column| self.sample(column, row).is_some();
        // A header may have a number among its names, such as a year, that is a sample's ID too.
        row.len() >= width.min(self.min_width())
            && (names_a_sample(0) || ((1..row.len()).any(names_a_sample) && !names_ids(row)))
    }

    fn min_width(&self) -> usize {
        1 + usize::from(self.wanted.unnamed.is_some())
    }

    /// The header among the rows above the first that names a sample.
    fn header(&self, first_match: usize, width: usize) -> Option<usize> {
        let rows = self.rows;
        let data = rows.row(first_match);
        let filled = |row: Row| row.cells().filter(|cell| !cell.is_empty()).count();
        // TASSEL gives each column's type in a row above the names.
        let is_of_types = |row: Row| {
            row.len() > 1
                && row.cells().skip(1).all(|cell| ["data", "covariate", "factor"].contains(&cell))
                && row.cell(0) == "taxa"
        };
        let fits = |&at: &usize| {
            let row = rows.row(at);
            let fits_width = (width..=width + 1).contains(&(row.len() + 1));
            fits_width && 2 * filled(row) >= filled(data) && !is_of_types(row)
        };
        let has_names = |&at: &usize| {
            let row = rows.row(at);
            let last = row.cell(row.len() - 1);
            let recurs = || rows.from(at + 1).any(|other| other.cell(width - 1) == last);
            let stands_over_a_number = |(at, cell): (usize, &str)| {
                let below = data.cell(at + width - row.len());
                at > 0 && !is_value(cell) && !below.is_empty() && is_value(below)
            };
            row.cells().enumerate().any(stands_over_a_number)
                || (self.wanted.unnamed.is_some() && !is_value(last) && !recurs())
        };
        let above = || (0..first_match).filter(fits);
        let is_whole = |&at: &usize| rows.row(at).len() == width;
        let is_next = |&at: &usize| at + 1 == first_match || at == 0;
        (above().find(|&at| names_ids(rows.row(at))))
            .or_else(|| above().filter(is_whole).find(has_names))
            .or_else(|| above().rev().filter(is_next).find(has_names))
    }

    fn with_header(&self, header: usize, width: usize) -> Option<SheetLayout> {
        let (rows, first_row) = (self.rows, header + 1);
        let mut names: Vec<_> = rows.row(header).cells().map(str::to_owned).collect();
        if names.len() + 1 == width && self.has_row_names(&names, first_row) {
            names.insert(0, String::new());
        }
        if names[0].is_empty() {
            names[0] = ROW_NAMES.into();
        }
        let columns = HeadedRows { names: &names, rows, first_row };
        let choice = columns.choose(self.wanted.options, |column, row| self.sample(column, row))?;
        let id_column = choice.column;
        let family_column = self.family_column(&names, id_column, first_row);
        let is_in_order = || {
            (0..).zip(rows.from(first_row)).all(|(at, row)| self.sample(id_column, row) == Some(at))
        };
        let doubt = choice.rival.map(|rival| columns.doubt(choice.column, rival)).or_else(|| {
            let cause = format!(
                "its first column may hold the samples' IDs, or may only count the rows. If it \
                     holds IDs, say --id-column {}; if not, add a column of them",
                names[id_column]
            );
            (choice.is_row_numbers && !is_in_order()).then_some(cause)
        });
        for &column in choice.duplicates.iter().filter(|&&column| column != id_column) {
            names[column].clear();
        }
        Some(SheetLayout { family_column, id_column, first_row, names, has_header: true, doubt })
    }

    /// Whether the header omits a column of row names, as R's `write.table` does. A decimal comma
    /// or a space within a value also makes rows longer, and must not be taken for that.
    fn has_row_names(&self, names: &[String], first_row: usize) -> bool {
        let rows = || self.rows.from(first_row);
        let matches = |column| rows().filter(|&row| self.sample(column, row).is_some()).count();
        let is_filled = rows().any(|row| !row.cell(names.len()).is_empty());
        let named = stated(names.iter().map(String::as_str), self.wanted.options)
            .or_else(|| names.iter().position(|name| rank_as_id(name).is_some()));
        let shifted = |at: usize| {
            let columns = HeadedRows { names, rows: self.rows, first_row };
            matches(at + 1) >= matches(at).max(1) && columns.could_be_ids(0)
        };
        is_filled && named.map_or(self.rows.separator != b',', shifted)
    }

    fn family_column(&self, names: &[String], id_column: usize, first_row: usize) -> Option<usize> {
        let is_fid = |name: &String| name.trim_start_matches('#').eq_ignore_ascii_case("FID");
        if let Some(column) = names.iter().position(is_fid).filter(|&at| at != id_column) {
            return Some(column);
        }
        let named = names.iter().position(|name| is_of_families(name));
        let column = named.filter(|&at| at != id_column).or(id_column.checked_sub(1))?;
        let [with, without] = [Some(column), None].map(|one| self.count(one, id_column, first_row));
        // Where the study has no families, any column would pass for them.
        let is_shown = self.index.has_families || named.is_some();
        (with > without || (with == without && is_shown)).then_some(column)
    }

    /// Counts the rows that name exactly one sample.
    fn count(&self, family_column: Option<usize>, id_column: usize, first_row: usize) -> usize {
        let layout = SheetLayout { family_column, id_column, ..SheetLayout::default() };
        let is_found = |row: &Row| matches!(self.index.find(layout.key(*row)), Found::One(_));
        self.rows.from(first_row).filter(is_found).count()
    }

    /// The layout without a header: as in PLINK, a row starts with FID and IID, or with IID alone.
    fn without_header(&self, first_row: usize) -> Option<SheetLayout> {
        let (rows, options) = (self.rows, self.wanted.options);
        let width = rows.row(first_row).len();
        let leading = ["1", "2"].map(str::to_owned);
        let leading = &leading[..1 + usize::from(width > self.min_width())];
        let columns = HeadedRows { names: leading, rows, first_row };
        let is_stated = stated(leading.iter().map(String::as_str), options).is_some();
        let has_both = !is_stated
            && leading.len() == 2
            && self.index.has_families
            && 2 * self.count(Some(0), 1, first_row) > self.count(None, 0, first_row);
        let (mut id_column, mut doubt) = (1, None);
        if !has_both {
            let choice = columns.choose(options, |column, row| self.sample(column, row))?;
            id_column = choice.duplicates.iter().copied().fold(choice.column, usize::max);
            // A first column that matches nothing is of families, as PLINK has it.
            let names_samples = |&rival: &usize| self.count(None, rival, first_row) > 0;
            doubt =
                choice.rival.filter(names_samples).map(|rival| columns.doubt(choice.column, rival));
        }
        let name = |at: usize| match at.checked_sub(id_column + 1) {
            None => (at + 1).to_string(),
            Some(before) => format!("{}{}", self.wanted.unnamed.unwrap_or_default(), before + 1),
        };
        let mut names: Vec<_> = (0..width).map(name).collect();
        let mut family_column = id_column.checked_sub(1);
        let [with, without] =
            [family_column, None].map(|one| self.count(one, id_column, first_row));
        if is_stated && with < without {
            (family_column, names[0]) = (None, String::new());
        } else if 2 * with < without || (with < without && columns.starts_with_row_numbers()) {
            let cause = "its second column names samples, but its first does not name their families. To match by the \
                 second alone, say --id-column 2";
            doubt.get_or_insert_with(|| cause.into());
            family_column = None;
        }
        Some(SheetLayout { family_column, id_column, first_row, names, has_header: false, doubt })
    }
}

fn names_ids(row: Row) -> bool {
    row.cells().any(|cell| rank_as_id(cell).is_some())
}
