//! Quantitative traits, covariates and the product term, against R and PLINK.

use std::fmt::Write;

use interloci_tests::programs::{Folder, Row, number, public_data};
use interloci_tests::studies::{Plain, Shape, normal, with_causes};
use interloci_tests::{assert_close, skipped};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

/// For each row of pairs.tsv: the statistics, their df, p, the coefficient and its error. The
/// table `d` has the trait `y`, any covariates, and each SNP's copies of `COUNTED`.
const FIT: &str = r#"
pairs <- read.delim("interloci.pairs.tsv", colClasses = c(allele1 = "character", allele2 = "character"))
copies <- function(snp, allele) if (counted[[snp]] == allele) d[[snp]] else 2 - d[[snp]]
dummies <- function(x) cbind(outer(x, unique(x)[-1], "=="), 0)
fit <- function(terms) {
  model <- reformulate(c(covariates, terms), "y")
  if (binary) suppressWarnings(glm(model, binomial, e, epsilon = 1e-12, maxit = 100)) else lm(model, e)
}
for (k in seq_len(nrow(pairs))) {
  pair <- pairs[k, ]
  e <- na.omit(cbind(d[c("y", covariates)], a = copies(pair$snp1, pair$allele1), b = copies(pair$snp2, pair$allele2)))
  e$A <- dummies(e$a); e$B <- dummies(e$b); e$cell <- dummies(3 * e$a + e$b); e$last <- e$a * e$b
  if (pair$test == "compositional") e$last <- pair$pattern %/% 2^(8 - 3 * e$a - e$b) %% 2
  terms <- switch(pair$test, association = list("1", "cell"), interaction = list(c("A", "B"), "cell"),
                  regression = list(c("a", "b"), "last"), compositional = list("1", "last"))
  null <- fit(terms[[1]]); full <- fit(if (terms[[2]] == "cell") "cell" else unlist(terms))
  table <- anova(null, full, test = if (binary) "Rao" else "F")
  effect <- coef(summary(full))[match("last", rownames(coef(summary(full)))), 1:2]
  cat(if (binary) c(table$Deviance[2], table$Rao[2]) else c(table$F[2], table[2, "Pr(>F)"]), table$Df[2], effect, "\n")
}"#;

/// Asserts that every row of the folder's pairs.tsv has R's numbers. `load` sets `d`, `counted`,
/// `covariates` and `binary`.
fn assert_like_r(folder: &Folder, load: &str) {
    folder.write("fit.R", format!("{load}\n{FIT}"));
    let (pairs, fitted) = (folder.table("interloci.pairs.tsv"), folder.run("Rscript", "fit.R"));
    assert!(fitted.lines().count() == pairs.len() && pairs.len() > 50);
    for (pair, line) in pairs.iter().zip(fitted.lines()) {
        let theirs: Vec<f64> =
            line.split_whitespace().map(|value| value.parse().unwrap_or(f64::NAN)).collect();
        let close = |column: &str, expected: f64| {
            let found = number(pair, column);
            assert!(
                (found - expected).abs() <= 2e-5 * expected.abs() + 2e-6,
                "{column}: {line} for {pair:?}"
            );
        };
        close("df", theirs[2]);
        if theirs[2] == 0.0 || theirs[0].is_nan() {
            close("p", 1.0);
        } else if pair.contains_key("df2") {
            close("stat", theirs[0]);
            close("p", theirs[1]);
        } else {
            close("deviance", theirs[0]);
            close("pearson", theirs[1]);
            close("stat", theirs[0].min(theirs[1]));
        }
        // A coefficient that runs off to infinity stops wherever each program gives up.
        if theirs[3].is_finite()
            && theirs[4].is_finite()
            && (pair.contains_key("df2") || theirs[4] < 20.0)
        {
            close("beta", theirs[3]);
            close("se", theirs[4]);
        }
    }
}

/// A study, and one sheet with its genotypes, two traits and three covariates.
fn with_covariates(plain: &Plain) -> Folder {
    let (folder, mut rng) = (Folder::with(&plain.study()), ChaCha8Rng::seed_from_u64(1));
    let snps: Vec<_> = (0..plain.calls.len()).map(Plain::name).collect();
    let mut sheet = format!("IID,ill,level,site,age,smoker,{}\n", snps.join(","));
    for sample in 0..plain.classes.len() {
        let call = |snp: usize| f64::from(plain.calls[snp][sample] % 3);
        let (site, age) = (
            rng.random_range(0..3) + usize::from(call(0) == 2.0),
            50.0 + 9.0 * normal(&mut rng) + 3.0 * call(1),
        );
        let level = 0.5 * site as f64 + 0.04 * age + 0.3 * call(2) * call(3) + normal(&mut rng);
        let age = if sample % 50 == 0 { "NA".into() } else { age.to_string() };
        let calls: Vec<_> = plain
            .calls
            .iter()
            .map(|calls| ["0", "1", "2", "NA"][usize::from(calls[sample])])
            .collect();
        let (ill, site, smoker) =
            (u8::from(level > 3.0), ["w", "x", "y", "z"][site], rng.random_range(1..=2));
        writeln!(sheet, "i{sample},{ill},{level},{site},{age},{smoker},{}", calls.join(","))
            .unwrap();
    }
    folder.write("sheet.csv", sheet);
    folder
}

fn load(column: &str, covariates: &str) -> String {
    format!(
        "d <- read.csv('sheet.csv'); d$y <- d${column}; binary <- {}; covariates <- c({covariates})
         counted <- setNames(rep('A', ncol(d)), names(d))",
        if column == "ill" { "TRUE" } else { "FALSE" }
    )
}

const ADJUSTED: &str =
    "--covar sheet.csv --covar-name site,age,smoker --report-p 1 --adjust none --pheno sheet.csv";

#[test]
fn refits_with_covariates_are_rs_glm() {
    if skipped("r") {
        return;
    }
    let simulation = interloci::simulate::Simulation {
        snps: 8,
        samples: 900,
        missing: 0.03,
        ..Default::default()
    };
    let folder = with_covariates(&Plain::of(&simulation.generate(1).unwrap().0));
    folder.interloci(&format!("scan study --test association,interaction,compositional,regression {ADJUSTED} --pheno-name ill"));
    assert_like_r(&folder, &load("ill", "'site', 'age', 'smoker'"));
}

#[test]
fn refits_of_genotypes_that_have_one_class_are_rs_glm() {
    if skipped("r") {
        return;
    }
    let simulation =
        interloci::simulate::Simulation { snps: 12, samples: 150, ..Default::default() };
    let folder = with_covariates(&Plain::of(&simulation.generate(1).unwrap().0));
    folder.interloci(&format!(
        "scan study --test association,interaction {ADJUSTED} --pheno-name ill"
    ));
    assert_like_r(&folder, &load("ill", "'site', 'age', 'smoker'"));
}

#[test]
fn giving_up_on_hopeless_refits_loses_no_pair() {
    let folder = with_covariates(&Shape::new(40, 400).draw());
    let tests = "--test association,interaction,compositional,regression";
    let scan = format!("scan study {tests} {ADJUSTED} --pheno-name ill");
    folder.interloci(&format!("{scan} --out all"));
    folder.interloci(&scan.replace("--report-p 1", "--report-p 0.03"));
    let key = |row: &Row| ["snp1", "snp2", "test", "stat"].map(|column| row[column].clone());
    let all = folder.table("all.pairs.tsv");
    let expected: Vec<_> = all.iter().filter(|row| number(row, "p") <= 0.03).map(key).collect();
    assert!(expected.len() > 20);
    assert_eq!(Vec::from_iter(folder.table("interloci.pairs.tsv").iter().map(key)), expected);
}

#[test]
fn quantitative_tests_are_rs_lm_with_and_without_covariates() {
    if skipped("r") {
        return;
    }
    let folder = with_covariates(&Shape { missing_calls: 0.1, ..Shape::new(14, 120) }.draw());
    let scan = "scan study --test association,interaction,regression --pheno-name level";
    folder.interloci(&format!("{scan} --transform none {ADJUSTED}"));
    assert_like_r(&folder, &load("level", "'site', 'age', 'smoker'"));
    folder.interloci(&format!(
        "{scan} --transform none --pheno sheet.csv --report-p 1 --adjust none"
    ));
    assert_like_r(&folder, &load("level", ""));

    // Without --transform none: the ranks of the residuals, within each combination of categories.
    folder.interloci(&format!("scan study --test association --pheno-name level {ADJUSTED}"));
    let ranked = "d <- d[!is.na(d$age), ]
                  d$y <- ave(resid(lm(y ~ site + age + smoker, d)), d$site, d$smoker,
                             FUN = function(y) qnorm((rank(y) - 0.5) / length(y)))";
    assert_like_r(&folder, &format!("{}\n{ranked}", load("level", "'site', 'age', 'smoker'")));
}

#[test]
fn the_sparse_tables_of_hyper_have_rs_lm() {
    let Some(hyper) = public_data("hyper/hyper").filter(|_| !skipped("r") && !skipped("plink"))
    else {
        return;
    };
    let folder = Folder::default();
    folder.run(
        "plink1.9",
        &format!("--bfile {hyper} --allow-no-sex --keep-allele-order --recode A --out hyper"),
    );
    folder.interloci(&format!("scan {hyper} --test association,interaction,regression --transform none --adjust none --report-p 1 --top 250"));
    let load = "d <- read.table('hyper.raw', header = TRUE); d$y <- d$PHENOTYPE; binary <- FALSE; covariates <- c()
                counted <- setNames(sub('.*_', '', names(d)), sub('_[^_]*$', '', names(d))); names(d) <- names(counted)";
    assert_like_r(&folder, load);
}

/// Our rows, each with PLINK's for the same pair.
fn beside_plink(
    folder: &Folder,
    study: &str,
    ours: &str,
    theirs: &str,
    output: &str,
) -> Vec<[Row; 2]> {
    folder.interloci(&format!("scan {study} {ours} --adjust none --report-p 1 --top 1000000"));
    folder.run("plink1.9", &format!("--bfile {study} --allow-no-sex {theirs} --epi1 1"));
    let names = |row: &Row, columns: [&str; 2]| columns.map(|column| row[column].clone());
    let mut ours: std::collections::HashMap<_, _> = folder
        .table("interloci.pairs.tsv")
        .into_iter()
        .map(|row| (names(&row, ["snp1", "snp2"]), row))
        .collect();
    let count = ours.len();
    let both: Vec<_> = folder
        .table(output)
        .into_iter()
        .map(|row| [ours.remove(&names(&row, ["SNP1", "SNP2"])).unwrap(), row])
        .collect();
    // PLINK leaves out the pairs that it cannot fit.
    assert!(both.len() * 10 >= count * 9, "{} of {count}", both.len());
    both
}

#[test]
fn the_product_term_is_plinks_for_both_kinds_of_trait() {
    if skipped("plink") {
        return;
    }
    let plain = Plain::of(&with_causes(&[], 25, 1).0);
    let folder = Folder::with(&plain.study());
    for [ours, theirs] in
        beside_plink(&folder, "study", "--test regression", "--epistasis", "plink.epi.cc")
    {
        // PLINK fits in single precision.
        assert_close(
            number(&ours, "beta"),
            number(&theirs, "OR_INT").ln(),
            0.002 * number(&ours, "se") + 1e-4,
        );
        assert_close(
            (number(&ours, "beta") / number(&ours, "se")).powi(2),
            number(&theirs, "STAT"),
            0.02,
        );
    }
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let folder = Folder::with(&plain.measured(|_| 10.0 + normal(&mut rng)));
    for [ours, theirs] in beside_plink(
        &folder,
        "study",
        "--test regression --transform none",
        "--epistasis",
        "plink.epi.qt",
    ) {
        assert_close(number(&ours, "beta"), number(&theirs, "BETA_INT"), 1e-5);
        assert_close(number(&ours, "stat"), number(&theirs, "STAT"), 1e-4);
    }
}
