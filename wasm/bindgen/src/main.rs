//! `interloci-bindgen MODULE FOLDER` does what `wasm-bindgen --target web` does, and cuts the module
//! into the parts that a browser fetches as it needs them. Built from the lock file, it is always
//! of the version that the module was compiled with.

mod parts;
mod references;
mod split;
mod usage;

use std::path::Path;

use anyhow::{Result, bail};
use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let [module, folder] = &arguments[..] else { bail!("usage: interloci-bindgen MODULE FOLDER") };
    let (mut bindgen, folder) = (Bindgen::new(), Path::new(folder));
    bindgen.input_path(module).out_name("engine").web(true)?.typescript(true);
    bindgen.omit_default_module_path(true).demangle(false).generate(folder)?;
    let whole = std::fs::read(folder.join("engine_bg.wasm"))?;
    let references = references::references(&std::fs::read(module)?)?;
    let keeps_names = std::env::var_os("INTERLOCI_KEEP_NAMES").is_some();
    for (name, bytes) in
        split::split(&whole, references, &usage::usage(&whole, folder)?, keeps_names)?
    {
        std::fs::write(folder.join(format!("engine.{name}.wasm")), bytes)?;
    }
    Ok(())
}
