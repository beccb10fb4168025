//! A condition on genotypes, by names that hold in any cohort.

use std::fmt;

use interloci_core::text::genotype;
use serde::{Deserialize, Serialize};

/// A Boolean expression of genotypes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
#[serde(rename_all = "lowercase")]
pub enum Expression {
    /// Every part holds. With none, that is always so.
    All(Vec<Expression>),
    /// Some part holds.
    Any(Vec<Expression>),
    /// A SNP has one of some genotypes.
    Is(Genotype),
}

/// Some of a SNP's three genotypes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(tsify::Tsify))]
pub struct Genotype {
    /// The SNP's ID.
    pub snp: String,
    /// The position, which tells apart SNPs of one ID.
    pub pos: i64,
    /// The allele that is counted, and the other.
    pub alleles: [String; 2],
    /// Whether 0, 1 and 2 copies meet the condition.
    pub copies: [bool; 3],
    /// The copies that a missing call is taken for.
    pub missing: u8,
    /// The SNP's place in the current study, and whether its codes count the other allele.
    #[serde(skip)]
    pub(crate) place: (u32, bool),
}

impl Genotype {
    /// Spells the genotype with so many copies, in letters where the alleles have any.
    pub(super) fn spell(&self, copies: usize) -> String {
        genotype(&self.alleles[0], &self.alleles[1], copies)
    }
}

impl Expression {
    /// Joins parts, with nested parts of the same kind flattened and those of one SNP merged.
    pub(super) fn joined(is_all: bool, parts: impl IntoIterator<Item = Self>) -> Self {
        let flat = parts.into_iter().flat_map(|part| match (part, is_all) {
            (Self::All(inner), true) | (Self::Any(inner), false) => inner,
            (part, _) => vec![part],
        });
        let mut merged: Vec<Self> = Vec::new();
        for part in flat {
            let earlier = merged.iter_mut().find_map(|earlier| match (earlier, &part) {
                (Self::Is(own), Self::Is(next)) if own.place == next.place => {
                    Some((own, next.copies))
                }
                _ => None,
            });
            let combine = |a: bool, b: bool| if is_all { a && b } else { a || b };
            match earlier {
                Some((own, next)) => {
                    own.copies = [0, 1, 2].map(|at| combine(own.copies[at], next[at]))
                }
                None => merged.push(part),
            }
        }
        match (merged.len(), is_all) {
            (1, _) => merged.remove(0),
            (_, true) => Self::All(merged),
            (_, false) => Self::Any(merged),
        }
    }

    /// The expression's conditions on single SNPs.
    pub fn genotypes(&self) -> Vec<&Genotype> {
        match self {
            Self::All(parts) | Self::Any(parts) => parts.iter().flat_map(Self::genotypes).collect(),
            Self::Is(genotype) => vec![genotype],
        }
    }

    pub(crate) fn genotypes_mut(&mut self) -> Vec<&mut Genotype> {
        match self {
            Self::All(parts) | Self::Any(parts) => {
                parts.iter_mut().flat_map(Self::genotypes_mut).collect()
            }
            Self::Is(genotype) => vec![genotype],
        }
    }
}

impl fmt::Display for Expression {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let (parts, word) = match self {
            Self::Is(genotype @ Genotype { snp, copies, .. }) => {
                let spelt = |is: bool| -> Vec<_> {
                    (0..3).filter(|&at| copies[at] == is).map(|at| genotype.spell(at)).collect()
                };
                // Two genotypes are "not" the third, which keeps "or" for joining SNPs.
                return match (&spelt(true)[..], &spelt(false)[..]) {
                    ([only], _) => write!(out, "{} is {only}", snp),
                    (_, [only]) => write!(out, "{} is not {only}", snp),
                    (held, _) => {
                        let word = if held.is_empty() { "nothing" } else { "anything" };
                        write!(out, "{} is {}", snp, word)
                    }
                };
            }
            Self::All(parts) if parts.is_empty() => return write!(out, "always"),
            Self::All(parts) => (parts, " and "),
            Self::Any(parts) => (parts, " or "),
        };
        let part = |part: &Self| {
            if let Self::Is(_) = part { part.to_string() } else { format!("({part})") }
        };
        write!(out, "{}", parts.iter().map(part).collect::<Vec<_>>().join(word))
    }
}
