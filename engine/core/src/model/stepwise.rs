//! Forward selection of the terms that a trait's residuals depend on.

use super::basis::Standardised;
use crate::sort::Sort;
use crate::stats::vectors::{add_scaled, inner};
use crate::stats::{LnP, ln_tail};

/// The rule by which terms enter a model in forward selection.
#[derive(Clone, Copy)]
pub struct EntryRule {
    /// A term enters if its p-value, given those before it, is at most this.
    pub p: f64,
    pub max_terms: usize,
}

impl Standardised {
    /// Tries `terms` from the strongest down, and takes those that enter out of the residuals.
    /// `columns` makes a term's columns whenever they are needed, so that none is held for long.
    pub fn select<T: Copy>(
        &mut self,
        terms: impl IntoIterator<Item = T>,
        columns: impl Fn(T) -> Vec<Vec<f64>>,
        entry: EntryRule,
    ) -> Vec<T> {
        let (ln_limit, variance) = (LnP::of(entry.p), self.variance());
        let tested = terms.into_iter().map(|term| (self.ln_p(columns(term), variance), term));
        let mut ranked: Vec<_> = tested.filter(|(ln_p, _)| *ln_p <= ln_limit).collect();
        ranked.order_by(|a, b| a.0.total_cmp(&b.0));
        let mut chosen = Vec::new();
        for (_, term) in ranked {
            let has_room = chosen.len() < entry.max_terms;
            if has_room && self.ln_p(columns(term), self.variance()) <= ln_limit {
                self.add(columns(term));
                chosen.push(term);
            }
        }
        chosen
    }

    /// The p-value of some columns' score test.
    fn ln_p(&mut self, columns: Vec<Vec<f64>>, variance: f64) -> LnP {
        let known = self.basis.vectors.len();
        columns.into_iter().for_each(|column| self.basis.add(column));
        let along = |vector: Vec<f64>| inner(&vector, &self.values);
        let scores: Vec<_> = self.basis.vectors.split_off(known).into_iter().map(along).collect();
        let statistic = if variance > 0.0 { inner(&scores, &scores) / variance } else { 0.0 };
        ln_tail(statistic, scores.len() as u8)
    }

    /// The least-squares fit of the columns to `values`, where all weights are 1.
    pub fn fitted(&self, values: &[f64]) -> Vec<f64> {
        let mut fit = vec![0.0; values.len()];
        self.basis.vectors.iter().for_each(|own| add_scaled(&mut fit, inner(own, values), own));
        fit
    }
}

/// Two columns multiplied sample by sample.
pub fn product(a: &[f64], b: &[f64]) -> Vec<f64> {
    a.iter().zip(b).map(|(a, b)| a * b).collect()
}
