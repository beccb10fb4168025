//! Power studies: scenarios × methods × replicates.

mod estimates;
mod method;
pub(crate) mod replicate;
mod scenarios;

use interloci_core::sort::Sort;
use std::sync::Arc;

use interloci_core::study::Study;
use interloci_core::work::{Estimate, Planner};
use replicate::{Replicate, Template};
pub(crate) use scenarios::PowerPlan;
pub use scenarios::SHIPPED;
use scenarios::Scenario;

pub use crate::methods::power_results::{Comparison, Power, PowerRow, SampleSize, Share, Trial};
pub use crate::options::power::PowerOptions;
use crate::{Error, Result};

/// The search for a sample size ends once it is known within this factor, or is out of range.
const PRECISION: f64 = 1.04;
const SAMPLE_SIZES: std::ops::RangeInclusive<u32> = 20..=1_000_000;

struct Runner {
    plan: PowerPlan,
    template: Option<Arc<Template>>,
    planner: Planner,
}

pub(crate) async fn run(plan: PowerPlan, study: Arc<Study>, planner: Planner) -> Result<Power> {
    let template = (!study.variants.is_empty()).then(|| Arc::new(Template::of(&study)));
    let runner = Runner { plan, template, planner };
    let (PowerPlan { scenarios, methods, options }, mut power) = (&runner.plan, Power::default());
    if let Some(target) = options.target_power {
        for scenario in scenarios {
            for method in 0..methods.len() {
                runner.search(scenario, method, target, &mut power).await?;
            }
        }
        return Ok(power);
    }
    let all: Vec<_> = (0..methods.len()).collect();
    let at_most = options.calibrate.is_none().then_some(1.0);
    runner.planner.set_estimate(Estimate { pairs: None, at_most });
    power.rows = runner.rows(scenarios, &all, "Simulating and analysing").await?;
    power.comparisons = estimates::comparisons(&power.rows, methods.len());
    Ok(power)
}

impl Runner {
    /// The numbers of SNPs and samples in a scenario's studies.
    fn size(&self, Scenario { simulation, .. }: &Scenario) -> [u32; 2] {
        self.template.as_deref().map_or([simulation.snps, simulation.samples], Template::size)
    }

    /// For each scenario, each replicate's trial of each method.
    async fn trials(
        &self,
        scenarios: &[Scenario],
        methods: &[usize],
        replicates: u32,
        stage: &str,
    ) -> Result<Vec<Vec<Vec<Trial>>>> {
        let requests: Arc<[_]> =
            methods.iter().map(|&at| self.plan.methods[at].name.clone()).collect();
        let costs = |scenario: &Scenario| {
            let [snps, samples] = self.size(scenario).map(f64::from);
            vec![methods.len() as f64 * (1e8 + snps * snps * samples / 8.0); replicates as usize]
        };
        let costs = scenarios.iter().flat_map(costs).collect();
        let (all, template, PowerOptions { seed, proxy_r2, calibrate, .. }) =
            (scenarios.to_vec(), self.template.clone(), self.plan.options.clone());
        let unit = move |at: usize| {
            let scenario = &all[at / replicates as usize];
            Replicate {
                simulation: scenario.as_json(),
                template: template.clone(),
                methods: requests.clone(),
                seed: scenario.seed(seed, at as u32 % replicates),
                proxy_r2,
                needs_scores: calibrate.is_some(),
            }
        };
        let mut outcomes = self.planner.run(stage.to_owned(), costs, unit).await?.into_iter();
        let of_scenario = |scenario: &Scenario| {
            let trials = outcomes.by_ref().take(replicates as usize).collect::<Result<_, String>>();
            trials.map_err(|cause| Error::Study(format!("{}: {cause}", scenario.name)))
        };
        scenarios.iter().map(of_scenario).collect()
    }

    async fn rows(
        &self,
        scenarios: &[Scenario],
        methods: &[usize],
        stage: &str,
    ) -> Result<Vec<PowerRow>> {
        let options = &self.plan.options;
        let mut nulls = Vec::new();
        for null in scenarios.iter().map(Scenario::without_causes) {
            if options.calibrate.is_some() && !nulls.contains(&null) {
                nulls.push(null);
            }
        }
        let (count, label) =
            (options.calibrate.unwrap_or(1), "Calibrating on studies without a cause");
        let null_trials = self.trials(&nulls, methods, count, label).await?;
        let trials = self.trials(scenarios, methods, options.replicates(), stage).await?;
        let mut rows = Vec::new();
        for (scenario, trials) in scenarios.iter().zip(trials) {
            let null = nulls.iter().position(|null| *null == scenario.without_causes());
            let (null, size) = (null.map(|at| &null_trials[at]), self.size(scenario));
            for (at, method) in methods.iter().map(|&at| &self.plan.methods[at]).enumerate() {
                let column =
                    |trials: &Vec<Vec<Trial>>| trials.iter().map(|all| all[at].clone()).collect();
                rows.push(PowerRow::new(scenario, size, method, column(&trials), null.map(column)));
            }
        }
        Ok(rows)
    }

    /// Doubles or halves the samples until the target is bracketed, and then bisects.
    async fn search(
        &self,
        scenario: &Scenario,
        method: usize,
        target: f64,
        power: &mut Power,
    ) -> Result<()> {
        let (mut too_few, mut enough, mut samples) = (None, None, scenario.simulation.samples);
        let first_row = power.rows.len();
        loop {
            let sized = scenario.with_samples(samples);
            if !SAMPLE_SIZES.contains(&samples) || sized.simulation.validate().is_err() {
                break;
            }
            let rows = self.rows(&[sized], &[method], &format!("Trying {samples} samples")).await?;
            let reached =
                rows[0].calibrated.or(rows[0].power_all).is_some_and(|share| share.value >= target);
            *(if reached { &mut enough } else { &mut too_few }) = Some(f64::from(samples));
            power.rows.extend(rows);
            let next = match (too_few, enough) {
                (Some(low), Some(high)) if high <= (low * PRECISION).max(low + 3.0) => break,
                (Some(low), Some(high)) => libm::sqrt(low * high),
                (Some(low), None) => 2.0 * low,
                (None, _) => f64::from(samples) / 2.0,
            };
            samples = 2 * libm::round(next / 2.0) as u32;
        }
        power.rows[first_row..].order_by_key(|row| row.samples);
        let fitted = estimates::samples_for(target, &power.rows[first_row..]);
        let samples = enough.map(|samples| fitted.unwrap_or(samples) as u32);
        let (scenario, method) = (scenario.name.clone(), self.plan.methods[method].name.clone());
        power.sample_sizes.push(SampleSize { scenario, method, samples });
        Ok(())
    }
}
