import { load, perform } from "./tasks.js";
import type {
  AnalysisOptions,
  Contents,
  Control,
  FormatOptions,
  Method,
  Pair,
  Result,
} from "./types.js";

export type * from "./types.js";

/**
 * Runs an analysis off the main thread: on WebGPU where that pays, or else on a pool of workers.
 * The files are read where they are, and nothing is sent anywhere.
 */
export async function analyze<Of extends Method>(
  options: AnalysisOptions & { method: Of },
  control: Control = {},
): Promise<Result<Of>> {
  return (await call("analyze", options, control)) as Result<Of>;
}

/** Finds the study among some files, and the columns that could be its trait or its covariates. */
export async function inspect(
  options: FormatOptions & { files: Iterable<File> },
  control: Control = {},
): Promise<Contents> {
  return (await call("inspect", { ...options, method: "qc" }, control)) as Contents;
}

/** One of a report's pairs, as the HTML of a figure with its table in SVG. */
export async function drawPair(pair: Pair): Promise<string> {
  return (await perform({ call: "drawPair", pair: JSON.stringify(pair) }, new Map(), {})) as string;
}

/** Fetches the engine now. After that, nothing needs the network. */
export async function preload(): Promise<void> {
  await load();
}

/** The engine takes options that name files, as on the command line. */
function call(
  name: "analyze" | "inspect",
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
  return perform({ call: name, options: json, study }, all, control);
}
