// The site's form under Puppeteer, which drives both Chromium and Firefox.

import puppeteer from "puppeteer-core";
import { chromiumOptions, firefoxOptions } from "./harness.js";

export const BROWSERS = [
  ["Chromium", chromiumOptions({ webgpu: false })],
  ["Firefox", { ...firefoxOptions, skip: process.env.INTERLOCI_SKIP?.includes("firefox") }],
];

/** On a laptop's screen. The page asks before it is left with a report, and is told to go ahead. */
export async function openBrowser(options) {
  const browser = await puppeteer.launch({
    ...options,
    defaultViewport: { width: 1366, height: 650 },
  });
  const page = await browser.newPage();
  page.on("dialog", (dialog) => dialog.accept().catch(() => undefined));
  return { browser, page };
}

export class Analyser {
  static async open(page, address) {
    await page.goto(address);
    await page.waitForSelector("input[type=file]");
    // The page's policy forbids fetching a download.
    await page.evaluate(() => {
      const create = URL.createObjectURL;
      globalThis.blobs = new Map();
      URL.createObjectURL = (blob) => {
        const address = create(blob);
        globalThis.blobs.set(address, blob);
        return address;
      };
    });
    return Object.assign(new Analyser(), { page });
  }

  #settle() {
    return this.page.waitForFunction(
      () => !document.querySelector(".files")?.textContent.includes("Reading the files"),
    );
  }

  async add(paths) {
    if (paths.length > 0) await (await this.page.$("input[type=file]")).uploadFile(...paths);
    await this.#settle();
  }

  /** Types, chooses or ticks, by the controls' labels. */
  async set(settings) {
    for (const [label, value] of Object.entries(settings)) {
      await this.page.evaluate(fill, label, value);
      await this.#settle();
    }
  }

  async press(name) {
    await this.page.evaluate((name) => {
      const isIt = (one) => (one.ariaLabel ?? one.textContent.trim()) === name;
      const button = [...document.querySelectorAll("button")].find(isIt);
      button.focus();
      button.click();
    }, name);
    await this.#settle();
  }

  /** The error, or the latest report's command and files. */
  async run(button = "Run") {
    await this.press(button);
    await this.page.waitForFunction(() => !document.querySelector(".progress"));
    return this.page.evaluate(outcome);
  }

  /** Each file's role, and what is said beside it. */
  files() {
    return this.page.$$eval(".files li", (rows) => {
      const facts = (row) => {
        const [role, said] = [row.querySelector("select"), row.querySelector("p")];
        return [
          role.ariaLabel.replace("Role of ", ""),
          { role: role.value, [said.className]: said.textContent.trim() },
        ];
      };
      return Object.fromEntries(rows.map(facts));
    });
  }

  trait() {
    return this.page.$eval("select[aria-label=Trait]", (box) => box.selectedOptions[0].text);
  }

  text() {
    return this.page.$eval("interloci-analyser", (all) => all.textContent.replace(/\s+/g, " "));
  }

  warnsOnLeaving() {
    return this.page.evaluate(
      () => !dispatchEvent(new Event("beforeunload", { cancelable: true })),
    );
  }
}

/** In the page. */
function fill(label, value) {
  const isIt = (one) => (one.querySelector("span") ?? one).textContent.trim() === label;
  const control =
    [...document.querySelectorAll("label")].find(isIt)?.control ??
    [...document.querySelectorAll("select")].find((one) => one.ariaLabel === label);
  if (!control)
    throw new Error(
      `No control is labelled ${label}:\n${document.querySelector("form").innerText}`,
    );
  if (value === true) return control.click();
  const matches = (option) => option.value === value || option.text.startsWith(value);
  control.value = control.options ? [...control.options].find(matches).value : value;
  for (const type of ["input", "change"]) control.dispatchEvent(new Event(type));
}

/** In the page. */
async function outcome() {
  const links = [...document.querySelectorAll(".outcome [aria-label=Downloads] a")];
  const read = async ({ download, href }) => [
    download,
    new TextDecoder().decode(await globalThis.blobs.get(href).arrayBuffer()),
  ];
  return {
    error: document.querySelector("[role=alert]").textContent,
    command: document.querySelector(".command code")?.textContent,
    files: await Promise.all(links.map(read)),
  };
}
