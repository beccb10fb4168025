// The site's own script: embed snippets under each lesson's elements, and working offline.

import { preload } from "interloci/elements";

/** Room for an element with its results, in pixels. */
const FRAME_HEIGHT = "1300";

function snippets(element: Element): HTMLElement {
  const settings = [...element.attributes].map(({ name, value }) => [name, value]);
  const address = new URL(
    `embed/${element.localName.replace("interloci-", "")}.html`,
    location.href,
  );
  address.search = new URLSearchParams(settings).toString();
  const script = `<script type="module" src="${new URL("interloci.js", location.href).href}"></script>\n${element.outerHTML}`;
  const frame = `<iframe src="${address.href.replaceAll("&", "&amp;")}" title="interloci" width="100%" height="${FRAME_HEIGHT}" style="border: 0"></iframe>`;

  const details = Object.assign(document.createElement("details"), { className: "snippets" });
  const parts = [
    ["summary", "Put this in your own page"],
    ["p", "With a script:"],
    ["code", script],
    ["p", "Or, where scripts are stripped, with a frame:"],
    ["code", frame],
  ] as const;
  details.append(
    ...parts.map(([tag, textContent]) =>
      Object.assign(document.createElement(tag), { textContent }),
    ),
  );
  return details;
}

for (const element of document.querySelectorAll(
  "interloci-lab, interloci-patterns, interloci-experiment",
)) {
  element.after(snippets(element));
}

// Someone who opens the analyser may well disconnect before choosing their files.
if (document.querySelector("interloci-analyser")) {
  const keep = async () => {
    await preload();
    await navigator.serviceWorker.register("offline.js");
  };
  // Without HTTPS there are no service workers. The open page still works offline.
  keep().catch(() => undefined);
}
