// Runs the tasks that most visitors start with, on an engine whose functions each report that they
// ran. For each such function it prints the part of the engine that the function belongs in.

import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

const folder = pathToFileURL(`${process.argv[2]}/`);
const module = new WebAssembly.Module(readFileSync(new URL("traced.wasm", folder)));

/** A bit for each kind of task, and one for the units of work of a scan or of a cohort's null model. */
const [SCANS, COHORTS, UNITS, SIMULATION, DEMO, TREES, POWER, LOMB] = [1, 2, 4, 8, 16, 32, 64, 128];
const users = new Uint8Array(1 << 20);
let user = SCANS;
globalThis.linkPart = (index) => (users[index] |= user);

/** The part for a function, by the kinds of task that ran it. */
function partOf(kinds) {
  const isShared = kinds & (SIMULATION | TREES);
  if (kinds & UNITS) return isShared ? "base" : "kernel";
  const isOfPairs = kinds & (SCANS | LOMB | COHORTS);
  if (isOfPairs && isShared) return "analysis";
  if (kinds & SCANS || (isOfPairs && kinds & POWER)) return "pairs";
  if (kinds & LOMB || (isOfPairs && kinds & DEMO)) return "2lomb";
  if (kinds & COHORTS) return "cohorts";
  if (kinds & (SIMULATION | DEMO) || (kinds & TREES && kinds & POWER)) return "simulation";
  return kinds & TREES ? "trees" : "power";
}

let started = 0;
/** A worker starts afresh, so what runs only once must run for each kind of task. */
async function start() {
  const engine = await import(new URL(`engine.js?${started++}`, folder));
  engine.initSync({ module });
  return engine;
}

const files = new Map();
const store = {
  size: (name) => files.get(name)?.length,
  read: (name, start, end) => files.get(name).subarray(start, end),
  write(suffix, bytes) {
    const name = `made.${suffix}`;
    files.set(name, Buffer.concat([files.get(name) ?? new Uint8Array(), bytes]));
  },
};

async function analyze(kind, options, study = []) {
  user = kind;
  const [coordinator, worker] = [await start(), await start()];
  const pool = {
    cores: 4,
    hire() {},
    copy: (variants, words) => ({ variants: variants.slice(), words: words.slice() }),
    async run(unit, { variants, words }) {
      user = kind & (SCANS | LOMB | COHORTS) ? UNITS : kind;
      const held = new worker.Held(variants, words);
      const outcome = held.run(unit);
      held.free();
      user = kind;
      return outcome;
    },
  };
  const json = JSON.stringify({ seed: 1, ...options });
  if (kind === COHORTS) coordinator.inspect('{"method":"qc"}', "{}", study, store);
  await coordinator.analyze(json, study, store, pool, () => {});
}

async function simulate(kind, options) {
  files.clear();
  // A cohort comes from a file, and only the lesson on trees simulates a measurement.
  await analyze({ [COHORTS]: 0, [TREES]: TREES }[kind] ?? SIMULATION, {
    method: "simulate",
    ...options,
  });
  return ["made.bed", "made.bim", "made.fam"];
}

async function scans(kind, study, ...tasks) {
  const bed = await simulate(kind, study);
  for (const task of tasks) await analyze(kind, { method: "scan", ...task }, bed);
}

// The lessons of web-demo/pages, with their options in the forms that the elements send.
const [alone, lomb] = [{ test: "association" }, { method: "2lomb" }];
for (const snps of [20, 200, 1000]) {
  await scans(SCANS, { model: ["null"], snps, samples: 1600 }, alone);
}
for (const model of [["pattern:27"], ["pattern:78"]]) {
  const test = "association,interaction,compositional";
  await scans(SCANS, { model, snps: 200, samples: 1600 }, { test });
}
for (const ratio of ["1:1", "1:3"]) {
  const study = { model: ["pure2", "pure2"], ratio, snps: 1000, samples: 1200 };
  await scans(LOMB, study, { ...lomb, rounds: 1 }, { ...lomb, rounds: 3 });
}
for (const risks of ["0,0,0.0199,0,0.00995,0,0.0199,0,0", "0.1,0.1,0.1,0.1,0.2,0.3,0.1,0.3,0.5"]) {
  const study = { model: [`table:${risks}`], causalMaf: "0.5", snps: 500, samples: 1600 };
  await analyze(DEMO, { method: "demo", ...study, marginalP: 0, rounds: 1 });
}
for (const model of [["2snp-strong"], ["polygenic", "2snp-weak"], ["polygenic"]]) {
  await scans(TREES, { model, snps: 500, samples: 5000 }, { method: "cart", permutations: 19 });
}
const methods = "compositional:rules=published,compositional";
const noise = { model: ["null"], snps: 100, samples: 400 };
await analyze(POWER, { method: "power", ...noise, methods, replicates: 100 });

// Studies with LD, missing calls, relatives, and a file of traits and covariates.
const related = { snps: 2500, samples: 300, familySize: 4, background: 0.5, missing: 0.02 };
await scans(COHORTS, { model: "odds1", generations: 50, snps: 2000, missing: 0.01 }, {}, lomb);
await scans(COHORTS, { ...related, model: "2snp-strong" }, { maf: 0.05 });
await scans(COHORTS, { ...related, model: "pure2" }, {}, lomb);
const bed = await simulate(COHORTS, { model: "2snp-strong", snps: 100, samples: 500 });
const ids = String(files.get("made.fam")).match(/^\S+\s\S+/gm);
const rows = ids.map((id, at) => `${id} ${(at * at) % 97} ${at % 41}\n`.replace("\t", " "));
const traits = { pheno: "traits.txt", phenoName: "height", covar: "traits.txt", covarName: "age" };
for (const header of ["FID IID", "family animal"]) {
  files.set("traits.txt", Buffer.from([`${header} height age\n`, ...rows].join("")));
  await analyze(COHORTS, { method: "scan", ...traits }, bed);
}

users.forEach((kinds, index) => kinds && console.log(`${index} ${partOf(kinds)}`));
