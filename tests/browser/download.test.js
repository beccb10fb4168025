// The browser fetches only the parts of the engine that a task needs.

import assert from "node:assert/strict";
import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { after, test } from "node:test";
import {
  analyzeIn,
  assertLikeCommandLine,
  interloci,
  kilobytes,
  launch,
  repository,
  serve,
} from "./harness.js";
import { makeStudy } from "./study.js";

const MAX_KILOBYTES = 800;

const study = makeStudy({ snps: 400, samples: 900 });
const server = await serve();
const browser = await launch({ webgpu: false });
after(async () => {
  await browser.close();
  server.close();
  rmSync(study.folder, { recursive: true });
});

async function visit(address, { origin } = server) {
  server.requests.length = 0;
  const page = await browser.newPage();
  await page.goto(origin + address);
  return page;
}

function assertSmall(context, name) {
  const size = kilobytes(server.requests);
  context.diagnostic(`${name}: ${size} KB`);
  assert.ok(size > 300 && size <= MAX_KILOBYTES, `${name}: ${size} KB for ${server.requests}`);
}

test("every experiment of every lesson answers within the limit", async (context) => {
  const site = path.join(repository, "web-demo/pages");
  let experiments = 0;
  for (const name of readdirSync(site)) {
    const tags = readFileSync(path.join(site, name), "utf8").match(/<interloci-(?!analyser)/g);
    for (const at of tags?.keys() ?? []) {
      const page = await visit(`/site/${name}`);
      await page.getByRole("button", { name: "Run" }).nth(at).click();
      await page.getByText(/^Ran in/).waitFor();
      assertSmall(context, name);
      await page.close();
      experiments += 1;
    }
  }
  assert.ok(experiments >= 6);
});

test("so does a scan of a .bed", async (context) => {
  const options = "--model odds2 --snps 3000 --samples 700 --missing 0.03 --ancestries 2";
  interloci(study.folder, "simulate", ...options.split(" "), "--out", "mixed");
  const mixed = ["bed", "bim", "fam"].map((suffix) => path.join(study.folder, `mixed.${suffix}`));
  for (const files of [study.plink, mixed]) {
    for (const method of ["scan", "2lomb"]) {
      await analyzeIn(await visit("/"), files, { method });
      assertSmall(context, method);
    }
  }
});

test("a part that was not foreseen is fetched in the middle of a task", async () => {
  const result = await analyzeIn(await visit("/"), study.plink, { method: "scan", pcs: 2 });
  assert.ok(server.requests.includes("GET /package/dist/engine.rare.wasm"));
  assertLikeCommandLine(study, result, "scan", "study", "--pcs", "2");
});

test("a part that is absent, or of another version, stops the task with a message", async (context) => {
  const folder = mkdtempSync(path.join(tmpdir(), "interloci-"));
  cpSync(path.join(repository, "wasm/dist"), path.join(folder, "dist"), { recursive: true });
  const damaged = await serve({ package: folder });
  context.after(() => (damaged.close(), rmSync(folder, { recursive: true })));
  const scan = async () =>
    analyzeIn(await visit("/", damaged), study.plink, { method: "scan", pcs: 2 });

  const file = path.join(folder, "dist/engine.rare.wasm");
  const bytes = readFileSync(file);
  const { module: build } = WebAssembly.Module.imports(new WebAssembly.Module(bytes)).find(
    ({ name }) => name === "heap",
  );
  writeFileSync(
    file,
    bytes.toString("latin1").replaceAll(build, "x".repeat(build.length)),
    "latin1",
  );
  await assert.rejects(scan, /files are of different versions/);
  rmSync(file);
  await assert.rejects(scan, /could not be loaded from .*engine\.rare\.wasm/);
});

test("offline, a lesson gets the parts that it did not foresee from the site's own store", async () => {
  const own = await serve();
  const page = await visit("/site/", own);
  await page.evaluate(() => navigator.serviceWorker.ready);
  own.close();
  await page.goto(`${own.origin}/site/trees.html`);
  const summary = await page.evaluate(async () => {
    const { analyze } = await import("/site/index.js");
    return (await analyze({ method: "demo", snps: 200, familySize: 4 })).summary;
  });
  assert.match(summary, /independent cause/);
});
