// The built site, under a sub-path, as a visitor uses it.

import assert from "node:assert/strict";
import { readFileSync, rmSync } from "node:fs";
import { after, test } from "node:test";
import { launch, serve } from "./harness.js";
import { makeStudy } from "./study.js";

const study = makeStudy({ snps: 40, samples: 800, name: (snp) => `<b>rs${snp}</b>` });
const server = await serve();
const browser = await launch({ webgpu: false });
after(async () => {
  await browser.close();
  server.close();
  rmSync(study.folder, { recursive: true });
});

async function visit() {
  const page = await browser.newPage();
  await page.goto(`${server.origin}/site/`);
  return page;
}

test("Run analyses the chosen files, shows names as text, and sends nothing", async () => {
  const page = await visit();
  await page.setInputFiles("input[type=file]", study.paths.slice(0, 4));
  await page.getByLabel("Column of the trait").fill("same");
  await page.getByRole("button", { name: "Run" }).click();
  await page.getByText("Found 1 independent cause").waitFor();
  const cells = await page.locator("tbody tr").first().locator("td").allTextContents();
  assert.deepEqual([cells[0], cells[1], cells[5]], ["<b>rs0</b>", "<b>rs1</b>", "interaction"]);

  const download = page.waitForEvent("download");
  await page.getByRole("link", { name: "interloci.pairs.tsv" }).click();
  assert.match(readFileSync(await (await download).path(), "utf8"), /^snp1\t.*\n<b>rs0<\/b>\t/);
  for (const request of server.requests) assert.match(request, /^GET \/site\/(assets\/[\w.-]+)?$/);
});

test("a scan of a quantitative trait takes covariates from the trait file", async () => {
  const page = await visit();
  await page.setInputFiles("input[type=file]", [...study.plink, study.paths[4]]);
  await page.getByLabel("Method").selectOption("interaction");
  await page.getByLabel("Column of the trait").fill("level");
  await page.getByLabel("Covariates").fill("site, age");
  await page.getByRole("button", { name: "Run" }).click();
  await page.getByText(/1 pair shows an interaction.*Covariates: site and age/s).waitFor();
});

test("a mistake is shown, and the page goes on working", async () => {
  const page = await visit();
  await page.setInputFiles("input[type=file]", study.paths.slice(0, 4));
  await page.getByRole("button", { name: "Run" }).click();
  await page.getByRole("alert").getByText("several traits").waitFor();
  await page.getByRole("button", { name: "Try a simulated study" }).click();
  await page.getByText("Found 2 independent causes").waitFor();
  assert.equal(await page.locator("#error").textContent(), "");
});
