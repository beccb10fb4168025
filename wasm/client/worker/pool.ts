import type { Pool } from "../../generated/engine.js";
import type { Assignment, Surroundings } from "../protocol.js";

/** Plain workers, asked for as they are needed. They share no memory, so a page needs no COOP or COEP header. */
export class WorkerPool implements Pool {
  readonly cores: number;
  readonly #reply: Surroundings["reply"];
  readonly #idle: MessagePort[] = [];
  readonly #waiting: ((worker: MessagePort) => void)[] = [];
  #busy = 0;

  constructor({ cores, reply }: Surroundings) {
    [this.cores, this.#reply] = [cores, reply];
  }

  async run(unit: Uint8Array, calls: BigUint64Array, mostWorkers: number): Promise<Uint8Array> {
    const worker = await this.#take(mostWorkers);
    const { data } = await new Promise<MessageEvent<Uint8Array>>((resolve) => {
      worker.onmessage = resolve;
      worker.postMessage([unit, calls] satisfies Assignment, [unit.buffer, calls.buffer]);
    });
    this.#giveBack(worker);
    return data;
  }

  #take(mostWorkers: number): MessagePort | Promise<MessagePort> {
    if (this.#busy >= mostWorkers) return new Promise((resolve) => this.#waiting.push(resolve));
    this.#busy += 1;
    return this.#idle.pop() ?? this.#hire();
  }

  /** The page starts the workers: in Firefox, one that a worker starts now and then never runs. */
  #hire(): MessagePort {
    const { port1: own, port2: port } = new MessageChannel();
    this.#reply({ port }, [port]);
    return own;
  }

  #giveBack(worker: MessagePort): void {
    const next = this.#waiting.shift();
    if (next) {
      next(worker);
      return;
    }
    this.#busy -= 1;
    this.#idle.push(worker);
  }
}
