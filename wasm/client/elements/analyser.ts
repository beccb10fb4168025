import { html, nothing, type TemplateResult } from "lit";
import { inspect } from "../index.js";
import type { Control, Method } from "../types.js";
import { catalogue, type Flag, flagsOf } from "./catalogue.js";
import { ChosenFiles } from "./chosen-files.js";
import { Command, type Values } from "./command.js";
import { checkbox, field, input, onSubmit, options, valueOf } from "./fields.js";
import { Panel, timed } from "./panel.js";
import { commands, Downloads, wholeReport } from "./report.js";

const METHODS: Record<string, [Method, string][]> = {
  Pairs: [
    ["2lomb", "2LOmb"],
    ["scan", "Scan every pair"],
    ["pair", "One pair"],
  ],
  "Beyond pairs": [
    ["mdr", "MDR"],
    ["forest", "Random forest"],
    ["cart", "CART"],
    ["c50", "C5.0"],
    ["logic", "Logic regression"],
    ["apply", "Apply a fitted model"],
  ],
  Data: [
    ["qc", "Quality control"],
    ["ld", "Linkage"],
  ],
  Planning: [
    ["simulate", "Simulate a study"],
    ["power", "Power study"],
  ],
};
/** The flags that are on show without opening anything. */
const FOREMOST = [
  "test",
  "max-order",
  "fit",
  "model",
  "snps",
  "samples",
  "scenarios",
  "methods",
  "vary",
  "replicates",
];
/** The flags that have controls of their own. */
const OF_COLUMNS = ["pheno", "pheno-name", "covar", "covar-name"];
const SECTIONS: [string, Flag["heading"][]][] = [
  ["More options of the method", [null]],
  ["Filters", ["Filters"]],
  ["How the files are read", ["Input", "Trait"]],
  ["Device", ["Running"]],
];

/** `<interloci-analyser>`: every command, on the user's own files. */
export class Analyser extends Panel {
  readonly #files = new ChosenFiles(() => {
    this.requestUpdate();
  });
  #chosenMethod?: Method;
  #simulatesOnStudy = false;
  #isDraggedOver = false;
  /** What was typed: the method's own flags by method, and those that all share under "". */
  readonly #typed: Record<string, Record<string, string>> = {
    simulate: { model: "pure2", snps: "1000" },
    power: {
      model: "odds1",
      snps: "100",
      methods: "interaction,compositional",
      vary: "samples=400,800,1600,3200",
    },
  };
  #shown?: { command: Command; report: HTMLElement; downloads: Downloads };

  get #method(): Method {
    const asked = catalogue.commands.find(({ name }) => name === this.getAttribute("method"));
    return this.#chosenMethod ?? asked?.name ?? "2lomb";
  }

  get #isPlanning(): boolean {
    return this.#method === "simulate" || this.#method === "power";
  }

  get #usesStudy(): boolean {
    return !this.#isPlanning || (this.#simulatesOnStudy && this.#files.all.size > 0);
  }

  get #flags(): Flag[] {
    const applies = ({ heading }: Flag) =>
      this.#usesStudy || heading === null || heading === "Running";
    return flagsOf(this.#method).filter((flag) => applies(flag) && !OF_COLUMNS.includes(flag.name));
  }

  #store({ heading }: Pick<Flag, "heading">): Record<string, string> {
    return (this.#typed[heading ? "" : this.#method] ??= {});
  }

  #command(): Command {
    const values: Values = {
      ...this.#store({ heading: null }),
      ...(this.#usesStudy && this.#files.values),
    };
    for (const flag of this.#flags) {
      const text = this.#store(flag)[flag.name] ?? "";
      values[flag.name] = (flag.kind === "file" && this.#files.all.get(text)) || text;
    }
    return new Command(this.#method, values, this.#usesStudy ? this.#files.study : []);
  }

  #changeFiles(change: (all: Map<string, File>) => void): void {
    change(this.#files.all);
    this.#files.contents = undefined;
    void this.perform((control) => this.#inspect(control).then(() => ""));
  }

  #add(files: Iterable<File>): void {
    this.#changeFiles((all) => {
      for (const file of files) all.set(file.name, file);
    });
  }

  async #inspect(control: Control): Promise<void> {
    if (this.#files.all.size === 0) return;
    const ofReading = flagsOf("qc").filter(({ heading }) => heading === "Input");
    const reading = Object.fromEntries(
      ofReading.map((flag) => [flag.name, this.#store(flag)[flag.name]]),
    );
    control.onProgress?.({ stage: "Reading the files", fraction: 0, device: "" });
    this.#files.contents = await inspect(
      new Command("qc", reading, [...this.#files.all.values()]).options,
      control,
    );
  }

  async #run(control: Control): Promise<string> {
    if (this.#usesStudy) {
      if (this.#files.all.size === 0)
        throw new Error("choose your files first, or try the simulated example");
      if (!this.#files.contents) await this.#inspect(control);
      const needsTrait = !this.#isPlanning && !["qc", "ld", "apply"].includes(this.#method);
      if (needsTrait && this.#files.isUndecided)
        throw new Error("the files hold several traits; choose one under “Trait”");
    }
    return this.#show(this.#command(), control);
  }

  async #show(command: Command, control: Control): Promise<string> {
    this.#shown?.downloads.close();
    this.#shown = undefined;
    const [result, news] = await timed(command.run(control));
    this.#shown = { command, report: await wholeReport(result), downloads: new Downloads(result) };
    this.requestUpdate();
    await this.updateComplete;
    this.#shown.report.querySelector(".finding")?.scrollIntoView({ block: "nearest" });
    return news;
  }

  protected content(): TemplateResult {
    const example = (control: Control) =>
      this.#show(new Command("demo", { snps: "2000" }), control);
    return html` <form @submit=${onSubmit(() => this.perform((control) => this.#run(control)))}>
        ${this.#dropZone()}
        ${this.#files.list((name) => {
          this.#changeFiles((all) => all.delete(name));
        })}
        ${this.#usesStudy ? this.#files.columns() : nothing} ${this.#methodFields()}
        <div>${SECTIONS.map(([title, headings]) => this.#section(title, headings))}</div>
        <div class="row">
          <button class="primary">Run</button>
          <button type="button" @click=${() => this.perform(example)}>
            Try a simulated example
          </button>
        </div>
      </form>
      ${this.status()}
      ${this.#shown && html`<div class="outcome">${commands([this.#shown.command])} ${this.#shown.downloads.render()} ${this.#shown.report}</div>`}`;
  }

  #dropZone(): TemplateResult {
    const drag = (event: DragEvent) => {
      event.preventDefault();
      this.#isDraggedOver = event.type === "dragover";
      if (event.type === "drop") this.#add(event.dataTransfer?.files ?? []);
      this.requestUpdate();
    };
    const choose = ({ target }: Event) => {
      const picker = target as HTMLInputElement;
      this.#add([...(picker.files ?? [])]);
      // Otherwise choosing a file again, after it was mended, would not count as a change.
      picker.value = "";
    };
    return html`<label
      class="drop ${this.#isDraggedOver ? "over" : ""}"
      @dragover=${drag}
      @dragleave=${drag}
      @drop=${drag}
    >
      <input type="file" multiple @change=${choose} />
      <b>Choose your files, or drop them here</b>
      <span class="note"
        >PLINK, PLINK 2, VCF, BCF or a table, with any files of traits, covariates, lists or genes.
        They stay on this computer.</span
      >
    </label>`;
  }

  #methodFields(): TemplateResult {
    const own = this.#store({ heading: null });
    const snp = (name: string, label: string) =>
      input(label, own[name] ?? "", (text) => (own[name] = text));
    const choose = (event: Event) => {
      this.#chosenMethod = valueOf(event) as Method;
      this.requestUpdate();
    };
    const simulateOnStudy = (isOn: boolean) => {
      this.#simulatesOnStudy = isOn;
      this.requestUpdate();
    };
    return html`<div class="fields">
      <div class="flag">
        <label class="field"
          ><span>Method</span>
          <select aria-label="Method" @change=${choose}>
            ${Object.entries(METHODS).map(([group, methods]) => html`<optgroup label=${group}>${options(methods, this.#method)}</optgroup>`)}
          </select>
        </label>
        <p class="note">${catalogue.commands.find(({ name }) => name === this.#method)?.about}</p>
      </div>
      ${this.#method === "pair" ? [snp("snp1", "First SNP"), snp("snp2", "Second SNP")] : nothing}
      ${this.#isPlanning && this.#files.all.size > 0 ? checkbox("Simulate on top of my genotypes", this.#simulatesOnStudy, simulateOnStudy) : nothing}
      ${this.#flags.filter(({ name }) => FOREMOST.includes(name)).map((flag) => this.#field(flag))}
    </div>`;
  }

  #section(title: string, headings: Flag["heading"][]): TemplateResult {
    const flags = this.#flags.filter(
      ({ name, heading }) => headings.includes(heading) && !FOREMOST.includes(name),
    );
    const set = flags.filter((flag) => this.#store(flag)[flag.name]).map(({ name }) => `--${name}`);
    return html`<details ?hidden=${flags.length === 0}>
      <summary>${title} <span class="note">${set.join(" ")}</span></summary>
      <div class="fields">${flags.map((flag) => this.#field(flag))}</div>
    </details>`;
  }

  #field(flag: Flag): TemplateResult {
    const set = (text: string) => {
      this.#store(flag)[flag.name] = text;
      if (flag.heading === "Input") this.#files.contents = undefined;
      // The papers' scenarios bring their own study and methods.
      if (flag.name === "scenarios" && text) this.#typed.power = { scenarios: text };
      this.requestUpdate();
    };
    return field(flag, this.#store(flag)[flag.name] ?? "", set, this.#files.others);
  }
}
