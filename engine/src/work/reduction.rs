//! Joining a stage's outcomes.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::journal::Entry;
use super::{Outcome, Stage};

/// An outcome, and the units that it covers.
type Piece = (Vec<u32>, Outcome);

/// A stage's outcomes, joined in the order of its units wherever that matters.
pub(super) struct Reduction {
    pub stage: Arc<Stage>,
    is_done: Vec<bool>,
    joined: Option<Piece>,
    /// By their first unit, those that wait for an earlier one.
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

    /// Fails if a unit is unknown or done already, or the outcome is of another kind.
    pub fn accept(&mut self, (units, outcome): Piece) -> Option<()> {
        let first = *units.first()?;
        if !units.iter().all(|&unit| self.is_done.get(unit as usize) == Some(&false)) {
            return None;
        }
        units.iter().for_each(|&unit| self.is_done[unit as usize] = true);
        if outcome.joins_in_any_order() {
            return self.join((units, outcome));
        }
        self.early.insert(first, (units, outcome));
        while let Some(next) = self.early.remove(&(self.count() as u32)) {
            self.join(next)?;
        }
        Some(())
    }

    fn join(&mut self, (more, next): Piece) -> Option<()> {
        match &mut self.joined {
            Some((units, all)) => all.join(next).map(|()| units.extend(more))?,
            None => self.joined = Some((more, next)),
        }
        Some(())
    }

    /// Takes an entry if it is of this very plan. Leaving one out costs only time.
    pub fn replay(&mut self, entry: Entry) {
        if entry.plan == self.stage.plan()
            && let Ok(outcome) = postcard::from_bytes_exact(&entry.outcome)
        {
            self.accept((entry.units, outcome));
        }
    }

    pub fn entries(&self) -> impl Iterator<Item = Entry> {
        let pieces = self.joined.iter().chain(self.early.values());
        pieces.filter(|_| !self.stage.is_errand()).map(|(units, outcome)| Entry {
            stage: self.stage.number(),
            plan: self.stage.plan(),
            units: units.clone(),
            outcome: postcard::to_vec(outcome).expect("an outcome is plain data").into(),
        })
    }

    pub fn into_outcome(self) -> Option<Outcome> {
        self.joined.map(|(_, outcome)| outcome)
    }
}
