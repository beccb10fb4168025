// What stands around each page's content. Every address is relative, so the site works under any path.

const POLICY = [
  "default-src 'none'",
  "script-src 'self' 'wasm-unsafe-eval'",
  "worker-src 'self' blob:",
  "connect-src 'self'",
  "style-src 'self'",
  "img-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
].join("; ");

function whole({ title, root, script, body }) {
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<title>${title} · interloci</title>
<link rel="icon" href="${root}icon.svg">
<link rel="stylesheet" href="style.css">
<script type="module" src="${root}${script}"></script>
</head>
${body}
</html>
`;
}

export function page(own, lessons) {
  const link = ({ file, title }) =>
    `<a href="${file}"${file === own.file ? ' aria-current="page"' : ""}>${title}</a>`;
  const list = `<ol class="lessons">${lessons.map((lesson) => `<li>${link(lesson)}</li>`).join("")}</ol>`;
  const next = lessons.includes(own)
    ? `<nav aria-label="Lessons"><h2>The five lessons</h2>${list}</nav>`
    : "";
  const body = `<body class="interloci">
<header><nav aria-label="Site">
<a class="brand" href="index.html"><img src="icon.svg" alt="" width="24" height="24">interloci</a>
${link({ file: "index.html", title: "Analyse" })}
${link({ file: "lessons.html", title: "Teach" })}
${link({ file: "manual.html", title: "Manual" })}
</nav></header>
<main>
${own.content.replace("<!-- lessons -->", () => list)}${next}
</main>
<footer>Free software, under the MIT or the Apache 2.0 licence.</footer>
</body>`;
  return whole({ title: own.title, root: "", script: "site.js", body });
}

/** A page for an iframe, whose address holds the element's attributes. */
export function embedded(element) {
  const body = `<body><main data-element="interloci-${element}"><h1>interloci ${element}</h1></main></body>`;
  return whole({ title: element, root: "../", script: "embed.js", body });
}
