import pLimit from 'p-limit'
import { messageOf } from '../support/errors.ts'
import { oneLine } from '../support/text.ts'
import { finishesWithin, MAX_TIMER_MS } from '../support/time.ts'
import type { FormatCall } from './answer.ts'
import type { Backend, Doubt } from './backend.ts'

const WAIT_MS = 10_000
const AT_ONCE = 4
const SHOWN_OUTPUT = 600
/** After this long a start gives up its turn, so that hung servers cannot keep the others waiting. */
const TURN_MS = 2000

export interface LoadOptions extends Doubt {
  signal?: AbortSignal
  /** Sees each server just after it was listed, while it still runs. */
  onListed?(backend: Backend): void
}

/** Starts the servers that have no catalog, a few at a time, reads their tools, and lets them stop again. */
export class CatalogLoader {
  readonly #limit = pLimit(AT_ONCE)
  readonly #pending = new Map<Backend, { listed: Promise<void>; watchers: LoadOptions[] }>()
  readonly #failures = new WeakMap<Backend, string>()
  readonly #overdue = new WeakSet<Backend>()

  constructor(
    private readonly formatCall: FormatCall,
    private readonly waitsForStarts = false,
  ) {}

  /** A model waits up to 10 s. Servers that take longer go on starting. */
  async list(backends: readonly Backend[], options: LoadOptions = {}): Promise<void> {
    const unknown = backends.filter((backend) => backend.needsListing(options))
    const changing = backends.flatMap(({ upstream }) => upstream.run?.lister.changes ?? [])
    if (changing.length > 0) await finishesWithin(Promise.all(changing), TURN_MS, options.signal)
    if (unknown.length === 0) return
    await finishesWithin(
      Promise.all(unknown.map((backend) => this.#join(backend, options))),
      this.waitsForStarts ? MAX_TIMER_MS : WAIT_MS,
      options.signal,
    )
    for (const backend of unknown) if (this.#pending.has(backend)) this.#overdue.add(backend)
  }

  /** Whether an earlier answer has already waited in vain for this server. */
  isOverdue(backend: Backend): boolean {
    return this.#overdue.has(backend)
  }

  isPending(backend: Backend): boolean {
    return this.#pending.has(backend)
  }

  /** One line for each server whose tools are not known. */
  gaps(backends: readonly Backend[]): string[] {
    return backends
      .filter((backend) => !backend.catalog)
      .map((backend) => {
        const { name, upstream } = backend
        if (this.isPending(backend)) {
          const output = oneLine(upstream.run?.lastOutput().slice(-SHOWN_OUTPUT) ?? '')
          return `(Server "${name}" is still starting, so its tools are not known yet. Try again shortly.${output && ` ${output}`})`
        }
        const cause = oneLine(
          upstream.recovery.lastError ?? this.#failures.get(backend) ?? 'no cause is known.',
          400,
        )
        return `(Server "${name}" failed, so its tools are not known: ${cause} ${this.formatCall({ connect: name })} retries.)`
      })
  }

  #join(backend: Backend, watcher: LoadOptions): Promise<void> {
    const pending = this.#pending.get(backend) ?? { listed: this.#listInTurn(backend), watchers: [] }
    pending.watchers.push(watcher)
    this.#pending.set(backend, pending)
    return pending.listed
  }

  async #listInTurn(backend: Backend): Promise<void> {
    let listed: Promise<void> | undefined
    await this.#limit(() => {
      listed = this.#listOne(backend)
      return finishesWithin(listed, TURN_MS)
    })
    await listed
    this.#pending.delete(backend)
    this.#overdue.delete(backend)
  }

  async #listOne(backend: Backend): Promise<void> {
    const run = await backend
      .list()
      .catch((error: unknown) => void this.#failures.set(backend, messageOf(error)))
    if (!run) return
    await finishesWithin(Promise.all(run.lister.changes), TURN_MS)
    for (const watcher of this.#pending.get(backend)?.watchers ?? []) watcher.onListed?.(backend)
  }
}
