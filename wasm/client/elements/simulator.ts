import { html, nothing, type TemplateResult } from "lit";
import type { Control } from "../types.js";
import { isSetting } from "./catalogue.js";
import type { Command } from "./command.js";
import { input, onSubmit, select } from "./fields.js";
import { Panel } from "./panel.js";
import { commands } from "./report.js";

const LABELS: Record<string, string> = {
  snps: "SNPs",
  "causal-maf": "Minor allele frequency",
  ratio: "Ratio of the causes",
};

/** What a run leaves on show. */
export interface Outcome {
  commands: Command[];
  news: string;
  view: unknown;
}

/**
 * An element that simulates a study and analyses it. Its attributes are the command line's flags, and
 * one with several values, as in `samples="400|1600"`, lets the student choose.
 */
export abstract class Simulator extends Panel {
  /** Values for the attributes that the teacher left out. */
  protected abstract readonly usual: Record<string, string>;
  /** The settings that the student can type in. */
  protected readonly typed: string[] = ["seed"];
  readonly #chosen: Record<string, string> = {};
  #outcome?: Outcome & { isStale?: boolean };

  protected abstract simulate(control: Control): Promise<Outcome>;

  /** What stands above the settings. */
  protected abstract subject(): unknown;

  get #offered(): [string, string[]][] {
    const given = this.getAttributeNames()
      .filter(isSetting)
      .map((name): [string, string] => [name, this.getAttribute(name) || "on"]);
    const all = { ...this.usual, seed: "1", ...Object.fromEntries(given) };
    return Object.entries(all).map(([name, text]) => [
      name,
      text.split("|").map((one) => one.trim()),
    ]);
  }

  protected get settings(): Record<string, string> {
    return {
      ...Object.fromEntries(this.#offered.map(([name, [first = ""]]) => [name, first])),
      ...this.#chosen,
    };
  }

  protected choose(name: string, value: string): void {
    this.#chosen[name] = value;
    this.changed();
  }

  /** What is on show, or on its way, is no longer what the settings would give. */
  protected changed(): void {
    this.cancel();
    if (this.#outcome) this.#outcome.isStale = true;
    this.requestUpdate();
  }

  async #run(control: Control): Promise<string> {
    const outcome = await this.simulate(control);
    control.signal?.throwIfAborted();
    this.#outcome = outcome;
    return outcome.news;
  }

  protected content(): TemplateResult {
    const run = () => this.perform((control) => this.#run(control));
    const again = () => {
      this.choose("seed", String((Number(this.settings.seed) || 0) + 1));
      return run();
    };
    const outcome = this.#outcome;
    return html` <form novalidate @submit=${onSubmit(run)}>
        ${this.subject()}
        <div class="row">${this.#offered.map(([name, values]) => this.#control(name, values))}</div>
        <div class="row">
          <button class="primary">Run</button>
          ${outcome ? html`<button type="button" @click=${again}>Another sample</button>` : nothing}
        </div>
      </form>
      ${this.status()}
      ${
        outcome &&
        html`<div class="outcome">
          ${outcome.isStale && !this.isRunning ? html`<p class="warning">These results are of the settings as they were before.</p>` : nothing}
          ${outcome.view}
          <details>
            <summary>On the command line</summary>
            ${commands(outcome.commands)}
          </details>
        </div>`
      }`;
  }

  #control(name: string, values: string[]): unknown {
    const label =
      LABELS[name] ?? name.replace(/^./, (initial) => initial.toUpperCase()).replaceAll("-", " ");
    const [value = "", set] = [
      this.settings[name],
      (chosen: string) => {
        this.choose(name, chosen);
      },
    ];
    if (values.length > 1)
      return select(
        label,
        values.map((one) => [one, one || "default"]),
        value,
        set,
      );
    return this.typed.includes(name) ? input(label, value, set) : nothing;
  }
}
