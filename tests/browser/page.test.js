// The site's first page as a hurried person uses it: wrong files, changes of mind, a second run.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { cpSync, existsSync, mkdtempSync, readdirSync, readFileSync } from "node:fs";
import { rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { after, before, describe, test } from "node:test";
import { Analyser, BROWSERS, openBrowser } from "./analyser.js";
import { interloci, paste, program, repository, serve } from "./harness.js";
import { makeStudy } from "./study.js";

const study = makeStudy({ snps: 12, samples: 200 });
const TRIO = ["study.bed", "study.bim", "study.fam"];
const at = (name) => path.join(study.folder, name);
const sheet = (header, row) =>
  [header, ...study.isCase.map((affected, at) => row(`i${at}`, at, +affected))]
    .filter(Boolean)
    .join("\n");
const calls = (at) => study.calls.map((column) => ["0", "1", "2", "NA"][column[at]]);
const snps = study.calls.map((_, snp) => `rs${snp}`);
const table = sheet(
  `id,bmi,status,${snps}`,
  (id, at, y) => `${id},${20 + (at % 13)},${y},${calls(at)}`,
);
const many = Array.from({ length: 300 }, (_, at) => at);
const FILES = {
  "trait.csv": sheet("IID,level", (id, at, y) => `${id},${y + (at % 7) / 4}`),
  "unmatched.csv": sheet("IID,level", (id, at) => `x${id},${at}`),
  "repeated.csv": sheet("IID,level", (id, at) => `i${at >> 1},${at}`),
  "stray.csv": sheet("IID,level", (id, at) => `${id},${at === 5 ? "high" : at}`),
  "covariates.csv": sheet(
    'IID,"Age, years",site',
    (id, at) => `${id},${20 + (at % 41)},${"ab"[at % 2]}`,
  ),
  "dose.csv": sheet("IID,dose", (id, at) => `${id},${at % 9}`),
  "plink.eigenvec": sheet("", (id, at) => `f ${id} ${(at % 5) / 10} ${(at % 3) / 10}`),
  "many.csv": sheet(
    `IID,${many.map((at) => `t${at}`)}`,
    (id, at) => `${id},${many.map((t) => ((at * t) % 17) + 0.5)}`,
  ),
  "keep.txt": sheet("", (id, at) => `f ${at < 150 ? id : "i0"}`),
  "table.csv": table,
  "bad.csv": table.replace(/,[012]\n/, ",7\n"),
  "other.fam": sheet("", (id, at) => `f ${id} 0 0 0 ${1 + (at % 2)}`),
  "study (1).fam": sheet("", (id, at) => `f ${id} 0 0 0 ${at / 4}`),
};
for (const [name, content] of Object.entries(FILES)) writeFileSync(at(name), content);
interloci(study.folder, "cart", "study", "--permutations", "0", "--out", "tree");
const server = await serve();
after(() => {
  server.close();
  rmSync(study.folder, { recursive: true });
});

for (const [name, options] of BROWSERS) {
  describe(name, { skip: options.skip }, () => {
    let browser, page;
    before(async () => ({ browser, page } = await openBrowser(options)));
    after(() => browser.close());

    async function start(...names) {
      const analyser = await Analyser.open(page, `${server.origin}/site/`);
      await analyser.set({ Method: "scan" });
      await analyser.add(names.map(at));
      return analyser;
    }

    /** Runs, and asserts that the command that is shown gives the same in a shell. */
    async function agrees(analyser, suffix = "pairs.tsv") {
      const { error, command, files } = await analyser.run();
      assert.equal(error, "");
      paste(study.folder, command);
      const [file, text] = files.find(([file]) => file.endsWith(suffix));
      assert.ok(text === readFileSync(at(file), "utf8"), command);
      return command;
    }

    test("a trait file that cannot be read gives the command line's error, beside it", async () => {
      for (const file of ["unmatched.csv", "repeated.csv", "stray.csv"]) {
        const analyser = await start(...TRIO, file);
        const { stderr } = spawnSync(program, ["scan", "study", "--pheno", file], {
          cwd: study.folder,
        });
        const expected = String(stderr).replace("error: ", "").trim();
        assert.ok((await analyser.files())[file].error.startsWith(expected), expected);
        const { error, command } = await analyser.run();
        assert.ok(error.includes(expected) && !command, error);
      }
    });

    test("a bad cell of a table is named, and another file never becomes the study", async () => {
      const analyser = await start("bad.csv", "trait.csv");
      const files = await analyser.files();
      assert.deepEqual([files["bad.csv"].role, files["trait.csv"].role], ["genotypes", "traits"]);
      assert.match(files["bad.csv"].error, /"7" in the column "rs11"/);
      assert.match((await analyser.run()).error, /"7"/);
    });

    test("covariates come from several files, and never change the trait", async () => {
      const analyser = await start(...TRIO, "trait.csv", "covariates.csv", "plink.eigenvec");
      await analyser.set({ "Age, years (covariates.csv)": true, "COVAR2 (plink.eigenvec)": true });
      assert.equal(
        await agrees(analyser),
        "interloci scan study.bed --pheno trait.csv --pheno-name level --covar covariates.csv " +
          "--covar plink.eigenvec --covar-name 'Age, years,COVAR2'",
      );
      assert.match(await analyser.text(), /Age, years and COVAR2 \(numeric\)/);
    });

    test("a ticked column can become the trait, which stays while options are typed", async () => {
      const analyser = await start("table.csv");
      await analyser.set({ "bmi (table.csv)": true, Trait: "bmi", "--missing-genotype": "9" });
      assert.match(await analyser.trait(), /^bmi/);
      assert.match(await agrees(analyser), /--pheno-name bmi$/);
    });

    test("between two files of traits, or among 300 columns, the user chooses", async () => {
      const analyser = await start(...TRIO, "many.csv", "dose.csv");
      assert.match((await analyser.run()).error, /choose one under “Trait”/);
      await analyser.set({ Trait: "t299", "Role of dose.csv": "covariates" });
      await analyser.set({ "dose (dose.csv)": true });
      assert.match(await agrees(analyser), /--pheno-name t299 --covar dose.csv/);
    });

    test("another study's table is a question, and the old report is marked and kept", async () => {
      const analyser = await start(...TRIO);
      await agrees(analyser);
      assert.doesNotMatch(await analyser.text(), /earlier files or settings/);
      await analyser.add([at("table.csv")]);
      assert.match((await analyser.run()).error, /study.bed holds genotypes too/);
      assert.match(await analyser.text(), /earlier files or settings/);
      await analyser.press("Remove all files");
      await analyser.add([at("table.csv")]);
      assert.match(await agrees(analyser), /^interloci scan table.csv/);
      assert.match(await analyser.text(), /earlier reports \(1\)/);
      assert.doesNotMatch(await analyser.text(), /earlier files or settings/);
    });

    test("a list that is removed is no longer used, and a .fam serves as a list or as traits", async () => {
      const analyser = await start(...TRIO, "keep.txt");
      assert.match((await analyser.files())["keep.txt"].note, /not used until/);
      await analyser.set({ "--keep": "keep.txt" });
      assert.match(await agrees(analyser), /--keep keep.txt/);
      await analyser.press("Remove keep.txt");
      assert.equal(await agrees(analyser), "interloci scan study.bed");
      await analyser.add([at("other.fam")]);
      assert.match(await agrees(analyser), /--pheno other.fam$/);
      await analyser.set({ "Role of other.fam": "list" });
      await analyser.set({ "--keep": "other.fam" });
      assert.match(await agrees(analyser), /study.bed --keep other.fam$/);
    });

    test("the command works after an earlier report's files, or with a second download", async () => {
      let analyser = await start("study.bed", "study.bim", "study (1).fam");
      assert.equal(await agrees(analyser), "interloci scan study.bed 'study (1).fam'");
      await analyser.add([at("interloci.pairs.tsv")]);
      await analyser.set({ "--pairs": "interloci.pairs.tsv" });
      assert.match(await agrees(analyser), /--out interloci-next$/);

      cpSync(at("tree.json"), at("interloci.json"));
      analyser = await start(...TRIO, "interloci.json");
      await analyser.set({ Method: "apply" });
      assert.match((await analyser.run()).error, /choose it under --fit/);
      await analyser.set({ "--fit": "interloci.json" });
      await agrees(analyser, "predictions.tsv");
    });

    test("a mistyped option is named in plain words, and loses no report", async () => {
      const analyser = await start(...TRIO);
      assert.equal(await analyser.warnsOnLeaving(), false);
      await analyser.run();
      await analyser.set({ "--top": "1.5" });
      const { error, command } = await analyser.run();
      assert.match(error, /--top needs a whole number/);
      assert.equal(command, "interloci scan study.bed");
      assert.equal(await analyser.warnsOnLeaving(), true);
      await analyser.set({ Method: "pair" });
      assert.match((await analyser.run()).error, /“First SNP”/);
    });

    test("adding a file does not end a run, and Cancel leaves the focus on Run", async () => {
      const analyser = await start(...TRIO);
      await analyser.set({ Method: "forest", "--trees": "100000" });
      await analyser.press("Run");
      await analyser.add([at("trait.csv")]);
      await analyser.press("Cancel");
      await page.waitForFunction(() => document.body.textContent.includes("Cancelled."));
      assert.equal(await page.evaluate(() => document.activeElement.textContent), "Run");
    });

    test("the example is of the chosen method, and a scenario hides settings without losing them", async () => {
      const analyser = await start();
      await analyser.set({ Method: "cart" });
      assert.match(
        (await analyser.run("Try a simulated example")).command,
        /\ninterloci cart example.bed$/,
      );
      await analyser.set({ Method: "power", "--replicates": "2", "--scenarios": "2lomb-table2" });
      await analyser.set({ "--scenarios": "" });
      assert.match((await analyser.run()).command, /--model odds1 .*--replicates 2/s);
    });

    test("a dropped folder is called one, and errors and the manual are in view", async () => {
      const analyser = await start(...TRIO, "unmatched.csv");
      const bottom = await page.$eval(
        ".files .error",
        (one) => one.getBoundingClientRect().bottom + scrollY,
      );
      assert.ok(bottom < 650, String(bottom));
      await page.$eval(".drop", (zone) => {
        const items = [{ webkitGetAsEntry: () => ({ isDirectory: true, name: "cohort" }) }];
        zone.dispatchEvent(Object.assign(new Event("drop"), { dataTransfer: { items } }));
      });
      assert.match(await analyser.text(), /cohort is a folder/);
      await page.goto(await page.$eval("main a[href^=manual]", (link) => link.href));
      assert.equal(await page.$eval(":target", (heading) => heading.textContent), "Inputs");
    });

    test("a new version of the site replaces the old one whole, once its pages are closed", async (t) => {
      const folder = mkdtempSync(path.join(tmpdir(), "interloci-site-"));
      cpSync(path.join(repository, "web-demo/dist"), folder, { recursive: true });
      const own = await serve({ site: folder });
      t.after(() => {
        own.close();
        rmSync(folder, { recursive: true });
      });
      const edit = (name, change) =>
        writeFileSync(
          path.join(folder, name),
          change(readFileSync(path.join(folder, name), "utf8")),
        );
      const tab = await browser.newPage();
      const heading = async (tab) => {
        await tab.goto(`${own.origin}/site/`);
        return tab.$eval("h1", (one) => one.textContent);
      };
      const old = await heading(tab);
      await tab.evaluate(() => navigator.serviceWorker.ready.then(() => undefined));
      edit("index.html", (text) => text.replace(`<h1>${old}`, "<h1>New"));
      edit("offline.js", (text) => text.replace(/[\da-f]{64}/, "new"));
      assert.equal(await heading(tab), old);
      await tab.evaluate(async () => void (await (await navigator.serviceWorker.ready).update()));
      await tab.waitForFunction(
        async () => Boolean((await navigator.serviceWorker.ready).waiting),
        { polling: 100 },
      );
      assert.equal(
        await tab.evaluate(async () =>
          (await (await fetch("index.html")).text()).includes("<h1>New"),
        ),
        false,
      );

      await tab.close();
      await page.goto(own.origin);
      await page.waitForFunction(
        async () => (await caches.keys()).every((name) => name.endsWith(" new")),
        { polling: 100 },
      );
      own.close();
      assert.equal(await heading(page), "New");
    });
  });
}

const SHARED = path.join(repository, "../shared/faults/inputs");
const PLINK = "s.bed s.bim s.fam";
const tick = (label) => ({ [label]: true });
/** A folder's number, its files for the page and what is set there, and the same on the command line. */
const AWKWARD = [
  ["01", `${PLINK} trait.csv`, {}, "s --pheno trait.csv --pheno-name status"],
  ["01", `${PLINK} tidy.csv age.csv`, tick("age (age.csv)"), "s --pheno tidy.csv --covar age.csv"],
  ...["plot", "sex", "age"].map((name) => [
    "02",
    `s.vcf ${name}.csv`,
    {},
    `s.vcf --pheno ${name}.csv --pheno-name status`,
  ]),
  ["03", "g.csv status.csv", {}, "g.csv --pheno status.csv"],
  [
    "04",
    `${PLINK} thousands.csv`,
    { "Role of thousands.csv": "covariates", ...tick("cost (thousands.csv)") },
    "s --covar thousands.csv",
  ],
  ["04", `${PLINK} units.csv`, tick("age (units.csv)"), "s --covar units.csv"],
  ["05", "s.vcf trait.txt", {}, "s.vcf --pheno trait.txt"],
  [
    "05",
    "s.vcf trait.txt",
    { "--missing-phenotype": "-9999" },
    "s.vcf --pheno trait.txt --missing-phenotype -9999",
  ],
  ...["06", "07", "08"].map((number) => [number, "g.csv", {}, "g.csv"]),
  ["09", `${PLINK} site.txt`, tick("site (site.txt)"), "s --covar site.txt"],
  ["10", "s.vcf a.txt", {}, "s.vcf --pheno a.txt"],
  ["10", "s.vcf b.txt", {}, "s.vcf --pheno b.txt --pheno-name status"],
  ["11", "g.txt status.csv", {}, "g.txt --pheno status.csv"],
  ["12", "s.vcf t.csv", {}, "s.vcf --pheno t.csv --pheno-name status"],
  ["13", PLINK, {}, "s"],
  ["14", PLINK, { Method: "qc" }, "s"],
  ["15", "g.txt", {}, "g.txt"],
  ["15", "yn.csv", {}, "yn.csv"],
  ["16", "g.csv status.csv", {}, "g.csv --pheno status.csv"],
  ["16", "rqtl.csv", {}, "rqtl.csv"],
  ["17", "s.vcf t.txt", {}, "s.vcf --pheno t.txt --pheno-name status"],
  ["17", "s.vcf years.txt", { Trait: "2019" }, "s.vcf --pheno years.txt --pheno-name 2019"],
  ["18", `${PLINK} trait.xlsx`, {}, "s --pheno trait.xlsx"],
  ...["g.hmp.txt", "matrix.txt", "dart.csv"].map((name) => ["19", name, {}, name]),
  [
    "20",
    `${PLINK} c.csv`,
    { "Role of c.csv": "covariates", ...tick("name (c.csv)") },
    "s --covar c.csv",
  ],
  [
    "21",
    "p.csv",
    { Method: "simulate", "--model": "", "--snps": "5", "--penetrance": "p.csv" },
    "--snps 5 --penetrance p.csv",
  ],
  ["22", "sc.TOML", { Method: "power", "--scenarios": "sc.TOML" }, "sc.TOML"],
];

test(
  "the page and the command line agree on awkward files",
  { skip: !existsSync(SHARED) },
  async (t) => {
    const { browser, page } = await openBrowser(BROWSERS[0][1]);
    t.after(() => browser.close());
    const compare = async ([number, names, settings, words]) => {
      const cwd = path.join(
        SHARED,
        readdirSync(SHARED).find((name) => name.startsWith(number)),
      );
      const analyser = await Analyser.open(page, `${server.origin}/site/`);
      await analyser.add(names.split(" ").map((name) => path.join(cwd, name)));
      await analyser.set({ Method: "scan", ...settings });
      const { error, files } = await analyser.run();
      const flags = [settings.Method ?? "scan", ...words.split(" "), "--out", at("native")];
      const { status, stderr } = spawnSync(program, flags, { cwd, encoding: "utf8" });
      if (status === 0) {
        assert.equal(error, "", `${number} ${names}`);
        const [file, text] = files[0];
        assert.ok(
          text === readFileSync(at(file.replace("interloci", "native")), "utf8"),
          `${number} ${names}`,
        );
      } else {
        // After its first sentence, a message names the controls of each interface.
        assert.ok(error.includes(/^error: (.*?)(\. |\n)/.exec(stderr)[1]), `${error}\n${stderr}`);
      }
    };
    for (const one of AWKWARD) await t.test(`${one[0]}: ${one[3]}`, () => compare(one));
  },
);
