//! Simulated case/control traits.

use crate::sort::Sort;
use rand::RngExt;
use rand::rngs::ChaCha8Rng;

use super::liability::Liability;
use super::loci::{Loci, Locus};
use super::table::{GenotypeTable, WeightedDraw, genotype};
use super::{Cause, Simulation, penetrance};
use crate::Result;
use crate::error::require;
use crate::study::{Genotypes, Status, Trait};

/// A study's trait and its calls at the causal SNPs, before the other SNPs are drawn.
pub struct Planted {
    pub statuses: Trait,
    pub causes: Vec<Cause>,
    /// Each causal variant, with each sample's copies of its minor allele.
    pub calls: Vec<(u32, Vec<u8>)>,
}

/// A cause with its SNPs and its penetrances.
pub type Placed = (Cause, Vec<Locus>, GenotypeTable);

pub fn next_cause(
    simulation: &Simulation,
    at: usize,
    loci: &mut Loci,
    rng: &mut ChaCha8Rng,
) -> Result<Placed> {
    let model = &simulation.model[at];
    let (table, odds) = penetrance::of(model, simulation.targets(at), rng)?;
    let frequency = table.frequencies.first().copied().unwrap_or(0.5);
    let taken = loci.take(model.loci(), frequency..=frequency, rng);
    let (prevalence, heritability) = (Some(table.mean()), table.heritability());
    let cause = Cause { prevalence, heritability, odds, ..Cause::new(model, &taken, &table) };
    Ok((cause, taken, table))
}

/// Fixes who is a case, and of which cause, and draws the causal genotypes to suit.
pub fn plant(simulation: &Simulation, loci: &mut Loci, rng: &mut ChaCha8Rng) -> Result<Planted> {
    let (samples, cases) = (simulation.samples, simulation.cases.unwrap_or(simulation.samples / 2));
    require(cases < samples, "--cases must be at least 1, and fewer than --samples")?;
    let weights = simulation.weights()?;
    let mut weight_left = weights.iter().map(|&weight| u64::from(weight)).sum::<u64>();
    let mut first_case = 0;
    let (mut causes, mut calls) = (Vec::new(), Vec::new());
    for (at, weight) in weights.into_iter().map(u64::from).enumerate() {
        let share = u64::from(cases - first_case) * weight / weight_left;
        let its_own = first_case..first_case + share as u32;
        (weight_left, first_case) = (weight_left - weight, its_own.end);
        let (cause, _, table) = next_cause(simulation, at, loci, rng)?;
        // The cases of another cause are, at this cause's loci, like the population.
        let [own, other, control] =
            [Some(Status::Case), None, Some(Status::Control)].map(|status| table.among(status));
        let choice = |sample| match sample {
            _ if its_own.contains(&sample) => &own,
            _ if sample < cases => &other,
            _ => &control,
        };
        let mut columns = vec![Vec::with_capacity(samples as usize); cause.variants.len()];
        for sample in 0..samples {
            let copies = genotype(choice(sample).draw(rng), columns.len());
            columns.iter_mut().zip(copies).for_each(|(column, copies)| column.push(copies));
        }
        calls.extend(cause.variants.iter().copied().zip(columns));
        if !cause.variants.is_empty() {
            causes.push(Cause { cases: its_own.len() as u32, ..cause });
        }
    }
    let status = |sample| Some(if sample < cases { Status::Case } else { Status::Control });
    Ok(Planted { statuses: Trait::Binary((0..samples).map(status).collect()), causes, calls })
}

/// Chooses cases among samples whose genotypes are given, keeping the models' odds ratios.
/// `place` gives the cause of each model.
pub fn ascertain(
    simulation: &Simulation,
    mut place: impl FnMut(usize, &mut ChaCha8Rng) -> Result<Placed>,
    genotypes: &Genotypes,
    liability: impl FnOnce(&[Cause]) -> Result<Liability>,
    rng: &mut ChaCha8Rng,
) -> Result<(Trait, Vec<Cause>)> {
    let samples = genotypes.samples();
    // Each sample's odds under each cause, scaled so that the cause makes its share of the cases.
    let (mut causes, mut odds) = (Vec::new(), Vec::new());
    for (at, weight) in simulation.weights()?.into_iter().enumerate() {
        let (cause, taken, table) = place(at, rng)?;
        let mut cells = vec![0; samples];
        for locus in taken {
            for (cell, copies) in cells.iter_mut().zip(locus.copies(genotypes, rng)) {
                *cell = 3 * *cell + usize::from(copies);
            }
        }
        let penetrances = || cells.iter().map(|&cell| table.values[cell]);
        let scale = f64::from(weight) / penetrances().sum::<f64>().max(1e-300);
        let scaled = |chance: f64| scale * chance / (1.0 - chance).max(1e-9);
        odds.push(Vec::from_iter(penetrances().map(scaled)));
        causes.push(cause);
    }
    let liability = liability(&causes)?;
    let of_causes = |sample: usize| odds.iter().map(move |of_cause| of_cause[sample]);
    let total =
        |at| liability.odds_ratio(at) * if odds.is_empty() { 1.0 } else { of_causes(at).sum() };
    // Ranking odds against uniform odds is Pareto sampling: it fixes the number of cases.
    let key = |sample| (total(sample) * (1.0 / rng.random::<f64>() - 1.0), sample);
    let mut ranked: Vec<_> = (0..samples).map(key).collect();
    ranked.retain(|&(_, sample)| total(sample) > 0.0);
    ranked.order_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
    let cases = simulation.cases.map_or(ranked.len() / 2, |cases| cases as usize);
    let most = ranked.len().min(samples - 1);
    let cause = format!("with these genotypes and models, --cases can be from 1 to {most}");
    require((1..=most).contains(&cases), &cause)?;
    let mut statuses = vec![Some(Status::Control); samples];
    for &(_, sample) in &ranked[..cases] {
        statuses[sample] = Some(Status::Case);
        if !odds.is_empty() {
            causes[WeightedDraw::new(of_causes(sample)).draw(rng)].cases += 1;
        }
    }
    causes.retain(|cause| !cause.variants.is_empty());
    Ok((Trait::Binary(statuses), causes))
}
