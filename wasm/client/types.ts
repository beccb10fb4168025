// The options and the results of `analyze()`, from the types that the engine generates.

import type {
  Applied,
  Contents as Inspection,
  Findings,
  FormatOptions,
  InputFacts,
  InputOptions,
  LdResults,
  ModelFindings,
  Power,
  Progress,
  Report,
  Request,
  Role,
  RunOptions,
} from "../generated/engine.js";

export type {
  Adjustment,
  Applied,
  Cause,
  Contents as Inspection,
  Device,
  FileFacts,
  FilterStep,
  Findings,
  FormatOptions,
  Group,
  LdResults,
  ModelFindings,
  Pair,
  PairCheck,
  PairTest,
  Power,
  Progress,
  Report,
  Role,
  SampleColumn,
  Verdict,
} from "../generated/engine.js";

/** A method, its files, and the command line's flags in camelCase. */
export type AnalysisOptions = WithFiles<Request & RunOptions & InputOptions> & {
  /** The study's genotype files, in any supported format, with their companions. A simulation needs none. */
  files?: Iterable<File>;
};

/** Files to look at, and how to read them. A file without an entry in `roles` gets the likeliest. */
export type InspectOptions = FormatOptions & {
  files: Iterable<File>;
  roles?: Record<string, Role>;
};

/** What some files hold, among which there is a study. */
export type Contents = Inspection & { input: InputFacts };

type FileOption =
  | "pheno"
  | "set1"
  | "set2"
  | "pairs"
  | "extract"
  | "exclude"
  | "keep"
  | "remove"
  | "genes"
  | "penetrance"
  | "fit";

/** What names a file on the command line is a `File` here. */
type WithFiles<Options> = {
  [Name in keyof Options]: Name extends FileOption
    ? File | undefined
    : Name extends "scenarios"
      ? File | string | undefined
      : Name extends "covar"
        ? File | File[] | undefined
        : Options[Name];
};

export type Method = AnalysisOptions["method"];

interface ResultsOf
  extends
    Record<"2lomb" | "scan" | "pair" | "demo", Findings>,
    Record<"cart" | "c50" | "logic" | "forest" | "mdr", ModelFindings>,
    Record<"qc" | "simulate", unknown> {
  apply: Applied;
  ld: LdResults;
  power: Power;
}

/** The content of `PREFIX.json`, and every file that the command line would write. */
export type Result<Of extends Method = Method> = Report &
  ResultsOf[Of] & {
    /** By suffix: `"html"`, `"json"`, `"pairs.tsv"`, … */
    files: Record<string, Blob>;
  };

export interface Control {
  /** Called as each stage of the analysis starts and advances. */
  onProgress?: (progress: Progress) => void;
  /** Stops the work at once, and rejects its promise with the signal's reason. */
  signal?: AbortSignal;
}
