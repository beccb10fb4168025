// Putting the parts of the engine together, around the memory and the table of its base.

import { initSync } from "../../generated/engine.js";
import type { Modules } from "../parts.js";

const linked = new Set(["base"]);

/** Adds the parts that this worker lacks, and gives its memory. */
export function link(modules: Modules): WebAssembly.Memory {
  const base = initSync({ module: modules.base as WebAssembly.Module });
  const table = Reflect.get(base, "table0") as WebAssembly.Table;
  const slots = new Proxy({}, { get: (_, slot) => table.get(Number(slot)) as unknown });
  for (const [name, module] of Object.entries<WebAssembly.Module | undefined>(modules)) {
    if (!module || linked.has(name)) continue;
    new WebAssembly.Instance(module, { base: { ...base }, slots });
    linked.add(name);
  }
  return base.memory;
}
