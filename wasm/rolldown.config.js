// Bundles the client into dist/. The package then has no dependencies, and works from a script tag.

import { resolve } from "node:path";

const at = (file) => resolve(import.meta.dirname, file);
const shared = { moduleTypes: { ".css": "text" }, tsconfig: at("tsconfig.json") };

export default [
  {
    ...shared,
    input: { index: at("client/index.ts"), interloci: at("client/elements.ts") },
    preserveEntrySignatures: "allow-extension",
    output: { dir: at("dist"), minify: true },
  },
  {
    ...shared,
    input: at("client/worker/browser.ts"),
    output: { file: at("dist/worker.js"), format: "iife", minify: true },
  },
  {
    ...shared,
    input: { node: at("client/index.ts"), "worker.node": at("client/worker/node.ts") },
    platform: "node",
    resolve: { alias: { "./platform.js": at("client/platform.node.ts") } },
    output: { dir: at("dist"), chunkFileNames: "[name].js" },
  },
];
