//! Independent SNPs in samples of several ancestries, or in families, drawn 64 samples at a time.

use rand::Rng;
use rand::rngs::ChaCha8Rng;

use super::pedigree::Pedigree;
use super::variates::{bernoulli_bits, beta};

/// The binary digits to which a proportion of ancestry is held.
const DIGITS: usize = 16;

pub struct Structure {
    words: Vec<Word>,
    ancestries: usize,
    fst: f64,
    has_siblings: bool,
}

/// The pedigree of 64 samples.
struct Word {
    /// The samples that are the first of their family.
    eldest: u64,
    /// The samples' chances that an allele is from each ancestry, if from no earlier one.
    origins: Vec<Chances>,
}

/// A chance for each of 64 samples.
#[derive(Clone, Default)]
struct Chances {
    certain: u64,
    /// The samples whose chance is neither 0 nor 1.
    uncertain: u64,
    /// A plane for each binary digit of their chances, the highest first.
    digits: [u64; DIGITS],
}

impl Chances {
    fn set(&mut self, bit: usize, chance: f64) {
        match (chance * f64::from(1_u32 << DIGITS)) as u64 {
            0 => {}
            scaled if scaled >> DIGITS != 0 => self.certain |= 1 << bit,
            scaled => {
                self.uncertain |= 1 << bit;
                for (place, plane) in self.digits.iter_mut().rev().enumerate() {
                    *plane |= (scaled >> place & 1) << bit;
                }
            }
        }
    }

    /// Draws samples from `among`, each by its own chance, in the way of [`bernoulli_bits`].
    fn draw(&self, among: u64, rng: &mut ChaCha8Rng) -> u64 {
        let (mut drawn, mut undecided) = (among & self.certain, among & self.uncertain);
        for plane in self.digits {
            if undecided == 0 {
                break;
            }
            let differs = undecided & rng.next_u64();
            drawn |= differs & plane;
            undecided ^= differs;
        }
        drawn
    }
}

impl Word {
    fn new(pedigree: &Pedigree, first: usize) -> Self {
        let mut word = Self { eldest: 0, origins: vec![Chances::default(); pedigree.ancestries] };
        for (bit, sample) in (first..pedigree.samples).take(64).enumerate() {
            word.eldest |= u64::from(pedigree.is_eldest(sample)) << bit;
            let proportions = pedigree.proportions(sample);
            for (at, chances) in word.origins.iter_mut().enumerate() {
                let left: f64 = proportions[at..].iter().sum();
                chances.set(bit, proportions[at] / left.max(f64::MIN_POSITIVE));
            }
        }
        word
    }

    /// An allele for each family, at the bit of its eldest.
    fn alleles(&self, frequencies: &[f64], rng: &mut ChaCha8Rng) -> u64 {
        let (mut alleles, mut left) = (0, self.eldest);
        for (chances, &frequency) in self.origins.iter().zip(frequencies) {
            let own = chances.draw(left, rng);
            if own != 0 {
                alleles |= own & bernoulli_bits(frequency, rng);
                left ^= own;
            }
        }
        alleles
    }

    /// Copies each eldest's bit to its siblings. A family may have begun in the word `before`.
    fn throughout_families(&self, alleles: u64, before: u64) -> u64 {
        let younger = !self.eldest;
        // Adding 1 at the start of a run of ones clears all of the run.
        let starts = (alleles << 1 | before >> 63) & younger;
        alleles | younger & !younger.wrapping_add(starts)
    }
}

impl Structure {
    pub fn new(pedigree: &Pedigree, fst: f64) -> Self {
        let words = (0..pedigree.samples).step_by(64).map(|at| Word::new(pedigree, at)).collect();
        Self { words, ancestries: pedigree.ancestries, fst, has_siblings: pedigree.family_size > 1 }
    }

    /// Fills the planes of a SNP that had `frequency` before the ancestries parted.
    pub fn draw(&self, frequency: f64, low: &mut [u64], high: &mut [u64], rng: &mut ChaCha8Rng) {
        // Balding and Nichols's model: the mean is p, and the variance is Fst · p(1 − p).
        let shapes = [frequency, 1.0 - frequency].map(|share| share * (1.0 - self.fst) / self.fst);
        let frequencies: Vec<_> = match self.ancestries {
            1 => vec![frequency],
            count => (0..count).map(|_| beta(shapes, rng)).collect(),
        };
        let mut parents = [[0; 2]; 2];
        for ((word, low), high) in self.words.iter().zip(low).zip(high) {
            let [maternal, paternal] = parents.each_mut().map(|parent| {
                if !self.has_siblings {
                    return word.alleles(&frequencies, rng);
                }
                let allele =
                    |before| word.throughout_families(word.alleles(&frequencies, rng), before);
                *parent = parent.map(allele);
                let takes_first = rng.next_u64();
                parent[0] & takes_first | parent[1] & !takes_first
            });
            (*low, *high) = (maternal ^ paternal, maternal & paternal);
        }
    }
}
