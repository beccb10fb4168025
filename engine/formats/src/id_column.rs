//! Which column of a table identifies its samples, by the columns' names and their contents.

use Title::{OfIds, OfValues, Other, RowNumbers};
use foldhash::HashSet;
use interloci_core::options::InputOptions;
use interloci_core::text::quoted;

use crate::column_names::{self, plain};
use crate::rows::{Row, Rows};
use crate::values;

/// What `--id-column` calls a first column without a name, as R does.
pub const ROW_NAMES: &str = "row.names";

/// What a column's name says about its contents.
#[derive(Clone, Copy, PartialEq)]
enum Title {
    /// An unnamed column that counts the rows.
    RowNumbers,
    /// The name of a trait or a covariate.
    OfValues,
    Other,
    /// A name for IDs, with its rank. A lower rank is a more usual name.
    OfIds(usize),
}

/// A table's header and its rows of data.
#[derive(Clone, Copy)]
pub struct HeadedRows<'a> {
    pub names: &'a [String],
    pub rows: &'a Rows,
    pub first_row: usize,
}

/// The column of IDs.
pub struct IdColumn {
    pub column: usize,
    /// Other columns that say the same, or that only count the rows.
    pub duplicates: Vec<usize>,
    /// Whether the IDs are whole numbers, which a column of something else could match by chance.
    pub is_numeric: bool,
    pub is_row_numbers: bool,
    /// Another column that could hold the IDs, and would give another result.
    pub rival: Option<usize>,
}

struct RivalColumn {
    column: usize,
    title: Title,
    /// The number of distinct samples in the `rows` rows where the column names one.
    samples: usize,
    rows: usize,
    is_numeric: bool,
}

impl RivalColumn {
    fn is_unique(&self) -> bool {
        10 * self.samples >= 9 * self.rows
    }

    fn is_named_as_ids(&self) -> bool {
        matches!(self.title, OfIds(_))
    }
}

/// The place of the column that `--id-column` names, or else of PLINK's `IID`.
pub fn stated<'a>(
    names: impl Iterator<Item = &'a str> + Clone,
    options: &InputOptions,
) -> Option<usize> {
    let asked = options.format.id_column.iter().map(String::as_str);
    asked.chain(["IID"]).find_map(|wanted| {
        names.clone().position(|name| name.trim_start_matches('#').eq_ignore_ascii_case(wanted))
    })
}

impl<'a> HeadedRows<'a> {
    fn data(self) -> impl Iterator<Item = Row<'a>> + Clone {
        self.rows.from(self.first_row)
    }

    /// Chooses the column of IDs. `sample` numbers the sample that a cell names, if it names one.
    pub fn choose(
        self,
        options: &InputOptions,
        sample: impl Fn(usize, Row) -> Option<u64>,
    ) -> Option<IdColumn> {
        let titles: Vec<_> = (0..self.names.len()).map(|at| self.title(at, options)).collect();
        let mut duplicates = Vec::from_iter(titles.iter().position(|&one| one == RowNumbers));
        if let Some(column) = stated(self.names.iter().map(String::as_str), options) {
            let (is_numeric, is_row_numbers, rival) = (false, false, None);
            return Some(IdColumn { column, duplicates, is_numeric, is_row_numbers, rival });
        }
        let candidate = |(column, &title)| self.candidate(column, title, &sample);
        let candidates: Vec<_> = titles.iter().enumerate().filter_map(candidate).collect();
        let best = candidates.iter().rev().max_by_key(|one| match one.title {
            OfIds(rank) => (2, one.samples, usize::MAX - rank),
            RowNumbers => (0, 0, 0),
            _ => (1, one.samples, 0),
        })?;
        let agrees = |other: &&RivalColumn| {
            let named = |row| [other.column, best.column].map(|column| sample(column, row));
            self.data().map(named).all(|[theirs, ours]| theirs.is_none() || theirs == ours)
        };
        let others = candidates.iter().filter(|one| one.column != best.column);
        let (agreeing, differing): (Vec<_>, Vec<_>) = others.partition(agrees);
        let is_whole_copy = |one: &&RivalColumn| one.samples == best.samples;
        duplicates.extend(agreeing.into_iter().filter(is_whole_copy).map(|one| one.column));
        let is_clear = matches!(best.title, OfIds(rank) if !(best.is_numeric && column_names::VAGUE_RANKS.contains(&rank)));
        let competes = |other: &&RivalColumn| match other.title {
            RowNumbers => false,
            _ if other.samples > 2 * best.samples => true,
            _ if is_clear && !other.is_named_as_ids() => false,
            _ => other.is_unique() && 2 * other.samples > best.samples,
        };
        // Numbers match by chance, so they prove little beside IDs that match nothing.
        let is_weak = best.is_numeric && !best.is_named_as_ids();
        let is_passed_over = |&at: &usize| match titles[at] {
            _ if at == best.column || duplicates.contains(&at) => false,
            OfIds(_) => true,
            Other => (at < best.column || best.title == RowNumbers) && self.could_be_ids(at),
            _ => false,
        };
        let rival = differing.into_iter().find(competes).map(|one| one.column);
        let rival = rival.or_else(|| (0..titles.len()).filter(|_| is_weak).find(is_passed_over));
        let RivalColumn { column, title, is_numeric, .. } = *best;
        let is_row_numbers = title == RowNumbers;
        Some(IdColumn { column, duplicates, is_numeric, is_row_numbers, rival })
    }

    fn title(self, column: usize, options: &InputOptions) -> Title {
        let name = &self.names[column];
        // These are what R and pandas call such a column when they read it and write it again.
        let is_unnamed =
            ["rownames", "x", "1", "unnamed0", "index"].contains(&&*plain(name)) && name != "1";
        match column_names::rank_as_id(name) {
            _ if column == 0 && is_unnamed && self.starts_with_row_numbers() => RowNumbers,
            _ if options.traits.names_column(name) => OfValues,
            Some(rank) => OfIds(rank),
            None if column_names::is_of_values(name) => OfValues,
            None => Other,
        }
    }

    /// Whether the first column counts the rows, from 0 or from 1.
    pub fn starts_with_row_numbers(self) -> bool {
        let is_at = |(number, row): (usize, Row)| row.cell(0).parse() == Ok(number);
        [0, 1].into_iter().any(|start| (start..).zip(self.data()).all(is_at))
    }

    fn candidate(
        self,
        column: usize,
        title: Title,
        sample: impl Fn(usize, Row) -> Option<u64>,
    ) -> Option<RivalColumn> {
        let mut found = RivalColumn { column, title, samples: 0, rows: 0, is_numeric: true };
        let mut seen = HashSet::default();
        for row in self.data() {
            let Some(sample) = sample(column, row) else { continue };
            found.samples += usize::from(seen.insert(sample));
            found.rows += 1;
            found.is_numeric &= row.cell(column).parse::<i64>().is_ok();
            // A wide file has many columns of small numbers, and this ends each of them early.
            if found.rows > 1000 && found.is_numeric && !found.is_unique() && title == Other {
                return None;
            }
        }
        let is_chance = found.is_numeric && (title == OfValues || !found.is_unique());
        (found.samples > 0 && (found.is_named_as_ids() || !is_chance)).then_some(found)
    }

    /// Whether every row has a value of its own, and none is a fraction.
    pub fn could_be_ids(self, column: usize) -> bool {
        let mut seen = HashSet::default();
        self.data().map(|row| row.cell(column)).all(|cell| {
            (cell.parse::<i64>().is_ok() || !values::is_value(cell)) && seen.insert(cell)
        })
    }

    /// The message for a choice that has a rival.
    pub fn doubt(self, column: usize, rival: usize) -> String {
        let pair = [rival.min(column), rival.max(column)];
        let [first, second] = pair.map(|at| quoted(&self.names[at]));
        format!(
            "the samples' IDs could be in the column {first} or in the column {second}, and the two \
             differ. Name the right one with --id-column"
        )
    }
}
