//! Filters and scans a study that is held in memory.

use interloci::options::{RunOptions, ScanOptions};
use interloci::qc::Filters;
use interloci::study::{Study, Trait};
use interloci::{Analysis, Request};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

fn main() -> interloci::Result<()> {
    // Each of 200 SNPs has a row, with 0, 1 or 2 copies of an allele in each of 1,000 samples.
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let row = |_| Vec::from_iter((0..1000).map(|_| rng.random_range(0..=2_u8)));
    let rows = Vec::from_iter((0..200).map(row));
    let height = |at: usize| Some(f64::from(rows[4][at] * rows[9][at]) + 3.0 * rng.random::<f64>());
    let study = Study::from_rows(&rows, Trait::Quantitative((0..1000).map(height).collect()))?;

    let mut filters = Filters::default();
    filters.min_maf = Some(0.05);
    let analysis = Analysis::new(Request::Scan(ScanOptions::default()), filters.apply(&study)?)?;
    let report =
        analysis.run(&RunOptions::default(), |progress| eprintln!("{}", progress.stage))?;

    let best = &report.findings().expect("a scan gives pairs").pairs[0];
    println!("{} × {}: p = {:.1e}", best.snp1, best.snp2, best.p);
    assert_eq!([&best.snp1, &best.snp2], ["snp5", "snp10"]);
    Ok(())
}
