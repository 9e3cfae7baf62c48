import { isDeepStrictEqual } from 'node:util'
import { identify } from '../../catalog/identity.ts'
import { isAllowed } from '../../catalog/patterns.ts'
import type { ServerConfig } from '../../config/types.ts'
import type { GatewayHost } from '../../gateway/context.ts'
import { type ToolFilter, withFilter } from '../../relay/filter.ts'
import { Relay } from '../../relay/relay.ts'
import { bridgeToLegacy } from '../../relay/sharing/modern-bridge.ts'
import { Multiplexer } from '../../relay/sharing/multiplexer.ts'
import { SharedSession } from '../../relay/sharing/shared-session.ts'
import { PRODUCT } from '../../support/product.ts'
import type { Secrets } from '../../support/secrets.ts'
import { finishesWithin } from '../../support/time.ts'
import { accountOf } from '../../upstream/auth/credentials.ts'
import type { ServerChannel } from '../../upstream/channel.ts'
import { secretsOf } from '../../upstream/environment.ts'
import type { Conversation, OpenConversation, Send } from '../../wire/conversation.ts'
import { META, MODERN_REVISION } from '../../wire/modern.ts'
import type { Endpoint } from './endpoint.ts'
import type { Launcher } from './launcher.ts'
import { sharedChannel } from './shared-channel.ts'

const PROBE = { _meta: { [META.version]: MODERN_REVISION, [META.capabilities]: {}, [META.client]: PRODUCT } }
const PROBE_MS = 10_000
const VERDICT_KEPT_MS = 60_000
/** How long calls in flight may go on after an edit of their server's entry. */
const EDIT_DRAIN_MS = 30_000

/** `/mcp/SERVER`: one server under its own names. */
export class ServerEndpoint implements Endpoint {
  readonly #relays = new Set<Relay>()
  #secrets?: Secrets
  #sharedSession?: SharedSession
  #modern?: Multiplexer<Conversation & { relay: Relay }>
  #bridge?: Multiplexer
  #era?: Promise<'modern' | 'legacy'>

  constructor(
    public config: ServerConfig,
    private readonly host: GatewayHost,
    private readonly launcher: Launcher,
  ) {}

  openSession(send: Send): Conversation {
    return this.#filtered(
      (inner) => (this.config.shared ? this.#shared().join(inner) : this.#openRelay(inner)),
      send,
    )
  }

  async stateless(): Promise<Multiplexer | undefined> {
    this.#era ??= this.#probe()
    if ((await this.#era) === 'modern') return this.#modernServer()
    if (!this.config.shared) return undefined
    this.#bridge ??= new Multiplexer((send) =>
      this.#filtered((inner) => bridgeToLegacy(this.#shared(), inner), send),
    )
    return this.#bridge
  }

  /** The one process of a shared server, for a gateway. */
  openSharedChannel(): Promise<ServerChannel> {
    return sharedChannel(this.#shared(), () => this.#modernServer())
  }

  /** Sessions go on. Their next call starts the server as it is now configured. */
  reconfigure(config: ServerConfig): void {
    const isNewLaunch = !isDeepStrictEqual(config.launch, this.config.launch)
    this.config = config
    if (!isNewLaunch) return
    this.#secrets = undefined
    this.#era = undefined
    for (const relay of this.#relays) void relay.rest(EDIT_DRAIN_MS)
  }

  async close(): Promise<void> {
    await Promise.all([...this.#relays].map((relay) => relay.close()))
  }

  #shared(): SharedSession {
    this.#sharedSession ??= new SharedSession((send) => this.#openRelay(send))
    return this.#sharedSession
  }

  #modernServer(): Multiplexer<Conversation & { relay: Relay }> {
    this.#modern ??= new Multiplexer((send) => {
      let relay!: Relay
      const filtered = this.#filtered((inner) => {
        relay = this.#openRelay(inner)
        return relay
      }, send)
      return { ...filtered, relay }
    })
    return this.#modern
  }

  async #probe(): Promise<'modern' | 'legacy'> {
    const server = this.#modernServer()
    const asking = server.ask('server/discover', PROBE)
    // Silence means legacy too. If a modern server was only slow to start, the client's session works as well.
    if ((await finishesWithin(asking, PROBE_MS)) && (await asking).result?.includes(MODERN_REVISION))
      return 'modern'
    // The verdict is asked for again later, as the server may only have been down.
    setTimeout(() => {
      this.#era = undefined
    }, VERDICT_KEPT_MS).unref()
    // The client is about to start its own copy, and some servers hold a lock or a port.
    await server.shared.relay.rest(0)
    return 'legacy'
  }

  #filtered(open: OpenConversation, send: Send): Conversation {
    const filter = (): ToolFilter => {
      const { config } = this
      return config.includeTools.length + config.excludeTools.length > 0
        ? (tool) => isAllowed(config, tool)
        : undefined
    }
    return withFilter(open, filter, send)
  }

  #openRelay(send: Send): Relay {
    const { inherited, cacheFolder: folder, log } = this.host
    const secrets = (): Secrets => {
      this.#secrets ??= secretsOf(this.config.launch, inherited, this.config.variables)
      return this.#secrets
    }
    const echo = (line: string): void => log(`[${this.config.name}] ${line}`)
    let account = accountOf(this.config.launch)
    const relay: Relay = new Relay({
      onReceive: () => {
        const before = account
        account = accountOf(this.config.launch)
        if (account !== before) relay.startOver()
      },
      send,
      log,
      idleMs: () => (this.config.hasOwnIdleTimeout ? this.config.idleMs : undefined),
      shelf: (variant) => ({
        folder,
        identity: identify(this.config.launch, inherited, variant + account),
        secrets: secrets(),
      }),
      launch: (signal) =>
        this.launcher.start(this.config, {
          inherited,
          secrets: secrets(),
          signal,
          echo: this.config.debug ? echo : undefined,
        }),
      onClosed: () => this.#relays.delete(relay),
    })
    this.#relays.add(relay)
    return relay
  }
}
