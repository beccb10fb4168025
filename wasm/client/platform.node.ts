// Node.js.
/// <reference types="node" />

import { readFile } from "node:fs/promises";
import { MessageChannel, type MessagePort, Worker } from "node:worker_threads";
import type { Platform, Thread } from "./protocol.js";

/** Node reads a File only asynchronously, so a worker asks the main thread and waits for `isReady`. */
export interface Reading {
  port: MessagePort;
  isReady: Int32Array;
}

function startThread(): Thread {
  // Flags such as --input-type are for the program, and would stop a worker from starting.
  const worker = new Worker(new URL("./worker.node.js", import.meta.url), { execArgv: [] });
  return {
    post(message, transfer) {
      worker.ref();
      worker.postMessage(message, transfer as ArrayBuffer[]);
    },
    listen(onMessage, onError) {
      worker.removeAllListeners("message").on("message", (message) => {
        onMessage(message as never);
      });
      worker.removeAllListeners("error").on("error", (error) => {
        onError(String(error));
      });
    },
    rest: () => {
      worker.unref();
    },
    close: () => void worker.terminate(),
  };
}

export const platform: Platform = {
  read: readFile,
  starter: () => Promise.resolve(startThread),
  share(files, ended) {
    const { port1: own, port2: port } = new MessageChannel();
    const isReady = new Int32Array(new SharedArrayBuffer(4));
    const answer = async ([name, start, end]: [string, number, number]) => {
      const bytes = await files
        .get(name)
        ?.slice(start, end)
        .arrayBuffer()
        .catch(() => undefined);
      own.postMessage(bytes, bytes ? [bytes] : []);
      Atomics.store(isReady, 0, 1);
      Atomics.notify(isReady, 0);
    };
    own.on("message", (range: [string, number, number]) => void answer(range));
    ended.addEventListener("abort", () => {
      own.close();
    });
    return [{ port, isReady } satisfies Reading, [port]];
  },
};
