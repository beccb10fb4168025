//! `interloci merge`.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use interloci::drivers::drive_merged;
use interloci::formats::Fileset;
use interloci::options::InputOptions;
use interloci::report::{printable, some_of};
use interloci::work::{Header, Journal, Saved, Step};

use crate::analyze::Order;
use crate::arguments::MergeOptions;
use crate::checkpoint::{self, Checkpoint};
use crate::files::Disk;
use crate::{draft, say, shard};

/// The outcome of a merge that did not fail, but has no report yet.
#[derive(Debug)]
pub struct AnotherStage;

impl std::fmt::Display for AnotherStage {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "the shards must run another stage")
    }
}

pub fn run(MergeOptions { prefixes, finish_within, run: running }: &MergeOptions) -> Result<()> {
    let names = prefixes.iter().map(|prefix| files_of(prefix)).collect::<Result<Vec<_>>>()?;
    let (header, journal, outdated) = join(&names.concat())?;
    let order = order_of(&header);
    let outputs = order.outputs(running)?;
    let next = outputs.destination.path("stage")?;
    let prefix = order.prefix(running);
    let session = order.read(running, header.shards).context("the shards' input")?;
    ensure!(
        session.header.difference(&header).is_none(),
        "the input has changed since the shards read it; put it back, or run them again"
    );

    if !outdated.is_empty() {
        session.bar.warn(&checkpoint::outdated(&outdated.join(", ")));
    }
    let (mut job, checkpoint) = Checkpoint::resume(&session, prefix, journal)?;
    let show = session.progress();
    let step =
        pollster::block_on(drive_merged(&mut job, &session.executor(), *finish_within, show))?;
    let stage = match step {
        Step::Done(results) => return session.finish(results, outputs, checkpoint),
        Step::Run(stage) => stage,
    };
    ensure!(
        !outdated.is_empty()
            || header.part.and_then(|(_, stage)| stage).is_some_and(|done| done < stage.number()),
        "the version of interloci that wrote these shards divided the work in another way; merge them with that, or add --finish-within inf"
    );
    checkpoint.save_as(&next, (**session.header).clone())?;
    session.bar.clear();
    say(&printable(&format!(
        "There is no result yet: another stage must run, “{}”.\nRun all {} shards again with --from {}, and then merge again.\nOr finish on this machine, with --finish-within inf.",
        stage.label(),
        header.shards,
        next.display()
    )))?;
    bail!(AnotherStage)
}

/// The shard files that were written with this `--out`, or the one file that `prefix` names.
fn files_of(prefix: &str) -> Result<Vec<String>> {
    let path = Path::new(prefix);
    if path.is_file() && prefix.ends_with(".shard") {
        return Ok(vec![prefix.to_owned()]);
    }
    let start = path.file_name().unwrap_or_default().to_string_lossy();
    let name = |entry: fs::DirEntry| {
        let rest = entry.file_name().to_str()?.strip_prefix(&*start)?.to_owned();
        let (number, count) = rest.strip_prefix('.')?.strip_suffix(".shard")?.split_once("-of-")?;
        Some((count.parse::<u32>().ok()?, number.parse::<u32>().ok()?, format!("{prefix}{rest}")))
    };
    let entries = fs::read_dir(draft::folder_of(path)).into_iter().flatten().flatten();
    let found: BTreeSet<_> = entries.filter_map(name).collect();
    ensure!(!found.is_empty(), "a shard is missing: there is no {prefix}.K-of-N.shard");
    Ok(found.into_iter().map(|(.., name)| name).collect())
}

/// Reads the shards, which must be all the parts of one stage of one analysis, each once.
/// Also gives the names of those that are outdated.
fn join(names: &[String]) -> Result<(Header, Journal, Vec<String>)> {
    let (mut shards, mut journal) = (Vec::new(), Journal::default());
    for name in names {
        let Saved { header, journal: own } = shard::read(name, "run that shard again")?;
        let (number, stage) = header.part.with_context(|| format!("{name} is not a shard"))?;
        shards.push((name, header, number, stage.unwrap_or(u32::MAX)));
        journal.extend(own);
    }
    // A current shard has a digest to check the others' data by, so it must lead if there is one.
    shards.sort_by_key(|shard| shard.1.is_outdated);
    // A majority vote picks the leader, so that the foreign shard is the one blamed.
    let (mut leader, mut lead) = (&shards[0], 0);
    for shard in &shards {
        leader = if lead == 0 { shard } else { leader };
        lead += if leader.1.difference(&shard.1).is_none() { 1 } else { -1 };
    }
    let (usual, header, ..) = leader;
    let (outdated, current): (Vec<_>, Vec<_>) =
        shards.iter().partition(|shard| shard.1.is_outdated);
    let (latest, mut seen) = (current.iter().map(|shard| shard.3).max(), BTreeMap::new());
    for (name, own, ..) in &shards {
        if let Some(difference) = header.difference(own) {
            bail!("{name} is foreign, from another analysis than {usual}: it has {difference}");
        }
    }
    for (name, own, number, stage) in &shards {
        if let Some(other) = seen.insert(number, name) {
            bail!("shard {number}/{} is repeated: in {other} and in {name}", header.shards);
        }
        ensure!(
            Some(*stage) == latest || own.is_outdated,
            "{name} is of an earlier stage than the others; run it again with their --from"
        );
    }
    let missing = (1..=header.shards).filter(|number| !seen.contains_key(number));
    match &missing.map(|number| format!("{number}/{}", header.shards)).collect::<Vec<_>>()[..] {
        [] => Ok((header.clone(), journal, outdated.iter().map(|shard| shard.0.clone()).collect())),
        [one] => bail!("shard {one} is missing"),
        several => bail!("shards {} are missing", some_of(several)),
    }
}

/// The order that the shards ran. It reads from their folder, unless that was a node's own disk or
/// has moved.
fn order_of(header: &Header) -> Order {
    let folder = PathBuf::from(&header.folder);
    let open = |name: &str| fs::File::open(folder.join(name));
    let is_there = Fileset::find(&header.input, &open).is_ok_and(|filesets| {
        folder.is_dir() && filesets.iter().flat_map(|one| &one.files).all(|name| open(name).is_ok())
    });
    let options = InputOptions { memory: None, ..header.input_options.clone() };
    let disk = Disk::at(if is_there { folder } else { PathBuf::new() });
    Order { request: header.options.clone(), names: header.input.clone(), options, disk }
}
