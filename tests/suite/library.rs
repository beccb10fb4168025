//! The library's own ways in: studies in memory, typed filters, and cancellation.

use std::error::Error as _;
use std::fs::File;
use std::ops::ControlFlow;

use interloci::formats::{Fileset, StudyFile};
use interloci::options::{AllOptions, RunOptions, from_json};
use interloci::qc::{Filters, Pruning, Region};
use interloci::report::{Report, ReportFile};
use interloci::simulate::Simulation;
use interloci::study::{Study, Trait};
use interloci::{Analysis, Error, Request};
use serde_json::{Value, json};

fn families() -> Study {
    let options = json!({
        "model": "2snp-strong", "snps": 3000, "samples": 400, "missing": 0.01,
        "familySize": 4, "background": 0.5,
    });
    from_json::<Simulation>(&options.to_string()).unwrap().generate(1).unwrap().0
}

fn request(options: Value) -> Request {
    from_json(&options.to_string()).unwrap()
}

fn run(analysis: Analysis) -> Report {
    analysis.run(&RunOptions::default(), drop).unwrap()
}

fn table(report: &Report, file: ReportFile) -> String {
    let mut bytes = Vec::new();
    report.write(file, &mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}

#[test]
fn filters_in_memory_give_what_the_same_filters_give_of_files() {
    let folder = tempfile::tempdir().unwrap();
    let open = |name: &str| File::open(folder.path().join(name));
    for file in StudyFile::PLINK {
        let out = File::create(folder.path().join("a").with_extension(file.suffix())).unwrap();
        file.write(&families(), out).unwrap();
    }
    let flags = json!({
        "method": "scan", "region": ["1:1-400000"], "mind": 0.013, "geno": 0.02, "hwe": 0.01,
        "maf": 0.1, "indepPairwise": [20, 1, 0.02], "pcs": 2,
    });
    let AllOptions { request, input, .. } = from_json(&flags.to_string()).unwrap();
    let filesets = Fileset::find(&["a.bed"], &open).unwrap();
    let expected = run(Analysis::read(request.clone(), &filesets, &input, &open, drop).unwrap());
    let removed = |step: &interloci::qc::FilterStep| step.samples.or(step.variants) > Some(0);
    assert!(expected.preparation.filters.iter().all(removed));

    let study = interloci::formats::read(&filesets, &Default::default(), &open).unwrap();
    let mut filters = Filters::default();
    filters.regions = vec![Region { chromosome: "1".into(), bases: 1..=400_000 }];
    (filters.max_missing_per_sample, filters.max_missing_per_variant) = (Some(0.013), Some(0.02));
    (filters.min_hardy_weinberg_p, filters.min_maf) = (Some(0.01), Some(0.1));
    (filters.pruning, filters.components) = (Some(Pruning { window: 20, max_r2: 0.02 }), Some(2));
    let found = run(Analysis::new(request, filters.apply(&study).unwrap()).unwrap());
    assert!(found.results == expected.results);
    assert_eq!(table(&found, ReportFile::Removed), table(&expected, ReportFile::Removed));
}

#[test]
fn kinship_comes_from_the_whole_study_however_often_it_is_narrowed() {
    let study = families();
    let mut filters = Filters::default();
    filters.variants = Some((1..=30).map(|at| format!("snp{at}")).collect());
    filters.samples = Some(study.samples()[4..].iter().map(|one| one.id.to_string()).collect());
    let once = filters.apply(&study).unwrap();
    let twice = Filters::default().apply(&once.study).unwrap();
    for filtered in [once, twice] {
        let report = run(Analysis::new(request(json!({"method": "scan"})), filtered).unwrap());
        let facts = &report.findings().unwrap().study;
        assert_eq!((facts.variants, facts.samples), (30, 396));
        assert!(facts.adjustment.as_ref().unwrap().markers > 2900);
    }
}

#[test]
fn a_model_is_fitted_and_applied_without_a_file() {
    let options = json!({"method": "cart", "permutations": 0, "folds": 0, "marginalP": 1e-3});
    let fitted = run(Analysis::new(request(options), families()).unwrap());
    assert!(fitted.study().variants().len() < 3000);
    let fit = fitted.fit().unwrap().clone();
    let applied = run(Analysis::applying(fit.clone(), families(), Default::default()).unwrap());
    assert_eq!(table(&applied, ReportFile::Predictions), table(&fitted, ReportFile::Predictions));

    let other = Study::from_rows(&[[0, 1]], Trait::Quantitative(vec![Some(0.0), Some(1.0)]));
    let error = Analysis::applying(fit, other.unwrap(), Default::default()).unwrap_err();
    assert!(error.to_string().contains("the model needs"), "{error}");
}

#[test]
fn the_marginal_filter_of_a_model_follows_its_transform() {
    let study = families();
    let skewed = study.phenotype().values.numbers().map(|value| value.map(|x| (3.0 * x).exp()));
    let phenotype = interloci::study::Phenotype::new(Trait::Quantitative(skewed.collect()), "");
    let study = study.with_phenotype(phenotype).unwrap();
    let kept = ["rank", "none"].map(|transform| {
        let mut options = json!({"method": "forest", "marginalP": 0.01, "transform": transform});
        let forest = Analysis::new(request(options.clone()), study.clone()).unwrap();
        (options["method"], options["adjust"]) = ("scan".into(), "none".into());
        let scan = run(Analysis::new(request(options), study.clone()).unwrap());
        let kept = forest.study().variants().len();
        assert_eq!(kept, scan.findings().unwrap().scans[0].snps as usize, "{transform}");
        kept
    });
    assert_ne!(kept[0], kept[1]);
}

#[test]
fn a_matrix_with_a_short_row_or_a_strange_call_is_refused() {
    let values = || Trait::Quantitative(vec![Some(0.0), Some(1.0), None]);
    assert!(Study::from_rows(&[[0, 2, 3]], values()).is_ok());
    for rows in [vec![vec![0, 1, 2], vec![0, 1]], vec![vec![0, 1, 2], vec![0, 1, 9]]] {
        assert!(Study::from_rows(&rows, values()).unwrap_err().to_string().contains("row 2"));
    }
}

#[test]
fn a_run_stops_when_its_caller_says_so() {
    let analysis = Analysis::new(request(json!({"method": "scan"})), families()).unwrap();
    let mut calls_after_the_break = None;
    let outcome = analysis.run_until(&RunOptions::default(), |progress| {
        calls_after_the_break = calls_after_the_break.map(|calls| calls + 1);
        if progress.stage == "Scanning pairs" {
            calls_after_the_break.get_or_insert(0);
            return ControlFlow::Break(());
        }
        ControlFlow::Continue(())
    });
    assert!(matches!(outcome, Err(Error::Cancelled)));
    assert_eq!(calls_after_the_break, Some(0));
}

#[test]
fn an_error_of_the_system_is_kept_as_the_source() {
    let open = |name: &str| File::open(name);
    let filesets =
        [Fileset { format: interloci::formats::Format::Vcf, files: vec!["no.vcf".into()] }];
    let error = interloci::formats::read(&filesets, &Default::default(), &open).unwrap_err();
    let source = error.source().unwrap().downcast_ref::<std::io::Error>().unwrap();
    assert_eq!(source.kind(), std::io::ErrorKind::NotFound);
}
