//! Compositional epistasis: a pair's nine genotypes, split into high and low risk.

use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use super::table::add_cell;
use super::{Cell, Effect, Limit, LnP, Statistic, Test, association};

/// The high-risk cells as nine bits, from the highest, row by row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Pattern(pub u16);

impl std::fmt::Display for Pattern {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "M{}", self.0)
    }
}

impl Pattern {
    /// Whether a cell is high-risk.
    pub fn marks(self, cell: usize) -> bool {
        self.0 >> (8 - cell) & 1 == 1
    }

    /// The least pattern that this one becomes by swapping the SNPs, either SNP's alleles, or
    /// high and low risk. There are 51 of them, written M0 to M186.
    pub fn class(self) -> Self {
        static CLASSES: LazyLock<Vec<Pattern>> =
            LazyLock::new(|| (0..512).map(|bits| Pattern(bits).min_variant()).collect());
        CLASSES[usize::from(self.0)]
    }

    /// The literature's name for the pattern's class, if it has one.
    pub fn class_name(self) -> Option<&'static str> {
        Some(match self.class().0 {
            1 => "recessive",
            2 => "recessive-interference",
            3 => "recessive-dominant",
            7 | 56 => "single-SNP",
            11 => "threshold",
            15 => "modifier",
            27 => "dominant",
            78 => "XOR",
            84 => "diagonal",
            _ => return None,
        })
    }

    /// Whether one SNP's genotype tells which of these cells are high-risk. That is so of the
    /// classes M7 and M56, and of others where cells are empty.
    pub fn follows_one_snp(self, cells: &[Cell; 9]) -> bool {
        let occupied = occupied_bits(cells);
        let is_uniform = |line: &u16| [0, line & occupied].contains(&(self.0 & line & occupied));
        let snps = [[0o700, 0o070, 0o007], [0o444, 0o222, 0o111]];
        snps.iter().any(|lines| lines.iter().all(is_uniform))
    }

    fn min_variant(self) -> Self {
        let variant = |changes: u16| {
            let flip = |change: u16, genotype: usize| {
                if changes & change == 0 { genotype } else { 2 - genotype }
            };
            let bits = (0..9).fold(0, |bits, cell| {
                let (row, column) = (flip(1, cell / 3), flip(2, cell % 3));
                let cell = if changes & 4 == 0 { 3 * row + column } else { 3 * column + row };
                bits << 1 | u16::from(self.marks(cell))
            });
            if changes & 8 == 0 { bits } else { 511 - bits }
        };
        Self((0..16).map(variant).min().unwrap_or(0))
    }
}

/// A pattern, and the 2×2 table that it makes of a pair's cells.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Split {
    pub pattern: Pattern,
    /// The controls and cases at low risk, and those at high risk.
    pub table: [Cell; 2],
}

impl Split {
    /// The table that `pattern` makes of `cells`.
    pub fn new(cells: &[Cell; 9], pattern: Pattern) -> Self {
        let mut table = [[0; 2]; 2];
        for (at, cell) in cells.iter().enumerate() {
            let side = &mut table[usize::from(pattern.marks(at))];
            *side = add_cell(*side, cell);
        }
        Self { pattern, table }
    }

    /// The split with the largest Pearson statistic. It is always one of the eight that part the
    /// cells in the order of their share of cases. An empty cell is low-risk.
    pub fn best(cells: &[Cell; 9]) -> Self {
        // Shares that differ do so before their last four bits, which can thus name the cell.
        let key = |at: usize| {
            let [controls, cases] = cells[at];
            let share = f64::from(cases) / f64::from((controls + cases).max(1));
            (share.to_bits() + (u64::from(controls + cases > 0) << 4)) & !15 | (8 - at as u64)
        };
        // Counting the cells that go before each sorts them without a branch.
        let (keys, mut order): ([u64; 9], _) = (std::array::from_fn(key), [0; 9]);
        for (at, &own) in keys.iter().enumerate() {
            order[keys.iter().map(|&other| usize::from(other > own)).sum::<usize>()] = at;
        }
        let all = cells.iter().fold([0; 2], add_cell);
        let (mut high, mut bits, mut best) = ([0, 0], 0, (0.0, 0, [0, 0]));
        let total = i64::from(all[0]) + i64::from(all[1]);
        for at in order {
            (high, bits) = (add_cell(high, &cells[at]), bits | 1 << (8 - at));
            let (controls, cases) = (i64::from(high[0]), i64::from(high[1]));
            let size = controls + cases;
            let excess = (cases * i64::from(all[0]) - controls * i64::from(all[1])) as f64;
            let pearson = excess * excess / (size * (total - size)).max(1) as f64;
            best = std::hint::select_unpredictable(pearson > best.0, (pearson, bits, high), best);
        }
        let (_, bits, high) = best;
        Self { pattern: Pattern(bits), table: [[all[0] - high[0], all[1] - high[1]], high] }
    }

    /// The best split by the score test, from each cell's sums of weights and of residuals.
    pub(crate) fn best_adjusted(cells: &[Cell; 9], [weights, residuals]: [[f64; 9]; 2]) -> Self {
        let mean = |at: usize| residuals[at] / weights[at].max(1e-12);
        let mut order: Vec<_> = (0..9).filter(|&at| cells[at] != [0, 0]).collect();
        order.sort_by(|&a, &b| mean(b).total_cmp(&mean(a)));
        let [all_weight, all_residual] = [weights, residuals].map(|sums| sums.iter().sum::<f64>());
        let (mut weight, mut residual, mut bits, mut best) = (0.0, 0.0, 0, (0.0, 0));
        for &at in &order[..order.len().saturating_sub(1)] {
            weight += weights[at];
            residual += residuals[at];
            bits |= 1 << (8 - at);
            let excess = residual * all_weight - weight * all_residual;
            let score = excess * excess / (weight * (all_weight - weight)).max(1e-6);
            best = if score > best.0 { (score, bits) } else { best };
        }
        Self::new(cells, Pattern(best.1))
    }

    /// Every way to part the occupied cells in two, with the riskier side as the pattern.
    pub fn all(cells: &[Cell; 9]) -> Vec<Self> {
        let occupied = occupied_bits(cells);
        let is_riskier = |split: &Self| {
            let [low, high] = split.table.map(|side| side.map(u64::from));
            (high[1] * low[0], occupied - split.pattern.0) > (high[0] * low[1], split.pattern.0)
        };
        let patterns = (1..occupied).filter(|bits| bits & !occupied == 0);
        patterns.map(|bits| Self::new(cells, Pattern(bits))).filter(is_riskier).collect()
    }

    /// The test of the 2×2 table.
    pub fn test(&self, statistic: Statistic) -> Test {
        association(&self.table, statistic.for_splits())
    }

    /// The log odds ratio of high against low risk, and its standard error. If a count is 0,
    /// a half is added to each.
    pub fn effect(&self) -> Effect {
        let extra = if self.table.as_flattened().contains(&0) { 0.5 } else { 0.0 };
        let [[a, b], [c, d]] = self.table.map(|side| side.map(|count| f64::from(count) + extra));
        let se = libm::sqrt(1.0 / a + 1.0 / b + 1.0 / c + 1.0 / d);
        Effect { beta: libm::log(a * d / (b * c)), se }
    }

    /// The number of splits that the best one's p-value is corrected for. The data chose the
    /// order of the cells, so that is all splits, where the paper counts 8.
    pub fn tried(occupied_cells: usize, statistic: Statistic) -> f64 {
        let all = (1 << (occupied_cells.max(2) - 1)) - 1;
        if statistic == Statistic::Smaller { f64::from(all) } else { 8.0 }
    }

    /// The limit of the best split's corrected p-value, by the pair's [`freedom`](Self::freedom).
    pub(crate) fn limit(ln_p: LnP, statistic: Statistic) -> Limit {
        Limit::by(ln_p, |freedom| (ln_p.over(Self::tried(usize::from(freedom) + 1, statistic)), 1))
    }

    pub(crate) fn freedom(occupied_cells: usize) -> u8 {
        occupied_cells.saturating_sub(1) as u8
    }
}

fn occupied_bits(cells: &[Cell; 9]) -> u16 {
    cells.iter().fold(0, |bits, &cell| bits << 1 | u16::from(cell != [0, 0]))
}

#[cfg(test)]
mod tests {
    use rand::rngs::ChaCha8Rng;
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn there_are_the_literatures_51_classes() {
        let class = |bits| Pattern(bits).class().0;
        let classes: std::collections::BTreeSet<_> = (0..512).map(class).collect();
        assert_eq!((classes.len(), classes.last()), (51, Some(&186)));
        assert!(classes.is_superset(&[0, 1, 2, 3, 7, 11, 15, 27, 56, 78, 84, 170].into()));
        assert_eq!([192, 0b110_110_000, 0b001_001_110].map(class), [3, 27, 78]);
    }

    #[test]
    fn the_best_sorted_split_is_the_best_of_all_512_patterns() {
        let mut rng = ChaCha8Rng::seed_from_u64(1);
        for most in [2, 4, 30, 5000].repeat(1000) {
            let cells = [[most, 1 + most / 3]; 9].map(|cell| cell.map(|n| rng.random_range(0..=n)));
            let pearson = |split: Split| split.test(Statistic::Pearson).pearson;
            let expected =
                (0..512).map(|bits| pearson(Split::new(&cells, Pattern(bits)))).fold(0.0, f64::max);
            assert!((pearson(Split::best(&cells)) - expected).abs() < 1e-8, "{cells:?}");
            let occupied = cells.iter().filter(|&&cell| cell != [0, 0]).count();
            assert_eq!(Split::all(&cells).len(), (1 << (occupied.max(1) - 1)) - 1);
        }
    }
}
