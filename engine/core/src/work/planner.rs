//! A method's side of its job.

use std::any::Any;
use std::future::poll_fn;
use std::sync::{Arc, Mutex, MutexGuard};
use std::task::Poll;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::journal::{Journal, JournalEntry};
use super::reduction::Reduction;
use super::stage::StageRole;
use super::unit::OutputOf;
use super::{Stage, Task};
use crate::Result;

/// What a method expects, as it comes to its first stage of real work.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    /// The number of pairs that the method tests.
    pub pairs: Option<u64>,
    /// The most that the whole may take, as a multiple of that first stage, if it is known.
    pub at_most: Option<f64>,
}

#[derive(Default)]
pub(super) struct State {
    pub current: Option<Reduction>,
    pub estimate: Option<Estimate>,
    pub shards: u32,
    /// What an earlier job did of stages that are yet to come.
    pub ahead: Vec<JournalEntry>,
    /// The finished stages, if a journal is kept.
    pub behind: Option<Vec<JournalEntry>>,
    stages: u32,
    /// The steps that have run since the last stage with a number.
    steps: i32,
}

impl State {
    pub fn journal(&self) -> Journal {
        let others = self.behind.iter().flatten().chain(&self.ahead).cloned();
        Journal(others.chain(self.current.iter().flat_map(Reduction::entries)).collect())
    }

    /// The number of the next stage that can be saved.
    fn next_number(&mut self) -> u32 {
        self.stages += 1;
        self.stages - 1
    }

    /// The next stage's number, its role, and the part of the progress bar that it spans.
    fn next_place(&mut self, role: StageRole) -> (u32, StageRole, [f64; 2]) {
        let steps = std::mem::take(&mut self.steps);
        if role != StageRole::Step {
            return (self.next_number(), role, [0.0, 1.0]);
        }
        // Nobody knows how many steps there will be, so each takes a share of what is left.
        self.steps = steps + 1;
        (u32::MAX, role, [steps, steps + 1].map(|done| 1.0 - libm::pow(0.99, done.into())))
    }

    fn begin(&mut self, stage: Stage) {
        let (number, mut reduction) = (stage.number(), Reduction::new(stage));
        let earlier = self.ahead.extract_if(.., |entry| entry.stage == number);
        earlier.for_each(|entry| reduction.replay(entry));
        self.current = Some(reduction);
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
pub struct Planner {
    state: Arc<Mutex<State>>,
    role: StageRole,
}

impl Planner {
    /// Plans a stage with a unit for each of `costs`, and resumes with their joined output.
    pub async fn run<T: Task>(
        &self,
        label: String,
        costs: Vec<f64>,
        task: impl Fn(usize) -> T + Send + Sync + 'static,
    ) -> Result<T::Output> {
        let place = self.state().next_place(self.role);
        self.state().begin(Stage::new(place, label, costs, task));
        let finished = poll_fn(|_| self.state().take_complete().map_or(Poll::Pending, Poll::Ready));
        let joined = finished.await.into_outcome().map(|all| all as Box<dyn Any>);
        let joined = joined.and_then(|all| all.downcast::<OutputOf<T>>().ok());
        Ok(joined.map_or_else(Default::default, |all| all.0))
    }

    /// Plans a stage with a unit for each batch of `items`, which cost `cost` each.
    pub async fn run_batches<I: Clone + Send + Sync + 'static, T: Task>(
        &self,
        label: &str,
        items: Vec<I>,
        (per_unit, cost): (usize, f64),
        task: impl Fn(Vec<I>) -> T + Send + Sync + 'static,
    ) -> Result<T::Output> {
        let costs = items.chunks(per_unit).map(|batch| cost * batch.len() as f64).collect();
        let unit = move |at| task(items.chunks(per_unit).nth(at).unwrap_or_default().to_vec());
        self.run(label.into(), costs, unit).await
    }

    /// A planner for auxiliary stages, which only prepare or describe the main work.
    pub fn auxiliary(&self) -> Self {
        Self { role: StageRole::Auxiliary, ..self.clone() }
    }

    /// A planner for the many short stages of one iterative fit. Every shard runs them, and they
    /// are saved only through [`Planner::remember`].
    pub fn in_steps(&self) -> Self {
        Self { role: StageRole::Step, ..self.clone() }
    }

    /// What `work` gives, or gave an earlier job. It may run only [steps](Planner::in_steps).
    pub async fn remember<T: Serialize + DeserializeOwned>(
        &self,
        work: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        /// What a journal has here in place of the hash of a stage's plan.
        const PLAN: u64 = 0;
        let stage = self.state().next_number();
        let is_own = |entry: &&JournalEntry| (entry.stage, entry.plan) == (stage, PLAN);
        let saved = self.state().ahead.iter().find(is_own).cloned();
        let saved = saved.and_then(|entry| postcard::from_bytes_exact(&entry.outcome).ok());
        let value = if let Some(value) = saved { value } else { work.await? };
        // The entry moves under one lock, or a checkpoint that is written meanwhile would lack it.
        let mut state = self.state();
        state.ahead.retain(|entry| entry.stage != stage);
        if let Some(behind) = &mut state.behind {
            let outcome = postcard::to_vec(&value).expect("it is plain data").into();
            behind.push(JournalEntry { stage, plan: PLAN, units: vec![0], outcome });
        }
        Ok(value)
    }

    /// The number of shards that the work is shared among. It may change the plan, but no result.
    pub fn shards(&self) -> u32 {
        self.state().shards.max(1)
    }

    pub fn set_estimate(&self, estimate: Estimate) {
        self.state().estimate = Some(estimate);
    }

    pub(super) fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().expect("nothing panics under this lock")
    }
}
