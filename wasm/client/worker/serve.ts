// A worker is a coordinator, which holds the study and drives the analysis, or one of its pool,
// which holds a small study whole, and of a large one the calls of the unit in hand.

import { analyze, drawPair, Held, inspect, type Store } from "../../generated/engine.js";
import type { Assignment, Surroundings, ToCoordinator, ToWorker } from "../protocol.js";
import { link } from "./linking.js";
import { readingAhead } from "./reading.js";
import { WorkerPool } from "./pool.js";

/** WebAssembly never gives memory back, so a coordinator that has grown past this is ended. */
const MAX_BYTES_KEPT = 64e6;
/** The page takes in this many pairs in a few milliseconds. */
const PAIRS_IN_A_MESSAGE = 1000;
const MILLISECONDS_BETWEEN_PROGRESS = 40;
const TYPES: Record<string, string> = {
  html: "text/html",
  json: "application/json",
  tsv: "text/tab-separated-values",
};

export function serve(surroundings: Surroundings): (message: ToCoordinator | ToWorker) => void {
  const { reply } = surroundings;
  let pool: WorkerPool | undefined;
  return (message) => {
    const memory = link(message.engine, surroundings.fetchPart);
    if (!("task" in message)) {
      const { port } = message;
      if (!port) return;
      let held: Held | undefined;
      port.onmessage = ({ data: [unit, calls] }: MessageEvent<Assignment>) => {
        if (calls) {
          held?.free();
          held = new Held(calls.variants, calls.words);
        }
        const outcome = held?.run(unit);
        port.postMessage(outcome, outcome ? [outcome.buffer] : []);
      };
      return;
    }
    pool ??= new WorkerPool(surroundings);
    coordinate(message, pool, surroundings).then(
      (answer) => {
        reply({ answer, isReusable: memory.buffer.byteLength < MAX_BYTES_KEPT });
      },
      (error: unknown) => {
        reply({ error: String(error).replace(/^Error: /, "") });
      },
    );
  };
}

async function coordinate(
  { task, shared, sizes }: ToCoordinator,
  pool: WorkerPool,
  { read, reply }: Surroundings,
): Promise<unknown> {
  if (task.call === "drawPair") return drawPair(task.pair);
  const written = new Map<string, Uint8Array<ArrayBuffer>[]>();
  const store: Store = {
    size: (name) => sizes.get(name),
    read: readingAhead((...range) => read(shared as never, ...range)),
    write(suffix, bytes) {
      if (!written.has(suffix)) written.set(suffix, []);
      written.get(suffix)?.push(bytes.slice());
    },
  };
  if (task.call === "inspect")
    return JSON.parse(inspect(task.options, task.roles, task.study, store));

  let toldAt = 0;
  await analyze(task.options, task.study, store, pool, (stage, fraction, device) => {
    if (fraction % 1 !== 0 && performance.now() < toldAt + MILLISECONDS_BETWEEN_PROGRESS) return;
    toldAt = performance.now();
    reply({ progress: { stage, fraction, device } });
  });
  const files: Record<string, Blob> = {};
  for (const [suffix, parts] of written) {
    files[suffix] = new Blob(parts, {
      type: TYPES[suffix.replace(/.*\./, "")] ?? "application/octet-stream",
    });
    written.delete(suffix);
  }
  const report = JSON.parse((await files.json?.text()) ?? "") as { pairs?: unknown[] };
  while (report.pairs?.length)
    reply({ pairs: JSON.stringify(report.pairs.splice(0, PAIRS_IN_A_MESSAGE)) });
  return { ...report, files };
}
