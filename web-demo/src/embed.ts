// An iframe's page: one element, set by the address.

import { isSetting } from "interloci/elements";

const main = document.querySelector("main");
const element = document.createElement(main?.dataset.element ?? "");
for (const [name, value] of new URLSearchParams(location.search)) {
  if (isSetting(name)) element.setAttribute(name, value);
}
main?.append(element);
