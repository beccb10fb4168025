//! The tree paper's quantitative traits.

use rand::rngs::ChaCha8Rng;

use super::cause::Check;
use super::liability::Liability;
use super::loci::{Loci, Locus};
use super::table::{GenotypeTable, genotype};
use super::variates::normal;
use super::{Cause, Model, Quantitative, Simulation, polygenic};
use crate::Result;
use crate::stats::terms::CONSTANT;
use crate::stats::vectors::inner;
use crate::stats::{Sums, normal_quantile};
use crate::study::{Genotypes, Trait};

const POLYGENIC_HERITABILITY: f64 = 0.3;

/// Each term's coefficient, and its value in each sample.
type Terms = Vec<(f64, Vec<f64>)>;

pub struct TraitPart {
    kind: Quantitative,
    pub loci: Vec<Locus>,
}

pub fn choose(simulation: &Simulation, loci: &mut Loci, rng: &mut ChaCha8Rng) -> Vec<TraitPart> {
    let part = |(at, model): (usize, &Model)| {
        let &Model::Quantitative(kind) = model else { return None };
        let wanted =
            simulation.targets(at).frequency.map_or(0.4..=0.5, |frequency| frequency..=frequency);
        Some(TraitPart { kind, loci: loci.take(model.loci(), wanted, rng) })
    };
    simulation.model.iter().enumerate().filter_map(part).collect()
}

/// The products of every subset of some SNPs, each with the coefficient of its order.
fn terms(copies: &[u8], coefficients: [f64; 3]) -> impl Iterator<Item = (f64, f64)> {
    (1_u32..1 << copies.len()).map(move |subset| {
        let members = copies.iter().enumerate().filter(|(at, _)| subset >> at & 1 == 1);
        let product = members.map(|(_, &copies)| f64::from(copies)).product();
        (coefficients[subset.count_ones() as usize - 1], product)
    })
}

/// The sum of the parts and of noise, of which the `liability` takes a share. The polygenic part
/// brings noise of its own.
pub fn draw(
    parts: &[TraitPart],
    genotypes: &Genotypes,
    liability: impl FnOnce(&[Cause]) -> Result<Liability>,
    rng: &mut ChaCha8Rng,
) -> Result<(Trait, Vec<Cause>)> {
    let samples = genotypes.samples();
    let (mut causes, mut designs, mut noise) = (Vec::new(), Vec::new(), [0.0; 2]);
    for TraitPart { kind, loci } in parts {
        let copies: Vec<_> = loci.iter().map(|locus| locus.copies(genotypes, rng)).collect();
        let model = Model::Quantitative(*kind);
        let frequencies: Vec<_> = loci.iter().map(|locus| locus.frequency).collect();
        let mut design = Terms::new();
        causes.push(if let Quantitative::Products { coefficients, .. } = *kind {
            design.resize_with((1 << loci.len()) - 1, Default::default);
            for sample in 0..samples {
                let own: Vec<_> = copies.iter().map(|copies| copies[sample]).collect();
                for (term, (factor, value)) in design.iter_mut().zip(terms(&own, coefficients)) {
                    term.0 = factor;
                    term.1.push(value);
                }
            }
            let mean = |cell| {
                let own: Vec<_> = genotype(cell, loci.len()).collect();
                terms(&own, coefficients).map(|(a, b)| a * b).sum()
            };
            let table = GenotypeTable::new(frequencies, mean);
            noise[0] = 1.0;
            let heritability = table.variance() / (table.variance() + 1.0);
            Cause { heritability, ..Cause::new(&model, loci, &table) }
        } else {
            let heritability = POLYGENIC_HERITABILITY;
            design.push((1.0, polygenic::scores(loci, &copies, heritability, rng)));
            noise[1] += 1.0 - heritability;
            let plain = Cause::new(&model, loci, &GenotypeTable::new(Vec::new(), |_| 0.0));
            Cause { frequencies, heritability, main_share: 1.0, values: Vec::new(), ..plain }
        });
        designs.push(design);
    }
    let (deviation, liability) = (libm::sqrt(noise[0] + noise[1]), liability(&causes)?);
    let value = |sample: usize| {
        let terms = designs.iter().flatten();
        let genetic: f64 = terms.map(|(coefficient, values)| coefficient * values[sample]).sum();
        genetic + deviation * liability.measurement(sample, normal(rng))
    };
    let values: Vec<_> = (0..samples).map(value).collect();
    for (cause, check) in causes.iter_mut().zip(checks(&designs, &values).unwrap_or_default()) {
        cause.check = Some(check);
    }
    Ok((Trait::Quantitative(values.into_iter().map(Some).collect()), causes))
}

/// Checks all parts in one regression, since LD may correlate them. Gives `None` if the samples are
/// too few to tell the terms apart.
fn checks(designs: &[Terms], values: &[f64]) -> Option<Vec<Check>> {
    let terms: Vec<_> = designs.iter().flatten().collect();
    let (mut sums, mut row) = (Sums::new(terms.len()), Vec::new());
    for (sample, &value) in values.iter().enumerate() {
        row.splice(.., terms.iter().map(|term| term.1[sample]));
        sums.add(1.0, 0, &row, 1.0, value);
    }
    let solution = sums.solve(&[CONSTANT]);
    let ((explained, rank), estimates) = (solution.last(usize::MAX), solution.coefficients());
    let df = values.len().checked_sub(rank).filter(|&df| df > 0 && rank > terms.len())?;
    let (residual, mut first) = ((inner(values, values) - explained) / df as f64, 0);
    let check = |design: &Terms| {
        let own = first..first + design.len();
        first = own.end;
        let bias = own.clone().map(|at| estimates[at] - terms[at].0).sum::<f64>();
        let error = libm::sqrt(residual * solution.variance_of_sum(own));
        Check { bias, covered: bias.abs() <= normal_quantile(0.975) * error }
    };
    Some(designs.iter().map(check).collect())
}
