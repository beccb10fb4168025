//! LD between two SNPs, from their table of genotypes.

use crate::stats::Table;

/// The squared correlation of allele counts, as PLINK's `--r2` gives it; 0 if a SNP is constant.
#[inline]
pub fn r2(counts: &[[u32; 3]; 3]) -> f64 {
    // A row's samples, their copies of the column's allele, and the squares of those.
    let moments = |row: &[u32; 3]| {
        let [none, one, two] = [row[0].into(), row[1].into(), i64::from(row[2])];
        [none + one + two, one + 2 * two, one + 4 * two]
    };
    let [none, one, two] = [moments(&counts[0]), moments(&counts[1]), moments(&counts[2])];
    let (n, y, yy) =
        (none[0] + one[0] + two[0], none[1] + one[1] + two[1], none[2] + one[2] + two[2]);
    let (x, xx, xy) = (one[0] + 2 * two[0], one[0] + 4 * two[0], one[1] + 2 * two[1]);
    let covariance = (n * xy - x * y) as f64;
    let variances = (n * xx - x * x) as f64 * (n * yy - y * y) as f64;
    if variances > 0.0 { covariance * covariance / variances } else { 0.0 }
}

/// The r² that decides whether SNPs are in LD: the smaller of that in all samples and that in
/// controls, since epistasis itself correlates two SNPs among cases.
pub fn ld_r2(table: &Table) -> f64 {
    r2(&table.pooled()).min(r2(&table.0[0]))
}

/// LD at the most likely haplotype frequencies.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Disequilibrium {
    /// The squared correlation of alleles on a haplotype.
    pub r2: f64,
    /// The absolute value of D′.
    pub d_prime: f64,
}

impl Disequilibrium {
    /// Whether r² could be so large, were the double heterozygotes all in one phase.
    #[inline(always)]
    pub(crate) fn may_reach(counts: &[[u32; 3]; 3], r2: f64) -> bool {
        let ([a, b, c, d], unphased) = (shown_haplotypes(counts), f64::from(counts[1][1]));
        let in_phase = (a + unphased) * (d + unphased) - b * c;
        let most = in_phase.max((b + unphased) * (c + unphased) - a * d);
        let variances: f64 =
            [a + b, c + d, a + c, b + d].iter().map(|sum| sum + unphased).product();
        most * most >= 0.999 * r2 * variances
    }

    /// The LD in a table of genotypes; `None` if a SNP has just one allele.
    pub fn of(counts: &[[u32; 3]; 3]) -> Option<Self> {
        let [a, b, c, d] = haplotypes(counts);
        let (disequilibrium, variances) = (a * d - b * c, (a + b) * (c + d) * (a + c) * (b + d));
        let [left, right] = if disequilibrium > 0.0 { [b + d, a + c] } else { [a + c, b + d] };
        let most = ((a + b) * left).min(right * (c + d));
        (variances > 0.0).then(|| Self {
            r2: (disequilibrium * disequilibrium / variances).min(1.0),
            d_prime: (disequilibrium.abs() / most).min(1.0),
        })
    }
}

/// The haplotypes of all samples but the double heterozygotes, who do not show theirs.
#[inline(always)]
fn shown_haplotypes(counts: &[[u32; 3]; 3]) -> [f64; 4] {
    let shown = |row: usize, column: usize| {
        f64::from(2 * counts[row][column] + counts[row][1] + counts[1][column])
    };
    [shown(0, 0), shown(0, 2), shown(2, 0), shown(2, 2)]
}

/// The expected counts of the four haplotypes where EM would come to rest.
///
/// EM's fixed points in the share of double heterozygotes that are in phase are
/// the roots of a cubic, so they are found directly.
fn haplotypes(counts: &[[u32; 3]; 3]) -> [f64; 4] {
    let (shown @ [a, b, c, d], unphased) = (shown_haplotypes(counts), f64::from(counts[1][1]));
    let with = |x: f64| [a + x, b + unphased - x, c + unphased - x, d + x];
    // The likelihood rises with x, the number in phase, where this is negative.
    let cubic = |x: f64| {
        let [a, b, c, d] = with(x);
        let slope = b * c + a * d - x * (b + c) - (unphased - x) * (a + d);
        (x * b * c - (unphased - x) * a * d, slope)
    };
    // The cubic is 2x³ + px² + qx + r. It rises up to its first turn, and again from its second.
    let (p, q) = (a + d - b - c - 3.0 * unphased, cubic(0.0).1);
    let half_gap = libm::sqrt((p * p - 6.0 * q).max(0.0));
    let turns = [-p - half_gap, -p + half_gap].map(|six_x| (six_x / 6.0).clamp(0.0, unphased));
    // On such a stretch Newton's method closes in from the outer end, and never overshoots.
    let peak = |mut x: f64| {
        for _ in 0..100 {
            let (value, slope) = cubic(x);
            let step = if slope > 0.0 { value / slope } else { 0.0 };
            x = (x - step).clamp(0.0, unphased);
            if step.abs() <= 1e-11 * unphased {
                break;
            }
        }
        with(x)
    };
    let log_likelihood = |found: &[f64; 4]| {
        let term = |count: f64, chance| if count > 0.0 { count * libm::log(chance) } else { 0.0 };
        let phased: f64 = shown.iter().zip(found).map(|(&count, &at)| term(count, at)).sum();
        phased + term(unphased, found[0] * found[3] + found[1] * found[2])
    };
    let low = (cubic(turns[0]).0 >= 0.0).then(|| peak(0.0));
    let high = (cubic(turns[1]).0 <= 0.0).then(|| peak(unphased));
    match (low, high) {
        (Some(low), Some(high)) if log_likelihood(&low) > log_likelihood(&high) => low,
        (low, high) => high.or(low).unwrap_or_else(|| with(turns[0])),
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn no_phasing_on_a_fine_grid_is_more_likely() {
        let mut rng = rand::rngs::ChaCha8Rng::seed_from_u64(1);
        for _ in 0..3000 {
            let mut cell = || if rng.random_bool(0.4) { 0 } else { rng.random_range(1..30) };
            let counts = [(); 3].map(|()| [(); 3].map(|()| cell()));
            let likelihood = |[a, b, c, d]: [f64; 4]| -> f64 {
                let chances =
                    [a * a, a * b, b * b, a * c, a * d + b * c, b * d, c * c, c * d, d * d];
                let seen = counts.as_flattened().iter().zip(chances).filter(|cell| *cell.0 > 0);
                seen.map(|(&count, chance)| f64::from(count) * chance.ln()).sum()
            };
            let (found, unphased) = (haplotypes(&counts), f64::from(counts[1][1]));
            let in_phase = found[0] - f64::from(2 * counts[0][0] + counts[0][1] + counts[1][0]);
            for step in 0..=200 {
                let shift = unphased * f64::from(step) / 200.0 - in_phase;
                let [a, b, c, d] = found;
                let other = [a + shift, b - shift, c - shift, d + shift];
                assert!(likelihood(other.map(f64::abs)) <= likelihood(found) + 1e-7, "{counts:?}");
            }
        }
    }
}
