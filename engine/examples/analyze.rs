//! Any analysis through the library, with its options as JSON:
//!
//! ```sh
//! cargo run --release -p interloci --example analyze -- '{"method": "scan", "maf": 0.05}' study.bed
//! ```

use std::fs::File;
use std::time::Instant;

use interloci::Analysis;
use interloci::formats::Fileset;
use interloci::options::{AllOptions, from_json};

fn main() -> interloci::Result<()> {
    let (start, mut arguments) = (Instant::now(), std::env::args().skip(1));
    let AllOptions { request, input, run } = from_json(&arguments.next().unwrap_or_default())?;
    let open = |name: &str| File::open(name);
    let filesets = Fileset::find(&arguments.collect::<Vec<_>>(), &open)?;

    let analysis = Analysis::read(request, &filesets, &input, &open, drop)?;
    let report = analysis.run(&run, drop)?;
    println!("{}\n\nSeconds: {}", report.summary, start.elapsed().as_secs_f64());
    Ok(())
}
