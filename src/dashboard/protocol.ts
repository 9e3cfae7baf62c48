// The calls between the page and its host.
import type { JsonObject } from '../support/json.ts'
import type { Text } from './language.ts'

// What the page may ask, and what it gets. It imports no code of Node's, so that the page can use it.

/** Whose servers the dashboard shows. */
export interface Owner {
  kind: 'ui' | 'hub' | 'dsh'
  pid: number
  /** Where they are configured. */
  source: string
  sessions?: number
}

export interface ServerRow {
  name: string
  state: string
  /** Absent for an entry that is off. */
  lifecycle?: string
  tools: number | null
  catalogAgeMs: number | null
  error?: string
  /** Absent where neither would concern the processes that clients use. */
  action?: 'wake' | 'stop'
  processes: number
  memoryBytes: number | null
  /** The size of its tool definitions in a native client. Null until it has been listed. */
  nativeBytes: number | null
}

export interface BoardState {
  owner: Owner
  servers: ServerRow[]
  /** The size of the `mcp` tool and of the direct tools. */
  lazyBytes: number
  warnings: string[]
}

export interface SearchAnswer {
  hits: { name: string; signature: string; description: string }[]
  total: number
  notes: string[]
  /** The size of the answer that the model would get. */
  bytes: number
}

export type ServerAction = 'wake' | 'stop' | 'refresh'

export interface BoardCalls {
  state(input: object): BoardState
  search(input: { query: string }): SearchAnswer
  act(input: { action: ServerAction; server: string }): BoardState
}

export interface TriedTool {
  name: string
  signature: string
  description: string
  /** JSON with the required arguments, to start from. */
  example: string
}

export interface TestReport {
  error?: string
  stderr: string
  found?: { startMs: number; bytes: number; memoryBytes: number | null; tools: TriedTool[] }
  answer?: { text: string; isError: boolean; ms: number }
}

export interface SavePreview {
  file: string
  /** With secrets hidden. Empty when the file would stay as it is. */
  diff: string
  /** The stored servers that it changes. */
  updated: string[]
  /** Their fields that the form leaves blank, as `server.field`. Each stays unless `remove` names it. */
  spare: string[]
  /** Those that cannot stay beside the new command or URL. Nothing is saved until `remove` names them all. */
  unfit: string[]
  /** Those of the variables in `secrets` that the file would read. */
  variables: string[]
  warnings: string[]
  /** Names this change to this text of the file. */
  id: string
}

/** These run or store commands, and only `lazy-mcp ui` has them. */
export interface WorkbenchCalls {
  setup(input: object): { launcher: string[]; canSave: boolean }
  test(input: { server: JsonObject; call?: { tool: string; args: string } }): TestReport
  /** The names of the variables that each stored server reads. */
  variables(input: object): { server: string; names: string[] }[]
  preview(input: {
    servers: JsonObject[]
    settings: JsonObject
    remove: string[]
    /** Each variable that stands for a typed secret, and that secret. */
    secrets: Record<string, string>
  }): SavePreview
  save(input: { id: string }): { backups: string[] }
}

export type Calls = BoardCalls & WorkbenchCalls

/** The server's side of some calls. The input is unchecked. */
export type Handlers<Some> = {
  [Name in keyof Some]: (
    input: unknown,
    signal?: AbortSignal,
  ) => Promise<Some[Name] extends (input: never) => infer Output ? Output : never>
}

/** An error of the page's own also comes as a text and its values, for the page to translate. */
export type Outcome = { value: unknown } | { error: { message: string; wording?: Wording } }

export type Wording = [text: Text, values?: Record<string, string>]
