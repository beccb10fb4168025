//! Telling one analysis's data from another's.

use interloci_core::study::{Covariate, Trait};
use serde::Serialize;
use twox_hash::XxHash3_128;

use super::Analysis;
use crate::options::Request;

impl Analysis {
    /// A hash of the study as the filters left it, and of what the files of its options held.
    ///
    /// Saved work is matched by it, so it must stay as it is from one version to the next.
    pub fn digest(&self) -> String {
        fn add(hasher: &mut XxHash3_128, value: &impl Serialize) {
            hasher.write(&postcard::to_vec(value).expect("it is plain data"));
        }
        let (hasher, study) = (&mut XxHash3_128::new(), self.study());
        add(hasher, &(study.variants.len(), study.samples.len()));
        hasher.write(bytemuck::cast_slice(study.genotypes.words()));
        for variant in study.variants.iter().chain(&study.background) {
            add(hasher, &(&variant.id, &variant.chromosome, variant.position, &variant.alleles));
        }
        add(hasher, &self.inputs.preparation.founders);
        match &study.phenotype.values {
            Trait::Binary(statuses) => {
                add(
                    hasher,
                    &Vec::from_iter(statuses.iter().map(|one| one.map(|status| status as u8))),
                );
            }
            Trait::Quantitative(values) => add(hasher, values),
        }
        for (_, covariate) in &study.phenotype.covariates {
            match covariate {
                Covariate::Numeric(values) => add(hasher, values),
                Covariate::Categorical(levels) => add(hasher, levels),
            }
        }
        if let (Request::Scan(_), focus) = (&self.request, &self.inputs.focus) {
            add(hasher, &(&focus.sets, &focus.pairs, &focus.counted));
        }
        self.plan.iter().for_each(|plan| add(hasher, &plan.essence()));
        format!("{:032x}", hasher.finish_128())
    }
}
