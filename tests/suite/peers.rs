//! Agreement with PLINK 1.9 and with R.

use std::collections::HashMap;

use interloci::methods::Pair;
use interloci::simulate::Simulation;
use interloci_tests::naive::counts_of;
use interloci_tests::programs::{Folder, Rows, number, public_data};
use interloci_tests::studies::Shape;
use interloci_tests::{assert_close, scan, skipped, up_to};

const PLINK: &str = "plink1.9";

/// A study that PLINK itself simulated and wrote, with every pair listed by interloci.
fn scanned_plink_study() -> (Folder, HashMap<[String; 2], HashMap<String, String>>) {
    let folder = Folder::default();
    folder.write("model", "30 noise 0.03 0.6 1 1\n5 risk 0.2 0.5 1.5 3\n");
    let sizes = "--simulate-ncases 401 --simulate-ncontrols 702 --simulate-missing 0.02";
    folder.run(PLINK, &format!("--simulate model {sizes} --seed 1 --make-bed --out study"));
    folder.interloci("scan study --test association --report-p 1 --adjust none");
    let by_names = folder
        .table("interloci.pairs.tsv")
        .into_iter()
        .map(|row| ([row["snp1"].clone(), row["snp2"].clone()], row));
    let pairs = by_names.collect();
    (folder, pairs)
}

fn plink(folder: &Folder, arguments: &str, output: &str) -> Rows {
    folder.run(PLINK, &format!("--bfile study --allow-no-sex {arguments}"));
    let rows = folder.table(output);
    assert!(!rows.is_empty());
    rows
}

#[test]
fn the_interaction_deviance_is_plinks_boost_statistic() {
    if skipped("plink") {
        return;
    }
    let (folder, pairs) = scanned_plink_study();
    let rows = plink(&folder, "--fast-epistasis boost --epi1 1", "plink.epi.cc");
    assert_eq!(rows.len(), pairs.len());
    for row in rows {
        let ours = &pairs[&[row["SNP1"].clone(), row["SNP2"].clone()]];
        // PLINK stops fitting at a tolerance of 0.001.
        assert_close(number(ours, "interaction_deviance"), number(&row, "STAT"), 0.005);
        assert_eq!(ours["interaction_df"], row["DF"]);
    }
}

#[test]
fn linkage_is_plinks() {
    if skipped("plink") {
        return;
    }
    let (folder, pairs) = scanned_plink_study();
    for (flag, theirs, ours) in [("", "R2", "r2"), ("dprime", "DP", "dprime")] {
        for row in plink(&folder, &format!("--r2 inter-chr {flag} --ld-window-r2 0"), "plink.ld") {
            let pair = &pairs[&[row["SNP_A"].clone(), row["SNP_B"].clone()]];
            assert_close(number(pair, ours), number(&row, theirs), 1e-4);
        }
    }
}

#[test]
fn single_snps_have_plinks_alleles_frequencies_and_test() {
    if skipped("plink") {
        return;
    }
    let (folder, _) = scanned_plink_study();
    let singles = folder.table("interloci.single.tsv");
    for (ours, theirs) in singles.iter().zip(plink(&folder, "--freq", "plink.frq")) {
        assert_eq!((&ours["snp"], &ours["allele"]), (&theirs["SNP"], &theirs["A1"]));
        assert_close(number(ours, "maf"), number(&theirs, "MAF"), 1e-4);
        assert_eq!(2.0 * number(ours, "n"), number(&theirs, "NCHROBS"));
    }
    // PLINK's genotypic test is Pearson's, as under the paper's rules.
    folder.interloci("2lomb study --rules published");
    let genotypic = plink(&folder, "--model --cell 0", "plink.model")
        .into_iter()
        .filter(|row| row["TEST"] == "GENO");
    for (ours, theirs) in folder.table("interloci.single.tsv").iter().zip(genotypic) {
        assert_close(
            number(ours, "stat"),
            number(&theirs, "CHISQ"),
            1e-3 * number(ours, "stat") + 1e-6,
        );
    }
}

#[test]
fn the_benchmark_prints_a_ratio_to_plink() {
    if skipped("plink") {
        return;
    }
    let printed = Folder::default()
        .interloci("benchmark --case 300x200:0.01 --threads 1 --test regression --quantitative");
    let row: Vec<_> = printed
        .lines()
        .find(|line| line.trim().starts_with("regression"))
        .unwrap()
        .split_whitespace()
        .collect();
    assert!(row[3].strip_suffix('×').unwrap().parse::<f64>().unwrap() > 0.0, "{printed}");
}

#[test]
fn sparse_tables_have_the_interaction_test_of_rs_glm() {
    if skipped("r") {
        return;
    }
    let mut pairs = Vec::new();
    for (samples, case_share) in [(25, 0.5), (150, 0.1), (3000, 0.3)] {
        let shape = Shape { case_share, missing_calls: 0.05, ..Shape::new(24, samples) };
        pairs.extend(
            scan(&shape.draw().study(), interloci_tests::unadjusted(up_to(1.0)))
                .pairs
                .into_iter()
                .filter(|pair| pair.interaction_df > 0),
        );
    }
    assert!(pairs.len() > 400);
    assert_interaction_is_rs(&pairs);
}

fn assert_interaction_is_rs(pairs: &[Pair]) {
    let line = |pair| {
        let [controls, cases] = counts_of(pair);
        [cases, controls]
            .as_flattened()
            .as_flattened()
            .iter()
            .map(|count| format!("{count} "))
            .collect::<String>()
            + "\n"
    };
    let tables: String = pairs.iter().map(line).collect();
    let folder = Folder::default();
    folder.write("tables", tables);
    folder.write(
        "fit.R",
        "tables <- as.matrix(read.table('tables'))
         for (k in seq_len(nrow(tables))) {
           cells <- data.frame(a = factor(rep(0:2, each = 3)), b = factor(rep(0:2, 3)),
                               cases = tables[k, 1:9], controls = tables[k, 10:18])
           fit <- suppressWarnings(glm(cbind(cases, controls) ~ a + b, binomial, cells,
                                       subset = cases + controls > 0, epsilon = 1e-11, maxit = 200))
           cat(deviance(fit), sum(residuals(fit, 'pearson')^2), '\n')
         }",
    );
    let fitted = folder.run("Rscript", "fit.R");
    assert_eq!(fitted.lines().count(), pairs.len());
    for (pair, line) in pairs.iter().zip(fitted.lines()) {
        let theirs: Vec<f64> =
            line.split_whitespace().map(|value| value.parse().unwrap()).collect();
        assert_close(pair.interaction_deviance.unwrap(), theirs[0], 1e-5 * (1.0 + theirs[0]));
        assert_close(pair.interaction_stat, theirs[0].min(theirs[1]), 1e-5 * (1.0 + theirs[0]));
    }
}

#[test]
fn interaction_is_plinks_boost_on_every_pair_of_real_studies() {
    let Some(data) = public_data("").filter(|_| !skipped("plink") && !skipped("r")) else { return };
    let (folder, slice) = (Folder::default(), "--chr 10 --from-kb 1000 --to-kb 1600 --mac 1");
    for (source, filter) in [("asthma/asthma", ""), ("chr10_exercise/chr10", slice)] {
        folder.run(
            PLINK,
            &format!("--bfile {data}{source} --allow-no-sex {filter} --make-bed --out study"),
        );
        folder.interloci("scan study --report-p 1 --adjust none");
        let ours: Vec<Pair> =
            serde_json::from_value(folder.json("interloci.json")["pairs"].take()).unwrap();
        let ours: HashMap<_, _> =
            ours.iter().map(|pair| ([&pair.snp1, &pair.snp2], pair)).collect();
        let (theirs, mut unconverged) =
            (plink(&folder, "--fast-epistasis boost --epi1 1", "plink.epi.cc"), Vec::new());
        assert_eq!(ours.len(), theirs.len());
        for row in &theirs {
            let pair = ours[&[&row["SNP1"], &row["SNP2"]]];
            let excess = number(row, "STAT") - pair.deviance.unwrap();
            assert!(excess > -1e-4 && pair.df.to_string() == row["DF"], "{pair:?} {row:?}");
            unconverged.extend((excess > 0.001).then(|| pair.clone()));
        }
        // PLINK stops when its fit moves by under 0.001, which is early if an effect is infinite.
        assert!(
            unconverged.len() < theirs.len() / 200
                && unconverged
                    .iter()
                    .all(|pair| counts_of(pair).as_flattened().as_flattened().contains(&0))
        );
        assert_interaction_is_rs(&unconverged);
    }
}

#[test]
fn r_reads_the_tables_with_no_option_but_the_separator() {
    if skipped("r") {
        return;
    }
    let folder =
        Folder::with(&Simulation { snps: 4, ..Simulation::default() }.generate(1).unwrap().0);
    let names = folder
        .read("study.bim")
        .replace("snp1", "3'UTR#1")
        .replace("snp2", "a\"b c")
        .replace("snp3", "=1+1");
    folder.write("study.bim", names);
    folder.interloci("2lomb study");
    folder.write(
        "read.R",
        "pairs <- read.table('interloci.pairs.tsv', sep = '\t', header = TRUE)
         singles <- read.table('interloci.single.tsv', sep = '\t', header = TRUE)
         stopifnot(is.numeric(pairs$p), all(is.na(pairs$group)), all(pairs$snp1 %in% singles$snp))
         cat(nrow(pairs), singles$snp, sep = '|')",
    );
    assert_eq!(folder.run("Rscript", "read.R"), "6|3'UTR#1|a\"b c|'=1+1|snp4");
}
