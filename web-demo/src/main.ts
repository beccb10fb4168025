import {
  analyze,
  type AnalysisOptions,
  type PairTest,
  type Progress,
  type Result,
} from "interloci";
import { element } from "./elements.js";
import { showResult } from "./results.js";

const settings = element("settings", HTMLFieldSetElement);
const running = element("running", HTMLElement);
const error = element("error", HTMLElement);

element("form", HTMLFormElement).addEventListener("submit", (event) => {
  event.preventDefault();
  void run(chosenAnalysis);
});
element("demo", HTMLButtonElement).addEventListener("click", () => {
  void run(() => ({ method: "demo" }));
});

type PairMethod = "2lomb" | "scan" | "demo";

const GENOTYPES =
  /\.(bed|bim|fam|pgen|pvar|psam|t?ped|map|tfam|t?raw|vcf|bcf|bgen|log|nosex|hh|tbi|csi)(\.(b?gz|zst))?$/i;

function chosenAnalysis(): AnalysisOptions & { method: PairMethod } {
  const chosen = [...(element("files", HTMLInputElement).files ?? [])];
  const files = chosen.filter((file) => GENOTYPES.test(file.name));
  const others = chosen.filter((file) => !files.includes(file)).sort((a, b) => a.size - b.size);
  // Among tables alone, the largest holds the genotypes.
  if (files.length === 0) files.push(...others.splice(-1));
  if (others.length > 1) {
    throw new Error(`choose one trait file, not ${others.map((file) => file.name).join(" and ")}`);
  }
  const typed = (id: string) => element(id, HTMLInputElement).value.trim() || undefined;
  const covarName = typed("covar-name");
  const input = {
    covar: covarName ? others[0] : undefined,
    covarName,
    files,
    pheno: others[0],
    phenoName: typed("pheno-name"),
  };
  const method = element("method", HTMLSelectElement).value as "2lomb" | PairTest;
  return method === "2lomb" ? { method, ...input } : { method: "scan", test: method, ...input };
}

async function run(options: () => AnalysisOptions & { method: PairMethod }): Promise<void> {
  const backend = element("backend", HTMLSelectElement).value as AnalysisOptions["backend"];
  const cancel = new AbortController();
  element("cancel", HTMLButtonElement).onclick = () => {
    cancel.abort();
  };
  show(true);
  let result: Result<PairMethod> | undefined;
  try {
    const control = { onProgress: progressBar(), signal: cancel.signal };
    result = await analyze({ ...options(), backend }, control);
  } catch (cause) {
    if (!cancel.signal.aborted) error.textContent = `Error: ${(cause as Error).message}`;
  }
  show(false, result);
}

function show(isRunning: boolean, result?: Result<PairMethod>): void {
  settings.disabled = isRunning;
  running.hidden = !isRunning;
  if (isRunning) error.textContent = "";
  element("results", HTMLElement).hidden = !result;
  if (result) showResult(result);
}

function progressBar(): (progress: Progress) => void {
  const [bar, label] = [element("progress", HTMLProgressElement), element("stage", HTMLElement)];
  bar.removeAttribute("value");
  label.textContent = "Reading the study…";
  let stageStart = 0;
  return ({ stage, fraction, device }) => {
    if (fraction === 0) stageStart = performance.now();
    const secondsLeft = (((performance.now() - stageStart) / 1000) * (1 - fraction)) / fraction;
    const left = fraction > 0 ? `, ${Math.ceil(secondsLeft).toLocaleString("en")} s left` : "…";
    label.textContent = `${stage} on ${device}${left}`;
    bar.value = fraction;
  };
}
