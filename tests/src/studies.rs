//! Studies made for a test.

use std::fs::File;
use std::path::Path;

use interloci::formats::{self, Fileset, StudyFile};
use interloci::simulate::{Cause, Model, Simulation};
use interloci::study::{
    GenotypeSource, Genotypes, MISSING, Phenotype, Sample, Status, Study, Trait, Variant,
};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

/// A study as plain arrays.
#[derive(Clone, Debug)]
pub struct Plain {
    /// By variant, then by sample.
    pub calls: Vec<Vec<u8>>,
    /// 0 for a control, and 1 for a case.
    pub classes: Vec<Option<usize>>,
    /// Each variant's chromosome and position.
    pub places: Vec<(String, i64)>,
}

/// The makings of an awkward study.
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    pub snps: usize,
    pub samples: usize,
    pub case_share: f64,
    pub missing_calls: f64,
    pub missing_traits: f64,
    pub seed: u64,
}

impl Shape {
    pub fn new(snps: usize, samples: usize) -> Self {
        Self { snps, samples, case_share: 0.5, missing_calls: 0.0, missing_traits: 0.0, seed: 1 }
    }

    /// SNPs of every kind: rare, common, lacking a genotype, constant, copied, and associated.
    pub fn draw(self) -> Plain {
        let mut rng = ChaCha8Rng::seed_from_u64(self.seed);
        let class = |_| {
            (!rng.random_bool(self.missing_traits))
                .then(|| usize::from(rng.random_bool(self.case_share)))
        };
        let mut classes: Vec<_> = (0..self.samples).map(class).collect();
        classes[..2].copy_from_slice(&[Some(0), Some(1)]);
        let mut calls: Vec<Vec<u8>> = Vec::new();
        for at in 0..self.snps {
            let (kind, frequency) = (rng.random_range(0..12), rng.random_range(0.02..0.98));
            let missing = if rng.random_bool(0.2) { 0.0 } else { self.missing_calls };
            let call = |sample: usize| {
                let alleles = [(); 2].map(|()| u8::from(rng.random_bool(frequency)));
                match kind {
                    // So that two SNPs always vary.
                    _ if at < 2 && sample < 2 => sample as u8,
                    _ if rng.random_bool(missing) => MISSING,
                    0 => 2 * alleles[0],
                    1 => alleles[0],
                    2 => 1,
                    3 if at > 0 => calls[at - 1][sample],
                    4 if classes[sample] == Some(1) => alleles[0] + 1,
                    5 => u8::from(rng.random_bool(0.01)),
                    _ => alleles[0] + alleles[1],
                }
            };
            let column = (0..self.samples).map(call).collect();
            calls.push(column);
        }
        Plain { calls, classes, places: vec![("0".into(), 0); self.snps] }
    }
}

impl Plain {
    pub fn name(variant: usize) -> String {
        format!("snp{}", variant + 1)
    }

    /// The place of the variant that [`Plain::name`] gives this name.
    pub fn index(name: &str) -> usize {
        name["snp".len()..].parse::<usize>().unwrap() - 1
    }

    pub fn of(study: &Study) -> Self {
        let samples = 0..study.samples().len();
        let calls = |variant: usize| {
            let calls = study.genotypes().calls(variant as u32);
            samples.clone().map(|sample| calls.get(sample)).collect()
        };
        Self {
            calls: (0..study.variants().len()).map(calls).collect(),
            classes: samples
                .clone()
                .map(|at| study.cohort().status(at).map(|status| status as usize))
                .collect(),
            places: study
                .variants()
                .iter()
                .map(|one| (one.chromosome.to_string(), one.position))
                .collect(),
        }
    }

    pub fn study(&self) -> Study {
        let statuses =
            self.classes.iter().map(|class| class.map(|at| [Status::Control, Status::Case][at]));
        self.with(Phenotype::new(Trait::Binary(statuses.collect()), "a test"))
    }

    /// These genotypes with a quantitative trait, which is missing where the class is.
    pub fn measured(&self, mut value: impl FnMut(usize) -> f64) -> Study {
        let values =
            self.classes.iter().enumerate().map(|(sample, class)| class.map(|_| value(sample)));
        self.with(Phenotype::new(Trait::Quantitative(values.collect()), "a test"))
    }

    pub fn with(&self, phenotype: Phenotype) -> Study {
        let variant = |(at, (chromosome, position)): (usize, &(String, i64))| {
            Variant::new(
                Self::name(at),
                chromosome.as_str().into(),
                *position,
                ["A".into(), "C".into()],
            )
        };
        let samples = 0..self.classes.len();

        Study::new(
            self.places.iter().enumerate().map(variant).collect(),
            samples.map(|at| Sample::new(format!("f{}", at / 2), format!("i{at}"))).collect(),
            Genotypes::from_fn(self.calls.len(), self.classes.len(), |at, sample| {
                self.calls[at][sample]
            }),
            phenotype,
        )
        .unwrap()
    }
}

/// 1,600 samples, with the cases divided 1:3 if there are two causes.
pub fn with_causes(models: &[Model], snps: u32, seed: u64) -> (Study, Vec<Cause>) {
    let ratio = (models.len() == 2).then(|| "1:3".into());
    Simulation { model: models.to_vec(), ratio, snps, ..Simulation::default() }
        .generate(seed)
        .unwrap()
}

/// A draw from the standard normal distribution.
pub fn normal(rng: &mut ChaCha8Rng) -> f64 {
    (-2.0 * (1.0 - rng.random::<f64>()).ln()).sqrt()
        * (std::f64::consts::TAU * rng.random::<f64>()).cos()
}

/// A study from a file of any format.
#[track_caller]
pub fn read(path: impl AsRef<Path>) -> Study {
    let open = |name: &str| File::open(name);
    let filesets = Fileset::find(&[path.as_ref().to_str().unwrap()], &open).unwrap();
    formats::read(&filesets, &Default::default(), &open).unwrap()
}

/// Writes `study.bed`, `study.bim` and `study.fam`.
pub fn write(study: &Study, folder: &Path) {
    for file in StudyFile::PLINK {
        file.write(
            study,
            File::create(folder.join("study").with_extension(file.suffix())).unwrap(),
        )
        .unwrap();
    }
}
