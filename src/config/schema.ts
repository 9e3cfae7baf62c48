import * as v from 'valibot'
import {
  DEFAULT_FAILURE_BACKOFF_MS,
  DEFAULT_IDLE_MINUTES,
  DEFAULT_OUTPUT_GUARD,
  DEFAULT_RECONNECT,
} from './defaults.ts'
import { amount, choice, flag, mapOf, names, text, trimmed, word, words } from './fields.ts'

const SERVER_NAME = /^[A-Za-z0-9_-]{1,32}$/

const variableName = v.pipe(v.string(), v.regex(/^[^=\0\s]+$/, 'is not a variable name. Write NAME: value'))

const headerName = v.pipe(
  v.string(),
  v.regex(/^[\w!#$%&'*+.^`|~-]+$/, 'is not a header name. Write Name: value'),
)

const headerValue = v.pipe(
  trimmed,
  v.regex(/^[\t\x20-\x7e\xa0-\xff]*$/, 'holds a line break or a character that HTTP cannot send. Remove it'),
)

const NOT_A_URL = 'must be a URL that starts with http:// or https://'

const url = v.pipe(
  word,
  v.regex(/^https?:\/\//i, NOT_A_URL),
  v.check((value) => URL.canParse(value), NOT_A_URL),
)

const redirectUri = v.pipe(
  url,
  v.regex(
    /^http:\/\/(?:localhost|127\.0\.0\.1|\[::1\]):[1-9]\d*(?:\/[^#]*)?$/,
    'must be a loopback URL with a port, such as http://127.0.0.1:8976/callback',
  ),
)

const port = v.pipe(
  trimmed,
  v.check((value) => /^[1-9]\d*$/.test(value) && Number(value) < 2 ** 16, 'must be a port, 1 to 65535'),
)

const authorizationParam = v.pipe(
  v.string(),
  v.check(
    (name) => !/^(?:client_id|redirect_uri|response_type|state|scope|resource|code_challenge\w*)$/.test(name),
    'is set by the sign-in itself. Remove it',
  ),
)

export const oauthSchema = v.object({
  enabled: v.nullish(flag, true),
  clientId: v.nullish(word),
  clientSecret: v.nullish(word),
  clientMetadataUrl: v.nullish(
    v.pipe(url, v.regex(/^https:\/\/[^/]+\/./, 'must be an https:// URL with a path')),
  ),
  issuer: v.nullish(url),
  supportsS256: v.nullish(flag),
  callbackIssuer: v.nullish(v.union([url, v.pipe(flag, v.value(false))], 'must be a URL, or false')),
  resource: v.nullish(
    v.pipe(
      word,
      v.check((value) => URL.canParse(value), 'must be an absolute URI'),
    ),
  ),
  sendResource: v.nullish(flag),
  offlineAccess: v.nullish(flag),
  authorizationParams: v.nullish(mapOf(authorizationParam, text)),
  redirectUri: v.nullish(redirectUri),
  callbackPort: v.nullish(port),
  scopes: v.nullish(words, []),
  scope: v.nullish(words, []),
})

/** `false` is short for `{enabled: false}`. */
export const asSwitchable = v.transform((value: unknown) =>
  typeof value === 'object' ? value : { enabled: value },
)

const search = choice(['search'])

export const reconnectSchema = v.object(
  {
    enabled: v.nullish(flag, true),
    initialDelayMs: v.nullish(amount('milliseconds', 1), DEFAULT_RECONNECT.initialDelayMs),
    maxDelayMs: v.nullish(amount('milliseconds', 1), DEFAULT_RECONNECT.maxDelayMs),
    maxAttempts: v.nullish(amount('attempts', 1), DEFAULT_RECONNECT.maxAttempts),
  },
  'must be a map, such as {enabled: false}',
)

export const serverSchema = v.object(
  {
    serverName: v.pipe(trimmed, v.regex(SERVER_NAME, 'must be 1 to 32 letters, digits, _ or -. Rename it')),
    transport: v.nullish(choice(['stdio', 'streamable-http', 'sse'])),
    command: v.nullish(trimmed),
    args: v.nullish(
      v.array(text, 'must be a list with one item for each argument, such as ["-y", "name"]'),
      [],
    ),
    env: v.nullish(mapOf(variableName, text), {}),
    envFrom: v.nullish(mapOf(variableName, word), {}),
    allowEmpty: v.nullish(names, []),
    envFromTimeoutMs: v.nullish(amount('milliseconds'), 10_000),
    cwd: v.nullish(trimmed),
    url: v.nullish(url),
    headers: v.nullish(mapOf(headerName, headerValue), {}),
    oauth: v.nullish(v.pipe(v.unknown(), asSwitchable, oauthSchema)),
    toolCallTimeoutMs: v.nullish(amount('milliseconds'), 60_000),
    startupTimeoutMs: v.nullish(amount('milliseconds'), 60_000),
    lifecycle: v.nullish(choice(['lazy', 'lazy-keep-alive', 'eager', 'keep-alive']), 'lazy'),
    idleTimeout: v.nullish(amount('minutes')),
    reconnect: v.nullish(reconnectSchema, {}),
    failOnStartupError: v.nullish(flag, false),
    directTools: v.nullish(
      v.union([flag, search, v.array(word)], 'must be true, false, search, or a list of tool patterns'),
    ),
    includeTools: v.nullish(names, []),
    excludeTools: v.nullish(names, []),
    searchKeywords: v.nullish(mapOf(v.string(), words), {}),
    stateless: v.nullish(flag),
    shared: v.nullish(flag, false),
    disabled: v.nullish(flag, false),
    debug: v.nullish(flag, false),
  },
  'is missing. Add it',
)

export const outputGuardSchema = v.object({
  enabled: v.nullish(flag, true),
  maxBytes: v.nullish(amount('bytes', 1), DEFAULT_OUTPUT_GUARD.maxBytes),
  maxLines: v.nullish(amount('lines', 1), DEFAULT_OUTPUT_GUARD.maxLines),
})

/** The top level, apart from the servers. */
export const settingsSchema = v.object({
  idleTimeout: v.nullish(amount('minutes'), DEFAULT_IDLE_MINUTES),
  failureBackoffMs: v.nullish(amount('milliseconds'), DEFAULT_FAILURE_BACKOFF_MS),
  directTools: v.nullish(v.union([flag, search], 'must be true, false or search'), false),
  freezeDirectTools: v.nullish(flag, false),
  withholdEnv: v.nullish(names, []),
  outputGuard: v.nullish(v.pipe(v.unknown(), asSwitchable, outputGuardSchema), {}),
  idleWindowMs: v.nullish(v.function('can be set only from code. Use idleTimeout')),
})

export type ServerEntry = v.InferOutput<typeof serverSchema>
export type Settings = v.InferOutput<typeof settingsSchema>
