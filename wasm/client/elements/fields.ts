// The controls of a form.

import { html, nothing, type TemplateResult } from "lit";
import { live } from "lit/directives/live.js";
import { catalogue, type Flag } from "./catalogue.js";

export type Choice = [value: string, text: string];

export function valueOf(event: Event): string {
  return (event.target as HTMLInputElement).value;
}

/** A handler for a form that is never sent. */
export function onSubmit(act: () => unknown): (event: Event) => void {
  return (event) => {
    event.preventDefault();
    act();
  };
}

export function options(choices: Choice[], chosen: string): TemplateResult[] {
  return choices.map(
    ([value, text]) =>
      html`<option value=${value} .selected=${live(value === chosen)}>${text}</option>`,
  );
}

export function select(
  label: string,
  choices: Choice[],
  chosen: string,
  set: (value: string) => void,
): TemplateResult {
  return html`<label class="field"
    ><span>${label}</span
    ><select
      aria-label=${label}
      @change=${(event: Event) => {
        set(valueOf(event));
      }}
    >
      ${options(choices, chosen)}
    </select></label
  >`;
}

export function input(
  label: string,
  value: string,
  set: (value: string) => void,
  placeholder = "",
): TemplateResult {
  return html`<label class="field"
    ><span>${label}</span
    ><input
      .value=${live(value)}
      placeholder=${placeholder || nothing}
      autocomplete="off"
      autocapitalize="off"
      spellcheck="false"
      @input=${(event: Event) => {
        set(valueOf(event));
      }}
  /></label>`;
}

export function checkbox(
  label: string,
  isOn: boolean,
  set: (isOn: boolean) => void,
): TemplateResult {
  return html`<label class="check"
    ><input
      type="checkbox"
      .checked=${live(isOn)}
      @change=${() => {
        set(!isOn);
      }}
    />${label}</label
  >`;
}

/** The control that suits a flag, with its help. One that names a file offers `files`. */
export function field(
  flag: Flag,
  value: string,
  set: (value: string) => void,
  files: string[],
): TemplateResult {
  return html`<div class="flag">
    ${control(flag, value, set, files)}
    <p class="note">${flag.help}</p>
  </div>`;
}

function control(
  { name, kind, choices, usual, hint }: Flag,
  value: string,
  set: (value: string) => void,
  files: string[],
): TemplateResult {
  const label = `--${name}`;
  if (kind === "switch")
    return checkbox(label, value !== "", (isOn) => {
      set(isOn ? "on" : "");
    });
  if (kind === "list" && choices.length > 0) {
    const chosen = (value || usual).split(",");
    const toggle = (one: string, isOn: boolean) => {
      set(choices.filter((choice) => (choice === one ? isOn : chosen.includes(choice))).join(","));
    };
    return html`<fieldset>
      <legend>${label}</legend>
      ${choices.map((one) =>
        checkbox(one, chosen.includes(one), (isOn) => {
          toggle(one, isOn);
        }),
      )}
    </fieldset>`;
  }
  if (kind === "file" || choices.length > 0) {
    const offered =
      kind === "file" ? [...files, ...(name === "scenarios" ? catalogue.scenarios : [])] : choices;
    const others = offered.filter((one) => one !== usual).map((one): Choice => [one, one]);
    return select(
      label,
      [["", usual || (kind === "file" ? "No file" : "Default")], ...others],
      value,
      set,
    );
  }
  return input(label, value, set, usual || hint);
}
