//! Joining a stage's outcomes.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Stage;
use super::journal::JournalEntry;
use super::unit::AnyOutput;
use crate::study::distinct;

/// An outcome, and the units that it covers.
type Piece = (Vec<u32>, Box<dyn AnyOutput>);

/// A stage's outcomes, joined in the order of its units wherever that matters.
pub(super) struct Reduction {
    pub stage: Arc<Stage>,
    is_done: Vec<bool>,
    joined: Option<Piece>,
    /// The pieces that wait for an earlier one, by their first unit.
    early: BTreeMap<u32, Piece>,
}

impl Reduction {
    pub fn new(stage: Stage) -> Self {
        let is_done = vec![false; stage.costs().len()];
        Self { stage: stage.into(), is_done, joined: None, early: BTreeMap::new() }
    }

    fn count(&self) -> usize {
        self.joined.as_ref().map_or(0, |(units, _)| units.len())
    }

    pub fn is_complete(&self) -> bool {
        self.count() == self.is_done.len()
    }

    pub fn wanted(&self) -> Vec<usize> {
        (0..self.is_done.len()).filter(|&unit| !self.is_done[unit]).collect()
    }

    /// Takes a piece, unless a unit of it is unknown, repeated or done already, or it could never be
    /// joined in order. A piece that is refused changes nothing.
    pub fn accept(&mut self, (units, output): Piece) -> bool {
        let is_wanted = |&unit: &u32| self.is_done.get(unit as usize) == Some(&false);
        let can_join = match output.joins_in_any_order() {
            true => distinct(units.iter().copied()).len() == units.len(),
            false => units.is_sorted_by(|&a, &b| b.checked_sub(a) == Some(1)),
        };
        if units.is_empty() || !can_join || !units.iter().all(is_wanted) {
            return false;
        }
        units.iter().for_each(|&unit| self.is_done[unit as usize] = true);
        let turn = if output.joins_in_any_order() { self.count() as u32 } else { units[0] };
        self.early.insert(turn, (units, output));
        while let Some((more, next)) = self.early.remove(&(self.count() as u32)) {
            match &mut self.joined {
                Some((units, all)) => {
                    all.merge(next);
                    units.extend(more);
                }
                None => self.joined = Some((more, next)),
            }
        }
        true
    }

    /// Takes an entry if it is of this very plan. Leaving one out costs only time.
    pub fn replay(&mut self, entry: JournalEntry) {
        if entry.plan == self.stage.plan
            && let Some(outcome) = (self.stage.read_output)(&entry.outcome)
        {
            self.accept((entry.units, outcome));
        }
    }

    pub fn entries(&self) -> impl Iterator<Item = JournalEntry> {
        let pieces = self.joined.iter().chain(self.early.values());
        pieces.filter(|_| !self.stage.is_unsaved()).map(|(units, outcome)| JournalEntry {
            stage: self.stage.number(),
            plan: self.stage.plan,
            units: units.clone(),
            outcome: outcome.to_bytes().into(),
        })
    }

    pub fn into_outcome(self) -> Option<Box<dyn AnyOutput>> {
        self.joined.map(|(_, outcome)| outcome)
    }
}
