//! Running a unit that came as bytes, as a Web Worker does.

use interloci_core::ld::LdScan;
use interloci_core::learn::Fit;
use interloci_core::model::{Checks, KinSearch, KinshipRows, Product, SingleSnpScan, Unevenness};
use interloci_core::scan::{Details, LinkScan, PairScan, Permutations};
use interloci_core::study::GenotypeSource;
use interloci_core::work::{Task, run_task};

use crate::power::replicate::Replicate;
use crate::{Error, Result};

/// Runs a unit from its [bytes](crate::work::Unit::to_bytes), and gives those of its outcome.
///
/// # Errors
/// If the bytes are not those of a unit.
pub fn run_unit(bytes: &[u8], source: &dyn GenotypeSource) -> Result<Vec<u8>> {
    macro_rules! run_one_of {
        ($($task:ident),*) => {
            match bytes.split_first() {
                $(Some((&$task::KIND, task)) => run_task::<$task>(task, source),)*
                _ => None,
            }
        };
    }
    let outcome = run_one_of!(
        SingleSnpScan,
        PairScan,
        LinkScan,
        Permutations,
        Details,
        Fit,
        LdScan,
        Replicate,
        Product,
        KinshipRows,
        Unevenness,
        Checks,
        KinSearch
    );
    outcome.ok_or_else(|| Error::Device("a unit of work is damaged".into()))
}
