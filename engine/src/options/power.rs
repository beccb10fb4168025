//! What can be asked of a power study.

use interloci_core::error::require;
use interloci_core::options::one_or_many;
#[cfg(feature = "clap")]
use interloci_core::options::settings::Usually as _;
use interloci_core::simulate::Simulation;
use serde::{Deserialize, Serialize};

use super::Rules;
use crate::Result;
use crate::options::defaults;

/// The options of `power`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[serde(default, rename_all = "camelCase")]
pub struct PowerOptions {
    /// A TOML file of scenarios, or the name of a paper's table, such as 2lomb-table2
    #[cfg_attr(feature = "clap", arg(long, value_name = "FILE|NAME"))]
    pub scenarios: Option<String>,
    /// The study to simulate, but for what a scenario or --vary changes.
    #[cfg_attr(feature = "clap", command(flatten))]
    #[serde(flatten)]
    pub simulation: Simulation,
    /// Try each value of an option of the simulation, as in samples=800,1600. May be repeated
    #[cfg_attr(feature = "clap", arg(long, value_name = "OPTION=VALUES"))]
    pub vary: Vec<String>,
    /// The methods, parted by commas: commands, the tests of scan, or single. Their options follow
    /// colons, as in 2lomb:rounds=1 [default: 2lomb, or interaction for a quantitative trait]
    #[cfg_attr(
        feature = "clap",
        arg(long, alias = "method", value_name = "NAMES", value_delimiter = ',')
    )]
    #[cfg_attr(feature = "typescript", tsify(type = "string | string[]"))]
    #[serde(deserialize_with = "one_or_many")]
    pub methods: Vec<String>,
    /// The rules of the methods that name none
    #[cfg_attr(feature = "clap", arg(long, value_enum))]
    pub rules: Option<Rules>,
    /// The significance level of the methods that name none
    #[cfg_attr(feature = "clap", arg(long, value_name = "P"))]
    pub alpha: Option<f64>,
    /// The studies of each scenario
    #[cfg_attr(feature = "clap", arg(long, value_name = "N", usually = defaults::REPLICATES))]
    pub replicates: Option<u32>,
    /// Find the number of samples that gives this power to find all causes
    #[cfg_attr(feature = "clap", arg(long, value_name = "POWER"))]
    pub target_power: Option<f64>,
    /// Also give the power at a true error rate of alpha, found from N studies without a cause
    #[cfg_attr(feature = "clap", arg(long, value_name = "N"))]
    pub calibrate: Option<u32>,
    /// Count a SNP as a causal one if their r² is above this
    #[cfg_attr(feature = "clap", arg(long, value_name = "R2"))]
    pub proxy_r2: Option<f64>,
    /// The seed of all random numbers
    #[cfg_attr(feature = "clap", arg(long, value_name = "N", default_value_t = Self::default().seed))]
    pub seed: u64,
}

impl Default for PowerOptions {
    fn default() -> Self {
        Self {
            scenarios: None,
            simulation: Simulation::default(),
            vary: Vec::new(),
            methods: Vec::new(),
            rules: None,
            alpha: None,
            replicates: None,
            target_power: None,
            calibrate: None,
            proxy_r2: None,
            seed: defaults::SEED,
        }
    }
}

impl PowerOptions {
    pub(crate) fn replicates(&self) -> u32 {
        self.replicates.unwrap_or(defaults::REPLICATES)
    }

    pub(crate) fn validate(&self) -> Result<()> {
        let is_share = |share: Option<f64>| share.is_none_or(|share| share > 0.0 && share < 1.0);
        require(
            (1..=1_000_000).contains(&self.replicates()),
            "--replicates must be from 1 to 1000000",
        )?;
        require(
            self.calibrate.is_none_or(|count| (20..=1_000_000).contains(&count)),
            "--calibrate must be from 20 to 1000000",
        )?;
        require(is_share(self.target_power), "--target-power must lie between 0 and 1")?;
        require(is_share(self.proxy_r2), "--proxy-r2 must lie between 0 and 1")
    }
}
