//! The engine as a WebAssembly module, for the workers of the npm package.

#![cfg(target_arch = "wasm32")]

mod files;
mod request;
mod workers;

use interloci::Analysis;
use interloci::drivers::Progress;
use interloci::formats::Fileset;
use js_sys::{Function, Object, Reflect};
use serde::Serialize;
use wasm_bindgen::prelude::*;
use web_sys::File;

use files::{BlobReader, BlobWriter};
use request::Options;
use workers::{Pool, Workers};

/// A study must fit one allocation, which in WebAssembly is under 2 GiB.
const MOST_MEGABYTES: u64 = 1500;

/// Runs an analysis, and gives its report with a `Blob` for each of its files.
///
/// `study` holds the genotype files, and `named` those that options name.
#[wasm_bindgen(js_name = runAnalysis, unchecked_return_type = "Report & { files: Record<string, Blob> }")]
pub async fn run_analysis(
    options: JsValue,
    study: Vec<File>,
    named: Vec<File>,
    pool: Pool,
    #[wasm_bindgen(unchecked_param_type = "(progress: Progress) => void")] on_progress: Function,
) -> Result<JsValue, JsValue> {
    let Options { request, mut input, run } = Options::parse(options)?;
    input.memory = Some(input.memory.unwrap_or(u64::MAX).min(MOST_MEGABYTES));
    let on_progress = |progress: Progress| {
        // Progress is a courtesy: the analysis goes on if it cannot be shown.
        let _ = to_js(&progress).and_then(|progress| on_progress.call1(&JsValue::NULL, &progress));
    };
    let open = |name: &str| BlobReader::open(study.iter().chain(&named), name);
    let names: Vec<_> = study.iter().map(File::name).collect();
    let load =
        || Analysis::read(request, &Fileset::find(&names, &open)?, &input, &open, on_progress);
    let analysis = run.validate().and_then(|()| load()).map_err(JsError::from)?;

    let seconds = || js_sys::Date::now() / 1000.0;
    let workers = Workers::new(pool, run.threads);
    let report = analysis
        .run_with(&workers, run.backend, seconds, on_progress)
        .await
        .map_err(JsError::from)?;

    let blobs = Object::new();
    for file in report.files() {
        let mut writer = BlobWriter::default();
        report.write(file, &mut writer).map_err(JsError::from)?;
        Reflect::set(&blobs, &file.suffix().into(), &writer.finish(file)?.into())?;
    }
    let result = to_js(&report)?;
    Reflect::set(&result, &"files".into(), &blobs)?;
    Ok(result)
}

/// This module, compiled, so that workers need not fetch and compile it again.
#[wasm_bindgen(js_name = compiledModule, unchecked_return_type = "WebAssembly.Module")]
pub fn compiled_module() -> JsValue {
    wasm_bindgen::module()
}

fn to_js(value: &impl Serialize) -> Result<JsValue, JsValue> {
    Ok(value.serialize(&serde_wasm_bindgen::Serializer::json_compatible())?)
}
