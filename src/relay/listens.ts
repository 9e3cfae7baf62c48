import { isObject, type JsonObject } from '../support/json.ts'
import { type Envelope, type Id, paramsOf, toLine } from '../wire/envelope.ts'
import { changeMethod, type ListKind } from '../wire/mcp.ts'
import { META } from '../wire/modern.ts'
import { LISTS } from './lists.ts'

export const ACKNOWLEDGED = 'notifications/subscriptions/acknowledged'

interface Listen {
  request: Envelope
  kinds: ListKind[]
  /** Acknowledged by us, so it outlives each process. The others are ordinary requests that keep one running. */
  isOurs: boolean
}

/** The client's open `subscriptions/listen` requests. */
export class Listens {
  readonly #open = new Map<Id, Listen>()

  constructor(private readonly send: (line: Buffer) => void) {}

  /** Whether a sleeping server could serve it: nothing but a list can change while no process runs. */
  static isForListsOnly(request: Envelope): boolean {
    const { notifications: filter } = paramsOf(request)
    const isIdle = ([name, value]: [string, unknown]): boolean =>
      LISTS.some(({ kind }) => name === `${kind}ListChanged`) || (Array.isArray(value) && value.length === 0)
    return isObject(filter) && Object.entries(filter).every(isIdle)
  }

  /** Acknowledges the part of the filter that the server supports. */
  accept(request: Envelope, capabilities: JsonObject): void {
    const kinds = kindsIn(request).filter(
      (kind) => isObject(capabilities[kind]) && capabilities[kind].listChanged,
    )
    this.#open.set(request.id as Id, { request, kinds, isOurs: true })
    const notifications = Object.fromEntries(kinds.map((kind) => [`${kind}ListChanged`, true]))
    this.send(
      toLine({ method: ACKNOWLEDGED, params: { _meta: { [META.subscription]: request.id }, notifications } }),
    )
  }

  /** Notes one that the server answers itself. */
  watch(request: Envelope): void {
    this.#open.set(request.id as Id, { request, kinds: kindsIn(request), isOurs: false })
  }

  /** Tells whether it was one of ours. */
  close(id: Id): boolean {
    const isOurs = this.#open.get(id)?.isOurs === true
    this.#open.delete(id)
    return isOurs
  }

  get ids(): Id[] {
    return [...this.#open.keys()]
  }

  /** What each new process must be sent. */
  get ours(): Envelope[] {
    return [...this.#open.values()].filter(({ isOurs }) => isOurs).map(({ request }) => request)
  }

  /** Whether this is a server's second acknowledgement of a request that we have acknowledged. */
  isRepeat(notification: Envelope): boolean {
    const { _meta: meta } = paramsOf(notification)
    return isObject(meta) && this.#open.get(meta[META.subscription] as Id)?.isOurs === true
  }

  announce(kind: ListKind): void {
    for (const [id, { kinds }] of this.#open) {
      if (kinds.includes(kind))
        this.send(toLine({ method: changeMethod(kind), params: { _meta: { [META.subscription]: id } } }))
    }
  }
}

function kindsIn(request: Envelope): ListKind[] {
  const { notifications: filter } = paramsOf(request)
  const kinds = new Set(LISTS.map(({ kind }) => kind))
  return [...kinds].filter((kind) => isObject(filter) && filter[`${kind}ListChanged`] === true)
}
