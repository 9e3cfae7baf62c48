import { isDeepStrictEqual } from 'node:util'
import { launchFault } from '../config/locate.ts'
import type { Config } from '../config/types.ts'
import { messageOf } from '../support/errors.ts'
import { type Abilities, withAbilities } from '../upstream/abilities.ts'
import type { Clients } from '../upstream/caller.ts'
import { StateLedger } from '../upstream/state-ledger.ts'
import type { Offer, Tool } from '../wire/mcp.ts'
import { call } from './actions/call.ts'
import { connect } from './actions/connect.ts'
import { instructions } from './actions/instructions.ts'
import { status } from './actions/status.ts'
import { type Answer, type Caller, failure, mcpCall, type Spell } from './answer.ts'
import { Backend } from './backend.ts'
import type { Context, GatewayHost } from './context.ts'
import { defineTool } from './definition.ts'
import { Discovery } from './discovery.ts'
import { OutputGuard } from './output-guard.ts'
import { Promotions } from './promotions.ts'
import { parseRequest, type Request } from './request.ts'
import { configProblems, Roster, whyInactive } from './roster.ts'
import { sweepOnce } from './sweep.ts'

/** The `mcp` tool over a set of sleeping servers. Making one starts nothing and reads no file. */
export class Gateway implements Context {
  definition: Tool
  roster: Roster
  readonly spell: Spell
  readonly discovery: Discovery
  readonly ledger: StateLedger
  readonly promotions: Promotions
  readonly clients: Clients
  /** Hosts apply it last, after any redaction of their own. */
  guard: OutputGuard
  /** True once its servers were told to stop for good. */
  isStopped = false
  /** Called when the servers' prompts or resources may be others. `promotions` tells of tools. */
  onListChange?: (kind: 'prompts' | 'resources') => void
  /** Called first when it stops, to end the calls that would wait for ever. */
  readonly onStop = new Set<() => void>()
  /** The stop of each server that an edit removed. */
  readonly #removed = new Map<string, Promise<void>>()
  readonly #onCatalogChange = (before: Offer | undefined, after: Offer | undefined): void => {
    this.promotions.refresh()
    const differs = (list: 'prompts' | 'resources' | 'resourceTemplates'): boolean =>
      !isDeepStrictEqual(before?.[list] ?? [], after?.[list] ?? [])
    if (differs('prompts')) this.onListChange?.('prompts')
    if (differs('resources') || differs('resourceTemplates')) this.onListChange?.('resources')
  }

  /** `predecessor` is the gateway of the config before an edit, whose servers must have been told to stop. */
  constructor(
    public config: Config,
    readonly host: GatewayHost,
    predecessor?: Gateway,
  ) {
    this.spell = host.spell ?? mcpCall
    this.discovery = new Discovery(this.spell)
    this.ledger = predecessor?.ledger ?? new StateLedger()
    this.clients = { abilities: predecessor?.clients.abilities ?? [] }
    const backends = config.servers.map((server) => {
      const earlier = predecessor?.roster.find(server.name)
      // An edit of the entry is a reload. A server that only stopped along with the others lost its state unasked.
      if (!isDeepStrictEqual(earlier?.config, server)) this.ledger.forget(server.name)
      return new Backend(server, host, this.#onCatalogChange, earlier?.close(), this.clients)
    })
    this.roster = new Roster(backends, config.inactive)
    this.promotions = new Promotions(backends, config.freezeDirectTools)
    this.guard = new OutputGuard(config.outputGuard, predecessor?.guard)
    this.definition = defineTool(backends.map(({ name }) => name))
  }

  /** Starts the servers that always run, in the background. Waits and rejects only for `failOnStartupError`. */
  async load(): Promise<void> {
    const { config, host, roster } = this
    for (const line of configProblems(config)) host.log(line)
    sweepOnce()
    // The first pass, which `freezeDirectTools` holds to.
    this.promotions.list()
    const fatal = config.inactive.find(({ failOnStartupError }) => failOnStartupError)
    if (fatal) throw new Error(`${whyInactive(fatal)} It has failOnStartupError set.`)
    await Promise.all(roster.backends.map((backend) => this.#loadServer(backend)))
  }

  /**
   * Takes over an edited config, and tells whether it differs. A server whose entry is the same keeps running.
   * The others finish their calls and stop, and new calls wait for that.
   */
  reconfigure(config: Config): boolean {
    if (this.isStopped || isDeepStrictEqual(config, this.config)) return false
    const before = this.roster
    const backends = config.servers.map((server) => {
      const earlier = before.find(server.name)
      if (earlier && isDeepStrictEqual(earlier.config, server)) return earlier
      const gone = earlier?.retire() ?? this.#removed.get(server.name)
      const backend = new Backend(server, this.host, this.#onCatalogChange, gone, this.clients)
      this.ledger.forget(server.name)
      this.#loadServer(backend).catch((error: unknown) => this.host.log(messageOf(error)))
      return backend
    })
    this.config = config
    this.roster = new Roster(backends, config.inactive)
    for (const old of before.backends)
      if (!this.roster.find(old.name)) this.#removed.set(old.name, old.retire())
    this.guard = new OutputGuard(config.outputGuard, this.guard)
    const definition = defineTool(backends.map(({ name }) => name))
    const isRenamed = !isDeepStrictEqual(definition, this.definition)
    this.definition = definition
    this.promotions.reset(backends, config.freezeDirectTools, isRenamed)
    this.onListChange?.('prompts')
    this.onListChange?.('resources')
    return true
  }

  /** Adds to what servers are told that we can answer. `handle` does this for its caller. */
  declare(abilities: Abilities = []): void {
    const all = withAbilities(this.clients.abilities, abilities)
    if (all === this.clients.abilities || this.isStopped) return
    this.clients.abilities = all
    for (const { upstream } of this.roster.backends) upstream.redeclare()
    this.promotions.refresh()
  }

  /** Answers one use of the tool. It never rejects: a failure is an answer with `isError`. `guard` sizes a page. */
  async handle(input: unknown, caller: Caller, guard = this.guard): Promise<Answer> {
    try {
      this.declare(caller.respondent?.abilities)
      return await this.#dispatch(parseRequest(input), caller, guard)
    } catch (error) {
      return { result: failure(caller.signal?.aborted ? 'Cancelled.' : messageOf(error)) }
    }
  }

  /** Lets calls in flight finish. Resolves when every process is gone. */
  async stopServers(): Promise<void> {
    this.isStopped = true
    for (const listener of this.onStop) listener()
    await Promise.all([...this.roster.backends.map((backend) => backend.close()), ...this.#removed.values()])
  }

  /** Stops the servers, and deletes the saved outputs. */
  async close(): Promise<void> {
    await this.stopServers()
    this.guard.close()
  }

  async #dispatch(request: Request, caller: Caller, guard: OutputGuard): Promise<Answer> {
    switch (request.action) {
      case 'call':
        return call(this, request, caller)
      case 'read':
        return (await import('./actions/read.ts')).read(this, request, caller)
      case 'prompt':
        return (await import('./actions/prompt.ts')).getPrompt(this, request, caller)
      case 'search':
        return (await import('./actions/search.ts')).search(this, request, caller)
      case 'describe':
        return (await import('./actions/describe.ts')).describe(this, request, caller)
      case 'instructions':
        return instructions(this, request.server, caller)
      case 'connect':
        return connect(this, request.server, caller)
      case 'more':
        return { result: { content: guard.page(request.id, request.offset) }, paged: true }
      case 'status':
        return status(this, request.server)
    }
  }

  async #loadServer({ name, config, upstream }: Backend): Promise<void> {
    const { launch, failOnStartupError } = config
    const started = upstream.startsAtLoad ? upstream.wake('use').then(() => undefined, messageOf) : undefined
    if (!failOnStartupError) return
    // A server that sleeps is checked as far as that goes without starting it.
    const unrunnable = launch.transport === 'stdio' ? launchFault(launch, this.host.inherited) : undefined
    const fault = unrunnable ? `cannot start: ${unrunnable}` : await started
    if (fault) throw new Error(`Server "${name}" has failOnStartupError set, and ${fault}`)
  }
}
