//! Trees, forests, logic regression and MDR, beside R's packages and naive searches.

use std::collections::BTreeSet;

use interloci_tests::programs::{Folder, number, public_data};
use interloci_tests::studies::{self, Plain, Shape};
use interloci_tests::{assert_close, skipped};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

const METHODS: [&str; 5] = ["cart", "c50", "logic", "forest", "mdr"];

/// Writes the study as `s.bed` and as `s.txt`.
fn simulate(folder: &Folder, flags: &str) {
    folder.interloci(&format!("simulate {flags} --out s"));
    folder.interloci(&format!("simulate {flags} --format mdr --out s"));
}

fn r(folder: &Folder, script: &str) -> Vec<String> {
    folder.write("script.R", format!("d <- read.delim('s.txt'); set.seed(1)\n{script}"));
    folder.run("Rscript", "script.R").split_whitespace().map(str::to_owned).collect()
}

fn selected(folder: &Folder) -> BTreeSet<String> {
    folder
        .table("interloci.snps.tsv")
        .into_iter()
        .filter(|row| row["selected"] == "1")
        .map(|row| row["snp"].clone())
        .collect()
}

fn predictions(folder: &Folder, prefix: &str) -> Vec<f64> {
    folder
        .table(&format!("{prefix}.predictions.tsv"))
        .iter()
        .map(|row| number(row, "prediction"))
        .collect()
}

#[test]
fn cart_builds_the_trees_of_rpart() {
    if skipped("r") {
        return;
    }
    let studies = [
        ("3snp-strong", "anova", 0.01),
        ("polygenic", "anova", 0.004),
        ("odds1 --heritability 0.1 --causal-maf 0.4", "class", 0.005),
    ];
    for ((model, method, cp), seed) in
        studies.into_iter().flat_map(|study| (1..=3).map(move |seed| (study, seed)))
    {
        let folder = Folder::default();
        simulate(&folder, &format!("--model {model} --snps 220 --samples 3000 --seed {seed}"));
        folder.interloci(&format!(
            "cart s.bed --rules published --cp {cp} --min-split 120 --min-leaf 40"
        ));
        let fit = format!(
            "p <- predict(rpart::rpart(Class ~ ., d, method = '{method}', cp = {cp}, minsplit = 120, xval = 0))"
        );
        let theirs = r(&folder, &format!("{fit}\ncat(if (is.matrix(p)) p[, 2] else p)"));
        let ours = predictions(&folder, "interloci");
        assert!(
            ours.len() == theirs.len() && folder.read("interloci.rules.tsv").lines().count() > 3
        );
        ours.iter()
            .zip(theirs)
            .for_each(|(&ours, theirs)| assert_close(ours, theirs.parse().unwrap(), 1e-5));
    }
}

#[test]
fn a_forest_has_the_error_and_the_leading_snps_of_ranger() {
    if skipped("r") {
        return;
    }
    for (model, response) in [
        ("3snp-strong", "d$Class"),
        ("M27 --heritability 0.1", "factor(d$Class)"),
        ("pure2 --snps 20", "factor(d$Class)"),
    ] {
        let folder = Folder::default();
        simulate(
            &folder,
            &format!(
                "--model {model} --samples 1200{}",
                if model.contains("snps") { "" } else { " --snps 400" }
            ),
        );
        folder.interloci("forest s.bed --permutations 0 --transform none --adjust none");
        let theirs = r(
            &folder,
            &format!(
                "f <- ranger::ranger(x = d[-ncol(d)], y = {response}, importance = 'permutation', num.threads = 1)\n\
             top <- sort(f$variable.importance, TRUE)[1:3]; cat(f$prediction.error, sum(top), names(top))"
            ),
        );
        let (ours, causal) =
            (folder.table("interloci.snps.tsv"), folder.table("s.truth.tsv").len());
        assert_close(
            folder.json("interloci.json")["outOfBagError"].as_f64().unwrap(),
            theirs[0].parse().unwrap(),
            0.025,
        );
        assert_close(
            ours[..3].iter().map(|row| number(row, "importance")).sum::<f64>()
                / theirs[1].parse::<f64>().unwrap(),
            1.0,
            0.2,
        );
        assert_eq!(
            BTreeSet::from_iter(ours[..causal].iter().map(|row| &row["snp"])),
            BTreeSet::from_iter(&theirs[2..2 + causal])
        );
    }
}

#[test]
fn c50_takes_the_test_with_the_best_gain_ratio_and_predicts_a_second_cohort() {
    let folder = Folder::default();
    folder.interloci("simulate --model M27 --model M1 --heritability 0.1 --snps 60 --samples 6000 --missing 0.01 --out s");
    let fam = folder.read("s.fam");
    folder.write("odd", fam.lines().step_by(2).map(|line| format!("{line}\n")).collect::<String>());
    for flags in ["", "--rule-set", "--winnow", "--trials 5", "--trials 5 --rule-set"] {
        folder.interloci(&format!("c50 s --keep odd {flags} --out fit"));
        folder.interloci("apply s --remove odd --fit fit.json");
        assert!(folder.json("interloci.json")["accuracy"].as_f64().unwrap() > 0.62, "{flags}");
    }
    folder.interloci("simulate --model M27 --heritability 0.1 --snps 60 --samples 3000 --out s");
    folder.interloci("c50 s");
    let plain = Plain::of(&studies::read(folder.path("s.bed")));
    let entropy = |counts: &[f64]| {
        -counts
            .iter()
            .filter(|&&count| count > 0.0)
            .map(|count| count * (count / counts.iter().sum::<f64>()).log2())
            .sum::<f64>()
    };
    let ratio = |(snp, least): (usize, u8)| {
        let mut table = [[0.0; 2]; 2];
        (0..3000).for_each(|at| {
            table[usize::from(plain.calls[snp][at] >= least)][plain.classes[at].unwrap()] += 1.0
        });
        let gain = entropy(&[1500.0; 2]) - entropy(&table[0]) - entropy(&table[1]) - 1.0;
        if gain > 6.0 { gain / entropy(&table.map(|side| side[0] + side[1])) } else { 0.0 }
    };
    let best = (0..60)
        .flat_map(|snp| [(snp, 1), (snp, 2)])
        .max_by(|&a, &b| ratio(a).total_cmp(&ratio(b)))
        .unwrap();
    assert_eq!(
        folder.json("interloci.json")["tree"][1]["condition"],
        format!("{} is C/C", Plain::name(best.0))
    );
}

fn common_snps(snps: usize, samples: usize, rng: &mut ChaCha8Rng) -> Plain {
    let calls = (0..snps)
        .map(|_| {
            (0..samples)
                .map(|_| u8::from(rng.random_bool(0.4)) + u8::from(rng.random_bool(0.4)))
                .collect()
        })
        .collect();
    Plain { calls, classes: vec![Some(0); samples], places: vec![("0".into(), 0); snps] }
}

#[test]
fn logic_recovers_planted_expressions() {
    let rng = &mut ChaCha8Rng::seed_from_u64(1);
    let mut plain = common_snps(150, 3000, rng);
    let calls = plain.calls.clone();
    let first = |at: usize| {
        (calls[3][at] > 0 && calls[70][at] == 0) || (calls[20][at] == 2 && calls[99][at] > 0)
    };
    let second = |at: usize| calls[5][at] > 0 && calls[140][at] > 0;
    let is_one_of = |folder: &Folder, truth: &dyn Fn(usize) -> bool| {
        let rows = folder.table("interloci.predictions.tsv");
        ["rule1", "rule2"].iter().any(|&rule| {
            rows.iter()
                .enumerate()
                .all(|(at, row)| row.get(rule).is_some_and(|cell| (cell == "1") == truth(at)))
        })
    };
    let folder =
        Folder::with(&plain.measured(|at| f64::from(u8::from(first(at))) + studies::normal(rng)));
    folder.interloci("logic study --permutations 19");
    assert!(is_one_of(&folder, &first));
    assert_eq!(selected(&folder), [3, 20, 70, 99].map(Plain::name).into());

    let chance = |at| {
        1.0 / (1.0
            + (2.0 - 2.5 * f64::from(u8::from(first(at))) - 1.5 * f64::from(u8::from(second(at))))
                .exp())
    };
    plain.classes = (0..3000).map(|at| Some(usize::from(rng.random_bool(chance(at))))).collect();
    let folder = Folder::with(&plain.study());
    folder.interloci("logic study --trees 2 --leaves 6 --folds 0 --permutations 0 --steps 200000");
    assert!(is_one_of(&folder, &first) && is_one_of(&folder, &second));
    let weights = [0, 1]
        .map(|at| folder.json("interloci.json")["fit"]["rules"][at]["weight"].as_f64().unwrap());
    assert_close(weights[0].max(weights[1]), 2.5, 0.3);
    assert_close(weights[0].min(weights[1]), 1.5, 0.3);
}

#[test]
fn logic_reaches_the_exhaustive_optimum_of_small_problems() {
    for seed in 0..8 {
        let rng = &mut ChaCha8Rng::seed_from_u64(seed);
        let plain = common_snps(5, 128, rng);
        let y: Vec<_> = (0..128).map(|_| studies::normal(rng)).collect();
        let mask = |snp: usize, least: u8| {
            (0..128).fold(0_u128, |mask, at| mask | u128::from(plain.calls[snp][at] >= least) << at)
        };
        let mut by_leaves = vec![BTreeSet::from_iter(
            (0..5).flat_map(|snp| [mask(snp, 1), mask(snp, 2), !mask(snp, 1), !mask(snp, 2)]),
        )];
        for leaves in 1..4 {
            let pairs = (0..leaves)
                .flat_map(|left| by_leaves[left].iter().map(move |a| (a, leaves - 1 - left)));
            let joined = pairs
                .flat_map(|(a, right)| by_leaves[right].iter().flat_map(move |b| [a & b, a | b]))
                .collect();
            by_leaves.push(joined);
        }
        let (mean, squares) = (y.iter().sum::<f64>() / 128.0, y.iter().map(|y| y * y).sum::<f64>());
        let r2 = |mask: &u128| {
            let (size, sum) = (
                f64::from(mask.count_ones()),
                (0..128).filter(|at| mask >> at & 1 == 1).map(|at| y[at] - mean).sum::<f64>(),
            );
            sum * sum * 128.0 / (size * (128.0 - size)).max(1.0) / (squares - 128.0 * mean * mean)
        };
        let folder = Folder::with(&plain.measured(|at| y[at]));
        folder.interloci(
            "logic study --leaves 4 --folds 0 --permutations 0 --transform none --out fit",
        );
        folder.interloci("apply study --fit fit.json");
        assert_close(
            folder.json("interloci.json")["r2"].as_f64().unwrap(),
            by_leaves.iter().flatten().map(r2).fold(0.0, f64::max),
            1e-4,
        );
    }
}

/// Each fold trains on most of the samples, so its best model is nearly the best of all samples.
#[test]
fn mdr_finds_the_best_combination_of_a_naive_search() {
    // The second study is unbalanced, and has more SNPs than a panel.
    for (snps, cases, order) in [(9, 1500, 5), (70, 1001, 3)] {
        let folder = Folder::default();
        let models =
            "--model odds4 --model random3 --model random4 --heritability 0.1 --causal-maf 0.4";
        folder.interloci(&format!(
            "simulate {models} --snps {snps} --samples 3000 --cases {cases} --out s"
        ));
        folder.interloci(&format!("mdr s --max-order {order} --permutations 0 --folds 16"));
        let plain = Plain::of(&studies::read(folder.path("s.bed")));
        let accuracy = |snps: &[usize]| {
            let mut cells = [[0.0_f64; 2]; 243];
            (0..3000).for_each(|at| {
                cells[snps
                    .iter()
                    .fold(0, |cell, &snp| 3 * cell + usize::from(plain.calls[snp][at]))]
                    [plain.classes[at].unwrap()] += 1.0
            });
            cells
                .iter()
                .map(|[controls, affected]| {
                    (controls / f64::from(3000 - cases)).max(affected / f64::from(cases))
                })
                .sum::<f64>()
                / 2.0
        };
        let mut combinations = vec![Vec::new()];
        for found in folder.json("interloci.json")["orders"].as_array().unwrap() {
            let longer = |start: &Vec<usize>| {
                (start.last().map_or(0, |last| last + 1)..snps)
                    .map(|snp| [&start[..], &[snp]].concat())
                    .collect::<Vec<_>>()
            };
            combinations = combinations.iter().flat_map(longer).collect();
            let best = combinations.iter().map(|snps| accuracy(snps)).fold(0.0, f64::max);
            let ours: Vec<_> = found["snps"]
                .as_array()
                .unwrap()
                .iter()
                .map(|name| Plain::index(name.as_str().unwrap()))
                .collect();
            assert_close(accuracy(&ours), best, 0.001);
            assert_close(found["training"].as_f64().unwrap(), best, 0.004);
        }
    }
}

#[test]
fn mdr_finds_the_known_models_of_public_data_and_refuses_years() {
    let folder = Folder::default();
    folder.interloci("simulate --snps 3000 --samples 100 --out s");
    folder.assert_fails("mdr s --max-order 6", 1, &["1.0e18 models", "years", "--max-order"]);
    let Some(gametes) = public_data("gametes") else { return };
    let known = [
        ("3way_20snp_h0.2.tsv.gz", "P1 P2 P3"),
        ("2way_20snp_h0.1.tsv.gz", "P1 P2"),
        ("2way_missing_0.1.txt", "M0P0 M0P1"),
    ];
    for (file, snps) in known {
        folder.interloci(&format!("mdr {gametes}/{file} --max-order 4"));
        assert_eq!(Vec::from_iter(selected(&folder)).join(" "), snps);
    }
}

#[test]
fn a_model_applies_to_other_alleles_and_its_rules_are_tested_as_r_tests_them() {
    let folder = Folder::default();
    simulate(&folder, "--model M27 --heritability 0.05 --snps 30 --samples 4000");
    folder.interloci("logic s.bed --permutations 0 --out fit");
    folder.interloci(
        "simulate --model M27 --heritability 0.05 --snps 30 --samples 4000 --format vcf --out v",
    );
    let swapped = folder
        .read("v.vcf")
        .replace("\tC\tA\t", "\tT\tG\t")
        .replace("0/0", "x")
        .replace("1/1", "0/0")
        .replace('x', "1/1");
    folder.write("v.vcf", swapped);
    folder.interloci("apply v.vcf --fit fit.json");
    assert_eq!(predictions(&folder, "interloci"), predictions(&folder, "fit"));
    let rule = &folder.json("fit.json")["fit"]["rules"][0];
    let [first, second] = [0, 1].map(|at| rule["when"]["all"][at]["is"]["snp"].as_str().unwrap());
    folder.write("gone", first);
    folder.assert_fails(
        "apply s.bed --exclude gone --fit fit.json",
        1,
        &["fit.json", first, "not in the study"],
    );
    folder.assert_fails("apply s.bed --fit s.json", 1, &["no model"]);
    if !skipped("r") {
        let fits = format!(
            "m <- glm(Class ~ ({first} > 0) * ({second} > 0), binomial, d, epsilon = 1e-12)"
        );
        let theirs = r(
            &folder,
            &format!(
                "{fits}\ncat(max(anova(m, test = 'Rao')[4, 6], anova(m, test = 'LRT')[4, 5]))"
            ),
        );
        assert_close(
            rule["interactionP"].as_f64().unwrap() / theirs[0].parse::<f64>().unwrap(),
            1.0,
            1e-3,
        );
    }
}

#[test]
fn awkward_studies_give_the_same_files_on_any_threads() {
    let plain =
        Shape { missing_calls: 0.05, missing_traits: 0.1, case_share: 0.3, ..Shape::new(75, 333) }
            .draw();
    let folder = Folder::with(&plain.study());
    let rows: String = (0..333)
        .map(|at| {
            format!("i{at},{},{},{}\n", (at * at % 17) as f64 / 3.0, at % 3 == 0, at * 7 % 23)
        })
        .collect();
    folder.write("more.csv", format!("IID,y,site,age\n{rows}"));
    folder.assert_fails("c50 study --pheno more.csv --pheno-name y", 2, &["--split-at", "cart"]);
    for (method, flags) in METHODS.into_iter().flat_map(|method| {
        ["", "--covar more.csv", "--pheno more.csv --pheno-name y --covar more.csv"]
            .map(|flags| (method, flags))
    }) {
        let split = if flags.contains("pheno") && ["c50", "mdr"].contains(&method) {
            "--split-at median"
        } else {
            ""
        };
        let [one, five] = [1, 5].map(|threads| {
            folder.interloci(&format!(
                "{method} study {flags} {split} --permutations 19 --threads {threads}"
            ));
            let mut report = folder.json("interloci.json");
            report["device"].take();
            (report, folder.read("interloci.snps.tsv"))
        });
        assert!(one == five, "{method} {flags}");
    }
}

#[test]
fn a_covariate_that_explains_the_trait_leaves_no_finding() {
    let rng = &mut ChaCha8Rng::seed_from_u64(1);
    let mut plain = common_snps(20, 1500, rng);
    plain.classes = (0..1500)
        .map(|at| {
            Some(usize::from(rng.random_bool(if plain.calls[0][at] > 0 { 0.7 } else { 0.3 })))
        })
        .collect();
    let folder = Folder::with(&plain.study());
    folder.write(
        "site",
        (0..1500).map(|at| format!("i{at} {}\n", plain.calls[0][at] > 0)).collect::<String>(),
    );
    for method in METHODS {
        folder.interloci(&format!("{method} study --permutations 19"));
        assert!(selected(&folder).contains("snp1"), "{method}");
        folder.interloci(&format!("{method} study --permutations 19 --covar site"));
        assert!(!selected(&folder).contains("snp1"), "{method}");
    }
}
