//! GCTA's relationship matrix: for two samples, the mean product of their standardised genotypes
//! over the variants at which both have a call.

use std::convert::identity;

use fearless_simd::{Level, dispatch};

use super::OnProgress;
use super::filtering::with_progress;
use super::record::RelationshipMatrix;
use super::standardised::ScaledGenotypes;
use crate::Result;
use crate::model::{LANES, Lanes, Lookups, missing_in};

/// The number of slabs that are summed in single precision before they join the total.
const SLABS_IN_A_SUM: usize = 64;

/// Sixteen columns of the matrix, from the diagonal down.
pub struct ColumnBand {
    first: usize,
    rows: Vec<Lanes>,
}

impl ColumnBand {
    fn new(genotypes: &ScaledGenotypes, first: usize, least: f32) -> Self {
        let height = genotypes.samples - first;
        let (mut totals, mut rows) = (vec![[0.0; LANES]; height], Lanes::zeros(height));
        let (mut tables, last) = (Lookups::default(), genotypes.slabs().len() - 1);
        for (at, slab) in genotypes.slabs().enumerate() {
            dispatch!(Level::new(), simd => {
                slab.add_product(simd, &slab.columns(first), &mut tables, &mut rows);
                if (at + 1) % SLABS_IN_A_SUM == 0 || at == last {
                    for (totals, row) in totals.iter_mut().zip(&mut rows) {
                        totals.iter_mut().zip(std::mem::take(row).0).for_each(|(total, sum)| *total += f64::from(sum));
                    }
                }
            });
        }
        // Counting the variants that both lack costs as much again, so it is done only for rows
        // with an entry that could reach `least`.
        let lacking = |sample: usize| genotypes.missing.get(sample).copied().unwrap_or(0);
        let fewest = |row: usize, lane: usize| {
            genotypes.variants as f64 - f64::from(lacking(first + row) + lacking(first + lane))
        };
        let matters = |&row: &usize| {
            let needed = |lane| f64::from(least) * fewest(row, lane).max(1.0);
            let could_reach = |lane| lacking(first + lane) > 0 && totals[row][lane] >= needed(lane);
            lacking(first + row) > 0 && (0..LANES).any(could_reach)
        };
        let exact: Vec<_> = (0..height).filter(matters).collect();
        let mut shared = exact.iter().zip(both_lack(genotypes, first, &exact)).peekable();
        for (at, (row, totals)) in rows.iter_mut().zip(&totals).enumerate() {
            let both = shared.next_if(|(row, _)| **row == at).map_or([0; LANES], |(_, both)| both);
            *row = Lanes::from_fn(|lane| {
                (totals[lane] / (fewest(at, lane) + f64::from(both[lane])).max(1.0)) as f32
            });
        }
        Self { first, rows }
    }

    /// Each entry on or below the diagonal, with its row and column.
    pub fn entries(&self) -> impl Iterator<Item = ([usize; 2], f32)> {
        self.rows.iter().enumerate().flat_map(move |(row, lanes)| {
            let entries = lanes.0.iter().take(row + 1).enumerate();
            entries.map(move |(lane, &value)| ([self.first + row, self.first + lane], value))
        })
    }
}

/// Counts the variants that both samples lack, for each entry in some rows of a panel.
fn both_lack(genotypes: &ScaledGenotypes, first: usize, rows: &[usize]) -> Vec<[u32; LANES]> {
    let mut counts = vec![[0; LANES]; rows.len()];
    let slabs: Vec<_> = genotypes.slabs().map(|slab| &slab.codes[first..]).collect();
    for pair in slabs.chunks(2).filter(|_| !rows.is_empty()) {
        let (even, odd) = (pair[0], pair[pair.len() - 1]);
        let odd_mask = if pair.len() == 2 { u64::MAX } else { 0 };
        let lacking = |row: usize| missing_in(even[row]) | missing_in(odd[row]) << 1 & odd_mask;
        let columns: [u64; LANES] =
            std::array::from_fn(|lane| if lane < even.len() { lacking(lane) } else { 0 });
        dispatch!(Level::new(), _ => for (counts, &row) in counts.iter_mut().zip(rows) {
            let row = lacking(row);
            let both = columns.map(|column| (column & row).count_ones());
            counts.iter_mut().zip(both).for_each(|(count, both)| *count += both);
        });
    }
    counts
}

/// Hands `gather` what `digest` makes of each panel, in order. Only entries of `least` and more
/// need be exact; the rest stay below it.
pub fn for_each_panel<T: Send>(
    genotypes: &ScaledGenotypes,
    least: f32,
    on_progress: OnProgress,
    digest: impl Fn(ColumnBand) -> T + Sync,
    gather: impl FnMut(T) -> Result<()>,
) -> Result<()> {
    let firsts: Vec<_> = (0..genotypes.samples).step_by(LANES).collect();
    // The panels of a triangle grow shorter.
    let on_progress = |stage: &str, share: f64| on_progress(stage, share * (2.0 - share));
    let panel = |&first: &usize| digest(ColumnBand::new(genotypes, first, least));
    with_progress(("Measuring relatedness", &on_progress), &firsts, panel, gather)
}

impl RelationshipMatrix {
    pub fn of(genotypes: &ScaledGenotypes, on_progress: OnProgress) -> Result<Self> {
        let samples = genotypes.samples;
        let mut values = vec![0.0; samples * samples];
        for_each_panel(genotypes, f32::NEG_INFINITY, on_progress, identity, |panel| {
            for ([row, column], value) in panel.entries() {
                (values[row * samples + column], values[column * samples + row]) = (value, value);
            }
            Ok(())
        })?;
        Ok(Self { samples, values })
    }
}
