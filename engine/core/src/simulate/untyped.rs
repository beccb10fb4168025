//! Causes whose SNPs were not genotyped.

use super::Cause;
use crate::Result;
use crate::error::require;
use crate::study::Study;

/// Drops the causal SNPs from a study, and gives the place that each of the others had in it.
pub fn leave_untyped(study: &mut Study, causes: &[Cause]) -> Result<Vec<u32>> {
    let mut kept = vec![true; study.variants.len()];
    for cause in causes.iter().filter(|cause| !cause.model.is_noise()) {
        cause.variants.iter().for_each(|&variant| kept[variant as usize] = false);
    }
    let places: Vec<_> = (0..kept.len() as u32).filter(|&at| kept[at as usize]).collect();
    require(places.len() < kept.len(), "--untyped needs a --model with a cause")?;
    require(places.len() >= 2, "--untyped needs --snps of at least 2 more than the models take")?;
    study.retain_variants(&kept);
    Ok(places)
}
