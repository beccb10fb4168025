// The built site, under a sub-path, as a visitor uses it.

import assert from "node:assert/strict";
import { readdirSync, readFileSync, rmSync } from "node:fs";
import path from "node:path";
import { after, test } from "node:test";
import axe from "axe-core";
import { unzipSync } from "fflate";
import { launch, repository, serve } from "./harness.js";
import { makeStudy } from "./study.js";

const study = makeStudy({ snps: 40, samples: 800, name: (snp) => `<b>rs${snp}</b>` });
const server = await serve();
const browser = await launch({ webgpu: false });
after(async () => {
  await browser.close();
  server.close();
  rmSync(study.folder, { recursive: true });
});

const built = path.join(repository, "web-demo/dist");
const files = readdirSync(built, { recursive: true }).filter((name) => name !== "embed");
const pages = files.filter((name) => name.endsWith(".html"));

async function visit(address = "", options = {}) {
  const page = await browser.newPage(options);
  await page.goto(`${server.origin}/site/${address}`);
  return page;
}

const press = (page, name) => page.getByRole("button", { name, exact: true }).click();

async function analyse(page) {
  await page.setInputFiles("input[type=file]", study.plink);
  await press(page, "Run");
  await page.getByRole("heading", { name: "Found 1 independent cause" }).waitFor();
}

test("an analysis asks only for the site's own files, and sends nothing", async () => {
  const context = await browser.newContext();
  const seen = [];
  context.on("request", (request) => seen.push(request));
  const page = await context.newPage();
  page.on("websocket", (socket) => assert.fail(socket.url()));
  server.requests.length = 0;
  await page.goto(`${server.origin}/site/`);
  await analyse(page);
  await press(page, "<b>rs0</b> × <b>rs1</b>");
  await page.locator(".opened svg").waitFor();

  const own = ["", ...files].map((name) => `/site/${name}`);
  assert.ok(server.requests.includes("GET /site/engine.base.wasm"));
  for (const request of server.requests)
    assert.ok(own.includes(request.replace(/^GET /, "")), request);
  for (const request of seen.filter((request) => !request.url().startsWith("blob:"))) {
    assert.ok(own.includes(request.url().replace(server.origin, "")), request.url());
    assert.deepEqual([request.method(), request.postData()], ["GET", null]);
  }
  assert.deepEqual(await context.cookies(), []);
});

test("every page's policy shuts out other origins, from workers too", async () => {
  for (const name of pages) {
    const [, policy] = /Security-Policy" content="(.*?)"/.exec(
      readFileSync(path.join(built, name)),
    );
    assert.match(policy, /^default-src 'none';.*form-action 'none'/);
    for (const source of policy.split("; ").flatMap((part) => part.split(" ").slice(1))) {
      assert.ok(["'none'", "'self'", "'wasm-unsafe-eval'", "blob:"].includes(source), source);
    }
  }
  const other = await serve();
  const page = await visit();
  await analyse(page);
  for (const scope of [page, ...page.workers()]) {
    await assert.rejects(
      scope.evaluate((address) => fetch(address), other.origin),
      /Failed to fetch/,
    );
  }
  other.close();
  assert.ok(page.workers().length > 0);
  assert.deepEqual(other.requests, []);
});

test("it works offline, also after a reload", async () => {
  const own = await serve();
  const page = await browser.newPage();
  await page.goto(`${own.origin}/site/`);
  await page.evaluate(() => navigator.serviceWorker.ready);
  own.close();
  await analyse(page);
  await page.reload();
  await analyse(page);
});

test("pairs sort and filter, names stay text, and everything downloads", async () => {
  const page = await visit();
  await analyse(page);
  const column = (at) => page.locator(`.all-pairs td:nth-child(${at})`).allInnerTexts();
  assert.equal((await column(1))[0], "<b>rs0</b> × <b>rs1</b>");
  assert.equal(await page.locator(".report b", { hasText: /^rs/ }).count(), 0);

  await press(page, "p");
  await page.locator("[aria-sort=descending]").waitFor();
  const values = (await column(3)).map(Number);
  assert.deepEqual(
    values,
    values.toSorted((one, other) => other - one),
  );
  assert.ok(values[0] > values.at(-1));
  await page.getByLabel("Significant only").check();
  await page.getByText("1 of 1 shown").waitFor();
  await page.getByLabel("Find a SNP").fill("RS7<");
  await page.getByText("0 of 0 shown").waitFor();

  const saved = async (link) => {
    const [download] = await Promise.all([page.waitForEvent("download"), link.click()]);
    return readFileSync(await download.path(), "utf8");
  };
  assert.match(
    await saved(page.getByRole("link", { name: "interloci.pairs.tsv" })),
    /^snp1\t.*\n<b>rs0<\/b>\t/,
  );
  const drawing = await saved(page.getByRole("link", { name: "Save as SVG" }).first());
  const text = await page.evaluate(
    (svg) =>
      new DOMParser()
        .parseFromString(svg, "image/svg+xml")
        .querySelector("svg > text, svg > g > text").textContent,
    drawing,
  );
  assert.equal(text, "<b>rs1</b>");
});

test("a mistake is named, and the page goes on working", async () => {
  const page = await visit();
  const says = (text) => page.getByRole("alert").getByText(text).waitFor();
  await press(page, "Run");
  await says("choose your files first");
  await page.setInputFiles("input[type=file]", study.plink.slice(0, 2));
  await page.locator(".files .error").getByText("study.fam").waitFor();
  assert.equal(await page.getByRole("alert").textContent(), "");
  await press(page, "Run");
  await says("study.fam");
  await page.setInputFiles("input[type=file]", study.plink.slice(2));
  await page.getByText("800 samples and 40 variants").waitFor();
  await page.setInputFiles("input[type=file]", study.paths[3]);
  await press(page, "Run");
  await says("several traits");
  await press(page, "Remove traits.csv");
  await page.getByText("Filters").click();
  await page.getByLabel("--maf").fill("0,05");
  await press(page, "Run");
  await says("--maf needs a number");
  await press(page, "Try a simulated example");
  await page.getByRole("heading", { name: "Found 2 independent causes" }).waitFor();
  assert.equal(await page.getByRole("alert").textContent(), "");
});

test("progress gives the device and the time left, and Cancel ends the work", async () => {
  const page = await visit("embed/experiment.html?method=power&snps=3000&replicates=2000");
  await press(page, "Run");
  await page.getByText(/about \d+ (s|min) left · CPU/).waitFor();
  const ended = page
    .workers()
    .map((worker) => new Promise((resolve) => worker.once("close", resolve)));
  await press(page, "Cancel");
  await page.getByText("Cancelled.").waitFor();
  await Promise.all(ended);
});

test("the keyboard alone chooses files, runs, and opens a pair", async () => {
  const page = await visit();
  const tabTo = async (target) => {
    for (let stop = 0; stop < 60; stop++) {
      await page.keyboard.press("Tab");
      if (await target.evaluate((element) => element.matches(":focus"))) return;
    }
    assert.fail(`Tab never reaches ${target}`);
  };
  await tabTo(page.locator("input[type=file]"));
  const chooser = page.waitForEvent("filechooser");
  await page.locator(":focus").press("Space");
  await (await chooser).setFiles(study.plink);
  await tabTo(page.getByRole("button", { name: "Run" }));
  await page.keyboard.press("Enter");
  await tabTo(page.getByRole("button", { name: "<b>rs0</b> × <b>rs1</b>" }));
  await page.keyboard.press("Enter");
  await page.locator(".opened svg").waitFor();
});

for (const [colorScheme, width] of [
  ["light", 1280],
  ["dark", 360],
]) {
  test(`every page, with its results, passes axe and fits: ${colorScheme}, ${width} pixels`, async () => {
    for (const name of pages) {
      const page = await visit(name, { colorScheme, viewport: { width, height: 800 } });
      const runs = await page
        .getByRole("button", {
          name: /analyser|index/.test(name) ? "Try a simulated example" : "Run",
        })
        .all();
      for (const [at, run] of runs.entries()) {
        await run.click();
        await page.locator(".outcome").nth(at).locator("figure").first().waitFor();
      }
      for (const details of await page.locator("details").all())
        await details.evaluate((one) => (one.open = true));
      await page.evaluate(axe.source);
      const { violations } = await page.evaluate(() => globalThis.axe.run());
      assert.deepEqual(
        violations.map(({ id, nodes }) => `${name}: ${id}: ${nodes[0].html}`),
        [],
      );
      assert.ok(
        await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth),
        name,
      );
      await page.close();
    }
  });
}

test("the zip is the site", () => {
  const zipped = unzipSync(readFileSync(path.join(built, "interloci-site.zip")));
  for (const name of files.filter((name) => !name.endsWith(".zip"))) {
    assert.ok(readFileSync(path.join(built, name)).equals(zipped[`interloci/${name}`]), name);
  }
});
