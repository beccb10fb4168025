// Every method through the site's form, in three browsers. The command that the page shows is run in
// a shell, and must write the files that the page offers.

import assert from "node:assert/strict";
import { copyFileSync, readFileSync, rmSync } from "node:fs";
import path from "node:path";
import { after, before, describe, test } from "node:test";
import { Analyser, openBrowser } from "./analyser.js";
import { chromiumOptions, firefoxOptions, interloci, paste, serve } from "./harness.js";
import { makeStudy } from "./study.js";

const study = makeStudy({ snps: 60, samples: 603 });
const AWKWARD = "it's a $(set) é.txt";
copyFileSync(path.join(study.folder, "set.txt"), path.join(study.folder, AWKWARD));
interloci(
  study.folder,
  "logic",
  "study",
  "--permutations",
  "0",
  "--steps",
  "2000",
  "--out",
  "first",
);
const server = await serve();
after(() => {
  server.close();
  rmSync(study.folder, { recursive: true });
});

const FEW = { "--permutations": "19" };
/** A method, the files beside the study, and what is typed, chosen or ticked, by label. */
const RUNS = [
  ["2lomb", ["traits.csv"], { Trait: "same", "--seed": "5" }],
  ["scan", ["measures.csv"], { Trait: "level", "age (measures.csv)": true, regression: true }],
  ["scan", [AWKWARD], { "--set1": AWKWARD, "--maf": " .10" }],
  ["pair", [], { "First SNP": "rs1", "Second SNP": "rs0" }],
  ["mdr", [], { ...FEW, "--max-order": "2" }],
  ["forest", [], { ...FEW, "--trees": "40" }],
  ["cart", [], {}],
  ["c50", [], { "--rule-set": true }],
  ["logic", [], { ...FEW, "--steps": "2000" }],
  ["apply", ["first.json"], { "--fit": "first.json" }],
  ["qc", [], { "--indep-pairwise": "50 5 0.01", "--pcs": "2" }],
  ["ld", [], { "--ld-window-r2": "0" }],
  ["simulate", [], { "--model": "pure2 + odds1", "--snps": "50" }],
  ["power", [], { "--replicates": "3" }],
];

const BROWSERS = [
  ["Chromium with WebGPU", chromiumOptions({ webgpu: true }), "gpu"],
  ["Chromium without WebGPU", chromiumOptions({ webgpu: false }), "cpu"],
  ["Firefox", firefoxOptions, "cpu"],
];
for (const [name, options, backend] of BROWSERS) {
  describe(
    name,
    { skip: name === "Firefox" && process.env.INTERLOCI_SKIP?.includes("firefox") },
    () => {
      let browser, page;
      before(async () => ({ browser, page } = await openBrowser(options)));
      after(() => browser.close());

      for (const [method, others, settings] of RUNS) {
        test(`${method} ${others}`, async () => {
          const analyser = await Analyser.open(page, `${server.origin}/site/`);
          await analyser.add([
            ...study.plink,
            ...others.map((file) => path.join(study.folder, file)),
          ]);
          const device = backend === "gpu" && { "--backend": "gpu" };
          await analyser.set({ Method: method, ...settings, ...device });
          const { error, command, files } = await analyser.run();
          assert.equal(error, "");

          const printed = paste(study.folder, command.replace(" --backend gpu", ""));
          assert.equal(/Wrote (.*)\.\n$/.exec(printed)[1], files.map(([file]) => file).join(", "));
          for (const [file, text] of files) {
            const native = readFileSync(path.join(study.folder, file), "utf8");
            if (file !== "interloci.json") {
              assert.ok(text === native, `${file} differs`);
              continue;
            }
            const report = JSON.parse(text);
            assert.deepEqual({ ...JSON.parse(native), device: report.device }, report);
            assert.deepEqual([report.device.backend, report.device.gpuFault], [backend, null]);
            assert.match(report.device.name, backend === "gpu" ? /WebGPU/ : /wasm SIMD/);
          }
        });
      }
    },
  );
}
