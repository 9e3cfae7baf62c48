// What the gateway's hosts tell the engine about whoever makes a call.
import type { ClientCapabilities } from '../../protocol/client-capabilities.ts'
import type { Progress } from '../../protocol/mcp.ts'
import type { JsonObject } from '../../support/json.ts'

/** A request from a server: `elicitation/create`, `sampling/createMessage` or `roots/list`. */
export interface Question {
  server: string
  method: string
  params: JsonObject
}

/** Whoever answers a server's questions, in the same form for both eras. */
export interface ClientHandlers {
  /** It is asked nothing else. */
  capabilities: ClientCapabilities
  /** Roots that are known without asking. */
  roots?: JsonObject[]
  /** Resolves with the request's result. `signal` aborts when the answer is no longer wanted. */
  answer(question: Question, signal: AbortSignal): Promise<JsonObject>
}

export interface CallOptions {
  /** The same object for all calls of one conversation. Questions and lost state are tracked for each. */
  identity: object
  /** For a modern request, which does not say whose it is. Several clients may be behind its `identity`. */
  isStateless?: boolean
  signal?: AbortSignal
  onProgress?: (progress: Progress) => void
  /** Called when the request goes to its server. */
  onSent?(): void
  /** Without one, questions are declined. */
  handlers?: ClientHandlers
  /** Leaves the server with whatever roots it has. */
  keepsRoots?: boolean
  logLevel?: string
  /** Takes the params of each log message, whatever its level. */
  onLog?(params: JsonObject): void
}

/** Those whom a set of servers works for. */
export interface Clients {
  /** What any of them can answer. It is replaced when it grows. */
  capabilities: ClientCapabilities
  /** The only conversation, when there is just one and it can be reached between calls. */
  resident?: CallOptions & { onUrlDone?(params: JsonObject): void }
}
