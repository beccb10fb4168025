import { callWithFiles, examine } from "./calls.js";
import { ALL, COHORTS, PAIRS } from "./parts.js";
import { load, perform } from "./tasks.js";
import type {
  AnalysisOptions,
  Contents,
  Control,
  InspectOptions,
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
  return (await callWithFiles({ call: "analyze" }, options, control)) as Result<Of>;
}

/** Finds the study among some files, and the columns that could be its trait or its covariates. */
export async function inspect(options: InspectOptions, control: Control = {}): Promise<Contents> {
  const { input, ...rest } = await examine(options, control);
  if (input) return { ...rest, input };
  const fault = rest.files.find(({ role, error }) => role === "genotypes" && error);
  throw new Error(fault?.error ?? "there is no genotype file");
}

/** One of a report's pairs, as the HTML of a figure with its table in SVG. */
export async function drawPair(pair: Pair): Promise<string> {
  const task = { call: "drawPair", pair: JSON.stringify(pair) } as const;
  return (await perform(task, PAIRS, new Map(), {})) as string;
}

/** Fetches the whole engine now, first what a scan needs. After that, nothing needs the network. */
export async function preload(): Promise<void> {
  await load(COHORTS);
  await load(ALL);
}
