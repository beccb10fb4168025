// A simulated study that shows what a method does.

import type { Control, Method, Result } from "../types.js";
import { Command } from "./command.js";
import { filesOf } from "./report.js";

/** Each SNP of this cause has some effect alone, which trees need. */
const STUDY = { model: "M27", heritability: "0.15", snps: "40", samples: "1000" };

/** Each command that it runs is added to `steps`. */
export async function example(method: Method, steps: Command[], control: Control): Promise<Result> {
  const run = (command: Command) => {
    steps.push(command);
    return command.run(control);
  };
  if (method === "2lomb") return run(new Command("demo", { snps: "2000" }));
  if (method === "power") return run(new Command(method, { ...STUDY, methods: "interaction" }));
  const made = await run(new Command("simulate", STUDY, [], "example"));
  if (method === "simulate") return made;
  const study = filesOf(made, "example", ["bed", "bim", "fam"]);
  const [snp1, snp2] = made.truth?.[0]?.snps ?? [];
  const [fit] =
    method === "apply"
      ? filesOf(await run(new Command("cart", {}, study, "tree")), "tree", ["json"])
      : [];
  return run(new Command(method, { snp1, snp2, fit }, study));
}
