//! Testing a would-be finding again, against each thing that is known to mimic epistasis.
//!
//! A mimic is fitted only if the data show a sign of it, so that a true pair loses no power to
//! mimics that are absent. One that is strong enough to make a finding always shows such a sign.

use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::basis::Standardised;
use super::cells::PairCalls;
use super::components::Components;
use super::pair::{Depth, Oriented, PairData};
use super::regressors::{allele_column, genotype_columns};
use super::response::Response;
use super::stepwise::{EntryRule, product};
use super::variance::weighted_by_genotype;
use crate::options::PairTest;
use crate::stats::{Limit, LnP, Score, Statistic};
use crate::study::{GenotypeSource, MISSING, distinct};
use crate::work::Task;

/// The level at which a mimic's terms enter the model, and the most terms for each check.
pub const ENTRY: EntryRule = EntryRule { p: 0.01, max_terms: 6 };

/// The check that gave a pair its largest p-value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[serde(rename_all = "lowercase")]
pub enum PairCheck {
    /// No check so much as doubled the p-value.
    None,
    /// Large effects elsewhere in the genome explain part of the pair's association.
    Loci,
    /// The effect of one SNP depends on a covariate.
    Covariate,
    /// The effect of one SNP depends on ancestry.
    Ancestry,
    /// SNPs beside the pair's have additive effects.
    Neighbours,
    /// The trait's variance differs between genotypes.
    Variance,
    /// The trait has many ties, so it was also tested without ranks.
    Ties,
}

impl PairCheck {
    /// The check's name in tables.
    pub fn name(self) -> &'static str {
        match self {
            Self::None => "none",
            Self::Loci => "loci",
            Self::Covariate => "covariate",
            Self::Ancestry => "ancestry",
            Self::Neighbours => "neighbours",
            Self::Variance => "variance",
            Self::Ties => "ties",
        }
    }
}

/// A response, with its unranked form if the trait has many ties.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TestedResponse {
    pub response: Arc<Response>,
    pub unranked: Option<Arc<Response>>,
}

/// All that the checks of one round share.
#[derive(Debug, Serialize, Deserialize)]
pub struct CheckContext {
    /// The response for tests that include main effects.
    pub with_main_effects: TestedResponse,
    /// The response for tests of interaction.
    pub conditioned: TestedResponse,
    /// Whether `conditioned` has SNPs in it that `with_main_effects` lacks.
    pub is_conditioned: bool,
    /// The conditioned model, fitted to the ranks of a quantitative trait.
    pub of_ranks: Option<Response>,
    /// The columns of the covariates that a SNP's effect may depend on.
    pub covariates: Vec<usize>,
    pub components: Option<Arc<Components>>,
    /// The limits on p that a pair's gain over each SNP must meet, not to be marginal. The second
    /// is for a pair with one prominent SNP, and allows for all the partners of all such SNPs.
    pub gains: [Limit; 2],
    /// The p-value at which an interaction is significant.
    pub ln_interaction: LnP,
}

/// A pair that is significant so far.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Suspect {
    pub test: PairTest,
    pub snps: [Oriented; 2],
    pub standings: [Standing; 2],
    pub neighbours: Vec<u32>,
    /// The components' markers that lie around each SNP.
    pub own_markers: [Range<usize>; 2],
}

/// What is known of a SNP's own effect.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Serialize, Deserialize)]
pub enum Standing {
    Ordinary,
    /// A SNP with a p-value that chance gives about one SNP in the study.
    Prominent,
    Significant,
    /// A SNP that stands for a locus that the conditioned model has fitted.
    Conditioned,
}

/// What the checks left of a pair.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Checked {
    /// The statistic before any check, which must be the scan's.
    pub scanned: f64,
    pub score: Score,
    pub check: PairCheck,
    /// Whether one SNP explains the pair, once a mimic is fitted.
    pub is_marginal: bool,
    /// The test of interaction, which is also checked if it is significant.
    pub interaction: Score,
    /// Whether the pair's interaction is gone from the ranks of the trait.
    pub depends_on_scale: bool,
}

/// The task of checking a batch of pairs.
#[derive(Serialize, Deserialize)]
pub struct Checks {
    pub context: Arc<CheckContext>,
    pub suspects: Vec<Suspect>,
}

impl Task for Checks {
    const KIND: u8 = 11;
    type Output = Vec<Checked>;

    fn variants(&self) -> Vec<u32> {
        let markers = self.context.components.as_ref().map_or(&[][..], |all| &all.markers.variants);
        distinct(self.suspects.iter().flat_map(|suspect| {
            let own = suspect.own_markers.iter().flat_map(|range| &markers[range.clone()]);
            own.chain(&suspect.neighbours).copied().chain(suspect.snps.map(|(variant, _)| variant))
        }))
    }

    fn run(&self, source: &dyn GenotypeSource) -> Vec<Checked> {
        let check = |suspect: &Suspect| {
            let snps = suspect.snps.map(|(variant, flipped)| (source.calls(variant), flipped));
            PairChecker { context: &self.context, suspect, source, snps }.run()
        };
        self.suspects.iter().map(check).collect()
    }
}

struct PairChecker<'a> {
    context: &'a CheckContext,
    suspect: &'a Suspect,
    source: &'a dyn GenotypeSource,
    snps: PairCalls<'a>,
}

/// A score, and the check that gave it.
type CheckScore = (Score, PairCheck);
/// A check, and the response with its mimic fitted.
type Mimic = (PairCheck, Response);

impl PairChecker<'_> {
    fn pair<'b>(&'b self, response: &'b Response) -> PairData<'b> {
        PairData::new(response, Statistic::Smaller, self.snps, None)
    }

    fn score(&self, response: &Response, test: PairTest) -> Score {
        self.pair(response).score(test, Depth::Refit, None)
    }

    fn run(&self) -> Checked {
        /// An interaction is gone from the ranks if its p-value there is above this.
        const GONE_ABOVE: f64 = 0.001;
        let CheckContext { with_main_effects, conditioned, ln_interaction, .. } = self.context;
        let Suspect { test, standings, .. } = *self.suspect;
        let tested = if test.is_of_interaction() { conditioned } else { with_main_effects };
        let (mimics, scanned) = (self.mimics(tested, test), self.score(&tested.response, test));
        let (mut score, mut check) = self.weakest((scanned, PairCheck::None), &mimics, test);
        let mut is_marginal = false;
        if !test.is_of_interaction() {
            let prominent = standings.map(|standing| standing >= Standing::Prominent);
            let one_is_prominent = prominent[0] != prominent[1];
            let gain = &self.context.gains[usize::from(one_is_prominent)];
            let fails = |model: &Response, asked| !self.pair(model).beats_singles(asked, gain);
            if one_is_prominent || standings.iter().any(|&own| own >= Standing::Significant) {
                is_marginal = mimics.iter().any(|(_, response)| fails(response, prominent))
                    || fails(&tested.response, prominent);
            }
            // A large effect shows faintly in every SNP that its carriers share, so the part of the
            // pair that is not such a locus must also show once those loci are fitted.
            let fitted = standings.map(|standing| standing == Standing::Conditioned);
            if self.context.is_conditioned && fitted != [true; 2] && !is_marginal {
                let mut mimics = self.mimics(conditioned, test);
                mimics.insert(0, (PairCheck::Loci, Response::clone(&conditioned.response)));
                if fitted == [false; 2] {
                    (score, check) = self.weakest((score, check), &mimics, test);
                } else {
                    is_marginal = mimics.iter().any(|(_, response)| fails(response, fitted));
                }
            }
        }

        let mut interaction = score;
        if test != PairTest::Interaction {
            let test = PairTest::Interaction;
            interaction = self.score(&conditioned.response, test);
            if interaction.ln_p <= *ln_interaction && !is_marginal {
                let mimics = self.mimics(conditioned, test);
                interaction = self.weakest((interaction, PairCheck::None), &mimics, test).0;
            }
        }
        let depends_on_scale = self.context.of_ranks.as_ref().is_some_and(|ranks| {
            let test = if test.is_of_interaction() { test } else { PairTest::Interaction };
            self.score(ranks, test).ln_p > LnP::of(GONE_ABOVE).max(*ln_interaction)
        });
        let scanned = scanned.statistic;
        Checked { scanned, score, check, is_marginal, interaction, depends_on_scale }
    }

    /// The score with the largest p-value. Less than a doubling is only the jitter of a refit.
    fn weakest(&self, so_far: CheckScore, mimics: &[Mimic], test: PairTest) -> CheckScore {
        let scores = mimics.iter().map(|(check, response)| (self.score(response, test), *check));
        scores.fold(so_far, |old, new| if new.0.ln_p > old.0.ln_p.times(2.0) { new } else { old })
    }

    /// The response with each mimic that there is a sign of, on top of the mimics before it.
    fn mimics(&self, tested: &TestedResponse, test: PairTest) -> Vec<Mimic> {
        let (mut mimics, mut columns) = (Vec::new(), Vec::new());
        for (check, more) in self.terms(&tested.response, test) {
            if !more.is_empty() {
                columns.extend(more);
                mimics.push((check, tested.response.with_columns(columns.clone())));
            }
        }
        let weighted = |model: &Response| weighted_by_genotype(model, &self.pair(model));
        let fullest = mimics.last().map_or(&*tested.response, |(_, response)| response);
        mimics.extend(weighted(fullest).map(|response| (PairCheck::Variance, response)));
        if let Some(unranked) = &tested.unranked {
            let response = unranked.with_columns(columns);
            mimics.extend(weighted(&response).map(|response| (PairCheck::Ties, response)));
            mimics.push((PairCheck::Ties, response));
        }
        mimics
    }

    /// The columns of each kind of mimic that add to the pair's two main effects.
    fn terms(&self, response: &Response, test: PairTest) -> [(PairCheck, Vec<Vec<f64>>); 3] {
        let Self { context, suspect, source, snps } = *self;
        let (cohort, calls) = (&*response.cohort, snps.map(|(calls, _)| calls));
        let codings = calls.map(|calls| genotype_columns(calls, cohort));
        let has_calls = |sample| calls.iter().all(|calls| calls.get(sample) != MISSING);
        let mut residuals = Standardised::among(response, has_calls);
        residuals.add(codings.as_flattened().iter().cloned());
        let max_terms = ENTRY.max_terms.min(cohort.size() as usize / 30);
        let entry = EntryRule { max_terms, ..ENTRY };

        // A SNP's effect may depend on any of the columns that are given for it.
        let mut modified_by = |modifiers: [Vec<&Vec<f64>>; 2]| {
            let terms = (0..4)
                .flat_map(|coding| (0..modifiers[coding / 2].len()).map(move |at| (coding, at)));
            let columns = |(coding, at): (usize, usize)| {
                let modifier = modifiers[coding / 2][at];
                vec![modifier.clone(), product(&codings[coding / 2][coding % 2], modifier)]
            };
            residuals.select(terms, columns, entry).into_iter().flat_map(columns).collect()
        };
        let covariates = context.covariates.iter().map(|&at| &response.regressors.columns[at]);
        let by_covariates = modified_by([covariates.clone().collect(), covariates.collect()]);
        let by_ancestry = context.components.as_ref().map_or(Vec::new(), |components| {
            let of = |snp: usize| components.without(suspect.own_markers[1 - snp].clone(), source);
            modified_by([of(0).iter().collect(), of(1).iter().collect()])
        });

        // A neighbour's effect is part of what a test of association is meant to see.
        let neighbours = suspect.neighbours.iter().copied().filter(|_| test.is_of_interaction());
        let column = |variant| vec![allele_column(source.calls(variant), cohort)];
        let chosen = residuals.select(neighbours, column, entry);
        [
            (PairCheck::Covariate, by_covariates),
            (PairCheck::Ancestry, by_ancestry),
            (PairCheck::Neighbours, chosen.into_iter().flat_map(column).collect()),
        ]
    }
}
