//! The state machine that runs an analysis.
//!
//! A method is written as an `async fn` that awaits [`Planner::run`] for each stage, so that it
//! reads from top to bottom and the compiler makes its states. No executor is involved: the job
//! resumes the method when a stage's last outcome has been reduced.

use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, Waker};

use super::reduction::Reduction;
use super::unit::foreign;
use super::{Estimate, Journal, Outcome, Planner, Stage};
use crate::study::Genotypes;
use crate::{Error, Result};

/// An analysis under way, which ends in a `T`.
pub struct Job<T> {
    method: Option<MethodFuture<T>>,
    planner: Planner,
    genotypes: Arc<Genotypes>,
}

/// A method, as the future that its job resumes after each stage.
pub type MethodFuture<T> = Pin<Box<dyn Future<Output = Result<T>> + Send>>;

/// What a job wants next.
pub enum Step<T> {
    /// A stage, whose [wanted](Job::wanted) units each need an outcome through [`Job::deliver`].
    Run(Arc<Stage>),
    /// The result, after which the job is spent.
    Done(T),
}

impl<T> Job<T> {
    #[doc(hidden)]
    pub fn new(genotypes: Arc<Genotypes>, method: impl FnOnce(Planner) -> MethodFuture<T>) -> Self {
        let planner = Planner::default();
        Self { method: Some(method(planner.clone())), planner, genotypes }
    }

    /// The calls that the job's units refer to.
    pub fn genotypes(&self) -> &Arc<Genotypes> {
        &self.genotypes
    }

    /// Moves on if the current stage is complete, and says what is wanted now.
    ///
    /// # Errors
    /// If the study turns out to be one that the method cannot analyse, or the job has ended.
    pub fn step(&mut self) -> Result<Step<T>> {
        let mut method = self.method.take().ok_or(Error::Usage("the job has ended".into()))?;
        match method.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            Poll::Ready(result) => result.map(Step::Done),
            Poll::Pending => {
                self.method = Some(method);
                let stage = self.planner.state().current.as_ref().map(|all| all.stage.clone());
                Ok(Step::Run(stage.expect("a method waits only for stages")))
            }
        }
    }

    /// Runs every unit on this thread, as for a job within a unit of another.
    #[doc(hidden)]
    pub fn finish(mut self) -> Result<T> {
        loop {
            match self.step()? {
                Step::Done(result) => return Ok(result),
                Step::Run(stage) => (0..stage.costs().len())
                    .try_for_each(|at| self.deliver(at, stage.unit(at).run(&*self.genotypes)))?,
            }
        }
    }

    /// The current stage's units that have no outcome yet, in ascending order.
    pub fn wanted(&self) -> Vec<usize> {
        self.planner.state().current.as_ref().map(Reduction::wanted).unwrap_or_default()
    }

    /// Takes the outcome of the current stage's `index`-th unit. Any order will do.
    ///
    /// # Errors
    /// If the outcome is not that unit's, or the unit has its outcome already. The job is then as it was.
    pub fn deliver(&mut self, index: usize, outcome: Outcome) -> Result<()> {
        let mut state = self.planner.state();
        let current = state.current.as_mut().filter(|all| all.stage.expects(index, &outcome));
        let is_taken = current.is_some_and(|all| all.accept((vec![index as u32], outcome.output)));
        is_taken.ok_or_else(foreign)
    }

    /// The method's estimate of its work, once it has made one.
    pub fn estimate(&self) -> Option<Estimate> {
        self.planner.state().estimate
    }

    /// Plans for so many shards, takes up what `earlier` jobs of the same analysis and shards did,
    /// and keeps a journal. Call it before the first step. The returned function gives the journal
    /// on any thread, at any time.
    pub fn resume(
        &mut self,
        shards: u32,
        earlier: Journal,
    ) -> impl Fn() -> Journal + Send + Sync + use<T> {
        let planner = self.planner.clone();
        let state = &mut *self.planner.state();
        (state.shards, state.ahead, state.behind) = (shards, earlier.0, Some(Vec::new()));
        move || planner.state().journal()
    }
}
