// Giving a task to a crew of workers.

import { Crew } from "./crew.js";
import { ADDRESSES, type Engine, type Part } from "./parts.js";
import { platform } from "./platform.js";
import type { Task, Thread } from "./protocol.js";
import type { Control } from "./types.js";

const fetched = new Map<string, Promise<unknown>>();
const engine = Object.fromEntries(
  Object.entries(ADDRESSES).map(([part, address]) => [part, address.href]),
) as Engine;
/** A crew that a small task has left warm. */
let spare: Crew | undefined;

/** Fetches a thing once. After a failure it is tried again. */
function once<Thing>(name: string, fetch: () => Promise<Thing>): Promise<Thing> {
  const thing = (fetched.get(name) ?? fetch()) as Promise<Thing>;
  fetched.set(name, thing);
  thing.catch(() => fetched.delete(name));
  return thing;
}

/** Fetches parts of the engine ahead of their use, and gives a function that starts a worker. */
export async function load(parts: Part[]): Promise<() => Thread> {
  const compile = async (part: Part) => {
    engine[part] = await WebAssembly.compile(await platform.read(ADDRESSES[part]));
  };
  const [start] = await Promise.all([
    once("worker", () => platform.starter()),
    ...parts.map((part) => once(part, () => compile(part))),
  ]);
  return start;
}

export async function perform(
  task: Task,
  parts: Part[],
  files: Map<string, File>,
  { onProgress, signal }: Control,
): Promise<unknown> {
  signal?.throwIfAborted();
  const ended = new AbortController();
  const aborted = new Promise<never>((_, reject) => {
    signal?.addEventListener(
      "abort",
      () => {
        reject(signal.reason as Error);
      },
      { signal: ended.signal },
    );
  });
  let crew: Crew | undefined;
  try {
    const start = await Promise.race([load(parts), aborted]);
    [crew, spare] = [spare ?? new Crew(start), undefined];
    const [shared, transfer] = platform.share(files, ended.signal);
    const sizes = new Map([...files].map(([name, file]) => [name, file.size]));
    const { answer, isReusable } = await Promise.race([
      crew.ask({ engine, task, shared, sizes }, transfer, onProgress),
      aborted,
    ]);
    if (isReusable) {
      crew.rest();
      [spare, crew] = [crew, spare];
    }
    return answer;
  } finally {
    ended.abort();
    crew?.close();
  }
}
