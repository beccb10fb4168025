//! Which pairs are listed, and what is said of them.

use interloci::methods::Verdict;
use interloci::options::{PairOptions, Rules};
use interloci::simulate::{Model, Simulation};
use interloci::study::MISSING;
use interloci_tests::programs::Folder;
use interloci_tests::studies::{Plain, Shape, with_causes};
use interloci_tests::{assert_close, naive, scan, up_to};

/// Noise, and one SNP that cases mostly carry.
fn with_strong_snp() -> Plain {
    let mut plain = Plain::of(&with_causes(&[], 300, 1).0);
    for (sample, class) in plain.classes.iter().enumerate() {
        if *class == Some(1) && sample % 2 == 0 {
            plain.calls[10][sample] = 2;
        }
    }
    plain
}

#[test]
fn the_best_hundred_are_listed_even_where_the_test_is_conservative() {
    // In 12 samples no p-value is small, so the first scan's threshold is too strict.
    for samples in [12, 400] {
        let plain = Plain::of(
            &Simulation { snps: 700, samples, ..Simulation::default() }.generate(1).unwrap().0,
        );
        let findings = scan(&plain.study(), PairOptions::default());
        let mut expected: Vec<_> =
            naive::scan(&plain, Rules::Default).into_values().map(|pair| pair.p).collect();
        expected.sort_by(f64::total_cmp);
        assert_eq!((findings.pairs.len(), findings.pairs_to_list), (100, 100));
        for (pair, expected) in findings.pairs.iter().zip(expected) {
            assert_close(pair.p, expected, 1e-6 * expected);
        }
    }
}

#[test]
fn marginal_pairs_count_the_same_whether_or_not_they_are_listed() {
    let folder = Folder::with(&with_strong_snp().study());
    // By default such pairs are no discoveries, and FDR does not count them.
    for correction in ["bonferroni", "fdr --adjust none"] {
        let counts = |listing: &str| {
            let tests = "--test association,compositional";
            folder.interloci(&format!("scan study {tests} --correction {correction}{listing}"));
            let scans = &folder.json("interloci.json")["scans"];
            [0, 1].map(|at| ["significant", "marginal"].map(|count| scans[at][count].as_u64()))
        };
        let only_counted = counts("");
        assert!(only_counted.iter().all(|[_, marginal]| *marginal > Some(200)));
        assert_eq!(only_counted, counts(" --report-p 0.01"));
    }
}

#[test]
fn a_cut_list_is_the_start_of_the_whole_one_and_gives_its_length() {
    let study = Shape::new(150, 200).draw().study();
    let whole = scan(&study, up_to(0.5));
    let cut = scan(&study, PairOptions { top: 1500, ..up_to(0.5) });
    assert!(whole.pairs.len() > 3100);
    assert_eq!(cut.pairs_to_list, whole.pairs.len() as u64);
    let names = |pairs: &[interloci::methods::Pair]| {
        pairs.iter().map(|pair| (pair.snp1.clone(), pair.snp2.clone())).collect::<Vec<_>>()
    };
    assert_eq!(names(&cut.pairs), names(&whole.pairs[..1500]));
}

#[test]
fn pairs_that_one_snp_explains_are_counted_and_listed_only_on_request() {
    let study = with_strong_snp().study();
    let findings = scan(&study, PairOptions::default());
    assert_eq!((findings.scans[0].significant, findings.scans[0].marginal), (299, 299));
    assert!(!findings.found && findings.pairs.iter().all(|pair| !pair.significant));

    let requested = scan(&study, up_to(1e-20)).pairs;
    assert_eq!(requested.len(), 299);
    assert!(requested.iter().all(|pair| pair.significant && pair.verdict == Verdict::Marginal));
}

#[test]
fn marginal_p_sets_snps_aside_in_a_scan() {
    let findings = scan(
        &with_strong_snp().study(),
        PairOptions { marginal_p: Some(1e-8), ..PairOptions::default() },
    );
    assert_eq!(
        (findings.scans[0].set_aside.join(" ").as_str(), findings.scans[0].significant),
        ("snp11", 0)
    );
}

#[test]
fn significance_is_bonferroni_over_the_pairs_tested() {
    let findings = scan(&with_strong_snp().study(), PairOptions { alpha: 0.2, ..up_to(1.0) });
    let pairs = findings.pairs.len() as f64;
    for pair in &findings.pairs {
        assert_close(pair.p_adj, (pair.p * pairs).min(1.0), 1e-12);
        assert_eq!(pair.significant, pair.p_adj <= 0.2);
    }
    let significant = findings.pairs.iter().filter(|pair| pair.significant).count();
    assert_eq!(significant as u64, findings.scans[0].significant);
    assert!(significant > 0);
}

#[test]
fn which_allele_a_file_counts_changes_nothing_but_its_name() {
    let plain = Shape { missing_calls: 0.05, ..Shape::new(40, 301) }.draw();
    let mut flipped = plain.clone();
    flipped
        .calls
        .iter_mut()
        .flatten()
        .filter(|call| **call != MISSING)
        .for_each(|call| *call = 2 - *call);
    let [before, after] = [plain, flipped].map(|plain| scan(&plain.study(), up_to(1.0)).pairs);
    for (before, after) in before.iter().zip(&after) {
        assert_eq!(
            (&before.snp1, &before.snp2, before.p, before.maf1),
            (&after.snp1, &after.snp2, after.p, after.maf1)
        );
        // At a frequency of 0.5 the first allele in the alphabet is counted.
        assert_eq!(before.allele1 == after.allele1, before.maf1 == 0.5);
    }
}

#[test]
fn copies_of_a_pairs_snps_fall_into_its_clump() {
    let (study, causes) = with_causes(&[Model::Pure2], 50, 1);
    let mut plain = Plain::of(&study);
    for snp in &causes[0].snps {
        plain.calls.push(plain.calls[Plain::index(snp)].clone());
        plain.places.push(("0".into(), 0));
    }
    let pairs = scan(&plain.study(), PairOptions::default()).pairs;
    assert!(pairs[..4].iter().all(|pair| pair.clump == 1
        && pair.p == pairs[0].p
        && pair.verdict == Verdict::Interaction));
    // Ties stand in the order of the input.
    assert!(
        pairs[..4].is_sorted_by_key(|pair| [&pair.snp1, &pair.snp2].map(|name| Plain::index(name)))
    );
    assert!(pairs[4].clump == 2 && !pairs[4].significant);
}

#[test]
fn unusable_variants_and_samples_are_left_out_and_counted() {
    let mut plain = Plain::of(&with_causes(&[], 10, 1).0);
    plain.calls[0].fill(1);
    plain.calls[1].fill(MISSING);
    plain.places[2].0 = "chrX".into();
    plain.places[3].1 = -5;
    plain.places[4] = ("0".into(), 0);
    plain.classes[..3].fill(None);
    let findings = scan(&plain.study(), PairOptions::default());
    let removed = &findings.study.removed;
    assert_eq!((removed.monomorphic, removed.non_autosomal, removed.negative_position), (2, 1, 1));
    assert_eq!(
        (removed.samples_without_trait, findings.pairs.len(), findings.pairs[0].n),
        (3, 15, 1597)
    );
}
