import { readFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { parentPort, receiveMessageOnPort } from "node:worker_threads";
import type { Reading } from "../platform.node.js";
import { serve } from "./serve.js";

function read({ port, isReady }: Reading, ...range: [string, number, number]): ArrayBuffer {
  Atomics.store(isReady, 0, 0);
  port.postMessage(range);
  while (Atomics.load(isReady, 0) === 0) Atomics.wait(isReady, 0, 0);
  const bytes = receiveMessageOnPort(port)?.message as ArrayBuffer | undefined;
  if (!bytes) throw new Error("the file could not be read");
  return bytes;
}

parentPort?.on(
  "message",
  serve({
    cores: availableParallelism(),
    reply: (message, transfer) => parentPort?.postMessage(message, transfer as ArrayBuffer[]),
    read,
    fetchPart: (address) => readFileSync(new URL(address)),
  }),
);
