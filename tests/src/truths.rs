//! Studies whose genetics are additive, and which have fooled searches for epistasis.

use std::sync::OnceLock;

use interloci::study::Study;
use rand::RngExt;

use crate::cohorts::{
    ADMIXED, Cohort, Descent, Rng, TWO_ANCESTRIES, UNRELATED, by_log_odds, highest, standardised,
    sum,
};
use crate::studies::normal;

/// Makes a study of so many SNPs and samples.
pub type Make = fn(&mut Rng, [usize; 2]) -> Study;
/// A design with its name.
pub type Truth = (&'static str, Make);

fn by_sample(cohort: &Cohort, value: impl FnMut(usize) -> f64) -> Vec<f64> {
    (0..cohort.samples()).map(value).collect()
}

pub const SIMULATED: [Truth; 13] = [
    ("ancestries with 70% and 30% cases", |rng, size| {
        let cohort = Cohort::draw(rng, size, TWO_ANCESTRIES);
        cohort.diagnosed(&by_log_odds(rng, cohort.ancestry.iter().map(|own| 0.85 - 1.7 * own)))
    }),
    ("ancestries with 2% and 20% cases, and a rough covariate for them", |rng, size| {
        let cohort = Cohort::draw(rng, size, TWO_ANCESTRIES);
        let cases = by_log_odds(rng, cohort.ancestry.iter().map(|own| 2.5 * own - 3.9));
        let rough = sum([cohort.ancestry.clone(), cohort.noise(rng, 0.01)]);
        cohort.with_covariate(&rough).diagnosed(&cases)
    }),
    ("a SNP that acts in one ancestry", |rng, size| {
        let cohort = Cohort::draw(rng, size, TWO_ANCESTRIES);
        let snp = cohort.copies(0);
        cohort.measured(by_sample(&cohort, |at| 0.8 * snp[at] * cohort.ancestry[at] + normal(rng)))
    }),
    ("a SNP whose effect on a disease follows admixture", |rng, size| {
        let cohort = Cohort::draw(rng, size, ADMIXED);
        let snp = cohort.copies(0);
        cohort.diagnosed(&by_log_odds(
            rng,
            by_sample(&cohort, |at| 2.5 * snp[at] * cohort.ancestry[at] - 1.0),
        ))
    }),
    ("an ancestry with twice the SD", |rng, size| {
        let cohort = Cohort::draw(rng, size, TWO_ANCESTRIES);
        cohort.measured(by_sample(&cohort, |at| (1.0 + cohort.ancestry[at]) * normal(rng)))
    }),
    ("a SNP that multiplies the SD by 1.6", |rng, size| {
        let cohort = Cohort::draw(rng, size, UNRELATED);
        cohort.measured(
            cohort.copies(0).iter().map(|&copies| 1.6_f64.powf(copies) * normal(rng)).collect(),
        )
    }),
    ("additive on the log scale", |rng, size| {
        let cohort = Cohort::draw(rng, size, ADMIXED);
        let logs = sum([
            cohort.additive(rng, 3, 0.3),
            cohort.additive(rng, 40, 0.2),
            cohort.noise(rng, 0.5),
        ]);
        cohort.measured(logs.into_iter().map(f64::exp).collect())
    }),
    ("two additive SNPs and a trait of mostly zeros", |rng, size| {
        let cohort = Cohort::draw(rng, size, UNRELATED);
        let noise =
            by_sample(&cohort, |_| if rng.random_bool(0.8) { 0.0 } else { normal(rng).exp() });
        cohort.measured(sum([cohort.additive(rng, 2, 0.2), noise]))
    }),
    ("sibships with a shared environment", |rng, size| {
        let cohort = Cohort::draw(rng, size, Descent { sibs: 8, ..UNRELATED });
        cohort.measured(sum([
            cohort.additive(rng, 40, 0.4),
            cohort.shared(rng, 0.3),
            cohort.noise(rng, 0.3),
        ]))
    }),
    ("an irrelevant covariate, with 1 case to 19 controls", |rng, size| {
        let cohort = Cohort::draw(rng, size, UNRELATED);
        let (cases, age) = (highest(&cohort.noise(rng, 1.0), 0.05), cohort.noise(rng, 1.0));
        cohort.with_covariate(&age).diagnosed(&cases)
    }),
    ("8% of calls missing in cases only", |rng, size| {
        let mut cohort = Cohort::draw(rng, size, UNRELATED);
        let cases = highest(&cohort.noise(rng, 1.0), 0.5);
        cohort.lose_calls(rng, |at| if cases[at] { 0.08 } else { 0.0 });
        cohort.diagnosed(&cases)
    }),
    ("a SNP whose effect depends on a covariate that follows other SNPs", |rng, size| {
        let cohort = Cohort::draw(rng, size, UNRELATED);
        let (weight, snp) =
            (sum([cohort.additive(rng, 2, 0.5), cohort.noise(rng, 0.5)]), cohort.copies(0));
        let values = by_sample(&cohort, |at| weight[at] * (1.0 + 0.8 * snp[at]) + normal(rng));
        cohort.with_covariate(&weight).measured(values)
    }),
    (
        "admixed sibships with a covariate, uneven missing calls and 1 case to 19 controls",
        |rng, size| {
            let mut cohort = Cohort::draw(rng, size, Descent { sibs: 4, ..ADMIXED });
            let (age, ancestry) =
                (cohort.noise(rng, 0.1), standardised(cohort.ancestry.clone(), 0.1));
            let parts = [
                cohort.additive(rng, 40, 0.3),
                cohort.shared(rng, 0.1),
                ancestry,
                age.clone(),
                cohort.noise(rng, 0.4),
            ];
            let cases = highest(&sum(parts), 0.05);
            cohort.lose_calls(rng, |at| if cases[at] { 0.04 } else { 0.005 });
            cohort.with_covariate(&age).diagnosed(&cases)
        },
    ),
];

fn mice() -> &'static Cohort {
    Cohort::mice().unwrap()
}

/// These need the public data, and have its samples and about so many of its SNPs at most.
pub const ON_REAL_GENOTYPES: [Truth; 8] = [
    ("mice, polygenic", |rng, [snps, _]| {
        mice().thinned(snps).measured(sum([mice().additive(rng, 300, 0.5), mice().noise(rng, 0.5)]))
    }),
    ("mice, a disease with 30% cases", |rng, [snps, _]| {
        mice().thinned(snps).diagnosed(&highest(
            &sum([mice().additive(rng, 300, 0.5), mice().noise(rng, 0.5)]),
            0.3,
        ))
    }),
    ("mice, a disease with 5% cases", |rng, [snps, _]| {
        mice().thinned(snps).diagnosed(&highest(
            &sum([mice().additive(rng, 300, 0.5), mice().noise(rng, 0.5)]),
            0.05,
        ))
    }),
    ("mice, with three large QTL", |rng, [snps, _]| {
        mice().thinned(snps).measured(sum([
            mice().additive(rng, 3, 0.3),
            mice().additive(rng, 300, 0.3),
            mice().noise(rng, 0.4),
        ]))
    }),
    ("mice, with dominance and litters", |rng, [snps, _]| {
        let genetic = [mice().additive(rng, 300, 0.35), mice().dominance(rng, 300, 0.15)];
        mice().thinned(snps).measured(sum([
            sum(genetic),
            mice().shared(rng, 0.15),
            mice().noise(rng, 0.35),
        ]))
    }),
    ("inbred maize, polygenic", |rng, [snps, _]| {
        static MAIZE: OnceLock<Cohort> = OnceLock::new();
        let maize = MAIZE.get_or_init(|| Cohort::public("maize/maize", 2).unwrap());
        maize.thinned(snps).measured(sum([maize.additive(rng, 300, 0.7), maize.noise(rng, 0.3)]))
    }),
    ("a cross of yeast, polygenic with log-normal noise", |rng, [snps, _]| {
        static YEAST: OnceLock<Cohort> = OnceLock::new();
        let fewer_segregants = |mut yeast: Cohort| {
            yeast.plain.calls.iter_mut().for_each(|calls| calls.truncate(1300));
            yeast.plain.classes.truncate(1300);
            yeast.family.truncate(1300);
            yeast
        };
        let yeast =
            YEAST.get_or_init(|| fewer_segregants(Cohort::public("yeast/yeast", 4).unwrap()));
        let noise = standardised(yeast.noise(rng, 1.0).into_iter().map(f64::exp).collect(), 0.6);
        yeast.thinned(snps).measured(sum([yeast.additive(rng, 40, 0.4), noise]))
    }),
    ("chr10, an untyped variant with h² = 0.6", |rng, [snps, _]| {
        static CHR10: OnceLock<Cohort> = OnceLock::new();
        let whole = CHR10.get_or_init(|| Cohort::public("chr10_exercise/chr10", 1).unwrap());
        let is_common =
            |&snp: &usize| (400.0..1600.0).contains(&whole.copies(snp).iter().sum::<f64>());
        let cause = std::iter::repeat_with(|| rng.random_range(0..whole.typed.len()))
            .find(is_common)
            .unwrap();
        // All SNPs around the cause, and a sample of the rest. Those far from it count as another chromosome.
        let typed = whole
            .typed
            .iter()
            .copied()
            .filter(|&snp| snp != cause && (snp.abs_diff(cause) < 500 || snp % 20 == 0));
        let mut cohort = Cohort { typed: typed.collect(), ..whole.clone() };
        let position = whole.plain.places[cause].1;
        cohort.plain.places.iter_mut().for_each(|place| {
            place.0 = if (place.1 - position).abs() < 10_000_000 { "1" } else { "2" }.into()
        });
        cohort
            .thinned(snps)
            .measured(sum([standardised(whole.copies(cause), 0.6), whole.noise(rng, 0.4)]))
    }),
];
