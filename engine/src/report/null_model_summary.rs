//! What the trait was adjusted for, and what may still be wrong, in plain words.

use interloci_core::text::{counted, some_of};

use super::words::{number_of, only_if};
use crate::methods::null_model::MIN_MARKERS;
use crate::methods::{Adjustment, Findings, VarianceShares};
use crate::options::Request;

/// Describes what was fitted beyond the covariates.
pub fn fitted(request: &Request, adjustment: Option<&Adjustment>) -> Vec<String> {
    let options = request.pair_options().adjustment;
    let mut lines = Vec::new();
    if !options.condition.is_empty() {
        lines.push(format!("Conditioned on: {}.", some_of(&options.condition)));
    }
    let Some(adjustment) = adjustment else { return lines };
    let Adjustment { markers, polygenic, conditioned, remaining_polygenic, .. } = adjustment;
    let snps = counted(*markers, "SNP");
    lines.push(match polygenic {
        Some(shares) => format!("Null model: a polygenic term from {snps}, with {}.", in_words(shares)),
        None if *markers == 0 => format!(
            "Null model: it cannot allow for ancestry or relatives, which takes at least {MIN_MARKERS} common SNPs from across the genome, each called in half of the samples."
        ),
        None if remaining_polygenic.is_some() => format!("Null model: kinship was measured from {snps}."),
        None => format!("Null model: {snps} show no sign that ancestry or relatives affect the trait."),
    });
    if adjustment.components > 0 {
        let components = counted(adjustment.components, "component");
        lines.push(format!("  The share of cases follows {components} of ancestry."));
    }
    if adjustment.unequal_variance {
        lines.push(
            "  The trait's variance differed with a covariate or with ancestry, and was equalised."
                .into(),
        );
    }
    if let Some([before, after]) = adjustment.lambda {
        lines.push(format!(
            "  It takes the inflation of the single SNPs from λ = {before:.2} to {after:.2}."
        ));
    }
    if !conditioned.is_empty() {
        let snps = format!("{}: {}", number_of(conditioned, "SNP"), some_of(conditioned));
        lines.push(format!("  Tests of interaction also allow for the main effects of {snps}."));
        if let Some(shares) = remaining_polygenic {
            lines.push(format!("  Beside those, the polygenic term has {}.", in_words(shares)));
        }
    }
    lines
}

fn in_words(VarianceShares { heritability, shared }: &VarianceShares) -> String {
    let more = format!(", and a further {shared:.2} shared among close relatives");
    format!("heritability {heritability:.2}{}", only_if(*shared > 0.0, more))
}

/// Warns that the p-values are still too small across the study.
pub fn inflation_warning(findings: &Findings) -> Vec<String> {
    let suspect = findings.inflations().filter(|(inflation, _)| inflation.suspect);
    let lambdas: Vec<_> =
        suspect.map(|(inflation, of)| format!("{:.2} for {of}", inflation.lambda)).collect();
    let [cause, remedy] = match &findings.study.adjustment {
        None => [
            "That suggests mixed ancestry or related samples, which make false findings.",
            "The default options (--adjust auto, --rules default) allow for both.",
        ],
        Some(Adjustment { markers: 0, .. }) => [
            "That suggests mixed ancestry or related samples, which these few SNPs cannot measure.",
            "Give an input with well-called SNPs from across the genome and choose among them with --extract, or give ancestry with --covar.",
        ],
        Some(_) => [
            "Ancestry and relatives are allowed for, so the cause may be batches or badly called samples.",
            "Give the batches with --covar, and remove poor samples and SNPs with --mind and --geno.",
        ],
    };
    let lambdas = some_of(&lambdas);
    let first = format!("Warning: p-values are too small across the whole study (λ = {lambdas}).");
    vec![first, cause.into(), remedy.into()]
}

/// Warns of a finding that rests on a few samples.
pub fn outlier_warning(findings: &Findings) -> Option<Vec<String>> {
    let (pair, samples) = findings.pairs.iter().find_map(|pair| Some((pair, pair.outliers?)))?;
    let (snp1, snp2, samples) = (&pair.snp1, &pair.snp2, counted(samples, "sample"));
    Some(vec![
        format!("Warning: {snp1} × {snp2} rests on {samples} that share their genotypes at several unlinked SNPs."),
        "A badly called plate does that, and so can one large family. The column outliers marks each such pair.".into(),
        "Look at those SNPs' calls, or give the plates with --covar.".into(),
    ])
}
