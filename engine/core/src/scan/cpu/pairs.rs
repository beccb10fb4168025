//! A tile's pairs: the rows' carriers are the lists, and the columns are the panels.
//!
//! `SLOTS` is the number of slots that are counted: 2, or 3 with missing calls.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::adder::{COUNT_VECTORS, Counts};
use super::bits::width;
use super::columns::{CountedRow, PanelColumns};
use super::counter::{OwnerCounts, Workspace};
use super::lists;
use crate::scan::cpu::panel::Panel;
use crate::scan::screen::Screen;
use crate::scan::snp::Snp;
use crate::scan::strata::Strata;
use crate::scan::tile::{Survivors, Tile, runs_from_end};
use crate::study::GenotypeSource;

#[simd]
pub fn scan<S: Simd, const SLOTS: usize>(
    simd: S,
    tile: &Tile,
    strata: &Strata,
    screens: &[Screen],
    source: &dyn GenotypeSource,
    survivors: &mut Survivors,
) {
    let mut workspace = Workspace::<S, SLOTS>::take(simd);
    let Workspace { counter, lists } = &mut *workspace;
    let (list, traits) = (&strata.list[..], strata.traits());
    let [mut sizes, mut sums] =
        [(); 2].map(|()| vec![[[S::f32s::splat(simd, 0.0); COUNT_VECTORS]; SLOTS]; SLOTS]);
    let roles: Vec<_> = list.iter().map(|stratum| stratum.role).collect();
    let mut panels = Vec::new();
    for span in runs_from_end(tile.first_column(0)..tile.columns.len(), width(simd)) {
        panels.push((
            span.clone(),
            PanelColumns::<S, SLOTS>::new(simd, &tile.columns[span], strata, screens, source),
        ));
    }
    for rows in runs_from_end(0..tile.rows.len(), rows_per_pass::<S, SLOTS>(tile, strata)) {
        let snps = &tile.rows[rows.clone()];
        let calls: Vec<_> = snps.iter().map(|snp| source.calls(snp.variant)).collect();
        let mut totals = Vec::new();
        snps.iter().zip(&calls).for_each(|(snp, &calls)| strata.totals(snp, calls, &mut totals));
        // Each stratum of each row owns a list for each slot.
        lists.build::<S, SLOTS>(
            simd,
            [snps.len() * list.len(), SLOTS, strata.words()],
            #[inline(always)]
            |owner, slot, words, members| {
                let (row, mask) = (owner / list.len(), &list[owner % list.len()].mask);
                calls[row].select(snps[row].codes[1 + slot], mask, words, members);
            },
        );
        for (span, columns) in
            panels.iter().filter(|(span, _)| span.end > tile.first_column(rows.start))
        {
            let paired = rows.clone().take_while(|&row| tile.first_column(row) < span.end).count();
            let mut has_sums = false;
            let mut counted = |owner: usize, counts: &mut Vec<[Counts<S>; SLOTS]>| {
                let (row, at) = (owner / list.len(), owner % list.len());
                let (weight, trait_index) = (list[at].weight, list[at].trait_index);
                let ends_view = list.get(at + 1).is_none_or(|next| next.trait_index != trait_index);
                if at == 0 && weight == 0.0 && !ends_view {
                    // These count only towards the sizes, which they begin.
                    return std::mem::swap(&mut sizes, counts);
                }
                if at < strata.partition {
                    accumulate::<S, SLOTS>(simd, &mut sizes, at > 0, counts, 1.0);
                }
                // A trait of one class has its sums in the counts as they stand.
                let stands_alone = ends_view && !has_sums && weight == 1.0;
                if !stands_alone && (weight != 0.0 || ends_view) {
                    accumulate::<S, SLOTS>(
                        simd,
                        &mut sums,
                        std::mem::replace(&mut has_sums, true),
                        counts,
                        weight,
                    );
                }
                if ends_view {
                    has_sums = false;
                    let (trait_index, first_partner) = (
                        trait_index as usize,
                        tile.first_column(rows.start + row).saturating_sub(span.start),
                    );
                    let counts = [&sizes[..], if stands_alone { &counts[..] } else { &sums }];
                    let row = CountedRow {
                        snp: &snps[row],
                        trait_index,
                        totals: &totals[row * traits + trait_index],
                        counts,
                        first_partner,
                    };
                    columns.screen(simd, &row, survivors);
                }
            };
            let mut fill =
                |panel: &mut Panel<S, SLOTS>, block| panel.fill(simd, &columns.by_bit, block);
            counter.count(simd, lists, paired * list.len(), &roles, &mut fill, &mut counted);
        }
    }
    workspace.give_back();
}

/// The rows in a pass: equal shares, whose lists fit the budget.
fn rows_per_pass<S: Simd, const SLOTS: usize>(tile: &Tile, strata: &Strata) -> usize {
    let carriers = tile.rows.iter().map(Snp::carriers).max().unwrap_or(0);
    // A sum that runs from block to block takes the room of a thousand entries.
    let overhead =
        if Panel::<S, SLOTS>::blocks(strata.words()).len() > 1 { 1024 } else { lists::GROUP };
    let per_row =
        f64::from(carriers) * strata.visits() + (SLOTS * strata.list.len() * overhead) as f64;
    // This many rows repay a panel, and more would only push their lists out of the cache.
    let most =
        (lists::BUDGET as f64 / per_row).min(if strata.traits() > 1 { 256.0 } else { 1024.0 });
    let passes = tile.rows.len().div_ceil((most as usize).max(1)).max(1);
    tile.rows.len().div_ceil(passes).max(1)
}

/// Sets `total` to `weight` × `counts`, or adds that to it.
#[simd]
fn accumulate<S: Simd, const SLOTS: usize>(
    _: S,
    total: &mut [[Counts<S>; SLOTS]],
    adds: bool,
    counts: &OwnerCounts<S, SLOTS>,
    weight: f32,
) {
    let both = total
        .as_flattened_mut()
        .as_flattened_mut()
        .iter_mut()
        .zip(counts.as_flattened().as_flattened());
    if adds {
        for (total, count) in both {
            *total = count.mul_add(weight, *total);
        }
    } else {
        for (total, &count) in both {
            *total = count * weight;
        }
    }
}
