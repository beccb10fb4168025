// The analyser's files: the role of each, and whether it can be read in that role.

import { html, nothing, type TemplateResult } from "lit";
import { repeat } from "lit/directives/repeat.js";
import { examine } from "../calls.js";
import type { FileFacts, Inspection, Role } from "../types.js";
import { Command, type Values } from "./command.js";
import { type Choice, options, valueOf } from "./fields.js";
import { inPageWords, messageOf } from "./messages.js";
import { bytes, thousands } from "./report.js";

const ROLES: [Role, string][] = [
  ["genotypes", "Genotypes"],
  ["traits", "Traits"],
  ["covariates", "Covariates"],
  ["list", "List or model"],
  ["genes", "Genes"],
  ["unused", "Unused"],
];

export class ChosenFiles {
  readonly all = new Map<string, File>();
  /** What the files held when they were last read. It stays on show while they are read again. */
  contents?: Inspection;
  /** Why they could not be looked at, where no one file is to blame. */
  problem = "";
  readonly #roles = new Map<string, Role>();
  #reading?: { stop: AbortController; done: Promise<void> };

  /** `howRead` gives the options that decide how a file is read. */
  constructor(
    private readonly onChange: () => void,
    private readonly howRead: () => Values,
  ) {}

  get study(): File[] {
    return this.contents?.study.flatMap((name) => this.all.get(name) ?? []) ?? [];
  }

  having(...roles: Role[]): string[] {
    const files = this.contents?.files.filter(({ role }) => roles.includes(role)) ?? [];
    return files.map(({ name }) => name).filter((name) => this.all.has(name));
  }

  add(files: Iterable<File>): void {
    for (const file of files) this.all.set(file.name, file);
    this.read();
  }

  /** Reads the files again. This is apart from any run, which goes on with the files that it has. */
  read(): void {
    this.#reading?.stop.abort();
    const stop = new AbortController();
    const inspect = async () => {
      const { options } = new Command("qc", this.howRead(), [...this.all.values()]);
      const roles = Object.fromEntries(this.#roles);
      return this.all.size > 0 ? examine({ ...options, roles }, stop) : undefined;
    };
    const settle = (contents: Inspection | undefined, problem: string) => {
      if (stop.signal.aborted) return;
      [this.contents, this.problem, this.#reading] = [contents, problem, undefined];
      this.onChange();
    };
    const done = inspect().then(
      (contents) => {
        settle(contents, "");
      },
      (cause: unknown) => {
        settle(this.contents, messageOf(cause));
      },
    );
    this.#reading = { stop, done };
    this.onChange();
  }

  /** Waits until the files are read, and fails unless all can be used. */
  async check(): Promise<void> {
    // What went wrong may have been the network, before the engine had come.
    if (this.problem) this.read();
    while (this.#reading) await this.#reading.done;
    if (this.all.size === 0)
      throw new Error("choose your files first, or try the simulated example");
    const error = this.problem || this.contents?.files.find((file) => file.error)?.error;
    if (error) throw new Error(error);
    if (!this.contents?.input)
      throw new Error("no file has the role Genotypes. Add such a file, or give one that role");
  }

  #remove(names: string[]): void {
    for (const name of names) {
      this.all.delete(name);
      this.#roles.delete(name);
    }
    this.read();
  }

  /** `remarks` gives what else there is to say of a file. */
  render(remarks: (facts: FileFacts) => Partial<FileFacts>): TemplateResult | undefined {
    if (this.all.size === 0) return undefined;
    const input = this.contents?.input;
    const row = (file: File) => {
      const facts = this.contents?.files.find(({ name }) => name === file.name);
      return this.#row(file, facts && { ...facts, ...remarks(facts) });
    };
    return html`<div class="files">
      <ul aria-label="Files">
        ${repeat(this.all.values(), ({ name }) => name, row)}
      </ul>
      <div class="row">
        <p aria-live="polite">
          ${this.#reading ? "Reading the files…" : input && html`<b>${thousands(input.samples)} samples and ${thousands(input.variants)} variants</b> in ${input.files.join(", ")}.`}
        </p>
        <button
          type="button"
          class="plain link"
          @click=${() => {
            this.#remove([...this.all.keys()]);
          }}
        >
          Remove all files
        </button>
      </div>
      ${input?.notes.map((note) => html`<p class="note">${note}</p>`)}
      ${this.problem ? html`<p class="error">${inPageWords(this.problem)}</p>` : nothing}
    </div>`;
  }

  #row({ name, size }: File, facts?: FileFacts): TemplateResult {
    const role = this.#roles.get(name) ?? facts?.role;
    const choices: Choice[] = role ? ROLES : [["", "…"], ...ROLES];
    const choose = (event: Event) => {
      const chosen = ROLES.find(([value]) => value === valueOf(event));
      if (chosen) this.#roles.set(name, chosen[0]);
      this.read();
    };
    return html`<li>
      <span>${name} <span class="note">${bytes(size)}</span></span>
      <select aria-label="Role of ${name}" @change=${choose}>
        ${options(choices, role ?? "")}
      </select>
      <button
        type="button"
        class="plain"
        aria-label="Remove ${name}"
        @click=${() => {
          this.#remove([name]);
        }}
      >
        ×
      </button>
      <p class=${facts?.error ? "error" : "note"} aria-live="polite">
        ${facts?.error ? inPageWords(facts.error) : facts?.note}
      </p>
    </li>`;
  }
}
