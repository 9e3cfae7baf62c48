import type { ContentBlock } from '../../protocol/mcp.ts'
import type { JsonObject } from '../../support/json.ts'

// The parts of DSH that we use. They are written out because we depend on no package of DSH: a second copy of
// one crashes the turn, and a name that a newer DSH has dropped stops its boot.

export interface Agent {
  options?: ModelRoute
  session?: {
    header?: { cwd?: string }
    requestHeader?(): { config?: ModelRoute } | undefined
    events?: SessionLog
    /** Takes the place of `events` from 0.1.5. */
    snapshotEvents?(): SessionLog
    append(type: string, data: JsonObject): unknown
  }
}

export type SessionLog = readonly { type: string; data?: JsonObject }[]

export interface ModelRoute {
  provider?: string
  model?: string
}

export interface Execution {
  name: string
  callId: string
  rootCallId?: string
  arguments: unknown
  token: symbol
  /** Set for a call made from inside another, as in Code Mode. */
  parent?: symbol
  agent?: Agent
  signal: AbortSignal
  deferContext(context: unknown): void
  concludeTurn?(): void
}

export interface NestedCall extends Omit<Execution, 'token' | 'deferContext'> {
  /** What the Auto preset's reviewer is told of the tool. */
  schema: Pick<ToolDefinition, 'name' | 'description' | 'parameters'>
}

export interface ExecutionResult {
  isError: boolean
  value?: unknown
  content: ContentBlock[]
  error?: { message: string }
  additionalContexts?: unknown[]
  concludesTurn?: boolean
}

export interface ToolDefinition {
  name: string
  description: string
  parameters: JsonObject
  output: { schema: JsonObject; render(args: unknown, value: unknown): ContentBlock[] }
  execute(args: unknown, execution: Execution): Promise<unknown>
  isConcurrencySafe?(args: unknown): boolean
}

export interface LoaderEntry {
  disabled?: boolean
  options: { id?: string; name?: string; config?: unknown }
  /** From 0.2.2 there is an `effectiveConfig`, and `config` keeps its `!!js` values unevaluated. */
  fiber?: { config?: unknown; effectiveConfig?: unknown }
}

export interface UserQuestion {
  id: string
  header: string
  question: string
  /** Markdown. */
  detail?: string
  options?: { label: string }[]
  multiSelect?: boolean
}

/** A question that was skipped has neither a selection nor a text. */
export interface UserAnswer {
  id: string
  selected: string[]
  custom?: string
}

export interface Services {
  userQuestions: {
    provider?: unknown
    ask(request: {
      questions: UserQuestion[]
      agent?: Agent
      signal: AbortSignal
    }): Promise<{ answers: UserAnswer[] }>
  }
  /** From 0.2, where a session can move, as into a worktree. Its header keeps the folder in which it began. */
  workingDirectory: { get(session: object): string }
  permissionPresets: { registerAuto?: unknown; current(session: object): string }
  /** From 0.2, where the native client reads resources. */
  mcpResources: object
  loader: { entries(): Iterable<LoaderEntry> }
  llm: {
    resolveModelInfo(
      provider: string,
      model: string,
      signal: AbortSignal,
    ): Promise<{ inputModalities?: string[] }>
  }
  attachments: { saveImages(images: { data: Buffer; mediaType: string }[]): Promise<unknown[]> }
}

export interface Events {
  'tools/execute': (execution: Execution, next: () => Promise<ExecutionResult>) => Promise<ExecutionResult>
  'tools/post-execute': (
    execution: Execution,
    result: ExecutionResult,
    next: () => Promise<JsonObject>,
  ) => Promise<JsonObject>
}

export interface DshContext {
  /** The profile's folder. */
  baseUrl?: string
  root: DshContext
  /** `uid` turns null when the row is gone for good, and stays when it is about to be applied again. */
  fiber?: {
    uid: number | null
    /** An edit replaces its `options` before the row is disposed of. */
    entry?: {
      options: { config?: unknown }
      _dispose?: unknown
      parent: { tree: { import(name: string): Promise<object> } }
    }
  }
  tools: {
    register(definition: ToolDefinition): () => void
    get(name: string, agent?: Agent): ToolDefinition | undefined
    /** Private. From 0.2.3, where `get` finds nothing but `run_code` for an agent in Code Mode. */
    registered?(name: string, agent?: Agent): ToolDefinition | undefined
    /** Takes something else on a DSH that has `checkGuards`: see pipeline.ts. */
    execute(call: NestedCall): Promise<ExecutionResult>
    checkGuards?: unknown
  }
  get<Name extends keyof Services>(name: Name): Services[Name] | undefined
  on<Name extends keyof Events>(
    name: Name,
    listener: Events[Name],
    options?: { prepend: boolean },
  ): () => void
  effect(setUp: () => () => void | Promise<void>): void
}
