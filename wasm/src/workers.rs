//! Running units on a pool of Web Workers, each with its own instance of this module.

use std::cell::RefCell;
use std::sync::{Arc, Weak};

use interloci::drivers::{Device, Executor};
use interloci::study::{GenotypeSubset, Genotypes};
use interloci::work::{Outcome, Unit, run_unit};
use interloci::{Error, Result};
use js_sys::Uint8Array;
use wasm_bindgen::prelude::*;

/// Each worker is given the whole study once, if all the copies together take no more than this.
const MAX_BYTES_SHARED: usize = 256 << 20;

#[wasm_bindgen(typescript_custom_section)]
const POOL: &str = "export interface Calls {
    variants: Uint32Array;
    words: BigUint64Array;
    isWhole: boolean;
}
export interface Pool {
    readonly cores: number;
    hire(count: number): void;
    copy(variants: Uint32Array, words: BigUint64Array, isWhole: boolean): Calls;
    run(unit: Uint8Array, calls: Calls, maxWorkers: number): Promise<Uint8Array>;
}";

#[wasm_bindgen]
extern "C" {
    /// The npm package's pool, which hands a unit to a worker that has a [`Held`].
    #[wasm_bindgen(typescript_type = "Pool")]
    pub type Pool;

    #[wasm_bindgen(method, getter)]
    fn cores(this: &Pool) -> u32;

    #[wasm_bindgen(method)]
    fn hire(this: &Pool, count: u32);

    #[wasm_bindgen(method)]
    fn copy(this: &Pool, variants: &[u32], words: &[u64], is_whole: bool) -> JsValue;

    #[wasm_bindgen(method, catch)]
    async fn run(
        this: &Pool,
        unit: Vec<u8>,
        calls: &JsValue,
        max_workers: u32,
    ) -> Result<JsValue, JsValue>;
}

pub struct Workers {
    pool: Pool,
    count: u32,
    /// The last study that was shared whole, and the pool's copy of it.
    shared: RefCell<(Weak<Genotypes>, JsValue)>,
}

impl Workers {
    pub fn new(pool: Pool, count: Option<u32>) -> Self {
        Self { count: count.unwrap_or(pool.cores()), pool, shared: RefCell::default() }
    }

    /// Starts them now, so that they are ready when the study has been read.
    pub fn start(&self) {
        self.pool.hire(self.count.min(self.pool.cores()));
    }

    fn calls_for(&self, unit: &Unit, genotypes: &Arc<Genotypes>) -> JsValue {
        let copy = |variants: Vec<u32>, is_whole| {
            self.pool.copy(
                &variants,
                &GenotypeSubset::pack(&**genotypes, variants.iter().copied()),
                is_whole,
            )
        };
        if genotypes.bytes() > MAX_BYTES_SHARED / self.count as usize {
            return copy(unit.variants(), false);
        }
        let mut shared = self.shared.borrow_mut();
        if shared.0.as_ptr() != Arc::as_ptr(genotypes) {
            *shared =
                (Arc::downgrade(genotypes), copy((0..genotypes.variants() as u32).collect(), true));
        }
        shared.1.clone()
    }
}

impl Executor for Workers {
    /// One unit is packed while the others run.
    fn width(&self, _: &Unit) -> usize {
        self.count as usize + 1
    }

    async fn run(&self, unit: Unit, genotypes: &Arc<Genotypes>) -> Result<Outcome> {
        if unit.is_light() {
            return Ok(unit.run(&**genotypes));
        }
        let failed = |cause: String| Error::Device(format!("a worker failed: {cause}"));
        let calls = self.calls_for(&unit, genotypes);
        let answer = self.pool.run(unit.to_bytes(), &calls, self.count).await;
        let answer = answer
            .map_err(|cause| failed(cause.unchecked_into::<js_sys::Error>().message().into()))?;
        unit.read_outcome(&answer.unchecked_into::<Uint8Array>().to_vec())
    }

    fn device(&self) -> Device {
        Device::cpu(self.count as usize)
    }
}

/// The calls that a worker was last sent.
#[wasm_bindgen]
pub struct Held(GenotypeSubset);

#[wasm_bindgen]
impl Held {
    /// Takes the parts of a `Calls`.
    #[wasm_bindgen(constructor)]
    pub fn new(variants: Vec<u32>, words: Vec<u64>) -> Self {
        Self(GenotypeSubset::new(variants, words))
    }

    /// Runs a unit, and gives its outcome.
    pub fn run(&self, unit: &[u8]) -> Result<Vec<u8>, JsError> {
        Ok(run_unit(unit, &self.0)?)
    }
}
