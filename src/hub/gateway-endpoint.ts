import type { Config } from '../config/types.ts'
import type { GatewayHost } from '../gateway/context.ts'
import { Gateway } from '../gateway/gateway.ts'
import { configProblems } from '../gateway/registry.ts'
import type { Conversation, Exchanger, Send } from '../protocol/conversation.ts'
import { type Envelope, type Id, readEnvelopes } from '../protocol/envelope.ts'
import { NoAnswer } from '../protocol/failures.ts'
import { underId } from '../protocol/multiplex.ts'
import { answerLine, outcomeOf } from '../protocol/outcome.ts'
import { type Cancel, Peer } from '../protocol/peer.ts'
import type { Endpoint, OpenExchanger } from './endpoint.ts'
import { GatewaySession, serveLater } from './gateway-session.ts'

/** `/mcp`: the `mcp` tool, with a gateway for each session. */
export class GatewayEndpoint implements Endpoint {
  /** The hub's own gateway. It serves the modern era, and keeps shared eager servers running. */
  readonly common: Gateway
  readonly #sessions = new Set<GatewaySession>()
  #modern?: { peer: Peer; served: Promise<Exchanger> }

  constructor(
    private config: Config,
    private readonly host: GatewayHost,
  ) {
    this.common = new Gateway(forNobody(config), host)
  }

  openSession(send: Send): Conversation {
    // The hub has logged these once.
    const known = configProblems(this.config)
    const log = (line: string): void => void (known.includes(line) || this.host.log(line))
    const session = new GatewaySession(this.config, { ...this.host, log }, send)
    this.#sessions.add(session)
    return {
      receive: (line, method) => session.receive(line, method),
      rest: () => session.rest(),
      close: () => {
        this.#sessions.delete(session)
        return session.close()
      },
    }
  }

  async stateless(): Promise<OpenExchanger | undefined> {
    if (!this.common.registry.backends.every((backend) => backend.isShared || backend.refresh().isSharable))
      return undefined
    this.#modern ??= this.#connectModern()
    const { peer } = this.#modern
    return (send) => {
      let cancel: Cancel | undefined
      return {
        close: () => cancel?.(),
        receive(line) {
          const request = readEnvelopes(line).envelopes[0] as Envelope
          const settle = (answer: Envelope | NoAnswer): void =>
            send(answer instanceof NoAnswer ? answerLine(request.id as Id, outcomeOf(answer)) : answer.bytes)
          cancel = peer.request(underId(peer.newId(), request, send, settle))
        },
      }
    }
  }

  #connectModern(): { peer: Peer; served: Promise<Exchanger> } {
    const served = serveLater(this.common, (line) => peer.receive(line))
    const write = (line: Buffer): void => void served.then(({ receive }) => receive(line))
    const peer: Peer = new Peer('/mcp', { write, onQuestion() {}, onGeneral() {} })
    return { peer, served }
  }

  reconfigure(config: Config): void {
    this.config = config
    this.common.reconfigure(forNobody(config))
    for (const session of this.#sessions) session.reconfigure(config)
  }

  async close(): Promise<void> {
    await this.#modern?.served.then(({ close }) => close())
    await this.common.close()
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
