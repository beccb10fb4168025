//! Shards, merged, are the single run.

use std::fs;

use interloci::drivers::{Inline, Shard};
use interloci::options::ScanOptions;
use interloci::simulate::Simulation;
use interloci::work::Journal;
use interloci::{Analysis, Request};
use interloci_tests::programs::{Folder, interloci};
use interloci_tests::skipped;

fn folder() -> Folder {
    let folder = Folder::default();
    folder.interloci(
        "simulate --model pure2 --model pure3 --snps 700 --samples 1200 --missing 0.01 --out study",
    );
    folder.interloci("simulate --model 2snp-strong --snps 300 --samples 1000 --out measured");
    folder
}

/// Runs shards and merges them until there is a report, and gives the number of stages.
fn run_in_shards(folder: &Folder, command: &str, count: u32, finish_within: u32) -> u32 {
    let mut from = "";
    for stage in 1.. {
        for number in 1..=count {
            let backend = if number % 7 == 2 && !skipped("gpu") { "gpu" } else { "cpu" };
            let threads = 1 + number % 2;
            folder.interloci(&format!("{command} --shard {number}/{count} --backend {backend} --threads {threads} --out of{count} {from}"));
        }
        let merge = format!("merge of{count} --out merged --finish-within {finish_within}");
        let output = folder.command(interloci(), &merge).output().unwrap();
        if output.status.success() {
            return stage;
        }
        assert_eq!(output.status.code(), Some(3), "{}", String::from_utf8_lossy(&output.stderr));
        assert!(String::from_utf8_lossy(&output.stdout).contains("--from merged.stage"));
        from = "--from merged.stage";
    }
    unreachable!()
}

fn assert_shards_agree(command: &str, min_stages: u32) {
    let folder = folder();
    folder.interloci(&format!("{command} --out whole"));
    assert_eq!(run_in_shards(&folder, command, 1, 60), 1);
    folder.assert_same_outputs("merged", "whole");
    for count in [3, 17] {
        fs::remove_file(folder.path("merged.json")).unwrap();
        assert!(run_in_shards(&folder, command, count, 0) >= min_stages);
        folder.assert_same_outputs("merged", "whole");
    }
}

macro_rules! agreeing {
    ($($name:ident: $command:literal in $stages:literal;)*) => {$(
        #[test]
        fn $name() {
            assert_shards_agree($command, $stages);
        }
    )*};
}

agreeing! {
    a_scan_with_a_cut_list: "scan study --test association,compositional --report-p 0.01 --top 500" in 1;
    two_lomb_with_its_rounds: "2lomb study" in 3;
    false_discovery_rates: "scan study --test association --correction fdr" in 2;
    permutations_that_stop_early: "scan study --correction permutation" in 3;
    permutations_of_a_measurement: "scan measured --correction permutation --permutations 40" in 3;
    a_forest: "forest measured --trees 125 --permutations 19" in 2;
    mdr: "mdr study --permutations 19" in 2;
    a_tree: "cart measured" in 2;
    a_power_study: "power --model odds1 --snps 50 --replicates 20 --calibrate 20" in 2;
}

#[test]
fn merge_names_the_shard_that_is_wrong() {
    let folder = folder();
    for (shard, out) in
        [("1/3", "a"), ("2/3", "b"), ("3/3", "c"), ("2/3", "again"), ("2/4", "fourth")]
    {
        folder.interloci(&format!("2lomb study --shard {shard} --out {out}"));
    }
    folder.interloci("2lomb study --shard 2/3 --alpha 0.01 --out strict");
    let bytes = fs::read(folder.path("b.2-of-3.shard")).unwrap();
    folder.write("cut.2-of-3.shard", &bytes[..bytes.len() - 9]);
    folder.assert_fails("merge a c", 1, &["shard 2/3 is missing"]);
    folder.assert_fails("merge b", 1, &["1/3 and 3/3 are missing"]);
    folder.assert_fails("merge a c none", 1, &["missing", "none."]);
    folder.assert_fails("merge a b c again", 1, &["2/3 is repeated", "again.2-of-3.shard"]);
    folder.assert_fails("merge strict a c", 1, &["strict.2-of-3.shard is foreign", "--alpha"]);
    folder.assert_fails("merge a fourth c", 1, &["fourth.2-of-4.shard is foreign"]);
    folder.assert_fails("merge a cut c", 1, &["cut.2-of-3.shard is damaged"]);
    folder.assert_fails("merge a b c --out absent/x", 1, &["cannot write"]);
    folder.assert_fails("scan study --shard 4/3", 2, &["K from 1 to N"]);
    folder.assert_fails("qc study --shard 1/3", 2, &["no work to share"]);

    // From another folder, the input is still found.
    fs::create_dir(folder.path("elsewhere")).unwrap();
    let mut merge =
        folder.command(interloci(), "merge ../a ../b.2-of-3.shard ../c --finish-within 0");
    assert_eq!(
        merge.current_dir(folder.path("elsewhere")).output().unwrap().status.code(),
        Some(3)
    );
    let from = "--from elsewhere/interloci.stage";
    folder.assert_fails(
        &format!("2lomb study --shard 1/3 --seed 2 {from}"),
        1,
        &["another --seed"],
    );
    folder.interloci(&format!("2lomb study --shard 2/3 --out later {from}"));
    folder.assert_fails("merge a later c", 1, &["a.1-of-3.shard is of an earlier stage"]);

    folder.interloci("simulate --model pure2 --snps 700 --samples 1200 --out study");
    folder.assert_fails("merge a b c", 1, &["input has changed"]);
}

#[test]
fn every_unit_has_one_shard_and_the_costs_are_even() {
    let study =
        Simulation { snps: 8000, samples: 200, ..Simulation::default() }.generate(1).unwrap().0;
    let analysis = Analysis::new(Request::Scan(ScanOptions::default()), study).unwrap();
    for count in [3, 17] {
        let mut job = analysis.job();
        let _journal = job.resume(count, Journal::default());
        let stage = pollster::block_on(Shard { number: 1, count }.drive(&mut job, &Inline, drop))
            .unwrap()
            .unwrap();
        let costs = stage.costs();
        let parts: Vec<_> =
            (1..=count).map(|number| Shard { number, count }.units(costs)).collect();
        let mut all = parts.concat();
        all.sort_unstable();
        assert!(all.into_iter().eq(0..costs.len()));
        let mean = costs.iter().sum::<f64>() / f64::from(count);
        assert!(
            parts
                .iter()
                .all(|units| units.iter().map(|&unit| costs[unit]).sum::<f64>() < 1.03 * mean)
        );
    }
}
