//! A journal as a file: a line of JSON that says what it is of, the journal in postcard's encoding,
//! and eight bytes of checksum.

use interloci_core::options::settings;
use interloci_core::work::Journal;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use twox_hash::XxHash3_64;

use crate::options::{InputOptions, Request, Rules};
use crate::{Error, Result};

/// The version of this layout, of the encoding of outcomes, and of the statistics behind them.
const FORMAT_VERSION: u64 = 2;

/// A checkpoint, a shard, or what `merge` hands to the next stage's shards.
#[derive(Clone, Debug)]
pub struct Saved {
    /// What it is of.
    pub header: Header,
    /// What was done.
    pub journal: Journal,
}

/// All that is needed to read a saved journal's study again, and to know it for the same.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Header {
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
    /// Whether an earlier version saved it, whose statistics were not today's. Its journal is then
    /// left out, so that the work is done again.
    #[serde(skip)]
    pub is_outdated: bool,
}

impl Header {
    /// Whether version 1 gave this analysis the same outcomes. It had no null model, it did not scan
    /// the residuals of covariates, and its trees were tested in another way.
    fn is_as_in_version_1(&self) -> bool {
        let InputOptions { traits, filters, .. } = &self.input_options;
        // Asking for X makes sex a covariate.
        let lists = [&traits.covar, &traits.covar_name, &filters.chr, &filters.region];
        let has_covariates = filters.pcs.is_some() || lists.iter().any(|list| !list.is_empty());
        match &self.options {
            Request::Ld(_) => true,
            Request::Power(_) | Request::Cart(_) | Request::C50(_) | Request::Logic(_) => false,
            request => {
                // Its `--marginal-p` ignored the transform and the seed of a model.
                let profile = request.profile();
                profile.pairs.rules == Rules::Published
                    && !has_covariates
                    && profile.marginal_filter.is_none()
            }
        }
    }

    /// How another's analysis differs, in words that follow "it has". None, if their journals fit.
    pub fn difference(&self, other: &Self) -> Option<String> {
        let fields = |header: &Self| {
            let mut fields = settings::fields(&header.options);
            fields.extend(settings::fields(&InputOptions {
                memory: None,
                ..header.input_options.clone()
            }));
            fields
        };
        let (own, others) = (fields(self), fields(other));
        // Nothing of an outdated journal is used, and its digest covered less of the input.
        let has_other_data = self.digest != other.digest && !self.is_outdated && !other.is_outdated;
        if own.get("method") != others.get("method") {
            return Some("another method".into());
        }
        let flag = own.iter().find(|&(key, value)| others.get(key) != Some(value));
        (flag.map(|(key, _)| format!("another {}", settings::flag(key))))
            .or(has_other_data.then(|| "other data".into()))
            .or((self.shards != other.shards).then(|| "another number of shards".into()))
    }
}

impl Saved {
    /// The file's content.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut header = settings::fields(&self.header);
        header.insert("formatVersion".into(), FORMAT_VERSION.into());
        header.insert("programVersion".into(), env!("CARGO_PKG_VERSION").into());
        let mut bytes = format!("{}\n", Value::from(header)).into_bytes();
        postcard::to_extend(&self.journal, &mut bytes).expect("a journal is plain data");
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
            let (line, journal) =
                content.split_at(content.iter().position(|&byte| byte == b'\n')? + 1);
            let is_whole = XxHash3_64::oneshot(content) == u64::from_le_bytes(*sum);
            Some((serde_json::from_slice::<Value>(line).ok()?, journal, is_whole))
        };
        let Some((header, journal, is_whole)) = parts() else { return Ok(None) };
        if header["formatVersion"].as_u64() > Some(FORMAT_VERSION) {
            let version = header["programVersion"].as_str().unwrap_or_default();
            return Err(Error::format(name, format!("it needs interloci {version} or later")));
        }
        let read = || {
            let is_version_1 = header["formatVersion"] == 1;
            let mut header: Header = serde_json::from_value(header).ok()?;
            header.is_outdated = is_version_1 && !header.is_as_in_version_1();
            let journal = if header.is_outdated {
                Journal::default()
            } else {
                postcard::from_bytes_exact(journal).ok()?
            };
            Some(Self { header, journal })
        };
        Ok(is_whole.then(read).flatten())
    }
}
