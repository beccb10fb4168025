//! The commands and their flags. An analysis's own flags come from the engine's option types.

use clap::{Args, Parser, Subcommand};
use interloci::drivers::Shard;
use interloci::options::{
    ApplyOptions, C50Options, CartOptions, DemoOptions, ForestOptions, InputOptions, LdOptions,
    LogicOptions, MdrOptions, OnePairOptions, QcOptions, RunOptions, ScanOptions, TwoLombOptions,
};
use interloci::power::PowerOptions;
use interloci::simulate::SimulateOptions;

use crate::benchmark::BenchmarkOptions;

/// Finds epistasis, genes acting together, in genotype data.
#[derive(Parser)]
#[command(
    name = "interloci",
    version,
    max_term_width = 100,
    after_help = "Start with: interloci demo"
)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Simulate a study with two hidden causes, and find them
    #[command(after_help = "Example: interloci demo --model pure2 --model pure4 --ratio 1:3")]
    Demo {
        #[command(flatten)]
        options: DemoOptions,
        #[command(flatten, next_help_heading = "Running")]
        run: Running,
        #[command(flatten)]
        part: Part,
    },
    /// Find the associated SNP pairs, and the independent causes that they form
    #[command(
        name = "2lomb",
        after_help = "Example: interloci 2lomb study.bed --pheno traits.tsv --pheno-name asthma"
    )]
    TwoLomb(Analysing<TwoLombOptions>),
    /// Test every pair of SNPs
    #[command(
        after_help = "Example: interloci scan study.bed --test interaction,compositional --covar covariates.tsv"
    )]
    Scan(Analysing<ScanOptions>),
    /// Show one pair's table, all its tests and all its risk patterns
    #[command(
        override_usage = "interloci pair [OPTIONS] INPUT SNP1 SNP2",
        after_help = "Example: interloci pair study.bed rs6300182 rs13477800"
    )]
    Pair(Analysing<OnePairOptions>),
    /// Grow a classification or regression tree
    #[command(
        after_help = "Example: interloci cart study.bed --pheno traits.tsv --pheno-name height"
    )]
    Cart(Analysing<CartOptions>),
    /// Grow a tree or a set of rules in the manner of C5.0
    #[command(after_help = "Example: interloci c50 study.bed --rule-set --winnow")]
    C50(Analysing<C50Options>),
    /// Search Boolean combinations of SNPs, by logic regression
    #[command(after_help = "Example: interloci logic study.bed --trees 2 --leaves 6")]
    Logic(Analysing<LogicOptions>),
    /// Rank SNPs by their importance in a random forest
    #[command(after_help = "Example: interloci forest study.bed --trees 2000")]
    Forest(Analysing<ForestOptions>),
    /// Search all combinations of a few SNPs, by multifactor dimensionality reduction
    #[command(
        after_help = "Example: interloci mdr study.bed --extract candidates.txt --max-order 4"
    )]
    Mdr(Analysing<MdrOptions>),
    /// Put a fitted tree, rule set or logic model to another cohort
    #[command(after_help = "Example: interloci apply second.bed --fit first.json --out second")]
    Apply(Analysing<ApplyOptions>),
    /// Apply the filters, and write what remains as PREFIX.bed, .bim and .fam
    #[command(
        after_help = "Example: interloci qc chr*.vcf.gz --geno 0.05 --maf 0.01 --pcs 10 --out clean"
    )]
    Qc(Analysing<QcOptions>),
    /// List r² and D′ of nearby variants, from estimated haplotype frequencies
    #[command(
        after_help = "Example: interloci ld study.bed --region 6:32000000-33000000 --ld-window 100"
    )]
    Ld(Analysing<LdOptions>),
    /// Simulate a study whose causes are known, or a trait on top of the genotypes of INPUT
    #[command(
        after_help = "Example: interloci simulate --model odds1 --heritability 0.03 --causal-maf 0.2 --snps 1000"
    )]
    Simulate(Analysing<SimulateOptions>),
    /// Measure how often methods find simulated causes, or how many samples they need
    #[command(
        after_help = "Examples: interloci power --model odds1 --snps 1000 --methods interaction --target-power 0.8\n          interloci power 2lomb-table2"
    )]
    Power(Analysing<PowerOptions>),
    /// Join the shards of an analysis, and write its report
    #[command(
        after_help = "Example: interloci merge shards/scan --out result\n\nThe exit status is 3 if the shards must run another stage."
    )]
    Merge(MergeOptions),
    /// List the CPU and the GPUs that can run a scan
    #[command(after_help = "Example: interloci devices")]
    Devices,
    /// Print a script that lets a shell complete the commands and their flags
    #[command(
        after_help = "Example: interloci completions bash > ~/.local/share/bash-completion/completions/interloci"
    )]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
    /// Time scans on this machine, beside PLINK 1.9 if it is installed
    #[command(after_help = "Example: interloci benchmark --case 20000x5000 --case 20000x5000:0.01")]
    Benchmark(BenchmarkOptions),
    /// Print as JSON what the browser's forms are built from
    #[command(hide = true)]
    Describe,
}

/// A method's own options, and those that all share.
#[derive(Args)]
pub struct Analysing<Options: Args> {
    #[command(flatten)]
    pub options: Options,
    #[command(flatten)]
    pub input: Input,
    #[command(flatten, next_help_heading = "Running")]
    pub run: Running,
    #[command(flatten)]
    pub part: Part,
}

#[derive(Args)]
pub struct Input {
    /// Genotypes: PLINK files or their prefix, VCF, BCF or a table. Several files of the same
    /// samples make one study
    #[arg(value_name = "INPUT")]
    pub words: Vec<String>,
    #[command(flatten, next_help_heading = "Input")]
    spellings: Spellings,
    #[command(flatten)]
    pub options: InputOptions,
}

/// PLINK's ways to give INPUT.
#[derive(Args)]
struct Spellings {
    /// INPUT as the prefix of a .bed
    #[arg(long, value_name = "PREFIX")]
    bfile: Vec<String>,
    /// INPUT as the prefix of a .pgen
    #[arg(long, value_name = "PREFIX")]
    pfile: Vec<String>,
    /// INPUT as a VCF or BCF file
    #[arg(long, value_name = "FILE", alias = "bcf")]
    vcf: Vec<String>,
    #[arg(long, hide = true)]
    file: Vec<String>,
    #[arg(long, hide = true)]
    tfile: Vec<String>,
}

impl Input {
    pub fn names(&self) -> Vec<String> {
        let Spellings { bfile, pfile, vcf, file, tfile } = &self.spellings;
        let spelt =
            [(bfile, ".bed"), (pfile, ".pgen"), (file, ".ped"), (tfile, ".tped"), (vcf, "")];
        let spelt = spelt.into_iter().flat_map(|(names, end)| {
            names.iter().map(move |name| format!("{}{end}", name.strip_suffix(end).unwrap_or(name)))
        });
        self.words.iter().cloned().chain(spelt).collect()
    }
}

#[derive(Args)]
pub struct Running {
    #[command(flatten)]
    pub options: RunOptions,
    /// Start the names of the output files with this [default: interloci, or interloci-demo]
    #[arg(long, value_name = "PREFIX")]
    pub out: Option<String>,
    /// Also replace files of those names that interloci did not write, or that were changed since
    #[arg(long)]
    pub overwrite: bool,
    /// Show neither progress nor the summary
    #[arg(long)]
    pub quiet: bool,
    /// Save the progress so often, or with 0 never. By default, every second at first and later every minute
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub checkpoint_every: Option<f64>,
}

/// Ways to do less than the whole analysis.
#[derive(Args)]
pub struct Part {
    /// Do the K-th of N equal parts of the work, for `interloci merge` to join
    #[arg(long, value_name = "K/N")]
    pub shard: Option<Shard>,
    /// With --shard: go on from the PREFIX.stage that `merge` wrote
    #[arg(long, value_name = "FILE", requires = "shard")]
    pub from: Option<String>,
    /// Read the study, and say what time and memory the analysis would take here
    #[arg(long)]
    pub dry_run: bool,
    /// Print the name of each file that the analysis would read, as a workflow needs them
    #[arg(long, conflicts_with_all = ["dry_run", "shard"])]
    pub list_inputs: bool,
}

#[derive(Args)]
pub struct MergeOptions {
    /// The --out of the shards, or their files
    #[arg(value_name = "SHARD_PREFIX", required = true)]
    pub prefixes: Vec<String>,
    /// Run further stages here if they take about this long at most; `inf` always finishes
    #[arg(long, value_name = "SECONDS", default_value_t = 60.0, value_parser = seconds)]
    pub finish_within: f64,
    #[command(flatten, next_help_heading = "Running")]
    pub run: Running,
}

fn seconds(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|&seconds| seconds >= 0.0).ok_or("expected a number of seconds")
}
