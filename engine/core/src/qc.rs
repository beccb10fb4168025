//! Quality control: a study in, and the study that is analysed out.
//!
//! The filters run on rayon's threads, and give the same result on any number of them.

mod background;
mod components;
mod counts;
mod eigen;
mod filtering;
mod genes;
mod in_memory;
mod lists;
mod marginal;
mod pipeline;
mod pruning;
mod record;
mod relatedness;
mod relationship;
mod sex;
mod source;
mod standardised;

pub use filtering::OnProgress;
pub use in_memory::{Filters, Pruning};
pub use marginal::MarginalFilter;
pub use pipeline::{Needs, prepare};
pub use record::{FilterStep, FilteredStudy, Preparation, RelationshipMatrix};
pub use source::{IsWanted, SampleList, StudySource};
