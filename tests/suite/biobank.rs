//! The largest studies: half a million samples, and a genome for the models.

use interloci::study::{Genotypes, Phenotype, Sample, Status, Study, Trait, Variant};
use interloci_tests::assert_close;
use interloci_tests::programs::{Folder, number};
use rand::rngs::ChaCha8Rng;
use rand::{Rng, SeedableRng};

const SNPS: usize = 2000;
const SAMPLES: usize = 500_000;
const MAX_BYTES: f64 = (2 * SNPS * SAMPLES / 4) as f64 + 200e6;

/// Every other sample is a case, whose allele frequencies are higher by `shift` in 65,536.
fn folder(shift: u32) -> Folder {
    let rng = &mut ChaCha8Rng::seed_from_u64(1);
    let call = |snp: usize, sample: usize| {
        let (bits, limit) = (rng.next_u32(), 4000 + 12 * snp as u32 + shift * (sample as u32 % 2));
        u8::from(bits & 0xffff < limit) + u8::from(bits >> 16 < limit)
    };
    let variant = |at| Variant::new(format!("{at}"), "0".into(), 0, ["A".into(), "C".into()]);
    let statuses = (0..SAMPLES).map(|at| Some([Status::Control, Status::Case][at % 2])).collect();
    let study = Study::new(
        (0..SNPS).map(variant).collect(),
        (0..SAMPLES).map(|at| Sample::new("f", format!("s{at}"))).collect(),
        Genotypes::from_fn(SNPS, SAMPLES, call),
        Phenotype::new(Trait::Binary(statuses), "made up"),
    );
    Folder::with(&study.unwrap())
}

#[test]
#[ignore = "long"]
fn half_a_million_samples_are_counted_exactly() {
    let folder = folder(0);
    folder.interloci_within(
        MAX_BYTES,
        "scan study --test association --report-p 1e-4 --threads 2 --out screened",
    );
    folder.interloci_within(
        MAX_BYTES,
        "scan study --test association --report-p 1 --threads 2 --out all",
    );
    let (screened, all) = (folder.table("screened.pairs.tsv"), folder.table("all.pairs.tsv"));
    assert_eq!(screened.len(), all.iter().filter(|row| number(row, "p") <= 1e-4).count());
    assert!(screened.len() > 100);

    let bed = std::fs::read(folder.path("study.bed")).unwrap();
    for row in screened.iter().chain(all.iter().step_by(1000)) {
        let starts = ["snp1", "snp2"].map(|snp| 3 + number(row, snp) as usize * SAMPLES / 4);
        let code = |snp: usize, sample: usize| {
            usize::from(bed[starts[snp] + sample / 4] >> (2 * (sample % 4)) & 3)
        };
        let mut cells = [[0.0_f64; 2]; 16];
        (0..SAMPLES)
            .for_each(|sample| cells[4 * code(0, sample) + code(1, sample)][sample % 2] += 1.0);
        let terms = cells
            .iter()
            .map(|[controls, cases]| (cases - controls).powi(2) / (cases + controls).max(1.0));
        assert_close(number(row, "pearson"), terms.sum(), 1e-3);
    }
}

#[test]
#[ignore = "long"]
fn half_a_million_samples_fit_when_every_pair_is_significant() {
    let folder = folder(2000);
    folder.interloci_within(MAX_BYTES, "scan study --test association --threads 2");
    assert_eq!(folder.json("interloci.json")["scans"][0]["significant"], SNPS * (SNPS - 1) / 2);
}

#[test]
#[ignore = "long"]
fn the_tree_papers_real_size_fits_in_memory() {
    let folder = Folder::default();
    folder.interloci(
        "simulate --model polygenic --model 2snp-strong --snps 131821 --samples 6765 --out s",
    );
    for method in ["cart", "c50 --split-at median --rule-set", "logic", "forest"] {
        folder.interloci_within(2.0 * 223e6 + 500e6, &format!("{method} s"));
    }
}
