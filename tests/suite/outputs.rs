//! What a run does to the files that are already under its prefix.

use std::fs::{self, File};

use interloci::report::ReportFile;
use interloci_tests::programs::{Folder, interloci};
use interloci_tests::register::Register;

fn with_prefix(folder: &Folder, prefix: &str) -> Vec<String> {
    folder.names().iter().filter_map(|name| Some(name.strip_prefix(prefix)?.to_owned())).collect()
}

#[test]
fn only_its_own_earlier_output_is_replaced_unasked() {
    let folder = Register::new(false).folder();
    // The .bed and the .bim are as qc wrote them, but the .fam has been given a trait since.
    let fam = folder.read("p.fam");
    for command in ["qc s.vcf --maf 0.3 --out p", "simulate --snps 5 --out p"] {
        folder.assert_fails(command, 1, &["p.fam", "--overwrite"]);
    }
    assert_eq!(folder.read("p.fam"), fam);
    for name in ["mine.html", "mine.json", "mine.pcs.tsv"] {
        folder.write(name, "FID\tIID\tPC1\n");
        folder.assert_fails("scan p --pcs 1 --out mine", 1, &[name]);
        fs::remove_file(folder.path(name)).unwrap();
    }
    folder.interloci("qc s.vcf --out p --overwrite");
    // Without the ledger, the report tells which files it wrote.
    fs::remove_file(folder.path(".p.interloci")).unwrap();
    let later = std::time::SystemTime::now() + std::time::Duration::from_secs(5);
    let touch =
        |name| File::options().write(true).open(folder.path(name)).unwrap().set_modified(later);
    touch("p.bim").unwrap();
    folder.assert_fails("qc s.vcf --out p", 1, &["p.bim"]);
    touch("p.json").unwrap();
    folder.interloci("qc s.vcf --out p");
    for command in ["simulate --model pure2 --snps 5", "scan interloci", "simulate --snps 6"] {
        folder.interloci(command);
    }
}

#[test]
fn every_table_is_known_again_and_none_outlives_its_report() {
    let folder = Register::new(false).folder();
    let mut seen = Vec::new();
    for command in [
        "demo --snps 20",
        "scan p --maf 0.3 --pcs 2",
        "cart p",
        "pair p rs101 rs102",
        "power --snps 5 --replicates 2 --methods interaction",
        "forest p --trees 5",
        "ld p",
    ] {
        let summary = folder.interloci(&format!("{command} --out r"));
        let written = summary.rsplit_once("Wrote ").unwrap().1.trim_end().trim_end_matches('.');
        let mut written: Vec<_> = written.split(", ").map(|name| name[2..].to_owned()).collect();
        written.sort();
        assert_eq!(with_prefix(&folder, "r."), written, "{command}");
        seen.extend(written);
    }
    let unseen =
        ReportFile::RESULTS.into_iter().filter(|file| !seen.contains(&file.suffix().into()));
    assert_eq!(unseen.collect::<Vec<_>>(), [ReportFile::Relationships]);
    assert!(with_prefix(&folder, ".r.").is_empty());
}

#[test]
fn what_describes_a_study_stays_as_long_as_the_study() {
    let folder = Folder::default();
    folder.interloci("simulate --model pure2 --snps 20 --format vcf --out s");
    folder.interloci("qc s.vcf --pheno s.pheno --maf 0.1 --pcs 2 --out s");
    folder.interloci("forest s.bed --trees 5 --out s");
    let kept = [
        "bed",
        "bim",
        "fam",
        "html",
        "json",
        "pcs.tsv",
        "pheno",
        "removed.tsv",
        "snps.tsv",
        "truth.tsv",
        "vcf",
    ];
    assert_eq!(with_prefix(&folder, "s."), kept);
    folder.interloci("simulate --snps 20 --out s");
    assert_eq!(
        with_prefix(&folder, "s."),
        ["bed", "bim", "fam", "html", "json", "pheno", "truth.tsv", "vcf"]
    );
}

#[test]
fn one_run_owns_a_prefix() {
    let folder = Register::new(false).folder();
    let lock = File::create(folder.path(".r.interloci")).unwrap();
    lock.lock().unwrap();
    folder.assert_fails("scan p --out r", 1, &["another run"]);
    drop(lock);

    folder.interloci("simulate --snps 3000 --samples 500 --out s");
    for _ in 0..20 {
        let start = |maf| {
            folder
                .command(interloci(), &format!("qc s.bed --maf {maf} --quiet --out both"))
                .stderr(std::process::Stdio::null())
                .spawn()
                .unwrap()
        };
        let statuses = [0.1, 0.3].map(start).map(|mut run| run.wait().unwrap());
        assert!(statuses.iter().any(|status| status.success()));
        let variants = folder.read("both.bim").lines().count() as u64;
        assert_eq!(fs::metadata(folder.path("both.bed")).unwrap().len(), 3 + 125 * variants);
    }
}

#[cfg(unix)]
#[test]
fn a_private_result_stays_private() {
    use std::os::unix::fs::PermissionsExt;
    let folder = Register::new(false).folder();
    for (command, name) in [("scan p --out r", "r.pairs.tsv"), ("qc p --out r", "r.bed")] {
        folder.interloci(command);
        fs::set_permissions(folder.path(name), fs::Permissions::from_mode(0o600)).unwrap();
        folder.interloci(command);
        assert_eq!(fs::metadata(folder.path(name)).unwrap().permissions().mode() & 0o777, 0o600);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn an_error_that_cannot_be_written_is_still_the_exit_status() {
    let full = File::options().write(true).open("/dev/full").unwrap();
    let status = Folder::default().command(interloci(), "scan absent").stderr(full).status();
    assert_eq!(status.unwrap().code(), Some(1));
}

#[test]
fn thousands_of_missing_shards_make_a_short_message() {
    let folder = Register::new(false).folder();
    folder.interloci("scan p --shard 1/10000 --out part");
    folder.assert_fails("merge part", 1, &["2/10000", "and 9,994 more are missing"]);
}
