// Putting the parts of the engine together, around the memory and the table of its base.

import { initSync } from "../../generated/engine.js";
import type { Engine, Part } from "../parts.js";
import type { Surroundings } from "../protocol.js";

/** Starts the base if it has not started, and gives its memory. Each other part is linked at the first call into it. */
export function link(engine: Engine, fetchPart: Surroundings["fetchPart"]): WebAssembly.Memory {
  const moduleOf = (part: Part) => {
    const source = engine[part];
    if (typeof source !== "string") return source;
    try {
      return new WebAssembly.Module(fetchPart(source));
    } catch (cause) {
      throw new Error(`the engine could not be loaded from ${source}`, { cause });
    }
  };
  const base = initSync({ module: moduleOf("base") });
  const table = Reflect.get(base, "table0") as WebAssembly.Table;
  const slots = new Proxy({}, { get: (_, slot) => table.get(Number(slot)) as unknown });
  const [directory] = WebAssembly.Module.customSections(moduleOf("base"), "parts");
  const [build = "", names = "", owners = ""] = new TextDecoder().decode(directory).split("\n");
  const linkPart = (slot: number) => {
    const part = names.split(" ")[parseInt(owners.charAt(slot), 36)] as Part;
    const module = moduleOf(part);
    if (!WebAssembly.Module.imports(module).some((wanted) => wanted.module === build)) {
      throw new Error("the engine's files are of different versions. Reload the page.");
    }
    new WebAssembly.Instance(module, { [build]: { ...base }, slots });
  };
  Object.assign(globalThis, { linkPart });
  return base.memory;
}
