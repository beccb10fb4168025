import { html, LitElement, nothing, type TemplateResult } from "lit";
import { drawPair } from "../index.js";
import type { Pair } from "../types.js";
import { checkbox, input } from "./fields.js";
import { engineMarkup, pValue, thousands } from "./report.js";

const ROWS_AT_FIRST = 20;
const MAX_ROWS = 200;
/** The page gets a turn after so many pairs have been sorted. */
const PAIRS_IN_A_TURN = 5000;

interface Column {
  name: string;
  text: (pair: Pair) => string;
  compare: (one: Pair, other: Pair) => number;
}

const collator = new Intl.Collator("en", { numeric: true });
const words = (name: string, text: Column["text"]): Column => ({
  name,
  text,
  compare: (one, other) => collator.compare(text(one), text(other)),
});
const P: Column = {
  name: "p",
  text: ({ log10p }) => pValue(log10p),
  compare: (one, other) => other.log10p - one.log10p,
};
const COLUMNS: Column[] = [
  words("Pair", ({ snp1, snp2 }) => `${snp1} × ${snp2}`),
  words("Test", ({ test }) => test),
  P,
  {
    name: "Adjusted p",
    text: ({ pAdj }) => pValue(-Math.log10(pAdj)),
    compare: (one, other) => one.pAdj - other.pAdj,
  },
  words("Verdict", ({ significant, verdict }) => (significant ? verdict : "not significant")),
  words(
    "Places",
    ({ chr1, pos1, chr2, pos2 }) => `${chr1}:${String(pos1)}, ${chr2}:${String(pos2)}`,
  ),
  words("Genes", ({ genes }) => genes?.map((names) => names || "–").join(" × ") ?? ""),
];

/** All of a report's pairs, to sort and filter. It takes its style from the report around it. */
export class PairTable extends LitElement {
  pairs: Pair[] = [];
  #view = { column: P, direction: 1, filter: "", isSignificantOnly: false, count: ROWS_AT_FIRST };
  #rows: Pair[] = [];
  #matches = 0;
  #open?: { pair: Pair; figure: Node | string };

  protected override createRenderRoot(): HTMLElement {
    return this;
  }

  protected override firstUpdated(): void {
    this.#change({});
  }

  #change(change: object): void {
    this.#view = { ...this.#view, count: ROWS_AT_FIRST, ...change };
    void this.#choose();
  }

  /** Only the rows on show are ever in order, so that a long list holds nothing up. */
  async #choose(): Promise<void> {
    const view = this.#view;
    const sought = view.filter.toLowerCase().split(/\s+/).filter(Boolean);
    const isWanted = (pair: Pair) => {
      if (view.isSignificantOnly && !pair.significant) return false;
      const text =
        sought.length > 0
          ? [pair.snp1, pair.snp2, pair.genes, pair.test, pair.significant && pair.verdict]
              .filter(Boolean)
              .join(" ")
              .toLowerCase()
          : "";
      return sought.every((word) => text.includes(word));
    };
    const order = (one: Pair, other: Pair) => view.direction * view.column.compare(one, other);
    let [rows, matches]: [Pair[], number] = [[], 0];
    for (let start = 0; start < this.pairs.length; start += PAIRS_IN_A_TURN) {
      if (start > 0) await new Promise((resolve) => setTimeout(resolve));
      if (view !== this.#view) return;
      const wanted = this.pairs.slice(start, start + PAIRS_IN_A_TURN).filter(isWanted);
      const last = rows[view.count - 1];
      matches += wanted.length;
      rows = [...rows, ...wanted.filter((pair) => !last || order(pair, last) < 0)]
        .sort(order)
        .slice(0, view.count);
    }
    [this.#rows, this.#matches] = [rows, matches];
    this.requestUpdate();
  }

  async #toggle(pair: Pair): Promise<void> {
    this.#open =
      this.#open?.pair === pair
        ? undefined
        : {
            pair,
            figure: await drawPair(pair).then(
              (markup) => engineMarkup(markup).firstChild as Node,
              String,
            ),
          };
    this.requestUpdate();
  }

  protected override render(): TemplateResult {
    const { filter, isSignificantOnly, count } = this.#view;
    const columns = COLUMNS.filter(({ name }) => name !== "Genes" || this.pairs[0]?.genes);
    const hasMore = this.#matches > count;
    return html` <div class="row">
        ${input("Find a SNP, gene, test or verdict", filter, (filter) => {
          this.#change({ filter });
        })}
        ${checkbox("Significant only", isSignificantOnly, (isSignificantOnly) => {
          this.#change({ isSignificantOnly });
        })}
      </div>
      <div class="scroll" tabindex="0">
        <table class="all-pairs">
          <thead>
            <tr>
              ${columns.map((column) => this.#heading(column))}
            </tr>
          </thead>
          <tbody>
            ${this.#rows.map((pair) => this.#row(pair, columns))}
          </tbody>
        </table>
      </div>
      <div class="row">
        <p class="note" role="status">
          ${thousands(this.#rows.length)} of ${thousands(this.#matches)} shown. Choose a pair to see
          its table. ${hasMore && count >= MAX_ROWS ? "The rest are in the download of pairs." : ""}
        </p>
        ${
          hasMore && count < MAX_ROWS
            ? html`<button
                type="button"
                @click=${() => {
                  this.#change({ count: count + 60 });
                }}
              >
                Show more
              </button>`
            : nothing
        }
      </div>`;
  }

  #heading(column: Column): TemplateResult {
    const direction = column === this.#view.column ? this.#view.direction : 0;
    const sort = () => {
      this.#change({ column, direction: -direction || 1 });
    };
    return html`<th
      scope="col"
      aria-sort=${["descending", "none", "ascending"][direction + 1] ?? nothing}
    >
      <button type="button" class="plain" @click=${sort}>${column.name}</button>
    </th>`;
  }

  #row(pair: Pair, [first, ...rest]: Column[]): TemplateResult {
    const figure = this.#open?.pair === pair && this.#open.figure;
    return html` <tr class="choosable" @click=${() => this.#toggle(pair)}>
        <td>
          <button type="button" class="plain link" aria-expanded=${Boolean(figure)}>
            ${first?.text(pair)}
          </button>
        </td>
        ${rest.map(({ text }) => html`<td>${text(pair)}</td>`)}
      </tr>
      ${
        figure
          ? html`<tr>
              <td class="opened" colspan=${rest.length + 1}>${figure}</td>
            </tr>`
          : nothing
      }`;
  }
}

declare global {
  interface HTMLElementTagNameMap {
    "interloci-pair-table": PairTable;
  }
}
