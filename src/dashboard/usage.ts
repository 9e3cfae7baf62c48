import pLimit from 'p-limit'
import type { Catalog } from '../catalog/catalog.ts'
import { definitionsOf, type NamedTools, nativeToolsOf } from '../measure/definitions.ts'
import { residentBytes } from '../measure/memory.ts'

const MEMORY_KEPT_MS = 10_000

const nativeSizes = new WeakMap<Catalog, number>()

/** The bytes that `measure` reports, without the tokenizer that it loads. */
export function bytesOfTools(tools: NamedTools): number {
  return Buffer.byteLength(definitionsOf(tools))
}

export function nativeBytes(catalog: Catalog): number {
  const bytes = nativeSizes.get(catalog) ?? bytesOfTools(nativeToolsOf(catalog))
  nativeSizes.set(catalog, bytes)
  return bytes
}

/** Each reading walks the process table, so they run one at a time, and nobody waits for them. */
export class MemoryGauge {
  readonly #limit = pLimit(1)
  readonly #readings = new Map<number, { bytes: number | null; staleAt: number }>()

  /** The last reading. */
  read(pid: number): number | null {
    const reading = this.#readings.get(pid) ?? { bytes: null, staleAt: 0 }
    this.#readings.set(pid, reading)
    if (reading.staleAt <= performance.now()) {
      reading.staleAt = Number.POSITIVE_INFINITY
      void this.#limit(async () => {
        reading.bytes = await residentBytes(pid)
        reading.staleAt = performance.now() + MEMORY_KEPT_MS
      })
    }
    return reading.bytes
  }

  keepOnly(pids: Set<number | undefined>): void {
    for (const pid of this.#readings.keys()) if (!pids.has(pid)) this.#readings.delete(pid)
  }
}
