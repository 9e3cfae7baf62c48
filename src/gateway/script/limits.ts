/** Of one script. docs/scripts.md states them. */
export const LIMITS = {
  sourceMib: 1,
  /** Its own running time, without the waits for calls. */
  computeMs: 10_000,
  /** Its waits for nothing but timers, added up. */
  sleepMs: 60_000,
  timers: 10_000,
  memoryMib: 512,
  calls: 1000,
  callsAtOnce: 8,
  /** Of all its calls together. */
  argumentsMib: 256,
  /** What it logs and returns. */
  outputMib: 16,
}

export const MIB = 2 ** 20
