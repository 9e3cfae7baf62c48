import { isDeepStrictEqual } from 'node:util'
import { launchFault } from '../config/locate.ts'
import type { Config } from '../config/types.ts'
import { messageOf } from '../support/errors.ts'
import type { Tool } from '../wire/mcp.ts'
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
import { StateLedger } from './state-ledger.ts'

/** The `mcp` tool over a set of sleeping servers. Making one starts nothing and reads no file. */
export class Gateway implements Context {
  definition: Tool
  roster: Roster
  readonly spell: Spell
  readonly discovery: Discovery
  readonly ledger: StateLedger
  readonly promotions: Promotions
  /** Hosts apply it last, after any redaction of their own. */
  guard: OutputGuard
  /** True once its servers were told to stop for good. */
  isStopped = false
  /** The stop of each server that an edit removed. */
  readonly #removed = new Map<string, Promise<void>>()
  readonly #onCatalogChange = (): void => this.promotions.refresh()

  /** `predecessor` is the gateway of the config before an edit, whose servers must have been told to stop. */
  constructor(
    public config: Config,
    readonly host: GatewayHost,
    predecessor?: Gateway,
  ) {
    this.spell = host.spell ?? mcpCall
    this.discovery = new Discovery(this.spell)
    this.ledger = predecessor?.ledger ?? new StateLedger()
    const backends = config.servers.map((server) => {
      const earlier = predecessor?.roster.find(server.name)
      // An edit of the entry is a reload. A server that only stopped along with the others lost its state unasked.
      if (!isDeepStrictEqual(earlier?.config, server)) this.ledger.forget(server.name)
      return new Backend(server, host, this.#onCatalogChange, earlier?.close())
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
      const backend = new Backend(server, this.host, this.#onCatalogChange, gone)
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
    return true
  }

  /** Answers one use of the tool. It never rejects: a failure is an answer with `isError`. */
  async handle(input: unknown, caller: Caller): Promise<Answer> {
    try {
      return await this.#dispatch(parseRequest(input), caller)
    } catch (error) {
      return { result: failure(caller.signal?.aborted ? 'Cancelled.' : messageOf(error)) }
    }
  }

  /** Lets calls in flight finish. Resolves when every process is gone. */
  async stopServers(): Promise<void> {
    this.isStopped = true
    await Promise.all([...this.roster.backends.map((backend) => backend.close()), ...this.#removed.values()])
  }

  /** Stops the servers, and deletes the saved outputs. */
  async close(): Promise<void> {
    await this.stopServers()
    this.guard.close()
  }

  async #dispatch(request: Request, caller: Caller): Promise<Answer> {
    switch (request.action) {
      case 'call':
        return call(this, request, caller)
      case 'search':
        return (await import('./actions/search.ts')).search(this, request, caller)
      case 'describe':
        return (await import('./actions/describe.ts')).describe(this, request, caller)
      case 'instructions':
        return instructions(this, request.server, caller)
      case 'connect':
        return connect(this, request.server, caller)
      case 'more':
        return { result: { content: this.guard.page(request.id, request.offset) }, paged: true }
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
