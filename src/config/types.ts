export type Variables = Record<string, string>

export interface StdioLaunch {
  transport: 'stdio'
  command: string
  args: string[]
  env: Variables
  envFrom: Record<string, string>
  allowEmpty: string[]
  envFromTimeoutMs: number
  /** Variables that it does not inherit. */
  withheld?: string[]
  cwd?: string
}

export interface OAuthSettings {
  /** A sign-in belongs to one entry, so that two entries of one URL can be two accounts. */
  serverName: string
  /** What tells `lazy-mcp login` where the entry is, such as `--profile web`. */
  configFlags: string[]
  clientId?: string
  clientSecret?: string
  clientMetadataUrl?: string
  issuer?: string
  supportsS256?: boolean
  /** The `iss` that the browser comes back with, if that is not the issuer. False for none. */
  callbackIssuer?: string | false
  resource?: string
  sendResource?: boolean
  offlineAccess?: boolean
  authorizationParams?: Record<string, string>
  redirectUri?: string
  scope?: string
}

export interface HttpLaunch {
  /** `streamable-http` also reaches a server that turns out to speak only SSE. */
  transport: 'streamable-http' | 'sse'
  url: string
  headers: Record<string, string>
  /** Absent when sign-in is turned off, or the entry brings its own `Authorization`. */
  oauth?: OAuthSettings
}

/** How a server is reached. */
export type Launch = StdioLaunch | HttpLaunch

export type Lifecycle = 'lazy' | 'lazy-keep-alive' | 'eager' | 'keep-alive'

export interface ReconnectPolicy {
  enabled: boolean
  initialDelayMs: number
  maxDelayMs: number
  maxAttempts: number
}

/** One server with every default resolved. A duration of 0 means no limit. */
export interface ServerConfig {
  name: string
  launch: Launch
  lifecycle: Lifecycle
  idleMs: number
  /** Whether the entry has its own `idleTimeout`, without which the proxy never stops a server that ran a tool. */
  hasOwnIdleTimeout: boolean
  toolCallTimeoutMs: number
  startupTimeoutMs: number
  failureBackoffMs: number
  reconnect: ReconnectPolicy
  failOnStartupError: boolean
  directTools: boolean | 'search' | string[]
  includeTools: string[]
  excludeTools: string[]
  searchKeywords: Record<string, string[]>
  stateless: boolean
  shared: boolean
  debug: boolean
  /** The `${VAR}` values that went into the entry, so that messages can hide them. */
  variables: Variables
}

/** What the engine needs of an entry. */
export type UpstreamConfig = Omit<
  ServerConfig,
  'lifecycle' | 'failOnStartupError' | 'directTools' | 'searchKeywords' | 'shared'
>

/** An entry that starts nothing: disabled by the user, or wrong. */
export interface InactiveServer {
  name: string
  /** The place, field, cause and fix. Absent when the user disabled the entry. */
  problem?: string
  failOnStartupError: boolean
}

export interface OutputGuardConfig {
  enabled: boolean
  maxBytes: number
  maxLines: number
  /** Above this, the client may drop part of a text, so pages of this size are offered too. */
  safeBytes?: number
}

export interface Config {
  servers: ServerConfig[]
  inactive: InactiveServer[]
  /** Top-level settings that were wrong, and so keep their defaults. */
  warnings: string[]
  outputGuard: OutputGuardConfig
  freezeDirectTools: boolean
}

export type Path = readonly (string | number)[]

/** What is wrong with one field. The message reads on from the field's name, and never holds a secret. */
export interface Problem {
  path: Path
  message: string
}
