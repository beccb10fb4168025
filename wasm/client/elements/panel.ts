import { html, LitElement, nothing, type TemplateResult, unsafeCSS } from "lit";
import reportStyle from "../../../engine/src/report/page/report.css";
import { COMMON } from "../parts.js";
import { load } from "../tasks.js";
import type { Control, Progress } from "../types.js";
import { messageOf } from "./messages.js";
import panelStyle from "./panel.css";

/** Until then, a guess at the time left would mostly be wrong. */
const SECONDS_BEFORE_A_GUESS = 1;

interface Running {
  stop: AbortController;
  progress?: Progress;
  stageBegan: number;
}

/** What all the elements share: a frame that the host's styles do not reach, and one job at a time. */
export abstract class Panel extends LitElement {
  /** Nothing is inherited from the host page. */
  static override styles = unsafeCSS(`.frame { all: initial; } ${reportStyle} ${panelStyle}`);

  protected error = "";
  #running?: Running;
  #news = "";

  protected abstract content(): TemplateResult;

  /** With `inline`, it is a part of a page that has the same styles. */
  protected override createRenderRoot(): HTMLElement | DocumentFragment {
    return this.hasAttribute("inline") ? this : super.createRenderRoot();
  }

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    this.cancel();
  }

  /** The engine is fetched at the first sign that it will be wanted. */
  protected override render(): TemplateResult {
    return html`<div
      class="interloci frame"
      data-theme=${this.getAttribute("theme") ?? nothing}
      @focusin=${warm}
      @pointerdown=${warm}
    >
      ${this.content()}
    </div>`;
  }

  protected get isRunning(): boolean {
    return this.#running !== undefined;
  }

  protected explained(message: string): string {
    return message;
  }

  protected cancel(): void {
    this.#running?.stop.abort();
  }

  /** Runs `work` in place of any that is under way. What it returns is announced. */
  protected async perform(work: (control: Control) => Promise<string>): Promise<void> {
    this.cancel();
    const running: Running = { stop: new AbortController(), stageBegan: performance.now() };
    const onProgress = (progress: Progress) => {
      const before = running.progress;
      if (progress.stage !== before?.stage || progress.fraction < before.fraction)
        running.stageBegan = performance.now();
      running.progress = progress;
      this.requestUpdate();
    };
    [this.#running, this.error, this.#news] = [running, "", ""];
    this.requestUpdate();
    let [news, error] = ["", ""];
    try {
      news = await work({ onProgress, signal: running.stop.signal });
    } catch (cause) {
      if (running.stop.signal.aborted) news = "Cancelled.";
      else error = this.explained(messageOf(cause));
    }
    if (this.#running === running)
      [this.#running, this.error, this.#news] = [undefined, error, news];
    this.requestUpdate();
    await this.updateComplete;
    if (error) this.renderRoot.querySelector("[role=alert]")?.scrollIntoView({ block: "nearest" });
  }

  /** Progress, and then how it ended. */
  protected status(): TemplateResult {
    return html` ${this.#running ? this.#progress(this.#running) : nothing}
      <p class="error" role="alert">${this.error && `Error: ${this.error}`}</p>
      <p class="note" role="status">${this.#news}</p>`;
  }

  #progress({ progress, stageBegan }: Running): TemplateResult {
    const { stage = "Starting", fraction = 0, device } = progress ?? {};
    const seconds = (performance.now() - stageBegan) / 1000;
    const left =
      seconds > SECONDS_BEFORE_A_GUESS && fraction > 0
        ? `about ${duration((seconds * (1 - fraction)) / fraction)} left`
        : "";
    return html`<div class="progress">
      <label
        >${[stage, left, device].filter(Boolean).join(" · ")}<progress
          value=${fraction > 0 ? fraction : nothing}
        ></progress
      ></label>
      <button
        type="button"
        @click=${() => {
          this.cancel();
          // This button is about to go, and the focus would fall to the page's start.
          this.renderRoot.querySelector<HTMLElement>("button.primary")?.focus();
        }}
      >
        Cancel
      </button>
    </div>`;
  }
}

function warm(): void {
  // If this fails, so will the run, and that says why.
  load(COMMON).catch(() => undefined);
}

export function duration(seconds: number): string {
  if (seconds < 90) return `${String(Math.ceil(seconds))} s`;
  return seconds < 5400
    ? `${String(Math.round(seconds / 60))} min`
    : `${(seconds / 3600).toFixed(1)} h`;
}

/** Runs something, and says where and how long it ran. */
export async function timed<Made extends { device: { name: string } }>(
  run: Promise<Made>,
): Promise<[Made, string]> {
  const start = performance.now();
  const made = await run;
  const seconds = (performance.now() - start) / 1000;
  return [
    made,
    `Ran in ${seconds < 10 ? `${seconds.toFixed(1)} s` : duration(seconds)} on ${made.device.name}.`,
  ];
}
