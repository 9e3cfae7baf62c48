// One session on `/mcp`. Most clients leave without a word, so a session at rest keeps only what it needs to go on.
import type { Config } from '../config/types.ts'
import type { Backend } from '../gateway/backend.ts'
import type { GatewayHost } from '../gateway/context.ts'
import { Gateway } from '../gateway/gateway.ts'
import type { Conversation, Exchanger, Send } from '../protocol/conversation.ts'
import { type Envelope, readEnvelopes, toLine, withId } from '../protocol/envelope.ts'
import { INTERNAL_ERROR } from '../protocol/error-codes.ts'
import { changeMethod, LIST_KINDS } from '../protocol/mcp.ts'
import { messageOf } from '../support/errors.ts'
import { StateLedger } from '../upstream/lost-state.ts'

/** What a new gateway must be told again. */
const SET_UP = ['initialize', 'notifications/initialized', 'logging/setLevel']
const REPLAY_ID = 'lazy-mcp replay'

export class GatewaySession implements Conversation {
  readonly #ledger = new StateLedger()
  /** By method. As text, since a buffer would keep the whole pool that it was cut from. */
  readonly #setUp = new Map<string, string>()
  #awake?: { gateway: Gateway; served: Promise<Exchanger> }
  #stopped?: Promise<void>

  constructor(
    private config: Config,
    private readonly host: GatewayHost,
    private readonly send: Send,
  ) {}

  receive(line: Buffer, method = ''): void {
    this.#awake ??= this.#wake()
    if (SET_UP.includes(method)) this.#setUp.set(method, line.toString())
    void this.#awake.served.then(({ receive }) => receive(line))
  }

  async rest(): Promise<void> {
    const gateway = this.#awake?.gateway
    if (!gateway?.registry.backends.some(isRemembered)) return this.close()
    gateway.guard.close()
    await Promise.all(gateway.registry.backends.map((backend) => backend.stop()))
  }

  async close(): Promise<void> {
    const awake = this.#awake
    this.#awake = undefined
    if (awake) this.#stopped = awake.served.then(({ close }) => close()).then(() => awake.gateway.close())
    await this.#stopped
  }

  reconfigure(config: Config): void {
    this.config = config
    if (this.#awake) this.#awake.gateway.reconfigure(config)
    else for (const kind of LIST_KINDS) this.send(toLine({ method: changeMethod(kind) }))
  }

  #wake(): { gateway: Gateway; served: Promise<Exchanger> } {
    const gateway = new Gateway(this.config, { ...this.host, ledger: this.#ledger })
    return { gateway, served: this.#serve(gateway, [...this.#setUp.values()]) }
  }

  async #serve(gateway: Gateway, setUp: string[]): Promise<Exchanger> {
    await this.#stopped
    gateway.load().catch((error: unknown) => this.host.log(messageOf(error)))
    let onReplayed: (() => void) | undefined
    const served = await serveLater(gateway, (line) =>
      onReplayed && line.includes(REPLAY_ID) ? onReplayed() : this.send(line),
    )
    for (const text of setUp) {
      const [message] = readEnvelopes(Buffer.from(text)).envelopes as [Envelope]
      if (message.id === undefined) served.receive(message.bytes)
      else
        await new Promise<void>((resolve) => {
          onReplayed = resolve
          served.receive(withId(message, REPLAY_ID).bytes)
        })
    }
    onReplayed = undefined
    return served
  }
}

/** Whether the client relies on something of this server that a new gateway would not know. */
function isRemembered({ config, linked, upstream }: Backend): boolean {
  return config.directTools !== false || linked.size > 0 || upstream.subscriptions.size > 0
}

/** The SDK is a third of the hub's memory, so it loads only if this endpoint is used. */
export async function serveLater(gateway: Gateway, send: Send): Promise<Exchanger> {
  try {
    const { receive, end } = (await import('../serve/line-transport.ts')).serveOverLines(gateway, send)
    return { receive, close: end }
  } catch (error) {
    const refusal = { code: INTERNAL_ERROR, message: messageOf(error) }
    return {
      close() {},
      receive(line) {
        for (const { id, method } of readEnvelopes(line).envelopes)
          if (id !== undefined && method) send(toLine({ id, error: refusal }))
      },
    }
  }
}
