import type { Send } from '../protocol/conversation.ts'
import { type Envelope, type Id, paramsOf, toLine } from '../protocol/envelope.ts'
import { changeMethod, LIST_KINDS, type ListKind } from '../protocol/mcp.ts'
import { ACKNOWLEDGED, META } from '../protocol/modern.ts'
import { isObject, type JsonObject } from '../support/json.ts'

/** A client's open listens for changes of lists. We acknowledge them ourselves, so they outlast each process. */
export class Listens {
  readonly #open = new Map<Id, ListKind[]>()

  constructor(private readonly send: Send) {}

  /** Whether a sleeping server could serve it: nothing but a list can change while no process runs. */
  static isForListsOnly(request: Envelope): boolean {
    const { notifications: filter } = paramsOf(request)
    const isIdle = ([name, value]: [string, unknown]): boolean =>
      LIST_KINDS.some((kind) => name === `${kind}ListChanged`) || (Array.isArray(value) && value.length === 0)
    return isObject(filter) && Object.entries(filter).every(isIdle)
  }

  /** Acknowledges the part of the filter that the server supports. Returns the function that ends the listen. */
  accept(request: Envelope, capabilities: JsonObject): () => void {
    const id = request.id as Id
    const { notifications: filter } = paramsOf(request)
    const isWanted = (kind: ListKind): boolean => isObject(filter) && filter[`${kind}ListChanged`] === true
    const kinds = LIST_KINDS.filter(
      (kind) => isWanted(kind) && isObject(capabilities[kind]) && capabilities[kind].listChanged,
    )
    this.#open.set(id, kinds)
    const notifications = Object.fromEntries(kinds.map((kind) => [`${kind}ListChanged`, true]))
    this.send(toLine({ method: ACKNOWLEDGED, params: { _meta: { [META.subscription]: id }, notifications } }))
    return () => void this.#open.delete(id)
  }

  announce(kind: ListKind): void {
    for (const [id, kinds] of this.#open) {
      if (kinds.includes(kind))
        this.send(toLine({ method: changeMethod(kind), params: { _meta: { [META.subscription]: id } } }))
    }
  }
}
