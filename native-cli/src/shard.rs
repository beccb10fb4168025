//! `--shard K/N`: one part of an analysis, written to a file.

use std::fs;

use anyhow::{Context, Result, bail};
use interloci::drivers::Shard;
use interloci::work::{Header, Saved};
use interloci::{Error, Request};

use crate::analyze::Order;
use crate::arguments::Running;
use crate::checkpoint::{self, Checkpoint};
use crate::draft;

pub fn run(order: Order, running: &Running, shard: Shard, from: Option<&str>) -> Result<()> {
    if let Request::Qc(_) | Request::Simulate(_) | Request::Apply(_) | Request::Pair(_) =
        order.request
    {
        bail!(Error::Usage("this command has no work to share; run it without --shard".into()));
    }
    let destination =
        order.destination(running, &format!(".{}-of-{}", shard.number, shard.count))?;
    let path = destination.path("shard")?;
    let merged = from
        .map(|name| read(name, "run `interloci merge` again").map(|saved| (name, saved)))
        .transpose()?;

    let session = order.read(running, shard.count)?;
    if let Some((name, saved)) = &merged
        && let Some(difference) = session.header.difference(&saved.header)
    {
        bail!("{name} is not of this analysis: it has {difference}");
    }
    if let Some((name, _)) = merged.as_ref().filter(|(_, saved)| saved.header.is_outdated) {
        session.bar.warn(&checkpoint::outdated(name));
    }
    let earlier = merged.map(|(_, saved)| saved.journal).unwrap_or_default();
    let (mut job, checkpoint) = Checkpoint::resume(&session, &destination.prefix, earlier)?;
    let stage = pollster::block_on(
        shard.drive(&mut job, &session.executor(), |step| session.bar.show(&step)),
    )?;

    let part = Some((shard.number, stage.as_ref().map(|stage| stage.number())));
    let header = Header { part, ..(**session.header).clone() };
    draft::replace(&path, &Saved { header, journal: checkpoint.journal() }.to_bytes())?;
    checkpoint.discard();
    let of = stage.map_or("the analysis".into(), |stage| format!("“{}”", stage.label()));
    let outcome =
        format!("Did shard {shard} of {of}. When all are done, `interloci merge` joins them.");
    session.conclude(&outcome, &[path.display().to_string()])
}

pub fn read(name: &str, remedy: &str) -> Result<Saved> {
    let bytes = fs::read(name).with_context(|| format!("cannot read {name}"))?;
    Saved::parse(name, &bytes)?
        .with_context(|| format!("{name} is damaged, or interloci did not write it; {remedy}"))
}
