// Calls of the engine that take files. It takes options that name them, as on the command line.

import { partsFor } from "./parts.js";
import { perform } from "./tasks.js";
import type { AnalysisOptions, Control, InspectOptions, Inspection } from "./types.js";

export function callWithFiles(
  task: { call: "analyze" } | { call: "inspect"; roles: string },
  { files = [], ...options }: AnalysisOptions,
  control: Control,
): Promise<unknown> {
  const all = new Map<string, File>();
  const add = (file: File) => {
    if (!(file instanceof File)) throw new TypeError("files must be File objects");
    const other = all.get(file.name) ?? file;
    if (other.size !== file.size || other.lastModified !== file.lastModified) {
      throw new TypeError(`two different files are named ${file.name}`);
    }
    all.set(file.name, file);
    return file.name;
  };
  const study = [...files].map(add);
  const json = JSON.stringify(options, (key, value: unknown) => {
    // JSON would write null, which means the default.
    if (typeof value === "number" && !Number.isFinite(value))
      throw new TypeError(`${key} is ${String(value)}`);
    return value instanceof File ? add(value) : value;
  });
  return perform({ ...task, options: json, study }, partsFor(options.method), all, control);
}

/** What some files hold, with each one's own error, even if they make no study. */
export async function examine(
  { roles = {}, ...options }: InspectOptions,
  control: Control,
): Promise<Inspection> {
  const task = { call: "inspect", roles: JSON.stringify(roles) } as const;
  return (await callWithFiles(task, { ...options, method: "qc" }, control)) as Inspection;
}
