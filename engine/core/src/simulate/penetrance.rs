//! The penetrances that give a case/control model its prevalence and heritability.

use rand::RngExt;
use rand::rngs::ChaCha8Rng;

use super::Model;
use super::table::{GenotypeTable, genotype};
use crate::{Error, Result};

/// The powers of 1 + θ in the compositional paper's Table 6.
const ODDS_POWERS: [[u8; 9]; 4] = [
    [0, 0, 0, 0, 1, 2, 0, 2, 4],
    [0, 1, 1, 1, 0, 0, 1, 0, 0],
    [0, 0, 1, 0, 1, 0, 1, 0, 0],
    [0, 1, 0, 1, 0, 1, 0, 1, 0],
];

/// What is asked of one cause.
#[derive(Clone, Copy)]
pub struct CauseTargets {
    pub prevalence: Option<f64>,
    pub heritability: Option<f64>,
    pub frequency: Option<f64>,
}

/// A table of penetrances, with α and θ if its odds are α(1 + θ)ᵏ.
pub type Penetrances = (GenotypeTable, Option<[f64; 2]>);

pub fn of(model: &Model, targets: CauseTargets, rng: &mut ChaCha8Rng) -> Result<Penetrances> {
    let CauseTargets { prevalence, heritability, frequency } = targets;
    let frequencies = |usual| vec![frequency.unwrap_or(usual); model.loci()];
    let impossible = |cause: String| Error::Usage(format!("{model} {cause}"));
    let fixed = |is_given: bool, what: &str| {
        if is_given { Err(impossible(format!("has {what}"))) } else { Ok(()) }
    };
    let table = match model {
        Model::Pure2 | Model::Pure3 | Model::Pure4 => {
            fixed(frequency.is_some_and(|given| given != 0.5), "a --causal-maf of 0.5 only")?;
            fixed(
                prevalence.and(heritability).is_some(),
                "a --prevalence that its --heritability fixes; give one of them",
            )?;
            pure(model.loci(), targets).map_err(impossible)?
        }
        Model::Odds(_) | Model::Pattern(_) => {
            let (powers, frequency) = match model {
                Model::Pattern(pattern) => {
                    (std::array::from_fn(|cell| pattern.marks(cell).into()), 0.4)
                }
                Model::Odds(number @ 1..=4) => (ODDS_POWERS[usize::from(number - 1)], 0.2),
                _ => return Err(impossible("is no model".into())),
            };
            let usual = if *model == Model::Odds(1) { 0.03 } else { 0.02 };
            let wanted = [prevalence.unwrap_or(0.1), heritability.unwrap_or(usual)];
            return solve_odds(powers, frequencies(frequency), wanted).map_err(impossible);
        }
        Model::Random(_) => random(frequencies(0.4), targets, rng).map_err(impossible)?,
        Model::Table(values) => {
            let table = GenotypeTable::new(frequencies(0.5), |cell| values[cell]);
            if prevalence.or(heritability).is_some()
                || !(1e-12..1.0 - 1e-12).contains(&table.mean())
            {
                let cause = "a table sets its own prevalence and heritability, and must allow both cases and controls";
                return Err(Error::Usage(cause.into()));
            }
            table
        }
        Model::Null | Model::Quantitative(_) => GenotypeTable::new(Vec::new(), |_| 0.5),
    };
    Ok((table, None))
}

/// Rounds a limit down to three digits, so that the figure shown is itself possible.
fn at_most(limit: f64) -> f64 {
    let scale = libm::exp10(2.0 - libm::floor(libm::log10(limit.max(1e-9))));
    libm::floor(limit * scale) / scale
}

/// Tables 6 to 8 of the 2LOmb paper: the heterozygote at every locus, and the two genotypes whose
/// homozygotes alternate, make half and a quarter each of the cases.
fn pure(loci: usize, targets: CauseTargets) -> Result<GenotypeTable, String> {
    let mut table = GenotypeTable::new(vec![0.5; loci], |cell| {
        let copies: Vec<_> = genotype(cell, loci).collect();
        let alternates = copies.windows(2).all(|pair| pair[0] + pair[1] == 2);
        let risk: u32 = if copies[0] == 1 { 1 << (loci - 1) } else { 1 << (2 * loci - 2) };
        if alternates { risk.into() } else { 0.0 }
    });
    // The values are relative risks so far, with which h² = variance × K / (1 − K).
    let (variance, highest) = (table.variance(), 1.0 / f64::from(1_u32 << (2 * loci - 2)));
    let from_heritability = |heritability| heritability / (variance + heritability);
    let prevalence =
        targets.prevalence.unwrap_or(from_heritability(targets.heritability.unwrap_or(0.01)));
    if prevalence > highest {
        let prevalence = at_most(highest);
        let heritability = at_most(variance * highest / (1.0 - highest));
        return Err(format!(
            "can have a prevalence of up to {prevalence}, and a heritability of up to {heritability}"
        ));
    }
    table.values.iter_mut().for_each(|value| *value *= prevalence);
    Ok(table)
}

/// Where a rising function crosses 0 between two ends.
fn bisect([mut low, mut high]: [f64; 2], mut function: impl FnMut(f64) -> f64) -> f64 {
    for _ in 0..52 {
        let middle = (low + high) / 2.0;
        *(if function(middle) < 0.0 { &mut low } else { &mut high }) = middle;
    }
    (low + high) / 2.0
}

fn solve_odds(
    powers: [u8; 9],
    frequencies: Vec<f64>,
    [prevalence, heritability]: [f64; 2],
) -> Result<Penetrances, String> {
    const LARGEST_LOG: f64 = 30.0;
    let mut table = GenotypeTable::new(frequencies, |_| 0.0);
    if powers.iter().all(|&power| power == powers[0]) {
        table.values.fill(prevalence);
        return Ok((table, Some([prevalence / (1.0 - prevalence), 0.0])));
    }
    // Sets the table for ln(1 + θ), with the ln α that gives the prevalence.
    let set = |table: &mut GenotypeTable, ln_ratio: f64| {
        bisect([-5.0 * LARGEST_LOG, LARGEST_LOG], |ln_base| {
            let penetrance =
                |power: u8| 1.0 / (1.0 + libm::exp(-ln_base - f64::from(power) * ln_ratio));
            table.values = powers.map(penetrance).to_vec();
            table.mean() - prevalence
        })
    };
    set(&mut table, LARGEST_LOG);
    if table.heritability() <= heritability {
        return Err(format!(
            "at a prevalence of {prevalence} and a frequency of {} can have a heritability from 0 to {}",
            table.frequencies[0],
            at_most(table.heritability())
        ));
    }
    let ln_ratio = bisect([0.0, LARGEST_LOG], |ln_ratio| {
        set(&mut table, ln_ratio);
        table.heritability() - heritability
    });
    let ln_base = set(&mut table, ln_ratio);
    Ok((table, Some([libm::exp(ln_base), libm::expm1(ln_ratio)])))
}

/// A random interaction, scaled to the heritability. One that would leave the range of a
/// penetrance first is cut to that range and made an interaction again, until it fits.
fn random(
    frequencies: Vec<f64>,
    targets: CauseTargets,
    rng: &mut ChaCha8Rng,
) -> Result<GenotypeTable, String> {
    let (heritability, mut most) = (targets.heritability.unwrap_or(0.1), 0.0_f64);
    let mut table = GenotypeTable::new(frequencies, |_| 0.0);
    for _ in 0..(20_000 / table.values.len()).max(20) {
        table.values.fill_with(|| rng.random());
        for _ in 0..60 {
            table.keep_interaction();
            let [below, above] = [-1.0, 1.0]
                .map(|sign| table.values.iter().map(|value| sign * value).fold(0.0, f64::max));
            // Left open, the prevalence is the one that gives both ends the same room.
            let prevalence = targets.prevalence.unwrap_or(below / (below + above));
            let room = (prevalence / below).min((1.0 - prevalence) / above);
            let spread = prevalence * (1.0 - prevalence);
            let reachable = room * room * table.variance() / spread;
            let needed = room * libm::sqrt(heritability / reachable);
            let scale = if reachable >= heritability { needed } else { 1.1 * room };
            for value in &mut table.values {
                *value = (prevalence + scale * *value).clamp(0.0, 1.0);
            }
            if reachable >= heritability {
                return Ok(table);
            }
            most = most.max(reachable);
        }
    }
    let most = at_most(most);
    Err(format!("at this frequency and prevalence can have a heritability from 0 to about {most}"))
}
