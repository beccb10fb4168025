//! The tables of a power study.

use std::io::{self, Write};

use interloci_core::text::tsv::Value::{Absent, Chance, Count, Real, Text};
use interloci_core::text::tsv::{self, Column, Value};

use crate::power::{Comparison, Power, PowerRow, Share, Trial};

fn part(share: Option<Share>, part: fn(Share) -> f64) -> Value<'static> {
    share.map(part).map_or(Absent, Real)
}

macro_rules! with_interval {
    ($name:literal, $row:ident => $share:expr) => {
        &[
            ($name, |$row| part($share, |share| share.value)),
            (concat!($name, "_low"), |$row| part($share, |share| share.low)),
            (concat!($name, "_high"), |$row| part($share, |share| share.high)),
        ]
    };
}

#[inline(never)]
pub fn rows(power: &Power, out: &mut impl Write) -> io::Result<()> {
    let columns: [&[Column<&PowerRow>]; 7] = [
        &[
            ("scenario", |row| Text(&row.scenario)),
            ("snps", |row| Count(row.snps.into())),
            ("samples", |row| Count(row.samples.into())),
            ("method", |row| Text(&row.method)),
            ("replicates", |row| Count(row.replicates.into())),
        ],
        with_interval!("power_one", row => row.power_one),
        with_interval!("power_all", row => row.power_all),
        with_interval!("error", row => Some(row.error)),
        &[
            ("found", |row| Real(row.found)),
            ("reported", |row| Real(row.reported)),
            ("correct", |row| Real(row.correct)),
            ("paper", |row| row.paper.map_or(Absent, Real)),
        ],
        with_interval!("calibrated", row => row.calibrated),
        &[
            ("null_error", |row| part(row.null_error, |share| share.value)),
            ("bias", |row| row.bias.map_or(Absent, Real)),
            ("coverage", |row| row.coverage.map_or(Absent, Real)),
        ],
    ];
    tsv::write(&columns.concat(), &power.rows, out)
}

#[inline(never)]
pub fn comparisons(power: &Power, out: &mut impl Write) -> io::Result<()> {
    let columns: &[Column<&Comparison>] = &[
        ("scenario", |one| Text(&one.scenario)),
        ("snps", |one| one.size.map_or(Absent, |size| Count(size[0].into()))),
        ("samples", |one| one.size.map_or(Absent, |size| Count(size[1].into()))),
        ("method1", |one| Text(&one.methods[0])),
        ("method2", |one| Text(&one.methods[1])),
        ("measure", |one| Text(&one.measure)),
        ("studies", |one| Count(one.studies.into())),
        ("difference", |one| Real(one.difference)),
        ("t", |one| one.t.map_or(Absent, Real)),
        ("p", |one| one.p.map_or(Absent, Chance)),
    ];
    tsv::write(columns, &power.comparisons, out)
}

#[inline(never)]
pub fn replicates(power: &Power, out: &mut impl Write) -> io::Result<()> {
    let columns: &[Column<(&PowerRow, &Trial)>] = &[
        ("scenario", |(row, _)| Text(&row.scenario)),
        ("snps", |(row, _)| Count(row.snps.into())),
        ("samples", |(row, _)| Count(row.samples.into())),
        ("method", |(row, _)| Text(&row.method)),
        ("seed", |(_, trial)| Count(trial.seed as i64)),
        ("causes_found", |(_, trial)| Count(trial.causes_found.into())),
        ("reported", |(_, trial)| Count(trial.reported.into())),
        ("correct", |(_, trial)| Count(trial.correct.into())),
        ("error", |(_, trial)| Count(trial.erred.into())),
    ];
    let rows = power.rows.iter().flat_map(|row| row.trials.iter().map(move |trial| (row, trial)));
    tsv::write(columns, rows, out)
}
