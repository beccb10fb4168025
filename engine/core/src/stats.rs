//! Statistics in `f64` through `libm`, so that every platform gives the same bits.

mod association;
mod hardy_weinberg;
mod interaction;
mod linear;
mod logistic;
mod normal;
mod patterns;
mod quantities;
mod score;
mod table;
mod tail;
pub mod terms;
pub mod vectors;

pub use association::{Statistic, Test, association, gains_over_singles};
pub use hardy_weinberg::departs_from_hardy_weinberg;
pub use interaction::interaction;
pub use linear::{Summand, Sums};
pub use logistic::{Logistic, Observations, Predictor, chances};
pub use normal::{normal_quantile, rank_normalise};
pub use patterns::{Pattern, Split};
pub use quantities::{Effect, LnP};
pub use score::Score;
pub use table::{Cell, Table};
pub use tail::{Limit, critical_value, ln_f_tail, ln_tail};
