import { html, svg, type TemplateResult } from "lit";
import type { Control } from "../types.js";
import { catalogue, type PatternClass } from "./catalogue.js";
import { experiment } from "./experiment.js";
import { type Outcome, Simulator } from "./simulator.js";

/** `<interloci-patterns>`: the 51 classes of two-SNP risk patterns, each to simulate and scan. */
export class Patterns extends Simulator {
  protected readonly usual = {
    pattern: "27",
    snps: "200",
    samples: "1600",
    test: "association,interaction,compositional",
    figures: "pair singles",
  };
  protected override readonly typed = ["samples", "seed"];

  get #bits(): number {
    return Number(this.settings.pattern?.replace(/^M/i, ""));
  }

  protected subject(): TemplateResult {
    const chosen = catalogue.patterns.find(({ bits }) => bits === this.#bits);
    const tile = (pattern: PatternClass) =>
      html`<label title=${title(pattern)}>
        <input
          type="radio"
          name="pattern"
          aria-label=${title(pattern)}
          .checked=${pattern === chosen}
          @change=${() => {
            this.choose("pattern", String(pattern.bits));
          }}
        />
        ${grid(pattern.bits)} M${pattern.bits}
      </label>`;
    return html` <fieldset class="gallery">
        <legend>
          Rows and columns are the genotypes of two SNPs. Filled cells have the higher risk.
        </legend>
        ${catalogue.patterns.map(tile)}
      </fieldset>
      ${chosen && html`<p aria-live="polite"><b>${title(chosen)}.</b> It stands for ${chosen.members} of the 512 patterns: those that it becomes when the SNPs, their alleles, or high and low risk change places.</p>`}`;
  }

  protected simulate(control: Control): Promise<Outcome> {
    const model = this.#bits === 0 ? "null" : `pattern:${String(this.#bits)}`;
    return experiment({ ...this.settings, method: "scan", model }, control);
  }
}

function title({ bits, name }: PatternClass): string {
  return `M${String(bits)}${name ? `, ${name}` : ""}`;
}

function grid(bits: number): TemplateResult {
  const cell = (at: number) =>
    svg`<rect x=${(at % 3) * 13} y=${Math.floor(at / 3) * 13} width="12" height="12" rx="1.5" class=${(bits >> (8 - at)) & 1 ? "high" : "low"} />`;
  return html`<svg width="38" height="38" aria-hidden="true">
    ${Array.from({ length: 9 }, (_, at) => cell(at))}
  </svg>`;
}
