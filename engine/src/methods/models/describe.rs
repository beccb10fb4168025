//! Rules in a cohort: who meets them, what those samples are like, and what a model predicts.

use interloci_core::learn::{Feature, Target};
use interloci_core::stats::terms::{CONSTANT, Term};
use interloci_core::stats::{Logistic, Observations, Predictor, Score, Statistic, Sums};
use interloci_core::study::{GenotypeSource, MISSING, Study, mask};

use super::{Expression, FittedModel, Genotype, Link, ModelRule};
use crate::methods::null_model::NullModel;

/// A rule of more conditions has more combinations of them than can be fitted.
const MAX_TESTED: usize = 12;

/// The trait as rules are described and tested with it.
pub(super) struct Targets {
    /// The trait in its own units, less the covariates.
    pub plain: Target,
    /// The traits for a rule's own test and its interaction test, if there is a null model.
    tested: Option<[Target; 2]>,
}

impl Targets {
    pub fn of(study: &Study, model: &NullModel) -> Self {
        let tested = || {
            [model.response(), &model.conditioned.response]
                .map(|response| Target::tested(study, response))
        };
        // Cases and controls that need no adjustment are tested exactly, by logistic regression.
        let is_adjusted = model.fitter.is_some() && model.response().residuals().is_some();
        Self { plain: Target::plain(study, &model.unadjusted), tested: is_adjusted.then(tested) }
    }

    /// The trait without adjustment, for a cohort that may have none.
    pub fn unadjusted(study: &Study) -> Self {
        Self { plain: Target::of(study), tested: None }
    }
}

impl Genotype {
    fn mask(&self, study: &Study) -> Vec<u64> {
        let (variant, flipped) = self.place;
        let [one, two] = Feature { variant, flipped, median: self.missing, draws: None }
            .planes(study.genotypes.calls(variant));
        let [none, only_one, both] = self.copies.map(|is| if is { u64::MAX } else { 0 });
        let meets = |(one, two): (&u64, u64)| !one & none | one & !two & only_one | two & both;
        one.iter().zip(two).map(meets).collect()
    }
}

impl Expression {
    /// The mask of the samples that meet the expression.
    pub(crate) fn mask(&self, study: &Study) -> Vec<u64> {
        let (parts, is_all) = match self {
            Self::Is(genotype) => return genotype.mask(study),
            Self::All(parts) => (parts, true),
            Self::Any(parts) => (parts, false),
        };
        let mut mask = vec![if is_all { u64::MAX } else { 0 }; study.samples.len().div_ceil(64)];
        for part in parts {
            for (own, other) in mask.iter_mut().zip(part.mask(study)) {
                *own = if is_all { *own & other } else { *own | other };
            }
        }
        mask
    }
}

impl ModelRule {
    pub(super) fn of(when: Expression, weight: f64, study: &Study, targets: &Targets) -> Self {
        let genotypes = when.genotypes();
        let conditions =
            if (2..=MAX_TESTED).contains(&genotypes.len()) { &genotypes[..] } else { &[] };
        let mut numbers = vec![0_u16; 64 * study.samples.len().div_ceil(64)];
        for mask in conditions.iter().map(|one| one.mask(study)).chain([when.mask(study)]) {
            let words: &[u16] = bytemuck::cast_slice(&mask);
            for (numbers, word) in numbers.chunks_mut(16).zip(words) {
                for (bit, number) in numbers.iter_mut().enumerate() {
                    *number = 2 * *number + u16::from(word & 1 << bit != 0);
                }
            }
        }
        // A missing call counts as the usual genotype, which must not make a test significant.
        let mut lacking = vec![0; study.cohort.words()];
        for calls in genotypes.iter().map(|one| study.genotypes.calls(one.place.0)) {
            (0..).zip(&mut lacking).for_each(|(word, bits)| *bits |= calls.having(MISSING, word));
        }
        // The size and sum of each combination of the last `width` conditions and the rule.
        let tally = |target: &Target, width: usize, has_all_calls: bool| {
            let (mut combinations, mut squares) = (vec![[0.0; 2]; 2 << width], 0.0);
            let is_left_out = |at: u32| has_all_calls && mask::has(&lacking, at as usize);
            for &sample in target.members.iter().filter(|&&at| !is_left_out(at)) {
                let number = usize::from(numbers[sample as usize]) % (2 << width);
                let ([size, sum], value) = (&mut combinations[number], target.value(sample));
                (*size, *sum, squares) = (*size + 1.0, *sum + value, squares + value * value);
            }
            (combinations, squares)
        };
        let test = |which: usize, width: usize| {
            let target = targets.tested.as_ref().map_or(&targets.plain, |tested| &tested[which]);
            let (combinations, squares) = tally(target, width, true);
            Some(beyond_conditions(&combinations, width, squares, target.is_binary)?.ln_p.p())
        };
        let (target, sides) = (&targets.plain, tally(&targets.plain, 0, false).0);
        let ([others, others_sum], [size, sum]) = (sides[0], sides[1]);
        let odds = |size: f64, cases: f64| (cases + 0.5) / (size - cases + 0.5);
        let has_both = size > 0.0 && others > 0.0;
        let is_tested = has_both && conditions.iter().any(|one| one.place != conditions[0].place);
        Self {
            text: when.to_string(),
            weight,
            support: size as u32,
            mean: (size > 0.0).then(|| sum / size),
            effect: has_both.then(|| sum / size - others_sum / others),
            odds_ratio: (has_both && target.is_binary)
                .then(|| odds(size, sum) / odds(others, others_sum)),
            p: has_both.then(|| test(0, 0)).flatten(),
            interaction_p: is_tested.then(|| test(1, conditions.len())).flatten(),
            when,
        }
    }
}

/// The test of a rule's indicator beyond those of its conditions.
fn beyond_conditions(
    combinations: &[[f64; 2]],
    width: usize,
    squares: f64,
    is_binary: bool,
) -> Option<Score> {
    const MEETS: Term = [0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0];
    let occupied = combinations.iter().enumerate().filter(|(_, [size, _])| *size > 0.0);
    let bits = |number: usize| (1..=width).map(|bit| (number >> bit & 1) as f64).collect();
    let profiles: Vec<(usize, Vec<f64>, [f64; 2])> =
        occupied.map(|(number, &sums)| (number & 1, bits(number), sums)).collect();
    let [size, sum] =
        profiles.iter().fold([0.0; 2], |all, (.., one)| [all[0] + one[0], all[1] + one[1]]);
    let score = if is_binary {
        let counts = |[size, cases]: [f64; 2]| [(size - cases) as u32, cases as u32];
        let column = |at: usize| profiles.iter().map(|profile| profile.1[at]).collect();
        let columns: Vec<_> = (0..width).map(column).collect();
        let mut observations = Observations::new(width, profiles.len());
        for cell in 0..2 {
            let members = (0..).zip(&profiles).filter(|(_, profile)| profile.0 == cell);
            let observed: Vec<_> = members.map(|(row, profile)| (row, counts(profile.2))).collect();
            observations.extend(cell, &observed, &columns);
        }
        let start = Predictor::overall(counts([size, sum]), width);
        Logistic::at(&observations, start).test(&[CONSTANT], &[MEETS], Statistic::Smaller, None)?
    } else {
        let mut sums = Sums::new(width);
        for (cell, covariates, [size, sum]) in &profiles {
            sums.add(1.0, *cell, covariates, *size, *sum);
        }
        let solution = sums.solve(&[CONSTANT, MEETS]);
        let ((explained, df), (all, rank)) = (solution.last(1), solution.last(usize::MAX));
        let residual = (squares - all).max(1e-13 * squares);
        let residual_df = (size as u32).saturating_sub(rank as u32);
        Score::from_squares(explained, df as u8, residual, residual_df)
    };
    (score.df > 0).then_some(score)
}

impl FittedModel {
    /// Each rule's samples, and each sample's prediction.
    pub(crate) fn predict(&self, study: &Study) -> (Vec<Vec<u64>>, Vec<f64>) {
        let masks: Vec<_> = self.rules.iter().map(|rule| rule.when.mask(study)).collect();
        let mut totals = vec![self.intercept; 64 * study.samples.len().div_ceil(64)];
        for (rule, mask) in self.rules.iter().zip(&masks) {
            for (sums, &word) in totals.chunks_mut(64).zip(mask) {
                mask::set_bits(word).for_each(|bit| sums[bit] += rule.weight);
            }
        }
        let linked = |&sum: &f64| match self.link {
            Link::Identity => sum,
            Link::Logistic => 1.0 / (1.0 + libm::exp(-sum)),
            Link::Vote => f64::from(sum > 0.0),
        };
        (masks, totals[..study.samples.len()].iter().map(linked).collect())
    }
}
