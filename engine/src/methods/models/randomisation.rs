//! Holding a model against those of permuted traits.

use interloci_core::learn::{FitKind, Fitted};

use super::Randomisation;
use super::search::{ModelSearch, first_number, foreign};
use crate::Result;

/// The sizes of the first batches of permutations. A test may stop after any batch.
const BATCHES: [u32; 4] = [8, 8, 16, 32];

/// The `measure` of a fit that gives only the most evidence for any SNP.
pub(super) fn maximum(_: u32, fitted: Fitted) -> Option<[f64; 2]> {
    Some([first_number(fitted)?; 2])
}

impl ModelSearch {
    /// The permutations to do: by default `usual`, or enough for the level; and `published` under
    /// the paper's rules.
    pub(super) fn permutations(&self, usual: u32, published: u32) -> u32 {
        let enough = libm::ceil(5.0 / self.options.alpha) as u32 - 1;
        let default = if self.options.is_published() { published } else { usual.max(enough) };
        self.options.permutations.unwrap_or(default)
    }

    /// The randomisation test. `measure` gives a permuted fit's statistic, and the most evidence that
    /// it has for any SNP. The test stops once it cannot reach the level.
    pub(super) async fn test(
        &self,
        (observed, most): (f64, u32),
        kinds: &[(FitKind, f64)],
        measure: impl Fn(u32, Fitted) -> Option<[f64; 2]>,
    ) -> Result<Option<Randomisation>> {
        let mut test =
            Randomisation { observed, permuted: Vec::new(), p: 1.0, snp_evidence: Vec::new() };
        let mut ahead = Vec::new().into_iter();
        for batch in BATCHES.into_iter().chain(std::iter::repeat(64)) {
            let done = test.permuted.len() as u32;
            let max_rank = self.options.alpha * f64::from(most + 1) + 1e-9;
            if done == most || (test.rivals() + 1) as f64 > max_rank {
                break;
            }
            let numbers = done + 1..most.min(done + batch) + 1;
            if ahead.len() == 0 {
                // Each stage sends shards through a queue again, so they work further ahead than may be needed.
                let is_sharded = self.prepared.planner.shards() > 1;
                let last = most.min(done + if is_sharded { 1024 } else { batch });
                let stage = format!("Permutations {} to {last} of at most {most}", numbers.start);
                ahead = self.fit_permuted(stage, kinds, numbers.start..last + 1).await?.into_iter();
            }
            for (number, fitted) in numbers.zip(&mut ahead) {
                let [statistic, evidence] = measure(number, fitted).ok_or_else(foreign)?;
                test.permuted.push(statistic);
                test.snp_evidence.push(evidence);
            }
        }
        test.p = (test.rivals() + 1) as f64 / (test.permuted.len() + 1) as f64;
        Ok((most > 0).then_some(test))
    }

    /// Whether a SNP with this evidence is selected: by Westfall and Young's rule, or under the
    /// paper's rules whenever the model is a finding.
    pub(super) fn selects(&self, test: &Option<Randomisation>, evidence: f64) -> bool {
        let published = self.options.is_published();
        let Some(test) = test else { return published };
        self.passes(test.p) && (published || self.passes(test.snp_p(evidence)))
    }
}
