//! `--shard K/N`: one part of an analysis, written to a file.

use std::fs;

use anyhow::{Context, Result, bail};
use interloci::drivers::Shard;
use interloci::work::{Header, Saved};
use interloci::{Error, Request};

use crate::analyze::Order;
use crate::arguments::Running;
use crate::checkpoint::{self, Checkpoint};

pub fn run(order: Order, running: &Running, shard: Shard, from: Option<&str>) -> Result<()> {
    if let Request::Qc(_) | Request::Simulate(_) | Request::Apply(_) | Request::Pair(_) =
        order.request
    {
        bail!(Error::Usage("this command has no work to share; run it without --shard".into()));
    }
    let Shard { number, count } = shard;
    let destination = order.destination(running, &format!(".{number}-of-{count}"))?;
    let path = destination.path("shard")?;
    let merged = from.map(|name| read(name, "run `interloci merge` again")).transpose()?;

    let session = order.read(running, count)?;
    if let (Some(name), Some(Saved { header, .. })) = (from, &merged) {
        if let Some(difference) = session.header.difference(header) {
            bail!("{name} is not of this analysis: it has {difference}");
        }
        if header.is_outdated {
            session.bar.warn(&checkpoint::outdated(name));
        }
    }
    let earlier = merged.map_or_default(|saved| saved.journal);
    let (mut job, checkpoint) = Checkpoint::resume(&session, &destination.prefix, earlier)?;
    let stage = pollster::block_on(shard.drive(&mut job, &session.executor(), session.progress()))?;

    let part = Some((number, stage.as_ref().map(|stage| stage.number())));
    checkpoint.save_as(&path, Header { part, ..(**session.header).clone() })?;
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
