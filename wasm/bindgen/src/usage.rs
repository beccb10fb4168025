//! Which functions the usual tasks run, found by running those tasks.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use walrus::{FunctionId, ImportKind, Module};

use crate::parts::part_named;

/// The part of each function that ran, by the function's index.
pub type Usage = BTreeMap<usize, usize>;

/// The import through which the engine asks for a part.
pub fn link_part(module: &Module) -> Result<FunctionId> {
    let import = module.imports.iter().find(|one| one.name.starts_with("__wbg_linkPart_"));
    match import.map(|one| &one.kind) {
        Some(&ImportKind::Function(id)) => Ok(id),
        _ => anyhow::bail!("the module does not import linkPart"),
    }
}

/// Runs `usual-tasks.js` on a copy of the module in which each function first reports its index.
pub fn usage(whole: &[u8], folder: &Path) -> Result<Usage> {
    let mut module = Module::from_buffer(whole)?;
    let report = link_part(&module)?;
    // The copies of a generic function have one name, and so share a part.
    let names = Vec::from_iter(module.funcs.iter().map(|function| function.name.clone()));
    let mut firsts = BTreeMap::new();
    for (id, function) in module.funcs.iter_local_mut() {
        let first = *firsts.entry(&names[id.index()]).or_insert(id.index());
        let index = walrus::ir::Value::I32(first as i32);
        function.builder_mut().func_body().const_at(0, index).call_at(1, report);
    }
    module.emit_wasm_file(folder.join("traced.wasm"))?;
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("usual-tasks.js");
    let mut node = Command::new("node");
    let run = node.arg(script).arg(folder).stderr(Stdio::inherit()).output().context("node")?;
    ensure!(run.status.success(), "the usual tasks failed");
    let entry = |line: &str| {
        let (index, part) = line.split_once(' ')?;
        Some((index.parse().ok()?, part_named(part)?))
    };
    let usage: Option<_> = String::from_utf8(run.stdout)?.lines().map(entry).collect();
    usage.context("the usual tasks name an unknown part")
}
