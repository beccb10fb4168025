//! Principal components: the leading eigenvectors of the relationship matrix.

use rayon::prelude::*;

use super::eigen::{self, Eigenpairs, Stopping, Vector};
use super::filtering::Filtering;
use super::standardised::ScaledGenotypes;
use super::{OnProgress, RelationshipMatrix};
use crate::Result;
use crate::error::bail;
use crate::model::{LANES, Lanes, Lookups, MarkerSlab, ROWS, slab};
use crate::stats::vectors::scale;
use crate::study::Covariate;
use crate::text::counted;

/// The most samples for which making the matrix costs less than passes over the genotypes.
const MAX_SAMPLES_FOR_MATRIX: usize = 5000;
const MAX_PASSES_OVER_GENOTYPES: usize = 20;
/// A pass is cut into this many parts, whatever the number of threads, and they are summed in order.
const PARTS: usize = 32;

#[inline(never)]
pub fn apply(work: &mut Filtering, count: usize, wants_matrix: bool) -> Result<()> {
    let (genotypes, on_progress) = (ScaledGenotypes::of(work)?, work.on_progress);
    let (samples, variants) = (genotypes.samples, genotypes.variants);
    let of_samples = counted(samples as u64, "sample");
    let sizes = format!("{} and {}", of_samples, counted(variants as u64, "autosomal variant"));
    if count >= samples.min(variants) {
        bail!("--pcs {count} is too many for {}", sizes);
    }
    let is_small = samples <= MAX_SAMPLES_FOR_MATRIX;
    if wants_matrix {
        let what = || format!("the relationships of {}", of_samples);
        let remedy = || "--rel-cutoff and --pcs need no whole matrix".into();
        work.options.check_memory(4 * samples as u64 * samples as u64, what, remedy)?;
    }
    let measure = || RelationshipMatrix::of(&genotypes, on_progress);
    let matrix = (is_small || wants_matrix).then(measure).transpose()?;
    if count > 0 {
        let found = match &matrix {
            Some(matrix) if is_small => {
                on_progress(STAGE, 0.0);
                from_matrix(matrix, count)
            }
            _ => from_genotypes(&genotypes, count, on_progress),
        };
        if found.len() < count || found[count - 1].0 <= 1e-5 * found[0].0 {
            bail!("the genotypes of {} have fewer than {count} components", sizes);
        }
        let (eigenvalues, mut vectors): (Vec<_>, Vec<_>) = found.into_iter().unzip();
        for vector in &mut vectors {
            // The sign is arbitrary, so it is fixed by the largest value.
            let largest = vector.iter().copied().max_by(|a, b| a.abs().total_cmp(&b.abs()));
            scale(vector, largest.map_or(1.0, f64::signum));
        }
        let covariate = |own: &Vector| Covariate::Numeric(own.iter().copied().map(Some).collect());
        let names = (1..).map(|number| format!("PC{number}"));
        work.study.add_covariates(names.zip(vectors.iter().map(covariate)));
        if let Some(input) = &mut work.record.input {
            input.notes.push(format!("The principal components are of {}.", sizes));
        }
        (work.record.eigenvalues, work.record.components) = (eigenvalues, Some(vectors));
    }
    work.record.relationships = matrix.filter(|_| wants_matrix);
    Ok(())
}

const STAGE: &str = "Finding principal components";

/// Applies `product` to vectors, sixteen at a time and in single precision.
fn by_lanes(vectors: &[Vector], product: impl Fn(Vec<Lanes>) -> Vec<Lanes>) -> Vec<Vector> {
    let some = |vectors: &[Vector]| {
        let row = |at| Lanes::from_fn(|lane| vectors.get(lane).map_or(0.0, |own| own[at] as f32));
        let rows = product((0..vectors[0].len()).map(row).collect());
        (0..vectors.len()).map(move |lane| rows.iter().map(|row| f64::from(row.0[lane])).collect())
    };
    vectors.chunks(LANES).flat_map(some).collect()
}

fn from_matrix(matrix: &RelationshipMatrix, count: usize) -> Eigenpairs {
    let RelationshipMatrix { samples, values } = matrix;
    let product = |columns: Vec<Lanes>| {
        let mut product = Lanes::zeros(*samples);
        (product.par_chunks_mut(ROWS).zip(values.par_chunks(ROWS * samples)))
            .for_each(|(product, rows)| slab::multiply_rows(rows, &columns, product));
        product
    };
    let stopping = Stopping { count, tolerance: 1e-5, max_passes: 200 };
    eigen::leading(*samples, stopping, |vectors| by_lanes(vectors, product))
}

/// The leading eigenpairs, without making the matrix. Samples are taken to lack calls independently,
/// so that it is D Z Zᵀ D / M with D = M / (a sample's calls), but for its diagonal, which is put right.
fn from_genotypes(genotypes: &ScaledGenotypes, count: usize, progress: OnProgress) -> Eigenpairs {
    let (samples, variants) = (genotypes.samples, genotypes.variants as f64);
    let slabs: Vec<_> = genotypes.slabs().collect();
    let parts = || slabs.par_chunks(slabs.len().div_ceil(PARTS).max(16));
    let squares_of = |slabs: &[MarkerSlab]| {
        let mut squares = vec![0.0; samples];
        slabs.iter().for_each(|slab| slab.add_squares(&mut squares));
        squares
    };
    let squares: Vec<_> = parts().map(squares_of).collect();
    let factors = |at: usize| {
        let scale = variants / (variants - f64::from(genotypes.missing[at])).max(1.0);
        let mean_square = squares.iter().map(|part| part[at]).sum::<f64>() / variants;
        [(scale / libm::sqrt(variants)) as f32, (mean_square * scale * (scale - 1.0)) as f32]
    };
    let scales: Vec<_> = (0..samples).map(factors).collect();

    let product = |given: Vec<Lanes>| {
        let columns: Vec<_> = given.iter().zip(&scales).map(|(row, by)| row.times(by[0])).collect();
        let of_part = |slabs: &[MarkerSlab]| {
            let (mut sums, mut tables) = (Lanes::zeros(samples), Lookups::default());
            slabs.iter().for_each(|slab| slab.add_gram(&columns, &mut tables, &mut sums));
            sums
        };
        let sums: Vec<_> = parts().map(of_part).collect();
        let row = |(at, [scale, excess]): (usize, &[f32; 2])| {
            let total = sums.iter().fold(Lanes::default(), |total, part| total.plus(&part[at]));
            Lanes::from_fn(|lane| total.0[lane] * scale - given[at].0[lane] * excess)
        };
        scales.par_iter().enumerate().map(row).collect()
    };
    let mut passes = 0;
    let stopping = Stopping { count, tolerance: 1e-4, max_passes: MAX_PASSES_OVER_GENOTYPES };
    eigen::leading(samples, stopping, |vectors| {
        progress(STAGE, f64::from(passes) / MAX_PASSES_OVER_GENOTYPES as f64);
        passes += 1;
        by_lanes(vectors, product)
    })
}
