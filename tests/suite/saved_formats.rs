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
fn shards_of_version_1_open_and_are_redone_if_their_statistics_have_changed() {
    for (name, command) in SHARDED {
        let folder = version_1();
        let limit = if name == "ld" { "0" } else { "inf" };
        let merge = format!("merge {name} --finish-within {limit} --out merged");
        let output = folder.command(interloci(), &merge).output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success(), "{message}");
        assert_eq!(message.contains("its work is done again"), name != "ld", "{name}: {message}");
        folder.interloci(&format!("{command} --out whole"));
        folder.assert_same_outputs("merged", "whole");
    }
}

#[test]
fn shards_of_version_1_under_the_published_rules_merge_with_nothing_left_to_share() {
    let folder = version_1();
    let output = folder
        .command(interloci(), "merge published --finish-within 0 --out merged")
        .output()
        .unwrap();
    assert!(output.status.success() && output.stderr.is_empty());
    folder.interloci("scan study --rules published --test compositional --out whole");
    folder.assert_same_outputs("merged", "whole");
}

#[test]
fn outdated_shards_can_be_sent_back_to_the_cluster() {
    let (folder, (name, command)) = (version_1(), SHARDED[1]);
    let merge = format!("merge {name} --finish-within 0 --out merged");
    assert_eq!(folder.command(interloci(), &merge).output().unwrap().status.code(), Some(3));
    for shard in 1..=2 {
        folder.interloci(&format!("{command} --shard {shard}/2 --from merged.stage --out {name}"));
    }
    folder.interloci(&format!("merge {name} --out merged"));
    folder.interloci(&format!("{command} --out whole"));
    folder.assert_same_outputs("merged", "whole");
}

#[test]
fn a_checkpoint_of_version_1_is_redone_with_a_message() {
    let folder = version_1();
    let output = folder.command(interloci(), "2lomb study --out run").output().unwrap();
    assert!(output.stderr.starts_with(b"An earlier version of interloci wrote run.checkpoint"));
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
