// Writes the static site to dist/: the package, the pages in their layout, and all of it as a zip.

import { createHash } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { zipSync } from "fflate";
import { build } from "rolldown";
import { embedded, page } from "./layout.js";
import { manual } from "./manual.js";

const LESSONS = ["pure-epistasis", "heterogeneity", "patterns", "trees", "multiple-testing"];
const ELEMENTS = ["analyser", "lab", "patterns", "experiment"];
const STYLES = [
  "../engine/src/report/page/report.css",
  "../wasm/client/elements/panel.css",
  "src/style.css",
];

process.chdir(import.meta.dirname);
const text = (path) => readFileSync(path, "utf8");
const files = {
  "style.css": STYLES.map(text).join("\n"),
  "embed/style.css": text("src/embed.css"),
  "icon.svg": text("src/icon.svg"),
};

async function bundle(source, define = {}) {
  const paths = { "interloci/elements": "./interloci.js" };
  const { output } = await build({
    input: source,
    external: Object.keys(paths),
    transform: { define },
    output: { paths, minify: true },
    write: false,
  });
  return output[0].code;
}

for (const name of readdirSync("../wasm/dist")) {
  if (/\.(js|wasm)$|^LICENSE/.test(name) && !name.includes("node"))
    files[name] = readFileSync(`../wasm/dist/${name}`);
}
files["site.js"] = await bundle("src/site.ts");
files["embed.js"] = await bundle("src/embed.ts");

const pages = ["index", "lessons", ...LESSONS].map((name) => {
  const content = text(`pages/${name}.html`);
  return { file: `${name}.html`, title: /<h1>(.*?)<\/h1>/s.exec(content)[1], content };
});
for (const one of pages) files[one.file] = page(one, pages.slice(2));
files["manual.html"] = page({ file: "manual.html", title: "Manual", content: manual() }, []);
for (const name of ELEMENTS) files[`embed/${name}.html`] = embedded(name);

const version = Object.values(files).reduce(
  (hash, content) => hash.update(content),
  createHash("sha256"),
);
files["offline.js"] = await bundle("src/offline/worker.ts", {
  VERSION: JSON.stringify(version.digest("hex")),
  FILES: JSON.stringify(Object.keys(files)),
});

const zipped = Object.entries(files).map(([name, content]) => [name, Buffer.from(content)]);
files["interloci-site.zip"] = zipSync({ interloci: Object.fromEntries(zipped) });

rmSync("dist", { recursive: true, force: true });
mkdirSync("dist/embed", { recursive: true });
for (const [name, content] of Object.entries(files)) writeFileSync(`dist/${name}`, content);
