import type { Calls, Pool } from "../../generated/engine.js";
import type { Assignment, Surroundings } from "../protocol.js";

/** Plain workers, asked for as they are needed. They share no memory, so a page needs no COOP or COEP header. */
export class WorkerPool implements Pool {
  readonly cores: number;
  readonly #reply: Surroundings["reply"];
  readonly #idle: MessagePort[] = [];
  readonly #waiting: ((worker: MessagePort) => void)[] = [];
  /** The calls that each worker was last sent. */
  readonly #held = new Map<MessagePort, WeakRef<Calls>>();
  #busy = 0;

  constructor({ cores, reply }: Surroundings) {
    [this.cores, this.#reply] = [cores, reply];
  }

  hire(count: number): void {
    while (this.#busy + this.#idle.length < count) this.#idle.push(this.#hire());
  }

  copy(variants: Uint32Array, words: BigUint64Array, isWhole: boolean): Calls {
    return { variants: variants.slice(), words: words.slice(), isWhole };
  }

  async run(unit: Uint8Array, calls: Calls, maxWorkers: number): Promise<Uint8Array> {
    const worker = await this.#take(maxWorkers);
    const isHeld = this.#held.get(worker)?.deref() === calls;
    this.#held.set(worker, new WeakRef(calls));
    const { data } = await new Promise<MessageEvent<Uint8Array>>((resolve) => {
      worker.onmessage = resolve;
      const assignment: Assignment = isHeld ? [unit] : [unit, calls];
      worker.postMessage(assignment, [unit.buffer, ...(calls.isWhole ? [] : [calls.words.buffer])]);
    });
    this.#giveBack(worker);
    return data;
  }

  #take(maxWorkers: number): MessagePort | Promise<MessagePort> {
    if (this.#busy >= maxWorkers) return new Promise((resolve) => this.#waiting.push(resolve));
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
