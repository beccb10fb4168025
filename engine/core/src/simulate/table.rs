//! A value for each genotype of a few SNPs, in Hardy–Weinberg equilibrium and without LD.

use rand::RngExt;
use rand::rngs::ChaCha8Rng;

use crate::study::Status;

/// Penetrances, or the means of a quantitative trait.
#[derive(Clone)]
pub struct GenotypeTable {
    /// Each SNP's minor allele frequency.
    pub frequencies: Vec<f64>,
    /// Each genotype's value, with the last SNP changing fastest.
    pub values: Vec<f64>,
    /// The frequency of each genotype.
    pub weights: Vec<f64>,
}

fn hardy_weinberg(minor: f64) -> [f64; 3] {
    let major = 1.0 - minor;
    [major * major, 2.0 * minor * major, minor * minor]
}

/// Each SNP's copies in the `cell`-th genotype.
pub fn genotype(cell: usize, loci: usize) -> impl Iterator<Item = u8> {
    (0..loci as u32).rev().map(move |place| (cell / 3_usize.pow(place) % 3) as u8)
}

impl GenotypeTable {
    pub fn new(frequencies: Vec<f64>, value: impl FnMut(usize) -> f64) -> Self {
        let cells = 0..3_usize.pow(frequencies.len() as u32);
        let weight = |cell| {
            let each = genotype(cell, frequencies.len()).zip(&frequencies);
            each.map(|(copies, &minor)| hardy_weinberg(minor)[usize::from(copies)]).product()
        };
        let weights = cells.clone().map(weight).collect();
        Self { frequencies, values: cells.map(value).collect(), weights }
    }

    /// The frequency and the value of each genotype.
    fn cells(&self) -> impl Iterator<Item = (&f64, &f64)> {
        self.weights.iter().zip(&self.values)
    }

    pub fn mean(&self) -> f64 {
        self.cells().map(|(weight, value)| weight * value).sum()
    }

    pub fn variance(&self) -> f64 {
        let mean = self.mean();
        self.cells().map(|(weight, value)| weight * (value - mean) * (value - mean)).sum()
    }

    /// The share of a disease's variance that a table of penetrances explains.
    pub fn heritability(&self) -> f64 {
        self.variance() / (self.mean() * (1.0 - self.mean()))
    }

    /// The mean at each genotype of each SNP.
    pub fn marginals(&self) -> Vec<[f64; 3]> {
        let mut sums = vec![[0.0; 3]; self.frequencies.len()];
        for (cell, (weight, value)) in self.cells().enumerate() {
            for (sums, copies) in sums.iter_mut().zip(genotype(cell, self.frequencies.len())) {
                sums[usize::from(copies)] += weight * value;
            }
        }
        let means = |(sums, &frequency): (&[f64; 3], &f64)| {
            std::array::from_fn(|at| sums[at] / hardy_weinberg(frequency)[at])
        };
        sums.iter().zip(&self.frequencies).map(means).collect()
    }

    /// The share of the variance that the SNPs explain one by one.
    pub fn main_share(&self) -> f64 {
        let alone = |(means, &frequency): ([f64; 3], &f64)| {
            Self::new(vec![frequency], |at| means[at]).variance()
        };
        let main: f64 = self.marginals().into_iter().zip(&self.frequencies).map(alone).sum();
        if self.variance() > 0.0 { (main / self.variance()).min(1.0) } else { 0.0 }
    }

    /// Removes the mean and all lower-order effects, leaving the interaction of all the SNPs.
    pub fn keep_interaction(&mut self) {
        for (place, &frequency) in (0..).zip(self.frequencies.iter().rev()) {
            let (stride, weights) = (3_usize.pow(place), hardy_weinberg(frequency));
            for block in self.values.chunks_mut(3 * stride) {
                for first in 0..stride {
                    let mean: f64 = (0..3).map(|at| weights[at] * block[first + at * stride]).sum();
                    (0..3).for_each(|at| block[first + at * stride] -= mean);
                }
            }
        }
    }

    /// The genotypes of cases, of controls, or of anyone. They are drawn from their conditional
    /// distribution, since waiting for cases of a rare disease is slow.
    pub fn among(&self, status: Option<Status>) -> WeightedDraw {
        WeightedDraw::new(self.cells().map(|(weight, penetrance)| match status {
            Some(Status::Case) => weight * penetrance,
            Some(Status::Control) => weight * (1.0 - penetrance),
            None => *weight,
        }))
    }
}

/// A weighted random choice of an index, held as cumulative weights.
pub struct WeightedDraw(Vec<f64>);

impl WeightedDraw {
    pub fn new(weights: impl Iterator<Item = f64>) -> Self {
        let running = weights.scan(0.0, |sum, weight| {
            *sum += weight;
            Some(*sum)
        });
        Self(running.collect())
    }

    pub fn draw(&self, rng: &mut ChaCha8Rng) -> usize {
        let point = rng.random::<f64>() * self.0[self.0.len() - 1];
        self.0.partition_point(|&sum| sum <= point).min(self.0.len() - 1)
    }
}
