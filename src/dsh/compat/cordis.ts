import type { JsonObject } from '../../support/json.ts'
import type { Agent, DshContext, Execution } from './host.ts'

// What reloading needs from Cordis, its loader and Node's, beyond what host.ts has.

export interface Effect {
  label: string
  children: Effect[]
}

/** One service, as a fiber provides it. Versions after 0.2.1 name the provider by its context. */
type Provision = { name: string } & ({ fiber: Fiber } | { ctx: { fiber: Fiber } })

/** One application of a plugin. */
export interface Fiber {
  /** Null once it is disposed. */
  uid: number | null
  state: number
  config?: unknown
  effectiveConfig?: unknown
  entry?: Entry
  ctx: { fiber: Fiber }
  parent: { fiber: Fiber }
  inject: JsonObject
  /** The services that it uses and those that it provides. Versions after 0.2.1 split it into the next two. */
  store?: Record<string, Provision>
  committed?: Record<string, Provision>
  provisions?: Iterable<Provision>
  /** Pending while it loads or unloads. */
  inertia?: Promise<void>
  await(): Promise<unknown>
  restart(): Promise<void>
  getEffects(): Effect[]
}

/** The rows of one file. */
export interface Tree {
  ctx: { baseUrl: string; fiber: Fiber }
  entries(): Iterable<Entry>
  import(name: string): Promise<unknown>
  enqueue?(task: () => Promise<void>): Promise<void>
}

/** One row of the profile, or of an agent preset. */
export interface Entry {
  id: string
  disabled: boolean
  options: { id: string; name: string; config?: unknown; disabled?: unknown; group?: boolean }
  /** Before 0.2, a handle that inherits from the fiber: see `fiberOf` and `stateOf`. */
  fiber?: Fiber
  subtree?: Tree
  parent: { ctx: { fiber: Fiber }; tree: Tree }
  _initTask?: Promise<void>
  update(options: { disabled: unknown }): Promise<void>
}

export interface ModuleJob {
  linked?: Promise<ArrayLike<{ url: string }>> | ArrayLike<{ url: string }>
}

export interface NodeLoader {
  /** A Map from URL to jobs by type. Its own methods differ from Map's. */
  loadCache: Map<string, Record<string, ModuleJob | undefined>>
  getOrCreateModuleJob?: unknown
  resolveSync(parent: string, request: { specifier: string; attributes: object }): { url: string }
  resolve(specifier: string, parent: string, attributes: object): Promise<{ url: string }>
}

export interface Loader {
  internal?: NodeLoader
  entries(): Iterable<Entry>
}

interface Services {
  loader: Loader
  /** Present while DSH follows edits to the profile. */
  hmr: { runExclusive?(task: () => Promise<void>): Promise<void> }
  approval: {
    request(ask: {
      agent: Agent
      toolName: string
      callId: string
      reason: string
      signal: AbortSignal
    }): Promise<string>
  }
  sandboxPolicy: { resolve(request: { session: unknown }): { mode: string } }
}

export interface Tool {
  name: string
  description?: string
  parameters?: unknown
  finalizeContent?(): unknown
  /** From 0.2. */
  projectContent?(): unknown
}

/** The root context. Ours is of no use here, since it dies when our own row is reloaded. */
export interface Root {
  fiber: Fiber
  tools: {
    get(name: string, agent?: Agent): Tool | undefined
    schemas?(agent?: Agent): Tool[]
    /** From 0.2.3, in place of `schemas`. In Code Mode it lists only `run_code`. */
    getAll?(agent?: Agent): readonly Tool[]
    /** Private. From 0.2.3, and complete in any mode. */
    registrations?: { getAll(agent?: Agent): readonly Tool[] }
    /** Private, and gone after 0.2.1. */
    contentFinalizers?: WeakMap<Execution, unknown>
    contentProjectors?: WeakMap<Execution, unknown>
  }
  registry: { values(): Iterable<{ fibers: Iterable<Fiber> }> }
  get<Name extends keyof Services>(name: Name): Services[Name] | undefined
  on(name: string, listener: (...args: never[]) => unknown, options?: { prepend: boolean }): () => void
  waterfall(scope: unknown, name: string, ...args: unknown[]): Promise<unknown>
}

export function rootOf(ctx: DshContext): Root {
  return ctx.root as unknown as Root
}

const PHASES = ['pending', 'loading', 'active', 'failed', 'disposed', 'unloading'] as const

/** The fiber as Cordis lists it. */
export function fiberOf(entry: Entry | undefined): Fiber | undefined {
  return entry?.fiber?.ctx.fiber
}

/** A live config edit restarts a fiber through its handle, which holds the config and state from then on. */
export function stateOf(entry: Entry): Fiber | undefined {
  const fiber = fiberOf(entry)
  const isEdited = entry.fiber && Object.hasOwn(entry.fiber, 'state')
  return isEdited && PHASES[fiber?.state ?? -1] === 'active' ? entry.fiber : fiber
}

export function phaseOf(entry: Entry): (typeof PHASES)[number] | 'not-loaded' {
  const fiber = stateOf(entry)
  return (fiber && PHASES[fiber.state]) ?? 'not-loaded'
}

/** The fiber from which this one has the service. */
export function providerOf(fiber: Fiber, service: string): Fiber | undefined {
  const provision = (fiber.committed ?? fiber.store)?.[service]
  return provision && ('fiber' in provision ? provision.fiber : provision.ctx?.fiber)
}

export function provides(fiber: Fiber, service: string): boolean {
  if (!fiber.provisions) return providerOf(fiber, service) === fiber
  return [...fiber.provisions].some(({ name }) => name === service)
}

/** The queue in which DSH applies edits to the profile: that of the profile's tree, and from 0.2 the file watcher's. */
export function editQueueOf(root: Root, entries: Entry[]): Tree['enqueue'] {
  const profile = entries.find(({ subtree }) => subtree?.enqueue)?.subtree
  const watcher = root.get('hmr')
  return profile?.enqueue?.bind(profile) ?? watcher?.runExclusive?.bind(watcher)
}

/** The failed fibers of an entry. One made by `ctx.plugin` or `ctx.inject` fails without its parent. */
export function failedPartsOf(root: Root, entry: Entry): Fiber[] {
  const own = fiberOf(entry)
  return fibersOf(root).filter(
    (fiber) => fiber.entry === entry && fiber !== own && PHASES[fiber.state] === 'failed',
  )
}

export function fibersOf(root: Root): Fiber[] {
  return [...root.registry.values()].flatMap(({ fibers }) => [...fibers])
}
