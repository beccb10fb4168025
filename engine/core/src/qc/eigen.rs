//! The leading eigenvectors of a large symmetric matrix, by block Lanczos with thick restarts.
//!
//! The large products are written out, since a library's would fuse operations on some platforms
//! and not on others.

use crate::sort::Sort;
use nalgebra::DMatrix;
use rand::RngExt;
use rayon::prelude::*;

use crate::model::LANES;
use crate::random::{self, Purpose};
use crate::stats::vectors::{add_scaled, inner};

pub type Vector = Vec<f64>;
/// Eigenvalues with their vectors, from the largest.
pub type Eigenpairs = Vec<(f64, Vector)>;

/// How many eigenvectors to find, and when to stop.
pub struct Stopping {
    pub count: usize,
    /// The largest residual that is accepted, as a share of its eigenvalue.
    pub tolerance: f64,
    pub max_passes: usize,
}

/// The largest eigenvalues of the matrix that `multiply` applies, with their vectors.
pub fn leading(
    size: usize,
    Stopping { count, tolerance, max_passes }: Stopping,
    mut multiply: impl FnMut(&[Vector]) -> Vec<Vector>,
) -> Eigenpairs {
    let block = (count + 4).next_multiple_of(LANES);
    let mut rng = random::stream(0, Purpose::Eigenvectors, 0);
    let mut fresh: Vec<Vector> =
        (0..block).map(|_| (0..size).map(|_| rng.random::<f64>() - 0.5).collect()).collect();
    // An orthonormal basis, the matrix times each of it, and the matrix within its span.
    let (mut basis, mut images, mut small) = (Vec::new(), Vec::new(), DMatrix::zeros(0, 0));
    let mut best = Vec::new();
    for _ in 0..max_passes {
        let known = basis.len();
        extend_orthonormal(&mut basis, fresh);
        if basis.len() == known {
            break;
        }
        images.extend(multiply(&basis[known..]));
        small = small.resize(basis.len(), basis.len(), 0.0);
        for (column, products) in (known..).zip(all_dots(&basis, &images[known..])) {
            for (row, product) in products.into_iter().enumerate().take(column + 1) {
                (small[(row, column)], small[(column, row)]) = (product, product);
            }
        }
        let solved = small.clone().symmetric_eigen();
        let mut order: Vec<_> = (0..basis.len()).collect();
        order.order_by(|&a, &b| solved.eigenvalues[b].total_cmp(&solved.eigenvalues[a]));
        let restarts = basis.len() >= 5 * block;
        order.truncate(if restarts { 3 * block } else { block });
        let values: Vec<_> = order.iter().map(|&at| solved.eigenvalues[at]).collect();
        let column = |&at: &usize| solved.eigenvectors.column(at).iter().copied().collect();
        let weights: Vec<Vector> = order.iter().map(column).collect();
        let (vectors, their_images) = (combine(&basis, &weights), combine(&images, &weights));

        let residual = |at: usize| {
            let mut residual = their_images[at].clone();
            add_scaled(&mut residual, -values[at], &vectors[at]);
            residual
        };
        fresh = (0..block.min(values.len())).map(residual).collect();
        best = values.iter().copied().zip(vectors.iter().cloned()).take(count).collect();
        // The products are in single precision, which the largest eigenvalue sets the scale of.
        let is_close = |at: usize| {
            libm::sqrt(inner(&fresh[at], &fresh[at])) <= tolerance * values[at] + 3e-7 * values[0]
        };
        if (0..best.len()).all(is_close) {
            break;
        }
        if restarts {
            small = DMatrix::from_diagonal(&values.into());
            (basis, images) = (vectors, their_images);
        }
    }
    best
}

/// The dot product of each of `vectors` with each of `basis`.
fn all_dots(basis: &[Vector], vectors: &[Vector]) -> Vec<Vector> {
    let dots = |vector: &Vector| basis.iter().map(|other| inner(other, vector)).collect();
    vectors.par_iter().map(dots).collect()
}

/// A sum of `basis` for each set of weights.
fn combine(basis: &[Vector], weights: &[Vector]) -> Vec<Vector> {
    let sum = |weights: &Vector| {
        let mut sum = vec![0.0; basis[0].len()];
        weights.iter().zip(basis).for_each(|(&weight, own)| add_scaled(&mut sum, weight, own));
        sum
    };
    weights.par_iter().map(sum).collect()
}

/// Adds what is new in each of `fresh`. Projections are taken out twice, as rounding requires.
fn extend_orthonormal(basis: &mut Vec<Vector>, mut fresh: Vec<Vector>) {
    // Gives what length is left, and makes it 1.
    let clear = |vector: &mut Vector, basis: &[Vector]| {
        for other in basis {
            let projection = inner(other, vector);
            add_scaled(vector, -projection, other);
        }
        let length = libm::sqrt(inner(vector, vector));
        vector.iter_mut().for_each(|value| *value /= length);
        length
    };
    fresh.retain_mut(|vector| clear(vector, &[]) > 0.0);
    let known = basis.len();
    for _ in 0..2 {
        let lengths: Vec<_> = fresh.par_iter_mut().map(|vector| clear(vector, basis)).collect();
        for (mut vector, length) in fresh.into_iter().zip(lengths) {
            if length * clear(&mut vector, &basis[known..]) > 1e-8 {
                basis.push(vector);
            }
        }
        fresh = basis.split_off(known);
    }
    basis.append(&mut fresh);
}
