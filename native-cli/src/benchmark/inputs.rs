//! Reading, quality control and simulation, beside both PLINKs. Every run ends in a .bed or a table on disk.

use std::ffi::OsStr;
use std::process::Command;

use anyhow::{Context, Result};

use super::{BenchmarkOptions, median, prepare, seconds};
use crate::say;

/// How the other formats are made from the .bed: by which PLINK, and with which flags.
const EXPORTS: [(usize, &str); 7] = [
    (1, "--make-pgen"),
    (1, "--export vcf"),
    (1, "--export vcf bgz"),
    (1, "--export bcf"),
    (0, "--recode"),
    (0, "--recode transpose"),
    (1, "--export A-transpose"),
];

/// A job's name, and its arguments for interloci, PLINK 1.9 and PLINK 2. `=` repeats the last.
const JOBS: [(&str, [&str; 3]); 15] = [
    (".bed", ["qc IN.bed", "--bfile IN --make-bed --keep-allele-order", "--bfile IN --make-bed"]),
    (".pgen", ["qc x.pgen", "", "--pfile x --make-bed"]),
    (".vcf", ["qc x.vcf", "--vcf x.vcf --make-bed", "="]),
    (".vcf.gz", ["qc x.vcf.gz", "--vcf x.vcf.gz --make-bed", "="]),
    (".bcf", ["qc x.bcf", "--bcf x.bcf --make-bed", "="]),
    (".ped", ["qc x.ped", "--file x --make-bed", "--pedmap x --make-bed"]),
    (".tped", ["qc x.tped", "--tfile x --make-bed", "="]),
    (
        ".traw",
        [
            "qc x.traw",
            "",
            "--import-dosage x.traw skip0=1 skip1=2 id-delim=_ chr-col-num=1 pos-col-num=4 ref-first --fam x.tfam --make-bed",
        ],
    ),
    (
        "filters",
        [
            "qc IN.bed --mind 0.011 --geno 0.02 --hwe 1e-3 --maf 0.1",
            "--bfile IN --mind 0.011 --geno 0.02 --hwe 1e-3 --maf 0.1 --make-bed",
            "=",
        ],
    ),
    (
        "pruning",
        ["qc IN.bed --indep-pairwise 50 5 0.2", "--bfile IN --indep-pairwise 50 5 0.2", "="],
    ),
    ("ld", ["ld IN.bed", "--bfile IN --r2 dprime", ""]),
    (
        "relatedness",
        [
            "qc IN.bed --rel-cutoff 0.05",
            "--bfile IN --rel-cutoff 0.05",
            "--bfile IN --make-rel bin4",
        ],
    ),
    ("components", ["qc IN.bed --pcs 10", "--bfile IN --pca 10", "="]),
    ("approximate", ["qc IN.bed --pcs 10", "", "--bfile IN --pca 10 approx"]),
    (
        "simulating",
        [
            "simulate --snps SNPS --samples SAMPLES",
            "--simulate recipe --simulate-ncases HALF --simulate-ncontrols HALF --make-bed",
            "",
        ],
    ),
];

pub fn time(options: &BenchmarkOptions, threads: u32) -> Result<()> {
    let (folder, this) = (tempfile::tempdir()?, std::env::current_exe()?);
    let programs: [&OsStr; 3] = [this.as_ref(), options.plink.as_ref(), options.plink2.as_ref()];
    say(&format!(
        "Whole runs with {threads} threads, in seconds: the median of 5, or one run past 2 s."
    ))?;
    for case in &options.cases {
        let study = std::path::absolute(prepare(case, false, folder.path())?)?;
        let lines = |end: &str| {
            anyhow::Ok(
                std::fs::read(format!("{}{end}", study.display()))?
                    .split(|&byte| byte == b'\n')
                    .count()
                    - 1,
            )
        };
        let (snps, samples) = (lines(".bim")?, lines(".fam")?);
        std::fs::write(folder.path().join("recipe"), format!("{snps} snp 0.05 0.5 1 1\n"))?;
        let run = |program: usize, arguments: &str, out: &OsStr| {
            let mut command = Command::new(programs[program]);
            let sizes = [("SNPS", snps), ("SAMPLES", samples), ("HALF", samples / 2)];
            let arguments = sizes.iter().fold(arguments.to_owned(), |text, (name, size)| {
                text.replace(name, &size.to_string())
            });
            for word in arguments.split(' ') {
                let mut path = study.clone().into_os_string();
                command.arg(word.strip_prefix("IN").map_or(word.into(), |end| {
                    path.push(end);
                    path
                }));
            }
            command.args((program == 1).then_some("--allow-no-sex"));
            seconds(
                command
                    .arg("--out")
                    .arg(out)
                    .args(["--threads", &threads.to_string()])
                    .current_dir(folder.path()),
            )
        };
        for (plink, flags) in EXPORTS {
            run(1 + plink, &format!("--bfile IN {flags}"), "x".as_ref())
                .context("this benchmark needs both PLINKs")?;
        }
        // Otherwise the first jobs would share the machine with the writing of these files.
        for entry in std::fs::read_dir(folder.path())? {
            std::fs::OpenOptions::new().append(true).open(entry?.path())?.sync_all()?;
        }
        say(&format!("\n{case:<18} interloci  PLINK 1.9    PLINK 2  the faster over ours"))?;

        for (name, mut arguments) in JOBS.into_iter().filter(|(name, _)| options.includes(name)) {
            arguments[2] = if arguments[2] == "=" { arguments[1] } else { arguments[2] };
            // Whoever came first would pay for fetching the file from the disk.
            if name.starts_with('.') {
                run(0, arguments[0], "warm".as_ref())?;
            }
            let mut runs = [const { Vec::new() }; 3];
            for turn in 0..15 {
                let (program, times) = (turn % 3, &mut runs[turn % 3]);
                if !arguments[program].is_empty() && times.first().is_none_or(|&first| first < 2.0)
                {
                    // A PLINK too old for a job has no time for it.
                    let out = tempfile::tempdir_in(folder.path())?;
                    let time = run(program, arguments[program], out.path().join("out").as_ref());
                    times.push(if program == 0 { time? } else { time.unwrap_or(f64::INFINITY) });
                }
            }
            let times =
                runs.map(|times| if times.is_empty() { f64::INFINITY } else { median(times) });
            let [ours, first, second] =
                times.map(|time| if time.is_finite() { format!("{time:.3}") } else { "-".into() });
            say(&format!(
                "  {name:<16} {ours:>9} {first:>10} {second:>10} {:>20.1}×",
                times[1].min(times[2]) / times[0]
            ))?;
        }
    }
    Ok(())
}
