//! The engine as a WebAssembly module, for the workers of the npm package.
//!
//! Options and results cross as JSON, which the engine reads and writes anyway.

#![cfg(target_arch = "wasm32")]

mod files;
mod workers;

use files::{Reader, Store, Writer};
use interloci::drivers::Progress;
use interloci::formats::{Contents, Fileset};
use interloci::options::{AllOptions, from_json};
use interloci::report::figures;
use interloci::{Analysis, Request};
use js_sys::Function;
use wasm_bindgen::prelude::*;
use workers::{Pool, Workers};

/// A study must fit one allocation, which in WebAssembly is under 2 GiB.
const MAX_MEGABYTES: u64 = 1500;

#[wasm_bindgen]
extern "C" {
    /// Links the part of the engine that fills a slot of the table. `bindgen` adds the calls of it.
    #[wasm_bindgen(js_name = linkPart)]
    fn link_part(slot: u32);
}

/// Keeps that import in the module until then.
#[wasm_bindgen(skip_typescript)]
pub fn fill_slot(slot: u32) {
    link_part(slot);
}

fn parse(json: &str) -> interloci::Result<AllOptions> {
    let mut options: AllOptions = from_json(json)?;
    options.input.memory = Some(options.input.memory.unwrap_or(u64::MAX).min(MAX_MEGABYTES));
    options.run.validate().and(Ok(options))
}

/// Runs an analysis of the genotype files named in `study`, and writes its files to `store`.
#[wasm_bindgen]
pub async fn analyze(
    options: String,
    study: Vec<String>,
    store: Store,
    pool: Pool,
    #[wasm_bindgen(
        unchecked_param_type = "(stage: string, fraction: number, device: string) => void"
    )]
    on_progress: Function,
) -> Result<(), JsError> {
    let AllOptions { request, input, run } = parse(&options)?;
    let on_progress = |Progress { stage, fraction, device }| {
        // Progress is a courtesy: the analysis goes on if it cannot be shown.
        let _ = on_progress.call3(&JsValue::NULL, &stage.into(), &fraction.into(), &device.into());
    };
    let open = |name: &str| Reader::open(&store, name);
    let workers = Workers::new(pool, run.threads);
    if matches!(request, Request::Scan(_) | Request::TwoLomb(_)) {
        workers.start();
    }
    let analysis =
        Analysis::read(request, &Fileset::find(&study, &open)?, &input, &open, on_progress)?;

    let seconds = || js_sys::Date::now() / 1000.0;
    let report = analysis.run_with(&workers, &run, seconds, on_progress).await?;
    on_progress(Progress {
        stage: "Writing the report".into(),
        fraction: 0.0,
        device: report.device.name.clone(),
    });
    for file in report.files() {
        report.write(file, Writer(&store, file.suffix()))?;
    }
    Ok(())
}

/// The `Contents` of some files. `options` are those of `qc`, and `roles` are by the files' names.
#[wasm_bindgen]
pub fn inspect(
    options: &str,
    roles: &str,
    names: Vec<String>,
    store: &Store,
) -> Result<String, JsError> {
    let open = |name: &str| Reader::open(store, name);
    let input = parse(options)?.input;
    input.validate()?;
    Ok(serde_json::to_string(&Contents::of(&names, &serde_json::from_str(roles)?, &input, &open))?)
}

/// A `Pair` of a report, as a figure in HTML.
#[wasm_bindgen(js_name = drawPair)]
pub fn draw_pair(pair: &str) -> Result<String, JsError> {
    Ok(figures::pair(&from_json(pair)?).html())
}
