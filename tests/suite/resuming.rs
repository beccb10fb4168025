//! Runs that are killed, or whose disk or checkpoint fails them, still give the whole run's files.
#![cfg(unix)]

use std::fs;
use std::process::{Child, Output, Stdio};
use std::time::{Duration, Instant};

use interloci::work::Saved;
use interloci_tests::programs::{Folder, interloci};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

const STUDY: &str = "simulate --model pure2 --model pure3 --snps 2500 --samples 2000 --out study";
/// Long enough to be stopped at leisure.
const LONG: &str = "scan study --correction permutation --permutations 160 --threads 1";

fn folder() -> Folder {
    let folder = Folder::default();
    folder.interloci(STUDY);
    folder
}

fn start(folder: &Folder, arguments: &str) -> Child {
    folder
        .command(interloci(), arguments)
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap()
}

fn saved_units(folder: &Folder, name: &str) -> usize {
    fs::read(folder.path(name))
        .map_or(0, |bytes| Saved::parse(name, &bytes).unwrap().unwrap().journal.units())
}

/// Leaves `run.checkpoint`.
fn kill_once_saved(folder: &Folder, arguments: &str) {
    let mut child = start(folder, &format!("{arguments} --out run --checkpoint-every 0.01"));
    while saved_units(folder, "run.checkpoint") < 10 {
        assert!(child.try_wait().unwrap().is_none());
        std::thread::sleep(Duration::from_millis(2));
    }
    child.kill().and(child.wait()).unwrap();
}

fn notes(folder: &Folder, arguments: &str) -> String {
    let Output { status, stderr, .. } = start(folder, arguments).wait_with_output().unwrap();
    assert!(status.success());
    String::from_utf8(stderr).unwrap()
}

#[test]
fn a_hundred_kills_at_random_moments_change_nothing() {
    let (folder, rng) = (folder(), &mut ChaCha8Rng::seed_from_u64(1));
    let commands = [
        "2lomb study",
        "scan study --test association,interaction --correction fdr",
        "scan study --correction permutation --permutations 48",
        "forest study --trees 40 --permutations 19",
        "power --model pure2 --snps 600 --replicates 24",
    ];
    let mut resumed = 0;
    for command in commands {
        let began = Instant::now();
        folder.interloci(&format!("{command} --out whole"));
        let (span, mut kills) = (began.elapsed(), 0);
        while kills < 20 {
            let (mut units, mut patience) = (0, 0.5);
            loop {
                let threads = rng.random_range(1..=3);
                let mut child = start(
                    &folder,
                    &format!("{command} --threads {threads} --out run --checkpoint-every 0.005"),
                );
                std::thread::sleep(span.mul_f64(rng.random_range(0.0..patience)));
                child.kill().unwrap();
                let output = child.wait_with_output().unwrap();
                resumed += usize::from(output.stderr.starts_with(b"Resuming"));
                if output.status.success() {
                    break;
                }
                assert_eq!(
                    output.status.code(),
                    None,
                    "{}",
                    String::from_utf8_lossy(&output.stderr)
                );
                for name in folder
                    .names()
                    .iter()
                    .filter(|name| name.starts_with("run.") && name.ends_with("tsv"))
                {
                    assert!(folder.read(name) == folder.read(&name.replace("run.", "whole.")));
                }
                let now = saved_units(&folder, "run.checkpoint");
                assert!(now >= units || folder.path("run.json").exists());
                (units, kills, patience) = (now, kills + 1, patience * 1.1);
            }
            folder.assert_same_outputs("run", "whole");
            assert!(folder.names().iter().all(|name| !name.starts_with(".run")));
            folder
                .names()
                .iter()
                .filter(|name| name.starts_with("run."))
                .for_each(|name| fs::remove_file(folder.path(name)).unwrap());
        }
        folder
            .names()
            .iter()
            .filter(|name| name.starts_with("whole."))
            .for_each(|name| fs::remove_file(folder.path(name)).unwrap());
    }
    println!("{resumed} runs went on from a checkpoint");
    assert!(resumed >= 25);
}

#[test]
fn a_signal_saves_what_has_been_done() {
    let folder = folder();
    folder.interloci(&format!("{LONG} --out whole"));
    for signal in ["INT", "TERM"] {
        kill_once_saved(&folder, LONG);
        let before = saved_units(&folder, "run.checkpoint");
        // Whoever runs the tests may have told its children to ignore these signals.
        let arguments = format!("{LONG} --out run --checkpoint-every 1000");
        let mut command =
            folder.command("perl", "-e $SIG{$_}='DEFAULT'for(INT,TERM,HUP);exec@ARGV");
        let mut child = command
            .arg(interloci())
            .args(arguments.split(' '))
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let mut lines =
            std::io::BufRead::lines(std::io::BufReader::new(child.stderr.take().unwrap()));
        assert_eq!(lines.next().unwrap().unwrap(), "Resuming from run.checkpoint.");
        std::thread::sleep(Duration::from_millis(500));
        folder.run("sh", &format!("-c kill${{IFS}}-{signal}${{IFS}}{}", child.id()));
        assert_eq!(child.wait().unwrap().code(), Some(130));
        assert!(lines.next().unwrap().unwrap().contains("will go on from run.checkpoint"));
        assert!(saved_units(&folder, "run.checkpoint") > before);
        folder.interloci(&arguments);
        folder.assert_same_outputs("run", "whole");
    }
}

#[test]
fn a_damaged_checkpoint_costs_only_time() {
    let (folder, command) = (folder(), LONG);
    folder.interloci(&format!("{command} --out whole"));
    kill_once_saved(&folder, command);
    let bytes = fs::read(folder.path("run.checkpoint")).unwrap();
    let mut flipped = bytes.clone();
    flipped[bytes.len() - 20] ^= 1;
    for damaged in [&bytes[..bytes.len() / 2], &bytes[..bytes.len() - 1], &[], &flipped] {
        folder.write("run.checkpoint", damaged);
        assert!(
            notes(&folder, &format!("{command} --out run")).contains("run.checkpoint is damaged")
        );
        folder.assert_same_outputs("run", "whole");
    }
}

#[test]
fn a_checkpoint_of_other_options_or_data_is_neither_used_nor_lost() {
    let (folder, command) = (folder(), LONG);
    kill_once_saved(&folder, command);
    let saved = fs::read(folder.path("run.checkpoint")).unwrap();
    for (flags, difference) in [("--seed 2", "another --seed"), ("--maf 0.1", "another --maf")] {
        assert!(notes(&folder, &format!("{command} {flags} --out run")).contains(difference));
    }
    let mut bed = fs::read(folder.path("study.bed")).unwrap();
    bed[1000] ^= 3;
    folder.write("study.bed", &bed);
    assert!(notes(&folder, &format!("{command} --out run")).contains("other data"));
    assert!(fs::read(folder.path("run.checkpoint")).unwrap() == saved);

    bed[1000] ^= 3;
    folder.write("study.bed", &bed);
    assert!(notes(&folder, &format!("{command} --out run")).starts_with("Resuming"));
}

#[test]
fn a_full_disk_loses_nothing() {
    let folder = folder();
    folder.interloci(&format!("{LONG} --out whole"));
    // With the signal ignored, writing past the limit fails as it does on a full disk.
    let limited = |blocks: u32| {
        let script = format!(
            "trap '' XFSZ; ulimit -f {blocks}; exec \"$0\" {LONG} --out run --checkpoint-every 0.02"
        );
        let output = folder.command("bash", "-c").arg(script).arg(interloci()).output().unwrap();
        assert_eq!(output.status.code(), Some(1));
        String::from_utf8(output.stderr).unwrap()
    };
    let before = folder.names();
    let message = limited(0);
    assert!(
        message.contains("progress is not being saved")
            && message.contains("error: cannot write run."),
        "{message}"
    );
    assert_eq!(folder.names(), before);

    // The checkpoint fits, and the table of SNPs does not.
    assert!(limited(50).contains("will go on from run.checkpoint"));
    assert_eq!(folder.names().len(), before.len() + 1);
    assert!(notes(&folder, &format!("{LONG} --out run")).starts_with("Resuming"));
    folder.assert_same_outputs("run", "whole");
}

#[test]
fn a_dry_run_counts_the_pairs_and_writes_nothing() {
    let folder = folder();
    let before = folder.names();
    let printed = folder.interloci("scan study --correction permutation --dry-run");
    assert!(
        ["Pairs: 3,123,750.", "Memory: about", "“Scanning pairs”", "up to about"]
            .iter()
            .all(|words| printed.contains(words)),
        "{printed}"
    );
    assert!(folder.interloci("forest study --dry-run --shard 1/4").contains("each of 4 shards"));
    assert_eq!(folder.names(), before);
    folder.assert_fails("scan study --memory 1", 1, &["variants would fit"]);
}
