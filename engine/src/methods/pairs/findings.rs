//! What an analysis of pairs finds.

use interloci_core::scan::HitCounts;
use interloci_core::sort::Sort;
use interloci_core::stats::{LnP, Pattern, Score};
use serde::{Deserialize, Serialize};

use super::round::{Round, TestResult};
use crate::methods::prepared::PreparedStudy;
use crate::methods::study_facts::StudyFacts;
use crate::methods::{Inflation, Pair, PatternTest};
use crate::options::PairTest;

/// The results of an analysis of pairs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify), tsify(missing_as_null))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Findings {
    /// What was analysed, and what was left out.
    pub study: StudyFacts,
    /// Whether there is a finding: a significant pair that its verdict accepts, or a group of 2LOmb.
    pub found: bool,
    /// The study's p-value, which accounts for the search through all pairs. It comes from the
    /// best pair that its verdict accepts.
    pub p: f64,
    /// −log₁₀ of `p`, exact where that underflows.
    pub log10p: f64,
    /// Each test's scan of all pairs, in each round.
    pub scans: Vec<ScanFacts>,
    /// With several tests, how their significant pairs overlap.
    pub overlap: Vec<Overlap>,
    /// How the single-SNP p-values are spread.
    pub single_inflation: Option<Inflation>,
    /// Whether so many p-values are small that ancestry or relatedness is likely to be at work.
    pub inflated: bool,
    /// The independent causes that 2LOmb found, the strongest first.
    pub groups: Vec<Group>,
    /// How many pairs there were to list, of which `pairs` holds at most `top`.
    pub pairs_to_list: u64,
    /// The listed pairs, best first.
    pub pairs: Vec<Pair>,
    /// For one named pair of a case/control study, every risk pattern, best first.
    pub patterns: Vec<PatternTest>,
    /// The single-SNP tests, which go to their own file and not to the JSON.
    #[serde(skip)]
    pub singles: Vec<SingleTest>,
}

/// One test's scan of all pairs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify), tsify(missing_as_null))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ScanFacts {
    /// The test.
    pub test: PairTest,
    /// The round's number, from 1.
    pub round: u32,
    /// The round's significance level.
    pub alpha: f64,
    /// The largest unadjusted p-value that is significant; 0 if none can be.
    pub threshold: f64,
    /// The number of permutations of the whole search that the threshold rests on.
    pub permutations: Option<u32>,
    /// −log₁₀ of each permutation's best p-value.
    pub permuted: Vec<f64>,
    /// The number of samples.
    pub samples: u32,
    /// The SNPs set aside as significant alone, the strongest first.
    pub set_aside: Vec<String>,
    /// The number of SNPs scanned.
    pub snps: u32,
    /// The number of pairs tested.
    pub pairs: u64,
    /// The pairs that were significant.
    pub significant: u64,
    /// The significant pairs that one SNP explains.
    pub marginal: u64,
    /// The significant, non-marginal pairs whose SNPs are near.
    pub linked: u64,
    /// The significant pairs, neither marginal nor linked, that do not interact on ranks.
    #[serde(default)]
    pub scale: u64,
    /// The significant pairs that were too many to check.
    #[serde(default)]
    pub unchecked: u64,
    /// The significant pairs that remain, which are the findings.
    #[serde(default)]
    pub accepted: u64,
    /// The significant pairs that a check rejected.
    #[serde(default)]
    pub rejected: u64,
    /// The compositional test's significant pairs that are not marginal, the commonest class first.
    pub classes: Vec<ClassCount>,
    /// How the p-values of a sample of pairs are spread.
    pub inflation: Option<Inflation>,
    /// 2LOmb's permutation test, if there was a pair to test.
    pub ensemble: Option<Ensemble>,
}

/// The number of pairs in one class of patterns.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify), tsify(missing_as_null))]
pub struct ClassCount {
    /// The class, such as `M27`.
    pub class: String,
    /// The class's name, if it has one.
    pub name: Option<String>,
    /// The number of pairs.
    pub pairs: u64,
}

/// The pairs that exactly these tests find significant, and that one SNP does not explain.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
pub struct Overlap {
    /// The tests.
    pub tests: Vec<PairTest>,
    /// The number of pairs.
    pub pairs: u64,
}

/// The best ensemble of one round's significant pairs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
pub struct Ensemble {
    /// The number of pairs; 0 if the permutation test did not bear out the best pair.
    pub pairs: u32,
    /// Whether the ensemble stopped growing at the cap on its size.
    pub cap_reached: bool,
    /// Fisher's statistic.
    pub fisher: f64,
    /// The raw permutation p-value, conditional on the selection of the pairs.
    pub conditional_raw_p: f64,
    /// The paper's global p-value. It is conditional on the selection too, so it is near 0
    /// whenever a pair was admitted, and is not the study's p-value.
    pub conditional_global_p: f64,
}

/// Pairs that share a SNP or have near SNPs: one independent cause.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Group {
    /// The group's number, from 1.
    pub group: u32,
    /// The round that first found the group.
    pub round: u32,
    /// The SNPs, in the order of the input.
    pub snps: Vec<String>,
    /// The number of pairs.
    pub pairs: u32,
    /// Whether any pair has the verdict `interaction`.
    pub epistatic: bool,
    /// The best pair.
    pub lead: Pair,
    /// With a gene file, the SNPs by gene.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub genes: Vec<GeneInGroup>,
    /// The SNPs' places among the study's variants.
    #[serde(skip)]
    pub variants: Vec<u32>,
}

/// The part of a group that is in or near one gene.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
pub struct GeneInGroup {
    /// The gene's name.
    pub gene: String,
    /// The group's SNPs in or near the gene.
    pub snps: Vec<String>,
    /// The genes that the group's listed pairs join to this one.
    pub partners: Vec<String>,
}

/// A SNP's own test of association, in all samples.
#[derive(Clone, Debug, PartialEq)]
pub struct SingleTest {
    /// The SNP's place among the study's variants.
    pub variant: u32,
    /// The counted allele's place among the variant's alleles.
    pub counted: usize,
    /// The minor allele frequency.
    pub maf: f64,
    /// The samples that have a call.
    pub n: u32,
    /// The test of the three genotypes.
    pub score: Score,
    /// The round that set the SNP aside as significant alone.
    pub set_aside_in: Option<u32>,
}

impl SingleTest {
    /// The p-value.
    pub fn p(&self) -> f64 {
        self.score.ln_p.p()
    }

    /// −log₁₀ of the p-value, exact where that underflows.
    pub fn log10p(&self) -> f64 {
        self.score.ln_p.log10p()
    }
}

impl Findings {
    /// The inflation of the single SNPs and of each test in the first round, with a label for each.
    pub(crate) fn inflations(&self) -> impl Iterator<Item = (&Inflation, &'static str)> {
        let scans = self.scans.iter().filter(|scan| scan.round == 1);
        let of_pairs = scans.filter_map(|scan| Some((scan.inflation.as_ref()?, scan.test.name())));
        self.single_inflation.iter().map(|one| (one, "single SNPs")).chain(of_pairs)
    }

    /// The findings before any pair is listed.
    pub(crate) fn of(prepared: &PreparedStudy, rounds: &[Round], ln_p: LnP) -> Self {
        let mut scans = Vec::new();
        for round in rounds {
            scans.extend(round.tests.iter().map(|tested| ScanFacts::of(prepared, round, tested)));
        }
        let (singles, first) = (single_tests(prepared, rounds), &rounds[0]);
        let mut ln_singles: Vec<_> = singles.iter().map(|single| single.score.ln_p).collect();
        ln_singles.order_by(LnP::total_cmp);
        let mut single_inflation = Inflation::of(&ln_singles, singles.len());
        // Where kinship was measured, the fit has tested this far better than λ can: LD makes λ wander.
        let has_kinship =
            prepared.model.fitter.as_ref().is_some_and(|(_, fitted)| fitted.markers > 0);
        single_inflation.iter_mut().for_each(|inflation| inflation.suspect &= !has_kinship);
        let of_pairs = first.tests.iter().filter_map(|tested| tested.inflation.as_ref());
        let inflated = single_inflation.iter().chain(of_pairs).any(|inflation| inflation.suspect);
        let overlap = |(set, &pairs): (usize, &u64)| {
            let members = first.tests.iter().enumerate().filter(|(at, _)| set >> at & 1 == 1);
            (pairs > 0 && first.tests.len() > 1)
                .then(|| Overlap { tests: members.map(|(_, tested)| tested.test).collect(), pairs })
        };
        Self {
            study: prepared.facts(),
            found: false,
            p: ln_p.p(),
            log10p: ln_p.log10p(),
            scans,
            overlap: first.overlap.iter().enumerate().filter_map(overlap).collect(),
            single_inflation,
            inflated,
            groups: Vec::new(),
            pairs_to_list: 0,
            pairs: Vec::new(),
            patterns: Vec::new(),
            singles,
        }
    }
}

impl ScanFacts {
    fn of(prepared: &PreparedStudy, round: &Round, tested: &TestResult) -> Self {
        let class = |(class, &pairs): (&Pattern, _)| ClassCount {
            class: class.to_string(),
            name: class.class_name().map(str::to_owned),
            pairs,
        };
        let mut classes: Vec<_> = tested.counts.classes.iter().map(class).collect();
        classes.order_by_key(|class| std::cmp::Reverse(class.pairs));
        let HitCounts { significant, marginal, linked, .. } = tested.counts;
        let scale = tested.of_scale();
        Self {
            test: tested.test,
            round: round.number,
            alpha: round.alpha,
            threshold: tested.threshold.significant.p(),
            permutations: tested.threshold.permutations(),
            permuted: tested.threshold.permuted().into_iter().map(LnP::log10p).collect(),
            samples: round.cohort().size(),
            set_aside: round.set_aside.iter().map(|&variant| prepared.name(variant)).collect(),
            snps: round.scanned.len() as u32,
            pairs: round.pairs,
            significant,
            marginal,
            linked,
            scale,
            unchecked: tested.unchecked,
            accepted: significant - marginal - linked - scale - tested.unchecked,
            rejected: tested.rejected,
            classes,
            inflation: tested.inflation.clone(),
            ensemble: None,
        }
    }
}

fn single_tests(prepared: &PreparedStudy, rounds: &[Round]) -> Vec<SingleTest> {
    let mut set_aside_in = vec![None; prepared.singles.len()];
    for round in rounds {
        for &variant in &round.set_aside {
            set_aside_in[variant as usize] = Some(round.number);
        }
    }
    let test = |&variant: &u32| {
        let single = &prepared.singles[variant as usize];
        let (counted, maf) = prepared.counted_allele(variant);
        let (n, set_aside_in) = (single.genotypes().iter().sum(), set_aside_in[variant as usize]);
        SingleTest { variant, counted, maf, n, score: single.score, set_aside_in }
    };
    prepared.usable.iter().map(test).collect()
}
