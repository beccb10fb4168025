//! An analysis as a state machine over units of work.
//!
//! A [`Job`] plans a [`Stage`] of [`Unit`]s, reduces their [`Outcome`]s in order, and then plans
//! the next stage or gives its result. It never blocks and starts no thread. Who runs the units,
//! where and when, is up to a driver, and cannot change the result.
//!
//! Units and outcomes can be sent as bytes, and the same input always plans the same units. So a
//! worker is sent a unit, a shard runs some of a stage's units, and a checkpoint is a
//! [`Journal`] of outcomes that a new job takes up.

mod job;
mod journal;
mod planner;
mod reduction;
mod stage;
mod unit;

pub use job::{Job, MethodFuture, Step};
pub use journal::Journal;
pub use planner::{Estimate, Planner};
pub use stage::{COST_IN_A_SECOND, Stage};
pub use unit::{Merge, Outcome, Task, Unit, run_task};
