//! The commands, as a user runs them.

use interloci::simulate::Model;
use interloci_tests::programs::{Folder, interloci, repository};
use interloci_tests::skipped;
use interloci_tests::studies::with_causes;

fn folder() -> Folder {
    Folder::with(&with_causes(&[Model::Pure2, Model::Pure3], 200, 1).0)
}

#[test]
fn the_demo_finds_the_causes_that_it_hid_as_the_readme_shows() {
    let folder = Folder::default();
    let printed = folder.interloci("demo");
    let pairs = folder.table("interloci-demo.pairs.tsv");
    let truth = folder.table("interloci-demo.truth.tsv");
    assert_eq!(truth.len(), 5);
    for causal in truth {
        let snp = &causal["snp"];
        let group = &pairs
            .iter()
            .find(|pair| pair["snp1"] == *snp || pair["snp2"] == *snp)
            .unwrap()["group"];
        assert_eq!(group, if causal["cause"] == "1" { "2" } else { "1" });
    }
    let readme = std::fs::read_to_string(repository().join("README.md")).unwrap();
    assert!(readme.contains(printed.split("\n\n").next().unwrap()), "{printed}");
}

#[test]
fn the_files_have_the_promised_names_and_columns() {
    let folder = folder();
    folder.interloci("2lomb study.bed --out found --seed 7");
    assert_eq!(
        folder.names()[..4],
        ["found.html", "found.json", "found.pairs.tsv", "found.single.tsv"]
    );
    let header = "snp1 chr1 pos1 allele1 other1 maf1 snp2 chr2 pos2 allele2 other2 maf2 test n stat df p log10p \
                  p_adj significant verdict clump pearson deviance group ";
    assert!(folder.read("found.pairs.tsv").starts_with(&header.replace(' ', "\t")));
    assert_eq!(folder.table("found.single.tsv").len(), 200);

    let report = folder.json("found.json");
    assert_eq!((&report["formatVersion"], &report["seed"]), (&1.into(), &7.into()));
    assert_eq!(
        (&report["options"]["method"], &report["device"]["backend"]),
        (&"2lomb".into(), &"cpu".into())
    );
    assert_eq!(report["pairs"].as_array().unwrap().len(), folder.table("found.pairs.tsv").len());
}

#[test]
fn input_spellings_threads_and_back_ends_give_the_same_bytes() {
    let folder = folder();
    let results = |arguments: &str| {
        folder.interloci(&format!("2lomb {arguments}"));
        let mut report = folder.json("interloci.json");
        let device = report["device"].take();
        ((folder.read("interloci.pairs.tsv"), folder.read("interloci.single.tsv"), report), device)
    };
    let expected = results("study --threads 1").0;
    for arguments in ["study.bed --threads 3", "--bfile study --backend cpu", "study.fam"] {
        assert!(results(arguments).0 == expected, "{arguments}");
    }
    if !skipped("gpu") {
        let (found, device) = results("study --backend gpu");
        assert!(found == expected && device["backend"] == "gpu");
    }
}

#[test]
fn auto_never_uses_a_software_adapter() {
    let folder = Folder::default();
    let devices = folder.interloci("devices");
    assert!(
        devices.starts_with("cpu") && (skipped("gpu") || devices.contains("\ngpu")),
        "{devices}"
    );
    if devices.lines().filter(|line| line.starts_with("gpu")).all(|line| line.contains("software"))
    {
        // Large enough for a hardware GPU to be tried.
        folder.interloci("demo --model null --snps 20000 --samples 8200 --threads 1");
        assert_eq!(folder.json("interloci-demo.json")["device"]["backend"], "cpu");
    }
}

#[test]
fn without_an_adapter_only_the_gpu_back_end_fails() {
    let folder = folder();
    let run = |arguments| {
        folder.command(interloci(), arguments).env("WGPU_BACKEND", "noop").output().unwrap()
    };
    assert!(String::from_utf8_lossy(&run("devices").stdout).contains("No GPU was found"));
    assert!(run("2lomb study").status.success());
    let failed = run("2lomb study --backend gpu");
    assert_eq!(failed.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&failed.stderr).contains("none was found"));
}

#[test]
fn wrong_usage_exits_with_2_and_names_the_flag() {
    let folder = folder();
    for (arguments, flag) in [
        ("2lomb", "INPUT"),
        ("2lomb study --alpha 0", "--alpha"),
        ("2lomb study --alpha NaN", "--alpha"),
        ("2lomb study --rounds 0", "--rounds"),
        ("2lomb study --permutations 0", "--permutations"),
        ("2lomb study --marginal-p 2", "--marginal-p"),
        ("2lomb study --report-p 0", "--report-p"),
        ("2lomb study --top 0", "--top"),
        ("2lomb study --threads 0", "--threads"),
        ("2lomb study --pheno-name y", "--pheno"),
        ("2lomb study --out results/", "--out"),
        ("scan study --test other", "--test"),
        ("demo --ratio 1:2:3", "--ratio"),
        ("demo --snps 3", "--snps"),
        ("demo --snps 4000000 --samples 4000000", "--samples"),
    ] {
        folder.assert_fails(arguments, 2, &[flag]);
    }
}

#[test]
fn outputs_never_replace_an_input_and_must_be_writable() {
    let folder = folder();
    folder.write("mine.single.tsv", "IID y\ns1 1\ns2 2\n");
    folder.assert_fails("2lomb study --pheno mine.single.tsv --out ./mine", 1, &["is an input"]);
    folder.assert_fails("2lomb study --out absent/found", 1, &["cannot write absent/found"]);
}

#[test]
fn quiet_prints_nothing_and_names_cannot_drive_the_terminal() {
    let folder = folder();
    let output = folder.command(interloci(), "2lomb study --quiet").output().unwrap();
    assert!(output.status.success() && output.stdout.is_empty() && output.stderr.is_empty());
    folder.write("study.bim", folder.read("study.bim").replace("snp", "\u{1b}[2J"));
    let printed = folder.interloci("2lomb study");
    assert!(printed.contains("[2J") && !printed.contains('\u{1b}'));
}

#[test]
fn a_trait_that_the_method_or_the_covariates_cannot_take_is_refused() {
    let folder = folder();
    let row = |at: u32| format!("s{at} {} {} {at}\n", u8::from(at <= 800), f64::from(at).sin());
    folder.write(
        "sheet",
        format!("IID ill level number\n{}", (1..=1600).map(row).collect::<String>()),
    );
    let level = "study --pheno sheet --pheno-name level";
    folder.assert_fails(&format!("2lomb {level}"), 1, &["case/control", "scan"]);
    folder.assert_fails(&format!("scan {level} --test compositional"), 2, &["case/control"]);
    folder.assert_fails(
        &format!("scan {level} --covar sheet --covar-name level"),
        1,
        &["predict the trait exactly"],
    );
    folder.assert_fails(
        "scan study --covar sheet --covar-name ill",
        1,
        &["predict the trait exactly"],
    );
    folder.assert_fails(
        &format!("scan {level} --covar sheet --covar-categorical number"),
        1,
        &["1600 categories"],
    );
    folder.assert_fails("scan study --test interaction,interaction", 2, &["each once"]);
    folder.assert_fails(
        "scan study --correction permutation --permutations 5",
        2,
        &["--permutations"],
    );
}
