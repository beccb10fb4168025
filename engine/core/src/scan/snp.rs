//! A variant as a scan sees it.

use serde::{Deserialize, Serialize};

use crate::ld::Place;
use crate::model::SnpStats;
use crate::study::MISSING;

/// A variant as a scan sees it.
///
/// Its genotypes are renumbered into slots, with the commonest in slot 0. Kernels count only the
/// other slots, and get slot 0 by subtraction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Snp {
    pub variant: u32,
    /// The code in each slot. Missing calls are always slot 3.
    pub codes: [u8; 4],
    /// Samples by class and by slot.
    pub counts: [[u32; 4]; 2],
    /// Whether the counted allele is the one that the calls do not count.
    pub flipped: bool,
    pub significant_alone: bool,
    /// The level of [`Unevenness`](crate::model::Unevenness) in a logistic model.
    pub unevenness: u8,
    pub place: Option<Place>,
}

impl Snp {
    pub fn new(variant: u32, single: &SnpStats) -> Self {
        let codes = match single.genotypes() {
            [none, one, two] if one > none.max(two) => [1, 0, 2, MISSING],
            [none, _, two] if two > none => [2, 1, 0, MISSING],
            _ => [0, 1, 2, MISSING],
        };
        let counts = single.counts.map(|class| codes.map(|code| class[usize::from(code)]));
        Self {
            variant,
            codes,
            counts,
            flipped: false,
            significant_alone: false,
            unevenness: 0,
            place: None,
        }
    }

    /// The slot of the genotype that has so many copies of the counted allele.
    #[inline]
    pub(super) fn slot(&self, copies: usize) -> usize {
        // Each order of the codes is its own inverse.
        self.codes[if self.flipped { 2 - copies } else { copies }].into()
    }

    /// The samples outside slot 0, which are all that a kernel visits for this SNP.
    pub fn carriers(&self) -> u32 {
        self.counts.iter().flat_map(|class| &class[1..]).sum()
    }

    pub(super) fn has_missing_calls(&self) -> bool {
        self.counts.iter().any(|class| class[3] > 0)
    }
}
