// The engine's report, as a part of a page.

import { html, type TemplateResult } from "lit";
import type { Pair, Result } from "../types.js";
import type { Command } from "./command.js";

/** Markup that the engine wrote, in which it has escaped all that came from a file. */
export function engineMarkup(markup: string): DocumentFragment {
  const template = document.createElement("template");
  template.innerHTML = markup;
  return document.importNode(template.content, true);
}

async function reportOf({ files }: Result): Promise<HTMLElement> {
  const page = (await files.html?.text()) ?? "";
  const main = engineMarkup(page.slice(page.indexOf("<main"), page.lastIndexOf("</main>")));
  const report = Object.assign(document.createElement("div"), { className: "report" });
  report.append(...(main.firstElementChild?.children ?? []));
  // The page that it goes into has a title of its own.
  const title = report.querySelector("h1");
  title?.replaceWith(
    Object.assign(document.createElement("h2"), { textContent: title.textContent }),
  );
  return report;
}

/** All of a report, with a table that sorts and filters in place of its first few pairs. */
export async function wholeReport(result: Result): Promise<HTMLElement> {
  const report = await reportOf(result);
  const table = document.createElement("interloci-pair-table");
  table.pairs = (result as { pairs?: Pair[] }).pairs ?? [];
  report.querySelector(".pairs")?.replaceChildren(table);
  return report;
}

/** A report's finding, and its figures of these kinds in this order, or else its first two. */
export async function excerpt(
  result: Result,
  kinds?: string[],
): Promise<{ finding: Element | null; figures: Element[] }> {
  const report = await reportOf(result);
  const all = [...report.querySelectorAll("figure")];
  const figures = kinds?.flatMap((kind) => all.filter(({ dataset }) => dataset.kind === kind));
  return { finding: report.querySelector(".finding"), figures: figures ?? all.slice(0, 2) };
}

export function commands(all: Command[]): TemplateResult {
  const text = all.join("\n");
  const copy = async ({ target }: Event) => {
    // A frame or a page without HTTPS may have no clipboard. Selected, the text can be copied by key.
    getSelection()?.selectAllChildren((target as Element).previousElementSibling as Element);
    await Promise.resolve()
      .then(() => navigator.clipboard.writeText(text))
      .catch(() => undefined);
  };
  return html`<div class="command">
    <code>${text}</code
    ><button type="button" aria-label="Copy the command" @click=${copy}>Copy</button>
  </div>`;
}

/** Some of a result's files, as the command line would name them. */
export function filesOf({ files }: Result, prefix: string, suffixes: string[]): File[] {
  return suffixes.map((suffix) => new File([files[suffix] ?? ""], `${prefix}.${suffix}`));
}

/** Links that save a result's files. */
export class Downloads {
  readonly #links: { name: string; address: string; size: number }[];

  wasUsed = false;

  constructor({ files }: Result, prefix: string) {
    this.#links = Object.entries(files).map(([suffix, blob]) => ({
      name: `${prefix}.${suffix}`,
      address: URL.createObjectURL(blob),
      size: blob.size,
    }));
  }

  render(): TemplateResult {
    return html`<ul class="chips" aria-label="Downloads">
      ${this.#links.map(({ name, address, size }) => html`<li><a href=${address} download=${name} @click=${() => (this.wasUsed = true)}>${name}</a> <span class="note">${bytes(size)}</span></li>`)}
    </ul>`;
  }
}

export function bytes(count: number): string {
  return count < 1e6 ? `${String(Math.ceil(count / 1e3))} KB` : `${(count / 1e6).toFixed(1)} MB`;
}

export function thousands(count: number): string {
  return count.toLocaleString("en");
}

/** A p-value from its −log₁₀, which does not underflow. */
export function pValue(log10p: number): string {
  if (log10p === Infinity) return "< 1e-300";
  if (log10p < 3) return String(Number((10 ** -log10p).toPrecision(2)));
  const power = Math.ceil(log10p);
  const [digits = "", carried] = (10 ** (power - log10p)).toExponential(1).split("e");
  return `${digits}e-${String(power - Number(carried))}`;
}
