//! Options that change how an analysis runs, and never its result.

use interloci_core::error::require;
use serde::{Deserialize, Serialize};

use crate::Result;

/// Where pairs are counted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[serde(rename_all = "lowercase")]
pub enum Backend {
    /// A hardware GPU if the job is large enough to gain from it, or else the CPU
    #[default]
    Auto,
    /// The CPU
    Cpu,
    /// Any GPU adapter, even a software one
    Gpu,
}

/// How to run. Nothing here changes a result.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[serde(default)]
pub struct RunOptions {
    /// Where pairs are counted
    #[cfg_attr(feature = "clap", arg(long, value_enum, default_value_t))]
    pub backend: Backend,
    /// Use only these GPUs, by the numbers that `interloci devices` shows, parted by commas
    #[cfg_attr(feature = "clap", arg(long, value_name = "NUMBERS", value_delimiter = ','))]
    pub gpus: Vec<u32>,
    /// The number of CPU threads. By default, one for each core
    #[cfg_attr(feature = "clap", arg(long, value_name = "N"))]
    pub threads: Option<u32>,
}

impl RunOptions {
    /// Checks every option's range.
    ///
    /// # Errors
    /// [`Error::Usage`](crate::Error::Usage), naming the option.
    pub fn validate(&self) -> Result<()> {
        let threads = self.threads.is_none_or(|threads| (1..=1024).contains(&threads));
        require(
            self.gpus.is_empty() || self.backend != Backend::Cpu,
            "--gpus cannot go with --backend cpu",
        )?;
        require(threads, "--threads must be from 1 to 1024")
    }
}
