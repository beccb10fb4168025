//! The SNPs of one panel: completing their tables with a row, and screening them.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::adder::{COUNT_VECTORS, bit_at};
use super::bits::width;
use super::bounds::Tables;
use super::counter::OwnerCounts;
use crate::scan::screen::{Bound, Screen};
use crate::scan::snp::Snp;
use crate::scan::strata::{Strata, Totals};
use crate::scan::tile::{Survivor, Survivors};
use crate::study::{Calls, GenotypeSource, set_bits};

/// The most screens in one pass: one for each test.
const MAX_SCREENS: usize = 4;

/// A row SNP's counts against the panel, for one trait.
pub struct CountedRow<'a, S: Simd, const SLOTS: usize> {
    pub snp: &'a Snp,
    pub trait_index: usize,
    pub totals: &'a Totals,
    /// The sizes and the sums, by the row's slot and the column's, from slot 1.
    pub counts: [&'a OwnerCounts<S, SLOTS>; 2],
    /// The first column that it is paired with.
    pub first_partner: usize,
}

pub struct PanelColumns<'a, S: Simd, const SLOTS: usize> {
    snps: &'a [Snp],
    /// The SNPs' calls and codes, ordered so that their counts come out in the order of `snps`.
    pub by_bit: Vec<(Calls<'a>, [u8; SLOTS])>,
    /// The columns' totals for each trait.
    totals: Vec<[TotalsVector<S>; COUNT_VECTORS]>,
    screens: &'a [Screen],
    total_squares: f32,
    slack: f32,
}

/// The totals of as many columns as a vector of `f32` has lanes.
#[derive(Clone, Copy)]
struct TotalsVector<S: Simd> {
    /// The sizes and the sums.
    margins: [[S::f32s; 4]; 2],
    copies: [S::f32s; 2],
    lost_squares: S::f32s,
}

impl<'a, S: Simd, const SLOTS: usize> PanelColumns<'a, S, SLOTS> {
    #[inline(always)]
    pub fn new(
        simd: S,
        snps: &'a [Snp],
        strata: &Strata,
        screens: &'a [Screen],
        source: &'a dyn GenotypeSource,
    ) -> Self {
        let in_panel = |snp: &Snp| {
            (source.calls(snp.variant), std::array::from_fn(|plane| snp.codes[1 + plane]))
        };
        // Spare places repeat the first SNP, and are never handed over.
        let mut by_bit = vec![in_panel(&snps[0]); width(simd)];
        let zero = S::f32s::splat(simd, 0.0);
        let blank =
            TotalsVector::<S> { margins: [[zero; 4]; 2], copies: [zero; 2], lost_squares: zero };
        let (mut totals, mut own) = (vec![[blank; COUNT_VECTORS]; strata.traits()], Vec::new());
        for (place, snp) in snps.iter().enumerate() {
            let (calls, codes) = in_panel(snp);
            by_bit[bit_at::<S>(place)] = (calls, codes);
            strata.totals(snp, calls, &mut own);
            for (vectors, own) in totals.iter_mut().zip(own.drain(..)) {
                let (vector, lane) = (&mut vectors[place / S::f32s::LEN], place % S::f32s::LEN);
                for slot in 0..4 {
                    vector.margins[0][slot][lane] = own.sizes[slot];
                    vector.margins[1][slot][lane] = own.sums[slot];
                }
                (vector.copies[0][lane], vector.copies[1][lane]) = own.copies.into();
                vector.lost_squares[lane] = own.lost_squares;
            }
        }
        let [total_squares, slack] = strata.squares_and_slack();
        Self { snps, by_bit, totals, screens, total_squares, slack }
    }

    #[simd]
    pub fn screen(&self, simd: S, row: &CountedRow<S, SLOTS>, survivors: &mut Survivors) {
        let vectors = row.first_partner / S::f32s::LEN
            ..self.snps.len().div_ceil(S::f32s::LEN).min(COUNT_VECTORS);
        let mut passed = [[0; MAX_SCREENS]; COUNT_VECTORS];
        let mut any = 0;
        for (which, &screen) in self.screens.iter().enumerate().take(MAX_SCREENS) {
            // Without main effects, few pairs get past a cheaper bound. It is given up for a row
            // that has one.
            let (slack, mut credit) = (self.slack, 3);
            macro_rules! each_vector {
                ($bound:ident $(, $slack:ident)? $(if $first:ident)?) => {
                    self.each_vector(simd, row, vectors.clone(), #[inline(always)] |at, tables| {
                        $(if credit > 0 {
                            if tables.$first(tables.min_deviance(screen)) == 0 {
                                credit += 1;
                                return 0;
                            }
                            credit -= 1;
                        })?
                        passed[at][which] = tables.$bound(screen $(, $slack)?) as u16;
                        passed[at][which]
                    })
                };
            }
            any |= match screen.bound {
                Bound::Pearson => each_vector!(pearson),
                Bound::GenotypicDeviance => each_vector!(genotypic_deviance if null_deviance),
                Bound::AllelicDeviance => each_vector!(allelic_deviance if null_deviance),
                Bound::BetweenCells => each_vector!(between_cells, slack),
                Bound::BeyondMainEffects => each_vector!(beyond_main_effects, slack),
                Bound::Product => each_vector!(product, slack),
                Bound::Correlation => each_vector!(correlation),
            };
        }
        for at in vectors.filter(|&at| any != 0 && passed[at] != [0; MAX_SCREENS]) {
            let tables = self.tables(simd, row, at);
            for lane in set_bits(passed[at].iter().fold(0, |all, &lanes| all | u64::from(lanes))) {
                let place = at * S::f32s::LEN + lane;
                if (row.first_partner..self.snps.len()).contains(&place) {
                    let mut cells = [[0.0; 9]; 2];
                    for (cell, (size, sum)) in tables.sizes.iter().zip(&tables.sums).enumerate() {
                        (cells[0][cell], cells[1][cell]) = (size[lane], sum[lane]);
                    }
                    let screens = passed[at]
                        .iter()
                        .rev()
                        .fold(0, |bits, lanes| bits << 1 | (lanes >> lane & 1) as u8);
                    survivors(&Survivor {
                        row: row.snp,
                        column: &self.snps[place],
                        trait_index: row.trait_index,
                        screens,
                        cells,
                    });
                }
            }
        }
    }

    /// Screens each vector. It is compiled apart for each bound, so each has all the registers.
    #[simd]
    fn each_vector(
        &self,
        simd: S,
        row: &CountedRow<S, SLOTS>,
        vectors: Range<usize>,
        mut screen: impl FnMut(usize, &Tables<S>) -> u16,
    ) -> u16 {
        let mut any = 0;
        for at in vectors.start..vectors.end.min(COUNT_VECTORS) {
            any |= screen(at, &self.tables(simd, row, at));
        }
        any
    }

    /// Completes the `at`-th vector of tables from the SNPs' totals.
    #[inline(always)]
    fn tables(&self, simd: S, row: &CountedRow<S, SLOTS>, at: usize) -> Tables<S> {
        let (zero, columns) = (S::f32s::splat(simd, 0.0), &self.totals[row.trait_index][at]);
        let (mut cells, mut wholes) = ([[zero; 9]; 2], [zero; 2]);
        for (kind, row_margin) in [row.totals.sizes, row.totals.sums].into_iter().enumerate() {
            let counts = &row.counts[kind][..SLOTS];
            // The table by slot, with a row and a column for missing calls.
            let mut full = [[zero; 4]; 4];
            full[0] = columns.margins[kind];
            for slot in 1..SLOTS + 1 {
                full[slot][0] = S::f32s::splat(simd, row_margin[slot]);
                for column in 1..SLOTS + 1 {
                    let count = counts[slot - 1][column - 1][at];
                    full[slot][column] = count;
                    full[slot][0] -= count;
                    full[0][column] -= count;
                }
                let in_commonest = full[slot][0];
                full[0][0] -= in_commonest;
            }
            for (cell, count) in cells[kind].iter_mut().enumerate() {
                *count = full[cell / 3][cell % 3];
            }
            wholes[kind] = S::f32s::splat(simd, row_margin[0] + row_margin[1] + row_margin[2]);
            if SLOTS == 3 {
                wholes[kind] -= columns.margins[kind][3] - full[3][3];
            }
        }
        let [first, second] = row.totals.copies;
        Tables {
            sizes: cells[0],
            sums: cells[1],
            size: wholes[0],
            sum: wholes[1],
            copies: [[S::f32s::splat(simd, first), S::f32s::splat(simd, second)], columns.copies],
            squares: -columns.lost_squares
                + (0.9999 * self.total_squares - row.totals.lost_squares),
        }
    }
}
