// What passes between the host's thread and the sandbox's.
import type { MessagePort } from 'node:worker_threads'

/** A result as a script gets it. `rest` is JSON, of its blocks unless it is one text, and of its structure. */
export interface ScriptResult {
  text: string
  rest?: string
}

export type Reply = { result?: ScriptResult; error?: string }

/**
 * `port` and `ready` carry the replies to `saved`, for which the sandbox's thread blocks. `stretch` numbers each
 * stretch of the script's running, and is 0 while it waits.
 */
export type ToSandbox =
  | { kind: 'run'; source: string; port: MessagePort; ready: Int32Array; stretch: Int32Array }
  | ({ kind: 'reply'; id: number } & Reply)

export interface Ending {
  /** What it returned, as text or JSON. */
  value?: string
  error?: { message: string; line?: number }
}

export type FromSandbox =
  | { kind: 'call'; id: number; name: string; args: string; line?: number }
  | { kind: 'saved'; id: string }
  | { kind: 'log'; text: string }
  | ({ kind: 'end'; isReusable: boolean } & Ending)
