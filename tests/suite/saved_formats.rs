//! What each format version wrote, in `tests/samples`, is still read. The samples are never remade.

use std::fs;

use interloci_tests::programs::{Folder, interloci, repository};

/// Between them, their last stage's shards hold every kind of outcome that a small study saves.
const SHARDED: [(&str, &str); 10] = [
    ("2lomb", "2lomb study --permutations 1500"),
    ("fdr", "scan study --correction fdr --test compositional --pairs pairs.txt"),
    ("permutation", "scan study --correction permutation --permutations 20"),
    ("cart", "cart study --permutations 20"),
    ("c50", "c50 study --rule-set --permutations 20"),
    ("logic", "logic study --steps 500 --leaves 2 --permutations 20"),
    ("forest", "forest study --trees 20 --permutations 20"),
    ("mdr", "mdr study --max-order 2 --permutations 20"),
    ("ld", "ld study"),
    ("power", "power --model pure2 --snps 10 --samples 100 --replicates 4"),
];

fn version_1() -> Folder {
    let folder = Folder::default();
    for entry in fs::read_dir(repository().join("tests/samples/version-1")).unwrap().flatten() {
        folder.write(entry.file_name().to_str().unwrap(), fs::read(entry.path()).unwrap());
    }
    folder
}

#[test]
fn shards_of_version_1_merge_with_nothing_left_to_share() {
    for (name, command) in SHARDED {
        let folder = version_1();
        folder.interloci(&format!("merge {name} --finish-within 0 --out merged"));
        folder.interloci(&format!("{command} --out whole"));
        folder.assert_same_outputs("merged", "whole");
    }
}

#[test]
fn a_checkpoint_of_version_1_is_resumed() {
    let folder = version_1();
    let output = folder.command(interloci(), "2lomb study --out run").output().unwrap();
    assert!(output.stderr.starts_with(b"Resuming from run.checkpoint"));
    folder.interloci("2lomb study --out whole");
    folder.assert_same_outputs("run", "whole");
}

#[test]
fn a_report_of_version_1_is_applied() {
    let folder = version_1();
    folder.interloci("apply study --fit report.json");
    let sizes = |name| {
        Vec::from_iter(
            folder.json(name)["fit"]["rules"]
                .as_array()
                .unwrap()
                .iter()
                .map(|rule| rule["support"].as_u64().unwrap()),
        )
    };
    assert!(!sizes("report.json").is_empty());
    assert_eq!(sizes("interloci.json"), sizes("report.json"));
}

#[test]
fn a_later_version_is_named_and_left_alone() {
    let folder = version_1();
    folder.write(
        "run.checkpoint",
        "{\"formatVersion\":99,\"programVersion\":\"9.0.0\"}\nwhatever follows",
    );
    folder.assert_fails(
        "2lomb study --out run",
        1,
        &["run.checkpoint", "interloci 9.0.0 or later"],
    );
}
