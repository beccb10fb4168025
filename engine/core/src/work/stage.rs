//! Units that can run in any order.

use std::any::{Any, TypeId};
use std::sync::Arc;

use twox_hash::XxHash3_64;

use super::unit::{AnyOutput, AnyTask, Outcome, OutputOf, Task, Unit};

/// The cost that a core gets through in a second, give or take a factor of three.
pub const COST_IN_A_SECOND: f64 = 1e11;
/// An auxiliary stage is not saved if it costs less than this.
const MAX_UNSAVED_COST: f64 = 10.0 * COST_IN_A_SECOND;

/// What a stage is to its job.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum StageRole {
    #[default]
    Main,
    /// A stage that prepares or describes the main work.
    Auxiliary,
    /// One of the many short steps of a fit.
    Step,
}

/// A list of independent units, which are made when they are asked for.
pub struct Stage {
    number: u32,
    label: String,
    costs: Vec<f64>,
    /// A hash that tells whether another version of the program cut the stage into the same units.
    pub(super) plan: u64,
    is_unsaved: bool,
    span: [f64; 2],
    task: Box<dyn Fn(usize) -> Arc<dyn AnyTask> + Send + Sync>,
    output_type: TypeId,
    pub(super) read_output: fn(&[u8]) -> Option<Box<dyn AnyOutput>>,
}

impl Stage {
    pub(super) fn new<T: Task>(
        (number, role, span): (u32, StageRole, [f64; 2]),
        label: String,
        costs: Vec<f64>,
        task: impl Fn(usize) -> T + Send + Sync + 'static,
    ) -> Self {
        Self {
            number,
            label,
            plan: XxHash3_64::oneshot(bytemuck::cast_slice(&costs)),
            is_unsaved: role == StageRole::Step
                || (role == StageRole::Auxiliary && costs.iter().sum::<f64>() < MAX_UNSAVED_COST),
            span,
            costs,
            task: Box::new(move |index| Arc::new(task(index))),
            output_type: TypeId::of::<OutputOf<T>>(),
            read_output: OutputOf::<T>::read,
        }
    }

    /// The stage's place in its job, from 0. The steps of a fit are not counted.
    pub fn number(&self) -> u32 {
        self.number
    }

    /// What the stage does, in a few words for a progress bar.
    pub fn label(&self) -> &str {
        &self.label
    }

    /// How far the work that its label names has come, when this `share` of the stage is done.
    #[doc(hidden)]
    pub fn progress(&self, share: f64) -> f64 {
        self.span[0] + share * (self.span[1] - self.span[0])
    }

    /// The rough cost of each unit, in samples visited for a pair. See [`COST_IN_A_SECOND`].
    pub fn costs(&self) -> &[f64] {
        &self.costs
    }

    /// Whether the stage is short and beside the main work, and so is redone, not saved or shared.
    pub fn is_unsaved(&self) -> bool {
        self.is_unsaved
    }

    /// The unit that has the `index`-th of the [`costs`](Self::costs).
    pub fn unit(&self, index: usize) -> Unit {
        Unit { task: (self.task)(index), id: (self.plan, index) }
    }

    /// Whether `outcome` came from the unit with this index.
    pub(super) fn expects(&self, index: usize, outcome: &Outcome) -> bool {
        outcome.id == (self.plan, index)
            && (&*outcome.output as &dyn Any).type_id() == self.output_type
    }
}
