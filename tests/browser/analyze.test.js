// The npm package in Chromium, with WebGPU and without.

import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { after, before, describe, test } from "node:test";
import { analyzeIn, assertLikeCommandLine, interloci, launch, serve } from "./harness.js";
import { makeStudy, recount } from "./study.js";

const study = makeStudy({ snps: 150, samples: 1003 });
const biobank = makeStudy({ snps: 9, samples: 280_001 });
const server = await serve();
after(() => {
  server.close();
  for (const { folder } of [study, biobank]) rmSync(folder, { recursive: true });
});

for (const webgpu of [true, false]) {
  describe(webgpu ? "with WebGPU" : "without WebGPU", () => {
    const backend = webgpu ? "gpu" : "auto";
    let browser, page;
    before(async () => {
      browser = await launch({ webgpu });
      page = await browser.newPage();
      await page.goto(server.origin);
    });
    after(() => browser.close());

    async function analyze(paths, options) {
      const result = await analyzeIn(page, paths, { backend, ...options });
      const { device } = result.report;
      assert.equal(device.gpuFault, null);
      assert.equal(device.backend, webgpu ? "gpu" : "cpu");
      assert.match(device.name, webgpu ? /WebGPU/ : /wasm SIMD/);
      return result;
    }

    test("every pair has the table of a naive count", async () => {
      for (const source of [study, biobank]) {
        const { report } = await analyze(source.plink, {
          method: "scan",
          test: "association",
          reportP: 1,
        });
        const snps = source.calls.length;
        assert.equal(
          new Set(report.pairs.map((pair) => `${pair.snp1} ${pair.snp2}`)).size,
          (snps * (snps - 1)) / 2,
        );
        for (const pair of report.pairs) {
          const { controls, cases, pearson } = recount(source, pair);
          const samples = cases.map((row, at) =>
            row.map((count, column) => count + controls[at][column]),
          );
          assert.deepEqual([pair.samples, pair.cases], [samples, cases]);
          assert.ok(Math.abs(pair.pearson - pearson) < 1e-6);
        }
      }
    });

    test("a screened scan gives the command line's bytes", async () => {
      const result = await analyze(study.plink, {
        method: "scan",
        test: "association",
        reportP: 0.01,
      });
      assertLikeCommandLine(
        study,
        result,
        "scan",
        "study",
        "--test",
        "association",
        "--report-p",
        "0.01",
      );
    });

    test("2lomb with a trait file gives the command line's bytes", async () => {
      const options = { method: "2lomb", pheno: "traits.csv", phenoName: "same", seed: 5 };
      const result = await analyze(study.paths, options);
      assert.deepEqual(result.report.groups[0].snps, ["rs0", "rs1"]);
      assert.ok(
        result.progress.some(({ stage, fraction }) => stage === "Scanning pairs" && fraction > 0),
      );
      assertLikeCommandLine(
        study,
        result,
        "2lomb",
        "study",
        "--pheno",
        "traits.csv",
        "--pheno-name",
        "same",
        "--seed",
        "5",
      );
    });

    test("every test, trait and correction gives the command line's bytes", async () => {
      const all = "association,interaction,compositional,regression";
      const measured = {
        pheno: "measures.csv",
        phenoName: "level",
        test: "association,interaction,regression",
      };
      const covariates = { covar: "measures.csv", covarName: "site,age" };
      for (const options of [
        { test: all },
        { test: all, rules: "published", reportP: 0.01 },
        { test: all, ...covariates, top: 20 },
        { test: "interaction", correction: "fdr" },
        { test: "association", correction: "permutation", permutations: 33 },
        measured,
        { ...measured, ...covariates, transform: "none", top: 20 },
        { set1: "set.txt", minDistance: 5 },
      ]) {
        const flags = Object.entries(options).flatMap(([name, value]) => [
          `--${name.replace(/[A-Z]/, (letter) => `-${letter.toLowerCase()}`)}`,
          String(value),
        ]);
        assertLikeCommandLine(
          study,
          await analyze(study.paths, { method: "scan", ...options }),
          "scan",
          "study",
          ...flags,
        );
      }
    });

    test("the null model of families gives the command line's bytes", async () => {
      const families = "--family-size 6 --family-effect 0.3 --background 0.3 --snps 300";
      // The kinship matrix is made whole for the first, and not for the second.
      for (const cohort of ["--samples 900 --model M27", "--samples 5400 --model noise"]) {
        interloci(study.folder, ...`simulate ${families} ${cohort} --out sibs`.split(" "));
        const paths = ["bed", "bim", "fam"].map((suffix) => `${study.folder}/sibs.${suffix}`);
        const result = await analyze(paths, { method: "scan" });
        assert.notEqual(result.report.study.adjustment.polygenic, null);
        assert.ok(result.progress.some(({ stage }) => stage === "Fitting the null model"));
        assertLikeCommandLine(study, result, "scan", "sibs");
      }
    });

    test("one pair gives the command line's bytes", async () => {
      const result = await analyze(study.plink, { method: "pair", snp1: "rs1", snp2: "rs0" });
      assert.equal(result.report.patterns[0].class, "M170");
      assertLikeCommandLine(study, result, "pair", "study", "rs1", "rs0");
    });

    test("the demo gives the command line's bytes", async () => {
      const result = await analyze([], { method: "demo", snps: 600 });
      assert.deepEqual(Object.keys(result.texts), [
        "pairs.tsv",
        "single.tsv",
        "truth.tsv",
        "json",
        "html",
      ]);
      assertLikeCommandLine(study, result, "demo", "--snps", "600");
    });

    if (webgpu) {
      test("auto leaves a software adapter alone", async (context) => {
        const isSoftware = await page.evaluate(
          async () => (await navigator.gpu.requestAdapter()).info.isFallbackAdapter,
        );
        if (!isSoftware) return context.skip("this machine has a GPU");
        // Large enough for a hardware GPU to be tried.
        const options = {
          method: "demo",
          model: ["null"],
          snps: 10_000,
          samples: 8200,
          threads: 1,
        };
        assert.equal((await analyzeIn(page, [], options)).report.device.backend, "cpu");
      });
      return;
    }

    test("the work is shared among as many workers as were asked for", async () => {
      const fresh = await browser.newPage();
      await fresh.goto(server.origin);
      await analyzeIn(fresh, [], { method: "demo", snps: 2000, threads: 3 });
      assert.equal(fresh.workers().length, 1 + 3);
      await fresh.close();
    });

    test("a study too large to read or to share at once gives the command line's bytes", async () => {
      interloci(study.folder, ..."simulate --snps 1400 --samples 50000 --out large".split(" "));
      const paths = ["bed", "bim", "fam"].map((suffix) => `${study.folder}/large.${suffix}`);
      const whole = await analyze(paths, { method: "scan", threads: 16 });
      assertLikeCommandLine(study, whole, "scan", "large");
      const region = ["1:1-3000", "1:1350000-1400000"];
      const part = await analyze(paths, { method: "scan", region });
      assertLikeCommandLine(
        study,
        part,
        "scan",
        "large",
        ...region.map((one) => `--region=${one}`),
      );
    });

    test("a study that is too large is sent to the command line", async () => {
      const options = { method: "demo", snps: 1_000_000, samples: 8000 };
      await assert.rejects(analyzeIn(page, [], options), /command line/);
    });

    test("a signal stops an analysis under way", async () => {
      const outcome = await page.evaluate(async () => {
        const { analyze } = await import("/package/dist/index.js");
        const stop = new AbortController();
        const onProgress = ({ stage }) => stage === "Scanning pairs" && stop.abort();
        const analysis = analyze(
          { method: "demo", snps: 30_000 },
          { onProgress, signal: stop.signal },
        );
        return analysis.then(
          () => "finished",
          (error) => error.name,
        );
      });
      assert.equal(outcome, "AbortError");
    });

    test("mistakes are named", async () => {
      const mistakes = [
        [study.plink.slice(0, 2), {}, /cannot read study\.fam/],
        [[study.plink[0], ...biobank.plink.slice(1)], {}, /study\.bed: the file has/],
        [study.plink, { alpha: 2 }, /alpha must lie/],
        [study.plink, { alhpa: 0.1 }, /no option "alhpa"/],
        [study.plink, { method: "other" }, /unknown variant `other`/],
        [study.plink, { backend: "gpu" }, /none was found/],
      ];
      for (const [paths, options, message] of mistakes) {
        await assert.rejects(analyzeIn(page, paths, { method: "2lomb", ...options }), message);
      }
    });
  });
}
