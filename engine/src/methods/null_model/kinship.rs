//! The stages that multiply by the kinship matrix, and what is found with them.

use std::array::from_fn;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use interloci_core::model::{
    Basis, Components, Kin, KinSearch, KinshipMatrix, KinshipRows, LANES, Lanes, Markers,
    Polygenic, Product, Relatives, Reml, SLAB, Standardised, are_common, from_lanes, product,
    random_sign, to_lanes,
};
use interloci_core::random::{self, Purpose};
use interloci_core::stats::vectors::inner;
use interloci_core::study::{Cohort, evenly};
use interloci_core::work::{Planner, Task};
use rand::RngExt;
use rand::rngs::ChaCha8Rng;

use super::setting::STAGE;
use crate::Result;

/// Fewer markers than this cannot show ancestry or kinship.
pub const MIN_MARKERS: usize = 64;
const MAX_MARKERS: usize = 32_768;
const MARKERS_FOR_COMPONENTS: usize = 2048;
/// The most samples for which the whole matrix is computed.
const MAX_SAMPLES_FOR_MATRIX: u32 = 5000;
/// Enough markers to tell sibs from unrelated samples in a large cohort.
const MARKERS_FOR_RELATIVES: usize = 1024;

pub struct Kinship {
    planner: Planner,
    seed: u64,
    pub markers: Markers,
    /// K itself, and the close relatives, once they are needed.
    matrix: OnceLock<Arc<KinshipMatrix>>,
    relatives: OnceLock<Option<Relatives>>,
}

/// Whether samples with similar genotypes have similar traits, in mean and in variance.
#[derive(Clone, Copy, Default)]
pub struct Resemblance {
    pub in_mean: bool,
    pub in_variance: bool,
}

impl Kinship {
    /// Returns `None` if there are too few markers.
    pub fn new(planner: &Planner, cohort: Arc<Cohort>, markers: &[u32], seed: u64) -> Option<Self> {
        (markers.len() >= MIN_MARKERS).then(|| Self {
            planner: planner.in_steps(),
            seed,
            markers: Markers { cohort, variants: evenly(markers, MAX_MARKERS) },
            matrix: OnceLock::new(),
            relatives: OnceLock::new(),
        })
    }

    fn rng(&self, index: u64) -> ChaCha8Rng {
        random::stream(self.seed, Purpose::NullModel, index)
    }

    /// A score test for a polygenic term, at the cost of one pass over the markers.
    ///
    /// The markers' χ² statistics are summed, and held against the sums that the same residuals give
    /// with random signs. Each is capped, so that a few large effects do not pass for a background.
    pub async fn resemblance(&self, residuals: &Standardised) -> Result<Resemblance> {
        const CAP: f32 = 6.0;
        const STANDARD_DEVIATIONS: f64 = 3.0;
        let (Standardised { values, basis, .. }, mut rng) = (residuals, self.rng(0));
        let vector = |lane: usize| {
            let mut vector: Vec<_> = match lane {
                0 => values.clone(),
                1 => product(values, values),
                _ => values.iter().map(|value| value * random_sign(&mut rng)).collect(),
            };
            basis.remove_from(&mut vector);
            let weighted = product(&vector, &basis.roots);
            let scale = 1.0 / libm::sqrt(inner(&weighted, &weighted)).max(1e-300);
            weighted.into_iter().map(|value| value * scale).collect()
        };
        let vectors = to_lanes(&self.markers.cohort, (0..LANES).map(vector));
        let scores = self.scores(&self.markers, vectors).await?;
        let sum = |lane: usize| {
            scores.iter().map(|row| f64::from((row.0[lane] * row.0[lane]).min(CAP))).sum()
        };
        let sums: [f64; LANES] = from_fn(sum);
        let (drawn, count) = (&sums[2..], (LANES - 2) as f64);
        let mean = drawn.iter().sum::<f64>() / count;
        let variance =
            drawn.iter().map(|sum| (sum - mean) * (sum - mean)).sum::<f64>() / (count - 1.0);
        let limit = mean + STANDARD_DEVIATIONS * libm::sqrt(variance);
        Ok(Resemblance {
            in_mean: sums[0] > limit,
            in_variance: sums[1] > limit && !residuals.has_unit_variance,
        })
    }

    /// The leading components of some of these `markers`, by subspace iteration. Components that
    /// stand for ancestry lie far above the rest, so a few passes find them.
    pub async fn components(&self, markers: &[u32]) -> Result<Components> {
        const PASSES: usize = 4;
        let (cohort, mut rng) = (&self.markers.cohort, self.rng(1));
        let markers =
            Markers { cohort: cohort.clone(), variants: evenly(markers, MARKERS_FOR_COMPONENTS) };
        let signs = |_| Lanes(from_fn(|_| random_sign(&mut rng) as f32));
        let mut rows: Vec<_> = cohort.samples().map(signs).collect();
        let orthonormal = |rows: &[Lanes]| {
            let mut basis = Basis { roots: vec![1.0; 64 * cohort.words()], vectors: Vec::new() };
            (0..LANES).for_each(|lane| basis.add(from_lanes(cohort, rows, lane)));
            to_lanes(cohort, basis.vectors)
        };
        for _ in 1..PASSES {
            rows = self.product(&markers, orthonormal(&rows)).await?;
        }
        let vectors = orthonormal(&rows);
        let (first, second) = markers.variants.split_at(markers.variants.len() / 2);
        let half =
            |variants: &[u32]| Markers { cohort: cohort.clone(), variants: variants.to_vec() };
        let first = self.product(&half(first), vectors.clone()).await?;
        let second = self.product(&half(second), vectors.clone()).await?;
        let scores = self.scores(&markers, vectors).await?;
        Ok(Components::new(markers, &scores, [&first, &second]))
    }

    /// Fits a polygenic term of which the share `mix` follows [S](Relatives), and the rest K.
    pub async fn fit(&self, residuals: &Standardised, mix: f64) -> Result<Polygenic> {
        let (cohort, count) = (&*self.markers.cohort, self.markers.variants.len());
        // With fewer markers than samples, a pass over the markers costs less than one over the matrix.
        let matrix = if count > cohort.size() as usize { self.matrix().await? } else { None };
        let relatives = if mix > 0.0 { self.relatives().await? } else { None };
        let mut reml = Reml::new(residuals, &mut self.rng(2));
        loop {
            let vectors = to_lanes(cohort, reml.vectors());
            let shared = relatives.map(|relatives| relatives.times(&vectors));
            let (mut rows, scale) = match matrix {
                Some(matrix) => (self.matrix_product(matrix, vectors).await?, 1.0 - mix),
                None => (self.product(&self.markers, vectors).await?, (1.0 - mix) / count as f64),
            };
            for (at, row) in rows.iter_mut().enumerate() {
                let shared = shared.as_ref().map_or(Lanes::default(), |rows| rows[at]);
                row.0 = from_fn(|lane| scale as f32 * row.0[lane] + mix as f32 * shared.0[lane]);
            }
            if let Some(fit) = reml.step((0..LANES).map(|lane| from_lanes(cohort, &rows, lane))) {
                return Ok(fit);
            }
        }
    }

    /// The most likely polygenic term, and its mix.
    pub async fn fit_with_mix(&self, residuals: &Standardised) -> Result<(Polygenic, f64)> {
        /// The likelihood ratio that a variance component reaches by chance one time in five.
        const MIN_EVIDENCE: f64 = 0.7;
        let additive = self.fit(residuals, 0.0).await?;
        if self.relatives().await?.is_none() {
            return Ok((additive, 0.0));
        }
        let mut tried = vec![[0.0, additive.evidence]];
        for mix in [0.1, 0.3, 0.6, 1.0] {
            tried.push([mix, self.fit(residuals, mix).await?.evidence]);
            if matches!(tried[..], [_, .., before, last] if last[1] < before[1]) {
                break;
            }
        }
        let [a, b, c] = tried[tried.len() - 3..] else { unreachable!("at least three were tried") };
        // The top of the parabola through the last three.
        let slopes = [(b[1] - a[1]) / (b[0] - a[0]), (c[1] - b[1]) / (c[0] - b[0])];
        let mix = match (slopes[1] - slopes[0]) / (c[0] - a[0]) {
            bend if bend < 0.0 => {
                ((a[0] + b[0]) / 2.0 - slopes[0] / (2.0 * bend)).clamp(a[0], c[0])
            }
            _ if a[1] >= c[1] => a[0],
            _ => c[0],
        };
        if mix == 0.0 {
            return Ok((additive, 0.0));
        }
        let mixed = self.fit(residuals, mix).await?;
        let is_better = mixed.evidence >= additive.evidence + MIN_EVIDENCE;
        Ok(if is_better { (mixed, mix) } else { (additive, 0.0) })
    }

    /// K itself, unless the cohort is too large for it.
    async fn matrix(&self) -> Result<Option<&Arc<KinshipMatrix>>> {
        let Markers { cohort, variants } = &self.markers;
        if self.matrix.get().is_none() && cohort.size() <= MAX_SAMPLES_FOR_MATRIX {
            let task = |markers, columns| KinshipRows::Columns { markers, columns };
            let panels = self.by_columns(self.markers.clone(), task).await?;
            let matrix = KinshipMatrix::new(cohort.size() as usize, variants.len(), panels);
            self.matrix.get_or_init(|| matrix.into());
        }
        Ok(self.matrix.get())
    }

    /// The close relatives, if they are common.
    async fn relatives(&self) -> Result<Option<&Relatives>> {
        if self.relatives.get().is_none() {
            let size = self.markers.cohort.size() as usize;
            let found = match self.matrix().await? {
                Some(matrix) => Relatives::among(matrix.pairs(), size),
                None => Relatives::among(self.search_for_kin().await?.into_iter(), size),
            };
            self.relatives.get_or_init(|| found);
        }
        Ok(self.relatives.get().and_then(Option::as_ref))
    }

    /// The close pairs of a large cohort. The search takes n² operations, so it is made only if a
    /// random part of the cohort shows that they are common.
    async fn search_for_kin(&self) -> Result<Vec<Kin>> {
        const SEEN_FIRST: f64 = 8192.0;
        let (whole, mut rng) = (&self.markers.cohort, self.rng(3));
        let among = |cohort| {
            let variants = evenly(&self.markers.variants, MARKERS_FOR_RELATIVES);
            let task = |markers, columns| KinSearch { markers, columns };
            self.by_columns(Markers { cohort, variants }, task)
        };
        let share = SEEN_FIRST / f64::from(whole.size());
        if share < 0.5 {
            let mut word =
                || (0..64).fold(0, |word, _| word << 1 | u64::from(rng.random_bool(share)));
            let drawn: Vec<_> = (0..whole.words()).map(|_| word()).collect();
            let part = Arc::new(whole.restricted(|word| drawn[word]));
            let (seen, size) = (part.size() as usize, whole.size() as usize);
            if !are_common(among(part).await?.into_iter(), seen, size) {
                return Ok(Vec::new());
            }
        }
        among(whole.clone()).await
    }

    /// Runs a task on each run of the columns of K.
    async fn by_columns<T: Task>(
        &self,
        markers: Markers,
        task: fn(Markers, Range<usize>) -> T,
    ) -> Result<T::Output> {
        const COLUMNS: usize = 8 * LANES;
        let (size, count) = (markers.cohort.size() as usize, markers.variants.len() as f64);
        let cost = |first| 4.0 * COLUMNS as f64 * (size - first) as f64 * count;
        let costs = (0..size).step_by(COLUMNS).map(cost).collect();
        let unit =
            move |at: usize| task(markers.clone(), at * COLUMNS..size.min((at + 1) * COLUMNS));
        self.planner.run(STAGE.into(), costs, unit).await
    }

    async fn matrix_product(
        &self,
        matrix: &Arc<KinshipMatrix>,
        vectors: Vec<Lanes>,
    ) -> Result<Vec<Lanes>> {
        const ROWS: usize = 256;
        let (matrix, size, vectors) = (matrix.clone(), vectors.len(), Arc::new(vectors));
        let unit = move |at: usize| KinshipRows::MatrixProduct {
            matrix: matrix.clone(),
            rows: at * ROWS..size.min((at + 1) * ROWS),
            vectors: vectors.clone(),
        };
        let costs = vec![(50 * ROWS * size) as f64; size.div_ceil(ROWS)];
        self.planner.run(STAGE.into(), costs, unit).await
    }

    /// Zᵀ · `vectors`.
    async fn scores(&self, markers: &Markers, vectors: Vec<Lanes>) -> Result<Vec<Lanes>> {
        let task = |markers, vectors| KinshipRows::Scores { markers, vectors };
        self.in_parts(markers, vectors, task).await
    }

    /// ZZᵀ · `vectors`.
    async fn product(&self, markers: &Markers, vectors: Vec<Lanes>) -> Result<Vec<Lanes>> {
        let task = |markers, vectors| Product { markers, vectors };
        Ok(self.in_parts(markers, vectors, task).await?.0)
    }

    /// Runs a task on parts of the markers. These depend only on the study, so their sum has the
    /// same bits on any machine.
    async fn in_parts<T: Task>(
        &self,
        markers: &Markers,
        vectors: Vec<Lanes>,
        task: fn(Markers, Arc<Vec<Lanes>>) -> T,
    ) -> Result<T::Output> {
        let (Markers { cohort, variants }, vectors) = (markers.clone(), Arc::new(vectors));
        let length = variants.len().div_ceil(32).next_multiple_of(SLAB).max(8 * SLAB);
        let cost = 30.0 * vectors.len() as f64;
        let unit =
            move |variants| task(Markers { cohort: cohort.clone(), variants }, vectors.clone());
        self.planner.run_batches(STAGE, variants, (length, cost), unit).await
    }
}
