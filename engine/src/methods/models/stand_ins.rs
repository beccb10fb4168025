//! SNPs that a model took only because they follow ancestry or a covariate.
//!
//! If one SNP's effect depends on ancestry, a model can fit that with any SNP whose frequency differs
//! between the ancestries. A permutation removes the whole effect, so it cannot show this.

use std::collections::BTreeMap;

use interloci_core::model::{ENTRY, Standardised, genotype_columns, product};
use interloci_core::stats::{LnP, ln_tail};
use interloci_core::study::{Calls, GenotypeSource, MISSING};

use super::ModelFindings;
use super::search::ModelSearch;
use crate::Result;
use crate::methods::prepared::are_one_locus;

/// The most other loci of the model that a SNP is tested beside.
const MAX_PARTNERS: usize = 3;

impl ModelSearch {
    /// Takes `selected` from each SNP whose evidence goes once its partners' effects may depend on
    /// ancestry and the covariates.
    pub(super) async fn drop_stand_ins(&self, findings: &mut ModelFindings) -> Result<()> {
        let model = &self.prepared.model;
        let selected = findings.leading.iter().filter(|snp| snp.selected);
        let selected: Vec<_> = selected.map(|snp| snp.variant).collect();
        let ln_level = LnP::of(self.options.alpha / self.snps() as f64);
        let suspects: Vec<_> =
            selected.iter().copied().filter(|&at| model.ln_p(at) > ln_level).collect();
        let Some((fitter, _)) = model.fitter.as_ref().filter(|_| !suspects.is_empty()) else {
            return Ok(());
        };
        let mut modifiers = model.response().regressors.columns.clone();
        modifiers.extend(fitter.component_columns().await?);
        for suspect in suspects {
            if self.is_stand_in(suspect, &self.partners(suspect, &selected), &modifiers, ln_level) {
                let all = findings.snps.iter_mut().chain(&mut findings.leading);
                all.filter(|snp| snp.variant == suspect).for_each(|snp| snp.selected = false);
            }
        }
        Ok(())
    }

    /// The first of the selected SNPs that are in LD neither with the suspect nor with each other.
    fn partners(&self, suspect: u32, selected: &[u32]) -> Vec<Calls<'_>> {
        let mut loci = vec![suspect];
        for &variant in selected {
            let is_same = |&other: &u32| are_one_locus(&self.prepared, [variant, other]);
            if loci.len() <= MAX_PARTNERS && !loci.iter().any(is_same) {
                loci.push(variant);
            }
        }
        loci[1..].iter().map(|&variant| self.prepared.study.genotypes.calls(variant)).collect()
    }

    fn is_stand_in(
        &self,
        suspect: u32,
        partners: &[Calls],
        modifiers: &[Vec<f64>],
        ln_level: LnP,
    ) -> bool {
        let response = self.prepared.model.response();
        let calls = self.prepared.study.genotypes.calls(suspect);
        let codings = partners.iter().flat_map(|&calls| genotype_columns(calls, &response.cohort));
        let codings: Vec<_> = codings.collect();
        let mut residuals = Standardised::of(response);
        residuals.add(codings.iter().cloned());
        let before = ln_p_within_cells(&residuals, calls, partners);

        let terms = codings.iter().flat_map(|coding| modifiers.iter().map(move |by| (coding, by)));
        let columns = |(coding, by): (&Vec<f64>, &Vec<f64>)| vec![by.clone(), product(coding, by)];
        residuals.select(terms, columns, ENTRY);
        // As in the checks of a pair, a p-value that is not even doubled has only jittered.
        ln_p_within_cells(&residuals, calls, partners) > ln_level.max(before.times(2.0))
    }
}

/// The best test of a SNP within the genotypes of any of its partners, corrected for that choice.
fn ln_p_within_cells(residuals: &Standardised, snp: Calls, partners: &[Calls]) -> LnP {
    let test = |subset: usize| {
        let chosen = partners.iter().enumerate().filter(|(at, _)| subset >> at & 1 == 1);
        let mut cells = BTreeMap::<usize, [[f64; 2]; 3]>::new();
        for (sample, &root) in residuals.basis.roots.iter().enumerate() {
            if root > 0.0 && snp.get(sample) != MISSING {
                let code =
                    |cell, (_, calls): (_, &Calls)| 4 * cell + usize::from(calls.get(sample));
                let genotypes = cells.entry(chosen.clone().fold(0, code)).or_default();
                let [sum, weight] = &mut genotypes[usize::from(snp.get(sample))];
                (*sum, *weight) = (*sum + root * residuals.values[sample], *weight + root * root);
            }
        }
        let (mut squares, mut df) = (0.0, 0);
        for genotypes in cells.values() {
            let [mut all_sums, mut all_weights] = [0.0; 2];
            for [sum, weight] in genotypes.iter().filter(|[_, weight]| *weight > 0.0) {
                (all_sums, all_weights) = (all_sums + sum, all_weights + weight);
                (squares, df) = (squares + sum * sum / weight, df + 1);
            }
            (squares, df) = (squares - all_sums * all_sums / all_weights, df - 1);
        }
        ln_tail(squares.max(0.0) / residuals.variance(), df)
    };
    let subsets = 1 << partners.len();
    (0..subsets).map(test).fold(LnP::ONE, LnP::min).times(subsets as f64)
}
