//! Counting lists against a panel, one block of samples at a time.

use std::any::Any;
use std::cell::Cell;
use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::adder::{COUNT_VECTORS, Counts, Digit, add_rows, add_sum, digits_for, expand};
use super::bits::Bits;
use super::lists::{GROUP, Lists};
use crate::scan::cpu::panel::Panel;
use crate::scan::strata::StratumRole;

/// The counts of one owner: by list, then by plane.
pub type OwnerCounts<S, const PLANES: usize> = [[Counts<S>; PLANES]];
type Swappable<S, const PLANES: usize> = Vec<[Counts<S>; PLANES]>;

/// A counter and its lists. Each thread keeps its last one, since fresh memory for every tile
/// would cost a tenth of the scan in page faults.
pub struct Workspace<S: Simd, const PLANES: usize> {
    pub counter: Counter<S, PLANES>,
    pub lists: Lists,
}

thread_local! {
    static SPARE: Cell<Option<Box<dyn Any>>> = const { Cell::new(None) };
}

impl<S: Simd, const PLANES: usize> Workspace<S, PLANES> {
    pub fn take(simd: S) -> Box<Self> {
        let spare = SPARE.take().and_then(|spare| spare.downcast().ok());
        spare.unwrap_or_else(|| {
            Box::new(Self { counter: Counter::new(simd), lists: Lists::default() })
        })
    }

    pub fn give_back(self: Box<Self>) {
        SPARE.set(Some(self));
    }
}

pub struct Counter<S: Simd, const PLANES: usize> {
    panel: Panel<S, PLANES>,
    /// The running sum of each list.
    sums: Vec<Digit<S, PLANES>>,
    carries: Vec<Digit<S, PLANES>>,
    counts: Vec<[Counts<S>; PLANES]>,
}

impl<S: Simd, const PLANES: usize> Counter<S, PLANES> {
    fn new(simd: S) -> Self {
        Self { panel: Panel::new(simd), sums: Vec::new(), carries: Vec::new(), counts: Vec::new() }
    }

    /// Counts the lists of the first `owners` owners against one panel.
    ///
    /// `fill` writes each block of the panel in turn, and `counted` gets each owner's counts,
    /// which it may swap for as many others.
    /// The owners take `roles` in turn: a base's counts are added to others', not handed over.
    #[simd]
    pub fn count(
        &mut self,
        simd: S,
        lists: &Lists,
        owners: usize,
        roles: &[StratumRole],
        fill: &mut dyn FnMut(&mut Panel<S, PLANES>, Range<usize>),
        counted: &mut dyn FnMut(usize, &mut Swappable<S, PLANES>),
    ) {
        let zero = [Bits::<S>::splat(simd, 0); PLANES];
        let longest_block = lists.blocks.iter().map(Range::len).max().unwrap_or(0);
        let longest = lists.sizes.iter().copied().max().unwrap_or(0);
        let stride = whole_bytes(digits_for(if roles.contains(&StratumRole::Base) {
            2 * longest
        } else {
            longest
        }));
        // With one block, a base and one other sum are all that run at once.
        let (per_owner, is_one_block) = (lists.per_owner, lists.blocks.len() == 1);
        grow(&mut self.sums, if is_one_block { 2 } else { owners } * per_owner * stride, zero);
        grow(&mut self.carries, longest_block * 64 / GROUP + GROUP, zero);
        self.counts.resize(per_owner, [[S::f32s::splat(simd, 0.0); COUNT_VECTORS]; PLANES]);

        for (block, words) in lists.blocks.iter().enumerate() {
            fill(&mut self.panel, words.clone());
            let (is_last, mut base) = (block + 1 == lists.blocks.len(), [0; 2]);
            for (owner, &role) in (0..owners).zip(roles.iter().cycle()) {
                let place =
                    if is_one_block { usize::from(role != StratumRole::Base) } else { owner };
                if role == StratumRole::Base {
                    base = [owner, place];
                }
                let (earlier, sums) = self.sums.split_at_mut(place * per_owner * stride);
                for (at, counts) in self.counts[..per_owner].iter_mut().enumerate() {
                    let of_base = if role == StratumRole::OnBase {
                        lists.sizes[base[0] * per_owner + at]
                    } else {
                        0
                    };
                    let digits = digits_for(lists.sizes[owner * per_owner + at] + of_base).max(3);
                    let sum = &mut sums[at * stride..][..whole_bytes(digits)];
                    if block == 0 {
                        sum.fill(zero);
                    }
                    let groups = lists.groups(block, owner * per_owner + at);
                    add_rows(&self.panel, groups, &mut sum[..digits], &mut self.carries);
                    if is_last && of_base > 0 {
                        add_sum::<S, PLANES>(
                            &mut sum[..digits],
                            &earlier[(base[1] * per_owner + at) * stride..][..digits_for(of_base)],
                        );
                    }
                    if is_last && role != StratumRole::Base {
                        for (plane, counts) in counts.iter_mut().enumerate() {
                            expand::<S, PLANES>(sum, plane, counts);
                        }
                    }
                }
                if is_last && role != StratumRole::Base {
                    counted(owner, &mut self.counts);
                }
            }
        }
    }
}

#[inline(always)]
fn whole_bytes(digits: usize) -> usize {
    digits.max(1).next_multiple_of(8)
}

fn grow<T: Clone>(items: &mut Vec<T>, length: usize, filler: T) {
    items.resize(length.max(items.len()), filler);
}
