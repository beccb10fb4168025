// What the page, the coordinator and the pool's workers send each other, and what they need of a platform.

import type { Calls, Progress } from "../generated/engine.js";
import type { Engine } from "./parts.js";

export type Task =
  | { call: "analyze"; options: string; study: string[] }
  | { call: "inspect"; options: string; study: string[]; roles: string }
  | { call: "drawPair"; pair: string };

export interface ToCoordinator {
  engine: Engine;
  task: Task;
  /** What `Platform.share` made of the files. */
  shared: unknown;
  sizes: Map<string, number>;
}

export type FromCoordinator =
  | { progress: Progress }
  | { pairs: string }
  /** Asks for a worker to serve this port. */
  | { port: MessagePort }
  | { answer: unknown; isReusable: boolean }
  | { error: string };

export interface ToWorker {
  engine: Engine;
  /** Brings units with their calls, and takes back their outcomes. The first message has it. */
  port?: MessagePort;
}

/** Without calls, the unit runs on those that came last. */
export type Assignment = [unit: Uint8Array, calls?: Calls];

/** A worker, as whoever started it sees it. */
export interface Thread {
  post(message: ToCoordinator | ToWorker, transfer: Transferable[]): void;
  listen(onMessage: (message: never) => void, onError: (message: string) => void): void;
  /** Lets a program end while it waits for work. */
  rest(): void;
  /** Ends it at once, and frees its memory. */
  close(): void;
}

/** What differs between a browser and Node, outside the workers. */
export interface Platform {
  read(address: URL): Promise<BufferSource>;
  /** Gives a function that starts a worker. */
  starter(): Promise<() => Thread>;
  /** Lets a worker read the files, until `ended`. */
  share(files: Map<string, File>, ended: AbortSignal): [shared: unknown, transfer: Transferable[]];
}

/** And inside them. */
export interface Surroundings {
  cores: number;
  reply: (message: FromCoordinator, transfer?: Transferable[]) => void;
  read: (shared: never, name: string, start: number, end: number) => ArrayBuffer;
  /** Fetches a part of the engine, and blocks until it has come. */
  fetchPart: (address: string) => BufferSource;
}
