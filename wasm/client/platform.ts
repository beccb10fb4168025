// The browser.

import type { Platform, Thread } from "./protocol.js";

function startThread(address: string): Thread {
  const worker = new Worker(address);
  return {
    post: (message, transfer) => {
      worker.postMessage(message, transfer);
    },
    listen(onMessage, onError) {
      worker.onmessage = ({ data }) => {
        onMessage(data as never);
      };
      worker.onerror = (event) => {
        event.preventDefault();
        onError(
          event.message ||
            "a worker could not be started; the page's content security policy must allow worker-src blob:",
        );
      };
    },
    rest: () => undefined,
    close: () => {
      worker.terminate();
    },
  };
}

async function download(address: URL): Promise<ArrayBuffer> {
  const response = await fetch(address).catch(() => undefined);
  if (!response?.ok) throw new Error(`the engine could not be loaded from ${address.href}`);
  return response.arrayBuffer();
}

export const platform: Platform = {
  read: download,
  async starter() {
    const script = await download(new URL("./worker.js", import.meta.url));
    // A worker from a blob starts whatever the package's origin, needs no network, and is bound by
    // the page's own content security policy.
    const address = URL.createObjectURL(new Blob([script], { type: "text/javascript" }));
    return () => startThread(address);
  },
  share: (files) => [files, []],
};
