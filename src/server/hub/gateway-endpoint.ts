import type { Config } from '../../config/types.ts'
import type { GatewayHost } from '../../gateway/context.ts'
import { Gateway } from '../../gateway/gateway.ts'
import { configProblems } from '../../gateway/roster.ts'
import { Multiplexer } from '../../relay/sharing/multiplexer.ts'
import { messageOf } from '../../support/errors.ts'
import type { Conversation, Send } from '../../wire/conversation.ts'
import { readEnvelopes, toLine } from '../../wire/envelope.ts'
import { INTERNAL_ERROR } from '../../wire/error-codes.ts'
import type { Endpoint } from './endpoint.ts'

/** `/mcp`: the `mcp` tool, with a gateway for each session. */
export class GatewayEndpoint implements Endpoint {
  /** The hub's own gateway. It serves the modern era, and keeps shared eager servers running. */
  readonly common: Gateway
  readonly #sessions = new Set<Gateway>()
  #modern?: Multiplexer

  constructor(
    private config: Config,
    private readonly host: GatewayHost,
    private readonly failures: Map<string, string>,
  ) {
    this.common = new Gateway(forNobody(config), host)
  }

  openSession(send: Send): Conversation {
    // The hub has logged these once.
    const known = configProblems(this.config)
    const log = (line: string): void => void (known.includes(line) || this.host.log(line))
    const logFailure = (line: string): void => {
      this.host.logFailure?.(line)
      for (const { name, upstream } of gateway.roster.backends)
        if (upstream.recovery.lastError) this.failures.set(name, upstream.recovery.lastError)
    }
    const gateway: Gateway = new Gateway(this.config, { ...this.host, log, logFailure })
    this.#sessions.add(gateway)
    gateway.load().catch((error: unknown) => log(messageOf(error)))
    return converse(gateway, send, () => this.#sessions.delete(gateway))
  }

  async stateless(): Promise<Multiplexer | undefined> {
    if (
      !this.common.roster.backends.every(
        ({ config, catalog }) => config.shared || catalog?.offer.era === 'modern',
      )
    )
      return undefined
    this.#modern ??= new Multiplexer((send) => converse(this.common, send))
    return this.#modern
  }

  reconfigure(config: Config): void {
    this.config = config
    this.common.reconfigure(forNobody(config))
    for (const gateway of this.#sessions) gateway.reconfigure(config)
  }

  async close(): Promise<void> {
    await (this.#modern?.shared ?? this.common).close()
  }
}

/** An eager server that is not shared starts with each session. Started with the hub, it would be nobody's. */
function forNobody(config: Config): Config {
  const servers = config.servers.map((server) =>
    server.shared || server.lifecycle.startsWith('lazy')
      ? server
      : { ...server, lifecycle: 'lazy-keep-alive' as const },
  )
  return { ...config, servers }
}

function converse(gateway: Gateway, send: Send, onClosed?: () => void): Conversation {
  // The SDK is a third of the hub's memory, so it loads only if this endpoint is used.
  const served = import('../line-transport.ts').then(
    ({ serveOverLines }) => serveOverLines(gateway, send),
    (error: unknown) => refusingAll(messageOf(error), send),
  )
  return {
    receive: (line) => void served.then(({ receive }) => receive(line)),
    async rest() {
      // Most clients leave without a word, and their saved outputs would stay for as long as the hub runs.
      gateway.guard.close()
      await Promise.all(gateway.roster.backends.map(({ upstream }) => upstream.stop()))
    },
    async close() {
      onClosed?.()
      await served.then(({ end }) => end())
      await gateway.close()
    },
  }
}

function refusingAll(message: string, send: Send): { receive(line: Buffer): void; end(): void } {
  return {
    end() {},
    receive(line) {
      for (const { id, method } of readEnvelopes(line).envelopes)
        if (id !== undefined && method) send(toLine({ id, error: { code: INTERNAL_ERROR, message } }))
    },
  }
}
