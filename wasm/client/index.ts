import type {
  Findings,
  InputOptions,
  Linkage,
  ModelFindings,
  Applied,
  Power,
  Progress,
  Report,
  Request,
  RunOptions,
} from "../generated/engine.js";
import type { FromCoordinator, ToCoordinator } from "./messages.js";

export type {
  Cause,
  Device,
  FilterStep,
  Findings,
  Group,
  Linkage,
  ModelFindings,
  Pair,
  PairTest,
  Power,
  Progress,
  Report,
  Verdict,
} from "../generated/engine.js";

/** A method, its files, and the command line's flags in camelCase. */
export type AnalysisOptions = WithFiles<Request & RunOptions & InputOptions> & {
  /** The study's genotype files, in any supported format, with their companions. A simulation needs none. */
  files?: Iterable<File>;
};

type FileOption =
  | "pheno"
  | "covar"
  | "set1"
  | "set2"
  | "pairs"
  | "extract"
  | "exclude"
  | "keep"
  | "remove"
  | "genes" | "penetrance" | "fit";

/** What names a file on the command line is a `File` here. */
type WithFiles<Options> = {
  [Name in keyof Options]: Name extends FileOption ? File | undefined
    : Name extends "scenarios" ? File | string | undefined : Options[Name];
};

type ResultsOf<Method> = Method extends "ld" ? Linkage : Method extends "cart" | "c50" | "logic" | "forest" | "mdr" ? ModelFindings : Method extends "apply" ? Applied : Method extends "power" ? Power : Method extends "qc" | "simulate" ? unknown : Findings;

export interface Control {
  /** Called as each stage of the analysis starts and advances. */
  onProgress?: (progress: Progress) => void;
  /** Stops the analysis at once, and rejects its promise with the signal's reason. */
  signal?: AbortSignal;
}

/** The content of `PREFIX.json`, and every file that the command line would write. */
export type Result<Method = AnalysisOptions["method"]> = Report &
  ResultsOf<Method> & {
    /** By suffix: `"pairs.tsv"`, `"single.tsv"`, `"json"`. */
    files: Record<string, Blob>;
  };

/**
 * Runs an analysis off the main thread: on WebGPU where that pays, or else on Web Workers.
 * The files are read in the browser, and nothing is sent anywhere.
 */
export async function analyze<Method extends AnalysisOptions["method"]>(
  options: AnalysisOptions & { method: Method },
  control: Control = {},
): Promise<Result<Method>> {
  const { onProgress, signal } = control;
  signal?.throwIfAborted();
  const job = describe(options);
  const worker = new Worker(new URL("./coordinator.js", import.meta.url), { type: "module" });
  const ended = new AbortController();
  try {
    return await new Promise<Result<Method>>((resolve, reject) => {
      const abort = () => {
        reject(signal?.reason as Error);
      };
      signal?.addEventListener("abort", abort, { signal: ended.signal });
      worker.onerror = (event) => {
        reject(new Error(event.message || "interloci's worker could not be started"));
      };
      worker.onmessage = ({ data }: MessageEvent<FromCoordinator>) => {
        if ("progress" in data) onProgress?.(data.progress);
        else if ("result" in data) resolve(data.result as Result<Method>);
        else reject(new Error(data.error));
      };
      worker.postMessage(job);
    });
  } finally {
    ended.abort();
    // This ends the coordinator's own workers too, and frees all their memory.
    worker.terminate();
  }
}

/** The engine takes options that name files, as on the command line. */
function describe({ files = [], ...options }: AnalysisOptions): ToCoordinator {
  const job: ToCoordinator = { options: {}, study: [...files], named: [] };
  if (!job.study.every((file) => file instanceof File)) {
    throw new TypeError("files must be File objects");
  }
  for (const [name, value] of Object.entries<unknown>(options)) {
    if (value instanceof File) job.named.push(value);
    if (value !== undefined) job.options[name] = value instanceof File ? value.name : value;
  }
  const all = [...job.study, ...job.named];
  for (const file of all) {
    const isOther = (other: File) =>
      other.size !== file.size || other.lastModified !== file.lastModified;
    if (all.some((other) => other.name === file.name && isOther(other))) {
      throw new TypeError(`two different files are named ${file.name}`);
    }
  }
  return job;
}
