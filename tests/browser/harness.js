// A static server on loopback, Chromium, and the command line, for the browser tests.

import { execFileSync } from "node:child_process";
import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import path from "node:path";
import { chromium } from "playwright-core";

export const repository = path.resolve(import.meta.dirname, "../..");

const TYPES = {
  ".html": "text/html",
  ".js": "text/javascript",
  ".css": "text/css",
  ".wasm": "application/wasm",
};
const FOLDERS = { site: "web-demo/dist", package: "wasm" };

/** Serves the built site under /site/, the npm package under /package/, and an empty page at /. */
export async function serve() {
  const requests = [];
  const server = createServer(async (request, response) => {
    requests.push(`${request.method} ${request.url}`);
    const [, folder, ...rest] = new URL(request.url, "http://localhost").pathname.split("/");
    try {
      const file = folder && path.join(repository, FOLDERS[folder], rest.join("/") || "index.html");
      const content = file ? await readFile(file) : '<!doctype html><input type="file" multiple>';
      response
        .writeHead(200, { "content-type": TYPES[path.extname(file) || ".html"] })
        .end(content);
    } catch {
      response.writeHead(404).end();
    }
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  return {
    origin: `http://127.0.0.1:${server.address().port}`,
    requests,
    close: () => server.close(),
  };
}

/** With `webgpu`, the browser has an adapter even without a GPU. Otherwise it has none. */
export function launch({ webgpu }) {
  const onPath = process.env.PATH.split(path.delimiter).map((folder) =>
    path.join(folder, "chromium"),
  );
  return chromium.launch({
    executablePath: process.env.CHROMIUM ?? onPath.find(existsSync),
    args: ["--disable-quic", webgpu ? "--enable-unsafe-webgpu" : "--disable-gpu"],
  });
}

/** Runs the command line that `cargo build` made, or the one that INTERLOCI names. */
export function interloci(folder, ...args) {
  const target = path.resolve(repository, process.env.CARGO_TARGET_DIR ?? "target");
  const program = process.env.INTERLOCI ?? path.join(target, "debug/interloci");
  execFileSync(program, [...args, "--quiet"], { cwd: folder });
}

/** Asserts that the command line, run in a study's folder, writes what `analyzeIn` gave. */
export function assertLikeCommandLine({ folder }, { report, texts }, ...args) {
  interloci(folder, ...args, "--out", "native");
  const native = (suffix) => readFileSync(path.join(folder, `native.${suffix}`));
  for (const suffix of Object.keys(texts).filter((suffix) => suffix !== "json")) {
    const expected = suffix === "bed" ? native(suffix).join() : native(suffix).toString();
    assert.ok(texts[suffix] === expected, `${suffix} differs`);
  }
  assert.deepEqual(JSON.parse(texts.json), report);
  assert.deepEqual({ ...JSON.parse(native("json")), device: report.device }, report);
}

/** Calls `analyze()` in a page of the harness on these files; options may name some of them. */
export async function analyzeIn(page, paths, options) {
  await page.setInputFiles("input", paths);
  return page
    .evaluate(async (options) => {
      const { analyze } = await import("/package/dist/index.js");
      const chosen = [...document.querySelector("input").files];
      const progress = [];
      const start = performance.now();
      const { files, ...report } = await analyze(
        {
          ...Object.fromEntries(
            Object.entries(options).map(([name, value]) => [
              name,
              chosen.find((file) => file.name === value) ?? value,
            ]),
          ),
          files: chosen.filter(
            (file) =>
              !Object.values(options).includes(file.name) && !/\.(csv|txt)$/.test(file.name),
          ),
        },
        { onProgress: (step) => progress.push(step) },
      );
      const seconds = (performance.now() - start) / 1000;
      const texts = await Promise.all(
        Object.entries(files).map(async ([suffix, blob]) => [
          suffix,
          suffix === "bed" ? (await blob.bytes()).join() : await blob.text(),
        ]),
      );
      // Playwright passes one string far faster than many objects.
      return JSON.stringify({ report, progress, seconds, texts: Object.fromEntries(texts) });
    }, options)
    .then(JSON.parse);
}
