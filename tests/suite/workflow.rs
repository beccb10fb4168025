//! The cluster workflow under real Snakemake.
#![cfg(unix)]

use std::fs;
use std::os::unix::fs::PermissionsExt;

use interloci_tests::programs::{Folder, interloci, repository};
use interloci_tests::register::Register;
use interloci_tests::skipped;

#[track_caller]
fn run_workflow(folder: &Folder) {
    let mut snakemake =
        folder.command("snakemake", "--configfile config.yaml --cores 2 --snakefile");
    let output =
        snakemake.arg(repository().join("native-cli/workflow/Snakefile")).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

#[test]
fn the_workflow_gives_the_direct_commands_files_after_any_change_of_input() {
    if skipped("snakemake") {
        return;
    }
    let register = Register::new(false);
    let folder = register.folder();
    let write_scores = |shift| {
        folder.write(
            "y.txt",
            register.lines("IID y", |_, one| format!("{} {}", one.id, (one.age + shift) % 3)),
        );
    };
    let check = |filters: &str| {
        let program = interloci().display().to_string();
        folder.write("config.yaml", format!("{{input: p, filters: {filters}, analysis: scan, out: flow, shards: 2, threads: 1, program: '{program}'}}"));
        run_workflow(&folder);
        fs::rename(folder.path("flow.work"), folder.path("work")).unwrap();
        folder.interloci(&format!("scan p {filters} --out direct"));
        folder.assert_same_outputs("flow", "direct");
        fs::rename(folder.path("work"), folder.path("flow.work")).unwrap();
    };
    write_scores(0);
    check("--pheno y.txt --quantitative --maf 0.1");
    write_scores(1);
    check("--pheno y.txt --quantitative --maf 0.1");
    check("--pcs 1");
    folder.write("p.fam", register.file("", "{id} {id} 0 0 0 {age}"));
    check("--pcs 1");
}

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
    run_workflow(&folder);
    assert!(folder.read("my result.work/stage1/part.2.log").starts_with("Resuming"));
    assert!(folder.path("my result.work/stage3").exists());

    folder.interloci("2lomb study --maf 0.1 --hwe 1e-3 --out whole");
    for table in ["pairs.tsv", "single.tsv"] {
        assert!(
            folder.read(&format!("my result.{table}")) == folder.read(&format!("whole.{table}"))
        );
    }
}
