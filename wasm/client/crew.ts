import type { FromCoordinator, Platform, Thread, ToCoordinator } from "./protocol.js";
import type { Pair, Progress } from "./types.js";

export interface Answer {
  answer: unknown;
  isReusable: boolean;
}

/** A coordinator, and the workers that it has asked for. */
export class Crew {
  readonly #coordinator: Thread;
  readonly #workers: Thread[] = [];
  #fail?: (message: string) => void;

  constructor(private readonly engine: Awaited<ReturnType<Platform["load"]>>) {
    this.#coordinator = engine.start();
  }

  ask(
    question: Omit<ToCoordinator, "module">,
    transfer: Transferable[],
    onProgress?: (progress: Progress) => void,
  ): Promise<Answer> {
    const pairs: Pair[] = [];
    return new Promise((resolve, reject) => {
      const fail = (this.#fail = (message: string) => {
        reject(new Error(explained(message)));
      });
      this.#coordinator.listen((message: FromCoordinator) => {
        if ("progress" in message) onProgress?.(message.progress);
        else if ("port" in message) this.#hire(message.port);
        else if ("pairs" in message) pairs.push(...(JSON.parse(message.pairs) as Pair[]));
        else if ("error" in message) fail(message.error);
        else
          resolve(
            pairs.length > 0
              ? { ...message, answer: { ...(message.answer as object), pairs } }
              : message,
          );
      }, fail);
      this.#coordinator.post({ ...question, module: this.engine.module }, transfer);
    });
  }

  #hire(port: MessagePort): void {
    const worker = this.engine.start();
    worker.listen(
      () => undefined,
      (message) => this.#fail?.(message),
    );
    worker.post({ module: this.engine.module, port }, [port]);
    worker.rest();
    this.#workers.push(worker);
  }

  /** Lets go of the last answer, and lets a program end. */
  rest(): void {
    this.#fail = undefined;
    this.#coordinator.listen(
      () => undefined,
      () => undefined,
    );
    this.#coordinator.rest();
  }

  close(): void {
    for (const thread of [this.#coordinator, ...this.#workers]) thread.close();
  }
}

/** WebAssembly that runs out of memory says only that it reached "unreachable" code. */
function explained(message: string): string {
  return /^(Uncaught )?(Runtime|Range)Error: /.test(message)
    ? `the engine stopped, most likely because the job is too large for WebAssembly's memory. Use the command line. (${message})`
    : message;
}
