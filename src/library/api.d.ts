// The whole public surface of `lazy-mcp-gateway/library`. It is shipped as it is, so it imports nothing.

export type JsonObject = Record<string, unknown>

export interface GatewayOptions {
  /** The path of a config file, or what such a file holds. `${VAR}` is expanded only in a file. */
  config: string | JsonObject
  /** What servers inherit. By default this process's environment, less `LAZY_MCP_TOKEN`. */
  env?: Record<string, string>
  /** By default the one that the command line uses. */
  cacheFolder?: string
  /** Takes each diagnostic, such as a mistake in the config. By default they go to stderr. */
  log?(message: string): void
}

export interface ToolDefinition {
  name: string
  description?: string
  inputSchema: JsonObject
}

/** An MCP tool result. An integer too long for a `number` is a string of its digits. */
export interface ToolResult {
  content: { type: string; text?: string; [field: string]: unknown }[]
  structuredContent?: unknown
  isError?: boolean
}

export interface ServerCall {
  server: string
  tool: ToolDefinition & { annotations?: JsonObject }
  args: JsonObject
}

export interface CallOptions {
  /** The same object for all calls of one conversation, so that each is told when a server lost its state. */
  conversation?: object
  signal?: AbortSignal
  onProgress?(progress: { progress: number; total?: number; message?: string }): void
  /** Asked before a server's tool runs. It runs only if the answer is `true`. */
  approve?(call: ServerCall): boolean | Promise<boolean>
}

export interface EmbeddedGateway {
  /** The `mcp` tool, to offer to the model. It never changes. */
  readonly tool: ToolDefinition
  /** Takes the tool's input, as a value or as JSON text. It never rejects: a failure is a result with `isError`. */
  call(input: unknown, options?: CallOptions): Promise<ToolResult>
  /** Lets calls in flight finish, and resolves when every server's process is gone. */
  close(): Promise<void>
}

/** Starts only `eager` and `keep-alive` servers. Rejects for an unreadable file, or for `failOnStartupError`. */
export declare function openGateway(options: GatewayOptions): Promise<EmbeddedGateway>
