//! The options of `analyze()`, as the engine's types.

use interloci::Request;
use interloci::options::{InputOptions, RunOptions};
use js_sys::{Object, Reflect};
use serde::{Deserialize, Serialize};
use wasm_bindgen::prelude::*;

use crate::to_js;

#[derive(Serialize, Deserialize)]
pub struct Options {
    #[serde(flatten)]
    pub request: Request,
    #[serde(flatten)]
    pub input: InputOptions,
    #[serde(flatten)]
    pub run: RunOptions,
}

impl Options {
    pub fn parse(given: JsValue) -> Result<Self, JsValue> {
        let options: Self = serde_wasm_bindgen::from_value(given.clone())?;
        // Serde lets unknown fields through flattened structs, and a misspelt option would
        // silently be left at its default.
        let known = to_js(&options)?;
        for key in Object::keys(given.unchecked_ref::<Object>()) {
            if !Reflect::has(&known, &key)? {
                let key = key.as_string().unwrap_or_default();
                return Err(JsError::new(&format!("this method has no option {key:?}")).into());
            }
        }
        Ok(options)
    }
}
