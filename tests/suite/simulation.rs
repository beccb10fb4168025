//! Simulated studies, held against their models by counts and by R.

use interloci::simulate::{Cause, PerCause, Simulation};
use interloci::study::{Study, Trait};
use interloci_tests::programs::{Folder, number};
use interloci_tests::studies::{self, Plain};
use interloci_tests::{assert_close, skipped};
use statrs::distribution::{ChiSquared, ContinuousCDF};

fn simulation(models: &str, snps: u32, samples: u32) -> Simulation {
    let model = models.split('+').map(|name| name.parse().unwrap()).collect();
    Simulation { model, snps, samples, ..Simulation::default() }
}

fn all(value: f64) -> Option<PerCause> {
    Some(PerCause(vec![value]))
}

/// Each genotype's frequency in the population.
fn frequencies(cause: &Cause) -> Vec<f64> {
    cause.frequencies.iter().fold(vec![1.0], |before, p| {
        before
            .iter()
            .flat_map(|weight| {
                [(1.0 - p) * (1.0 - p), 2.0 * p * (1.0 - p), p * p].map(|own| weight * own)
            })
            .collect()
    })
}

fn counts(plain: &Plain, cause: &Cause, samples: impl Iterator<Item = usize>) -> Vec<f64> {
    let mut counts = vec![0.0; cause.values.len()];
    for sample in samples {
        counts[cause.snps.iter().fold(0, |cell, snp| {
            3 * cell + usize::from(plain.calls[Plain::index(snp)][sample])
        })] += 1.0;
    }
    counts
}

/// The p-value of some counts under weights. An impossible cell must be empty.
fn goodness_of_fit(counts: &[f64], weights: &[f64]) -> f64 {
    let scale = counts.iter().sum::<f64>() / weights.iter().sum::<f64>();
    assert!(counts.iter().zip(weights).all(|(&count, &weight)| weight > 0.0 || count == 0.0));
    let cells = counts.iter().zip(weights).filter(|(_, weight)| **weight * scale > 5.0);
    let statistic = cells
        .clone()
        .map(|(count, weight)| (count - weight * scale).powi(2) / (weight * scale))
        .sum();
    ChiSquared::new((cells.count() - 1) as f64).unwrap().sf(statistic)
}

#[test]
fn cases_and_controls_have_the_genotypes_of_their_model() {
    let models = [
        "pure2",
        "pure3",
        "pure4",
        "odds1",
        "odds2",
        "odds3",
        "odds4",
        "M78",
        "pattern:300",
        "random2",
        "random3",
        "table:0.1,0.2,0.9",
    ];
    for (model, generations) in
        models.into_iter().map(|model| (model, 0)).chain([("odds1", 100), ("pure3", 100)])
    {
        let (study, causes) =
            Simulation { generations, ..simulation(model, 30, 200_000) }.generate(1).unwrap();
        let (plain, cause) = (Plain::of(&study), &causes[0]);
        for class in [0, 1] {
            let weight =
                |(frequency, chance): (&f64, &f64)| frequency * [1.0 - chance, *chance][class];
            let weights: Vec<_> =
                frequencies(cause).iter().zip(&cause.values).map(weight).collect();
            let seen =
                counts(&plain, cause, (0..200_000).filter(|&at| plain.classes[at] == Some(class)));
            assert!(goodness_of_fit(&seen, &weights) > 1e-4, "{model}");
        }
        if model.starts_with("pure") || model.starts_with("random") {
            for (snp, p) in cause.snps.iter().zip(&cause.frequencies) {
                let among_cases = [0, 1, 2].map(|code| {
                    plain.calls[Plain::index(snp)][..100_000]
                        .iter()
                        .filter(|&&call| call == code)
                        .count() as f64
                });
                assert!(
                    goodness_of_fit(
                        &among_cases,
                        &[(1.0 - p) * (1.0 - p), 2.0 * p * (1.0 - p), p * p]
                    ) > 1e-4,
                    "{model}"
                );
            }
        }
    }
}

#[test]
fn several_causes_share_the_cases_in_their_ratio() {
    let mixed =
        Simulation { ratio: Some("1:2:5".into()), ..simulation("pure2+odds4+pure3", 20, 160_000) };
    let (study, causes) = mixed.generate(1).unwrap();
    assert_eq!(
        causes.iter().map(|cause| cause.cases).collect::<Vec<_>>(),
        [10_000, 20_000, 50_000]
    );
    for cause in &causes {
        let share = f64::from(cause.cases) / 80_000.0;
        let weight = |(frequency, chance): (&f64, &f64)| {
            frequency * (1.0 - share + share * chance / cause.prevalence.unwrap())
        };
        let weights: Vec<_> = frequencies(cause).iter().zip(&cause.values).map(weight).collect();
        assert!(goodness_of_fit(&counts(&Plain::of(&study), cause, 0..80_000), &weights) > 1e-4);
    }
}

fn prevalence_and_heritability(cause: &Cause) -> [f64; 2] {
    let weighted = |value: &dyn Fn(f64) -> f64| {
        frequencies(cause).iter().zip(&cause.values).map(|(p, &f)| p * value(f)).sum::<f64>()
    };
    let prevalence = weighted(&|f| f);
    [prevalence, weighted(&|f| (f - prevalence).powi(2)) / (prevalence * (1.0 - prevalence))]
}

#[test]
fn models_have_the_papers_check_values_and_what_was_asked() {
    let cause = |simulation: Simulation| simulation.generate(1).unwrap().1.remove(0);
    for (model, one_in) in [("pure2", 201.0), ("pure3", 901.0), ("pure4", 3501.0)] {
        let cause = cause(simulation(model, 9, 9));
        let [prevalence, heritability] = prevalence_and_heritability(&cause);
        assert_close(prevalence * one_in, 1.0, 1e-12);
        assert_close(heritability, 0.01, 1e-12);
        assert!(
            cause.main_share < 1e-12
                && cause
                    .marginals
                    .as_flattened()
                    .iter()
                    .all(|one| (one / prevalence - 1.0).abs() < 1e-12)
        );
    }
    let [alpha, theta] =
        cause(Simulation { causal_maf: all(0.1), ..simulation("odds1", 9, 9) }).odds.unwrap();
    assert_close(alpha, 0.0999, 5e-5);
    assert_close(theta, 3.448, 5e-4);
    for (model, maf, prevalence, heritability) in [
        ("odds2", 0.1, 0.05, 0.02),
        ("M27", 0.3, 0.2, 0.1),
        ("random2", 0.4, 0.3, 0.2),
        ("random4", 0.3, 0.5, 0.02),
    ] {
        let asked = Simulation {
            causal_maf: all(maf),
            prevalence: all(prevalence),
            heritability: all(heritability),
            ..simulation(model, 9, 9)
        };
        let found = prevalence_and_heritability(&cause(asked));
        assert_close(found[0], prevalence, 1e-9);
        assert_close(found[1], heritability, 1e-9);
    }
    assert_close(cause(simulation("table:0,0,0,.1,.1,.1,.5,.5,.5", 9, 9)).main_share, 1.0, 1e-12);
}

#[test]
fn an_impossible_request_says_what_is_possible() {
    let folder = Folder::default();
    for model in ["odds3", "pure2", "random2 --causal-maf 0.1 --prevalence 0.2"] {
        let command = format!("simulate --snps 9 --model {model} --heritability");
        let output = folder
            .command(interloci_tests::programs::interloci(), &format!("{command} 0.999"))
            .output()
            .unwrap();
        let message = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.status.code(), Some(2), "{message}");
        let most: f64 = message.split_whitespace().last().unwrap().parse().unwrap();
        folder.interloci(&format!("{command} {}", most * 0.95));
    }
    folder.assert_fails("simulate --model table:0.1,0.2", 2, &["3^k penetrances"]);
    folder.assert_fails("simulate --model pure2 --model main", 2, &["quantitative"]);
    folder.assert_fails("simulate --model odds1 --maf 0.2", 2, &["--causal-maf"]);
    folder.assert_fails("simulate --model polygenic --snps 100", 2, &["at least 200"]);
}

#[test]
fn bred_snps_are_linked_by_their_distance_and_samples_are_unrelated() {
    let folder = Folder::default();
    folder.interloci("simulate --generations 100 --snps 3000 --samples 1000 --out bred");
    folder.interloci("ld bred --ld-window 301 --ld-window-kb 1e5 --ld-window-r2 0 --chr 1");
    let rows = folder.table("interloci.ld.tsv");
    let mean_r2 = |apart: f64| {
        let rows: Vec<_> = rows
            .iter()
            .filter(|row| number(row, "pos2") - number(row, "pos1") == 1e4 * apart)
            .collect();
        rows.iter().map(|row| number(row, "r2")).sum::<f64>() / rows.len() as f64
    };
    let decay = [1.0, 10.0, 50.0, 300.0].map(mean_r2);
    assert!(
        decay[0] > 0.15 && decay.windows(2).all(|pair| pair[0] > 1.5 * pair[1]) && decay[3] < 0.005,
        "{decay:?}"
    );
    let summary = folder.interloci("qc bred --maf 0.03 --hwe 1e-6 --rel-cutoff 0.5");
    assert!(
        summary.contains("Kept 1,000 samples (500 cases, 500 controls) and 3,000 variants"),
        "{summary}"
    );
}

#[test]
fn a_trait_on_real_genotypes_keeps_them_and_the_odds_ratios() {
    let (real, _) =
        Simulation { missing: 0.001, ..simulation("null", 40, 100_000) }.generate(2).unwrap();
    let (study, causes) = Simulation { cases: Some(30_000), ..simulation("M27", 2, 2) }
        .generate_on(real.clone(), 1)
        .unwrap();
    assert!(study.genotypes() == real.genotypes() && study.cohort().sizes() == [70_000, 30_000]);
    let plain = Plain::of(&study);
    let [first, second] = [0, 1].map(|at| &plain.calls[Plain::index(&causes[0].snps[at])]);
    let mut table = [[0.0; 2]; 2];
    for sample in (0..100_000).filter(|&at| first[at] < 3 && second[at] < 3) {
        table[usize::from(first[sample] > 0 && second[sample] > 0)]
            [plain.classes[sample].unwrap()] += 1.0;
    }
    assert_close(
        table[0][0] * table[1][1]
            / (table[0][1] * table[1][0])
            / (1.0 + causes[0].odds.unwrap()[1]),
        1.0,
        0.05,
    );
    let too_many =
        Simulation { cases: Some(60_000), ..simulation("pure2", 2, 2) }.generate_on(real, 1);
    assert!(too_many.map(drop).unwrap_err().to_string().contains("--cases can be from 1 to 3"));
}

fn values(study: &Study) -> Vec<f64> {
    let Trait::Quantitative(values) = &study.phenotype().values else {
        panic!("not a measurement")
    };
    values.iter().flatten().copied().collect()
}

#[test]
fn quantitative_traits_have_the_tree_papers_coefficients_and_r_squared() {
    if skipped("r") {
        return;
    }
    let folder = Folder::default();
    let traits = [
        ("2snp-strong", vec![0.2, 0.2, 0.24], 35.6),
        ("2snp-intermediate", vec![0.125, 0.125, 0.15], 17.8),
        ("2snp-weak", vec![0.07, 0.07, 0.09], 6.8),
        ("3snp-pure", vec![0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.4], 30.1),
        ("3snp-strong", vec![0.05, 0.05, 0.05, 0.1, 0.1, 0.1, 0.2], 39.9),
        ("3snp-weak", vec![0.025, 0.025, 0.025, 0.05, 0.05, 0.05, 0.1], 14.3),
    ];
    for (model, coefficients, r_squared) in traits {
        let snps = if coefficients.len() == 3 { 2 } else { 3 };
        folder.interloci(&format!("simulate --model {model} --causal-maf 0.475 --snps {snps} --samples 200000 --format mdr --out s"));
        folder.write(
            "fit.R",
            "d <- read.delim('s.txt'); f <- summary(lm(Class ~ .^3, d))$coefficients[-1, ]\n\
            cat(100 * summary(lm(Class ~ .^3 - 1, d))$r.squared, sum(f[, 1]), t(f[, 1:2]))",
        );
        let fit: Vec<f64> =
            folder.run("Rscript", "fit.R").split(' ').map(|word| word.parse().unwrap()).collect();
        assert_close(fit[0], r_squared, 1.0);
        let bias = folder.json("s.json")["truth"][0]["check"]["bias"].as_f64().unwrap();
        assert_close(bias, fit[1] - coefficients.iter().sum::<f64>(), 1e-6);
        coefficients
            .iter()
            .zip(fit[2..].chunks(2))
            .for_each(|(&truth, fit)| assert_close(fit[0], truth, 4.0 * fit[1]));
    }
}

#[test]
fn the_polygenic_trait_has_unit_variance_and_three_tenths_from_its_snps() {
    let (study, causes) = simulation("polygenic", 300, 50_000).generate(1).unwrap();
    let (plain, y) = (Plain::of(&study), values(&study));
    let mean = |value: &dyn Fn(usize) -> f64| (0..y.len()).map(value).sum::<f64>() / y.len() as f64;
    assert_close(mean(&|at| y[at] * y[at]), 1.0, 0.03);
    let explained = |snp: &String| {
        let calls = &plain.calls[Plain::index(snp)];
        let centre = mean(&|at| calls[at].into());
        mean(&|at| (f64::from(calls[at]) - centre) * y[at]).powi(2)
            / mean(&|at| (f64::from(calls[at]) - centre).powi(2))
    };
    assert_close(causes[0].snps.iter().map(explained).sum(), 0.3 + 200.0 / 50_000.0, 0.02);
}

#[test]
fn a_seed_gives_one_study_in_any_format_and_on_any_threads() {
    let folder = Folder::default();
    folder.write("table", "0 0.1 0\r\n0.1 0 0.1\r\n0 0.1 0\r\n");
    for genotypes in ["", "--generations 50"] {
        let command = format!(
            "simulate --model random3 --penetrance table --snps 2500 --samples 3000 --missing 0.01 {genotypes}"
        );
        folder.interloci(&format!("{command} --threads 1 --out a"));
        folder.interloci(&format!("{command} --threads 5 --format vcf --out b"));
        folder.interloci(&format!("{command} --format mdr --out c"));
        folder.interloci("qc b.vcf --pheno b.pheno --out b");
        let [a, b, c] =
            ["a.bed", "b.bed", "c.txt"].map(|name| Plain::of(&studies::read(folder.path(name))));
        assert!(
            a.calls == b.calls
                && a.calls == c.calls
                && a.classes == b.classes
                && a.classes == c.classes
        );
        assert_eq!(folder.table("a.truth.tsv").len(), 5);
        assert_close(
            a.calls.concat().iter().filter(|&&call| call == 3).count() as f64 / 7.5e6,
            0.01,
            2e-4,
        );
    }
}
