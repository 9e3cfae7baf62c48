import { messageOf } from '../support/errors.ts'
import { isObject, type JsonObject, sortedEntries } from '../support/json.ts'
import type { Era } from '../wire/mcp.ts'
import { META } from '../wire/modern.ts'
import type { RelayHost } from './channel.ts'
import type { Outcome } from './outcome.ts'
import { View } from './view.ts'

const ENVELOPE_KEYS = [META.version, META.capabilities, META.client]
/** A client has one or two. The limit is for one that never repeats its capabilities. */
const MAX_VIEWS = 16

/** The views that this client has used, and their way to disk. */
export class Views {
  readonly #views = new Map<string, View>()
  #cacheFailed = false

  constructor(private readonly host: RelayHost) {}

  /** The view for the parameters of `initialize`. */
  legacy({ protocolVersion, capabilities }: JsonObject): View {
    return this.#open('legacy', protocolVersion, capabilities)
  }

  /** The view for a request's parameters, if they are those of the modern era. */
  modern({ _meta: meta }: JsonObject): View | undefined {
    if (!isObject(meta)) return undefined
    const [version, capabilities] = ENVELOPE_KEYS.map((key) => meta[key])
    if (typeof version !== 'string' || !isObject(capabilities)) return undefined
    const _meta = Object.fromEntries(ENVELOPE_KEYS.map((key) => [key, meta[key]]))
    return this.#open('modern', version, capabilities, { _meta })
  }

  /** The view for a probe that names no revision. */
  bareProbe(): View {
    return this.#open('modern', undefined, undefined)
  }

  /** Before each start: a script may have been edited since the last one. */
  refreshShelves(): void {
    for (const view of this.#views.values()) view.shelf = this.host.shelf(view.variant)
  }

  /** The launch or its account has changed. */
  doubt(): void {
    for (const { known, fresh, outdated } of this.#views.values()) {
      for (const method of Object.keys(known)) {
        outdated.add(method)
        delete fresh[method]
      }
    }
  }

  async note(view: View, method: string, outcome: Outcome | undefined, isFresh: boolean): Promise<void> {
    if (view.note(method, outcome, isFresh)) await this.#record(view)
  }

  /** Records a whole first listing. What that teaches may move every view to another fingerprint. */
  async learnFrom(listed: View): Promise<void> {
    await this.#record(listed, listed.listing)
    for (const view of this.#views.values()) if (view !== listed) await this.#record(view)
  }

  /** The server no longer shakes hands as recorded, so nothing that it said can be trusted. */
  async forget(): Promise<void> {
    for (const view of this.#views.values()) {
      for (const method of Object.keys(view.known)) view.note(method, undefined, true)
      await this.#record(view)
    }
  }

  /** A server that refuses `initialize` is not the legacy one that its refusal of a probe suggested. */
  async forgetRefusedProbes(): Promise<void> {
    for (const view of this.#views.values()) {
      if (view.known['server/discover']?.error) await this.note(view, 'server/discover', undefined, true)
    }
  }

  #open(era: Era, version: unknown, capabilities: unknown, params?: JsonObject): View {
    const variant = JSON.stringify([era, version, capabilities], inKeyOrder)
    let view = this.#views.get(variant)
    if (!view) {
      if (this.#views.size >= MAX_VIEWS) this.#views.clear()
      view = new View(era, variant, params, this.host.shelf(variant))
      this.#views.set(variant, view)
    }
    return view
  }

  async #record(view: View, listing?: string): Promise<void> {
    try {
      const { recordCatalog } = await import('../catalog/record.ts')
      const { shelf, json } = view
      if (!shelf.secrets().isUnconcealable(json)) recordCatalog(shelf, json, listing)
    } catch (error) {
      if (!this.#cacheFailed) this.host.log(`the catalog is not cached: ${messageOf(error)}`)
      this.#cacheFailed = true
    }
  }
}

function inKeyOrder(_key: string, value: unknown): unknown {
  return isObject(value) ? Object.fromEntries(sortedEntries(value)) : value
}
