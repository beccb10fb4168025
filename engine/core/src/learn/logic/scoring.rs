//! The score of a logic model in which one tree at a time changes.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use super::formula::{Formula, MAX_LEAVES, Token};
use super::regression::{self, TreeCells};
use crate::learn::predictors::{GROUP, Predictors};
use crate::learn::split::{self, GroupSums, NodeSample};
use crate::learn::target::Target;
use crate::study::mask::members;

/// A quantitative trait is rounded to this many bits, and summed a plane at a time.
const BITS: usize = 14;

pub struct Scorer<'a> {
    pub predictors: Predictors<'a>,
    pub formulas: Vec<Formula>,
    planes: &'a [u64],
    members: Vec<u64>,
    values: Vec<i32>,
    /// The values' bit planes, in blocks of eight words, highest bit first.
    digits: Vec<[u64; 8]>,
    is_binary: bool,
    /// The null model's score or, for a quantitative trait, the divisor of a sum of squares.
    baseline: f64,
    /// The tree in hand, which is the one being changed.
    tree: usize,
    /// Each combination of the other trees, with its samples, size and sum.
    rest: Vec<(usize, Vec<u64>, [f64; 2])>,
    stack: Vec<Vec<u64>>,
}

impl<'a> Scorer<'a> {
    pub fn new(predictors: Predictors<'a>, target: &Target, trees: usize) -> Self {
        let (words, bits) = (predictors.words(), if target.is_binary { 1 } else { BITS });
        let all = || target.members.iter().map(|&sample| target.value(sample));
        let (least, most) = (all().fold(f64::MAX, f64::min), all().fold(f64::MIN, f64::max));
        // The split search sums in 32 bits.
        let steps = ((1 << bits) - 1).min(i32::MAX as usize / target.members.len()) as f64;
        let (mut members, mut values, mut digits) =
            (vec![0; words], vec![0; 64 * words], vec![[0; 8]; words / 8 * bits]);
        for sample in target.members.iter().map(|&sample| sample as usize) {
            values[sample] =
                ((target.values[sample] - least) / (most - least) * steps + 0.5) as i32;
            members[sample / 64] |= 1 << (sample % 64);
            let block = &mut digits[sample / 512 * bits..][..bits];
            for (place, digit) in block.iter_mut().rev().enumerate() {
                digit[sample / 64 % 8] |= (values[sample] as u64 >> place & 1) << (sample % 64);
            }
        }
        let (size, rounded) = (target.members.len() as f64, values.iter().copied().map(f64::from));
        let sum: f64 = rounded.clone().sum();
        let squares: f64 = rounded.map(|value| value * value).sum();
        let baseline = match target.is_binary {
            true => regression::twice_log_likelihood(&[[size, sum]; _], 0),
            false => (squares - sum * sum / size).max(1.0) / size,
        };
        let (formulas, stack) = (vec![Formula::default(); trees], vec![vec![0; words]; MAX_LEAVES]);
        Self {
            predictors,
            formulas,
            planes: predictors.planes(),
            members,
            values,
            digits,
            is_binary: target.is_binary,
            baseline,
            tree: 0,
            rest: Vec::new(),
            stack,
        }
    }

    pub fn leaves(&self) -> usize {
        self.formulas.iter().map(Formula::leaves).sum()
    }

    #[inline(always)]
    fn evaluate(&mut self, formula: &Formula) {
        let (planes, words) = (self.planes, self.members.len());
        formula
            .evaluate(|predictor| &planes[predictor as usize * words..][..words], &mut self.stack);
    }

    /// The size and the sum of the samples in both masks.
    #[inline(always)]
    fn sums<S: Simd>(&self, simd: S, first: &[u64], second: &[u64]) -> [f64; 2] {
        let (zero, lanes) = (S::u64s::splat(simd, 0), S::u64s::LEN);
        let (mut sizes, mut sums) = (zero, zero);
        let masks = first.as_chunks::<8>().0.iter().zip(second.as_chunks::<8>().0);
        for ((first, second), digits) in
            masks.zip(self.digits.chunks_exact(if self.is_binary { 1 } else { BITS }))
        {
            for at in (0..8).step_by(lanes) {
                let mask = S::u64s::from_slice(simd, &first[at..at + lanes])
                    & S::u64s::from_slice(simd, &second[at..at + lanes]);
                let mut sum = zero;
                for digit in digits {
                    sum = sum
                        + sum
                        + (mask & S::u64s::from_slice(simd, &digit[at..at + lanes])).count_ones();
                }
                (sizes, sums) = (sizes + mask.count_ones(), sums + sum);
            }
        }
        [sizes.reduce_sum() as f64, sums.reduce_sum() as f64]
    }

    /// Takes `tree` in hand, and holds the others fixed.
    pub fn focus(&mut self, tree: usize) {
        if self.formulas.len() == 1 && !self.rest.is_empty() {
            return;
        }
        let mut rest = vec![(0, self.members.clone())];
        for other in (0..self.formulas.len()).filter(|&other| other != tree) {
            self.evaluate(&self.formulas[other].clone());
            let part = |mask: &[u64], flip: u64| {
                mask.iter().zip(&self.stack[0]).map(|(mask, holds)| mask & (holds ^ flip)).collect()
            };
            let halves = |(cell, mask): &(usize, Vec<u64>)| {
                [(*cell, part(mask, u64::MAX)), (cell | 1 << other, part(mask, 0))]
            };
            rest = rest.iter().flat_map(halves).collect();
        }
        let with_sums = |(cell, mask): (usize, Vec<u64>)| {
            let sums = dispatch!(Level::new(), simd => self.sums(simd, &mask, &mask));
            (cell, mask, sums)
        };
        (self.tree, self.rest) = (tree, rest.into_iter().map(with_sums).collect());
    }

    pub fn set_all(&mut self, formulas: &[Formula]) -> f64 {
        self.formulas = formulas.to_vec();
        self.focus(0);
        self.score(&formulas[0])
    }

    /// All cells, from the sums where the tree in hand holds in each combination of the others.
    #[inline(always)]
    fn cells(&self, mut holding: impl FnMut(usize, &[u64]) -> [f64; 2]) -> TreeCells {
        let mut cells = TreeCells::default();
        for (at, (cell, mask, [size, sum])) in self.rest.iter().enumerate() {
            let yes = holding(at, mask);
            (cells[*cell], cells[cell | 1 << self.tree]) = ([size - yes[0], sum - yes[1]], yes);
        }
        cells
    }

    /// The model's score with `formula` as the tree in hand.
    pub fn score(&mut self, formula: &Formula) -> f64 {
        let cells = dispatch!(Level::new(), simd => {
            self.evaluate(formula);
            self.cells(#[inline(always)] |_, mask| self.sums(simd, mask, &self.stack[0]))
        });
        match self.is_binary {
            true => regression::twice_log_likelihood(&cells, self.formulas.len()) - self.baseline,
            false => regression::explained_squares(&cells, self.formulas.len()) / self.baseline,
        }
    }

    /// The leaf that explains the most squares at one place of the tree in hand. It matters only to
    /// the samples for which it decides, and the split search sums those for all predictors at once.
    pub fn best_leaf(&mut self, mut formula: Formula, at: usize) -> Token {
        let [anyway, at_most] = [false, true].map(|holds| {
            formula.set(at, Token::Constant(holds));
            self.evaluate(&formula);
            self.stack[0].clone()
        });
        let groups = self.predictors.groups();
        let of_combination = |(_, mask, _): &(usize, Vec<u64>, [f64; 2])| {
            let decided =
                members((0..mask.len()).map(|word| mask[word] & at_most[word] & !anyway[word]));
            let row =
                |at: usize| NodeSample { sample: at as u32, weight: 1, value: self.values[at] };
            let rows: Vec<_> = decided.map(row).collect();
            let mut all = Vec::with_capacity(groups.count());
            let keep = |_, sums: &GroupSums| all.push(*sums);
            split::for_each_group(groups, &rows, groups.count(), |at| at, keep);
            let settled = dispatch!(Level::new(), simd => self.sums(simd, mask, &anyway));
            (settled, split::totals(&rows), all)
        };
        let parts: Vec<_> = self.rest.iter().map(of_combination).collect();
        let mut best = (-1.0, Token::Leaf(0, true));
        for (predictor, holds) in (0..groups.predictors).flat_map(|at| [(at, true), (at, false)]) {
            let cells = self.cells(|at, _| {
                let (anyway, decided, all) = &parts[at];
                let (sums, lane) = (&all[predictor / GROUP], predictor % GROUP);
                let yes = [f64::from(sums.weights[lane]), f64::from(sums.values[lane])];
                [0, 1].map(|which| {
                    anyway[which] + if holds { yes[which] } else { decided[which] - yes[which] }
                })
            });
            let explained = regression::explained_squares(&cells, self.formulas.len());
            if explained > best.0 {
                best = (explained, Token::Leaf(predictor as u32, holds));
            }
        }
        best.1
    }
}
