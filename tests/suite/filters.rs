//! Quality control, beside PLINK and naive recounts.

use std::collections::HashMap;

use interloci::study::MISSING;
use interloci_tests::programs::{Folder, number, public_data};
use interloci_tests::studies::{self, Plain, Shape};
use interloci_tests::{assert_close, skipped};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

/// Three ancestries, linkage between neighbours, some relatives, and uneven missing calls.
fn population(snps: usize, samples: usize) -> Plain {
    let mut rng = ChaCha8Rng::seed_from_u64(5);
    let mut haplotypes = vec![[false; 2]; samples];
    let mut variant = |at: usize| {
        let common: f64 = rng.random_range(0.1..0.9);
        let frequencies = [(); 3].map(|()| common + rng.random_range(-0.1..0.1));
        let renewal = if at.is_multiple_of(5) { 1.0 } else { 0.3 };
        for sample in 0..samples {
            for side in 0..2 {
                if sample % 20 == 19 && side == 0 {
                    haplotypes[sample][0] = haplotypes[sample - 3][0];
                } else if rng.random_bool(renewal) {
                    haplotypes[sample][side] = rng.random_bool(frequencies[sample % 3]);
                }
            }
        }
        let call = |(sample, [a, b]): (usize, &[bool; 2])| match rng
            .random_bool(0.004 * (sample % 7) as f64)
        {
            true => MISSING,
            false => u8::from(*a) + u8::from(*b),
        };
        haplotypes.iter().enumerate().map(call).collect()
    };
    Plain {
        calls: (0..snps).map(&mut variant).collect(),
        classes: (0..samples).map(|at| Some(at / 3 % 2)).collect(),
        places: (0..snps as i64)
            .map(|at| (format!("{}", 1 + at / 2500), 1000 + 700 * at))
            .collect(),
    }
}

fn numbers(folder: &Folder, name: &str) -> Vec<f64> {
    folder.read(name).split_whitespace().map(|word| word.parse().unwrap()).collect()
}

#[track_caller]
fn assert_keeps_what_plink_keeps(folder: &Folder, input: &str, flags: &str) {
    folder.interloci(&format!("qc {input} {flags} --out ours"));
    folder.plink(&format!("--bfile {input} {flags} --keep-allele-order --make-bed --out theirs"));
    for (suffix, column) in [("bim", 1), ("bim", 4), ("fam", 1), ("fam", 2), ("fam", 4)] {
        let [ours, theirs] =
            ["ours", "theirs"].map(|side| folder.column(&format!("{side}.{suffix}"), column));
        assert!(
            ours == theirs,
            "{input} {flags}: {} and {} lines in the {suffix}",
            ours.len(),
            theirs.len()
        );
    }
    let [ours, theirs] =
        ["ours.bed", "theirs.bed"].map(|name| std::fs::read(folder.path(name)).unwrap());
    assert!(ours == theirs, "{flags}");
}

const FILTERS: [&str; 5] = [
    "--maf 0.2",
    "--geno 0.02",
    "--hwe 0.01",
    "--hwe 1e-9",
    "--mind 0.021 --geno 0.03 --hwe 0.05 --maf 0.05",
];

#[test]
fn the_filters_keep_what_plink_keeps_with_families_and_sex_chromosomes() {
    if skipped("plink") {
        return;
    }
    let mut plain =
        Shape { missing_calls: 0.025, missing_traits: 0.1, ..Shape::new(900, 200) }.draw();
    plain.places = (0..900)
        .map(|at| (["1", "2", "3", "23", "25"][at / 180].into(), 10 * at as i64 + 1))
        .collect();
    let folder = Folder::with(&plain.study());
    let with_family = |(at, line): (usize, &str)| {
        let father = if at % 5 == 0 { "someone" } else { "0" };
        line.replace("\t0\t0\t0\t", &format!("\t{father}\t0\t{}\t", at % 3)) + "\n"
    };
    folder.write(
        "study.fam",
        folder.read("study.fam").lines().enumerate().map(with_family).collect::<String>(),
    );
    folder.write("people", "f1 i2\nf1 i3\nf9 i18\nstranger x\n");
    folder.write("snps", "snp7\nsnp300\nsnp301\nsnp0\n");
    let lists = [
        "--keep people",
        "--remove people --exclude snps",
        "--extract snps",
        "--chr 1,3-23",
        "--not-chr X",
        "--nonfounders --maf 0.2",
    ];
    for flags in FILTERS.iter().chain(&lists) {
        assert_keeps_what_plink_keeps(&folder, "study", flags);
    }
}

#[test]
fn the_filters_keep_what_plink_keeps_of_public_data() {
    let (Some(data), false) = (public_data(""), skipped("plink")) else { return };
    for set in ["asthma/asthma", "chr10_exercise/chr10", "hs_mice/mice", "hapmap_ld/yri"] {
        for flags in FILTERS {
            assert_keeps_what_plink_keeps(&Folder::default(), &format!("{data}{set}"), flags);
        }
    }
}

fn assert_ld_is_plinks(folder: &Folder, input: &str) {
    let flags = "--ld-window 60 --ld-window-kb 30 --ld-window-r2 0";
    folder.interloci(&format!("ld {input} {flags}"));
    folder.plink(&format!("--bfile {input} --r2 dprime {flags}"));
    let (ours, theirs) = (folder.table("interloci.ld.tsv"), folder.table("plink.ld"));
    assert!(ours.len() == theirs.len() && ours.len() > 5000, "{} and {}", ours.len(), theirs.len());
    for (ours, theirs) in ours.iter().zip(&theirs) {
        assert_eq!([&ours["snp1"], &ours["snp2"]], [&theirs["SNP_A"], &theirs["SNP_B"]]);
        assert_close(number(ours, "r2"), number(theirs, "R2"), 2e-6);
        assert_close(number(ours, "dprime"), number(theirs, "DP"), 2e-6);
    }
}

#[test]
fn r2_and_d_prime_are_plinks() {
    if skipped("plink") {
        return;
    }
    assert_ld_is_plinks(&Folder::with(&population(300, 700).study()), "study");
    for set in ["ceph", "yri"].iter().filter_map(|set| public_data(&format!("hapmap_ld/{set}"))) {
        assert_ld_is_plinks(&Folder::default(), &set);
    }
}

fn naive_r2(a: &[u8], b: &[u8]) -> f64 {
    let both = a.iter().zip(b).filter(|(a, b)| **a != MISSING && **b != MISSING);
    let both: Vec<_> = both.map(|(&a, &b)| [f64::from(a), f64::from(b)]).collect();
    let mean =
        |value: &dyn Fn(&[f64; 2]) -> f64| both.iter().map(value).sum::<f64>() / both.len() as f64;
    let covariance = |i: usize, j: usize| {
        mean(&|pair| pair[i] * pair[j]) - mean(&|pair| pair[i]) * mean(&|pair| pair[j])
    };
    covariance(0, 1).powi(2) / (covariance(0, 0) * covariance(1, 1))
}

#[test]
fn pruning_leaves_no_correlated_pair_and_about_as_many_as_plink() {
    let plain = population(5000, 150);
    let folder = Folder::with(&plain.study());
    for (window, reach) in [("20", 19), ("10kb", 14)] {
        folder.interloci(&format!("qc study --indep-pairwise {window} 5 0.2"));
        let kept: Vec<_> =
            folder.column("interloci.bim", 1).iter().map(|name| Plain::index(name)).collect();
        for (at, &first) in kept.iter().enumerate() {
            for &second in kept[at + 1..]
                .iter()
                .take_while(|&&second| second <= first + reach && second / 2500 == first / 2500)
            {
                assert!(naive_r2(&plain.calls[first], &plain.calls[second]) <= 0.2 + 1e-9);
            }
        }
        if !skipped("plink") {
            folder.plink(&format!("--bfile study --indep-pairwise {window} 5 0.2"));
            assert_close(
                kept.len() as f64 / folder.column("plink.prune.in", 0).len() as f64,
                1.0,
                0.08,
            );
        }
    }
}

/// The correlation of each of our components with PLINK's.
fn agreement(folder: &Folder, count: usize) -> Vec<f64> {
    let ours = folder.table("interloci.pcs.tsv");
    let of = |at: usize| {
        let theirs = folder.column("plink.eigenvec", 2 + at);
        let products = ours.iter().zip(theirs).map(|(row, theirs)| {
            number(row, &format!("PC{}", at + 1)) * theirs.parse::<f64>().unwrap()
        });
        products.sum::<f64>().abs()
    };
    (0..count).map(of).collect()
}

fn assert_relationships_are_plinks(folder: &Folder, input: &str) {
    folder.interloci(&format!("qc {input} --make-rel --pcs 10"));
    folder.plink(&format!("--bfile {input} --make-rel"));
    let (ours, theirs) = (numbers(folder, "interloci.rel"), numbers(folder, "plink.rel"));
    assert_eq!(ours.len(), theirs.len());
    ours.iter()
        .zip(theirs)
        .for_each(|(&ours, theirs)| assert_close(ours, theirs, 1e-6 + 1e-5 * theirs.abs()));
    folder.plink(&format!("--bfile {input} --pca 10"));
    agreement(folder, 10).into_iter().for_each(|correlation| assert_close(correlation, 1.0, 1e-5));
    for (at, theirs) in numbers(folder, "plink.eigenval").into_iter().enumerate() {
        assert_close(
            folder.json("interloci.json")["eigenvalues"][at].as_f64().unwrap() / theirs,
            1.0,
            1e-5,
        );
    }
}

#[test]
fn relationships_and_components_are_plinks() {
    if skipped("plink") {
        return;
    }
    assert_relationships_are_plinks(&Folder::with(&population(2500, 301).study()), "study");
    assert_relationships_are_plinks(&Folder::with(&population(500, 21).study()), "study");
    for set in ["hapmap_ld/ceph", "chr10_exercise/chr10"].into_iter().filter_map(public_data) {
        assert_relationships_are_plinks(&Folder::default(), &set);
    }
}

#[test]
fn components_without_the_matrix_are_eigenvectors_of_it() {
    let folder = Folder::with(&population(600, 5100).study());
    folder.interloci("qc study --make-rel --pcs 4");
    let (matrix, rows) = (numbers(&folder, "interloci.rel"), folder.table("interloci.pcs.tsv"));
    for at in 0..4 {
        let vector: Vec<_> = rows.iter().map(|row| number(row, &format!("PC{}", at + 1))).collect();
        let value = folder.json("interloci.json")["eigenvalues"][at].as_f64().unwrap();
        let entry = |row: usize, column: usize| {
            matrix[row.max(column) * (row.max(column) + 1) / 2 + row.min(column)]
        };
        let residual = |row: usize| {
            (0..5100).map(|column| entry(row, column) * vector[column]).sum::<f64>()
                - value * vector[row]
        };
        assert!((0..5100).map(|row| residual(row).powi(2)).sum::<f64>().sqrt() < 1e-3 * value);
    }
}

#[test]
fn no_relatives_remain_and_no_fewer_samples_than_with_plink() {
    let folder = Folder::with(&population(6000, 240).study());
    folder.interloci("qc study --make-rel --out all");
    let matrix = numbers(&folder, "all.rel");
    for cutoff in [0.25, 0.06] {
        folder.interloci(&format!("qc study --rel-cutoff {cutoff}"));
        let kept: Vec<usize> =
            folder.column("interloci.fam", 1).iter().map(|id| id[1..].parse().unwrap()).collect();
        for (at, &row) in kept.iter().enumerate() {
            assert!(kept[..at].iter().all(|column| matrix[row * (row + 1) / 2 + column] <= cutoff));
        }
        assert!(kept.len() <= 228);
        if !skipped("plink") {
            folder.plink(&format!("--bfile study --rel-cutoff {cutoff}"));
            assert!(kept.len() >= folder.column("plink.rel.id", 0).len());
        }
    }
}

#[test]
fn filters_on_an_analysis_equal_qc_before_it_on_any_threads() {
    let folder = Folder::with(&population(3000, 400).study());
    let filters = "--mind 0.022 --maf 0.15 --not-region 1:1-200,000 --indep-pairwise 30 5 0.3 --rel-cutoff 0.3";
    let summary = folder.interloci(&format!("scan study {filters} --pcs 2 --threads 1 --out one"));
    folder.interloci(&format!("scan study {filters} --pcs 2 --threads 5 --out five"));
    folder.interloci(&format!("qc study {filters} --out clean"));
    folder.interloci("scan clean --pcs 2 --out after");
    for (other, suffix) in [
        ("five", "pairs.tsv"),
        ("five", "pcs.tsv"),
        ("after", "pairs.tsv"),
        ("clean", "removed.tsv"),
    ] {
        assert!(
            folder.read(&format!("one.{suffix}")) == folder.read(&format!("{other}.{suffix}")),
            "{other}"
        );
    }
    assert!(
        summary.contains("--not-region 1:1-200,000 removed 285 variants")
            && summary.contains("PC1 and PC2"),
        "{summary}"
    );
    let mut listed = HashMap::<_, u64>::new();
    folder
        .table("one.removed.tsv")
        .iter()
        .for_each(|row| *listed.entry(row["filter"].clone()).or_default() += 1);
    for step in &folder.json("one.json")["filters"].as_array().unwrap()[1..] {
        let flag = step["filter"].as_str().unwrap()[2..].split(' ').next().unwrap();
        assert_eq!(Some(listed[flag]), step["samples"].as_u64().or(step["variants"].as_u64()));
    }
}

#[test]
fn components_remove_the_inflation_from_ancestry() {
    let mut plain = population(2000, 1500);
    plain.classes = (0..1500).map(|at| Some(usize::from(at / 3 % 5 < [1, 2, 4][at % 3]))).collect();
    let folder = Folder::with(&plain.study());
    let lambda = |flags: &str| {
        folder.interloci(&format!("scan study {flags}"));
        folder.json("interloci.json")["singleInflation"]["lambda"].as_f64().unwrap()
    };
    assert!(lambda("--adjust none") > 1.5);
    assert_close(lambda("--adjust none --pcs 2"), 1.0, 0.15);
    assert_close(lambda(""), 1.0, 0.15);
}

#[test]
fn qc_removes_the_snps_that_a_scan_sets_aside() {
    let folder = Folder::with(&Shape::new(200, 300).draw().study());
    folder.interloci("qc study --marginal-p 0.05 --out qc");
    folder.interloci("scan study --marginal-p 0.05 --adjust none");
    let set_aside =
        folder.table("interloci.single.tsv").into_iter().filter(|row| row["set_aside"] == "1");
    let removed: Vec<_> =
        folder.table("qc.removed.tsv").into_iter().map(|row| row["id"].clone()).collect();
    assert!(removed.len() > 10 && set_aside.map(|row| row["snp"].clone()).eq(removed));
}

#[test]
fn genes_reach_further_upstream_on_their_own_strand() {
    let mut plain = Shape::new(8, 50).draw();
    plain.places = [7999, 8000, 20_500, 20_501, 49_499, 49_500, 62_000, 62_001]
        .map(|at| ("chr1".into(), at))
        .to_vec();
    let folder = Folder::with(&plain.study());
    let files = [
        "track name=genes\n1\t9999\t20000\tFWD\t0\t+\n1\t49999\t60000\tREV\t0\t-\n",
        "##gff-version 3\nchr1\ts\tgene\t10000\t20000\t.\t+\t.\tID=a;Name=FWD\nchr1\ts\texon\t1\t90000\t.\t+\t.\tID=e\n\
         chr1\ts\tgene\t50000\t60000\t.\t-\t.\tID=REV\n##FASTA\n>1\nACGT\n",
        "1\ts\tgene\t10000\t20000\t.\t+\t.\tgene_id \"a\"; gene_name \"FWD\";\n1\ts\tgene\t50000\t60000\t.\t-\t.\tgene_id \"REV\";\n",
    ];
    for file in files {
        folder.write("genes", file);
        folder.interloci("qc study --genes genes");
        assert_eq!(folder.column("interloci.bim", 3), ["8000", "20500", "49500", "62000"]);
    }
    folder.write("genes", "NC_1\t1\t99999\tA\n");
    folder.assert_fails("qc study --genes genes --out x", 1, &["\"NC_1:2\"", "\"chr1:7999\""]);
}

#[test]
fn results_name_their_genes() {
    let (study, causes) = studies::with_causes(&[interloci::simulate::Model::Pure2], 50, 1);
    let folder = Folder::with(&study);
    let [first, second] = [0, 1].map(|at| 1000 * (Plain::index(&causes[0].snps[at]) + 1));
    folder.write("genes", format!("1 {} {first} ONE\n1 {} {second} TWO\n", first - 1, second - 1));
    let summary =
        folder.interloci("2lomb study --genes genes --keep-intergenic --upstream 0 --downstream 0");
    assert!(
        summary.contains(&format!("Gene ONE: {}, paired with TWO", causes[0].snps[0])),
        "{summary}"
    );
    let rows = folder.table("interloci.pairs.tsv");
    assert_eq!([&rows[0]["gene1"], &rows[0]["gene2"]], ["ONE", "TWO"]);
    assert!(rows.iter().any(|row| row["gene1"] == "NA"));
}

#[test]
fn x_is_analysed_on_request_and_sex_makes_no_finding() {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let is_male = |sample: usize| sample.is_multiple_of(2);
    let mut call = |sample| {
        let alleles = [(); 2].map(|()| u8::from(rng.random_bool(0.4)));
        alleles[0] + alleles[usize::from(!is_male(sample))]
    };
    let plain = Plain {
        calls: (0..30).map(|_| (0..2000).map(&mut call).collect()).collect(),
        classes: (0..2000).map(|at| Some(usize::from((at / 2 % 5 > 0) == is_male(at)))).collect(),
        places: (0..30).map(|at| ("23".into(), at + 1)).collect(),
    };
    let folder = Folder::with(&plain.study());
    let with_sex = |(at, line): (usize, &str)| {
        line.replace("\t0\t0\t0\t", &format!("\t0\t0\t{}\t", 1 + at % 2)) + "\n"
    };
    folder.write(
        "study.fam",
        folder.read("study.fam").lines().enumerate().map(with_sex).collect::<String>(),
    );
    folder.assert_fails("scan study", 1, &["autosomal"]);
    let min_p = |flags: &str| {
        folder.interloci(&format!("scan study --test association {flags}"));
        folder.table("interloci.single.tsv").iter().map(|row| number(row, "p")).fold(1.0, f64::min)
    };
    assert!(min_p("--chr X") > 0.05 / 30.0);
    assert!(min_p("--chr-set 29") < 1e-20);
}

#[test]
fn a_filter_that_matches_or_leaves_nothing_says_so() {
    let folder = Folder::with(&Shape::new(20, 50).draw().study());
    folder.write("list", "rs1\n");
    folder.assert_fails(
        "qc study --extract list",
        1,
        &["--extract list leaves no variant", "\"rs1\"", "\"snp"],
    );
    folder.assert_fails(
        "qc study --keep list",
        1,
        &["list: its IDs match no sample", "\"rs1\"", "\"f0 i0\""],
    );
    folder.assert_fails("qc study --chr 7", 1, &["--chr 7 leaves no variant"]);
    folder.assert_fails("qc study --indep-pairwise 5kb 1 0.2", 1, &["needs positions"]);
    folder.assert_fails("qc study --pcs 20", 1, &["--pcs 20 is too many"]);
    folder.assert_fails("qc study --maf 0.6", 2, &["--maf"]);
    folder.assert_fails("qc study --out study", 1, &["study.bed is an input"]);
}
