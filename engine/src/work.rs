//! An analysis as a state machine over units of work.
//!
//! A [`Job`] plans a [`Stage`] of [`Unit`]s, reduces their [`Outcome`]s in order, and then plans
//! the next stage or gives its result. It never blocks and starts no thread. Who runs the units,
//! where and when, is up to a [driver](crate::drivers), and cannot change the result.
//!
//! Units and outcomes are serialisable, and the same input always plans the same units. So a
//! worker is sent a unit, a shard runs some of a stage's units, and a checkpoint is a
//! [`Journal`] of outcomes that a new job takes up.

mod job;
mod journal;
mod planner;
mod reduction;
mod saved;
mod stage;
mod unit;

pub use job::{Job, Step};
pub use journal::Journal;
pub use planner::Outlook;
pub(crate) use planner::Planner;
pub use saved::{Heading, Saved};
pub use stage::{COST_IN_A_SECOND, Stage};
pub(crate) use unit::Task;
pub use unit::{Outcome, Unit};
