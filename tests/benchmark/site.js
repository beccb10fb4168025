// node tests/benchmark/site.js [SNPSxSAMPLES…]
// Times the built site in Chromium on the CPU, beside PLINK 1.9 on the same cores. It is no test.

import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { availableParallelism, tmpdir } from "node:os";
import path from "node:path";
import { interloci, launch, repository, serve } from "../browser/harness.js";

/** PLINK would take a quarter of an hour for 100,000 SNPs. */
const MOST_SNPS_FOR_PLINK = 30_000;
const sizes =
  process.argv.length > 2 ? process.argv.slice(2) : ["10000x5000", "20000x1600", "20000x5000"];
const folder = mkdtempSync(path.join(tmpdir(), "interloci-"));
const server = await serve();
const browser = await launch({ webgpu: false });

async function seconds(work) {
  const start = performance.now();
  await work();
  return (performance.now() - start) / 1000;
}

/** Opens a page with a cold engine, and gives the seconds of `act` and the longest task meanwhile. */
async function measure(address, prepare, act) {
  const page = await browser.newPage();
  page.setDefaultTimeout(0);
  await page.goto(`${server.origin}/site/${address}`);
  await page.evaluate(() => {
    globalThis.longest = 0;
    const note = (list) =>
      (globalThis.longest = Math.max(
        globalThis.longest,
        ...list.getEntries().map(({ duration }) => duration),
      ));
    new PerformanceObserver(note).observe({ type: "longtask" });
  });
  await prepare(page);
  const taken = await seconds(() => act(page));
  await page.waitForTimeout(500);
  const longest = await page.evaluate(() => globalThis.longest);
  await page.close();
  return [taken, `${taken.toFixed(2)} s, longest task ${longest || "under 50"} ms`];
}

/** Playwright's own waiting looks too seldom to time anything. */
function run(within) {
  return within.locator("button.primary").evaluate(async (button) => {
    button.click();
    while (!button.closest(".frame").querySelector(".outcome"))
      await new Promise((resolve) => setTimeout(resolve, 20));
  });
}

function scan(settings = async () => {}) {
  const prepare = async (page) => {
    await page.setInputFiles(
      "input[type=file]",
      ["bed", "bim", "fam"].map((suffix) => `${folder}/study.${suffix}`),
    );
    await page.getByText("variants in study.bed").waitFor();
    await page.getByLabel("Method", { exact: true }).selectOption("scan");
    await settings(page);
  };
  return measure("", prepare, run);
}

const site = path.join(repository, "web-demo/dist");
for (const name of readdirSync(site).filter((name) => name.endsWith(".html"))) {
  for (const [at] of [
    ...readFileSync(`${site}/${name}`, "utf8").matchAll(/<interloci-[^a]/g),
  ].entries()) {
    console.log(
      `${name}: ${
        (
          await measure(
            name,
            () => {},
            (page) => run(page.locator(".frame").nth(at)),
          )
        )[1]
      }`,
    );
  }
}

interloci(folder, ..."simulate --model null --snps 1000 --out study".split(" "));
const listAll = async (page) => {
  await page.getByText("More options").click();
  await page.getByLabel("--report-p").fill("1");
};
console.log(`100,000 pairs listed: ${(await scan(listAll))[1]}`);

for (const size of sizes) {
  const [snps, samples] = size.split("x");
  interloci(
    folder,
    ...`simulate --model null --snps ${snps} --samples ${samples} --out study`.split(" "),
  );
  const [taken, text] = await scan();
  const flags = `--bfile study --allow-no-sex --fast-epistasis boost --threads ${availableParallelism()} --memory 2000`;
  const plink =
    snps <= MOST_SNPS_FOR_PLINK &&
    (await seconds(() =>
      execFileSync("plink1.9", flags.split(" "), { cwd: folder, stdio: "ignore" }),
    ));
  console.log(
    `scan ${size}: ${text}${plink ? `; PLINK ${plink.toFixed(1)} s, ${(plink / taken).toFixed(1)} times as long` : ""}`,
  );
}

await browser.close();
server.close();
rmSync(folder, { recursive: true });
