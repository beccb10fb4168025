//! A study's background: variants that only its null model sees, numbered after its own.

use crate::sort::Sort;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use super::{GenotypeSubset, Genotypes, Study, Variant, chromosome_key};

#[doc(hidden)]
impl Study {
    /// A variant of the study or of its background.
    pub fn variant(&self, at: u32) -> &Variant {
        let (at, own) = (at as usize, &self.variants);
        own.get(at).unwrap_or_else(|| &self.background[at - own.len()])
    }

    /// The variants that kinship is measured from: the background, if there is one.
    pub fn kinship_variants(&self) -> Range<u32> {
        let own = self.variants.len() as u32;
        if self.background.is_empty() { 0..own } else { own..own + self.background.len() as u32 }
    }

    /// Takes the variants of `other`, which has the same samples, as the background.
    pub(crate) fn set_background(&mut self, other: Self) {
        let words = Arc::make_mut(&mut self.genotypes).storage();
        words.reserve_exact(other.genotypes.words().len());
        words.extend_from_slice(other.genotypes.words());
        self.background = other.variants;
    }

    /// A copy with only some of the variants.
    pub(crate) fn subset(&self, variants: &[u32]) -> Self {
        let mut genotypes = Genotypes::zeroed(0, self.samples.len());
        *genotypes.storage() = GenotypeSubset::pack(&*self.genotypes, variants.iter().copied());
        let variants = variants.iter().map(|&at| self.variant(at).clone()).collect();
        Self { variants, genotypes: genotypes.into(), background: Vec::new(), ..self.clone() }
    }

    /// Sorts some variants by chromosome and position, and then by their order in the input.
    pub fn along_genome(&self, variants: &[u32]) -> Vec<u32> {
        let mut numbers = BTreeMap::new();
        let place = |&at: &u32| {
            let (variant, next) = (self.variant(at), numbers.len());
            let number = *numbers.entry(chromosome_key(&variant.chromosome)).or_insert(next);
            (number, variant.position, at)
        };
        // The markers of kinship number the chromosomes, so that no narrowing changes their order.
        let (markers, others): (Vec<u32>, Vec<u32>) =
            variants.iter().partition(|at| self.kinship_variants().contains(at));
        let mut places: Vec<_> = markers.iter().chain(&others).map(place).collect();
        places.order_by(Ord::cmp);
        places.into_iter().map(|(.., at)| at).collect()
    }
}
