//! The screens' bounds, on a vector of pairs at once. `bounds.wgsl` mirrors them.

use fearless_simd::prelude::*;

use crate::scan::screen::Screen;

type Floats<S> = <S as Simd>::f32s;
/// A vector for each cell of a 3×3 table, row by row.
type CellLanes<S> = [Floats<S>; 9];

/// The 3×3 tables of several pairs, one in each lane.
pub struct Tables<S: Simd> {
    pub sizes: CellLanes<S>,
    pub sums: CellLanes<S>,
    /// The totals of `sizes` and of `sums`.
    pub size: Floats<S>,
    pub sum: Floats<S>,
    /// For the row and the column, the copies of an allele in slots 1 and 2 less those in slot 0:
    /// 1 and 2, or −1 and 1 if the heterozygote is the commonest.
    pub copies: [[Floats<S>; 2]; 2],
    /// A lower bound on the trait's sum of squares in the pair's samples.
    pub squares: Floats<S>,
}

/// `array::from_fn`, but sure to be inlined.
macro_rules! each {
    ($length:literal, |$at:ident| $value:expr) => {{
        let first = {
            let $at = 0_usize;
            $value
        };
        let mut all = [first; $length];
        let mut $at = 1;
        while $at < $length {
            all[$at] = $value;
            $at += 1;
        }
        all
    }};
}

macro_rules! sum {
    ($length:literal, |$at:ident| $value:expr) => {{
        let terms = each!($length, |$at| $value);
        let mut sum = terms[0];
        for &term in &terms[1..] {
            sum += term;
        }
        sum
    }};
}

macro_rules! limited {
    ($name:ident, $usual:ident, $in_wasm:ident) => {
        #[inline(always)]
        fn $name(self, limit: impl SimdInto<Self, S>) -> Self {
            #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
            if let Some(wasm) = self.token().level().as_wasm_simd128() {
                let limit = limit.simd_into(self.token());
                let raw =
                    |lanes: Self| fearless_simd::f32x4::from_slice(wasm, lanes.as_slice()).into();
                let lanes = fearless_simd::f32x4::simd_from(
                    wasm,
                    std::arch::wasm32::$in_wasm(raw(self), raw(limit)),
                );
                return Self::from_slice(self.token(), lanes.as_slice());
            }
            self.$usual(limit)
        }
    };
}

/// Fast `max` and `min`. WebAssembly's rules for NaN and −0 cost x86 eight instructions.
trait Limited<S: Simd>: SimdFloat<S, Element = f32> {
    limited!(at_least, max, f32x4_pmax);
    limited!(at_most, min, f32x4_pmin);
}

impl<S: Simd, T: SimdFloat<S, Element = f32>> Limited<S> for T {}

/// The bounds. Each returns a bit for each lane that passes.
impl<S: Simd> Tables<S> {
    #[inline(always)]
    pub fn pearson(&self, screen: Screen) -> u64 {
        // Both sides are multiplied by the product of the class sizes, which leaves one division
        // a cell, and that by no less than 1.
        let scale = self.sum * (self.size - self.sum);
        let allowance = scale * screen.slope;
        let mut surplus = [scale * -screen.base, self.splat(0.0)];
        for cell in 0..9 {
            let size = self.sizes[cell];
            let excess = self.sums[cell].mul_sub(self.size, size * self.sum);
            let term = excess.mul_sub(excess, allowance * size);
            surplus[cell % 2] =
                term.mul_add(size.at_least(1.0).approximate_recip(), surplus[cell % 2]);
        }
        not_below::<S>(surplus[0], -surplus[1])
    }

    /// The deviance of no effects at all, which bounds that of any test. It is the bound of
    /// [`Self::deviance`], with both classes given the divisor of the smaller.
    #[inline(always)]
    pub fn null_deviance(&self, least: Floats<S>) -> u64 {
        let others = self.size - self.sum;
        let shrinkage = (self.sum.at_most(others) * -2.0).at_most(-1.0).recip();
        let scaled = sum!(9, |cell| {
            let size = self.sizes[cell];
            let excess = self.sums[cell].mul_sub(self.size, size * self.sum);
            let divisor = excess.abs().mul_add(shrinkage, size).at_least(size.at_least(1.0) * 0.5);
            excess * excess * divisor.approximate_recip()
        });
        not_below::<S>(scaled, self.sum * others * least)
    }

    /// Bounds the interaction's deviance, which is the least that any main effects leave, by a
    /// guess at them. The guess is improved while a lane still passes.
    #[inline(always)]
    pub fn genotypic_deviance(&self, screen: Screen) -> u64 {
        let least = self.min_deviance(screen);
        let by_row = each!(3, |row| self.correction::<3>([3 * row, 1], &[self.splat(1.0); 9]));
        let mut odds = each!(9, |cell| by_row[cell / 3]);
        let mut passed = u64::MAX;
        for round in 0..3 {
            if round > 0 {
                let by_row = each!(3, |row| self.correction::<3>([3 * row, 1], &odds));
                odds = each!(9, |cell| odds[cell] * by_row[cell / 3]);
            }
            let by_column = each!(3, |column| self.correction::<3>([column, 3], &odds));
            odds = each!(9, |cell| odds[cell] * by_column[cell % 3]);
            passed &= not_below::<S>(self.deviance(&odds), least);
            if passed == 0 {
                break;
            }
        }
        passed
    }

    /// Bounds the deviance by a guess at odds that are log-linear in the allele counts.
    #[inline(always)]
    pub fn allelic_deviance(&self, screen: Screen) -> u64 {
        let [x, y] = [self.centred(self.copies_by_cell(0)), self.centred(self.copies_by_cell(1))];
        let (xx, xy, yy) = (self.inner(&x, &x), self.inner(&x, &y), self.inner(&y, &y));
        let (x_sum, y_sum) =
            (sum!(9, |cell| x[cell] * self.sums[cell]), sum!(9, |cell| y[cell] * self.sums[cell]));
        let others = self.size - self.sum;
        let scale =
            self.size * self.size / ((xx * yy - xy * xy) * self.sum * others).at_least(1e-3);
        let slopes = [(x_sum * yy - y_sum * xy) * scale, (y_sum * xx - x_sum * xy) * scale];
        let powers = each!(2, |snp| {
            let slope = slopes[snp].at_least(-1.5).at_most(1.5);
            let ratio = (slope + 2.0) / (-slope + 2.0);
            let from_middle = self.copies[snp][0].simd_lt(0.0);
            [
                self.splat(1.0),
                from_middle.select(ratio.recip(), ratio),
                from_middle.select(ratio, ratio * ratio),
            ]
        });
        let overall = (self.sum + 0.5) / (others + 0.5);
        let odds = each!(9, |cell| overall * powers[0][cell / 3] * powers[1][cell % 3]);
        let correction = self.correction::<9>([0, 1], &odds);
        not_below::<S>(
            self.deviance(&each!(9, |cell| odds[cell] * correction)),
            self.splat(screen.base),
        )
    }

    #[inline(always)]
    pub fn between_cells(&self, screen: Screen, slack: f32) -> u64 {
        let mean = self.sum / self.size.at_least(1.0);
        self.f_ratio(self.squares_left(&[mean; 9]), self.occupied() - 1.0, screen, slack)
    }

    /// Bounds the interaction's sum of squares, which is the least that any main effects leave.
    #[inline(always)]
    pub fn beyond_main_effects(&self, screen: Screen, slack: f32) -> u64 {
        let mut fitted = [self.splat(0.0); 9];
        for _ in 0..2 {
            let by_row = each!(3, |row| self.mean_left([3 * row, 1], &fitted));
            fitted = each!(9, |cell| fitted[cell] + by_row[cell / 3]);
            let by_column = each!(3, |column| self.mean_left([column, 3], &fitted));
            fitted = each!(9, |cell| fitted[cell] + by_column[cell % 3]);
        }
        let [rows, columns] = self.genotypes_present();
        let min_df = (self.occupied() - rows - columns + 1.0).at_least(1.0);
        self.f_ratio(self.squares_left(&fitted), min_df, screen, slack)
    }

    /// Tests the product of the allele counts, made orthogonal to each of them.
    #[inline(always)]
    pub fn product(&self, screen: Screen, slack: f32) -> u64 {
        let (x, y) = (self.copies_by_cell(0), self.copies_by_cell(1));
        let product = self.centred(each!(9, |cell| x[cell] * y[cell]));
        let x = self.centred(x);
        let y = self.orthogonal(self.centred(y), &x);
        let product = self.orthogonal(self.orthogonal(product, &x), &y);
        let along = sum!(9, |cell| product[cell] * self.sums[cell]);
        self.f_ratio(
            along * along / self.inner(&product, &product).at_least(DEGENERATE),
            self.splat(1.0),
            screen,
            slack,
        )
    }

    #[inline(always)]
    pub fn correlation(&self, screen: Screen) -> u64 {
        let [x, y] = [self.centred(self.copies_by_cell(0)), self.centred(self.copies_by_cell(1))];
        let covariance = self.inner(&x, &y);
        not_below::<S>(
            covariance * covariance,
            self.inner(&x, &x) * self.inner(&y, &y) * screen.base,
        )
    }
}

impl<S: Simd> Tables<S> {
    /// The screen's line at the interaction's degrees of freedom.
    #[inline(always)]
    pub fn min_deviance(&self, screen: Screen) -> Floats<S> {
        let [rows, columns] = self.genotypes_present();
        ((rows - 1.0) * (columns - 1.0)).mul_add(screen.slope, screen.base)
    }
}

/// A sum of squares that counts as none. Whole counts of alleles leave far more, or 0.
const DEGENERATE: f32 = 1e-3;

impl<S: Simd> Tables<S> {
    #[inline(always)]
    fn splat(&self, value: f32) -> Floats<S> {
        Floats::<S>::splat(self.size.token(), value)
    }

    #[inline(always)]
    fn occupied(&self) -> Floats<S> {
        sum!(9, |cell| self.sizes[cell].at_most(1.0))
    }

    #[inline(always)]
    fn genotypes_present(&self) -> [Floats<S>; 2] {
        [
            sum!(3, |row| sum!(3, |column| self.sizes[3 * row + column]).at_most(1.0)),
            sum!(3, |column| sum!(3, |row| self.sizes[3 * row + column]).at_most(1.0)),
        ]
    }

    /// The factor that makes `odds` fit `COUNT` cells better, given by the first and the step
    /// between them (Mantel and Haenszel's estimate).
    #[inline(always)]
    fn correction<const COUNT: usize>(
        &self,
        [first, step]: [usize; 2],
        odds: &CellLanes<S>,
    ) -> Floats<S> {
        let [mut above, mut below] = [self.splat(0.05); 2];
        for at in 0..COUNT {
            let cell = first + at * step;
            let weight = (odds[cell] + 1.0).approximate_recip();
            above = self.sums[cell].mul_add(weight, above);
            below = (self.sizes[cell] - self.sums[cell]).mul_add(odds[cell] * weight, below);
        }
        above * below.approximate_recip()
    }

    /// An upper bound on the deviance of `odds`: Σ 2(x − e)²/(e + min(x, e)) over both classes,
    /// brought to one division a cell.
    #[inline(always)]
    fn deviance(&self, odds: &CellLanes<S>) -> Floats<S> {
        let half = sum!(9, |cell| {
            let (size, odds) = (self.sizes[cell].at_least(1.0) * 2.0, odds[cell]);
            let excess = (self.sums[cell] - self.sizes[cell]).mul_add(odds, self.sums[cell]);
            let (counted, other) =
                (size.mul_add(odds, excess.at_most(0.0)), size - excess.at_least(0.0));
            excess
                * excess
                * (counted + other)
                * ((odds + 1.0) * counted * other).approximate_recip()
        });
        half * 2.0
    }

    /// The mean of what `fitted` leaves in three cells, given by the first and the step.
    #[inline(always)]
    fn mean_left(&self, [first, step]: [usize; 2], fitted: &CellLanes<S>) -> Floats<S> {
        let left = sum!(3, |at| self.sums[first + at * step]
            - self.sizes[first + at * step] * fitted[first + at * step]);
        left * sum!(3, |at| self.sizes[first + at * step]).at_least(1.0).approximate_recip()
    }

    /// The squares between the cells' means and `fitted`.
    #[inline(always)]
    fn squares_left(&self, fitted: &CellLanes<S>) -> Floats<S> {
        sum!(9, |cell| {
            let left = self.sums[cell] - self.sizes[cell] * fitted[cell];
            left * left * self.sizes[cell].at_least(1.0).approximate_recip()
        })
    }

    /// Compares the `tested` sum of squares with the least that can lie within cells.
    #[inline(always)]
    fn f_ratio(&self, tested: Floats<S>, df: Floats<S>, screen: Screen, slack: f32) -> u64 {
        let between = (self.squares_left(&[self.splat(0.0); 9]) * 1.01).sqrt();
        let slack = (between * self.size.sqrt()).mul_add(5e-6, slack);
        let (max_tested, max_between) = (tested.sqrt() + slack, between + slack);
        let within = (self.squares - max_between * max_between).at_least(0.0);
        not_below::<S>(max_tested * max_tested, df.mul_add(screen.slope, screen.base) * within)
    }

    #[inline(always)]
    fn copies_by_cell(&self, snp: usize) -> CellLanes<S> {
        let by_slot = [self.splat(0.0), self.copies[snp][0], self.copies[snp][1]];
        each!(9, |cell| by_slot[if snp == 0 { cell / 3 } else { cell % 3 }])
    }

    #[inline(always)]
    fn inner(&self, a: &CellLanes<S>, b: &CellLanes<S>) -> Floats<S> {
        sum!(9, |cell| self.sizes[cell] * a[cell] * b[cell])
    }

    #[inline(always)]
    fn centred(&self, values: CellLanes<S>) -> CellLanes<S> {
        let mean = sum!(9, |cell| self.sizes[cell] * values[cell]) / self.size.at_least(1.0);
        each!(9, |cell| values[cell] - mean)
    }

    #[inline(always)]
    fn orthogonal(&self, values: CellLanes<S>, to: &CellLanes<S>) -> CellLanes<S> {
        let slope = self.inner(to, &values) / self.inner(to, to).at_least(DEGENERATE);
        each!(9, |cell| values[cell] - slope * to[cell])
    }
}

/// A bit for each lane that is not below `least`. A NaN passes, for the exact test to judge.
#[inline(always)]
fn not_below<S: Simd>(value: Floats<S>, least: Floats<S>) -> u64 {
    value.simd_lt(least).to_bitmask() ^ ((1 << Floats::<S>::LEN) - 1)
}
