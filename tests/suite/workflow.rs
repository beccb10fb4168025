//! The cluster workflow under real Snakemake.
#![cfg(unix)]

use std::fs;
use std::os::unix::fs::PermissionsExt;

use interloci_tests::programs::{Folder, interloci, repository};
use interloci_tests::skipped;

#[test]
fn the_workflow_survives_a_killed_job_and_gives_the_single_runs_tables() {
    if skipped("snakemake") {
        return;
    }
    let folder = Folder::default();
    folder
        .interloci("simulate --model pure2 --model pure3 --snps 24000 --samples 5000 --out study");
    // The first try of the second shard is killed as soon as it has saved something.
    let program = format!(
        r#"#!/bin/bash
        if [[ "$*" == *"--shard 2/3"* ]] && mkdir killed 2>/dev/null; then
          "{0}" "$@" --checkpoint-every 0.001 &
          until compgen -G "my result.work/stage1/*2-of-3.checkpoint"; do kill -0 $! || exit 0; done
          kill -KILL $! $$
        fi
        exec "{0}" "$@""#,
        interloci().display()
    );
    folder.write("program", program);
    fs::set_permissions(folder.path("program"), fs::Permissions::from_mode(0o755)).unwrap();
    let config = "{input: study.bed, filters: --maf 0.1 --hwe 1e-3, analysis: 2lomb, out: my result, \
                  shards: 3, threads: 1, finish_within: 0, program: ./program}";
    folder.write("config.yaml", config);
    let mut snakemake =
        folder.command("snakemake", "--configfile config.yaml --cores 2 --snakefile");
    let output =
        snakemake.arg(repository().join("native-cli/workflow/Snakefile")).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    assert!(folder.read("my result.work/stage1/part.2.log").starts_with("Resuming"));
    assert!(folder.path("my result.work/stage3").exists());

    folder.interloci("2lomb study --maf 0.1 --hwe 1e-3 --out whole");
    for table in ["pairs.tsv", "single.tsv"] {
        assert!(
            folder.read(&format!("my result.{table}")) == folder.read(&format!("whole.{table}"))
        );
    }
}
