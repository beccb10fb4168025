//! The options of `qc` and `ld`, besides the filters.

use interloci_core::error::require;
use interloci_core::ld::Window;
use serde::{Deserialize, Serialize};

use crate::Result;

/// The options of `qc`, besides the filters.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[serde(default, rename_all = "camelCase")]
pub struct QcOptions {
    /// Remove, last of all, SNPs whose own unadjusted p is at most P
    #[cfg_attr(feature = "clap", arg(long, value_name = "P"))]
    pub marginal_p: Option<f64>,
    /// Also write the relationship matrix, to PREFIX.rel
    #[cfg_attr(feature = "clap", arg(long))]
    pub make_rel: bool,
}

/// The options of `ld`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[serde(default, rename_all = "camelCase")]
pub struct LdOptions {
    /// Take only pairs within a window of this many variants
    #[cfg_attr(feature = "clap", arg(long, value_name = "N", default_value_t = Self::default().ld_window))]
    pub ld_window: u32,
    /// And at most this many kilobases apart
    #[cfg_attr(feature = "clap", arg(long, value_name = "KB", default_value_t = Self::default().ld_window_kb))]
    pub ld_window_kb: f64,
    /// List only pairs with at least this r²
    #[cfg_attr(feature = "clap", arg(long, value_name = "R2", default_value_t = Self::default().ld_window_r2))]
    pub ld_window_r2: f64,
    /// Remove first the SNPs whose own unadjusted p is at most P
    #[cfg_attr(feature = "clap", arg(long, value_name = "P"))]
    pub marginal_p: Option<f64>,
}

impl Default for LdOptions {
    fn default() -> Self {
        Self { ld_window: 10, ld_window_kb: 1000.0, ld_window_r2: 0.2, marginal_p: None }
    }
}

impl LdOptions {
    pub(crate) fn window(&self) -> Window {
        Window {
            variants: self.ld_window as usize,
            bases: Some(libm::round(1000.0 * self.ld_window_kb) as i64),
        }
    }

    pub(super) fn validate(&self) -> Result<()> {
        require(self.ld_window >= 2, "--ld-window must be at least 2")?;
        require(self.ld_window_kb >= 0.0, "--ld-window-kb must be at least 0")?;
        require((0.0..=1.0).contains(&self.ld_window_r2), "--ld-window-r2 must be from 0 to 1")
    }
}
