// The analyser's latest report, and the files of those before it.

import { html, nothing, type TemplateResult } from "lit";
import type { Result } from "../types.js";
import type { Command } from "./command.js";
import { commands, Downloads, wholeReport } from "./report.js";

interface Made {
  /** The last is the analysis. Any before it made its study. */
  steps: Command[];
  downloads: Downloads;
  isExample: boolean;
}

export class Reports {
  readonly #made: Made[] = [];
  #latest?: HTMLElement;

  /** Whether leaving the page would lose a report on the user's own files. */
  get isAnyUnsaved(): boolean {
    return this.#made.some(({ isExample, downloads }) => !isExample && !downloads.wasUsed);
  }

  async add(steps: Command[], result: Result, isExample: boolean): Promise<HTMLElement> {
    this.#latest = await wholeReport(result);
    const downloads = new Downloads(result, steps.at(-1)?.prefix ?? "");
    this.#made.unshift({ steps, downloads, isExample });
    return this.#latest;
  }

  /** `isCurrent` tells whether a command is what Run would do now. */
  render(isCurrent: (command: Command) => boolean): TemplateResult | undefined {
    const [latest, ...earlier] = this.#made;
    const analysis = latest?.steps.at(-1);
    if (!latest || !analysis) return undefined;
    const caveat = latest.isExample
      ? "This report is of a simulated study, not of your files."
      : !isCurrent(analysis) &&
        "This report is of earlier files or settings. Press Run for a report on the present ones.";
    const files = ({ steps, downloads }: Made) => html`${commands(steps)} ${downloads.render()}`;
    return html`<div class="outcome">
        ${caveat ? html`<p class="caveat">${caveat}</p>` : nothing} ${files(latest)} ${this.#latest}
      </div>
      ${
        earlier.length > 0
          ? html`<details class="earlier">
              <summary>The files of earlier reports (${earlier.length})</summary>
              <div class="stack">${earlier.map(files)}</div>
            </details>`
          : nothing
      }`;
  }
}
