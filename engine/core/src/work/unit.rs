//! Units of work, and what each gives. The job machinery sees them only through these types.

use std::any::Any;
use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::study::GenotypeSource;
use crate::{Error, Result};

/// A kind of work that needs nothing but the calls of the variants that it names.
pub trait Task: Serialize + DeserializeOwned + Send + Sync + 'static {
    /// The number that marks this kind in checkpoints and shards. It must never change, and a
    /// change to `Output` needs a new format version.
    const KIND: u8;
    type Output: Merge;

    /// The variants whose calls the task needs, in ascending order.
    fn variants(&self) -> Vec<u32>;

    fn run(&self, source: &dyn GenotypeSource) -> Self::Output;

    /// Whether sending the task to a worker would take longer than running it.
    fn is_light(&self) -> bool {
        false
    }
}

/// An output that takes in those of the units after it.
pub trait Merge: Default + Serialize + DeserializeOwned + Send + 'static {
    /// Whether the order of joining makes no difference, so that no output need wait for another.
    const IN_ANY_ORDER: bool = false;

    fn merge(&mut self, next: Self);
}

impl<T: Serialize + DeserializeOwned + Send + 'static> Merge for Vec<T> {
    fn merge(&mut self, next: Self) {
        self.extend(next);
    }
}

/// A piece of work of any kind.
#[derive(Clone)]
pub struct Unit {
    pub(super) task: Arc<dyn AnyTask>,
    pub(super) id: UnitId,
}

/// What a unit gave.
pub struct Outcome {
    pub(super) output: Box<dyn AnyOutput>,
    pub(super) id: UnitId,
}

/// The plan of a unit's stage, and the unit's index in that stage.
pub(super) type UnitId = (u64, usize);

pub(super) trait AnyTask: Any + Send + Sync {
    fn variants(&self) -> Vec<u32>;
    fn is_light(&self) -> bool;
    fn run(&self, source: &dyn GenotypeSource) -> Box<dyn AnyOutput>;
    fn to_bytes(&self) -> Vec<u8>;
    fn read_output(&self, bytes: &[u8]) -> Option<Box<dyn AnyOutput>>;
}

pub(super) trait AnyOutput: Any + Send {
    fn joins_in_any_order(&self) -> bool;
    fn merge(&mut self, next: Box<dyn Any>);
    fn to_bytes(&self) -> Vec<u8>;
}

pub(super) struct OutputOf<T: Task>(pub T::Output);

impl<T: Task> OutputOf<T> {
    /// Reads what `to_bytes` wrote, unless it is damaged or of another kind.
    pub fn read(bytes: &[u8]) -> Option<Box<dyn AnyOutput>> {
        let output = postcard::from_bytes_exact(bytes.strip_prefix(&[T::KIND])?).ok()?;
        Some(Box::new(Self(output)))
    }
}

fn with_kind(kind: u8, value: &impl Serialize) -> Vec<u8> {
    postcard::to_vec(&(kind, value)).expect("tasks and their outputs are plain data")
}

impl<T: Task> AnyTask for T {
    fn variants(&self) -> Vec<u32> {
        Task::variants(self)
    }

    fn is_light(&self) -> bool {
        Task::is_light(self)
    }

    fn run(&self, source: &dyn GenotypeSource) -> Box<dyn AnyOutput> {
        Box::new(OutputOf::<T>(Task::run(self, source)))
    }

    fn to_bytes(&self) -> Vec<u8> {
        with_kind(T::KIND, self)
    }

    fn read_output(&self, bytes: &[u8]) -> Option<Box<dyn AnyOutput>> {
        OutputOf::<T>::read(bytes)
    }
}

impl<T: Task> AnyOutput for OutputOf<T> {
    fn joins_in_any_order(&self) -> bool {
        T::Output::IN_ANY_ORDER
    }

    fn merge(&mut self, next: Box<dyn Any>) {
        self.0.merge(next.downcast::<Self>().expect("a stage checks each outcome's kind").0);
    }

    fn to_bytes(&self) -> Vec<u8> {
        with_kind(T::KIND, &self.0)
    }
}

impl Unit {
    /// The variants whose calls the unit needs, in ascending order.
    pub fn variants(&self) -> Vec<u32> {
        self.task.variants()
    }

    /// Whether sending the unit to a worker would take longer than running it.
    pub fn is_light(&self) -> bool {
        self.task.is_light()
    }

    /// Does the work, on the calling thread.
    pub fn run(&self, source: &dyn GenotypeSource) -> Outcome {
        Outcome { output: self.task.run(source), id: self.id }
    }

    /// The unit as bytes, which `work::run_unit` can run in another process.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.task.to_bytes()
    }

    /// The outcome in the bytes that `work::run_unit` gave for this unit.
    ///
    /// # Errors
    /// If the bytes are damaged, or are of another kind of unit.
    pub fn read_outcome(&self, bytes: &[u8]) -> Result<Outcome> {
        let output = self.task.read_output(bytes).ok_or_else(foreign)?;
        Ok(Outcome { output, id: self.id })
    }

    #[doc(hidden)]
    pub fn task<T: Task>(&self) -> Option<&T> {
        (&*self.task as &dyn Any).downcast_ref()
    }

    #[doc(hidden)]
    pub fn outcome<T: Task>(&self, output: T::Output) -> Outcome {
        Outcome { output: Box::new(OutputOf::<T>(output)), id: self.id }
    }
}

/// Runs the task in the bytes of a unit, after its kind, and gives the bytes of its output.
#[inline(never)]
pub fn run_task<T: Task>(bytes: &[u8], source: &dyn GenotypeSource) -> Option<Vec<u8>> {
    let task: T = postcard::from_bytes_exact(bytes).ok()?;
    Some(with_kind(T::KIND, &Task::run(&task, source)))
}

pub(super) fn foreign() -> Error {
    Error::Device("an outcome does not belong to the current stage of the analysis".into())
}
