// The parts of the engine, which wasm/bindgen cuts, and those that a task is sure to need.
// A worker fetches any other itself, at the first call into it.

import type { Method } from "./types.js";

/** Bundlers find a file only by an address that is written out whole. */
export const ADDRESSES = {
  base: new URL("./engine.base.wasm", import.meta.url),
  analysis: new URL("./engine.analysis.wasm", import.meta.url),
  kernel: new URL("./engine.kernel.wasm", import.meta.url),
  pairs: new URL("./engine.pairs.wasm", import.meta.url),
  "2lomb": new URL("./engine.2lomb.wasm", import.meta.url),
  cohorts: new URL("./engine.cohorts.wasm", import.meta.url),
  simulation: new URL("./engine.simulation.wasm", import.meta.url),
  trees: new URL("./engine.trees.wasm", import.meta.url),
  power: new URL("./engine.power.wasm", import.meta.url),
  rare: new URL("./engine.rare.wasm", import.meta.url),
  formats: new URL("./engine.formats.wasm", import.meta.url),
  models: new URL("./engine.models.wasm", import.meta.url),
  gpu: new URL("./engine.gpu.wasm", import.meta.url),
};

export type Part = keyof typeof ADDRESSES;
/** Each part, or its address if it has not been fetched. */
export type Engine = Record<Part, WebAssembly.Module | string>;

export const ALL = Object.keys(ADDRESSES) as Part[];
export const COMMON: Part[] = ["base", "analysis"];
export const PAIRS: Part[] = [...COMMON, "kernel", "pairs"];
/** What a scan of a real study needs. */
export const COHORTS: Part[] = [...PAIRS, "2lomb", "cohorts"];
const MODELS: Part[] = [...COMMON, "cohorts", "trees", "models", "rare"];

const OF_METHOD: Record<Method, Part[]> = {
  scan: PAIRS,
  "2lomb": [...PAIRS, "2lomb"],
  pair: PAIRS,
  demo: [...PAIRS, "2lomb", "simulation"],
  power: [...PAIRS, "simulation", "power"],
  simulate: [...COMMON, "simulation"],
  cart: [...COMMON, "trees"],
  c50: MODELS,
  logic: MODELS,
  forest: MODELS,
  mdr: MODELS,
  apply: MODELS,
  qc: COHORTS,
  ld: COMMON,
};

export function partsFor(method: Method): Part[] {
  return Object.hasOwn(OF_METHOD, method) ? OF_METHOD[method] : COMMON;
}
