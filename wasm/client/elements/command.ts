// One analysis as the user set it, which is both a call of `analyze()` and a command line.

import { analyze } from "../index.js";
import type { AnalysisOptions, Control, Method, Result } from "../types.js";
import { type Flag, flagsOf } from "./catalogue.js";

/** Values by flag, as they were typed. An empty one is unset, and any other turns a switch on. */
export type Values = Record<string, string | File | undefined>;

/** A study's files that only go with its first, and that the command line finds by itself. */
const COMPANION = /\.(bim|fam|map|tfam|pvar|psam)(\.gz|\.zst)?$/i;

export class Command<Of extends Method = Method> {
  readonly #set: [Flag, (string | File)[]][];

  constructor(
    readonly method: Of,
    readonly values: Values,
    readonly study: File[] = [],
  ) {
    this.#set = flagsOf(method)
      .map((flag): [Flag, (string | File)[]] => [flag, parts(flag, values[flag.name] ?? "")])
      .filter(([, given]) => given.length > 0);
  }

  get options(): AnalysisOptions & { files: File[] } {
    const options = this.#set.map(([flag, given]) => [camelCase(flag.name), option(flag, given)]);
    const snps = this.method === "pair" && { snp1: this.#snps[0], snp2: this.#snps[1] };
    return {
      ...Object.fromEntries(options),
      ...snps,
      method: this.method,
      files: this.study,
    } as never;
  }

  run(control: Control): Promise<Result<Of>> {
    return analyze(this.options as never, control);
  }

  /** For a POSIX shell. */
  toString(): string {
    const flags = this.#set.flatMap(([{ name, kind }, given]) => {
      const words = given.map((part) => (part instanceof File ? part.name : part));
      if (kind === "switch") return [`--${name}`];
      if (kind === "words") return [`--${name}`, ...words];
      return words.flatMap((word) =>
        word.startsWith("-") ? [`--${name}=${word}`] : [`--${name}`, word],
      );
    });
    const inputs = this.study.map(({ name }) => name).filter((name) => !COMPANION.test(name));
    const words = [...inputs, ...(this.method === "pair" ? this.#snps : [])];
    const rest = words.some((word) => word.startsWith("-"))
      ? [...flags, "--", ...words]
      : [...words, ...flags];
    return ["interloci", this.method, ...rest].map(quoted).join(" ");
  }

  get #snps(): string[] {
    return [this.values.snp1, this.values.snp2].map((name) =>
      typeof name === "string" ? name.trim() : "",
    );
  }
}

function parts({ name, kind }: Flag, value: string | File): (string | File)[] {
  if (value instanceof File) return [value];
  const text = value.trim();
  if (text === "") return [];
  if (kind === "number") {
    const number = Number(text);
    if (!Number.isFinite(number))
      throw new Error(`--${name} needs a number such as 0.05 or 1000, not ${text}`);
    return [String(number)];
  }
  if (name === "model") return text.split(/(?<!,)[\s+]+/);
  return kind === "words" || kind === "repeated" ? text.split(/(?<!,)\s+/) : [text];
}

function option({ kind }: Flag, given: (string | File)[]): unknown {
  if (kind === "switch") return true;
  if (kind === "number") return Number(given[0]);
  return kind === "words" || kind === "repeated" ? given : given[0];
}

function camelCase(flag: string): string {
  return flag.replace(/-(.)/g, (_, initial: string) => initial.toUpperCase());
}

function quoted(word: string): string {
  return /^[\w.,:/+@][\w.,:/+@=-]*$|^--[\w=.-]*$/.test(word)
    ? word
    : `'${word.replaceAll("'", `'\\''`)}'`;
}
