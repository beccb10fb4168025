//! A method's side of its job.

use std::future::poll_fn;
use std::sync::{Arc, Mutex, MutexGuard};
use std::task::{Context, Poll};

use super::journal::{Entry, Journal};
use super::reduction::Reduction;
use super::{Stage, Task};
use crate::{Error, Result};

/// What a method expects, as it comes to its first stage of real work.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Outlook {
    /// The pairs that it tests.
    pub pairs: Option<u64>,
    /// How many times as long as that stage all of it may take, if that is known.
    pub at_most: Option<f64>,
}

#[derive(Default)]
pub(super) struct State {
    pub current: Option<Reduction>,
    pub outlook: Option<Outlook>,
    pub shards: u32,
    /// What an earlier job did of stages that are yet to come.
    pub ahead: Vec<Entry>,
    /// The finished stages, if a journal is kept.
    pub behind: Option<Vec<Entry>>,
    stages: u32,
}

impl State {
    pub fn journal(&self) -> Journal {
        let others = self.behind.iter().flatten().chain(&self.ahead).cloned();
        Journal(others.chain(self.current.iter().flat_map(Reduction::entries)).collect())
    }

    fn begin(&mut self, stage: Stage) {
        let (number, mut reduction) = (stage.number(), Reduction::new(stage));
        self.ahead
            .extract_if(.., |entry| entry.stage == number)
            .for_each(|entry| reduction.replay(entry));
        (self.current, self.stages) = (Some(reduction), number + 1);
    }

    fn take_complete(&mut self) -> Option<Reduction> {
        let complete = self.current.take_if(|reduction| reduction.is_complete())?;
        if let Some(behind) = &mut self.behind {
            behind.extend(complete.entries());
        }
        Some(complete)
    }
}

/// A method's handle on its job.
#[derive(Clone, Default)]
pub(crate) struct Planner {
    state: Arc<Mutex<State>>,
    is_aside: bool,
}

impl Planner {
    /// Plans a stage with a unit for each of `costs`, and resumes with their joined output.
    pub async fn run<T: Task>(
        &self,
        label: String,
        costs: Vec<f64>,
        task: impl Fn(usize) -> T + Send + Sync + 'static,
    ) -> Result<T::Output> {
        let number = self.state().stages;
        self.state().begin(Stage::new((number, self.is_aside), label, costs, task));
        let finished =
            |_: &mut Context| self.state().take_complete().map_or(Poll::Pending, Poll::Ready);
        match poll_fn(finished).await.into_outcome() {
            Some(joined) => T::unwrap(joined).ok_or_else(foreign),
            None => Ok(T::Output::default()),
        }
    }

    /// For stages that only prepare or describe the main work.
    pub fn aside(&self) -> Self {
        Self { is_aside: true, ..self.clone() }
    }

    /// The number of shards that the work is shared among. It may change the plan, but no result.
    pub fn shards(&self) -> u32 {
        self.state().shards.max(1)
    }

    pub fn foresee(&self, outlook: Outlook) {
        self.state().outlook = Some(outlook);
    }

    pub(super) fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().expect("nothing panics under this lock")
    }
}

pub(super) fn foreign() -> Error {
    Error::Device("an outcome does not belong to the current stage of the analysis".into())
}
