import { html, type TemplateResult } from "lit";
import { live } from "lit/directives/live.js";
import type { Control, Result } from "../types.js";
import { catalogue } from "./catalogue.js";
import { Command } from "./command.js";
import { checkbox, valueOf } from "./fields.js";
import { timed } from "./panel.js";
import { Penetrances } from "./penetrances.js";
import { excerpt, pValue, thousands } from "./report.js";
import { type Outcome, Simulator } from "./simulator.js";

const [ROWS, COLUMNS] = [
  ["AA", "Aa", "aa"],
  ["BB", "Bb", "bb"],
];
const ALPHA = 0.05;

/** `<interloci-lab>`: a student's own table of risks, and what each kind of test makes of it. */
export class Lab extends Simulator {
  protected readonly usual = { model: "pure2", snps: "500", samples: "1600" };
  protected override readonly typed = ["snps", "samples", "seed"];
  #edited?: Penetrances;
  #keepsFlat = true;

  get #table(): Penetrances | undefined {
    const { model = "", "causal-maf": maf } = this.settings;
    const known = catalogue.models.find((cause) => cause.model === model);
    const values =
      known?.values ?? (model.startsWith("table:") ? model.slice(6).split(",").map(Number) : []);
    const isTable = values.length === 9 && values.every((risk) => risk >= 0 && risk <= 1);
    return (
      this.#edited ??
      (isTable
        ? new Penetrances(
            values.map((risk) => Number(risk.toFixed(6))),
            Number(maf ?? known?.frequencies[0] ?? 0.5),
          )
        : undefined)
    );
  }

  protected override choose(name: string, value: string): void {
    if (name === "model" || name === "causal-maf") this.#edited = undefined;
    super.choose(name, value);
  }

  #edit(table?: Penetrances): void {
    this.#edited = table;
    this.changed();
  }

  protected subject(): TemplateResult {
    const table = this.#table;
    if (!table) return html`<p class="error">${unknownModel()}</p>`;
    const most = Math.max(...table.values, 1e-9);
    const tint = (risk: number) =>
      html`<meter aria-hidden="true" max=${most} value=${risk}></meter>`;
    const alone = (risk: number) => html`<td class="alone">${percent(risk)}%${tint(risk)}</td>`;
    const cell = (at: number, name: string) => {
      const risk = table.values[at] ?? 0;
      const set = (event: Event) => {
        const typed =
          valueOf(event) === "" ? risk : Math.min(Math.max(Number(valueOf(event)) / 100, 0), 1);
        this.#edit(
          this.#keepsFlat ? table.balanced(at, typed) : table.with(at, Number(typed.toFixed(6))),
        );
      };
      return html`<td>
        <input
          type="number"
          min="0"
          max="100"
          step="0.5"
          aria-label="Risk of ${name}, in percent"
          .value=${live(percent(risk))}
          @change=${set}
        />${tint(risk)}
      </td>`;
    };
    const keepFlat = (isOn: boolean) => {
      this.#keepsFlat = isOn;
      this.requestUpdate();
    };
    return html`<div class="sides">
      <table class="risks">
        <caption>
          The risk of disease, in percent
        </caption>
        <tr>
          <td></td>
          ${[...COLUMNS, "A alone"].map((name) => html`<th scope="col">${name}</th>`)}
        </tr>
        ${ROWS.map(
          (row, at) =>
            html`<tr>
              <th scope="row">${row}</th>
              ${COLUMNS.map((column, place) => cell(3 * at + place, `${row} ${column}`))}${alone(table.marginals(0)[at] ?? 0)}
            </tr>`,
        )}
        <tr>
          <th scope="row">B alone</th>
          ${table.marginals(1).map(alone)}
          <td></td>
        </tr>
      </table>
      <div class="stack">
        <p aria-live="polite"><b>${effects(table)}</b></p>
        <p class="note">
          “Alone” is the average of a row or a column, weighted by how common each genotype is. The
          alleles a and b have a frequency of ${table.maf}, and ${percent(table.prevalence)}% of
          people have the disease.
        </p>
        ${checkbox("Balance my changes, to keep the effects alone", this.#keepsFlat, keepFlat)}
        <div>
          <button
            type="button"
            ?disabled=${!this.#edited}
            @click=${() => {
              this.#edit();
            }}
          >
            Reset the table
          </button>
        </div>
      </div>
    </div>`;
  }

  protected async simulate(control: Control): Promise<Outcome> {
    const table = this.#table;
    if (!table) throw new Error(unknownModel());
    const { snps, samples, seed } = this.settings;
    const model = { model: `table:${table.values.join(",")}`, "causal-maf": String(table.maf) };
    const command = new Command("demo", {
      ...model,
      snps,
      samples,
      seed,
      "marginal-p": "0",
      rounds: "1",
    });
    const [result, news] = await timed(command.run(control));
    const { figures } = await excerpt(result, ["singles", "pair"]);
    const view = html`<div class="figures">${await singly(result)} ${pairwise(result)}</div>
      <div class="figures">${figures}</div>`;
    return { commands: [command], news, view };
  }
}

function unknownModel(): string {
  return `The lab's model must be ${catalogue.models.map(({ model }) => model).join(", ")}, or table: and nine risks from 0 to 1.`;
}

function percent(risk: number): string {
  return String(Number((100 * risk).toFixed(2)));
}

function effects(table: Penetrances): string {
  const [isFlatA, isFlatB] = [table.isFlat(0), table.isFlat(1)];
  if (isFlatA !== isFlatB)
    return `SNP ${isFlatA ? "B" : "A"} has an effect alone, and the other has none.`;
  return isFlatA ? "Neither SNP has any effect alone." : "Both SNPs have an effect alone.";
}

function verdict(test: string, outcome: string, evidence: string): TemplateResult {
  return html`<div class="finding">
    <p class="eyebrow">${test}</p>
    <h2>${outcome}</h2>
    <p>${evidence}</p>
  </div>`;
}

async function singly({ files, truth }: Result<"demo">): Promise<TemplateResult> {
  const [header = [], ...rows] = ((await files["single.tsv"]?.text()) ?? "")
    .trim()
    .split("\n")
    .map((line) => line.split("\t"));
  const causal = (truth?.[0]?.snps ?? []).map((snp) => ({
    snp,
    log10p: Number(rows.find(([name]) => name === snp)?.[header.indexOf("log10p")]) || 0,
  }));
  const needed = -Math.log10(ALPHA / rows.length);
  const found = causal.filter(({ log10p }) => log10p >= needed).length;
  return verdict(
    `One SNP at a time: ${thousands(rows.length)} tests`,
    ["Misses both SNPs", "Finds one of the two", "Finds both SNPs"][found] ?? "",
    `${causal.map(({ snp, log10p }) => `${snp} has p = ${pValue(log10p)}`).join(", and ")}. A finding needs p below ${pValue(needed)}.`,
  );
}

function pairwise({ pairs, truth, study }: Result<"demo">): TemplateResult {
  const [first, second] = truth?.[0]?.snps ?? [];
  const pair = pairs.find(({ snp1, snp2 }) => snp1 === first && snp2 === second);
  const tests = (study.variants * (study.variants - 1)) / 2;
  const evidence = pair
    ? `has p = ${pValue(pair.log10p)}`
    : `is not among the best ${String(pairs.length)}`;
  return verdict(
    `Two at a time: ${thousands(tests)} tests`,
    pair?.significant ? "Finds the pair" : "Misses the pair",
    `${first ?? ""} × ${second ?? ""} ${evidence}. A finding needs p below ${pValue(-Math.log10(ALPHA / tests))}.`,
  );
}
