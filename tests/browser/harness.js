// A static server on loopback, Chromium, and the command line, for the browser tests.

import { execFileSync } from "node:child_process";
import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import path from "node:path";
import { gzipSync } from "node:zlib";
import { chromium } from "playwright-core";

export const repository = path.resolve(import.meta.dirname, "../..");

const TYPES = {
  ".html": "text/html",
  ".js": "text/javascript",
  ".css": "text/css",
  ".svg": "image/svg+xml",
  ".wasm": "application/wasm",
};
const BUILT = { site: "web-demo/dist", package: "wasm" };

/**
 * Serves each of `folders` under its name, and `home` at /. Like GitHub Pages, it sends no COOP or
 * COEP header, and lets other origins read.
 */
export async function serve(folders = BUILT, home = '<!doctype html><input type="file" multiple>') {
  const requests = [];
  const server = createServer(async (request, response) => {
    requests.push(`${request.method} ${request.url}`);
    const [, folder, ...rest] = new URL(request.url, "http://localhost").pathname.split("/");
    try {
      const file =
        folder && path.resolve(repository, folders[folder], rest.join("/") || "index.html");
      const content = file ? await readFile(file) : home;
      const type = TYPES[path.extname(file) || ".html"] ?? "application/octet-stream";
      response
        .writeHead(200, { "content-type": type, "access-control-allow-origin": "*" })
        .end(content);
    } catch {
      response.writeHead(404).end();
    }
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  return {
    origin: `http://127.0.0.1:${server.address().port}`,
    requests,
    close: () => server.close().closeAllConnections(),
  };
}

/** The kilobytes that these requests to `serve()` take, with each file gzipped and counted once. */
export function kilobytes(requests) {
  const files = [...new Set(requests)].flatMap((request) => {
    const [, folder, ...rest] = request.replace("GET ", "").split("/");
    return folder in BUILT
      ? path.join(repository, BUILT[folder], rest.join("/") || "index.html")
      : [];
  });
  return Math.ceil(
    files.reduce((sum, file) => sum + gzipSync(readFileSync(file), { level: 9 }).length, 0) / 1000,
  );
}

function onPath(...names) {
  const folders = process.env.PATH.split(path.delimiter);
  return names.flatMap((name) => folders.map((folder) => path.join(folder, name))).find(existsSync);
}

/** With `webgpu`, the browser has an adapter even without a GPU. Otherwise it has none. */
export function chromiumOptions({ webgpu }) {
  return {
    executablePath: process.env.CHROMIUM ?? onPath("chromium"),
    args: ["--no-sandbox", "--disable-quic", webgpu ? "--enable-unsafe-webgpu" : "--disable-gpu"],
  };
}

export const firefoxOptions = {
  browser: "firefox",
  executablePath: process.env.FIREFOX ?? onPath("firefox-esr", "firefox"),
};

export function launch(options) {
  return chromium.launch(chromiumOptions(options));
}

/** The command line that `cargo build` made, or the one that INTERLOCI names. */
export const program =
  process.env.INTERLOCI ??
  path.resolve(repository, process.env.CARGO_TARGET_DIR ?? "target", "debug/interloci");

export function interloci(folder, ...args) {
  execFileSync(program, [...args, "--quiet"], { cwd: folder });
}

/** Runs commands as a user would who pasted them into a shell. */
export function paste(folder, commands) {
  const script = `set -e; interloci() { "$PROGRAM" "$@"; }\n${commands}`;
  return execFileSync("bash", ["-c", script], {
    cwd: folder,
    env: { ...process.env, PROGRAM: program },
    encoding: "utf8",
  });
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
