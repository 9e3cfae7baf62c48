import type { Backend } from '../gateway/backend.ts'
import type { Gateway } from '../gateway/gateway.ts'
import { admits, READ_RESOURCE } from '../gateway/pseudo-tools.ts'
import { messageOf } from '../support/errors.ts'
import { isObject, type JsonObject } from '../support/json.ts'
import { subscribe } from './native.ts'
import type { Notify } from './passing-on.ts'

interface Watch {
  /** The legacy session, or the ids of the listen requests that name the URI. */
  holders: Set<unknown>
  opened: Promise<{ backend: Backend; end(): void }>
}

/** The resources that a gateway's client subscribes to, by the URIs that it used. */
export class Watches {
  notify?: Notify
  readonly #watches = new Map<string, Watch>()

  constructor(private readonly gateway: Gateway) {
    gateway.onStop.add(() => this.clear())
  }

  async add(uri: string, holder: unknown): Promise<void> {
    const watch = this.#watches.get(uri) ?? { holders: new Set(), opened: this.#open(uri) }
    this.#watches.set(uri, watch)
    watch.holders.add(holder)
    await watch.opened.catch((error: unknown) => {
      this.remove(uri, holder)
      throw error
    })
  }

  remove(uri: string, holder: unknown): void {
    const watch = this.#watches.get(uri)
    if (!watch?.holders.delete(holder) || watch.holders.size > 0) return
    this.#watches.delete(uri)
    watch.opened
      .then(({ end }) => end())
      .catch(() => {
        // It never began.
      })
  }

  /** The client has gone, and a shared server must not keep running for it. */
  clear(): void {
    for (const [uri, { holders }] of this.#watches) for (const holder of holders) this.remove(uri, holder)
  }

  /** Takes each message from a modern client. The SDK answers `subscriptions/listen` without telling its server. */
  see({ id, method, params }: JsonObject): void {
    if (!isObject(params)) return
    if (method === 'notifications/cancelled')
      for (const uri of this.#watches.keys()) this.remove(uri, params.requestId)
    const uris =
      method === 'subscriptions/listen' &&
      isObject(params.notifications) &&
      params.notifications.resourceSubscriptions
    for (const uri of Array.isArray(uris) ? uris : [])
      if (typeof uri === 'string') this.add(uri, id).catch(this.#report)
  }

  /** Moves subscriptions over to the servers that an edit of the config has replaced. */
  follow(): void {
    for (const [uri, watch] of this.#watches) {
      watch.opened = watch.opened.then(({ backend, end }) => {
        if (this.gateway.registry.backends.includes(backend) && admits(backend, READ_RESOURCE))
          return { backend, end }
        end()
        return this.#open(uri)
      })
      watch.opened.catch((error: unknown) => {
        if (this.#watches.get(uri) === watch) this.#watches.delete(uri)
        this.#report(error)
      })
    }
  }

  async #open(uri: string): Watch['opened'] {
    const { gateway } = this
    const caller = gateway.clients.resident ?? { identity: this }
    return subscribe(gateway, uri, caller, (params) =>
      this.notify?.('notifications/resources/updated', params),
    )
  }

  readonly #report = (error: unknown): void =>
    this.gateway.host.log(`a subscription failed: ${messageOf(error)}`)
}
