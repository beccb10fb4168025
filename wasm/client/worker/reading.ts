import type { Store } from "../../generated/engine.js";

/** A browser takes as long to start reading a file as to read some megabytes of it. */
const BYTES_IN_TURN = 16 << 20;
const BYTES_AFTER_A_JUMP = 1 << 20;

/** Serves the engine's many small reads from a few large ones. */
export function readingAhead(
  read: (name: string, start: number, end: number) => ArrayBuffer,
): Store["read"] {
  let held = { name: "", start: 0, bytes: new Uint8Array() };
  return (name, start, end) => {
    const heldEnd = held.start + held.bytes.length;
    if (name !== held.name || start < held.start || start >= heldEnd) {
      const isInTurn = start === 0 || (name === held.name && start === heldEnd);
      const length = isInTurn ? BYTES_IN_TURN : BYTES_AFTER_A_JUMP;
      held = { name, start, bytes: new Uint8Array(read(name, start, start + length)) };
    }
    return held.bytes.subarray(start - held.start, end - held.start);
  };
}
