//! The state machine.
//!
//! A method is written as an `async fn` that awaits [`Planner::run`] for each stage, so that it
//! reads from top to bottom and the compiler makes its states. No executor is involved: the job
//! resumes the method when a stage's last outcome has been reduced.

use std::collections::BTreeMap;
use std::future::poll_fn;
use std::pin::Pin;
use std::sync::{Arc, Mutex, MutexGuard};
use std::task::{Context, Poll, Waker};

use super::{Outcome, Stage, Task};
use crate::study::Genotypes;
use crate::{Error, Result};

/// An analysis under way, which ends in a `T`.
pub struct Job<T> {
    method: Pin<Box<dyn Future<Output = Result<T>> + Send>>,
    planner: Planner,
    genotypes: Arc<Genotypes>,
}

/// What a job wants next.
pub enum Step<T> {
    /// The outcome of each of these units, through [`Job::deliver`].
    Run(Arc<Stage>),
    /// Nothing: this is the result, and the job is spent.
    Done(T),
}

impl<T> Job<T> {
    pub(crate) fn new<F>(genotypes: Arc<Genotypes>, method: impl FnOnce(Planner) -> F) -> Self
    where
        F: Future<Output = Result<T>> + Send + 'static,
    {
        let planner = Planner::default();
        Self { method: Box::pin(method(planner.clone())), planner, genotypes }
    }

    /// The calls that the job's units refer to.
    pub fn genotypes(&self) -> &Arc<Genotypes> {
        &self.genotypes
    }

    /// Moves on if the current stage is complete, and says what is wanted now.
    ///
    /// # Errors
    /// If the study turns out to be one that the method cannot analyse.
    pub fn step(&mut self) -> Result<Step<T>> {
        match self.method.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            Poll::Ready(result) => result.map(Step::Done),
            Poll::Pending => {
                let current = self.planner.current();
                Ok(Step::Run(
                    current.as_ref().expect("a method waits only for stages").stage.clone(),
                ))
            }
        }
    }

    /// Runs every unit on this thread, as for a job within a unit of another.
    pub(crate) fn finish(mut self) -> Result<T> {
        loop {
            match self.step()? {
                Step::Done(result) => return Ok(result),
                Step::Run(stage) => (0..stage.costs().len())
                    .try_for_each(|at| self.deliver(at, stage.unit(at).run(&*self.genotypes)))?,
            }
        }
    }

    /// Takes the outcome of the current stage's `index`-th unit. Any order will do.
    ///
    /// # Errors
    /// If the stage has no such unit, has its outcome already, or is of another kind.
    pub fn deliver(&mut self, index: usize, outcome: Outcome) -> Result<()> {
        let mut current = self.planner.current();
        current.as_mut().and_then(|reduction| reduction.accept(index, outcome)).ok_or_else(foreign)
    }
}

fn foreign() -> Error {
    Error::Device("an outcome does not belong to the current stage of the analysis".into())
}

/// A stage's outcomes, joined in the order of its units.
struct Reduction {
    stage: Arc<Stage>,
    joined: Option<Outcome>,
    /// How many units `joined` covers.
    count: usize,
    early: BTreeMap<usize, Outcome>,
}

impl Reduction {
    fn accept(&mut self, index: usize, outcome: Outcome) -> Option<()> {
        if !(self.count..self.stage.costs().len()).contains(&index)
            || self.early.contains_key(&index)
        {
            return None;
        }
        self.early.insert(index, outcome);
        while let Some(next) = self.early.remove(&self.count) {
            match &mut self.joined {
                Some(joined) => joined.join(next)?,
                None => self.joined = Some(next),
            }
            self.count += 1;
        }
        Some(())
    }
}

/// A method's handle on its job.
#[derive(Clone, Default)]
pub(crate) struct Planner(Arc<Mutex<Option<Reduction>>>);

impl Planner {
    /// Plans a stage with a unit for each of `costs`, and resumes with their joined output.
    pub async fn run<T: Task>(
        &self,
        label: String,
        costs: Vec<f64>,
        task: impl Fn(usize) -> T + Send + Sync + 'static,
    ) -> Result<T::Output> {
        let units = costs.len();
        let stage = Arc::new(Stage::new(label, costs, task));
        *self.current() = Some(Reduction { stage, joined: None, count: 0, early: BTreeMap::new() });
        let finished = |_: &mut Context| {
            let complete = self.current().take_if(|reduction| reduction.count == units);
            complete.map_or(Poll::Pending, |reduction| Poll::Ready(reduction.joined))
        };
        match poll_fn(finished).await {
            Some(joined) => T::unwrap(joined).ok_or_else(foreign),
            None => Ok(T::Output::default()),
        }
    }

    fn current(&self) -> MutexGuard<'_, Option<Reduction>> {
        self.0.lock().expect("only the job's own thread takes this lock")
    }
}
