// Formats and quality control in the browser, beside the command line.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import path from "node:path";
import { after, test } from "node:test";
import { analyzeIn, assertLikeCommandLine, launch, serve } from "./harness.js";
import { makeStudy } from "./study.js";

const study = makeStudy({ snps: 400, samples: 303 });
const large = makeStudy({ snps: 100, samples: 5050 });
const server = await serve();
const browser = await launch({ webgpu: false });
const page = await browser.newPage();
await page.goto(server.origin);
after(async () => {
  await browser.close();
  server.close();
  for (const { folder } of [study, large]) rmSync(folder, { recursive: true });
});

const skip = process.env.INTERLOCI_SKIP?.includes("plink");
test("every format gives the command line's bytes", { skip }, async () => {
  const formats = [
    ["plink2 --make-pgen vzs", "x.pgen", "x.pvar.zst", "x.psam"],
    ["plink2 --export vcf bgz", "x.vcf.gz"],
    ["plink2 --export bcf", "x.bcf"],
    ["plink2 --export A", "x.raw"],
    ["plink2 --export A-transpose", "x.traw"],
    ["plink1.9 --recode", "x.ped", "x.map"],
    ["plink1.9 --recode transpose", "x.tped", "x.tfam"],
  ];
  for (const [command, ...names] of formats) {
    const [program, ...flags] = `${command} --bfile study --out x --memory 1000`.split(" ");
    execFileSync(program, flags, { cwd: study.folder, stdio: "ignore" });
    const paths = names.map((name) => path.join(study.folder, name));
    const result = await analyzeIn(page, paths, { method: "qc", maf: 0.2 });
    assert.equal(result.report.input.variants, 400);
    assertLikeCommandLine(study, result, "qc", names[0], "--maf", "0.2");
  }
});

test("filters, components and linkage give the command line's bytes", async () => {
  const filters = { geno: 0.05, hwe: 1e-3, indepPairwise: [50, 5, 0.02], relCutoff: 0.3, pcs: 3 };
  const flags = "--geno 0.05 --hwe 1e-3 --indep-pairwise 50 5 0.02 --rel-cutoff 0.3 --pcs 3";
  const runs = [
    [study, { method: "scan", ...filters }, `scan study.bed ${flags}`],
    [study, { method: "ld", ldWindowR2: 0 }, "ld study.bed --ld-window-r2 0"],
    [large, { method: "qc", pcs: 2 }, "qc study.bed --pcs 2"],
  ];
  for (const [source, options, command] of runs) {
    const result = await analyzeIn(page, source.plink, options);
    assertLikeCommandLine(source, result, ...command.split(" "));
  }
});

test("every model gives the command line's bytes", async () => {
  const runs = [
    [{ method: "cart" }, ""],
    [{ method: "c50", ruleSet: true, trials: 3 }, " --rule-set --trials 3"],
    [{ method: "logic", trees: 2, steps: 2000 }, " --trees 2 --steps 2000"],
    [{ method: "forest", trees: 60 }, " --trees 60"],
    [{ method: "mdr", maxOrder: 2 }, " --max-order 2"],
  ];
  for (const [options, flags] of runs) {
    const result = await analyzeIn(page, study.plink, { ...options, permutations: 19 });
    const command = `${options.method} study.bed --permutations 19${flags}`;
    assertLikeCommandLine(study, result, ...command.split(" "));
  }
});

test("a seed gives the command line's study and power", async () => {
  const runs = [
    [
      [],
      { method: "simulate", model: ["odds1", "random3"], snps: 300, missing: 0.01 },
      "simulate --model odds1 --model random3 --snps 300 --missing 0.01",
    ],
    [
      [],
      {
        method: "simulate",
        model: "polygenic+2snp-weak",
        snps: 1500,
        generations: 100,
        format: "vcf",
      },
      "simulate --model polygenic --model 2snp-weak --snps 1500 --generations 100 --format vcf",
    ],
    [study.plink, { method: "simulate", model: "pure2" }, "simulate study.bed --model pure2"],
    [
      study.plink,
      { method: "power", model: "odds1", methods: "2lomb,single", replicates: 5 },
      "power study.bed --model odds1 --methods 2lomb,single --replicates 5",
    ],
    [
      [],
      { method: "power", scenarios: "2lomb-table2", replicates: 1 },
      "power 2lomb-table2 --replicates 1",
    ],
  ];
  for (const [paths, options, command] of runs) {
    assertLikeCommandLine(study, await analyzeIn(page, paths, options), ...command.split(" "));
  }
});
