// The manual in docs/ as one page of the site, so that it is at hand offline too.

import { readFileSync } from "node:fs";
import { Marked } from "marked";

const read = (path) => readFileSync(new URL(`../${path}`, import.meta.url), "utf8");
const slug = (heading) =>
  heading
    .toLowerCase()
    .replace(/[^\p{L}\p{N} -]/gu, "")
    .replaceAll(" ", "-");

/** A chapter's headings become anchors such as `inputs` and `inputs-tables`. */
function chapter(name, names) {
  const renderer = {
    heading({ tokens, text, depth }) {
      const [id, tag] = [depth === 1 ? name : `${name}-${slug(text)}`, `h${depth + 1}`];
      return `<${tag} id="${id}">${this.parser.parseInline(tokens)}</${tag}>\n`;
    },
    link({ href, tokens }) {
      const [, page = name, anchor] = /^(?:(.*)\.md)?(?:#(.*))?$/.exec(href) ?? [null, null];
      const text = this.parser.parseInline(tokens);
      if (names.includes(page))
        return `<a href="#${page}${anchor ? `-${anchor}` : ""}">${text}</a>`;
      // The site has no copy of the sources.
      return href.startsWith("https://") ? `<a href="${href}">${text}</a>` : text;
    },
    image: () => "",
  };
  // What scrolls sideways must be within the keyboard's reach.
  return new Marked({ renderer })
    .parse(read(`docs/${name}.md`))
    .replace(/<(pre|table)>/g, '<$1 tabindex="0">')
    .replaceAll("<th></th>", "<td></td>");
}

export function manual() {
  const listed = [...read("README.md").matchAll(/^\| \[(.*?)\]\(docs\/(.*?)\.md\)/gm)];
  const names = listed.map(([, , name]) => name);
  const contents = listed.map(([, title, name]) => `<li><a href="#${name}">${title}</a></li>`);
  return `<h1>Manual</h1>
<nav aria-label="Contents"><ol>${contents.join("")}</ol></nav>
<div class="manual">${names.map((name) => chapter(name, names)).join("")}</div>`;
}
