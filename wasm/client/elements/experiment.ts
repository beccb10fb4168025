import { html, nothing } from "lit";
import type { Cause, Control } from "../types.js";
import { catalogue, flagsOf } from "./catalogue.js";
import { Command } from "./command.js";
import { timed } from "./panel.js";
import { excerpt, filesOf } from "./report.js";
import { type Outcome, Simulator } from "./simulator.js";

/** `<interloci-experiment>`: any method on a simulated study, or a power study. */
export class Experiment extends Simulator {
  protected readonly usual: Record<string, string> = {
    method: "2lomb",
    model: "pure2",
    snps: "500",
  };

  protected subject(): unknown {
    return nothing;
  }

  protected simulate(control: Control): Promise<Outcome> {
    return experiment(this.settings, control);
  }
}

export async function experiment(
  settings: Record<string, string>,
  control: Control,
): Promise<Outcome> {
  const method = catalogue.commands.find(({ name }) => name === settings.method)?.name;
  if (!method) throw new Error(`there is no method ${settings.method ?? ""}`);
  const commands: Command[] = [];
  let truth: Cause[] | undefined;
  const run = async () => {
    let study: File[] = [];
    if (method !== "power" && method !== "simulate") {
      const own = flagsOf("simulate").filter(({ heading }) => heading === null);
      const simulation = new Command(
        "simulate",
        Object.fromEntries(own.map(({ name }) => [name, settings[name]])),
      );
      const made = await simulation.run(control);
      study = filesOf(made, simulation.prefix, ["bed", "bim", "fam"]);
      truth = made.truth ?? [];
      commands.push(simulation);
    }
    const analysis = new Command(method, settings, study);
    commands.push(analysis);
    return analysis.run(control);
  };
  const [result, news] = await timed(run());
  const { finding, figures } = await excerpt(result, settings.figures?.split(/[\s,]+/));
  const told = truth && planted(truth, Number(settings.background) > 0);
  const view = html`${told && html`<p><b>The truth:</b> ${told}</p>`} ${finding}
    <div class="figures">${figures}</div>`;
  return { commands, news, view };
}

function planted(truth: Cause[], hasBackground: boolean): string {
  const list = new Intl.ListFormat("en-GB");
  const causes = truth
    .filter(({ snps }) => snps.length > 0)
    .map(({ snps }) =>
      snps.length > 8
        ? `${String(snps.length)} SNPs each add a little`
        : `${list.format(snps)} act on the trait`,
    );
  if (hasBackground) causes.push("many SNPs in the background each add a little");
  return `${causes.join("; ") || "no SNP has any effect"}.`;
}
