//! Which samples take part in an analysis, and in which class.

use fearless_simd::{Level, dispatch};
use serde::{Deserialize, Serialize};

use super::pair_counts::overlaps;
use super::{Calls, mask};
use crate::stats::Table;

/// A sample's class. Arrays over classes hold controls first, in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// Unaffected.
    Control,
    /// Affected.
    Case,
}

/// The controls and the cases, as one bit mask each over the study's samples. With a
/// quantitative trait, all samples are controls.
///
/// Leaving samples out only changes these masks, so genotypes are never copied or reordered.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cohort {
    masks: [Vec<u64>; 2],
}

impl Cohort {
    pub(crate) fn new(statuses: &[Option<Status>]) -> Self {
        let mut masks = [(); 2].map(|()| vec![0; statuses.len().div_ceil(64)]);
        for (sample, status) in statuses.iter().enumerate() {
            if let Some(status) = status {
                masks[*status as usize][sample / 64] |= 1 << (sample % 64);
            }
        }
        Self { masks }
    }

    /// The number of controls and of cases.
    pub fn sizes(&self) -> [u32; 2] {
        self.masks.each_ref().map(|mask| mask::size(mask))
    }

    /// The number of samples that take part.
    pub fn size(&self) -> u32 {
        self.sizes().iter().sum()
    }

    /// A sample's class, if it takes part.
    pub fn status(&self, sample: usize) -> Option<Status> {
        let is_in = |&status: &Status| mask::has(self.mask(status as usize), sample);
        [Status::Control, Status::Case].into_iter().find(is_in)
    }

    /// 1 for a case, and 0 for any other sample.
    #[inline]
    pub(crate) fn class(&self, sample: usize) -> u32 {
        mask::has(self.mask(1), sample).into()
    }

    /// A column of zeros, with one for every bit of a mask.
    pub(crate) fn zeros(&self) -> Vec<f64> {
        vec![0.0; 64 * self.words()]
    }

    /// The samples that take part, in ascending order.
    pub fn samples(&self) -> impl Iterator<Item = usize> {
        mask::members((0..self.words()).map(|word| self.members(word)))
    }

    /// The number of words in a mask.
    #[doc(hidden)]
    pub fn words(&self) -> usize {
        self.masks[0].len()
    }

    #[inline(always)]
    pub(crate) fn mask(&self, class: usize) -> &[u64] {
        &self.masks[class]
    }

    /// The samples of one word that take part, of either class.
    #[inline(always)]
    #[doc(hidden)]
    pub fn members(&self, word: usize) -> u64 {
        self.masks[0][word] | self.masks[1][word]
    }

    /// The cohort cut down to the samples that `kept(word)` marks.
    #[doc(hidden)]
    pub fn restricted(&self, kept: impl Fn(usize) -> u64) -> Self {
        let restrict = |mask: &Vec<u64>| (0..mask.len()).map(|at| mask[at] & kept(at)).collect();
        Self { masks: self.masks.each_ref().map(restrict) }
    }

    /// The samples of each class that have each code, missing calls last.
    pub(crate) fn count_codes(&self, calls: Calls) -> [[u32; 4]; 2] {
        self.masks.each_ref().map(|mask| calls.count_codes(mask))
    }

    /// One pair's table, counted directly. Scans use the far faster kernels.
    #[doc(hidden)]
    pub fn count_pair(&self, first: Calls, second: Calls) -> Table {
        let count = |mask: &Vec<u64>| dispatch!(Level::new(), simd => overlaps::<_, 0, 3>(simd, [first, second], mask));
        let joint = self.masks.each_ref().map(count);
        Table::from_fn(|class, row, column| joint[class][row][column])
    }
}
