//! Statistics in `f64` through `libm`, so that every platform gives the same bits.

mod association;
mod hardy_weinberg;
mod interaction;
mod linear;
mod logistic;
mod normal;
mod patterns;
mod score;
mod table;
mod tail;
pub mod terms;
pub mod vectors;

pub use association::gains_over_singles;
pub use association::{Statistic, Test, association};
pub use hardy_weinberg::departs_from_hardy_weinberg;
pub use interaction::interaction;
pub use linear::{Column, Sums};
pub use logistic::{Logistic, Observations, Predictor, chances};
pub use normal::{normal_quantile, rank_normalise};
pub use patterns::{Pattern, Split};
pub use score::Score;
pub use table::{Cell, Table};
pub use tail::Limit;
pub use tail::{critical_value, ln_f_tail, ln_tail};
