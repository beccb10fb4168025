// The packed npm package, installed outside the checkout.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { after, test } from "node:test";
import { build, createServer } from "vite";
import { interloci, launch, repository, serve } from "./harness.js";
import { makeStudy } from "./study.js";

const { folder } = makeStudy({ snps: 300, samples: 803 });
const write = (name, text) => writeFileSync(path.join(folder, name), text);
const run = (program, ...args) =>
  execFileSync(program, args, { cwd: folder, encoding: "utf8", timeout: 120_000 });
write("package.json", '{ "type": "module" }');
const tarball = run("npm", "pack", "--silent", path.join(repository, "wasm")).trim();
run("npm", "install", "--offline", "--silent", `./${tarball}`);

const browser = await launch({ webgpu: false });
after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

async function assertWorks(address) {
  const page = await browser.newPage();
  await page.goto(address);
  await page.getByRole("button", { name: "Run" }).click();
  await page.getByText("Finds the pair").waitFor();
  await page.locator("output", { hasText: "Found 2 independent causes" }).waitFor();
}

const BODY = "<!doctype html><output></output><interloci-lab></interloci-lab>";
const USE =
  'analyze({ method: "demo", snps: 500 }).then(({ summary }) => (document.querySelector("output").value = summary));';

test("in Node it gives the command line's bytes, and lets the program end", () => {
  write(
    "run.js",
    `
    import { readFileSync } from "node:fs";
    import { analyze } from "interloci";
    const files = ["study.bed", "study.bim", "study.fam"].map((name) => new File([readFileSync(name)], name));
    for (const threads of [1, 2]) {
      const report = await analyze({ method: "2lomb", files, threads });
      process.stdout.write(await report.files["pairs.tsv"].text());
    }`,
  );
  interloci(folder, "2lomb", "study");
  assert.equal(
    run("node", "run.js"),
    readFileSync(path.join(folder, "interloci.pairs.tsv"), "utf8").repeat(2),
  );
});

test("its types accept a right call and refuse a wrong one", () => {
  write(
    "use.ts",
    `
    import { analyze } from "interloci";
    declare const file: File;
    const { pairs } = await analyze({ method: "scan", files: [file], pheno: file, maf: 0.05 });
    export const p: number = pairs[0].p;
    // @ts-expect-error
    await analyze({ method: "scan", alhpa: 0.1 });
    // @ts-expect-error
    (await analyze({ method: "power" })).pairs;`,
  );
  const flags = ["--noEmit", "--strict", "--module", "nodenext", "--target", "esnext"];
  assert.equal(run(path.join(repository, "node_modules/.bin/tsc"), ...flags, "use.ts"), "");
});

test("in a Vite project, built and in development", async (context) => {
  write("index.html", `${BODY}<script type="module" src="main.js"></script>`);
  write("main.js", `import { analyze } from "interloci"; import "interloci/elements"; ${USE}`);
  await build({ root: folder, base: "./", logLevel: "error" });
  const server = await serve({ app: path.join(folder, "dist") });
  context.after(server.close);
  await assertWorks(`${server.origin}/app/`);

  const development = await createServer({
    root: folder,
    logLevel: "error",
    server: { host: "127.0.0.1" },
  });
  context.after(() => development.close());
  await assertWorks((await development.listen()).resolvedUrls.local[0]);
});

test("in a plain page on another origin", async (context) => {
  const library = await serve({ interloci: path.join(folder, "node_modules/interloci") });
  const script = `import { analyze } from "${library.origin}/interloci/dist/interloci.js"; ${USE}`;
  const host = await serve({}, `${BODY}<script type="module">${script}</script>`);
  context.after(() => [library, host].forEach(({ close }) => close()));
  await assertWorks(host.origin);
});
