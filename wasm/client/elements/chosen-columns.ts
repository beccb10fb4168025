// The trait and the covariates, among the columns of the analyser's files.

import { html, nothing, type TemplateResult } from "lit";
import type { SampleColumn } from "../types.js";
import type { ChosenFiles } from "./chosen-files.js";
import type { Values } from "./command.js";
import { checkbox, type Choice, select } from "./fields.js";
import { thousands } from "./report.js";

export class ChosenColumns {
  #trait?: string;
  readonly #ticked = new Set<string>();

  constructor(
    private readonly files: ChosenFiles,
    private readonly onChange: () => void,
  ) {}

  get #all(): SampleColumn[] {
    return this.files.contents?.columns.filter(({ file }) => this.files.all.has(file)) ?? [];
  }

  get #traits(): SampleColumn[] {
    const files = this.files.having("traits");
    return this.#all.filter(
      (column) => (column.isOwn || files.includes(column.file)) && (column.asTrait ?? column.error),
    );
  }

  /** As with `--pheno`, a file of traits goes before the study's own. Between two, the user chooses. */
  get trait(): SampleColumn | undefined {
    const [traits, files] = [this.#traits, this.files.having("traits")];
    const isUsual = ({ isUsual, isOwn }: SampleColumn) =>
      isUsual && files.length === (isOwn ? 0 : 1);
    return traits.find((column) => key(column) === this.#trait) ?? traits.find(isUsual);
  }

  get #offered(): SampleColumn[] {
    const trait = this.trait;
    return this.#all.filter((column) => column.name && column !== trait);
  }

  get covariates(): SampleColumn[] {
    return this.#offered.filter((column) => this.#ticked.has(key(column)));
  }

  /** Fails if there is a choice of traits to make. Some methods can do without one. */
  check(needsTrait: boolean): void {
    const hasFile = this.files.having("traits").length > 0;
    if (!this.trait && (hasFile || (needsTrait && this.#traits.length > 0)))
      throw new Error(
        this.#traits.length > 1
          ? "the files hold several traits; choose one under “Trait”"
          : "no trait is chosen under “Trait”",
      );
  }

  get values(): Values {
    const [trait, covariates] = [this.trait, this.covariates];
    const names = new Set(covariates.filter(({ isOwn }) => !isOwn).map(({ file }) => file));
    const read = this.#all.filter(({ file, isOwn }) => isOwn || names.has(file));
    const spelt = (column: SampleColumn) => {
      const isShared = read.some((other) => other !== column && isAlike(other, column));
      return `${isShared ? `${column.file}:` : ""}${column.name ?? ""}`;
    };
    return {
      pheno: trait && !trait.isOwn ? this.files.all.get(trait.file) : undefined,
      "pheno-name": trait?.name ?? "",
      covar: [...names].flatMap((name) => this.files.all.get(name) ?? []),
      "covar-name": covariates.map(spelt).join(","),
    };
  }

  render(): TemplateResult | undefined {
    if (this.#all.length === 0) return undefined;
    const [trait, offered] = [this.trait, this.#offered];
    const traits = this.#traits.map((column): Choice => [
      key(column),
      `${title(column)}: ${column.asTrait ?? "cannot be read"}`,
    ]);
    const choose = (chosen: string) => {
      this.#trait = chosen;
      this.onChange();
    };
    const tick = (column: SampleColumn) =>
      checkbox(title(column), this.#ticked.has(key(column)), (isOn) => {
        if (isOn) this.#ticked.add(key(column));
        else this.#ticked.delete(key(column));
        this.onChange();
      });
    const count = `${thousands(this.covariates.length)} of ${thousands(offered.length)} ticked`;
    return html`${select("Trait", trait ? traits : [["", "Choose…"], ...traits], trait ? key(trait) : "", choose)}
    ${
      offered.length > 0
        ? html`<fieldset>
            <legend>Covariates <span class="note">${count}</span></legend>
            <div class="many">${offered.map(tick)}</div>
          </fieldset>`
        : nothing
    }`;
  }
}

function key({ file, name }: SampleColumn): string {
  return JSON.stringify([file, name]);
}

function title({ file, name }: SampleColumn): string {
  return name ? `${name} (${file})` : file;
}

/** Whether the engine could take one name for the other. Without a header, PHENO1 is COVAR1 too. */
function isAlike(...columns: [SampleColumn, SampleColumn]): boolean {
  const [one, other] = columns.map(({ name }) => name?.toUpperCase().replace("COVAR", "PHENO"));
  return one === other;
}
