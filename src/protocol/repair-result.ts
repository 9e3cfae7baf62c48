// Makes the result of each of MCP's methods valid.
import { asText, isObject, type JsonObject } from '../support/json.ts'
import { type Checks, keepValid, patch, patchEach } from './patch.ts'
import {
  isString,
  repairBlock,
  repairContents,
  repairListed,
  repairOptional,
  repairPrompt,
  repairTool,
} from './repair-items.ts'

/** The field that holds a result's items, and how each of them is made valid. */
const ITEMS = new Map<string, [field: string, repair: (item: unknown, isModern: boolean) => unknown]>([
  ['tools/call', ['content', (block) => (block === null ? undefined : repairBlock(block))]],
  ['tools/list', ['tools', repairTool]],
  ['prompts/list', ['prompts', repairPrompt]],
  ['prompts/get', ['messages', repairPromptMessage]],
  ['resources/list', ['resources', (item) => repairListed(item, 'uri')]],
  ['resources/templates/list', ['resourceTemplates', (item) => repairListed(item, 'uriTemplate')]],
  ['resources/read', ['contents', repairContents]],
])

/** One of these shows that a result is MCP's, and not that of some other JSON-RPC which the server has logged. */
const FIELDS = [
  ...[...ITEMS.values()].map(([field]) => field),
  ...'structuredContent toolResult completion protocolVersion resultType task'.split(' '),
]

const OPTIONAL: Checks = {
  _meta: isObject,
  description: isString,
  instructions: isString,
  nextCursor: (cursor) => cursor !== null,
}

const isGiven = (value: unknown): boolean => value !== null
const CAPABILITY: Checks = { listChanged: isGiven, subscribe: isGiven }

export function isMcpResult(result: unknown): boolean {
  return isObject(result) && FIELDS.some((field) => field in result)
}

/** Undefined if there is no result where the method needs one. */
export function repairResult(method: string, raw: unknown): JsonObject | undefined {
  const [field, repair] = ITEMS.get(method) ?? []
  if (raw === undefined) return undefined
  if (!field || !repair) {
    const result = isObject(raw) ? raw : raw === null ? {} : { value: raw }
    return method === 'initialize' ? repairGreeting(result) : keepValid(result, { _meta: isObject })
  }
  if (raw === null) return undefined
  const result = keepValid(isObject(raw) ? raw : { [field]: raw }, OPTIONAL)
  // A task, or a request for input, stands in the place of the result.
  if (result.task || (result.resultType ?? 'complete') !== 'complete') return result
  const isModern = result.resultType !== undefined
  const whole = method === 'tools/call' ? repairCallFields(result, isModern) : result
  // Go writes an empty list as null. Anything else that is no list is not taken for an empty one.
  if (method.endsWith('/list') && whole[field] !== null && !Array.isArray(whole[field])) return whole
  return patch(whole, { [field]: patchEach(whole[field], (item) => repair(item, isModern)) })
}

function repairCallFields(result: JsonObject, isModern: boolean): JsonObject {
  const { content, structuredContent, isError, toolResult, resultType: _type, _meta, ...others } = result
  // Revision 2024-10-07 has no content, and some servers put a whole result in its place.
  if (content == null && isObject(toolResult) && 'content' in toolResult)
    return repairCallFields(toolResult, isModern)
  const unknown = structuredContent == null && Object.keys(others).length > 0 ? others : undefined
  return patch(result, {
    content: content ?? toolResult ?? unknown,
    structuredContent: isModern ? structuredContent : (structuredContent ?? undefined),
    isError: isError == null ? undefined : /^(?:true|1)$/i.test(asText(isError)),
  })
}

function repairPromptMessage(raw: unknown): JsonObject {
  const message = isObject(raw) ? raw : { content: raw }
  const [only, another] = [message.content].flat()
  return patch(message, {
    role: message.role === 'assistant' ? 'assistant' : 'user',
    content: repairBlock(another ? message.content : (only ?? '')),
  })
}

function repairGreeting(result: JsonObject): JsonObject {
  const info = isObject(result.serverInfo) ? repairOptional(result.serverInfo) : {}
  const declared = isObject(result.capabilities) ? result.capabilities : {}
  const capabilities = Object.entries(declared).map(([name, value]) => [
    name,
    isObject(value) ? keepValid(value, CAPABILITY) : value ? {} : undefined,
  ])
  return patch(keepValid(result, OPTIONAL), {
    serverInfo: patch(info, { name: asText(info.name ?? ''), version: asText(info.version ?? '') }),
    capabilities: patch(declared, Object.fromEntries(capabilities)),
  })
}
