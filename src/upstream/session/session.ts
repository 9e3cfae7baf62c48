import { isDeepStrictEqual } from 'node:util'
import type { Client, Transport } from '@modelcontextprotocol/client'
import { codeOf } from '../../support/errors.ts'
import type { JsonObject } from '../../support/json.ts'
import { quote } from '../../support/text.ts'
import { timerMs } from '../../support/time.ts'
import { HEADER_MISMATCH, METHOD_NOT_FOUND } from '../../wire/error-codes.ts'
import {
  AS_IT_CAME,
  changeMethod,
  type Era,
  LIST_KINDS,
  type ListKind,
  type Notification,
  type Offer,
  type Tool,
  type ToolResult,
  toBlocks,
} from '../../wire/mcp.ts'
import type { Abilities } from '../abilities.ts'
import type { Audience } from '../audience.ts'
import { Refusal } from '../failures.ts'
import type { Visit } from '../visit.ts'
import { handshake } from './handshake.ts'
import { hasValidHeaders, paramHeaders } from './header-annotations.ts'
import type { Link } from './link.ts'
import { listen } from './listening.ts'
import { carryListsUnchecked, listPrompts, listResources, listTools } from './listing.ts'
import { sendRequest, translate } from './request.ts'

export interface SessionHost {
  knownEra?: Era
  audience: Audience
  onNotification(notification: Notification): void
  warn(message: string): void
}

/** The protocol with one running server. Its errors are those of `failures.ts`. */
export class Session {
  /** Whether a caller has sent it anything, and so may have left state in it. */
  isUsed = false
  #tools: Tool[] = []
  #logLevel?: string

  static async open(link: Link, host: SessionHost): Promise<Session> {
    const { knownEra, audience, onNotification } = host
    const { abilities } = audience.clients
    const { client, transport } = await handshake(
      link,
      {
        abilities,
        onRequest: ({ id, method, params }, { mcpReq }) =>
          audience.ask(method, params ?? {}, mcpReq.signal, link.causeOf?.(id)),
        onNotification: async (notification) => onNotification(notification),
      },
      knownEra,
    ).catch(async (error: unknown) => {
      throw await translate(error, link)
    })
    carryListsUnchecked(transport)
    if (client.getProtocolEra() === 'modern') assumeComplete(transport)
    const session = new Session(client, link, host, abilities)
    session.#followLists()
    session.setLogLevel(audience.clients.resident?.logLevel)
    return session
  }

  private constructor(
    private readonly client: Client,
    private readonly link: Link,
    private readonly host: SessionHost,
    /** What we declared in the handshake. */
    readonly abilities: Abilities,
  ) {}

  get era(): Era {
    return this.client.getProtocolEra() ?? 'legacy'
  }

  /** The lists that it has beside its tools. */
  get otherKinds(): ListKind[] {
    return LIST_KINDS.filter((kind) => kind !== 'tools' && this.client.getServerCapabilities()?.[kind])
  }

  /** Reads the lists of the given kinds. The tools are otherwise those that were read last. */
  async readOffer(timeoutMs: number, kinds: readonly ListKind[] = LIST_KINDS): Promise<Offer> {
    const { client } = this
    const { prompts, resources, completions } = client.getServerCapabilities() ?? {}
    const [, ...others] = await Promise.all([
      kinds.includes('tools') && this.#readTools(timeoutMs),
      prompts ? kinds.includes('prompts') && listPrompts(client) : { prompts: [] },
      resources
        ? kinds.includes('resources') && listResources(client)
        : { resources: [], resourceTemplates: [] },
    ])
    const { title, name, description } = client.getServerVersion() ?? {}
    return {
      tools: this.#tools,
      ...others[0],
      ...others[1],
      serves: { resources: !!resources, subscriptions: !!resources?.subscribe, completions: !!completions },
      instructions: client.getInstructions(),
      about: [title ?? name, description].filter(Boolean).join(': '),
      era: this.era,
    }
  }

  async call(tool: Tool, args: JsonObject, timeoutMs: number, visit: Visit): Promise<ToolResult> {
    const send = (headers?: Record<string, string>): Promise<ToolResult> =>
      this.request('tools/call', { name: tool.name, arguments: args }, timeoutMs, visit, headers).then(
        toResult,
      )
    if (!this.#mirrorsHeaders) return send()
    const mirror = (): Record<string, string> =>
      paramHeaders((this.#tools.find(({ name }) => name === tool.name) ?? tool).inputSchema, args)
    const headers = mirror()
    return send(headers).catch(async (error: unknown) => {
      if (!(error instanceof Refusal && error.code === HEADER_MISMATCH)) throw error
      await this.#readTools(timeoutMs).catch(() => 'the refusal is what the caller needs')
      // Only a change in what the tool asks for shows that the call was refused unread.
      return isDeepStrictEqual(mirror(), headers) ? Promise.reject(error) : send(mirror())
    })
  }

  request(
    method: string,
    params: JsonObject,
    timeoutMs: number,
    visit: Visit,
    headers?: Record<string, string>,
  ): Promise<JsonObject> {
    this.isUsed = true
    const { audience } = this.host
    const send = (): Promise<JsonObject> => {
      this.setLogLevel(visit.caller.logLevel)
      return sendRequest(this.client, this.link, audience, visit, { method, params, headers, timeoutMs })
    }
    if (visit.caller.keepsRoots || this.era === 'modern') return send()
    return audience.roots.within(visit.caller, timerMs(timeoutMs), () => this.announceRoots(), send)
  }

  /** Asks for a resource's updates. Returns the function that ends them. */
  async subscribe(uri: string, timeoutMs: number): Promise<() => unknown> {
    const { client } = this
    const timeout = timerMs(timeoutMs)
    this.isUsed = true
    try {
      if (this.era === 'modern') {
        return await listen(client, { resourceSubscriptions: [uri] }, timeout, () =>
          this.host.onNotification({ method: 'notifications/resources/updated', params: { uri } }),
        )
      }
      const ask = (method: string): Promise<unknown> =>
        client.request({ method, params: { uri } }, AS_IT_CAME, { timeout })
      await ask('resources/subscribe')
      return () => ask('resources/unsubscribe')
    } catch (error) {
      throw await translate(error, this.link)
    }
  }

  /** A modern server is told with each request instead. */
  setLogLevel(level: string | undefined): void {
    if (!level || level === this.#logLevel || this.era === 'modern') return
    this.#logLevel = level
    if (!this.client.getServerCapabilities()?.logging) return
    this.client
      .request({ method: 'logging/setLevel', params: { level } }, AS_IT_CAME)
      .catch(() => 'its messages are filtered on the way out too')
  }

  announceRoots(): void {
    if (this.era === 'legacy' && this.abilities.includes('roots'))
      this.client.sendRootsListChanged().catch(() => 'the server has gone')
  }

  /** A legacy server announces changes unasked. */
  #followLists(): void {
    const kinds = LIST_KINDS.filter((kind) => this.client.getServerCapabilities()?.[kind]?.listChanged)
    if (this.era === 'legacy' || kinds.length === 0) return
    const filter = Object.fromEntries(kinds.map((kind) => [`${kind}ListChanged`, true]))
    listen(this.client, filter, undefined, () => {
      for (const kind of kinds) this.host.onNotification({ method: changeMethod(kind) })
    }).catch(() => 'the lists are still read at every start')
  }

  async #readTools(timeoutMs: number): Promise<void> {
    const tools = await listTools(this.client, timerMs(timeoutMs)).catch(async (error: unknown) => {
      const failure = await translate(error, this.link)
      // Some servers have tools and do not declare them, so all are asked.
      const hasNone = codeOf(failure) === METHOD_NOT_FOUND || !this.client.getServerCapabilities()?.tools
      if (failure instanceof Refusal && hasNone) return []
      throw failure
    })
    this.#tools = tools.filter((tool) => {
      const isValid = !this.#mirrorsHeaders || hasValidHeaders(tool)
      if (!isValid) this.host.warn(`its tool ${quote(tool.name)} is left out: an x-mcp-header is not valid`)
      return isValid
    })
  }

  get #mirrorsHeaders(): boolean {
    return this.link.kind === 'http' && this.era === 'modern'
  }
}

/** A client must take a result with no `resultType` as complete. The SDK refuses it, after the call has run. */
function assumeComplete(transport: Transport): void {
  const deliver = transport.onmessage
  transport.onmessage = (message, extra) => {
    if ('result' in message) message.result.resultType ??= 'complete'
    deliver?.(message, extra)
  }
}

function toResult(raw: JsonObject): ToolResult {
  return { ...raw, content: toBlocks(raw.content ?? raw.toolResult) }
}
