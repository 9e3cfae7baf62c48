import { isDeepStrictEqual } from 'node:util'
import { launchFault } from '../config/locate.ts'
import type { Config } from '../config/types.ts'
import { type ClientCapabilities, mergeCapabilities } from '../protocol/client-capabilities.ts'
import type { ServerLists, Tool } from '../protocol/mcp.ts'
import { messageOf } from '../support/errors.ts'
import type { Clients } from '../upstream/callers/caller.ts'
import { StateLedger } from '../upstream/lost-state.ts'
import { call } from './actions/call.ts'
import { connect } from './actions/connect.ts'
import { instructions } from './actions/instructions.ts'
import { status } from './actions/status.ts'
import { type Answer, type Caller, type FormatCall, failure, mcpCall } from './answer.ts'
import { Backend } from './backend.ts'
import { CatalogLoader } from './catalog-loader.ts'
import type { Context, GatewayHost } from './context.ts'
import { defineTool } from './definition.ts'
import { DirectTools } from './direct-tools.ts'
import { OutputGuard } from './output-guard.ts'
import { configProblems, ServerRegistry, whyInactive } from './registry.ts'
import { parseRequest, type Request } from './request.ts'
import { sweepOnce } from './sweep.ts'

/** The `mcp` tool over a set of sleeping servers. Making one starts nothing and reads no file. */
export class Gateway implements Context {
  definition: Tool
  registry: ServerRegistry
  readonly formatCall: FormatCall
  readonly catalogLoader: CatalogLoader
  readonly ledger: StateLedger
  readonly directTools: DirectTools
  readonly clients: Clients
  /** Hosts apply it last, after any redaction of their own. */
  guard: OutputGuard
  /** True once its servers were told to stop for good. */
  isStopped = false
  /** Called when the servers' prompts or resources may be others. `directTools` tells of tools. */
  onListChange?: (kind: 'prompts' | 'resources') => void
  /** Called first when it stops, to end the calls that would wait for ever. */
  readonly onStop = new Set<() => void>()
  /** The stop of each server that an edit removed. */
  readonly #removed = new Map<string, Promise<void>>()
  readonly #scripts = new Set<Promise<Answer>>()
  readonly #onCatalogChange = (before: ServerLists | undefined, after: ServerLists | undefined): void => {
    this.directTools.refresh()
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
    this.formatCall = host.formatCall ?? mcpCall
    this.catalogLoader = new CatalogLoader(this.formatCall, host.waitsForStarts)
    this.ledger = predecessor?.ledger ?? host.ledger ?? new StateLedger()
    this.clients = { capabilities: predecessor?.clients.capabilities ?? [] }
    const backends = config.servers.map(
      (server) =>
        new Backend(
          server,
          host,
          this.#onCatalogChange,
          predecessor?.registry.find(server.name)?.close(),
          this.clients,
        ),
    )
    this.registry = new ServerRegistry(backends, config.inactive)
    this.directTools = new DirectTools(backends, config.freezeDirectTools)
    this.guard = new OutputGuard(config.outputGuard, predecessor?.guard)
    this.definition = this.#define()
  }

  /** Starts the servers that always run, in the background. Waits and rejects only for `failOnStartupError`. */
  async load(): Promise<void> {
    const { config, host, registry } = this
    for (const line of configProblems(config)) host.log(line)
    sweepOnce()
    // The first pass, which `freezeDirectTools` holds to.
    this.directTools.list()
    const fatal = config.inactive.find(({ failOnStartupError }) => failOnStartupError)
    if (fatal) throw new Error(`${whyInactive(fatal)} It has failOnStartupError set.`)
    await Promise.all(registry.backends.map((backend) => this.#loadServer(backend)))
  }

  /**
   * Takes over an edited config, and tells whether it differs. A server whose launch is the same keeps running.
   * The others finish their calls and stop, and new calls wait for that.
   */
  reconfigure(config: Config): boolean {
    if (this.isStopped || isDeepStrictEqual(config, this.config)) return false
    const before = this.registry
    const backends = config.servers.map((server) => {
      const earlier = before.find(server.name)
      if (earlier && isDeepStrictEqual(earlier.config, server)) return earlier
      const isKept = earlier?.config.shared === server.shared
      if (isKept) earlier?.reconfigure(server)
      const gone = isKept ? undefined : (earlier?.retire() ?? this.#removed.get(server.name))
      const backend =
        (isKept && earlier) || new Backend(server, this.host, this.#onCatalogChange, gone, this.clients)
      this.#loadServer(backend).catch((error: unknown) => this.host.log(messageOf(error)))
      return backend
    })
    this.config = config
    this.registry = new ServerRegistry(backends, config.inactive)
    for (const old of before.backends)
      if (!this.registry.find(old.name)) this.#removed.set(old.name, old.retire())
    this.guard = new OutputGuard(config.outputGuard, this.guard)
    const definition = this.#define()
    const isRenamed = !isDeepStrictEqual(definition, this.definition)
    this.definition = definition
    this.directTools.reset(backends, config.freezeDirectTools, isRenamed)
    this.onListChange?.('prompts')
    this.onListChange?.('resources')
    return true
  }

  /** Adds to what servers are told that we can answer. `handle` does this for its caller. */
  declare(capabilities: ClientCapabilities = []): void {
    const all = mergeCapabilities(this.clients.capabilities, capabilities)
    if (all === this.clients.capabilities || this.isStopped) return
    this.clients.capabilities = all
    for (const backend of this.registry.backends) backend.redeclare()
    this.directTools.refresh()
  }

  /** Answers one use of the tool. It never rejects: a failure is an answer with `isError`. `guard` sizes a page. */
  async handle(input: unknown, caller: Caller, guard = this.guard): Promise<Answer> {
    try {
      this.declare(caller.handlers?.capabilities)
      return await this.#dispatch(parseRequest(input), caller, guard)
    } catch (error) {
      return { result: failure(caller.signal?.aborted ? 'Cancelled.' : messageOf(error)) }
    }
  }

  /** Lets calls in flight finish. Resolves when every process is gone. */
  async stopServers(): Promise<void> {
    this.isStopped = true
    for (const listener of this.onStop) listener()
    await Promise.all([
      ...this.registry.backends.map((backend) => backend.close()),
      ...this.#removed.values(),
    ])
  }

  /** Lets scripts finish, stops the servers, and deletes the saved outputs. */
  async close(): Promise<void> {
    if (this.#scripts.size > 0) await Promise.allSettled(this.#scripts)
    await this.stopServers()
    this.guard.close()
  }

  async #dispatch(request: Request, caller: Caller, guard: OutputGuard): Promise<Answer> {
    switch (request.action) {
      case 'call':
        if (request.grep === undefined) return call(this, request, caller)
        return (await import('./actions/grep.ts')).grepCall(this, request, request.grep, caller, guard)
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
        if (request.grep !== undefined)
          return (await import('./actions/grep.ts')).grep(request, request.grep, guard, caller.signal)
        return { result: { content: guard.page(request.id, request.offset, request.limit) }, paged: true }
      case 'script':
        return this.#track(
          import('./actions/script.ts').then(({ script }) => script(this, request, caller, guard)),
        )
      case 'status':
        return status(this, request.server)
    }
  }

  #define(): Tool {
    const names = this.registry.backends.map(({ name }) => name)
    return defineTool(names, this.host.keepsSchemas)
  }

  #track(script: Promise<Answer>): Promise<Answer> {
    this.#scripts.add(script)
    return script.finally(() => this.#scripts.delete(script))
  }

  async #loadServer(backend: Backend): Promise<void> {
    const { name, config, upstream, startsAtLoad } = backend
    upstream.isKeptAlive = startsAtLoad
    const { launch, failOnStartupError } = config
    const started = startsAtLoad ? backend.wake('gateway').then(() => undefined, messageOf) : undefined
    if (!failOnStartupError) return
    // A server that sleeps is checked as far as that goes without starting it.
    const unrunnable = launch.transport === 'stdio' ? launchFault(launch, this.host.inherited) : undefined
    const fault = unrunnable ? `cannot start: ${unrunnable}` : await started
    if (fault) throw new Error(`Server "${name}" has failOnStartupError set, and ${fault}`)
  }
}
