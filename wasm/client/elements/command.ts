// One analysis as the user set it, which is both a call of `analyze()` and a command line.

import { analyze } from "../index.js";
import type { AnalysisOptions, Control, Method, Result } from "../types.js";
import { type Flag, flagsOf } from "./catalogue.js";

/** Values by flag, as they were typed. An empty one is unset, and any other turns a switch on. */
export type Values = Record<string, string | File | File[] | undefined>;

/** A study's files that only go with its first. */
const COMPANION = /\.(bim|fam|map|tfam|pvar|psam)(\.gz|\.zst)?$/i;
const EXTENSION = /\.\w+(\.gz|\.zst)?$/i;

export class Command<Of extends Method = Method> {
  readonly #set: [Flag, (string | File)[]][];

  constructor(
    readonly method: Of,
    readonly values: Values,
    readonly study: File[] = [],
    private readonly out?: string,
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

  /** The start of its files' names, which must not be that of a file that it reads. */
  get prefix(): string {
    if (this.out) return this.out;
    const writesStudy = this.method === "qc" || this.method === "simulate";
    const read = this.#files.filter((file) => writesStudy || !this.study.includes(file));
    let prefix = this.#usualPrefix;
    while (read.some(({ name }) => name.startsWith(`${prefix}.`))) prefix += "-next";
    return prefix;
  }

  get #usualPrefix(): string {
    return this.method === "demo" ? "interloci-demo" : "interloci";
  }

  get #files(): File[] {
    const named = this.#set.flatMap(([, given]) => given.filter((part) => part instanceof File));
    return [...this.study, ...named];
  }

  /** A file that was chosen again is another file, though it has the same name. */
  equals(other: Command): boolean {
    const theirs = other.#files;
    return String(this) === String(other) && this.#files.every((file, at) => file === theirs[at]);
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
    if (this.prefix !== this.#usualPrefix) flags.push("--out", this.prefix);
    // The command line finds a companion by itself if it has the stem of its genotypes.
    const names = this.study.map(({ name }) => name);
    const stem = (name: string) => name.replace(EXTENSION, "");
    const stems = new Set(names.filter((name) => !COMPANION.test(name)).map(stem));
    const inputs = names.filter((name) => !(COMPANION.test(name) && stems.has(stem(name))));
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

function parts({ name, kind }: Flag, value: string | File | File[]): (string | File)[] {
  if (typeof value !== "string") return [value].flat();
  const text = value.trim();
  if (text === "") return [];
  if (kind === "whole") {
    const [number, most] = [Number(text), name === "seed" ? Number.MAX_SAFE_INTEGER : 2 ** 32 - 1];
    if (!Number.isInteger(number) || number < 0 || number > most)
      throw new Error(`--${name} needs a whole number from 0 to ${String(most)}, not ${text}`);
    return [String(number)];
  }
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
  if (kind === "number" || kind === "whole") return Number(given[0]);
  return kind === "words" || kind === "repeated" || given.length > 1 ? given : given[0];
}

function camelCase(flag: string): string {
  return flag.replace(/-(.)/g, (_, initial: string) => initial.toUpperCase());
}

function quoted(word: string): string {
  return /^[\w.,:/+@][\w.,:/+@=-]*$|^--[\w=.-]*$/.test(word)
    ? word
    : `'${word.replaceAll("'", `'\\''`)}'`;
}
