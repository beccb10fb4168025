//! Which part of the engine each function and each piece of data belongs to.

use std::collections::{BTreeMap, BTreeSet};

use crate::references::{References, Symbol};

/// Those before `rare` have what the usual tasks run. `wasm/client/parts.ts` lists them all again.
pub const PARTS: [&str; 13] = [
    "base",
    "analysis",
    "kernel",
    "pairs",
    "2lomb",
    "cohorts",
    "simulation",
    "trees",
    "power",
    "rare",
    "formats",
    "models",
    "gpu",
];
/// The part that every worker links. It also has the memory and the table.
pub const BASE: usize = 0;
const ANALYSIS: usize = 1;
const KERNEL: usize = 2;
/// What real studies may need and no lesson does.
const COHORTS: usize = 5;
const RARE: usize = 9;

/// Parts, as a bit for each.
pub type PartSet = u16;

/// Where a function goes that the usual tasks did not run, by the first line that has a piece of its
/// name. If that names no part, or there is none, it stays with its callers: another study may need it.
#[rustfmt::skip]
const UNUSED: [(&str, &[&str]); 6] = [
    ("gpu", &["::gpu::", "wgpu::", "analysis::backend::"]),
    ("models", &["::learn::", "::models::", "figures::trees", "report::model_", "stored_model"]),
    ("rare", &["power", "toml", "options::study"]),
    ("", &["postcard", "ContentDeserializer", "formats::slab::", "::bed::", "::values::", "::matching::"]),
    ("formats", &["noodles_", "ruzstd::", "zlib_rs::", "flate2::", "interloci_formats::"]),
    ("rare", &[
        "::qc::", "::simulate::", "::options::", "::ld::", "::focus", "::permut", "::trials",
        "genes", "gene_names", "finder", "digest", "fdr", "one_pair", "pair_summary", "study_tables",
        "retain_samples", "Split>::all", "serde", "rayon", "crossbeam",
        "distributions::decay", "distributions::components", "rem_pio2_large", "median_of_medians", "heapsort",
    ]),
];

pub fn part_named(name: &str) -> Option<usize> {
    PARTS.iter().position(|part| *part == name)
}

fn part_if_unused(symbol: &Symbol) -> Option<usize> {
    let Symbol::Function(mangled) = symbol else { return None };
    let name = format!("{:#}", rustc_demangle::demangle(mangled));
    part_named(UNUSED.iter().find(|(_, paths)| paths.iter().any(|path| name.contains(path)))?.0)
}

/// The part for a function that `callers` call. What is fetched anyway goes before what is not.
fn part_beside(callers: PartSet) -> usize {
    let usual = callers & ((1 << RARE) - 1);
    let chosen = if usual == 0 { callers } else { usual };
    match chosen.count_ones() {
        1 => chosen.trailing_zeros() as usize,
        _ if usual == 0 => RARE,
        _ if usual & (1 << BASE | 1 << KERNEL) == 0 => ANALYSIS,
        _ => BASE,
    }
}

/// The parts that hold a constant which `users` refer to. The base holds what is usually shared.
pub fn holders(users: PartSet) -> PartSet {
    let is_shared =
        (users & ((2 << COHORTS) - 1)) != 0 && (users & ((1 << RARE) - 1)).count_ones() > 1;
    if is_shared || users & 1 << BASE != 0 { 1 << BASE } else { users }
}

/// The `placed` symbols' parts, and for each other symbol the parts of those that lead to it.
fn spread<'a>(
    references: &'a References,
    placed: &BTreeMap<&'a Symbol, usize>,
) -> BTreeMap<&'a Symbol, PartSet> {
    let mut parts: BTreeMap<_, _> =
        placed.iter().map(|(&symbol, part)| (symbol, 1 << part)).collect();
    let mut waiting = Vec::from_iter(placed.keys().copied());
    while let Some(symbol) = waiting.pop() {
        let own = parts[symbol];
        for target in
            references.get(symbol).into_iter().flatten().filter(|one| !placed.contains_key(one))
        {
            let so_far = parts.entry(target).or_default();
            if own & !*so_far != 0 {
                *so_far |= own;
                waiting.push(target);
            }
        }
    }
    parts
}

/// Gives each function one part, and each piece of data every part that refers to it. `used` has
/// the functions that ran, and `large` those that are worth a request.
pub fn assign<'a>(
    references: &'a References,
    used: &BTreeMap<&Symbol, usize>,
    large: &BTreeSet<&'a Symbol>,
) -> BTreeMap<&'a Symbol, PartSet> {
    let place = |&symbol: &&'a Symbol| {
        let part = match used.get(symbol) {
            Some(&part) if part <= COHORTS => part,
            ran => part_if_unused(symbol).map(|part| ran.copied().unwrap_or(part))?,
        };
        Some((symbol, part))
    };
    let callers = spread(references, &large.iter().filter_map(place).collect());
    let functions = callers.into_iter().filter(|(symbol, _)| matches!(symbol, Symbol::Function(_)));
    let settle = |(symbol, callers)| {
        let is_spare = large.contains(symbol) && !used.contains_key(symbol);
        let part = part_beside(callers);
        (symbol, if is_spare && part < COHORTS { COHORTS } else { part })
    };
    spread(references, &functions.map(settle).collect())
}
