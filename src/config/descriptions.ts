import type {
  oauthSchema,
  outputGuardSchema,
  reconnectSchema,
  serverSchema,
  settingsSchema,
} from './schema.ts'

// What an editor shows for each field. They stand apart from the schema, so that no host loads them.

type Descriptions<Schema extends { entries: object }> = Record<keyof Schema['entries'], string>

export const SETTINGS: Descriptions<typeof settingsSchema> = {
  idleTimeout: 'Minutes until an unused lazy server stops. Fractions work, and 0 is never.',
  failureBackoffMs: 'Milliseconds with no automatic start after a failed one.',
  directTools: "Also offer every server's tools natively: all of them, or those that a search has shown.",
  freezeDirectTools: 'Offer natively only what the catalogs hold at load.',
  withholdEnv: 'Variables that no server inherits.',
  outputGuard: 'Cuts a long result, and lets the model read the rest in pages.',
  idleWindowMs: "From code only: a function from a server's entry to its idle time in milliseconds.",
}

export const SERVER: Descriptions<typeof serverSchema> = {
  serverName: "The prefix of this server's tools: 1 to 32 letters, digits, _ or -.",
  transport: 'How the server is reached. It is inferred from command or url.',
  command: 'The program to run, without its arguments. No shell runs.',
  args: "The program's arguments, one item each.",
  env: 'Variables laid over the inherited environment.',
  envFrom: 'Variables whose values are the output of shell commands, run at each start.',
  allowEmpty: 'The envFrom names that may be empty.',
  envFromTimeoutMs: 'Milliseconds that each envFrom command may take.',
  cwd: "The working directory. By default the host's.",
  url: 'The endpoint of a remote server.',
  headers: 'HTTP headers for each request to url.',
  oauth: 'Sign-in settings, which most servers do not need. false turns sign-in off.',
  toolCallTimeoutMs: 'Milliseconds that a call may be silent. 0 is unlimited.',
  startupTimeoutMs: 'Milliseconds that a start may take. 0 is unlimited.',
  lifecycle: 'lazy and lazy-keep-alive start at first use, the others at load. Only lazy stops when idle.',
  idleTimeout: 'Minutes until this server stops when unused, whatever its lifecycle. 0 is never.',
  reconnect: 'What happens after a crash.',
  failOnStartupError: 'Fail the whole load if this server cannot start.',
  directTools: 'Also offer tools natively: all, those that a search has shown, or those that match patterns.',
  includeTools: 'Keep only the tools that match one of these patterns. * is the only wildcard.',
  excludeTools: 'Hide the tools that match one of these patterns. It wins over includeTools.',
  searchKeywords: 'More words to find tools by, for each tool pattern.',
  stateless: 'The server keeps nothing between calls, so a restart needs no warning.',
  shared: "All of the hub's clients use one process.",
  disabled: 'Show it in status, and never start it.',
  debug: "Copy the server's stderr to ours.",
}

export const OAUTH: Descriptions<typeof oauthSchema> = {
  enabled: 'false turns sign-in off.',
  clientId: 'A client that you created. By default login registers one.',
  clientSecret: 'The secret of clientId.',
  clientMetadataUrl: 'The HTTPS address of a client ID metadata document that you host.',
  issuer: 'The only authorization server to accept, as its metadata names it.',
  supportsS256: 'The authorization server checks PKCE with S256, though its metadata does not say so.',
  callbackIssuer: 'The iss that the browser comes back with, where that is not the issuer. false for none.',
  resource: "The resource to ask a token for, in the place of the server's own name.",
  sendResource: 'false sends no resource, for a provider that refuses it.',
  offlineAccess: 'false never adds the scope offline_access.',
  authorizationParams: 'More parameters for the sign-in page. An empty value removes one.',
  redirectUri: 'A loopback URL with a fixed port. By default any free port is used.',
  callbackPort: 'Short for redirectUri: http://localhost:PORT/callback.',
  scopes: 'The scopes to request. By default those that the server asks for.',
  scope: 'The same as scopes.',
}

export const RECONNECT: Descriptions<typeof reconnectSchema> = {
  enabled: 'false leaves a crashed server off until connect.',
  initialDelayMs: 'Milliseconds before the first restart in the background. It doubles each time.',
  maxDelayMs: 'The longest delay, in milliseconds.',
  maxAttempts: 'Crashes in a row after which the server is off until connect.',
}

export const OUTPUT_GUARD: Descriptions<typeof outputGuardSchema> = {
  enabled: 'false passes results of any length.',
  maxBytes: 'The most bytes of text in one answer.',
  maxLines: 'The most lines of text in one answer.',
}
