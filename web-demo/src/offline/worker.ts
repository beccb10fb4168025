// The service worker. It keeps one whole version of the site, so scripts and engine always match.

declare const self: ServiceWorkerGlobalScope;
declare const VERSION: string;
declare const FILES: string[];

// Other sites may share this origin, as they do on GitHub Pages.
const prefix = `interloci ${self.registration.scope} `;
const cacheName = prefix + VERSION;

self.addEventListener("install", (event) => {
  const requests = ["./", ...FILES].map((file) => new Request(file, { cache: "no-cache" }));
  event.waitUntil(caches.open(cacheName).then((cache) => cache.addAll(requests)));
});

self.addEventListener("activate", (event) => {
  const forget = async (name: string) =>
    name.startsWith(prefix) && name !== cacheName && caches.delete(name);
  event.waitUntil(caches.keys().then((names) => Promise.all(names.map(forget))));
});

self.addEventListener("fetch", (event) => {
  const kept = caches.match(event.request, { cacheName, ignoreSearch: true });
  event.respondWith(kept.then((response) => response ?? fetch(event.request)));
});

export {};
