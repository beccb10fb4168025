// Giving a task to a crew of workers.

import { Crew, MissingPart } from "./crew.js";
import { ADDRESSES, ALL, GPU, type Modules, type Part } from "./parts.js";
import { platform } from "./platform.js";
import type { Task } from "./protocol.js";
import type { Control } from "./types.js";

const fetched = new Map<string, Promise<unknown>>();
/** A crew that a small task has left warm. */
let spare: Crew | undefined;

/** Fetches a thing once. After a failure it is tried again. */
function once<Thing>(name: string, fetch: () => Promise<Thing>): Promise<Thing> {
  const thing = (fetched.get(name) ?? fetch()) as Promise<Thing>;
  fetched.set(name, thing);
  thing.catch(() => fetched.delete(name));
  return thing;
}

export async function load(parts: Part[]) {
  const compile = async (part: Part) => WebAssembly.compile(await platform.read(ADDRESSES[part]));
  const [start, ...modules] = await Promise.all([
    once("worker", () => platform.starter()),
    ...parts.map(async (part) => [part, await once(part, () => compile(part))] as const),
  ]);
  return { start, modules: Object.fromEntries(modules) as Modules };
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
    const { start, modules } = await Promise.race([load(parts), aborted]);
    [crew, spare] = [spare ?? new Crew(start, async () => (await load(GPU)).modules), undefined];
    const [shared, transfer] = platform.share(files, ended.signal);
    const sizes = new Map([...files].map(([name, file]) => [name, file.size]));
    const { answer, isReusable } = await Promise.race([
      crew.ask({ modules, task, shared, sizes }, transfer, onProgress),
      aborted,
    ]);
    if (isReusable) {
      crew.rest();
      [spare, crew] = [crew, spare];
    }
    return answer;
  } catch (error) {
    if (!(error instanceof MissingPart) || parts === ALL) throw error;
  } finally {
    ended.abort();
    crew?.close();
  }
  return perform(task, ALL, files, { onProgress, signal });
}
