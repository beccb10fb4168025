//! One fit of each model on one thread, beside R's packages and Fiuncho where they are installed.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::Result;

use super::{BenchmarkOptions, median, seconds};
use crate::say;

/// Two traits with a pair of SNPs behind them, and two without, on which trees grow largest.
const STUDIES: [(&str, &str); 5] = [
    ("measured", "--model 2snp-strong --snps 1705 --samples 5000"),
    ("classes", "--model M27 --heritability 0.1 --snps 1705 --samples 5000"),
    ("polygenic", "--model polygenic --snps 1705 --samples 5000"),
    ("triples", "--model pure3 --snps 500 --samples 1600"),
    ("twenty", "--model pure3 --model pure3 --snps 20 --samples 1600"),
];

/// A job's name, its study, interloci's arguments, and the peer.
const JOBS: [(&str, &str, &str, &str); 9] = [
    ("importance", "measured", "forest --transform none", "ranger"),
    ("importance", "classes", "forest", "ranger"),
    ("forest", "measured", "forest --transform none --no-importance", "ranger"),
    ("forest", "classes", "forest --no-importance", "ranger"),
    ("cart", "measured", "cart --rules published", "rpart"),
    ("c50", "classes", "c50 --rule-set", "C50"),
    ("logic", "polygenic", "logic --transform none --folds 0 --steps 1000000", "LogicReg"),
    ("mdr", "triples", "mdr --max-order 3", "Fiuncho"),
    ("mdr", "twenty", "mdr --max-order 10", ""),
];

pub fn time(options: &BenchmarkOptions) -> Result<()> {
    let (folder, this) = (tempfile::tempdir()?, std::env::current_exe()?);
    let command = |program: &Path, arguments: &str| {
        let mut command = Command::new(program);
        command.args(arguments.split(' ')).current_dir(folder.path());
        command
    };
    fs::write(folder.path().join("peer.R"), include_str!("models.R"))?;
    for ((name, flags), format) in
        STUDIES.iter().flat_map(|study| [(study, "plink"), (study, "mdr")])
    {
        seconds(&mut command(&this, &format!("simulate {flags} --format {format} --out {name}")))?;
    }
    say(
        "One thread and no permutations, in seconds. interloci's are whole runs, the median of 5.\n",
    )?;
    say(&format!(
        "{:<12}{:<11}{:>9}  {:<9}{:>8}{:>8}",
        "job", "study", "interloci", "peer", "", "ratio"
    ))?;
    for (job, study, arguments, peer) in JOBS.into_iter().filter(|job| options.includes(job.0)) {
        let ours = |arguments: &str| {
            command(
                &this,
                &format!("{arguments} {study}.bed --permutations 0 --threads 1 --out out"),
            )
        };
        let time = median((0..5).map(|_| seconds(&mut ours(arguments))).collect::<Result<_>>()?);
        let theirs: Vec<f64> = match peer {
            "" => Vec::new(),
            "Fiuncho" => {
                let export =
                    format!("--bfile {study} --recode transpose --allow-no-sex --out {study}");
                let search = format!("-t 1 -o 3 {study}.tped {study}.tfam found");
                let mut steps = [
                    command(options.plink.as_ref(), &export),
                    command("fiuncho".as_ref(), &search),
                ];
                seconds(&mut steps[0]).and_then(|_| seconds(&mut steps[1])).into_iter().collect()
            }
            _ => {
                let output =
                    command("Rscript".as_ref(), &format!("peer.R {job} {study}.txt")).output();
                let text = output
                    .map(|output| String::from_utf8_lossy(&output.stdout).into_owned())
                    .unwrap_or_default();
                text.split(' ').filter_map(|word| word.parse().ok()).collect()
            }
        };
        let beside = theirs.first().map_or(format!("{:>8}", "-"), |theirs| {
            format!("{theirs:>8.2}{:>7.0}×", theirs / time)
        });
        say(&format!("{job:<12}{study:<11}{time:>9.3}  {peer:<9}{beside}"))?;
        if let Some(their_score) = theirs.get(1) {
            seconds(&mut ours(&arguments.replace("1000000", "100000")))?;
            let applied =
                command(&this, &format!("apply {study}.bed --fit out.json --out applied"))
                    .output()?
                    .stdout;
            let score =
                String::from_utf8_lossy(&applied).lines().nth(1).unwrap_or_default().to_owned();
            say(&format!("  After 100,000 steps its r² is {their_score:.4}. Ours: {score}"))?;
        }
    }
    Ok(())
}
