import { setImmediate } from 'node:timers/promises'
import { sleep } from '../support/time.ts'
import type { ListKind } from '../wire/mcp.ts'
import type { Run } from './run.ts'

/** Keeps a server that announces changes without end from keeping us busy. */
const RELIST_GAP_MS = 50

interface Source {
  run(): Run | undefined
  relist(run: Run, kinds: ListKind[]): Promise<void>
  /** Keeps the server running for a reading, where it would otherwise stop at once. */
  hold(): (() => void) | undefined
}

/** The lists of a running server that must be read again. One reading is under way at a time. */
export class StaleLists {
  reading?: Promise<void>
  readonly #kinds = new Set<ListKind>()

  constructor(private readonly source: Source) {}

  add(kind: ListKind): void {
    this.#kinds.add(kind)
  }

  clear(): void {
    this.#kinds.clear()
  }

  read(): void {
    const run = this.source.run()
    if (!run || this.reading || this.#kinds.size === 0) return
    const release = this.source.hold()
    // The call that woke the server goes first.
    this.reading = setImmediate()
      .then(() => {
        const kinds = [...this.#kinds]
        this.#kinds.clear()
        return this.source.relist(run, kinds)
      })
      .catch(() => 'the last good list stays in use')
      .then(async () => {
        release?.()
        if (this.#kinds.size > 0) await sleep(RELIST_GAP_MS)
        this.reading = undefined
        this.read()
      })
  }
}
