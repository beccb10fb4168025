//! The null model against GEMMA and a dense computation in R, and what it promises of a scan.

use std::collections::BTreeSet;
use std::fmt::Write;

use interloci::Request;
use interloci::drivers::{GpuLimits, Threads};
use interloci::methods::{Findings, Pair, PairCheck, Verdict};
use interloci::options::{Correction, PairOptions, PairTest};
use interloci::study::Study;
use interloci_tests::cohorts::{
    ADMIXED, Cohort, Descent, Rng, TWO_ANCESTRIES, UNRELATED, by_log_odds, highest, sum,
};
use interloci_tests::programs::{self, Folder, number};
use interloci_tests::studies::normal;
use interloci_tests::{
    assert_close, on_gpu, open_gpu, run_on, scan_with, skipped, testing, tests_of, unadjusted,
    up_to,
};
use rand::{RngExt, SeedableRng};

const SIBS: Descent = Descent { sibs: 6, ..UNRELATED };

/// The effect of having a minor allele at both of the first two SNPs, with no main effects.
fn interaction(cohort: &Cohort, size: f64) -> Vec<f64> {
    let [first, second] = [0, 1].map(|snp| {
        let carriers = cohort.copies(snp).iter().map(|&copies| copies.min(1.0)).collect();
        interloci_tests::cohorts::standardised(carriers, 1.0)
    });
    first.iter().zip(second).map(|(first, second)| size * first * second).collect()
}

/// Sibships with a background, a shared environment, a covariate, a large SNP and a true pair.
fn sibships(size: [usize; 2], shared: f64, large: f64) -> (Cohort, Vec<f64>) {
    let rng = &mut Rng::seed_from_u64(1);
    let cohort = Cohort::draw(rng, size, SIBS);
    let age = cohort.noise(rng, 0.2);
    let background =
        sum([cohort.additive(rng, 150, 0.4), cohort.shared(rng, shared), cohort.noise(rng, 0.4)]);
    let values =
        sum([background, age.clone(), cohort.additive(rng, 1, large), interaction(&cohort, 0.3)]);
    (cohort.with_covariate(&age), values)
}

/// A folder with the study, its trait `y` and its covariate `x1` in `sheet.txt`.
fn folder_of(cohort: &Cohort, values: &[f64]) -> Folder {
    let study = cohort.measured(values.to_vec());
    let (folder, mut sheet) = (Folder::with(&study), String::from("IID y ill x1\n"));
    let interloci::study::Covariate::Numeric(ages) = &cohort.covariates[0].1 else { panic!() };
    for (at, (value, is_ill)) in values.iter().zip(highest(values, 0.4)).enumerate() {
        writeln!(sheet, "i{at} {value} {} {}", u8::from(is_ill), ages[at].unwrap()).unwrap();
    }
    folder.write("sheet.txt", sheet);
    folder
}

const SHEET: &str = "--pheno sheet.txt --covar sheet.txt --covar-name x1 --pheno-name";

/// Sets `d` to the sheet, `G` to the allele counts, `K` to kinship and `K2` to what sibs share.
const LOAD: &str = "d <- read.table('sheet.txt', header = TRUE); n <- nrow(d)
G <- as.matrix(read.table('study.raw', header = TRUE)[, -(1:6)]); colnames(G) <- sub('_.*', '', colnames(G))
Z <- scale(G) * sqrt(n / (n - 1)); K <- tcrossprod(Z) / ncol(Z); B <- pmin(pmax(5 * K - 1, 0), 1); K2 <- cov2cor(B %*% B)";

#[test]
fn variance_components_are_gemmas() {
    if skipped("gemma") || skipped("r") || skipped("plink") {
        return;
    }
    for shared in [0.0, 0.3] {
        let (cohort, values) = sibships([600, 900], shared, 0.0);
        let folder = folder_of(&cohort, &values);
        folder.interloci(&format!("scan study {SHEET} y --transform none"));
        let ours = &folder.json("interloci.json")["study"]["adjustment"]["polygenic"];
        let ours = ["heritability", "shared"].map(|share| ours[share].as_f64().unwrap());

        folder.plink("--bfile study --recode A --out study");
        let save =
            "save <- function(x, name) write.table(x, name, row.names = FALSE, col.names = FALSE)
                    save(K, 'K'); save(K2, 'K2'); save(d$y, 'y'); save(cbind(1, d$x1), 'X')";
        folder.write("kinship.R", format!("{LOAD}\n{save}"));
        folder.run("Rscript", "kinship.R");
        folder.write("matrices", if ours[1] > 0.0 { "K\nK2\n" } else { "K\n" });
        folder.run("gemma", "-p y -c X -mk matrices -vc 2 -outdir . -o gemma");
        let log = folder.read("gemma.log.txt");
        let line = log.lines().find_map(|line| line.strip_prefix("## pve estimates =")).unwrap();
        let theirs: Vec<f64> =
            line.split_whitespace().map(|share| share.parse().unwrap()).collect();
        println!("ours {ours:?}, GEMMA's {theirs:?}");
        assert!(ours[1] > 0.0 || shared == 0.0);
        // The standard errors are 0.04 and more, and fifteen random vectors add a quarter of that.
        ours.iter().zip(theirs).for_each(|(&ours, theirs)| assert_close(ours, theirs, 0.03));
    }
}

/// For each listed pair, its statistic from the eigenvectors of the fitted covariance.
const DENSE: &str = r#"
pairs <- read.delim("interloci.pairs.tsv"); pairs <- pairs[is.na(pairs$check) | pairs$check == "none", ]
X <- cbind(1, d$x1); for (snp in conditioned) X <- cbind(X, G[, snp], G[, snp] == 1)
decorrelate <- function(e, X, scales) {
  V <- (h * K + shared * K2) * tcrossprod(scales) + diag(1 - (h + shared) * scales^2)
  Q <- qr.Q(qr(X), complete = TRUE)[, -seq_len(qr(X)$rank)]; E <- eigen(crossprod(Q, V %*% Q), symmetric = TRUE)
  drop(Q %*% (E$vectors %*% (crossprod(E$vectors, crossprod(Q, e)) / sqrt(E$values))))
}
if (binary) {
  null <- glm(d$ill ~ X - 1, binomial, epsilon = 1e-12); w <- null$weights; raw <- d$ill - fitted(null)
  r <- sqrt(w) * decorrelate(raw / sqrt(w), sqrt(w) * X, sqrt(w / max(w))); r <- r * sqrt(sum(raw^2) / sum(r^2))
  score <- X[, -(1:2), drop = FALSE] %*% coef(null)[-(1:2)]
} else z <- qnorm((rank(decorrelate(d$y, X, rep(1, n))) - 0.5) / n)
for (k in seq_len(nrow(pairs))) {
  A <- factor(G[, pairs$snp1[k]]); B <- factor(G[, pairs$snp2[k]])
  if (binary) {
    # R's own fit can diverge where a cell has only one class.
    if (any(tapply(d$ill, paste(A, B), var) %in% c(0, NA))) next
    gain <- function(r) anova(lm(r / w ~ d$x1 + score + A + B, weights = w), lm(r / w ~ d$x1 + score + A * B, weights = w))$"Sum of Sq"[2]
    fit <- function(model) suppressWarnings(glm(model, binomial, epsilon = 1e-12, maxit = 100))
    refit <- anova(fit(d$ill ~ d$x1 + score + A + B), fit(d$ill ~ d$x1 + score + A * B), test = "Rao")
    refit <- min(refit$Deviance[2], refit$Rao[2])
    statistic <- gain(r) * min(1, refit / gain(raw))
  } else statistic <- anova(lm(z ~ d$x1 + A + B), lm(z ~ d$x1 + A * B))$F[2]
  cat(pairs$stat[k], statistic, "\n")
}"#;

#[test]
fn the_statistics_are_those_of_a_dense_computation_in_r() {
    if skipped("r") || skipped("plink") {
        return;
    }
    // With this many families no component of ancestry stands out.
    let (cohort, values) = sibships([500, 900], 0.1, 0.4);
    let folder = folder_of(&cohort, &values);
    folder.plink("--bfile study --recode A --out study");
    for (name, binary) in [("y", "FALSE"), ("ill", "TRUE")] {
        folder.interloci(&format!("scan study.bed {SHEET} {name} --top 100"));
        let fitted = &folder.json("interloci.json")["study"]["adjustment"];
        assert_eq!((&fitted["components"], &fitted["unequalVariance"]), (&0.into(), &false.into()));
        let conditioned = fitted["conditioned"].to_string().replace(['[', ']'], "");
        let [h, shared] = ["heritability", "shared"]
            .map(|share| fitted["remainingPolygenic"][share].as_f64().unwrap());
        let fit = format!(
            "h <- {h}; shared <- {shared}; conditioned <- c({conditioned}); binary <- {binary}"
        );
        folder.write("dense.R", format!("{LOAD}\n{fit}\n{DENSE}"));
        let both = folder.run("Rscript", "dense.R");
        assert!(both.lines().count() >= 20 && !conditioned.is_empty());
        for line in both.lines() {
            let [ours, theirs] =
                [0, 1].map(|at| line.split(' ').nth(at).unwrap().parse::<f64>().unwrap());
            assert_close(ours, theirs, 0.003 * theirs);
        }
    }
}

#[test]
fn the_fit_is_the_same_on_any_back_end_and_shards_need_one_round() {
    let (cohort, values) = sibships([300, 600], 0.2, 0.3);
    let gpu = open_gpu(GpuLimits::default());
    for study in [cohort.measured(values.clone()), cohort.diagnosed(&highest(&values, 0.4))] {
        let options = testing(&tests_of(&study), PairOptions::default());
        let (expected, request) = (scan_with(&study, options.clone()), Request::Scan(options));
        assert!(expected.study.adjustment.as_ref().unwrap().polygenic.is_some());
        assert!(run_on(&Threads::new(Some(3)).unwrap(), &study, request.clone()) == expected);
        if let Some(gpu) = &gpu {
            assert!(run_on(&on_gpu(gpu), &study, request) == expected && gpu.fault().is_none());
        }
    }
    let (folder, scan) = (folder_of(&cohort, &values), format!("scan study {SHEET} y"));
    assert!(
        folder.interloci(&format!("{scan} --out whole")).starts_with("1 pair shows an interaction")
    );
    for shard in 1..=3 {
        folder.interloci(&format!("{scan} --shard {shard}/3 --out part"));
    }
    folder.interloci("merge part --finish-within 0 --out merged");
    folder.assert_same_outputs("merged", "whole");
}

/// The larger cohort is first searched for relatives in a random part of it.
#[test]
fn cohorts_too_large_for_a_matrix_allow_for_what_sibs_share() {
    for (samples, descent, expected) in
        [(5400, SIBS, 0.4), (18_000, SIBS, 0.4), (18_000, UNRELATED, 0.0)]
    {
        let rng = &mut Rng::seed_from_u64(1);
        let cohort = Cohort::draw(rng, [600, samples], descent);
        let study = cohort.measured(sum([
            cohort.additive(rng, 200, 0.2),
            cohort.shared(rng, 0.4),
            cohort.noise(rng, 0.4),
        ]));
        let findings = interactions(&study, PairOptions::default());
        assert_close(findings.study.adjustment.unwrap().polygenic.unwrap().shared, expected, 0.1);
        // λ has a standard error of 0.04 here. Among the sibs it is 1.6 or more under K alone.
        assert_close(findings.scans[0].inflation.as_ref().unwrap().lambda, 1.0, 0.12);
    }
}

#[test]
fn a_job_takes_up_a_saved_fit_instead_of_repeating_it() {
    use interloci::drivers::{Inline, drive};
    let (cohort, values) = sibships([300, 600], 0.2, 0.3);
    let request = Request::Scan(Default::default());
    let analysis = interloci::Analysis::new(request, cohort.measured(values)).unwrap();
    let run = |earlier| {
        let (mut job, mut fractions) = (analysis.job(), Vec::new());
        let journal = job.resume(1, earlier);
        let on_progress = |step: interloci::drivers::Progress| {
            fractions.extend((step.stage == "Fitting the null model").then_some(step.fraction));
        };
        (pollster::block_on(drive(job, &Inline, on_progress)).unwrap(), journal(), fractions)
    };
    let (results, journal, first) = run(Default::default());
    let (again, _, second) = run(journal);
    assert!(results == again && first.iter().any(|&fraction| fraction > 0.3));
    assert!(10 * second.len() < first.len(), "{} of {}", second.len(), first.len());
}

#[test]
fn a_narrowed_analysis_has_the_null_model_of_the_whole_input() {
    let (cohort, values) = sibships([400, 720], 0.3, 0.4);
    let folder = folder_of(&cohort, &values);
    folder.write("two.txt", "snp1 snp2\n");
    folder.write("some.txt", "snp1\nsnp2\nsnp300\n");
    let first = |arguments: &str| {
        folder.interloci(&format!("{arguments} {SHEET} y"));
        let pairs = folder.table("interloci.pairs.tsv");
        let pair = pairs.iter().find(|pair| pair["test"] == "interaction").unwrap();
        assert_eq!([&pair["snp1"], &pair["snp2"]], ["snp1", "snp2"], "{arguments}");
        (number(pair, "stat"), folder.json("interloci.json")["study"]["adjustment"].clone())
    };
    let whole = first("scan study");
    for narrowing in
        ["--pairs two.txt", "--set1 some.txt", "--extract some.txt", "--chr 1", "--region 1:1-9000"]
    {
        let (statistic, fitted) = first(&format!("scan study {narrowing}"));
        assert_close(statistic, whole.0, 1e-3 * whole.0);
        assert_eq!(
            (&fitted["conditioned"], &fitted["markers"]),
            (&whole.1["conditioned"], &whole.1["markers"])
        );
    }
    assert_eq!(first("pair study snp1 snp2"), whole);
    assert!((first("pair study snp1 snp2 --adjust none").0 - whole.0).abs() > 0.1 * whole.0);

    folder.interloci("qc study --extract some.txt --out few");
    assert!(folder.interloci("scan few").contains("cannot allow for ancestry or relatives"));
}

#[test]
fn condition_is_a_covariate_of_three_genotypes() {
    let (cohort, values) = sibships([100, 300], 0.0, 0.0);
    let folder = folder_of(&cohort, &values);
    let genotype = |(at, call): (usize, &u8)| format!("i{at} g{call}\n");
    folder.write(
        "snp.txt",
        String::from("IID snp\n")
            + &cohort.plain.calls[90].iter().enumerate().map(genotype).collect::<String>(),
    );
    let scan = "scan study --chr 1 --adjust none --transform none --report-p 1";
    let statistics = |more: &str| {
        folder.interloci(&format!("{scan} {more}"));
        Vec::from_iter(folder.table("interloci.pairs.tsv").iter().map(|pair| number(pair, "stat")))
    };
    let (conditioned, expected) = (statistics("--condition snp91"), statistics("--covar snp.txt"));
    assert!(conditioned != statistics("") && conditioned.len() == 45);
    conditioned
        .iter()
        .zip(expected)
        .for_each(|(&ours, expected)| assert_close(ours, expected, 1e-4));
    let spaced =
        folder.command(programs::interloci(), scan).args(["--condition", "snp91, snp92"]).output();
    assert!(String::from_utf8(spaced.unwrap().stdout).unwrap().contains("on: snp91 and snp92."));
    folder.assert_fails(
        &format!("{scan} --condition snp91,rs7"),
        1,
        &["--condition", "no variant named rs7"],
    );
}

#[test]
fn a_model_with_nearly_as_many_terms_as_samples_is_refused() {
    let rng = &mut Rng::seed_from_u64(1);
    let cohort = Cohort::draw(rng, [200, 30], UNRELATED);
    let folder = Folder::with(&cohort.measured(cohort.noise(rng, 1.0)));
    folder.assert_fails("scan study --pcs 10", 1, &["19 terms", "38 samples", "there are 30"]);
    folder.interloci("scan study --pcs 6");
}

fn named<'a>(findings: &'a Findings, snps: [&str; 2]) -> &'a Pair {
    findings.pairs.iter().find(|pair| [&pair.snp1, &pair.snp2] == snps).unwrap()
}

fn interactions(study: &Study, options: PairOptions) -> Findings {
    scan_with(study, testing(&[PairTest::Interaction], options))
}

#[test]
fn each_mimic_is_named_by_the_check_that_catches_it() {
    let rng = &mut Rng::seed_from_u64(1);
    let mut cohort = Cohort::draw(rng, [200, 3000], TWO_ANCESTRIES);
    // snp150 stands in for ancestry, snp170 for a covariate, and snp3 and snp4 both tag snp5.
    let exposure = cohort.noise(rng, 1.0);
    for (at, &exposure) in exposure.iter().enumerate() {
        let mut draw =
            |chance: f64| u8::from(rng.random_bool(chance)) + u8::from(rng.random_bool(chance));
        cohort.plain.calls[149][at] = draw(0.1 + 0.8 * cohort.ancestry[at]);
        cohort.plain.calls[169][at] = draw(if exposure > 0.0 { 0.85 } else { 0.15 });
    }
    let (snp, noise) = (cohort.copies(0), cohort.noise(rng, 1.0));
    let by_sample = |value: &dyn Fn(usize) -> f64| (0..3000).map(value).collect::<Vec<_>>();
    let exposed = cohort.clone().with_covariate(&exposure);
    for (study, partner, check) in [
        (
            cohort.measured(by_sample(&|at| snp[at] * cohort.ancestry[at] + noise[at])),
            "snp150",
            PairCheck::Ancestry,
        ),
        (
            exposed.measured(by_sample(&|at| 0.6 * snp[at] * exposure[at] + noise[at])),
            "snp170",
            PairCheck::Covariate,
        ),
    ] {
        assert!(
            named(&interactions(&study, unadjusted(PairOptions::default())), ["snp1", partner])
                .is_finding()
        );
        let findings = interactions(&study, up_to(1.0));
        let pair = named(&findings, ["snp1", partner]);
        assert!(!findings.found && !pair.significant && findings.scans[0].rejected > 0);
        assert!(
            pair.check == Some(check) || pair.check == Some(PairCheck::Variance),
            "{:?}",
            pair.check
        );
        assert!(pair.p > 1e-4);
    }
}

#[test]
fn a_tree_keeps_a_true_partner_of_a_snp_whose_effect_depends_on_ancestry() {
    let rng = &mut Rng::seed_from_u64(1);
    let mut cohort = Cohort::draw(rng, [200, 2000], TWO_ANCESTRIES);
    cohort.plain.calls[1]
        .fill_with(|| u8::from(rng.random_bool(0.3)) + u8::from(rng.random_bool(0.3)));
    let copies = cohort.copies(0).into_iter().zip(&cohort.ancestry);
    let own = copies.map(|(copies, ancestry)| copies * (1.0 + ancestry)).collect();
    let study = cohort.measured(sum([own, interaction(&cohort, 0.4), cohort.noise(rng, 1.0)]));
    let request = interloci::options::from_json(r#"{"method": "cart", "folds": 0}"#).unwrap();
    let analysis = interloci::Analysis::new(request, study).unwrap();
    let report = pollster::block_on(analysis.run_on(&interloci::drivers::Inline, drop)).unwrap();
    let interloci::methods::Results::Model(findings) = report.results else { panic!("no model") };
    let selected = findings.snps.iter().filter(|snp| snp.selected).map(|snp| snp.variant);
    assert_eq!(BTreeSet::from_iter(selected), [0, 1].into());
}

#[test]
fn an_interaction_that_ranks_remove_is_counted_apart() {
    let rng = &mut Rng::seed_from_u64(1);
    let cohort = Cohort::draw(rng, [100, 2000], UNRELATED);
    let logs = sum([cohort.additive(rng, 2, 0.6), cohort.noise(rng, 0.4)]);
    let study = cohort.measured(logs.iter().map(|value| value.exp()).collect());
    let findings = interactions(&study, PairOptions::default());
    let (scan, best) = (&findings.scans[0], &findings.pairs[0]);
    assert!(best.significant && best.verdict == Verdict::Scale);
    assert!(!findings.found && findings.p > 0.05 && (scan.scale, scan.accepted) == (1, 0));
    let summary = Folder::with(&study).interloci("scan study");
    assert!(
        summary.starts_with("No pair") && summary.contains("own scale, but not on its ranks"),
        "{summary}"
    );

    let findings = interactions(
        &cohort.measured(sum([logs, interaction(&cohort, 0.2)])),
        PairOptions::default(),
    );
    assert!(findings.found && findings.pairs[0].verdict == Verdict::Interaction);
}

#[test]
fn a_finding_that_rests_on_one_plate_is_flagged_and_a_true_one_is_not() {
    let (mut found, mut flagged) = (0, 0);
    for seed in 1..=12 {
        let rng = &mut Rng::seed_from_u64(seed);
        let mut cohort = Cohort::draw(rng, [200, 4000], UNRELATED);
        let cases: Vec<_> = (0..4000).map(|at| at < 2000).collect();
        (0..6).for_each(|snp| cohort.plain.calls[30 * snp + 5][..96].fill(1));
        let findings = scan_with(
            &cohort.diagnosed(&cases),
            testing(&[PairTest::Association], PairOptions::default()),
        );
        let is_of_plate = |name: &String| interloci_tests::studies::Plain::index(name) % 30 == 5;
        for pair in findings
            .pairs
            .iter()
            .filter(|pair| pair.is_finding() && is_of_plate(&pair.snp1) && is_of_plate(&pair.snp2))
        {
            (found, flagged) = (found + 1, flagged + u32::from(pair.outliers >= Some(96)));
        }
    }
    assert!(found >= 5 && flagged == found, "{flagged} of {found}");
    for model in ["pure2", "pure3", "pure4"] {
        let study = interloci_tests::studies::with_causes(&[model.parse().unwrap()], 200, 1).0;
        let findings = interactions(&study, PairOptions::default());
        assert!(findings.found && findings.pairs.iter().all(|pair| pair.outliers.is_none()));
    }
}

#[test]
fn pairs_that_one_snp_explains_do_not_loosen_the_false_discovery_rate() {
    let with_false_pair = |options: PairOptions| {
        let has_one = |&seed: &u64| {
            let rng = &mut Rng::seed_from_u64(seed);
            let cohort = Cohort::draw(rng, [70, 600], UNRELATED);
            let cases = by_log_odds(rng, cohort.copies(0).iter().map(|copies| 1.2 * copies - 0.7));
            let options = PairOptions { correction: Correction::Fdr, top: 10, ..options.clone() };
            scan_with(&cohort.diagnosed(&cases), testing(&[PairTest::Association], options)).found
        };
        (1..=400).filter(has_one).count()
    };
    interloci_tests::assert_at_most_5_percent(
        "FDR beside one SNP",
        with_false_pair(PairOptions::default()),
        400,
    );
}

/// Of the pairs that are significant when each is named, how many there are and how many a scan loses.
fn lost_by_the_scan(seed: u64, make: fn(&mut Rng) -> Study) -> [usize; 2] {
    let study = make(&mut Rng::seed_from_u64(seed));
    // At `--report-p 1` every pair is refitted, as it is when `--pairs` names it.
    let [all, scanned] = [up_to(1.0), PairOptions::default()]
        .map(|options| scan_with(&study, testing(&tests_of(&study), options)));
    let named: Vec<_> = all.pairs.iter().filter(|pair| pair.is_finding()).collect();
    let is_lost = |pair: &&&Pair| {
        !scanned.pairs.iter().any(|own| {
            (own.variants, own.test, own.p) == (pair.variants, pair.test, pair.p) && own.significant
        })
    };
    [named.len(), named.iter().filter(is_lost).count()]
}

/// A dozen weak interactions, of which many end up near the threshold.
fn weak_pairs(rng: &mut Rng, cohort: &Cohort, size: f64) -> Vec<f64> {
    let mut values = vec![0.0; cohort.samples()];
    for pair in 0..12 {
        let [first, second] = [0, 1].map(|at| cohort.copies(2 * pair + at));
        let (least, sign) = (f64::from(rng.random_range(1..=2)), normal(rng).signum());
        let both = first
            .iter()
            .zip(second)
            .map(|(&first, second)| sign * f64::from(first >= least && second >= 1.0));
        values = sum([values, interloci_tests::cohorts::standardised(both.collect(), size * size)]);
    }
    values
}

fn check_losses(studies: u64) -> [usize; 2] {
    use rayon::prelude::*;
    let designs: [fn(&mut Rng) -> Study; 3] = [
        |rng| {
            let cohort = Cohort::draw(rng, [26, 2000], UNRELATED);
            let (age, pairs) = (cohort.noise(rng, 3.5 * 3.5), weak_pairs(rng, &cohort, 0.7));
            let cases = by_log_odds(rng, sum([age.clone(), pairs]));
            cohort.with_covariate(&age).diagnosed(&cases)
        },
        |rng| {
            // The covariate follows the SNPs, and cases are few.
            let cohort = Cohort::draw(rng, [26, 2000], ADMIXED);
            let weight = sum([cohort.additive(rng, 4, 6.0), cohort.noise(rng, 6.0)]);
            let parts = [weight.clone(), weak_pairs(rng, &cohort, 0.8), vec![-5.0; 2000]];
            let cases = by_log_odds(rng, sum(parts));
            cohort.with_covariate(&weight).diagnosed(&cases)
        },
        |rng| {
            let cohort = Cohort::draw(rng, [70, 900], Descent { sibs: 6, ..ADMIXED });
            let age = sum([cohort.ancestry.clone(), cohort.noise(rng, 0.1)]);
            let parts = [
                age.clone(),
                cohort.additive(rng, 30, 1.0),
                weak_pairs(rng, &cohort, 0.35),
                cohort.noise(rng, 0.5),
            ];
            cohort.with_covariate(&age).measured(sum(parts))
        },
    ];
    let of_seed = |seed: u64| lost_by_the_scan(seed, designs[seed as usize % 3]);
    let counts = (1..=studies)
        .into_par_iter()
        .map(of_seed)
        .reduce(|| [0; 2], |a, b| [a[0] + b[0], a[1] + b[1]]);
    println!("a scan lost {} of {} significant pairs", counts[1], counts[0]);
    counts
}

#[test]
fn the_scan_loses_no_pair_that_shows_only_after_adjustment() {
    let [significant, lost] = check_losses(9);
    assert!(significant > 150 && lost == 0);
}

#[test]
#[ignore = "long"]
fn the_scan_loses_under_one_significant_pair_in_a_thousand() {
    let [significant, lost] = check_losses(300);
    assert!(significant > 5000 && 1000 * lost < significant);
}
