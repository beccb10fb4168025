//! Which samples a kernel counts apart, and how it weighs the counts.
//!
//! A kernel makes two 3×3 tables of a pair: the *sizes* of the cells, and their *sums* of the
//! trait. Both are weighted sums of counts in *strata*, so one kernel serves cases and controls,
//! many permutations of them at once, and quantitative traits.

use serde::{Deserialize, Serialize};

use super::snp::Snp;
use crate::model::Response;
use crate::study::{Calls, Cohort, MISSING, mask};

#[derive(Debug, Serialize, Deserialize)]
pub struct Strata {
    /// The strata, in the order of their traits.
    pub list: Vec<Stratum>,
    /// The number of leading strata that hold each sample once, and so give the sizes.
    pub partition: usize,
    pub samples: u32,
    pub kind: TraitCoding,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Stratum {
    pub mask: Vec<u64>,
    /// What each of its samples adds to the sums of `trait_index`.
    pub weight: f32,
    pub trait_index: u32,
    pub role: StratumRole,
}

impl Stratum {
    fn alone(mask: Vec<u64>, weight: f32) -> Self {
        Self { mask, weight, trait_index: 0, role: StratumRole::Alone }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum StratumRole {
    Alone,
    /// A stratum shared by its own trait and the next.
    Base,
    /// A stratum that makes up its trait together with the preceding base.
    OnBase,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum TraitCoding {
    /// The sums count this class, which is the smaller.
    Classes(usize),
    /// The sums count this class in several permutations, which have these masks.
    Permutations(usize, Vec<Vec<u64>>),
    /// The sums are of a trait that was scaled and rounded to whole numbers.
    Rounded {
        /// Each sample's squared trait, on that scale.
        squares: Vec<f32>,
        total_squares: f32,
        /// The most that rounding can move the root of any sum of squares.
        slack: f32,
    },
}

/// A SNP's own sizes and sums, by slot.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Totals {
    pub sizes: [f32; 4],
    pub sums: [f32; 4],
    /// The copies of an allele in slots 1 and 2, less those in slot 0.
    pub copies: [f32; 2],
    /// The squared trait of the samples that lack its call.
    pub lost_squares: f32,
    pub padding: f32,
}

/// The length of the vector of rounding errors that is aimed at, in standard deviations. More
/// would let many pairs through the screen, and less would take more digits.
const ROUNDING_ERROR: f64 = 0.5;
/// A rounded trait is written in digits from −2 to 2, and each value of each digit is a stratum.
const RADIX: i64 = 5;

impl Strata {
    /// Strata with a trait for each response. One with residuals must be alone, and so must an
    /// unpermuted one, whose totals the SNPs already have.
    pub fn of(responses: &[Response], are_permuted: bool) -> Self {
        match (responses, responses[0].residuals()) {
            ([only], Some(residuals)) => Self::rounded(&only.cohort, &residuals.values),
            ([only], None) if !are_permuted => Self::classes(&only.cohort),
            _ => Self::permutations(responses),
        }
    }

    /// Permutations go two by two. The quarter of the samples that are in the counted class in
    /// both is a stratum of its own, so it is visited once instead of twice.
    fn permutations(responses: &[Response]) -> Self {
        let (cohort, class) = (&responses[0].cohort, smaller_class(&responses[0].cohort));
        let all = (0..cohort.words()).map(|word| cohort.members(word)).collect();
        let mut list = vec![Stratum::alone(all, 0.0)];
        let masks: Vec<_> = responses.iter().map(|one| one.cohort.mask(class).to_vec()).collect();
        let counted = |mask, trait_index, role| Stratum { mask, weight: 1.0, trait_index, role };
        for (trait_index, twins) in (0..).step_by(2).zip(masks.chunks(2)) {
            let shared: Vec<_> =
                twins[0].iter().zip(&twins[twins.len() - 1]).map(|(a, b)| a & b).collect();
            list.push(counted(shared.clone(), trait_index, StratumRole::Base));
            for (trait_index, mask) in (trait_index..).zip(twins) {
                let mask = mask.iter().zip(&shared).map(|(own, shared)| own & !shared).collect();
                list.push(counted(mask, trait_index, StratumRole::OnBase));
            }
        }
        let kind = TraitCoding::Permutations(class, masks);
        Self { list, partition: 1, samples: cohort.size(), kind }
    }

    pub fn classes(cohort: &Cohort) -> Self {
        let class = smaller_class(cohort);
        let stratum = |class, weight| Stratum::alone(cohort.mask(class).to_vec(), weight);
        let list = vec![stratum(1 - class, 0.0), stratum(class, 1.0)];
        Self { list, partition: 2, samples: cohort.size(), kind: TraitCoding::Classes(class) }
    }

    fn rounded(cohort: &Cohort, values: &[f64]) -> Self {
        let samples = cohort.size();
        let variance = cohort.samples().map(|sample| values[sample] * values[sample]).sum::<f64>()
            / f64::from(samples);
        let step = ROUNDING_ERROR * libm::sqrt(12.0 * variance / f64::from(samples));
        let mut masks = std::collections::BTreeMap::new();
        let (mut squares, mut errors, mut magnitude) = (vec![0.0; 64 * cohort.words()], 0.0, 0.0);
        for sample in cohort.samples() {
            let exact = values[sample] / step;
            let (mut rest, mut place) = (libm::round(exact) as i64, 1);
            errors += (exact - rest as f64) * (exact - rest as f64);
            (squares[sample], magnitude) = ((exact * exact) as f32, magnitude + exact.abs());
            // The lowest digit has a stratum even for 0, which makes its strata the partition.
            while place == 1 || rest != 0 {
                let digit = (rest + RADIX / 2).rem_euclid(RADIX) - RADIX / 2;
                if place == 1 || digit != 0 {
                    masks.entry((place, digit)).or_insert_with(|| vec![0; cohort.words()])
                        [sample / 64] |= 1 << (sample % 64);
                }
                (rest, place) = ((rest - digit) / RADIX, place * RADIX);
            }
        }
        let partition = masks.keys().filter(|(place, _)| *place == 1).count();
        let stratum =
            |((place, digit), mask): ((i64, i64), _)| Stratum::alone(mask, (place * digit) as f32);
        // The second term covers the rounding of sums too large to be exact in f32.
        let slack = (libm::sqrt(errors) + 2e-7 * magnitude) as f32;
        let total_squares = (f64::from(samples) * variance / (step * step)) as f32;
        let kind = TraitCoding::Rounded { squares, total_squares, slack };
        Self { list: masks.into_iter().map(stratum).collect(), partition, samples, kind }
    }

    pub fn words(&self) -> usize {
        self.list[0].mask.len()
    }

    pub fn traits(&self) -> usize {
        self.list.last().map_or(0, |last| last.trait_index as usize + 1)
    }

    /// The mean number of strata that a sample is in.
    pub fn visits(&self) -> f64 {
        let members: u64 = self.list.iter().map(|one| u64::from(mask::size(&one.mask))).sum();
        members as f64 / f64::from(self.samples)
    }

    /// A quantitative trait's sum of squares, and the slack of its rounding.
    pub fn squares_and_slack(&self) -> [f32; 2] {
        match self.kind {
            TraitCoding::Rounded { total_squares, slack, .. } => [total_squares, slack],
            _ => [0.0; 2],
        }
    }

    /// Appends a SNP's totals for each trait.
    pub fn totals(&self, snp: &Snp, calls: Calls, all: &mut Vec<Totals>) {
        let sizes = std::array::from_fn(|slot| (snp.counts[0][slot] + snp.counts[1][slot]) as f32);
        let copies = if snp.codes[0] == 1 { [-1.0, 1.0] } else { [1.0, 2.0] };
        let blank = Totals { sizes, copies, ..Totals::default() };
        let by_slot = |mask: &[u64]| {
            let counts = calls.count_codes(mask);
            snp.codes.map(|code| counts[usize::from(code)])
        };
        let of_class =
            |counts: [u32; 4]| Totals { sums: counts.map(|count| count as f32), ..blank };
        match &self.kind {
            TraitCoding::Classes(class) => all.push(of_class(snp.counts[*class])),
            TraitCoding::Permutations(_, masks) => {
                all.extend(masks.iter().map(|mask| of_class(by_slot(mask))))
            }
            TraitCoding::Rounded { squares, .. } => {
                let mut sums = [0.0; 4];
                for stratum in self.list.iter().filter(|stratum| stratum.weight != 0.0) {
                    for (sum, count) in sums.iter_mut().zip(by_slot(&stratum.mask)) {
                        *sum += f64::from(stratum.weight) * f64::from(count);
                    }
                }
                let lacking =
                    mask::members((0..self.words()).map(|word| calls.having(MISSING, word)));
                let lost_squares =
                    lacking.map(|sample| f64::from(squares[sample])).sum::<f64>() as f32;
                all.push(Totals { sums: sums.map(|sum| sum as f32), lost_squares, ..blank });
            }
        }
    }
}

fn smaller_class(cohort: &Cohort) -> usize {
    let [controls, cases] = cohort.sizes();
    usize::from(cases <= controls)
}
