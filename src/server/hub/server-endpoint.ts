import { isDeepStrictEqual } from 'node:util'
import { identify } from '../../catalog/identity.ts'
import { isAllowed } from '../../catalog/patterns.ts'
import type { Shelf } from '../../catalog/store.ts'
import type { ServerConfig } from '../../config/types.ts'
import type { GatewayHost } from '../../gateway/context.ts'
import { changedByFilter, type ToolFilter, withFilter } from '../../relay/filter.ts'
import { Relay, type Relayed } from '../../relay/relay.ts'
import { withResetGuard } from '../../relay/reset-guard.ts'
import { bridgeToLegacy } from '../../relay/sharing/modern-bridge.ts'
import { Multiplexer } from '../../relay/sharing/multiplexer.ts'
import { SharedSession } from '../../relay/sharing/shared-session.ts'
import { PRODUCT } from '../../support/product.ts'
import type { Secrets } from '../../support/secrets.ts'
import { finishesWithin } from '../../support/time.ts'
import { accountOf } from '../../upstream/auth/credentials.ts'
import type { ServerChannel } from '../../upstream/channel.ts'
import { secretsOf } from '../../upstream/environment.ts'
import { StateLedger } from '../../upstream/state-ledger.ts'
import type { Conversation, Send } from '../../wire/conversation.ts'
import { toLine } from '../../wire/envelope.ts'
import { changeMethod } from '../../wire/mcp.ts'
import { META, MODERN_REVISION } from '../../wire/modern.ts'
import { habitsOf } from '../client-habits.ts'
import type { Endpoint } from './endpoint.ts'
import type { Launcher } from './launcher.ts'
import { sharedChannel } from './shared-channel.ts'
import { speaksLegacy } from './speaks-legacy.ts'

const PROBE = { _meta: { [META.version]: MODERN_REVISION, [META.capabilities]: {}, [META.client]: PRODUCT } }
const PROBE_MS = 10_000
const VERDICT_KEPT_MS = 60_000
/** How long calls in flight may go on after an edit of their server's entry. */
const EDIT_DRAIN_MS = 30_000

/** `/mcp/SERVER`: one server under its own names. */
export class ServerEndpoint implements Endpoint {
  readonly #relays = new Set<Relay>()
  readonly #sessions = new Set<Send>()
  readonly #ledger = new StateLedger()
  #account: string
  /** Resolves when the processes of an earlier launch or account are gone. */
  #renewed?: Promise<unknown>
  #isClosed = false
  #secrets?: Secrets
  #sharedSession?: SharedSession
  #modern?: Multiplexer<Relayed>
  #bridge?: Multiplexer
  #era?: Promise<'modern' | 'legacy'>

  constructor(
    public config: ServerConfig,
    private readonly host: GatewayHost,
    private readonly launcher: Launcher,
    private readonly restAfterMs: number,
    private readonly failures: Map<string, string>,
  ) {
    this.#account = accountOf(config.launch)
  }

  openSession(send: Send): Conversation {
    const conversation = this.#guarded(
      (inner) => (this.config.shared ? this.#shared().join(inner) : this.#openRelay(inner)),
      send,
    )
    this.#sessions.add(send)
    return {
      rest: () => conversation.rest(),
      receive: (line) => {
        this.#followSignIn()
        conversation.receive(line)
      },
      close: () => {
        this.#sessions.delete(send)
        return conversation.close()
      },
    }
  }

  async stateless(clientCouldOpenSession: boolean): Promise<Multiplexer | undefined> {
    this.#followSignIn()
    if (clientCouldOpenSession && (await this.#hasProcessPerSession())) return undefined
    this.#era ??= this.#probe()
    if ((await this.#era) === 'modern') return this.#modernServer()
    if (!this.config.shared) return undefined
    this.#bridge ??= new Multiplexer(
      (send) => this.#guarded((inner) => bridgeToLegacy(this.#shared(), inner), send),
      this.restAfterMs,
    )
    return this.#bridge
  }

  /** The one process of a shared server, for a gateway, which must hide what a start or a sign-in reveals here. */
  async openSharedChannel(secrets: Secrets): Promise<ServerChannel> {
    this.#followSignIn()
    await this.#renewed
    return sharedChannel(
      this.#shared(),
      () => this.#modernServer(),
      () => this.#ownSecrets().shareWith(secrets),
    )
  }

  /** Sessions go on. Their next call starts the server as it is now configured. */
  reconfigure(config: ServerConfig): void {
    const before = this.config
    const differs = (field: keyof ServerConfig): boolean => !isDeepStrictEqual(config[field], before[field])
    this.config = config
    if (differs('launch')) this.#renew(EDIT_DRAIN_MS)
    if (differs('includeTools') || differs('excludeTools'))
      for (const send of this.#sessions)
        for (const kind of changedByFilter(before, config)) send(toLine({ method: changeMethod(kind) }))
  }

  async close(): Promise<void> {
    this.#isClosed = true
    await Promise.all([...this.#relays].map((relay) => relay.close()))
  }

  /** `login` and `logout` run in other processes. */
  #followSignIn(): void {
    if (accountOf(this.config.launch) !== this.#account) this.#renew()
  }

  #renew(drainMs?: number): void {
    this.#account = accountOf(this.config.launch)
    this.#secrets = undefined
    this.#era = undefined
    this.#sharedSession?.doubt()
    this.#renewed = Promise.all([...this.#relays].map((relay) => relay.renew(drainMs)))
  }

  #shared(): SharedSession {
    this.#sharedSession ??= new SharedSession((send) => this.#openRelay(send))
    return this.#sharedSession
  }

  /** It needs no guard: a modern server may keep no state between requests, except under a handle. */
  #modernServer(): Multiplexer<Relayed> {
    // Some legacy servers exit when they are probed. A real failure then shows in the session that follows.
    const onFailure = (cause: string): void =>
      void this.#era?.then((era) => era === 'modern' && this.#noteFailure(cause))
    this.#modern ??= new Multiplexer(
      (send) => this.#filtered((inner) => this.#openRelay(inner, onFailure), send),
      this.restAfterMs,
    )
    return this.#modern
  }

  /** A server that also speaks the modern era may still keep one browser for each process. */
  async #hasProcessPerSession(): Promise<boolean> {
    const { shared, stateless, launch } = this.config
    if (shared || stateless || launch.transport !== 'stdio') return false
    const hasSessions = await this.#speaksLegacy()
    // The client is about to start its own copy, and some servers hold a lock or a port.
    await this.#shared().relay.rest(0)
    return hasSessions
  }

  #speaksLegacy(): Promise<boolean> {
    return speaksLegacy(this.#shared(), this.#shelf('refuses initialize'))
  }

  async #probe(): Promise<'modern' | 'legacy'> {
    const { shared, launch } = this.config
    // A process keeps to the era of its first request, and a shared server has only one process.
    if (shared && launch.transport === 'stdio' && (await this.#speaksLegacy())) return 'legacy'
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

  #filtered(open: (send: Send) => Relayed, send: Send): Relayed {
    const filter = (): ToolFilter => {
      const { config } = this
      return config.includeTools.length + config.excludeTools.length > 0
        ? (tool) => isAllowed(config, tool)
        : undefined
    }
    return withFilter(open, filter, send)
  }

  #guarded(open: (send: Send) => Relayed, send: Send): Conversation {
    const server = {
      name: this.config.name,
      ledger: this.#ledger,
      isStateless: () => this.config.stateless,
      hidesText: (client: unknown) => habitsOf(client).hidesText === true,
    }
    return this.#filtered((inner) => withResetGuard(open, server, inner), send)
  }

  #noteFailure(cause: string): void {
    const { name } = this.config
    const masked = this.#ownSecrets().mask(cause)
    this.failures.set(name, masked)
    this.host.logFailure?.(`server "${name}" failed: ${masked}`)
  }

  #ownSecrets(): Secrets {
    this.#secrets ??= secretsOf(this.config.launch, this.host.inherited, this.config.variables)
    return this.#secrets
  }

  #shelf(variant: string): Shelf {
    const { inherited, cacheFolder: folder } = this.host
    // Taken now, since a run that began before an edit must still hide the secrets of its own entry.
    const secrets = this.#ownSecrets()
    return {
      folder,
      identity: identify(this.config.launch, inherited, variant + this.#account),
      secrets: () => secrets,
    }
  }

  #openRelay(send: Send, onFailure = (cause: string) => this.#noteFailure(cause)): Relay {
    const { inherited, log } = this.host
    const echo = (line: string): void => log(`[${this.config.name}] ${line}`)
    const relay: Relay = new Relay({
      send,
      log,
      idleMs: () => (this.config.hasOwnIdleTimeout ? this.config.idleMs : undefined),
      shelf: (variant) => this.#shelf(variant),
      launch: (signal) =>
        this.launcher.start(this.config, {
          inherited,
          secrets: this.#ownSecrets(),
          signal,
          echo: this.config.debug ? echo : undefined,
        }),
      onFailure,
      onClosed: () => this.#relays.delete(relay),
    })
    this.#relays.add(relay)
    // A request may have been on its way when the server was taken out of the config.
    if (this.#isClosed) void relay.close()
    return relay
  }
}
