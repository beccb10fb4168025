// Giving a task to a crew of workers.

import { Crew } from "./crew.js";
import { platform } from "./platform.js";
import type { Platform, Task } from "./protocol.js";
import type { Control } from "./types.js";

let engine: ReturnType<Platform["load"]> | undefined;
/** A crew that a small task has left warm. */
let spare: Crew | undefined;

export function load(): ReturnType<Platform["load"]> {
  engine ??= platform.load().catch((error: unknown) => {
    engine = undefined;
    throw error;
  });
  return engine;
}

export async function perform(
  task: Task,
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
    const loaded = await Promise.race([load(), aborted]);
    [crew, spare] = [spare ?? new Crew(loaded), undefined];
    const [shared, transfer] = platform.share(files, ended.signal);
    const sizes = new Map([...files].map(([name, file]) => [name, file.size]));
    const { answer, isReusable } = await Promise.race([
      crew.ask({ task, shared, sizes }, transfer, onProgress),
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
