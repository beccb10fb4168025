// The analyser's files, and the trait and covariates among them.

import { html, nothing, type TemplateResult } from "lit";
import type { Contents, SampleColumn } from "../types.js";
import type { Values } from "./command.js";
import { checkbox, type Choice, select } from "./fields.js";
import { bytes, thousands } from "./report.js";

export class ChosenFiles {
  readonly all = new Map<string, File>();
  contents?: Contents;
  #trait?: string;
  #covariates: string[] = [];

  constructor(private readonly onChange: () => void) {}

  get study(): File[] {
    return this.contents?.study.flatMap((name) => this.all.get(name) ?? []) ?? [];
  }

  /** The names of those that an option can take. */
  get others(): string[] {
    return [...this.all.keys()].filter((name) => !this.contents?.study.includes(name));
  }

  get #chosenCovariates(): SampleColumn[] {
    return this.contents?.columns.filter((column) => this.#covariates.includes(key(column))) ?? [];
  }

  /** Unless the user says otherwise, a trait file goes before the study's own trait, as with `--pheno`. */
  get #chosenTrait(): SampleColumn | undefined {
    const traits =
      this.contents?.columns.filter(
        (column) => column.asTrait && !this.#covariates.includes(key(column)),
      ) ?? [];
    const hasTraitFile =
      traits.some(({ isOwn }) => !isOwn) && this.#chosenCovariates.every(({ isOwn }) => isOwn);
    return (
      traits.find((column) => key(column) === this.#trait) ??
      traits.find(({ isUsual, isOwn }) => isUsual && isOwn !== hasTraitFile) ??
      traits.find(({ isUsual, isOwn }) => isUsual && !isOwn)
    );
  }

  /** Whether there are traits, but none that could be taken without asking. */
  get isUndecided(): boolean {
    return !this.#chosenTrait && Boolean(this.contents?.columns.some(({ asTrait }) => asTrait));
  }

  get values(): Values {
    const [trait, covariates] = [this.#chosenTrait, this.#chosenCovariates];
    const file = (column?: SampleColumn) =>
      column && !column.isOwn ? this.all.get(column.file) : undefined;
    return {
      pheno: file(trait),
      "pheno-name": trait?.name ?? "",
      covar: file(covariates[0]),
      "covar-name": covariates.map(({ name }) => name).join(","),
    };
  }

  list(remove: (name: string) => void): TemplateResult {
    const input = this.contents?.input;
    const chip = ({ name, size }: File) =>
      html`<li>
        ${name} <span class="note">${bytes(size)}</span
        ><button
          type="button"
          class="plain"
          aria-label="Remove ${name}"
          @click=${() => {
            remove(name);
          }}
        >
          ×
        </button>
      </li>`;
    return html` ${
      this.all.size > 0
        ? html`<ul class="chips" aria-label="Files">
            ${[...this.all.values()].map(chip)}
          </ul>`
        : nothing
    }
    ${input && html`<p><b>${thousands(input.samples)} samples and ${thousands(input.variants)} variants</b> in ${input.files.join(", ")}.</p>`}
    ${input?.notes.map((note) => html`<p class="note">${note}</p>`)}`;
  }

  columns(): TemplateResult | undefined {
    const [all = [], trait] = [this.contents?.columns, this.#chosenTrait];
    const traits = all.flatMap((column): Choice[] =>
      column.asTrait ? [[key(column), `${title(column)}: ${column.asTrait}`]] : [],
    );
    const covariates = all.filter((column) => column.name && column !== trait);
    const choose = (chosen: string) => {
      this.#trait = chosen;
      this.onChange();
    };
    const tick = (column: SampleColumn) =>
      checkbox(title(column), this.#covariates.includes(key(column)), (isOn) => {
        // The covariates are the columns of one file.
        const kept = this.#chosenCovariates.filter(
          (other) => other !== column && other.file === column.file,
        );
        this.#covariates = [...kept, ...(isOn ? [column] : [])].map(key);
        this.onChange();
      });
    if (all.length === 0) return undefined;
    return html`<div class="fields">
      ${select("Trait", trait ? traits : [["", "Choose…"], ...traits], trait ? key(trait) : "", choose)}
      ${
        covariates.length > 0
          ? html`<fieldset class="many">
              <legend>Covariates</legend>
              ${covariates.map(tick)}
            </fieldset>`
          : nothing
      }
    </div>`;
  }
}

function key({ file, name }: SampleColumn): string {
  return JSON.stringify([file, name]);
}

function title({ file, name }: SampleColumn): string {
  return name ? `${name} (${file})` : file;
}
