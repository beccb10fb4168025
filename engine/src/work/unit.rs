//! The kinds of work, and what each gives.

use serde::{Deserialize, Serialize};

use crate::learn::fit::{Fit, Fits};
use crate::model::census::{Census, Single};
use crate::model::checks::{Checked, Checks};
use crate::model::kinship::{Kin, Product, Rows, Summed};
use crate::model::relatives::KinSearch;
use crate::model::response::Model;
use crate::model::slab::Lanes;
use crate::model::weights::Unevenness;
use crate::power::replicate::{Replicate, Trial};
use crate::qc::linkage::{LdPair, LdScan};
use crate::scan::details::{Detail, Details};
use crate::scan::links::LinkScan;
use crate::scan::permutations::{Permutations, Term};
use crate::scan::scoring::PairScan;
use crate::scan::tally::Tally;
use crate::study::GenotypeSource;

/// A piece of work that needs nothing but the calls of the variants that it names.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Unit(UnitKind);

/// What a unit gave.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Outcome(OutcomeKind);

impl Unit {
    /// Whether sending the unit's calls to a worker would take longer than running it.
    pub fn is_light(&self) -> bool {
        Census::of(self).is_some_and(|census| matches!(census.response.model, Model::Table))
            || matches!(Rows::of(self), Some(Rows::MatrixProduct { .. }))
    }
}

impl Outcome {
    /// Whether it comes to the same whatever the order in which its like are joined.
    pub(super) fn joins_in_any_order(&self) -> bool {
        matches!(self.0, OutcomeKind::PairScan(_))
    }
}

/// A kind of unit, as a method sees it.
pub(crate) trait Task {
    type Output: Default;

    fn into_unit(self) -> Unit;
    fn of(unit: &Unit) -> Option<&Self>;
    fn wrap(output: Self::Output) -> Outcome;
    fn unwrap(outcome: Outcome) -> Option<Self::Output>;
}

/// Each line names a task with `variants` and `run`, its output, and how outputs are joined.
macro_rules! tasks {
    ($($task:ident -> $output:ty, joined by $join:ident;)*) => {
        #[derive(Clone, Debug, Serialize, Deserialize)]
        enum UnitKind { $($task($task)),* }

        #[derive(Clone, Debug, Serialize, Deserialize)]
        enum OutcomeKind { $($task($output)),* }

        impl Unit {
            /// The variants whose calls the unit needs, in ascending order.
            pub fn variants(&self) -> Vec<u32> {
                match &self.0 { $(UnitKind::$task(task) => task.variants()),* }
            }

            /// Does the work, on the calling thread.
            pub fn run(&self, source: &dyn GenotypeSource) -> Outcome {
                match &self.0 { $(UnitKind::$task(task) => $task::wrap(task.run(source))),* }
            }
        }

        impl Outcome {
            /// Joins the outcome of the next unit to this one, if they are of one kind.
            pub(super) fn join(&mut self, next: Self) -> Option<()> {
                match (&mut self.0, next.0) {
                    $((OutcomeKind::$task(all), OutcomeKind::$task(next)) => all.$join(next),)*
                    _ => return None,
                }
                Some(())
            }
        }

        $(impl Task for $task {
            type Output = $output;

            fn into_unit(self) -> Unit {
                Unit(UnitKind::$task(self))
            }

            fn of(unit: &Unit) -> Option<&Self> {
                if let UnitKind::$task(task) = &unit.0 { Some(task) } else { None }
            }

            fn wrap(output: $output) -> Outcome {
                Outcome(OutcomeKind::$task(output))
            }

            fn unwrap(outcome: Outcome) -> Option<$output> {
                if let OutcomeKind::$task(output) = outcome.0 { Some(output) } else { None }
            }
        })*
    };
}

// Checkpoints and shards hold these outputs: a change to one needs a new format version.
tasks! {
    Census -> Vec<Single>, joined by extend;
    PairScan -> Tally, joined by merge;
    LinkScan -> Vec<[u32; 2]>, joined by extend;
    Permutations -> Vec<Term>, joined by extend;
    Details -> Vec<Detail>, joined by extend;
    Fit -> Fits, joined by join;
    LdScan -> Vec<LdPair>, joined by extend;
    Replicate -> Vec<Result<Vec<Trial>, String>>, joined by extend;
    Product -> Summed, joined by add;
    Rows -> Vec<Lanes>, joined by extend;
    Unevenness -> Vec<u8>, joined by extend;
    Checks -> Vec<Checked>, joined by extend;
    KinSearch -> Vec<Kin>, joined by extend;
}
