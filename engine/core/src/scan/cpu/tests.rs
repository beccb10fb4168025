//! The kernel at every width of vector that this processor has, against direct counts.

use std::sync::Arc;

use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use super::*;
use crate::model::{Depth, PairData, Residuals, Response, SnpStats, TraitModel};
use crate::options::PairTest;
use crate::scan::screen::Bound;
use crate::scan::snp::Snp;
use crate::scan::tile::Tiling;
use crate::stats::{Cell, Statistic};
use crate::study::{Cohort, Genotypes, MISSING, Status};

const EVERYTHING: Screen = Screen { bound: Bound::Pearson, base: -1.0, slope: 0.0 };

fn levels() -> Vec<Level> {
    let best = Level::new();
    #[cfg(target_arch = "x86_64")]
    let lesser = [
        best.as_avx2().map(Level::Avx2),
        best.as_sse4_2().map(Level::Sse4_2),
        Some(Level::baseline()),
    ];
    #[cfg(not(target_arch = "x86_64"))]
    let lesser: [Option<Level>; 0] = [];
    [best].into_iter().chain(lesser.into_iter().flatten()).collect()
}

fn study(snps: usize, samples: usize, missing: f64) -> (Genotypes, Arc<Cohort>) {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let statuses = [None, Some(Status::Case), Some(Status::Control), Some(Status::Control)];
    let statuses: Vec<_> = (0..samples).map(|_| statuses[rng.random_range(0..4)]).collect();
    let genotypes = Genotypes::from_fn(snps, samples, |snp, _| {
        let frequency = (snp % 10) as f64 / 10.0 + 0.05;
        let copies = u8::from(rng.random_bool(frequency)) + u8::from(rng.random_bool(frequency));
        if rng.random_bool(missing) { MISSING } else { copies }
    });
    (genotypes, Arc::new(Cohort::new(&statuses)))
}

#[test]
fn every_level_counts_every_pair() {
    for (snps, samples, missing) in
        [(600, 70, 0.0), (530, 131, 0.1), (20, 9_001, 0.0), (9, 200_003, 0.02)]
    {
        let (genotypes, cohort) = study(snps, samples, missing);
        let single = |variant| SnpStats {
            counts: cohort.count_codes(genotypes.calls(variant)),
            score: Default::default(),
        };
        let all = (0..snps as u32).map(|variant| Snp::new(variant, &single(variant)));
        let (tiling, strata) =
            (Tiling::new(samples as u32, 1).within(all.collect()), Strata::classes(&cohort));
        for level in levels() {
            let mut seen = std::collections::BTreeSet::new();
            for at in 0..tiling.costs().len() {
                scan_at(level, &tiling.tile(at), &strata, &[EVERYTHING], &genotypes, &mut |pair| {
                    let (snps, table) = pair.oriented(&strata);
                    let variants = snps.map(|snp| snp.variant);
                    let [first, second] = variants.map(|variant| genotypes.calls(variant));
                    assert_eq!(table, cohort.count_pair(first, second), "{level:?}");
                    assert!(seen.insert(variants));
                });
            }
            assert_eq!(seen.len(), snps * (snps - 1) / 2, "{level:?}");
        }
    }
}

#[test]
fn every_level_counts_every_pair_in_each_permutation_of_a_batch() {
    for (snps, samples, missing) in [(300, 90, 0.0), (20, 1_100, 0.1), (8, 140_000, 0.0)] {
        let (genotypes, cohort) = study(snps, samples, missing);
        let (response, mut rng) =
            (Response::binary(cohort.clone(), Arc::default()), ChaCha8Rng::seed_from_u64(1));
        let responses: Vec<_> = (0..5).map(|_| response.permuted(&mut rng)).collect();
        let strata = Strata::of(&responses, true);
        let snp = |variant| {
            Snp::new(
                variant,
                &SnpStats {
                    counts: cohort.count_codes(genotypes.calls(variant)),
                    score: Default::default(),
                },
            )
        };
        let columns: Vec<_> = (0..snps as u32).map(snp).collect();
        let tile = Tile { rows: columns.clone(), columns, diagonal: true };
        for level in levels() {
            let mut seen = 0;
            scan_at(level, &tile, &strata, &[EVERYTHING], &genotypes, &mut |pair| {
                let (snps, table) = pair.oriented(&strata);
                let [first, second] = snps.map(|snp| genotypes.calls(snp.variant));
                assert_eq!(
                    table.0,
                    responses[pair.trait_index].cohort.count_pair(first, second).0,
                    "{level:?}"
                );
                seen += 1;
            });
            assert_eq!(seen, 5 * snps * (snps - 1) / 2);
        }
    }
}

#[test]
fn every_level_counts_the_same_permutations() {
    for (samples, permutations) in [(77, 128..1500), (8_001, 0..130)] {
        let (genotypes, cohort) = study(6, samples, 0.05);
        let pairs = vec![[0, 1], [2, 5], [3, 4]];
        let batch = Permutations {
            cohort: cohort.clone(),
            pairs,
            first_pair: 0,
            permutations,
            seed: 9,
            round: 2,
            statistic: Statistic::Smaller,
            pairs_tested: 1,
        };
        let expected = permute_one_by_one(&batch, &genotypes, samples);
        for level in levels() {
            let mut found = Vec::new();
            let mut keep =
                |pair, permutation, cells: &[Cell; 9]| found.push((permutation, pair, *cells));
            dispatch!(level, simd => shuffles::count(simd, &batch, EVERYTHING, &genotypes, &mut keep));
            found.sort_unstable();
            assert!(found == expected, "{level:?}");
        }
    }
}

/// Selection sampling from the same streams, a permutation and a sample at a time.
fn permute_one_by_one(
    batch: &Permutations,
    genotypes: &Genotypes,
    samples: usize,
) -> Vec<(u32, usize, [Cell; 9])> {
    let members: Vec<_> = (0..samples).filter(|&at| batch.cohort.status(at).is_some()).collect();
    let mut tables = Vec::new();
    for permutation in batch.permutations.clone() {
        let stream = u64::from(batch.round) << 32 | u64::from(permutation / 128);
        let mut rng =
            crate::random::stream(batch.seed, crate::random::Purpose::Permutation, stream);
        let (mut statuses, mut cases_left) = (vec![None; samples], batch.cohort.sizes()[1]);
        for (done, &sample) in members.iter().enumerate() {
            let mut draws = [0_u32; 128];
            rng.fill(&mut draws);
            let uniform = (draws[permutation as usize % 128] >> 8) as f32 / 16_777_216.0;
            let is_case = uniform * ((members.len() - done) as f32) < cases_left as f32;
            cases_left -= u32::from(is_case);
            statuses[sample] = Some(if is_case { Status::Case } else { Status::Control });
        }
        let permuted = Cohort::new(&statuses);
        assert_eq!(permuted.sizes(), batch.cohort.sizes());
        for (at, pair) in batch.pairs.iter().enumerate() {
            let counts = permuted.count_pair(genotypes.calls(pair[0]), genotypes.calls(pair[1])).0;
            tables.push((permutation, at, crate::stats::Table(counts).cells()));
        }
    }
    tables
}

#[test]
fn every_levels_bounds_pass_each_pair_at_its_own_p_value() {
    let (genotypes, cohort) = study(40, 300, 0.03);
    let single = |variant| SnpStats {
        counts: cohort.count_codes(genotypes.calls(variant)),
        score: Default::default(),
    };
    let binary = Response::binary(cohort.clone(), Arc::default());
    let members = Arc::new(Cohort::new(
        &(0..300).map(|at| cohort.status(at).and(Some(Status::Control))).collect::<Vec<_>>(),
    ));
    let values = (0..300).map(|at| ((at * 7919 % 101) as f64 / 30.0).exp() - 8.0).collect();
    let residuals = Residuals::new(values, Vec::new(), &members, &Default::default());
    let quantitative = Response {
        cohort: members,
        regressors: Arc::default(),
        model: TraitModel::Linear { residuals, raw: None },
    };
    for ((response, test), as_permuted) in [&binary, &quantitative]
        .into_iter()
        .flat_map(|response| PairTest::ALL.map(|test| (response, test)))
        .flat_map(|one| [(one, false), (one, true)])
    {
        let strata = Strata::of(std::slice::from_ref(response), as_permuted);
        for first in 0..39 {
            let snps = [first, first + 1].map(|variant| Snp::new(variant, &single(variant)));
            let pair = PairData::new(
                response,
                Statistic::Smaller,
                snps.map(|snp| (genotypes.calls(snp.variant), false)),
                None,
            );
            let ln_p = pair.score(test, Depth::Unadjusted, None).ln_p;
            let screen = match response.is_quantitative() {
                true => Screen::quantitative(test, ln_p, strata.samples),
                false => Screen::binary(test, Statistic::Smaller, ln_p, strata.samples),
            };
            let tile = Tile { rows: vec![snps[0]], columns: vec![snps[1]], diagonal: false };
            for level in levels() {
                let mut passed = 0;
                scan_at(level, &tile, &strata, &[screen], &genotypes, &mut |_| passed += 1);
                assert_eq!(passed, 1, "{level:?} {screen:?} {first}");
            }
        }
    }
}
