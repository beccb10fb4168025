//! A methods paragraph, with its citations.

use interloci_core::text::{counted, some_of};

use crate::methods::{Removed, Results, StudyFacts};
use crate::options::{Correction, FilterOptions, PairTest, Request, Rules, Transform};
use crate::report::Report;
use crate::report::words::{number_of, only_if};

/// The references by key. In the prose, a key stands for the number of its reference.
const REFERENCES: [(&str, &str); 11] = [
    (
        "{2lomb}",
        "Setsirichok D et al. (2013). An omnibus permutation test on ensembles of two-locus analyses can detect pure epistasis and genetic heterogeneity in genome-wide association studies. SpringerPlus 2:230.",
    ),
    (
        "{patterns}",
        "Wan X et al. (2013). The complete compositional epistasis detection in genome-wide association studies. BMC Genetics 14:7.",
    ),
    (
        "{boost}",
        "Wan X et al. (2010). BOOST: a fast approach to detecting gene-gene interactions in genome-wide case-control studies. American Journal of Human Genetics 87:325.",
    ),
    (
        "{trees}",
        "Meijsen JJ et al. (2019). Using tree-based methods for detection of gene-gene interactions in the presence of a polygenic signal. Bioinformatics 35:181.",
    ),
    (
        "{cart}",
        "Breiman L, Friedman JH, Olshen RA, Stone CJ (1984). Classification and Regression Trees. Wadsworth.",
    ),
    ("{c45}", "Quinlan JR (1993). C4.5: Programs for Machine Learning. Morgan Kaufmann."),
    (
        "{logic}",
        "Ruczinski I, Kooperberg C, LeBlanc M (2003). Logic regression. Journal of Computational and Graphical Statistics 12:475.",
    ),
    ("{forest}", "Breiman L (2001). Random forests. Machine Learning 45:5."),
    (
        "{mdr}",
        "Ritchie MD et al. (2001). Multifactor-dimensionality reduction reveals high-order interactions among estrogen-metabolism genes in sporadic breast cancer. American Journal of Human Genetics 69:138.",
    ),
    (
        "{fdr}",
        "Benjamini Y, Hochberg Y (1995). Controlling the false discovery rate. Journal of the Royal Statistical Society B 57:289.",
    ),
    ("{maxt}", "Westfall PH, Young SS (1993). Resampling-Based Multiple Testing. Wiley."),
];

pub fn title(request: &Request) -> &'static str {
    match request {
        Request::TwoLomb(_) => "2LOmb",
        Request::Demo(_) => "2LOmb on a simulated study",
        Request::Scan(_) => "Scan of pairs",
        Request::Pair(_) => "One pair",
        Request::Qc(_) => "Quality control",
        Request::Ld(_) => "Linkage disequilibrium",
        Request::Simulate(_) => "Simulation",
        Request::Power(_) => "Power study",
        Request::Cart(_) => "CART",
        Request::C50(_) => "C5.0",
        Request::Logic(_) => "Logic regression",
        Request::Forest(_) => "Random forest",
        Request::Mdr(_) => "MDR",
        Request::Apply(_) => "A model in another cohort",
    }
}

/// The methods paragraph, and the references that it cites by number.
pub fn describe(report: &Report) -> (String, Vec<&'static str>) {
    let (mut prose, mut references) = (search(report), Vec::new());
    let first_key =
        |prose: &str| REFERENCES.iter().filter_map(|one| Some((prose.find(one.0)?, one))).min();
    while let Some((_, (key, reference))) = first_key(&prose) {
        references.push(*reference);
        prose = prose.replace(key, &format!("[{}]", references.len()));
    }
    // The user's own names are added only now, so that none is taken for a key.
    let (filters, study) = (filters(&report.preparation.input_options.filters), study(report));
    let mut sentences = vec![filters, study, prose];
    sentences.retain(|text| !text.is_empty());
    let (text, version, seed) = (sentences.join(" "), &report.program_version, report.seed);
    (format!("{text} All computations used interloci {version} with seed {seed}."), references)
}

fn filters(filters: &FilterOptions) -> String {
    let pruning = filters.indep_pairwise.last().and_then(|r2| r2.parse().ok());
    let limits = [
        (filters.mind, "samples with a share of missing calls above"),
        (filters.geno, "variants with a share of missing calls above"),
        (filters.hwe, "variants with an exact Hardy–Weinberg p-value below"),
        (filters.maf, "variants with a minor allele frequency below"),
        (pruning, "one of each two nearby variants with an r² above"),
        (filters.rel_cutoff, "one of each two samples with a genomic relationship above"),
    ];
    let mut removed: Vec<_> =
        limits.iter().filter_map(|(limit, what)| Some(format!("{what} {}", (*limit)?))).collect();
    if filters.genes.is_some() && !filters.keep_intergenic {
        removed.push("variants that were not in or near a gene".into());
    }
    only_if(!removed.is_empty(), format!("We removed {}.", removed.join("; ")))
}

fn study(report: &Report) -> String {
    let facts = match &report.results {
        Results::Pairs(findings) => &findings.study,
        Results::Model(findings) => &findings.study,
        Results::Power(_) => return String::new(),
        Results::Applied(_) | Results::Ld(_) | Results::Study {} => {
            let samples = number_of(&report.study.samples, "sample");
            let variants = number_of(&report.study.variants, "variant");
            return format!("The study had {samples} and {variants}.");
        }
    };
    let samples = facts.cases.map_or(counted(facts.analysed, "sample"), |cases| {
        format!("{} and {}", counted(cases, "case"), counted(facts.analysed - cases, "control"))
    });
    let covariates = &facts.covariates;
    let adjusted =
        only_if(!covariates.is_empty(), format!(", adjusting for {}", some_of(covariates)));
    let is_ranked = facts.cases.is_none() && report.options.profile().transform == Transform::Rank;
    let ranked = only_if(is_ranked, format!(" The trait's residuals were {}.", facts.taming()));
    let Removed { negative_position, non_autosomal, monomorphic, .. } = facts.removed;
    let left_out = negative_position + non_autosomal + monomorphic;
    let variants = counted(facts.variants - left_out, "variant");
    format!("We analysed {variants} in {samples}{adjusted}.{}{ranked}", null_model(report, facts))
}

fn null_model(report: &Report, facts: &StudyFacts) -> String {
    let (mut text, condition) = (String::new(), report.options.pair_options().adjustment.condition);
    if !condition.is_empty() {
        text += &format!(" We conditioned on the genotypes of {}.", some_of(&condition));
    }
    let Some(fitted) = &facts.adjustment else { return text };
    let markers = counted(fitted.markers, "SNP");
    if let Some(shares) = fitted.polygenic.or(fitted.remaining_polygenic) {
        text += &format!(" We fitted a linear mixed model by REML, with kinship from {markers}");
        if shares.shared > 0.0 {
            text += " and a second variance component for close relatives";
        }
        text += ", and tested its decorrelated residuals.";
    } else if fitted.markers > 0 {
        text += &format!(" A score test on {markers} showed no polygenic background.");
    }
    if fitted.components > 0 {
        let components = counted(fitted.components, "principal component");
        text += &format!(" The logistic model included {components} of ancestry.");
    }
    if report.findings().is_some() {
        if !fitted.conditioned.is_empty() {
            let snps = number_of(&fitted.conditioned, "SNP");
            text += &format!(
                " Tests of interaction were conditioned on {snps} chosen by forward selection."
            );
        }
        text += " Each significant pair was tested again with any terms for SNP × covariate, SNP × ancestry, neighbouring SNPs and unequal variance that the data supported, and the largest p-value was kept.";
    }
    text
}

fn test(test: PairTest, is_binary: bool) -> &'static str {
    match test {
        PairTest::Association => "association of its nine genotypes with the trait",
        PairTest::Interaction if is_binary => {
            "interaction beyond both main effects in a logistic model {boost}"
        }
        PairTest::Interaction => {
            "interaction beyond both main effects in a two-way analysis of variance"
        }
        PairTest::Compositional => {
            "the best split of its genotypes into high and low risk {patterns}"
        }
        PairTest::Regression => "the product of its allele counts in a regression",
    }
}

fn search(report: &Report) -> String {
    let (request, options) = (&report.options, report.options.pair_options());
    let is_binary = report.findings().is_some_and(|findings| findings.study.cases.is_some());
    let tests = |tests: &[PairTest]| {
        tests.iter().map(|&one| test(one, is_binary)).collect::<Vec<_>>().join(", and for ")
    };
    let mut text: String = match request {
        Request::TwoLomb(_) | Request::Demo(_) => format!(
            "We tested each pair of SNPs for {}, and grouped the significant pairs into independent causes with 2LOmb {{2lomb}}.",
            tests(&[PairTest::Association])
        ),
        Request::Scan(scan) => {
            let first = report.findings().and_then(|findings| findings.scans.first());
            let pairs = counted(first.map_or(0, |scan| scan.pairs), "pair");
            format!("We tested each of {pairs} of SNPs for {}.", tests(&scan.test))
        }
        Request::Pair(_) => {
            let done: Vec<_> = report.findings().iter().flat_map(|findings| &findings.pairs).map(|pair| pair.test).collect();
            format!("We tested one pair of SNPs for {}, with no correction.", tests(&done))
        }
        Request::Cart(_) => "We grew a classification or regression tree {cart} on the SNPs, as proposed for epistasis {trees}.".into(),
        Request::C50(_) => "We grew a gain-ratio tree in the manner of C5.0 {c45} on the SNPs, as proposed for epistasis {trees}.".into(),
        Request::Logic(_) => "We searched Boolean combinations of dominant and recessive genotypes by logic regression {logic}{trees}.".into(),
        Request::Forest(_) => "We grew a random forest {forest}, and measured it in the out-of-bag samples.".into(),
        Request::Mdr(_) => "We searched all combinations of a few SNPs by multifactor dimensionality reduction {mdr}, with cross-validated balanced accuracy.".into(),
        Request::Apply(_) => "We applied rules that had been fitted earlier {trees}.".into(),
        Request::Ld(_) => "We computed r² and D′ from maximum-likelihood haplotype frequencies.".into(),
        Request::Simulate(_) => "Its trait was simulated.".into(),
        Request::Power(_) => "We estimated power and family-wise error from simulated studies, with Wilson's 95% intervals, and compared methods on the same studies by paired t-tests.".into(),
        Request::Qc(_) => String::new(),
    };
    let alpha = options.alpha;
    match &report.results {
        Results::Pairs(findings) if !matches!(request, Request::Pair(_)) => {
            let first = &findings.scans[0];
            if !first.set_aside.is_empty() {
                let snps = number_of(&first.set_aside, "SNP");
                text += &format!(" We first set aside {snps} with an effect alone.");
            }
            let held = format!(" The family-wise error was held at {alpha} by");
            let permutations = counted(first.permutations.unwrap_or(0), "permutation");
            text += &match options.correction {
                Correction::Bonferroni => format!("{held} Bonferroni's correction."),
                Correction::Fdr => {
                    format!(" The false discovery rate was held at {alpha} {{fdr}}.")
                }
                Correction::Permutation => format!("{held} {permutations} of the trait {{maxt}}."),
            };
            if findings.scans.iter().any(|scan| scan.round > 1) {
                text += " After each finding we dropped the samples in the best pair's high-risk genotypes and searched again, at half the level.";
            }
        }
        Results::Model(findings) => {
            text += &findings.test.as_ref().map_or(" The model was not tested.".into(), |test| {
                let shuffles = number_of(&test.permuted, "permutation");
                format!(
                    " We tested it at the level {alpha} against {shuffles} of the trait {{maxt}}."
                )
            });
        }
        Results::Pairs(_)
        | Results::Applied(_)
        | Results::Ld(_)
        | Results::Power(_)
        | Results::Study {} => {}
    }
    if options.rules == Rules::Published {
        text += " We followed the original publication's rules in place of the program's defaults.";
    }
    text
}
