//! From trials to rates, means and comparisons.

use interloci_core::sort::Sort;
use interloci_core::stats::{ln_f_tail, normal_quantile};

use super::Trial;
use super::method::Method;
use super::scenarios::Scenario;
use crate::methods::power_results::{Comparison, PowerRow, Share};

impl Share {
    fn of(trials: &[Trial], holds: impl Fn(&Trial) -> bool) -> Self {
        let (count, z) = (trials.len() as f64, normal_quantile(0.975));
        let successes = trials.iter().filter(|trial| holds(trial)).count() as f64;
        let middle = (successes + z * z / 2.0) / (count + z * z);
        let spread = libm::sqrt(successes * (count - successes) / count + z * z / 4.0);
        let margin = z * spread / (count + z * z);
        let (low, high) = ((middle - margin).max(0.0), (middle + margin).min(1.0));
        Self { value: successes / count, low, high }
    }
}

fn mean(values: impl Iterator<Item = f64>) -> Option<f64> {
    let (count, sum) = values.fold((0.0, 0.0), |(count, sum), value| (count + 1.0, sum + value));
    (count > 0.0).then(|| sum / count)
}

fn found_all(trial: &Trial) -> bool {
    trial.causes > 0 && trial.causes_found == trial.causes
}

impl PowerRow {
    pub(super) fn new(
        scenario: &Scenario,
        [snps, samples]: [u32; 2],
        method: &Method,
        trials: Vec<Trial>,
        nulls: Option<Vec<Trial>>,
    ) -> Self {
        let power = |holds: &dyn Fn(&Trial) -> bool| {
            (trials[0].causes > 0).then(|| Share::of(&trials, holds))
        };
        let threshold = nulls.as_ref().map(|nulls| {
            let mut scores: Vec<_> = nulls.iter().map(|trial| trial.best_score).collect();
            scores.order_by(|a, b| b.total_cmp(a));
            scores[(method.request.pair_options().alpha * scores.len() as f64) as usize]
        });
        let checks = || trials.iter().filter_map(|trial| trial.check);
        Self {
            scenario: scenario.name.clone(),
            snps,
            samples,
            method: method.name.clone(),
            replicates: trials.len() as u32,
            power_one: power(&|trial| trial.causes_found > 0),
            power_all: power(&found_all),
            found: Share::of(&trials, |trial| trial.found).value,
            error: Share::of(&trials, |trial| trial.erred),
            calibrated: threshold.and_then(|least| power(&|trial| trial.weakest_cause > least)),
            null_error: nulls.map(|nulls| Share::of(&nulls, |trial| trial.erred)),
            reported: mean(trials.iter().map(|trial| trial.reported.into())).unwrap_or(0.0),
            correct: mean(trials.iter().map(|trial| trial.correct.into())).unwrap_or(0.0),
            paper: scenario.paper.get(&method.name).copied(),
            bias: mean(checks().map(|check| check.bias)),
            coverage: mean(checks().map(|check| check.covered.into())),
            trials,
        }
    }
}

/// The sample size at which a curve through all rows reaches a power, which is steadier than any
/// one row. A test's probit of power is about linear in the root of the sample size.
pub fn samples_for(target: f64, rows: &[PowerRow]) -> Option<f64> {
    let point = |row: &PowerRow| {
        let power = row.calibrated.or(row.power_all)?.value;
        (power > 0.0 && power < 1.0).then(|| {
            let probit = normal_quantile(power);
            let weight = libm::exp(-probit * probit) / (power * (1.0 - power));
            [libm::sqrt(row.samples.into()), probit, weight]
        })
    };
    let points: Vec<_> = rows.iter().filter_map(point).collect();
    let mean = |value: &dyn Fn(f64, f64) -> f64| {
        points.iter().map(|&[x, y, weight]| weight * value(x, y)).sum::<f64>()
            / points.iter().map(|point| point[2]).sum::<f64>()
    };
    let (root, probit) = (mean(&|x, _| x), mean(&|_, y| y));
    let slope = mean(&|x, y| (x - root) * (y - probit)) / mean(&|x, _| (x - root) * (x - root));
    let wanted = root + (normal_quantile(target) - probit) / slope;
    let tried = f64::from(rows.first()?.samples)..=f64::from(rows.last()?.samples);
    Some(2.0 * libm::round(wanted * wanted / 2.0))
        .filter(|samples| slope > 0.0 && tried.contains(samples))
}

/// Compares each two methods. `rows` has one row for each method, scenario after scenario.
pub fn comparisons(rows: &[PowerRow], methods: usize) -> Vec<Comparison> {
    type Measure = (&'static str, fn(&Trial) -> f64);
    const MEASURES: [Measure; 3] = [
        ("power_all", |trial| found_all(trial).into()),
        ("reported", |trial| trial.reported.into()),
        ("correct", |trial| trial.correct.into()),
    ];
    let mut all = Vec::new();
    for rows in (rows.len() > methods).then_some(rows).into_iter().chain(rows.chunks(methods)) {
        let one = (rows.len() == methods).then_some(&rows[0]);
        let later = |first| (first + 1..methods).map(move |second| (first, second));
        for (first, second) in (0..methods).flat_map(later) {
            for (name, measure) in MEASURES {
                let trials = |at| rows.iter().skip(at).step_by(methods).flat_map(|row| &row.trials);
                let pairs = trials(first).zip(trials(second));
                let differences: Vec<_> = pairs.map(|(a, b)| measure(a) - measure(b)).collect();
                let studies = differences.len() as u32;
                let difference = mean(differences.iter().copied()).unwrap_or(0.0);
                let squares: f64 =
                    differences.iter().map(|one| (one - difference) * (one - difference)).sum();
                let se = || libm::sqrt(squares / f64::from(studies - 1) / f64::from(studies));
                let t = (squares > 0.0).then(|| difference / se());
                all.push(Comparison {
                    scenario: one.map_or("all".into(), |row| row.scenario.clone()),
                    size: one.map(|row| [row.snps, row.samples]),
                    methods: [first, second].map(|at| rows[at].method.clone()),
                    measure: name.into(),
                    studies,
                    difference,
                    t,
                    p: t.map(|t| ln_f_tail(t * t, 1, studies - 1).p()),
                });
            }
        }
    }
    all
}
