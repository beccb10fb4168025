//! FDR against R and a plain sort, and permutation against a naive Westfall–Young.

use interloci::Request;
use interloci::drivers::{GpuLimits, Inline};
use interloci::methods::Findings;
use interloci::options::{Correction, PairOptions, PairTest, Rules, TwoLombOptions};
use interloci::simulate::{Model, Simulation};
use interloci::study::{Covariate, Phenotype};
use interloci_tests::programs::{Folder, number};
use interloci_tests::studies::{Plain, Shape, normal, with_causes};
use interloci_tests::{
    assert_close, naive, on_gpu, open_gpu, run_on, scan, scan_with, skipped, testing, two_lomb,
    unadjusted, up_to,
};
use rand::rngs::ChaCha8Rng;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};

fn by(correction: Correction) -> PairOptions {
    PairOptions { correction, ..PairOptions::default() }
}

#[test]
fn fdr_is_rs_p_adjust() {
    if skipped("r") {
        return;
    }
    let folder = Folder::with(&Shape::new(60, 300).draw().study());
    folder.interloci("scan study --test association --correction fdr --report-p 1 --adjust none");
    folder
        .write("adjust.R", "cat(p.adjust(read.delim('interloci.pairs.tsv')$p, 'BH'), sep = '\n')");
    let (pairs, adjusted) =
        (folder.table("interloci.pairs.tsv"), folder.run("Rscript", "adjust.R"));
    assert_eq!(pairs.len(), adjusted.lines().count());
    for (pair, expected) in
        pairs.iter().zip(adjusted.lines().map(|line| line.parse::<f64>().unwrap()))
    {
        assert_close(number(pair, "p_adj"), expected, 2e-5 * expected);
        assert_eq!(pair["significant"] == "1", expected <= 0.05);
    }
    assert!(["0", "1"].iter().all(|flag| pairs.iter().any(|pair| pair["significant"] == *flag)));
}

/// Studies with too many pairs to rank them all: one with a few hits, and one with so many that
/// their p-values must be binned.
#[test]
fn fdr_is_exact_where_it_cannot_hold_every_p_value() {
    for (snps, associated, fewest) in [(700, 4, 1000), (1200, 450, 300_000)] {
        let mut plain = Plain::of(
            &Simulation { snps, samples: 300, ..Simulation::default() }.generate(1).unwrap().0,
        );
        let mut rng = ChaCha8Rng::seed_from_u64(1);
        for calls in &mut plain.calls[..associated] {
            calls[..150].iter_mut().filter(|_| rng.random_bool(0.35)).for_each(|call| *call = 2);
        }
        let mut p: Vec<_> =
            naive::scan(&plain, Rules::Default).into_values().map(|pair| pair.p).collect();
        p.sort_by(f64::total_cmp);
        let ratio = |at: usize| p[at] * p.len() as f64 / (at + 1) as f64;
        let accepted = (0..p.len()).rfind(|&at| ratio(at) <= 0.05).unwrap() + 1;
        let findings =
            scan(&plain.study(), unadjusted(PairOptions { top: 300, ..by(Correction::Fdr) }));
        assert!(accepted > fewest, "{accepted}");
        assert_eq!(findings.scans[0].significant, accepted as u64);
        for pair in findings.pairs.iter().filter(|pair| pair.significant).step_by(20) {
            let expected = (p.partition_point(|&other| other < pair.p * 0.999_999)..p.len())
                .map(ratio)
                .fold(1.0, f64::min);
            assert_close(pair.p_adj, expected, 0.002 * expected);
        }
    }
}

/// Twelve SNPs with five copies of each, so that Bonferroni's correction is 25 times too strict.
fn with_copies() -> Plain {
    let mut plain = Plain::of(
        &Simulation { snps: 12, samples: 300, missing: 0.02, ..Simulation::default() }
            .generate(1)
            .unwrap()
            .0,
    );
    plain.calls = plain.calls.iter().cycle().take(60).cloned().collect();
    plain.places = vec![("0".into(), 0); 60];
    plain
}

/// The adjusted p-values must be those of as many permutations made here, within sampling error.
fn assert_like_naive(findings: &Findings, mut minimum: impl FnMut(&mut ChaCha8Rng) -> f64) {
    let (done, mut rng) = (findings.scans[0].permutations.unwrap(), ChaCha8Rng::seed_from_u64(1));
    let minima: Vec<_> = (0..1000).map(|_| minimum(&mut rng)).collect();
    for pair in findings.pairs.iter().filter(|pair| pair.p < 0.05) {
        let expected = minima.iter().filter(|&&minimum| minimum <= pair.p).count() as f64 / 1000.0;
        let error =
            ((expected * (1.0 - expected) + 0.002) * (1.0 / 1000.0 + 1.0 / f64::from(done))).sqrt();
        assert_close(pair.p_adj, expected, 3.5 * error + 1.0 / f64::from(done));
    }
    assert!(findings.pairs[0].p_adj < 0.9 && done > 500);
}

/// At this level the best pair's significance stays in doubt, so no permutation is spared.
fn undecided(first_try: impl Fn(PairOptions) -> Findings) -> PairOptions {
    let options = PairOptions { correction: Correction::Permutation, ..up_to(1.0) };
    let mut alpha = 0.5;
    for _ in 0..3 {
        alpha = first_try(PairOptions { alpha, ..options.clone() }).pairs[0].p_adj.min(0.9);
    }
    PairOptions { alpha, ..options }
}

#[test]
fn permutation_is_westfall_and_youngs() {
    let plain = with_copies();
    let options = undecided(|options| scan(&plain.study(), options));
    let findings = scan(&plain.study(), options.clone());
    assert!(
        findings.pairs.iter().all(|pair| pair.significant == (pair.p_adj <= options.alpha + 1e-12))
    );
    let mut shuffled = Plain { calls: plain.calls[..24].to_vec(), ..plain.clone() };
    assert_like_naive(&findings, |rng| {
        shuffled.classes.shuffle(rng);
        naive::scan(&shuffled, Rules::Default).into_values().map(|pair| pair.p).fold(1.0, f64::min)
    });
}

#[test]
fn permutation_of_a_quantitative_trait_is_westfall_and_youngs() {
    let (plain, mut rng) = (with_copies(), ChaCha8Rng::seed_from_u64(1));
    let mut values: Vec<_> = (0..300).map(|_| normal(&mut rng)).collect();
    let study = plain.measured(|sample| values[sample]);
    let findings = scan(&study, undecided(|options| scan(&study, options)));
    let few =
        Plain { calls: plain.calls[..24].to_vec(), places: plain.places[..24].to_vec(), ..plain };
    assert_like_naive(&findings, |rng| {
        values.shuffle(rng);
        scan(&few.measured(|sample| values[sample]), PairOptions { top: 1, ..up_to(1.0) }).pairs[0]
            .p
    });
}

#[test]
fn permutation_stops_when_the_answer_is_clear_and_is_the_same_on_the_gpu() {
    let gpu = open_gpu(GpuLimits::default());
    // With one pair there is none in doubt, and (1 − 0.05)¹⁴⁴ is the first batch's chance under 0.001.
    for (snps, most, done) in [(2, 1000, 144), (80, 33, 33)] {
        let options = PairOptions { permutations: Some(most), ..by(Correction::Permutation) };
        let request =
            Request::Scan(testing(&[PairTest::Association, PairTest::Interaction], options));
        let study = with_causes(&[Model::Pure2], snps, 1).0;
        let findings = run_on(&Inline, &study, request.clone());
        assert_eq!(
            (findings.scans[0].permutations, findings.scans[0].significant),
            (Some(done), 1)
        );
        assert_close(findings.pairs[0].p_adj, 1.0 / f64::from(done + 1), 1e-12);
        if let Some(gpu) = &gpu {
            assert!(run_on(&on_gpu(gpu), &study, request) == findings && gpu.fault().is_none());
        }
    }
}

#[test]
fn permutation_finds_a_pair_beside_a_category_or_a_number() {
    let (study, _) = with_causes(&[Model::Pure2], 30, 1);
    let sites = Covariate::Categorical((0..1600).map(|at| Some(at % 3)).collect());
    let ages = Covariate::Numeric((0..1600).map(|at| Some(f64::from(at % 50))).collect());
    for covariate in [sites, ages] {
        let covariates = vec![("x".into(), covariate)];
        let study = Plain::of(&study).with(Phenotype { covariates, ..study.phenotype().clone() });
        assert!(
            scan_with(&study, testing(&[PairTest::Association], by(Correction::Permutation))).found
        );
    }
}

#[test]
fn permutation_holds_its_level_beside_a_numeric_covariate_that_follows_the_snps() {
    use interloci_tests::cohorts::{Cohort, UNRELATED, by_log_odds, sum};
    use rayon::prelude::*;
    let is_found = |&seed: &u64| {
        let rng = &mut ChaCha8Rng::seed_from_u64(seed);
        let cohort = Cohort::draw(rng, [6, 300], UNRELATED);
        let weight = sum([cohort.additive(rng, 2, 2.0), cohort.noise(rng, 2.0)]);
        let study = cohort.with_covariate(&weight).diagnosed(&by_log_odds(rng, weight.clone()));
        let options = PairOptions { permutations: Some(19), seed, ..by(Correction::Permutation) };
        scan_with(&study, testing(&[PairTest::Interaction], options)).found
    };
    let count = (1..=400).into_par_iter().filter(is_found).count();
    interloci_tests::assert_at_most_5_percent("permutation", count, 400);
    assert!(count >= 5);
}

#[test]
fn two_lomb_takes_each_correction_and_covariates() {
    let (study, causes) = with_causes(&[Model::Pure2, Model::Pure2], 100, 1);
    let site = Covariate::Categorical((0..1600).map(|at| Some(at % 2)).collect());
    let adjusted = Plain::of(&study)
        .with(Phenotype { covariates: vec![("site".into(), site)], ..study.phenotype().clone() });
    for (study, correction) in [
        (&study, Correction::Fdr),
        (&study, Correction::Permutation),
        (&adjusted, Correction::Bonferroni),
    ] {
        let findings = two_lomb(study, TwoLombOptions { pairs: by(correction), rounds: None });
        assert_eq!(
            (&findings.groups[0].snps, &findings.groups[1].snps),
            (&causes[1].snps, &causes[0].snps)
        );
        assert_eq!(findings.scans[0].permutations.is_some(), correction == Correction::Permutation);
    }
}
