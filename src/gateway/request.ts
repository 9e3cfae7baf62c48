import { asText, type JsonObject } from '../support/json.ts'
import { quote } from '../support/text.ts'
import { TOOL_NAME } from './definition.ts'
import { isGiven, type OtherKind, toCount, toKind, toObject, toText, USAGE } from './request-fields.ts'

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
  /** The token of a reset that the caller has read of. */
  afterReset?: string
  /** Gives only the matches in its result. */
  grep?: string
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

export interface ScriptRequest {
  action: 'script'
  source: string
  afterReset?: string
}

export interface MoreRequest {
  action: 'more'
  id: string
  offset: number
  grep?: string
  /** Of matches, or else of bytes. */
  limit?: number
}

export type Request =
  | ScriptRequest
  | MoreRequest
  | ReadRequest
  | PromptRequest
  | SearchRequest
  | CallRequest
  | { action: 'describe'; tool: string; server?: string }
  | { action: 'instructions'; server: string }
  | { action: 'connect'; server: string }
  | { action: 'status'; server?: string }

/** In order of precedence. */
const ACTIONS = [
  'script',
  'more',
  'search',
  'describe',
  'instructions',
  'connect',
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
  'afterReset',
  'grep',
]
const KNOWN = new Set<string>([...ACTIONS, ...OPTIONS])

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
      return toMore(input, subject(action, 'saved output'))
    case 'script':
      return toScript(input)
    case 'tool': {
      const tool = subject(action, 'tool')
      if (tool === TOOL_NAME && !server && mayUnwrap) return parseRequest(argsOf(input), false)
      const { grep, ...others } = input
      refuseStrayFields(
        others,
        action,
        `Put the tool's arguments inside "args": {"tool":${quote(tool)},"args":{...}}.`,
      )
      return {
        action: 'call',
        tool,
        server,
        args: argsOf(input),
        afterReset: text('afterReset'),
        grep: toPattern(grep),
      }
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
  // A model that fills in every parameter with "" means none of them. One that names a server wants its tools.
  const listsTools = server ? !isGiven(input.status) : typeof input.search === 'string' && !('tool' in input)
  return listsTools || isGiven(input.only) ? toSearch(input, '', server) : { action: 'status', server }
}

function toScript(input: JsonObject): ScriptRequest {
  // Many tools have an argument called `script`.
  if (isGiven(input.tool) || Object.keys(argsOf(input)).length > 0)
    throw new Error(
      '"script" came with "tool" or "args", so nothing ran. A tool\'s own script goes inside "args".',
    )
  if (typeof input.script !== 'string') throw new Error('"script" must be a string of JavaScript.')
  refuseStrayFields(input, 'script', 'Send {"script":"..."} alone.')
  return { action: 'script', source: input.script, afterReset: toText(input.afterReset, 'afterReset') }
}

function toMore(input: JsonObject, id: string): MoreRequest {
  const used = ['more', 'grep', 'search', 'offset', 'limit', 'regex', 'server', 'includeSchemas']
  const stray = Object.keys(input).find(
    (name) => !used.includes(name) && isGiven(input[name]) && asText(input[name]) !== '{}',
  )
  if (stray !== undefined)
    throw new Error(`"more" takes "grep", "offset" and "limit", and not ${quote(stray)}.`)
  const grep = toPattern(input.grep) ?? toPattern(input.search)
  return {
    action: 'more',
    id,
    grep,
    offset: toCount(input.offset, 'offset') ?? 0,
    limit: toCount(input.limit, 'limit') || undefined,
  }
}

/** Its spaces count. */
function toPattern(value: unknown): string | undefined {
  return isGiven(value) && typeof value === 'string' ? value : toText(value, 'grep')
}

function toSearch(input: JsonObject, query: string, server: string | undefined): SearchRequest {
  return {
    action: 'search',
    query,
    server,
    only: toKind(input.only),
    regex: asText(input.regex) === 'true',
    includeSchemas: asText(input.includeSchemas) !== 'false',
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
  return ['resource', 'prompt', 'only', 'script', 'grep'].includes(name)
}

/** Beside a call, `limit: 5` is more likely the tool's argument than ours. A default value says nothing. */
function isUnusedOption(name: string, value: unknown): boolean {
  const defaults: JsonObject = {
    // dsh-mcp-lazy's default, which models that know that tool fill in.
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
