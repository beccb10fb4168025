//! The exact test of Hardy–Weinberg equilibrium (Wigginton, Cutler and Abecasis, 2005).

/// Whether the exact p-value of some genotype counts is below `level`.
///
/// The p-value is the chance, given the alleles, of a number of heterozygotes that is no more
/// likely than this one. Chances are relative to that of the observed number.
pub fn departs_from_hardy_weinberg([none, one, two]: [u32; 3], level: f64) -> bool {
    const TIED: f64 = 1.0 + 1e-9;
    if level <= 0.0 {
        return false;
    }
    let [none, one, two] = [none, one, two].map(f64::from);
    // From a table to the next, two homozygotes become two heterozygotes, or the reverse.
    let more =
        |k: f64| 4.0 * (none - k) * (two - k) / ((one + 2.0 * k + 1.0) * (one + 2.0 * k + 2.0));
    let fewer = |k: f64| {
        (one - 2.0 * k) * (one - 2.0 * k - 1.0) / (4.0 * (none + k + 1.0) * (two + k + 1.0))
    };
    let tables = none.min(two) + libm::floor(one / 2.0) + 1.0;
    let (mut tail, mut likelier) = (1.0, 0.0);
    // Towards the likeliest table first, since that mostly settles it.
    let sides: [&dyn Fn(f64) -> f64; 2] =
        if more(0.0) > 1.0 { [&more, &fewer] } else { [&fewer, &more] };
    for ratio in sides {
        let (mut chance, mut k) = (1.0, 0.0);
        while chance > 1e-17 * tail {
            (chance, k) = (chance * ratio(k), k + 1.0);
            *(if chance > TIED { &mut likelier } else { &mut tail }) += chance;
            // Once the likelier tables are all counted, p can only grow.
            if chance <= TIED && tail >= level * (tail + likelier) {
                return false;
            }
            if likelier * level > tables {
                return true;
            }
        }
    }
    tail < level * (tail + likelier)
}

#[cfg(test)]
mod tests {
    use statrs::function::factorial::ln_factorial;

    use super::*;

    fn p_value([none, one, two]: [u64; 3]) -> f64 {
        let (samples, rare) = (none + one + two, one + 2 * none.min(two));
        let weight = |one: u64| {
            let cells = [one, (rare - one) / 2, samples - one - (rare - one) / 2];
            one as f64 * 2_f64.ln() - cells.map(ln_factorial).iter().sum::<f64>()
        };
        let relative = (rare % 2..=rare).step_by(2).map(|at| (weight(at) - weight(one)).exp());
        relative.clone().filter(|&chance| chance < 1.0 + 1e-9).sum::<f64>() / relative.sum::<f64>()
    }

    #[test]
    fn the_decision_turns_at_the_p_value_from_factorials() {
        let sizes = [0, 1, 2, 3, 7, 20, 55, 300];
        let tables = sizes.map(|a| sizes.map(|b| sizes.map(|c| [a, b, c])));
        for &table in tables.as_flattened().as_flattened() {
            let (p, counts) = (p_value(table), table.map(|count| count as u32));
            assert!(!departs_from_hardy_weinberg(counts, p * 0.999), "{table:?}");
            assert!(departs_from_hardy_weinberg(counts, p * 1.001), "{table:?}");
            for level in [1e-30, 1e-6, 1e-3, 0.05] {
                assert_eq!(departs_from_hardy_weinberg(counts, level), p < level, "{table:?}");
            }
        }
    }
}
