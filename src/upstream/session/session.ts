import {
  CLIENT_CAPABILITIES_META_KEY,
  type Client,
  LOG_LEVEL_META_KEY,
  ProtocolError,
  type RequestOptions,
  type Tool as SdkTool,
  type Transport,
} from '@modelcontextprotocol/client'
import { codeOf, messageOf } from '../../support/errors.ts'
import type { JsonObject } from '../../support/json.ts'
import { formatDuration } from '../../support/text.ts'
import { MAX_TIMER_MS, timerMs } from '../../support/time.ts'
import { stringifyExact } from '../../wire/digits.ts'
import { METHOD_NOT_FOUND } from '../../wire/error-codes.ts'
import {
  AS_IT_CAME,
  type Era,
  LIST_KINDS,
  type ListKind,
  type Notification,
  type Offer,
  type Tool,
  type ToolResult,
  toBlocks,
} from '../../wire/mcp.ts'
import { type Abilities, toCapabilities } from '../abilities.ts'
import type { Audience } from '../audience.ts'
import { NoAnswer, Refusal } from '../failures.ts'
import type { Visit } from '../visit.ts'
import { handshake } from './handshake.ts'
import { hasValidHeaders } from './header-annotations.ts'
import { withInput } from './input-rounds.ts'
import { type Link, LOST_ANSWER } from './link.ts'
import { carryListsUnchecked, listPrompts, listResources, listTools } from './listing.ts'

export interface SessionHost {
  knownEra?: Era
  audience: Audience
  onNotification(notification: Notification): void
}

/** The protocol with one running server. Its errors are those of `failures.ts`. */
export class Session {
  /** Whether a caller has sent it anything, and so may have left state in it. */
  isUsed = false
  #tools: Tool[] = []
  #logLevel?: string

  static async open(link: Link, { knownEra, audience, onNotification }: SessionHost): Promise<Session> {
    const { abilities } = audience.clients
    const { client, transport } = await handshake(
      link,
      {
        abilities,
        onRequest: ({ method, params }, { mcpReq }) => audience.ask(method, params ?? {}, mcpReq.signal),
        onNotification: async (notification) => onNotification(notification),
      },
      knownEra,
    ).catch(async (error: unknown) => {
      throw await translate(error, link)
    })
    carryListsUnchecked(transport)
    if (client.getProtocolEra() === 'modern') assumeComplete(transport)
    const changing = LIST_KINDS.filter((kind) => client.getServerCapabilities()?.[kind]?.listChanged)
    if (client.getProtocolEra() === 'modern' && changing.length > 0) {
      client
        .listen(Object.fromEntries(changing.map((kind) => [`${kind}ListChanged`, true])))
        .catch(() => 'the lists are still read at every start')
    }
    const session = new Session(client, link, audience, abilities)
    session.setLogLevel(audience.clients.resident?.logLevel)
    return session
  }

  private constructor(
    private readonly client: Client,
    private readonly link: Link,
    private readonly audience: Audience,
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
    const params = { name: tool.name, arguments: args }
    if (!this.#mirrorsHeaders(tool))
      return toResult(await this.request('tools/call', params, timeoutMs, visit))
    // Only the SDK's `callTool` copies arguments into `Mcp-Param-*` headers.
    const toolDefinition = { name: tool.name, inputSchema: tool.inputSchema } as SdkTool
    return toResult(
      await this.#exchange(timeoutMs, visit, (more, options) =>
        this.client.callTool({ ...params, ...more }, { ...options, toolDefinition }),
      ),
    )
  }

  request(method: string, params: JsonObject, timeoutMs: number, visit: Visit): Promise<JsonObject> {
    return this.#exchange(timeoutMs, visit, (more, options) =>
      this.client.request({ method, params: { ...params, ...more } }, AS_IT_CAME, options),
    )
  }

  /** Asks for a resource's updates. Returns the function that ends them. */
  async subscribe(uri: string, timeoutMs: number): Promise<() => Promise<unknown>> {
    const { client } = this
    const options = { timeout: timerMs(timeoutMs) }
    this.isUsed = true
    try {
      if (this.era === 'modern') return (await client.listen({ resourceSubscriptions: [uri] }, options)).close
      await client.request({ method: 'resources/subscribe', params: { uri } }, AS_IT_CAME, options)
      return () => client.request({ method: 'resources/unsubscribe', params: { uri } }, AS_IT_CAME, options)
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

  async #exchange(
    timeoutMs: number,
    visit: Visit,
    send: (more: JsonObject, options: RequestOptions) => Promise<JsonObject>,
  ): Promise<JsonObject> {
    const { signal, onProgress, respondent, logLevel } = visit.caller
    this.isUsed = true
    this.setLogLevel(logLevel)
    const announce = this.audience.isAlone(visit) ? () => this.announceRoots() : undefined
    if (!visit.caller.keepsRoots) await this.audience.roots.settle(visit.caller, announce)
    const envelope = this.era === 'modern' && {
      _meta: {
        [CLIENT_CAPABILITIES_META_KEY]: toCapabilities(respondent?.abilities ?? [], 'modern'),
        ...(logLevel && { [LOG_LEVEL_META_KEY]: logLevel }),
      },
    }
    const options: RequestOptions = {
      // The visit keeps the time, since the SDK's timer cannot be paused while a person thinks.
      signal: visit.startClock(timerMs(timeoutMs)),
      timeout: MAX_TIMER_MS,
      allowInputRequired: true,
      // A token always goes out, so that a long call that reports progress is not timed out.
      onprogress: (progress) => {
        visit.resetClock()
        onProgress?.(progress)
      },
    }
    try {
      return await withInput(this.audience, visit, (input) => send({ ...input, ...envelope }, options))
    } catch (error) {
      signal?.throwIfAborted()
      if (!visit.isOverdue) throw await translate(error, this.link)
      throw new NoAnswer(`it timed out after ${formatDuration(timeoutMs)} (toolCallTimeoutMs)`, true)
    }
  }

  async #readTools(timeoutMs: number): Promise<void> {
    const tools = await listTools(this.client, timerMs(timeoutMs)).catch(async (error: unknown) => {
      if (codeOf(error) === METHOD_NOT_FOUND) return []
      throw await translate(error, this.link)
    })
    this.#tools = tools.filter((tool) => !this.#mirrorsHeaders(tool) || hasValidHeaders(tool))
  }

  #mirrorsHeaders(tool: Tool): boolean {
    const isModernHttp = this.link.kind === 'http' && this.era === 'modern'
    return isModernHttp && JSON.stringify(tool.inputSchema).includes('"x-mcp-header"')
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

async function translate(error: unknown, link: Link): Promise<Error> {
  if (error instanceof NoAnswer) return error
  if (error instanceof ProtocolError) {
    return error.code === LOST_ANSWER
      ? new NoAnswer(error.message, true)
      : new Refusal(
          error.code,
          error.data == null ? error.message : `${error.message} ${stringifyExact(error.data)}`,
        )
  }
  // A race prefers the first of two settled promises: the cause of a death, if there was one.
  const cause = await Promise.race([link.ended, undefined])
  return cause ? new NoAnswer(cause, true) : (link.explain(error) ?? new NoAnswer(messageOf(error), true))
}

function toResult(raw: JsonObject): ToolResult {
  return { ...raw, content: toBlocks(raw.content ?? raw.toolResult) }
}
