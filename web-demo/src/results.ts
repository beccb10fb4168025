import type { Pair, Result } from "interloci";
import { element } from "./elements.js";

const MOST_ROWS = 20;

const COLUMNS: Record<string, (pair: Pair) => string> = {
  "SNP 1": (pair) => pair.snp1,
  "SNP 2": (pair) => pair.snp2,
  Statistic: (pair) => pair.stat.toFixed(3),
  "−log₁₀ p": (pair) => pair.log10p.toFixed(1),
  "r²": (pair) => pair.r2.toFixed(2),
  Verdict: (pair) => (pair.significant ? pair.verdict : "not significant"),
  Group: (pair) => pair.group?.toString() ?? "",
  Class: (pair) => pair.risk?.class ?? "",
};

/** Names from users' files reach the page only as `textContent`. */
export function showResult({ summary, device, files, pairs }: Result<"scan">): void {
  const fault = device.gpuFault ? ` The GPU failed, and the CPU took over: ${device.gpuFault}` : "";
  element("summary", HTMLElement).textContent = `${summary}\n\nRan on ${device.name}.${fault}`;

  const downloads = element("downloads", HTMLElement);
  for (const link of downloads.querySelectorAll("a")) URL.revokeObjectURL(link.href);
  downloads.replaceChildren(...Object.entries(files).map(([suffix, blob]) => link(suffix, blob)));

  const table = element("pairs", HTMLTableElement);
  const shown = pairs.slice(0, MOST_ROWS);
  const columns = Object.entries(COLUMNS).filter(([, cell]) => shown.some(cell));
  table.replaceChildren();
  table.createCaption().textContent = "The best pairs";
  const header = table.createTHead().insertRow();
  for (const [name] of columns) {
    header.appendChild(document.createElement("th")).textContent = name;
  }
  const body = table.createTBody();
  for (const pair of shown) {
    const row = body.insertRow();
    for (const [, cell] of columns) row.insertCell().textContent = cell(pair);
  }
}

function link(suffix: string, blob: Blob): HTMLAnchorElement {
  const anchor = document.createElement("a");
  anchor.href = URL.createObjectURL(blob);
  anchor.download = anchor.textContent = `interloci.${suffix}`;
  return anchor;
}
