import { isObject, type JsonObject } from '../support/json.ts'
import { quote } from '../support/text.ts'
import { parseExact } from '../wire/digits.ts'
import { TOOL_NAME } from './definition.ts'

export type OtherKind = 'resources' | 'prompts'

export interface SearchRequest {
  action: 'search'
  query: string
  server?: string
  /** Searches these in place of tools. */
  only?: OtherKind
  regex: boolean
  includeSchemas: boolean
  limit?: number
  offset: number
}

export interface CallRequest {
  action: 'call'
  tool: string
  server?: string
  args: JsonObject
}

export interface ReadRequest {
  action: 'read'
  uri: string
  server?: string
  /** The variables of a template. */
  args: JsonObject
}

export interface PromptRequest {
  action: 'prompt'
  name: string
  server?: string
  args: JsonObject
}

export type Request =
  | ReadRequest
  | PromptRequest
  | SearchRequest
  | CallRequest
  | { action: 'describe'; tool: string; server?: string }
  | { action: 'instructions'; server: string }
  | { action: 'connect'; server: string }
  | { action: 'more'; id: string; offset: number }
  | { action: 'status'; server?: string }

/** In order of precedence. */
const ACTIONS = [
  'search',
  'describe',
  'instructions',
  'connect',
  'more',
  'tool',
  'resource',
  'prompt',
] as const
const OPTIONS = [
  'args',
  'arguments',
  'server',
  'regex',
  'includeSchemas',
  'limit',
  'offset',
  'only',
  'status',
]
const KNOWN = new Set<string>([...ACTIONS, ...OPTIONS])
const USAGE = 'Use {"search":"words"}, then {"tool":"server__tool","args":{...}}. {} gives status.'

/** Reads what a model sent. Throws an error that shows the right shape when its meaning is not clear. */
export function parseRequest(raw: unknown, mayUnwrap = true): Request {
  const input = toObject(raw, 'The input')
  const action = ACTIONS.find((name) => isGiven(input[name]))
  const text = (name: string): string | undefined => toText(input[name], name)
  const server = text('server')
  // Models also write {describe: true, tool: "x"} and {connect: true, server: "x"}.
  const subject = (name: string, other: string): string => {
    const value = text(input[name] === true ? other : name)
    if (value === undefined) throw new Error(`"${name}" takes the name of a ${other}.`)
    return value
  }

  switch (action) {
    case 'search':
      return toSearch(input, text('search') ?? '', server)
    case 'describe':
      return { action, tool: subject(action, 'tool'), server }
    case 'instructions':
    case 'connect':
      return { action, server: subject(action, 'server') }
    case 'more':
      return { action, id: subject(action, 'saved output'), offset: toCount(input.offset, 'offset') ?? 0 }
    case 'tool': {
      const tool = subject(action, 'tool')
      if (tool === TOOL_NAME && !server && mayUnwrap) return parseRequest(argsOf(input), false)
      refuseStrayFields(
        input,
        action,
        `Put the tool's arguments inside "args": {"tool":${quote(tool)},"args":{...}}.`,
      )
      return { action: 'call', tool, server, args: argsOf(input) }
    }
    case 'resource':
    case 'prompt': {
      const name = subject(action, action)
      refuseStrayFields(input, action, `Put the ${action}'s arguments inside "args".`)
      const args = argsOf(input)
      return action === 'prompt'
        ? { action, name, server, args }
        : { action: 'read', uri: name, server, args }
    }
    case undefined:
      return parseWithoutAction(input, server, mayUnwrap)
  }
}

function parseWithoutAction(input: JsonObject, server: string | undefined, mayUnwrap: boolean): Request {
  refuseStrayFields(input, 'only', USAGE)
  const nested = argsOf(input)
  if (Object.keys(nested).length > 0) {
    const actions = ACTIONS.filter((name) => isGiven(nested[name]))
    // Many tools have an argument called `prompt` or `resource`.
    const isRequest =
      actions.length === 1 &&
      !actions.some(isCommonArgument) &&
      Object.keys(nested).every((name) => KNOWN.has(name))
    if (isRequest && mayUnwrap) return parseRequest({ server, ...nested }, false)
    throw new Error(`"args" came without "tool", so nothing ran. ${USAGE}`)
  }
  // A model that fills in every parameter with "" means none of them.
  const listsTools = typeof input.search === 'string' && (server || !('tool' in input))
  return listsTools || isGiven(input.only) ? toSearch(input, '', server) : { action: 'status', server }
}

function toSearch(input: JsonObject, query: string, server: string | undefined): SearchRequest {
  return {
    action: 'search',
    query,
    server,
    only: toKind(input.only),
    regex: String(input.regex) === 'true',
    includeSchemas: String(input.includeSchemas) !== 'false',
    limit: toCount(input.limit, 'limit'),
    offset: toCount(input.offset, 'offset') ?? 0,
  }
}

/** Running a tool without the arguments that were meant for it could do harm. */
function refuseStrayFields(input: JsonObject, action: string, advice: string): void {
  const stray = Object.keys(input).find(
    (name) =>
      !KNOWN.has(name) ||
      (name !== action &&
        isGiven(input[name]) &&
        (isCommonArgument(name) || (action !== 'only' && isUnusedOption(name, input[name])))),
  )
  if (stray !== undefined)
    throw new Error(`${quote(stray)} is not a parameter of mcp, so nothing ran. ${advice}`)
}

function isCommonArgument(name: string): boolean {
  return name === 'resource' || name === 'prompt' || name === 'only'
}

function toKind(value: unknown): OtherKind | undefined {
  const kind = toText(value, 'only')?.toLowerCase().replace(/s?$/, 's')
  if (kind === undefined || kind === 'tools') return undefined
  if (kind === 'resources' || kind === 'prompts') return kind
  throw new Error('"only" takes "resources" or "prompts".')
}

/** Beside a call, `limit: 5` is more likely the tool's argument than ours. A default value says nothing. */
function isUnusedOption(name: string, value: unknown): boolean {
  const defaults: JsonObject = {
    limit: 12,
    offset: 0,
    includeSchemas: true,
    regex: false,
    status: false,
    only: false,
  }
  return Object.hasOwn(defaults, name) && value !== defaults[name]
}

function argsOf(input: JsonObject): JsonObject {
  const args = toObject(input.args, '"args"')
  const alias = toObject(input.arguments, '"arguments"')
  if (Object.keys(alias).length === 0) return args
  if (Object.keys(args).length === 0) return alias
  throw new Error('Both "args" and "arguments" were given, so nothing ran. Use "args" alone.')
}

function isGiven(value: unknown): boolean {
  return typeof value === 'string'
    ? value.trim() !== ''
    : value !== undefined && value !== null && value !== false
}

function toObject(value: unknown, what: string): JsonObject {
  if (!isGiven(value)) return {}
  const decoded = typeof value === 'string' ? decode(value) : value
  if (isObject(decoded)) return decoded
  throw new Error(`${what} must be a JSON object, so nothing ran. ${USAGE}`)
}

function decode(json: string): unknown {
  try {
    return parseExact(json)
  } catch {
    // The parser's message would quote the text, and the caller has a better one.
    return undefined
  }
}

function toText(value: unknown, name: string): string | undefined {
  if (!isGiven(value)) return undefined
  if (typeof value === 'string' || typeof value === 'number') return String(value).trim()
  if (name === 'search' && Array.isArray(value)) return value.join(' ')
  throw new Error(`"${name}" must be a string. ${USAGE}`)
}

function toCount(value: unknown, name: string): number | undefined {
  if (!isGiven(value)) return undefined
  if (!Number.isFinite(Number(value))) throw new Error(`"${name}" must be a number.`)
  return Math.max(0, Math.floor(Number(value)))
}
