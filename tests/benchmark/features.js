// node tests/benchmark/features.js [--patience SECONDS] [--only PATTERN] [--no-browser] [SHAPE…]
// Builds the product, and times every feature through every interface beside its fastest installed
// peer. It prints a Markdown table for each shape of study. It is no test.

import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { availableParallelism, tmpdir } from "node:os";
import path from "node:path";
import { parseArgs } from "node:util";
import { launch, repository, serve } from "../browser/harness.js";

/** Flags of `interloci simulate`, or else a line for PLINK's --simulate: frequencies and odds ratios. */
const SHAPES = {
  tiny: "--snps 20 --samples 1600",
  usual: "--snps 5000 --samples 2000",
  large: "--snps 50000 --samples 2000",
  wide: "--snps 30000 --samples 100",
  tall: "--snps 200 --samples 200000",
  unbalanced: "--snps 5000 --samples 2000 --cases 40",
  missing: "--snps 5000 --samples 2000 --missing 0.1",
  linked: "--snps 5000 --samples 2000 --generations 100",
  rare: "5000 snp 0.001 0.02 1 1",
  flood: "5000 snp 0.1 0.5 1.4 mult",
};

const BOOST = "plink1.9 --bfile study --fast-epistasis boost";
const FILTERS = "--geno 0.2 --hwe 1e-6 --maf 0.01";
const ONE_FIT = { permutations: 0 };
/** A name, the study (`few` has 500 of its SNPs at most, or a tenth), the options, and the peers. */
const FEATURES = [
  ["scan: interaction", "study", { method: "scan" }, BOOST],
  ["scan: association", "study", { method: "scan", test: "association" }, BOOST],
  ["scan: compositional", "study", { method: "scan", test: "compositional" }, BOOST],
  [
    "scan: regression",
    "few",
    { method: "scan", test: "regression" },
    "plink1.9 --bfile few --epistasis",
  ],
  [
    "scan: a measurement",
    "study",
    { method: "scan", pheno: "level.txt", test: "regression" },
    "plink1.9 --bfile study --pheno level.txt --epistasis",
  ],
  ["scan: a covariate", "study", { method: "scan", covar: "level.txt" }, BOOST],
  ["scan: FDR", "study", { method: "scan", correction: "fdr" }, BOOST],
  ["scan: permutation", "study", { method: "scan", correction: "permutation" }],
  ["2lomb", "study", { method: "2lomb" }, BOOST],
  ["pair", "study", { method: "pair" }, "plink1.9 --bfile study --twolocus SNP1 SNP2"],
  ["cart: one fit", "few", { method: "cart", folds: 0, ...ONE_FIT }, "rpart cart"],
  ["c50: one fit", "few", { method: "c50", ruleSet: true, ...ONE_FIT }, "C50 c50"],
  ["forest: one fit", "few", { method: "forest", ...ONE_FIT }, "ranger importance"],
  ...["cart", "c50", "forest", "logic", "mdr"].map((method) => [
    `${method}, with its test`,
    "few",
    { method },
  ]),
  ["apply", "few", { method: "apply", fit: "fit.json" }],
  [
    "qc: filters",
    "study",
    { method: "qc", geno: 0.2, hwe: 1e-6, maf: 0.01 },
    ...both(`${FILTERS} --make-bed`),
  ],
  [
    "qc: pruning",
    "study",
    { method: "qc", indepPairwise: [50, 5, 0.2] },
    ...both("--indep-pairwise 50 5 0.2"),
  ],
  [
    "qc: relatedness",
    "study",
    { method: "qc", relCutoff: 0.9 },
    "plink1.9 --bfile study --rel-cutoff 0.9",
    "plink2 --bfile study --make-rel bin4",
  ],
  [
    "qc: components",
    "study",
    { method: "qc", pcs: 10 },
    ...both("--pca 10"),
    "plink2 --bfile study --pca 10 approx",
  ],
  ["ld", "study", { method: "ld" }, "plink1.9 --bfile study --r2 dprime"],
  [
    "simulate",
    "",
    { method: "simulate", snps: 10_000, samples: 5000 },
    "plink1.9 --simulate usual.sim --simulate-ncases 2500 --simulate-ncontrols 2500 --make-bed",
  ],
  ["power", "", { method: "power", model: "odds1", snps: 1000 }],
];

function both(flags) {
  return ["plink1.9", "plink2"].map((program) => `${program} --bfile study ${flags}`);
}

const { values: given, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    patience: { type: "string", default: "60" },
    only: { type: "string", default: "" },
    "no-browser": { type: "boolean" },
  },
});
const [patience, folder] = [Number(given.patience), mkdtempSync(path.join(tmpdir(), "interloci-"))];
const release = path.resolve(repository, process.env.CARGO_TARGET_DIR ?? "target", "release");

/** Its seconds are Infinity if it ran out of patience, and NaN if it failed. */
function run(program, words, { timeout = 1000 * patience, ...more } = {}) {
  const start = performance.now();
  const { status, error, stdout } = spawnSync(program, words, {
    cwd: folder,
    encoding: "utf8",
    timeout,
    killSignal: "SIGKILL",
    ...more,
  });
  const seconds =
    status === 0
      ? (performance.now() - start) / 1000
      : error?.code === "ETIMEDOUT"
        ? Infinity
        : NaN;
  return { seconds, stdout };
}

function must(program, line, more) {
  if (Number.isNaN(run(program, line.split(" "), { timeout: 0, ...more }).seconds))
    throw new Error(`${program} ${line} failed`);
}

/** The median of three, or one run past half a second. */
async function typical(time) {
  const first = await time();
  return first < 0.5
    ? [first, await time(), await time()].sort((one, other) => one - other)[1]
    : first;
}

function prepare(shape) {
  const [plink, interloci] = [
    (line) => must("plink1.9", `${line} --allow-no-sex`),
    (line) => must(`${release}/interloci`, line),
  ];
  const rows = (name) =>
    readFileSync(path.join(folder, name), "utf8")
      .trim()
      .split("\n")
      .map((line) => line.split(/\s+/));
  const write = (name, lines) => writeFileSync(path.join(folder, name), lines.join("\n") + "\n");
  write("usual.sim", ["10000 snp 0.05 0.5 1 1"]);
  write("own.sim", [SHAPES[shape]]);
  if (SHAPES[shape].startsWith("--"))
    interloci(`simulate --model odds1 ${SHAPES[shape]} --out study`);
  else plink("--simulate own.sim --simulate-prevalence 0.1 --seed 1 --make-bed --out study");

  const snps = rows("study.bim").map((row) => row[1]);
  write("level.txt", [
    "FID IID level",
    ...rows("study.fam").map(([family, id], at) => `${family} ${id} ${3 + Math.sin(at)}`),
  ]);
  write("few.list", snps.slice(0, Math.max(500, snps.length / 10)));
  plink("--bfile study --extract few.list --make-bed --recode A --out few");
  const cells = (row, at) => [
    ...row.slice(6).map((cell) => cell.replace("NA", "0")),
    at ? row[5] - 1 : "Class",
  ];
  write(
    "few.txt",
    rows("few.raw").map((row, at) => cells(row, at).join("\t")),
  );
  interloci("logic few --permutations 0 --folds 0 --out fit");
  return { snp1: snps[0], snp2: snps[1] };
}

function commandLine(study, { method, snp1, snp2, ...options }) {
  const flags = Object.entries(options).flatMap(([name, value]) => [
    `--${name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`,
    ...(value === true ? [] : [value].flat().map(String)),
  ]);
  return run(
    `${release}/interloci`,
    [method, study, snp1, snp2, ...flags, "--out", "out"].filter(Boolean),
  ).seconds;
}

function library(study, options) {
  const { seconds, stdout } = run(
    `${release}/examples/analyze`,
    [JSON.stringify(options), study].filter(Boolean),
  );
  return Number.isFinite(seconds) ? Number(/Seconds: (.*)/.exec(stdout)[1]) : seconds;
}

async function inBrowser(page, study, options) {
  const names = [
    ...(study ? ["bed", "bim", "fam"].map((suffix) => `${study}.${suffix}`) : []),
    "level.txt",
    "fit.json",
  ];
  await page.setInputFiles(
    "input",
    names.map((name) => path.join(folder, name)),
  );
  const time = async ([options, patience]) => {
    const { analyze } = await import("/package/dist/index.js");
    const chosen = [...document.querySelector("input").files];
    const named = Object.entries(options).map(([name, value]) => [
      name,
      chosen.find((file) => file.name === value) ?? value,
    ]);
    const [start, signal] = [performance.now(), AbortSignal.timeout(1000 * patience)];
    return analyze({ ...Object.fromEntries(named), files: chosen.slice(0, -2) }, { signal }).then(
      () => (performance.now() - start) / 1000,
      () => (signal.aborted ? Infinity : NaN),
    );
  };
  return page.evaluate(time, [options, patience]);
}

const peerTimes = new Map();
async function peer(line, { snp1, snp2 }) {
  const [program, ...words] = line.replace("SNP1", snp1).replace("SNP2", snp2).split(" ");
  const inPlink = () =>
    run(program, [
      ...words,
      "--allow-no-sex",
      "--out",
      "peer",
      "--threads",
      String(availableParallelism()),
    ]).seconds;
  const inR = () => {
    // Reading the table takes a part of the patience, so a run that is cut off tells nothing.
    const script = path.join(repository, "native-cli/src/benchmark/models.R");
    return Number(
      run("Rscript", [script, words[0], "few.txt", String(availableParallelism())]).stdout || NaN,
    );
  };
  if (!peerTimes.has(line))
    peerTimes.set(line, program.startsWith("plink") ? await typical(inPlink) : inR());
  return { program, seconds: peerTimes.get(line) };
}

function cell(seconds, theirs) {
  if (!Number.isFinite(seconds)) return Number.isNaN(seconds) ? "–" : `> ${patience}`;
  const figure = (number) => String(Number(number.toPrecision(2)));
  return (
    figure(seconds) +
    (theirs
      ? ` (${theirs > patience ? "> " : ""}${figure(Math.min(theirs, patience) / seconds)}×)`
      : "")
  );
}

must("cargo", "build --locked --release -p interloci -p interloci-cli --bins --examples", {
  cwd: repository,
});
if (!given["no-browser"]) must(path.join(repository, "wasm/build"), "");
const server = await serve();
const browser = given["no-browser"] ? undefined : await launch({ webgpu: false });
const page = await browser?.newPage();
await page?.goto(server.origin);

for (const shape of positionals.length > 0 ? positionals : ["usual"]) {
  const snps = prepare(shape);
  peerTimes.clear();
  console.log(
    `\n${shape}: ${SHAPES[shape]}\n\n| Feature | Peer | Command line | Rust API | Browser |\n|---|---|---|---|---|`,
  );
  for (const [name, study, own, ...peers] of FEATURES.filter(
    ([name, study]) => name.match(given.only) && (study || shape === "usual"),
  )) {
    const [options, times] = [{ ...own, ...(own.method === "pair" && snps) }, []];
    for (const line of peers) times.push(await peer(line, snps));
    const [best] = times
      .filter(({ seconds }) => seconds > 0)
      .sort((one, other) => one.seconds - other.seconds);
    const ours = [
      await typical(() => commandLine(study, options)),
      await typical(() => library(study, options)),
      page ? await typical(() => inBrowser(page, study, options)) : NaN,
    ];
    console.log(
      `| ${name} | ${best ? `${best.program} ${cell(best.seconds)}` : "–"} | ${ours.map((seconds) => cell(seconds, best?.seconds)).join(" | ")} |`,
    );
  }
}

await browser?.close();
server.close();
rmSync(folder, { recursive: true });
