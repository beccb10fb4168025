// The custom elements. Loading this defines them.

import { Analyser } from "./elements/analyser.js";
import { Experiment } from "./elements/experiment.js";
import { Lab } from "./elements/lab.js";
import { PairTable } from "./elements/pair-table.js";
import { Patterns } from "./elements/patterns.js";

export * from "./index.js";
export { isSetting } from "./elements/catalogue.js";

const elements = {
  "interloci-pair-table": PairTable,
  "interloci-analyser": Analyser,
  "interloci-experiment": Experiment,
  "interloci-lab": Lab,
  "interloci-patterns": Patterns,
};
for (const [name, element] of Object.entries(elements)) {
  // A page that is pasted together from snippets may load the script more than once.
  if (!customElements.get(name)) customElements.define(name, element);
}
