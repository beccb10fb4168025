//! From hits to the pairs of a report.

use std::array::from_fn;
use std::sync::Arc;

use interloci_core::ld::LINKED_R2;
use interloci_core::model::Checked;
use interloci_core::scan::{Detail, Details, Hit};
use interloci_core::stats::Split;
use interloci_core::study::distinct;

use super::round::{Round, TestResult};
use super::{clumps, outliers};
use crate::Result;
use crate::methods::prepared::PreparedStudy;
use crate::methods::{Pair, RiskPattern, Verdict};
use crate::options::PairTest;

/// A hit, with its round and test.
#[derive(Clone, Copy)]
pub struct ListedHit<'a> {
    pub hit: Hit,
    pub round: &'a Round,
    pub tested: &'a TestResult,
}

/// Describes and clumps `entries`, which are best first.
pub async fn describe(
    prepared: &PreparedStudy,
    rounds: &[Round],
    entries: &[ListedHit<'_>],
) -> Result<Vec<Pair>> {
    let mut details = Vec::new();
    for round in rounds {
        let its_own = entries.iter().copied().filter(|entry| entry.round.number == round.number);
        details.push(recount(prepared, round, its_own).await?.into_iter());
    }
    let mut pairs = Vec::with_capacity(entries.len());
    for entry in entries {
        let detail = details[entry.round.number as usize - 1].next();
        let detail = match (detail, entry.tested.outcome(&entry.hit)) {
            (Some(detail), Some(&Checked { score, interaction, .. })) => {
                Detail { score, interaction, ..detail }
            }
            (Some(detail), None) if detail.score.statistic == entry.hit.statistic => detail,
            _ => return Err(prepared.miscounted(entry.hit.variants)),
        };
        pairs.push(pair(prepared, entry, &detail));
    }
    drop(details);

    let links = links(prepared, entries).await?;
    for test in rounds[0].tests.iter().map(|tested| tested.test) {
        let members = entries.iter().zip(&pairs).filter(|(_, pair)| pair.test == test);
        let members = members.map(|(entry, pair)| (entry.hit.variants, pair.verdict));
        let numbers = clumps::number(prepared.singles.len(), &links, members);
        for (pair, clump) in pairs.iter_mut().filter(|pair| pair.test == test).zip(numbers) {
            pair.clump = clump;
        }
    }
    if prepared.model.fitter.is_some() {
        outliers::flag(prepared, rounds, &mut pairs);
    }
    Ok(pairs)
}

/// The links that clumps are made from. LD is measured among all SNPs of the significant and the
/// best pairs, but for the rest only with those, as that would cost the square of a long list.
async fn links(prepared: &PreparedStudy, entries: &[ListedHit<'_>]) -> Result<Vec<[u32; 2]>> {
    const BEST_PAIRS: usize = 500;
    let is_foremost = |&(at, entry): &(usize, &ListedHit)| at < BEST_PAIRS || entry.hit.significant;
    let foremost = entries.iter().enumerate().filter(is_foremost);
    let foremost = distinct(foremost.flat_map(|(_, entry)| entry.hit.variants));
    let mut rest = distinct(entries.iter().flat_map(|entry| entry.hit.variants));
    rest.retain(|variant| foremost.binary_search(variant).is_err());
    let mut links = prepared.links(&foremost, None).await?;
    if !rest.is_empty() {
        links.extend(prepared.links(&foremost, Some(&rest)).await?);
    }
    Ok(links)
}

async fn recount(
    prepared: &PreparedStudy,
    round: &Round,
    entries: impl Iterator<Item = ListedHit<'_>>,
) -> Result<Vec<Detail>> {
    let response = round.model.response().clone();
    let conditioned = round.model.conditioned.response.clone();
    let per_unit = if conditioned.has_second_test(PairTest::Interaction) { 32 } else { 1024 };
    let asked = |ListedHit { hit, tested, .. }: ListedHit| {
        let test = tested.outcome(&hit).is_none().then_some(tested.test);
        (test, hit.variants.map(|variant| prepared.oriented(variant)))
    };
    let pairs: Vec<_> = entries.map(asked).collect();
    let cost = 5e5 + 200.0 * prepared.study.samples.len() as f64;
    let (statistic, ln_interaction) = (prepared.setting.statistic, round.ln_interaction());
    let whole_cohort = (round.number > 1).then(|| Arc::clone(&prepared.study.cohort));
    let unit = move |pairs| Details {
        response: response.clone(),
        conditioned: conditioned.clone(),
        ln_interaction,
        whole_cohort: whole_cohort.clone(),
        pairs,
        statistic,
    };
    let planner = prepared.planner.auxiliary();
    planner.run_batches("Describing pairs", pairs, (per_unit, cost), unit).await
}

fn verdict(prepared: &PreparedStudy, entry: &ListedHit, detail: &Detail) -> Verdict {
    let ListedHit { hit, round, tested } = entry;
    let interacts = detail.interaction.ln_p <= round.ln_interaction()
        || (hit.significant && tested.test == PairTest::Interaction);
    if hit.marginal {
        Verdict::Marginal
    } else if detail.ld_r2 > LINKED_R2 || prepared.positions.are_near(hit.variants) {
        Verdict::Linked
    } else if tested.is_unchecked(hit) {
        Verdict::Unchecked
    } else if (interacts || (hit.significant && tested.test.is_of_interaction()))
        && tested.outcome(hit).is_some_and(|outcome| outcome.depends_on_scale)
    {
        Verdict::Scale
    } else if interacts {
        Verdict::Interaction
    } else {
        Verdict::Joint
    }
}

fn pair(prepared: &PreparedStudy, entry: &ListedHit, detail: &Detail) -> Pair {
    let (ListedHit { hit, round, tested }, Detail { score, interaction, .. }) = (entry, detail);
    let [first, second] = hit.variants.map(|variant| prepared.study.variant(variant));
    let [(counted1, maf1), (counted2, maf2)] = hit.variants.map(|at| prepared.counted_allele(at));
    let [p1, p2] = hit.variants.map(|variant| round.model.ln_p(variant).p());
    let risk = |pattern| RiskPattern::new(&Split::new(&detail.table.cells(), pattern), score);
    Pair {
        variants: hit.variants,
        snp1: first.id.to_string(),
        chr1: first.chromosome.clone(),
        pos1: first.position,
        allele1: first.alleles[counted1].clone(),
        other1: first.alleles[1 - counted1].clone(),
        maf1,
        snp2: second.id.to_string(),
        chr2: second.chromosome.clone(),
        pos2: second.position,
        allele2: second.alleles[counted2].clone(),
        other2: second.alleles[1 - counted2].clone(),
        maf2,
        genes: None,
        test: tested.test,
        n: detail.table.sizes().iter().sum(),
        stat: hit.statistic,
        df: score.df,
        df2: score.residual_df,
        p: hit.ln_p.p(),
        log10p: hit.ln_p.log10p(),
        p_adj: round.ln_adjusted(tested, hit.ln_p).p(),
        significant: hit.significant,
        verdict: verdict(prepared, entry, detail),
        check: tested.outcome(hit).map(|outcome| outcome.check),
        outliers: None,
        clump: 0,
        pearson: score.pearson_and_deviance.map(|both| both[0]),
        deviance: score.pearson_and_deviance.map(|both| both[1]),
        beta: score.effect.map(|effect| effect.beta),
        se: score.effect.map(|effect| effect.se),
        risk: score.pattern.map(risk).map(Box::new),
        group: None,
        round: round.number,
        r2: detail.r2,
        dprime: detail.d_prime,
        p1,
        p2,
        interaction_stat: interaction.statistic,
        interaction_deviance: interaction.pearson_and_deviance.map(|both| both[1]),
        interaction_df: interaction.df,
        interaction_p: interaction.ln_p.p(),
        samples: detail.table.pooled(),
        cases: detail.means.is_none().then_some(detail.table.0[1]),
        means: detail
            .means
            .as_ref()
            .map(|means| Box::new(from_fn(|row| from_fn(|column| means[3 * row + column])))),
    }
}
