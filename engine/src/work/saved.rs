//! A journal as a file: a line of JSON that says what it is of, the journal in postcard's encoding,
//! and eight bytes of checksum.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use twox_hash::XxHash3_64;

use super::Journal;
use crate::options::{InputOptions, Request, settings};
use crate::{Error, Result};

/// The version of this layout, and of the encoding of outcomes.
const FORMAT_VERSION: u64 = 1;

/// A checkpoint, a shard, or what `merge` hands to the next stage's shards.
#[derive(Clone, Debug)]
pub struct Saved {
    /// What it is of.
    pub heading: Heading,
    /// What was done.
    pub journal: Journal,
}

/// All that is needed to read a saved journal's study again, and to know it for the same.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Heading {
    /// The method, and its own options.
    pub options: Request,
    /// How the study was read.
    pub input_options: InputOptions,
    /// The names of the genotypes.
    pub input: Vec<String>,
    /// The folder that names are relative to.
    pub folder: String,
    /// The analysis's [digest](crate::Analysis::digest).
    pub digest: String,
    /// The number of shards that the work is planned for.
    pub shards: u32,
    /// Of a shard: its number, and that of the stage that it has a part of, if there was any.
    pub part: Option<(u32, Option<u32>)>,
}

impl Heading {
    /// How another's analysis differs, in words that follow "it has". None, if their journals fit.
    pub fn difference(&self, other: &Self) -> Option<String> {
        let fields = |heading: &Self| {
            let mut fields = settings::fields(&heading.options);
            fields.extend(settings::fields(&InputOptions {
                memory: None,
                ..heading.input_options.clone()
            }));
            fields
        };
        let (own, others) = (fields(self), fields(other));
        if own.get("method") != others.get("method") {
            return Some("another method".into());
        }
        let flag = own.iter().find(|&(key, value)| others.get(key) != Some(value));
        (flag.map(|(key, _)| format!("another {}", settings::flag(key))))
            .or((self.digest != other.digest).then(|| "other data".into()))
            .or((self.shards != other.shards).then(|| "another number of shards".into()))
    }
}

impl Saved {
    /// The file's content.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut heading = settings::fields(&self.heading);
        heading.insert("formatVersion".into(), FORMAT_VERSION.into());
        heading.insert("programVersion".into(), env!("CARGO_PKG_VERSION").into());
        let line = format!("{}\n", Value::from(heading)).into_bytes();
        let mut bytes = postcard::to_extend(&self.journal, line).expect("a journal is plain data");
        bytes.extend(XxHash3_64::oneshot(&bytes).to_le_bytes());
        bytes
    }

    /// Reads the content of the file `name`. None, if it is damaged or no such file at all.
    ///
    /// # Errors
    /// If a later version wrote it, and this one cannot read it.
    pub fn parse(name: &str, bytes: &[u8]) -> Result<Option<Self>> {
        let parts = || {
            let (content, sum) = bytes.split_last_chunk()?;
            let (line, journal) = content.split_at(memchr::memchr(b'\n', content)? + 1);
            let is_whole = XxHash3_64::oneshot(content) == u64::from_le_bytes(*sum);
            Some((serde_json::from_slice::<Value>(line).ok()?, journal, is_whole))
        };
        let Some((heading, journal, is_whole)) = parts() else { return Ok(None) };
        if heading["formatVersion"].as_u64() > Some(FORMAT_VERSION) {
            let version = heading["programVersion"].as_str().unwrap_or_default();
            return Err(Error::format(name, format!("it needs interloci {version} or later")));
        }
        let read = || {
            let heading = serde_json::from_value(heading).ok()?;
            Some(Self { heading, journal: postcard::from_bytes(journal).ok()? })
        };
        Ok(is_whole.then(read).flatten())
    }
}
