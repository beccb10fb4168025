//! What a job has done so far, in a form that another job can take up.

use std::cmp::Reverse;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// The outcomes that a job has been given, by stage.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Journal(pub(super) Vec<JournalEntry>);

/// The joined outcome of some of a stage's units.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct JournalEntry {
    /// The stage's number in its job.
    pub stage: u32,
    /// The hash of the stage's [plan](super::Stage::plan).
    pub plan: u64,
    pub units: Vec<u32>,
    /// The outcome in postcard's encoding.
    pub outcome: Arc<[u8]>,
}

impl Journal {
    /// The number of units whose outcomes the journal has.
    pub fn units(&self) -> usize {
        self.0.iter().map(|entry| entry.units.len()).sum()
    }

    /// Adds what another job of the same analysis did. What both did counts once.
    pub fn extend(&mut self, other: Self) {
        let key = |JournalEntry { stage, plan, units, .. }: &JournalEntry| {
            (*stage, *plan, Reverse(units.len()), units.first().copied())
        };
        self.0.extend(other.0);
        self.0.sort_by_key(key);
        self.0.dedup_by(|one, other| key(one) == key(other) && one.units == other.units);
    }
}
