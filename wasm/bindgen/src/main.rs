//! `interloci-bindgen MODULE FOLDER` does what `wasm-bindgen --target web` does. Built from the
//! lock file, it is always of the version that the module was compiled with.

use anyhow::{Result, bail};
use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let [module, folder] = &arguments[..] else { bail!("usage: interloci-bindgen MODULE FOLDER") };
    Bindgen::new()
        .input_path(module)
        .out_name("engine")
        .web(true)?
        .typescript(true)
        .omit_default_module_path(true)
        .remove_name_section(std::env::var_os("INTERLOCI_KEEP_NAMES").is_none())
        .remove_producers_section(true)
        .generate(folder)
}
