// What `interloci describe` says of the commands, so that the forms need no list of their own.
// After a change to an option, write it again: interloci describe > catalogue.json

import described from "./catalogue.json";
import type { Cause, Method } from "../types.js";

export interface Flag {
  name: string;
  kind: "switch" | "words" | "list" | "repeated" | "file" | "number" | "whole" | "text";
  hint: string;
  help: string;
  /** None for a command's own options. */
  heading: "Input" | "Trait" | "Filters" | "Running" | null;
  choices: string[];
  usual: string;
}

export interface PatternClass {
  bits: number;
  name: string | null;
  members: number;
}

interface Catalogue {
  commands: { name: Method; about: string; flags: number[] }[];
  /** A command names its flags by their places here. */
  flags: Flag[];
  scenarios: string[];
  patterns: PatternClass[];
  models: Cause[];
}

export const catalogue = described as unknown as Catalogue;

/** The flags of a command. `demo` is `simulate` and `2lomb` in one. */
export function flagsOf(method: Method): Flag[] {
  const parts: Method[] = method === "demo" ? ["simulate", "2lomb"] : [method];
  const all = catalogue.commands
    .filter(({ name }) => parts.includes(name))
    .flatMap(({ flags }) => flags.flatMap((at) => catalogue.flags[at] ?? []));
  return [...new Map(all.map((flag) => [flag.name, flag])).values()];
}

/** Whether an element's attribute of this name is a setting, and so is safe to take from an address. */
export function isSetting(name: string): boolean {
  const isFlag = catalogue.flags.some((flag) => flag.name === name);
  return isFlag || ["method", "figures", "theme", "pattern"].includes(name);
}
