import type { Engine } from "./parts.js";
import type { FromCoordinator, Thread, ToCoordinator } from "./protocol.js";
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

  constructor(private readonly start: () => Thread) {
    this.#coordinator = start();
  }

  ask(
    question: ToCoordinator,
    transfer: Transferable[],
    onProgress?: (progress: Progress) => void,
  ): Promise<Answer> {
    const pairs: Pair[] = [];
    const { engine } = question;
    for (const worker of this.#workers) {
      worker.post({ engine }, []);
      worker.rest();
    }
    return new Promise((resolve, reject) => {
      const fail = (this.#fail = (message: string) => {
        reject(explained(message));
      });
      this.#coordinator.listen((message: FromCoordinator) => {
        if ("progress" in message) onProgress?.(message.progress);
        else if ("port" in message) this.#hire(engine, message.port);
        else if ("pairs" in message) pairs.push(...(JSON.parse(message.pairs) as Pair[]));
        else if ("error" in message) fail(message.error);
        else
          resolve(
            pairs.length > 0
              ? { ...message, answer: { ...(message.answer as object), pairs } }
              : message,
          );
      }, fail);
      this.#coordinator.post(question, transfer);
    });
  }

  #hire(engine: Engine, port: MessagePort): void {
    const worker = this.start();
    worker.listen(
      () => undefined,
      (message) => this.#fail?.(message),
    );
    worker.post({ engine, port }, [port]);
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
function explained(message: string): Error {
  const advice =
    "the engine stopped, most likely because the job is too large for WebAssembly's memory. Use the command line.";
  return new Error(
    /^(Uncaught )?(Runtime|Range)Error: /.test(message)
      ? `${advice} (${message})`
      : message.replace(/^(Uncaught )?Error: /, ""),
  );
}
