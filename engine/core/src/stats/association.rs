//! The test of association between case status and the genotypes of a SNP or a pair.

use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use super::table::add_cell;
use super::{Cell, LnP, Table, ln_tail};

/// Which statistic gives the p-value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Statistic {
    /// The smaller of Pearson's statistic and the deviance, on the table's own degrees of freedom.
    /// The deviance is too large in small samples, and Pearson's statistic in unbalanced ones.
    Smaller,
    /// Pearson's statistic, on the degrees of freedom of a full table.
    Pearson,
    /// The deviance (G), on the degrees of freedom of a full table.
    Deviance,
}

impl Statistic {
    /// The statistic for a 2×2 table of risk, where the paper's own is Pearson's.
    pub(crate) fn for_splits(self) -> Self {
        if self == Self::Smaller { self } else { Self::Pearson }
    }

    pub(super) fn choose(self, pearson: f64, deviance: f64, df: u8) -> Test {
        let statistic = match self {
            Self::Smaller => pearson.min(deviance),
            Self::Pearson => pearson,
            Self::Deviance => deviance,
        };
        Test { pearson, deviance, statistic, df }
    }
}

/// How far a table lies from the counts that a model expects.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Test {
    pub pearson: f64,
    /// The likelihood-ratio statistic, G.
    pub deviance: f64,
    /// Whichever of `pearson` and `deviance` gives the p-value.
    pub statistic: f64,
    pub df: u8,
}

impl Test {
    pub fn ln_p(&self) -> LnP {
        ln_tail(self.statistic, self.df)
    }
}

/// Terms are summed as integers in steps of 2⁻³², so that the order of the cells cannot change
/// the last digit, and tables that differ only in their labels tie exactly.
const STEPS: f64 = (1_u64 << 32) as f64;

/// Tests whether the share of cases differs between `cells`.
pub fn association<const CELLS: usize>(cells: &[Cell; CELLS], statistic: Statistic) -> Test {
    let [controls, cases] = cells.iter().fold([0; 2], add_cell);
    let (mut test, mut occupied) = (Test::default(), 0);
    if controls > 0 && cases > 0 {
        let x_ln_x = XLnX(&SMALL_X_LN_X);
        let scale = STEPS / (f64::from(controls) * f64::from(cases));
        let (mut pearson, mut half_deviance) = (0, -x_ln_x.log_likelihood([controls, cases]));
        for &cell in cells {
            let excess = (i64::from(cell[1]) * i64::from(controls)
                - i64::from(cell[0]) * i64::from(cases)) as f64;
            pearson += (excess * excess * scale / f64::from((cell[0] + cell[1]).max(1))) as i64;
            half_deviance += x_ln_x.log_likelihood(cell);
            occupied += u8::from(cell != [0, 0]);
        }
        test.pearson = pearson as f64 / STEPS;
        test.deviance = if pearson == 0 { 0.0 } else { 2.0 * half_deviance.max(0) as f64 / STEPS };
    }
    let levels = if statistic == Statistic::Smaller { occupied } else { CELLS as u8 };
    statistic.choose(test.pearson, test.deviance, levels.saturating_sub(1))
}

/// The deviance that a pair's cells explain beyond each SNP's, with its degrees of freedom.
pub fn gains_over_singles(table: &Table) -> [(f64, u8); 2] {
    let x_ln_x = XLnX(&SMALL_X_LN_X);
    let fit = |cells: &[Cell]| {
        cells.iter().fold((0, 0), |(sum, occupied), &cell| {
            (sum + x_ln_x.log_likelihood(cell), occupied + u8::from(cell != [0, 0]))
        })
    };
    let (pair, [rows, columns]) = (fit(&table.cells()), table.margins());
    let gain = |single: (i64, u8)| (2.0 * (pair.0 - single.0) as f64 / STEPS, pair.1 - single.1);
    [gain(fit(&rows)), gain(fit(&columns))]
}

/// x ln x in [`STEPS`], looked up for small counts, since logarithms would slow a flood of hits.
struct XLnX(&'static [i64]);

static SMALL_X_LN_X: LazyLock<Vec<i64>> = LazyLock::new(|| (0..8192).map(XLnX::compute).collect());

impl XLnX {
    #[inline(never)]
    fn compute(count: u32) -> i64 {
        (f64::from(count) * libm::log(f64::from(count.max(1))) * STEPS) as i64
    }

    #[inline]
    fn of(&self, count: u32) -> i64 {
        self.0.get(count as usize).copied().unwrap_or_else(|| Self::compute(count))
    }

    /// The log-likelihood of a cell at its own share of cases.
    #[inline]
    fn log_likelihood(&self, [controls, cases]: Cell) -> i64 {
        self.of(controls) + self.of(cases) - self.of(controls + cases)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_r() {
        // chisq.test() and the null deviance of glm(family = binomial)
        let test = association(&[[9000, 30], [0, 0], [400, 9], [12, 3]], Statistic::Smaller);
        assert!((test.pearson - 160.784945138).abs() < 1e-7);
        assert!((test.deviance - 34.964889382).abs() < 1e-7);
        assert_eq!((test.statistic, test.df), (test.deviance, 2));
    }

    #[test]
    fn the_order_of_cells_changes_no_bit() {
        let mut cells = [[17, 3], [250, 199], [31, 77], [1, 0], [5, 123]];
        let expected = association(&cells, Statistic::Smaller);
        for _ in 0..cells.len() {
            cells.rotate_left(1);
            assert_eq!(association(&cells, Statistic::Smaller), expected);
        }
    }

    #[test]
    fn one_class_alone_shows_nothing() {
        assert_eq!(association(&[[0, 5], [0, 9]], Statistic::Smaller).ln_p(), LnP::ONE);
    }
}
