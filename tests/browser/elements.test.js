// The elements in a teacher's own page, on another origin.

import assert from "node:assert/strict";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { after, test } from "node:test";
import { launch, paste, serve } from "./harness.js";

const site = await serve();
const browser = await launch({ webgpu: false });
const folder = mkdtempSync(path.join(tmpdir(), "interloci-"));
after(async () => {
  await browser.close();
  site.close();
  rmSync(folder, { recursive: true });
});

const SCRIPT = `<script type="module" src="${site.origin}/site/interloci.js"></script>`;

async function hosted(context, body) {
  const host = await serve({}, `<!doctype html><meta charset="utf-8">${body}`);
  context.after(host.close);
  const page = await browser.newPage();
  await page.goto(host.origin);
  return page;
}

async function run(within) {
  await within.getByRole("button", { name: "Run" }).click();
  await within.getByText(/^Ran in/).waitFor();
  return within.locator(".finding").allInnerTexts();
}

test("several work on one page, and share an engine that is fetched at the first touch", async (context) => {
  site.requests.length = 0;
  const page = await hosted(
    context,
    `${SCRIPT}<interloci-lab></interloci-lab><interloci-lab seed="2"></interloci-lab><interloci-patterns></interloci-patterns>`,
  );
  const fetched = () => site.requests.filter((request) => request.endsWith(".wasm"));
  await page.waitForLoadState("networkidle");
  assert.equal(await page.getByRole("radio").count(), 51);
  assert.deepEqual(fetched(), []);

  const labs = await page.locator("interloci-lab").all();
  const [first, second] = [await run(labs[0]), await run(labs[1])];
  assert.match(first[0], /Misses both SNPs/);
  assert.match(first[1], /Finds the pair/);
  assert.notEqual(first[1], second[1]);
  await page.getByLabel("M78, XOR").check();
  await run(page.locator("interloci-patterns"));
  assert.match(await page.locator("interloci-patterns code").textContent(), /pattern:78/);
  assert.ok(fetched().length > 0);
  assert.deepEqual(fetched(), [...new Set(fetched())]);
});

test("the host's styles change nothing inside", async (context) => {
  const hostile =
    "html { font-size: 40px } body, td, p, input, button { color: red !important; font: italic 30px serif; letter-spacing: 5px; text-transform: uppercase; text-align: right }";
  const pictures = [];
  for (const style of ["", hostile]) {
    const page = await hosted(
      context,
      `${SCRIPT}<style>${style}</style><interloci-lab></interloci-lab>`,
    );
    pictures.push(await page.locator(".frame").screenshot());
  }
  assert.ok(pictures[0].equals(pictures[1]));
});

test("the lab keeps the effects alone flat, until it is told not to", async (context) => {
  const page = await hosted(context, `${SCRIPT}<interloci-lab></interloci-lab>`);
  const edit = async (genotypes, percent) => {
    const cell = page
      .getByLabel(`Risk of ${genotypes},`, { exact: false })
      .and(page.locator(`[aria-label*="${genotypes}"]`));
    await cell.fill(percent);
    await cell.blur();
    assert.equal(await cell.inputValue(), percent);
  };
  const mainShare = async () => {
    const findings = await run(page);
    paste(folder, await page.locator("code").textContent());
    const { default: report } = await import(`${folder}/interloci-demo.json?${Math.random()}`, {
      with: { type: "json" },
    });
    return [report.truth[0].mainShare, findings[0]];
  };
  await edit("AA BB", "3");
  await edit("Aa bb", "1");
  await page.getByText("Neither SNP has any effect alone").waitFor();
  assert.ok((await mainShare())[0] < 1e-6);

  await page.getByLabel("Balance my changes").uncheck();
  await edit("aa bb", "40");
  await page.getByText("Both SNPs have an effect alone").waitFor();
  const [share, singly] = await mainShare();
  assert.ok(share > 0.1);
  assert.match(singly, /Finds both SNPs/);
});

test("a lesson's snippets give its result elsewhere, and so does its command", async (context) => {
  const lesson = await browser.newPage();
  await lesson.goto(`${site.origin}/site/heterogeneity.html`);
  const [script, frame] = await lesson.locator(".snippets code").allTextContents();
  const expected = await run(lesson);
  assert.deepEqual(await run(await hosted(context, script)), expected);
  assert.deepEqual(await run((await hosted(context, frame)).frameLocator("iframe")), expected);
  const headline = await lesson.locator(".finding h2").textContent();
  assert.ok(paste(folder, await lesson.locator(".command code").textContent()).includes(headline));
});

test("a frame's address sets the seed, and nothing that is not a setting", async () => {
  const page = await browser.newPage();
  await page.goto(
    `${site.origin}/site/embed/lab.html?seed=7&onclick=alert(1)&style=color:red&model=<img>`,
  );
  assert.deepEqual(await page.locator("interloci-lab").evaluate((lab) => lab.getAttributeNames()), [
    "seed",
    "model",
  ]);
  assert.equal(await page.getByLabel("Seed").inputValue(), "7");
  await page.getByText("The lab's model must be").waitFor();
});
