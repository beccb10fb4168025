// The parts of the engine, which bindgen/src/parts.rs cuts, and which of them a task needs.
// A task that turns out to need another is started again with all of them.

import type { AnalysisOptions, Method } from "./types.js";

/** Bundlers find a file only by an address that is written out whole. */
export const ADDRESSES = {
  base: new URL("./engine.base.wasm", import.meta.url),
  kernel: new URL("./engine.kernel.wasm", import.meta.url),
  learners: new URL("./engine.learners.wasm", import.meta.url),
  analysis: new URL("./engine.analysis.wasm", import.meta.url),
  files: new URL("./engine.files.wasm", import.meta.url),
  pairs: new URL("./engine.pairs.wasm", import.meta.url),
  models: new URL("./engine.models.wasm", import.meta.url),
  simulation: new URL("./engine.simulation.wasm", import.meta.url),
  formats: new URL("./engine.formats.wasm", import.meta.url),
  gpu: new URL("./engine.gpu.wasm", import.meta.url),
  extras: new URL("./engine.extras.wasm", import.meta.url),
};

export type Part = keyof typeof ADDRESSES;
export type Modules = Partial<Record<Part, WebAssembly.Module>>;

export const ALL = Object.keys(ADDRESSES) as Part[];
/** What every task needs. */
export const COMMON: Part[] = ["base", "analysis", "files"];
export const PAIRS: Part[] = [...COMMON, "kernel", "pairs"];
/** A GPU is tried on a simulated study before it is trusted. */
export const GPU: Part[] = ["gpu", "simulation"];
const MODELS: Part[] = [...COMMON, "learners", "models"];

const OF_METHOD: Record<Method, Part[]> = {
  scan: PAIRS,
  "2lomb": PAIRS,
  pair: PAIRS,
  demo: [...PAIRS, "simulation"],
  simulate: [...COMMON, "simulation"],
  cart: MODELS,
  c50: MODELS,
  logic: MODELS,
  forest: MODELS,
  mdr: MODELS,
  apply: [...MODELS, "extras"],
  qc: [...COMMON, "extras"],
  ld: [...COMMON, "extras"],
  power: ALL,
};

export function partsFor(options: AnalysisOptions, study: string[]): Part[] {
  const { method, backend, pcs, relCutoff, indepPairwise, genes } = options;
  return [
    ...(Object.hasOwn(OF_METHOD, method) ? OF_METHOD[method] : COMMON),
    ...(backend === "gpu" ? GPU : []),
    ...(study.every((name) => /\.(bed|bim|fam)$/.test(name)) ? [] : (["formats"] as const)),
    ...((pcs ?? relCutoff ?? indepPairwise ?? genes) === undefined ? [] : (["extras"] as const)),
  ];
}

/** What the workers of a pool get. Only a power study, which has every part, runs analyses on them. */
export function forWorkers(modules: Modules): Modules {
  const { base, kernel, learners } = modules;
  return ALL.every((part) => part in modules) ? modules : { base, kernel, learners };
}
