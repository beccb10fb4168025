import { html, nothing, type TemplateResult } from "lit";
import type { Control, FileFacts, Method, Result } from "../types.js";
import { catalogue, type Flag, flagsOf } from "./catalogue.js";
import { ChosenColumns } from "./chosen-columns.js";
import { ChosenFiles } from "./chosen-files.js";
import { Command, type Values } from "./command.js";
import { DropZone } from "./drop-zone.js";
import { example } from "./example.js";
import { checkbox, field, input, onSubmit, options, valueOf } from "./fields.js";
import { inPageWords } from "./messages.js";
import { Panel, timed } from "./panel.js";
import { Reports } from "./reports.js";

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
    ["ld", "Linkage disequilibrium"],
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

/** What a power study starts from. A scenario brings its own study and methods instead. */
const POWER = {
  model: "odds1",
  snps: "100",
  methods: "interaction,compositional",
  vary: "samples=400,800,1600,3200",
};

/** `<interloci-analyser>`: every command, on the user's own files. */
export class Analyser extends Panel {
  readonly #redraw = () => {
    this.requestUpdate();
  };
  readonly #files = new ChosenFiles(this.#redraw, () =>
    this.#values(flagsOf("qc").filter(isOfReading)),
  );
  readonly #columns = new ChosenColumns(this.#files, this.#redraw);
  readonly #dropZone = new DropZone(this.#redraw, (files) => {
    // The last run's error was about other files.
    this.error = "";
    this.#files.add(files);
  });
  readonly #reports = new Reports();
  #chosenMethod?: Method;
  #simulatesOnStudy = false;
  /** What was typed: the method's own flags by method, and those that all share under "". */
  readonly #typed: Record<string, Record<string, string>> = {
    simulate: { model: "pure2", snps: "1000" },
    power: { ...POWER },
  };

  readonly #warnOfLoss = (event: Event) => {
    if (this.isRunning || this.#reports.isAnyUnsaved) event.preventDefault();
  };

  override connectedCallback(): void {
    super.connectedCallback();
    addEventListener("beforeunload", this.#warnOfLoss);
  }

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    removeEventListener("beforeunload", this.#warnOfLoss);
  }

  protected override explained(message: string): string {
    return inPageWords(message);
  }

  get #method(): Method {
    const asked = catalogue.commands.find(({ name }) => name === this.getAttribute("method"));
    return this.#chosenMethod ?? asked?.name ?? "2lomb";
  }

  get #isPlanning(): boolean {
    return this.#method === "simulate" || this.#method === "power";
  }

  get #needsTrait(): boolean {
    return !this.#isPlanning && !["qc", "ld", "apply"].includes(this.#method);
  }

  get #usesStudy(): boolean {
    return !this.#isPlanning || (this.#simulatesOnStudy && this.#files.all.size > 0);
  }

  get #flags(): Flag[] {
    const applies = ({ heading }: Flag) =>
      this.#usesStudy || heading === null || heading === "Running";
    return flagsOf(this.#method).filter((flag) => applies(flag) && !OF_COLUMNS.includes(flag.name));
  }

  #store({ heading, name }: Flag): Record<string, string> {
    const isOfScenario =
      this.#method === "power" && this.#typed.power?.scenarios && name !== "scenarios";
    return (this.#typed[heading ? "" : isOfScenario ? "scenario" : this.#method] ??= {});
  }

  /** What a control shows. A file that was removed is no longer chosen. */
  #text(flag: Flag): string {
    const text = this.#store(flag)[flag.name];
    if (flag.kind !== "file") return text ?? "";
    if (text === undefined && flag.name === "genes") return this.#files.having("genes")[0] ?? "";
    return [...this.#optionFiles, ...catalogue.scenarios].find((name) => name === text) ?? "";
  }

  get #optionFiles(): string[] {
    return this.#files.having("list", "genes", "traits", "covariates");
  }

  #values(flags: Flag[]): Values {
    const value = (flag: Flag) =>
      (flag.kind === "file" && this.#files.all.get(this.#text(flag))) || this.#text(flag);
    return Object.fromEntries(flags.map((flag) => [flag.name, value(flag)]));
  }

  #command(): Command {
    const { snp1, snp2 } = this.#typed.pair ?? {};
    const values = {
      snp1,
      snp2,
      ...this.#values(this.#flags),
      ...(this.#usesStudy && this.#columns.values),
    };
    if (this.#method === "pair" && !(snp1?.trim() && snp2?.trim()))
      throw new Error("type the names of the two SNPs, under “First SNP” and “Second SNP”");
    if (this.#method === "apply" && !this.#values(this.#flags).fit)
      throw new Error("add the .json report of a tree or a logic model, and choose it under --fit");
    return new Command(this.#method, values, this.#usesStudy ? this.#files.study : []);
  }

  #isCurrent(command: Command): boolean {
    try {
      return command.equals(this.#command());
    } catch {
      // The settings now make no command at all, so they are not those of the report.
      return false;
    }
  }

  async #run(control: Control): Promise<string> {
    if (this.#usesStudy) {
      control.onProgress?.({ stage: "Reading the files", fraction: 0, device: "" });
      await this.#files.check();
      this.#columns.check(this.#needsTrait);
    }
    const command = this.#command();
    return this.#show([command], command.run(control), false);
  }

  async #show(steps: Command[], run: Promise<Result>, isExample: boolean): Promise<string> {
    const [result, news] = await timed(run);
    const report = await this.#reports.add(steps, result, isExample);
    this.requestUpdate();
    await this.updateComplete;
    report.querySelector(".finding")?.scrollIntoView({ block: "nearest" });
    return news;
  }

  /** What only the other choices can tell of a file. */
  #remarks({ name, role, note, error }: FileFacts): Partial<FileFacts> {
    const { trait, covariates } = this.#columns;
    const isNamed = () =>
      this.#flags.some((flag) => flag.kind === "file" && this.#text(flag) === name);
    const isUsed = [trait, ...covariates].some((column) => column?.file === name) || isNamed();
    const idle = {
      traits: "None of its columns is chosen.",
      covariates: "None of its columns is ticked.",
      list: "It is not used until it is chosen for an option, such as --keep under “Filters”.",
      genes: "It is not used until it is chosen for --genes, under “Filters”.",
      genotypes: "",
      unused: "",
    };
    return {
      error: error ?? (trait?.file === name && this.#needsTrait ? trait.error : null),
      note: [note && `${note}.`, !isUsed && idle[role]].filter(Boolean).join(" "),
    };
  }

  protected content(): TemplateResult {
    const tryExample = (control: Control) => {
      const steps: Command[] = [];
      return this.#show(steps, example(this.#method, steps, control), true);
    };
    return html` <form @submit=${onSubmit(() => this.perform((control) => this.#run(control)))}>
        ${this.#dropZone.render(this.#files.all.size > 0)}
        ${this.#files.render((facts) => this.#remarks(facts))}
        ${this.#usesStudy ? this.#columns.render() : nothing} ${this.#methodFields()}
        <div>${SECTIONS.map(([title, headings]) => this.#section(title, headings))}</div>
        <div class="row">
          <button class="primary">Run</button>
          <button type="button" @click=${() => this.perform(tryExample)}>
            Try a simulated example
          </button>
        </div>
      </form>
      ${this.status()} ${this.#reports.render((command) => this.#isCurrent(command))}`;
  }

  #methodFields(): TemplateResult {
    const own = this.#typed.pair ?? {};
    const snp = (name: string, label: string) =>
      input(label, own[name] ?? "", (text) => {
        this.#typed.pair = { ...this.#typed.pair, [name]: text };
        this.requestUpdate();
      });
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
    const set = flags.filter((flag) => this.#text(flag)).map(({ name }) => `--${name}`);
    return html`<details ?hidden=${flags.length === 0}>
      <summary>${title} <span class="note">${set.join(" ")}</span></summary>
      <div class="fields">${flags.map((flag) => this.#field(flag))}</div>
    </details>`;
  }

  #field(flag: Flag): TemplateResult {
    const set = (text: string) => {
      this.#store(flag)[flag.name] = text;
      if (isOfReading(flag)) this.#files.read();
      this.requestUpdate();
    };
    return field(flag, this.#text(flag), set, this.#optionFiles);
  }
}

function isOfReading({ heading, name }: Flag): boolean {
  return (heading === "Input" || heading === "Trait") && !OF_COLUMNS.includes(name);
}
