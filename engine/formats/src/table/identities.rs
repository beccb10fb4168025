//! The samples of a table of genotypes, from its columns of text.

use std::hash::BuildHasher;

use interloci_core::options::InputOptions;
use interloci_core::{Error, Result};

use crate::column_names;
use crate::id_column::{self, HeadedRows, ROW_NAMES};
use crate::rows::{Row, Rows};
use crate::samples::Roster;
use crate::sheet::Source;

/// The samples, and the name of the column of their IDs if there is one.
pub fn read(
    file: &str,
    source: Source,
    mut names: Vec<String>,
    rows: &Rows,
    options: &InputOptions,
) -> Result<(Roster, Option<String>)> {
    if let Some(first) = names.first_mut().filter(|name| name.is_empty()) {
        *first = ROW_NAMES.into();
    }
    let (traits, filters) = (&options.traits, &options.filters);
    let needs_ids =
        traits.files().chain(&filters.keep).chain(&filters.remove).any(|other| other != file);
    let columns = HeadedRows { names: &names, rows, first_row: 0 };
    let may_hold_ids = |at: usize| {
        let rank = column_names::rank_as_id(&names[at]);
        // Unless IDs are needed, a column of whole numbers is more likely a measurement.
        let is_likely = || {
            let is_of_words = rows.from(0).any(|row| row.cell(at).parse::<i64>().is_err());
            needs_ids || rank.is_some() || names[at] == ROW_NAMES || is_of_words
        };
        !traits.names_column(&names[at])
            && (rank.is_some_and(|rank| column_names::PLAIN_RANKS.contains(&rank))
                || (is_likely() && columns.could_be_ids(at)))
    };
    let is_stated = id_column::stated(names.iter().map(String::as_str), options).is_some();
    let eligible: Vec<_> = (0..names.len()).map(|at| !is_stated && may_hold_ids(at)).collect();
    let sample = |column: usize, row: Row| {
        let cell = Some(row.cell(column)).filter(|cell| eligible[column] && !cell.is_empty());
        cell.map(|cell| foldhash::fast::FixedState::default().hash_one(cell))
    };
    let choice = columns.choose(options, sample);
    // If the wrong column of words is taken, no other file matches, and that is an error too.
    if let Some(choice) = choice.as_ref().filter(|choice| needs_ids && choice.is_numeric)
        && let Some(rival) = choice.rival
    {
        return Err(Error::format(file, columns.doubt(choice.column, rival)));
    }
    let id_name = choice.map(|choice| {
        let name = names[choice.column].clone();
        let is_plinks = |at: &usize| names[*at].eq_ignore_ascii_case("IID");
        let unused: Vec<_> = (0..names.len()).filter(is_plinks).chain(choice.duplicates).collect();
        for at in unused {
            if !column_names::is_of_families(&names[at]) {
                names[at].clear();
            }
        }
        names[choice.column] = "IID".into();
        name
    });
    let mut roster = Roster::new(file, &names, source);
    for row in rows.from(0) {
        roster.push(row.line, &row.cells().collect::<Vec<_>>());
    }
    Ok((roster, id_name))
}
