//! Pairs and triples, with a lane for each last SNP of a panel.
//!
//! As in the pair kernel, only the samples that carry a minor allele of each earlier SNP are
//! visited, and the other cells follow from the margins.

use std::num::Wrapping;
use std::ops::{Add, Sub};

use fearless_simd::{Level, dispatch};

use super::{Leaders, MAX_FOLDS, Scores, copies};
use crate::learn::predictors::Predictors;
use crate::study::{mask, set_bits};

pub const PANEL: usize = 64;
/// The lanes that are scored at once, so that a table's cells fit the registers.
const HALF: usize = PANEL / 2;

trait Number: Copy + Default + PartialOrd + Add<Output = Self> + Sub<Output = Self> {
    fn from(value: i32) -> Self;
    fn widened(self) -> i32;
    fn abs(self) -> Self;
}

macro_rules! number {
    ($($kind:ty),*) => {$(impl Number for Wrapping<$kind> {
        #[inline(always)]
        fn from(value: i32) -> Self {
            Self(value as $kind)
        }
        #[inline(always)]
        fn widened(self) -> i32 {
            self.0.into()
        }
        #[inline(always)]
        fn abs(self) -> Self {
            Self(self.0.wrapping_abs())
        }
    })*};
}
number!(i16, i32);

/// A sum of samples' values: for each lane where its SNP has one copy and two, and in all.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
struct Sum<T> {
    by_copies: [[T; PANEL]; 2],
    all: T,
}

impl<T: Number> Sum<T> {
    #[inline(always)]
    fn zero() -> Self {
        Self { by_copies: [[T::default(); PANEL]; 2], all: T::default() }
    }

    #[inline(always)]
    fn combine(&mut self, other: &Self, operation: impl Fn(T, T) -> T) {
        for (own, &other) in
            self.by_copies.as_flattened_mut().iter_mut().zip(other.by_copies.as_flattened())
        {
            *own = operation(*own, other);
        }
        self.all = operation(self.all, other.all);
    }
}

pub fn search(predictors: Predictors, scores: &Scores, first: usize, has_triples: bool) -> Leaders {
    // Twice as many lanes fit a vector if every sum fits 16 bits, as in a balanced study.
    if scores.values.iter().map(|value| i64::from(value.abs())).sum::<i64>() <= i16::MAX.into() {
        MdrPanel::<Wrapping<i16>>::new(predictors, scores, first).search(has_triples)
    } else {
        MdrPanel::<Wrapping<i32>>::new(predictors, scores, first).search(has_triples)
    }
}

struct MdrPanel<'a, T> {
    scores: &'a Scores,
    planes: &'a [u64],
    /// The samples that take part.
    members: Vec<u64>,
    snps: std::ops::Range<usize>,
    rows: Vec<Sum<T>>,
}

impl<'a, T: Number> MdrPanel<'a, T> {
    fn new(predictors: Predictors<'a>, scores: &'a Scores, first: usize) -> Self {
        let snps = first..(first + PANEL).min(predictors.count() / 2);
        let mut rows: Vec<_> =
            scores.values.iter().map(|&value| Sum { all: T::from(value), ..Sum::zero() }).collect();
        for snp in snps.clone() {
            for (row, copies) in
                rows.iter_mut().zip(copies(predictors, snp)).filter(|(_, copies)| *copies > 0)
            {
                row.by_copies[usize::from(copies - 1)][snp - first] = row.all;
            }
        }
        let mut members = mask::of(&Vec::from_iter(scores.values.iter().map(|&value| value != 0)));
        members.resize(predictors.words(), 0);
        Self { scores, planes: predictors.planes(), members, snps, rows }
    }

    /// Sums each fold's training samples that carry all `snps`, by whether each has two copies.
    #[inline(always)]
    fn sum_carriers<const SNPS: usize, const CELLS: usize>(
        &self,
        snps: [usize; SNPS],
        sums: &mut [[Sum<T>; CELLS]],
    ) {
        let words = self.members.len();
        sums.as_flattened_mut().fill(Sum::zero());
        for (word, &members) in self.members.iter().enumerate() {
            let twice = snps.map(|snp| self.planes[(2 * snp + 1) * words + word]);
            for bit in set_bits(
                snps.iter().fold(members, |all, snp| all & self.planes[2 * snp * words + word]),
            ) {
                let (sample, cell) = (
                    64 * word + bit,
                    twice.iter().fold(0, |cell, twice| 2 * cell + (twice >> bit & 1) as usize),
                );
                sums[usize::from(self.scores.folds[sample])][cell]
                    .combine(&self.rows[sample], Add::add);
            }
        }
        for cell in 0..CELLS {
            let mut total = Sum::zero();
            for of_fold in &*sums {
                total.combine(&of_fold[cell], Add::add);
            }
            for of_fold in &mut *sums {
                of_fold[cell].combine(&total, |own, total| total - own);
            }
        }
    }

    fn search(&self, has_triples: bool) -> Leaders {
        let mut leaders = Leaders::default();
        let (folds, mut least) = (self.scores.fold_count, [[T::default(); MAX_FOLDS]; 2]);
        // Hands over the lanes of a half that may lead in a fold.
        let mut offer =
            |least: &mut T, fold: usize, before: &[usize], half: usize, scores: [T; HALF]| {
                let lanes = (self.snps.start + half * HALF..self.snps.end).zip(scores);
                for (snp, score) in lanes.filter(|(snp, _)| before.iter().all(|other| other < snp))
                {
                    if score >= *least {
                        *least = score;
                        let features = before.iter().chain([&snp]).map(|&snp| snp as u32);
                        leaders.offer(fold, score.widened(), &Vec::from_iter(features));
                    }
                }
            };
        let (mut whole, mut both) = (vec![[Sum::zero(); 1]; folds], vec![[Sum::zero(); 4]; folds]);
        let mut singles =
            vec![[Sum::zero(); 2]; folds * if has_triples { self.snps.end } else { 1 }];
        dispatch!(Level::new(), _ => {
            self.sum_carriers([], &mut whole);
            for second in 0..self.snps.end - 1 {
                let (earlier, own) = singles.split_at_mut(if has_triples { second * folds } else { 0 });
                let own = &mut own[..folds];
                self.sum_carriers([second], own);
                let halves = (second + 1).saturating_sub(self.snps.start) / HALF..self.snps.len().div_ceil(HALF);
                for (fold, half) in (0..folds).flat_map(|fold| halves.clone().map(move |half| (fold, half))) {
                    let [all, one, two] = [HalfSum::of(&whole[fold][0], half), HalfSum::of(&own[fold][0], half), HalfSum::of(&own[fold][1], half)];
                    let mut scores = [T::default(); HALF];
                    all.less(one).less(two).add_to(&mut scores);
                    one.add_to(&mut scores);
                    two.add_to(&mut scores);
                    if reaches(&scores, least[0][fold]) {
                        offer(&mut least[0][fold], fold, &[second], half, scores);
                    }
                }
                for (first, of_first) in earlier.chunks(folds).enumerate() {
                    self.sum_carriers([first, second], &mut both);
                    for (fold, half) in (0..folds).flat_map(|fold| halves.clone().map(move |half| (fold, half))) {
                        let scores = triple_scores(&whole[fold][0], &of_first[fold], &own[fold], &both[fold], half);
                        if reaches(&scores, least[1][fold]) {
                            offer(&mut least[1][fold], fold, &[first, second], half, scores);
                        }
                    }
                }
            }
        });
        leaders
    }
}

#[inline(always)]
fn reaches<T: Number>(scores: &[T; HALF], least: T) -> bool {
    let mut any = false;
    for &score in scores {
        any |= score >= least;
    }
    any
}

#[inline(always)]
fn triple_scores<T: Number>(
    whole: &Sum<T>,
    first: &[Sum<T>; 2],
    second: &[Sum<T>; 2],
    both: &[Sum<T>; 4],
    half: usize,
) -> [T; HALF] {
    let mut scores = [T::default(); HALF];
    let mut neither = HalfSum::of(whole, half);
    for copies in 0..2 {
        let [own, one, two] = [
            HalfSum::of(&first[copies], half),
            HalfSum::of(&both[2 * copies], half),
            HalfSum::of(&both[2 * copies + 1], half),
        ];
        own.less(one).less(two).add_to(&mut scores);
        one.add_to(&mut scores);
        two.add_to(&mut scores);
        let only_second = HalfSum::of(&second[copies], half)
            .less(HalfSum::of(&both[copies], half))
            .less(HalfSum::of(&both[2 + copies], half));
        only_second.add_to(&mut scores);
        neither = neither.less(own).less(only_second);
    }
    neither.add_to(&mut scores);
    scores
}

/// Half of a [`Sum`]'s lanes.
#[derive(Clone, Copy)]
struct HalfSum<T>([T; HALF], [T; HALF], T);

impl<T: Number> HalfSum<T> {
    #[inline(always)]
    fn of(sum: &Sum<T>, half: usize) -> Self {
        Self(sum.by_copies[0].as_chunks().0[half], sum.by_copies[1].as_chunks().0[half], sum.all)
    }

    #[inline(always)]
    fn less(mut self, other: Self) -> Self {
        for lane in 0..HALF {
            (self.0[lane], self.1[lane]) =
                (self.0[lane] - other.0[lane], self.1[lane] - other.1[lane]);
        }
        Self(self.0, self.1, self.2 - other.2)
    }

    /// Adds the absolute sums of the three cells into which the last SNP splits this one.
    #[inline(always)]
    fn add_to(self, scores: &mut [T; HALF]) {
        for (score, (&one, &two)) in scores.iter_mut().zip(self.0.iter().zip(&self.1)) {
            *score = *score + one.abs() + two.abs() + (self.2 - one - two).abs();
        }
    }
}
