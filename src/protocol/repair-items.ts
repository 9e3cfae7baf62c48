// Makes content blocks, and the items of lists, valid. Fields that we do not know are kept.
import { asText, isObject, isTooDeep, type JsonObject } from '../support/json.ts'
import { stringifyExact } from './digits.ts'
import { textBlock } from './mcp.ts'
import { type Checks, keepValid, patch, patchEach } from './patch.ts'

export const isString = (value: unknown): value is string => typeof value === 'string'
export const isBoolean = (value: unknown): boolean => typeof value === 'boolean'

const DATE_TIME = /^\d{4}-\d\d-\d\dT\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:\d\d)$/
const DATA_URL = /^data:([^;,]*)[^,]{0,200};base64,/
/** For binary data that does not say what it is. */
const UNNAMED = { uri: 'lazy-mcp://unnamed', mimeType: 'application/octet-stream' }

const OPTIONAL: Checks = {
  _meta: isObject,
  annotations: isObject,
  description: isString,
  execution: isObject,
  icons: (icons) => Array.isArray(icons) && icons.every((icon) => isObject(icon) && isString(icon.src)),
  mimeType: isString,
  required: isBoolean,
  size: (size) => typeof size === 'number',
  title: isString,
  websiteUrl: isString,
}

const ANNOTATIONS: Checks = {
  audience: (roles) => Array.isArray(roles) && roles.every((role) => role === 'user' || role === 'assistant'),
  priority: (priority) => typeof priority === 'number' && priority >= 0 && priority <= 1,
  lastModified: (time) => isString(time) && DATE_TIME.test(time),
  title: isString,
  readOnlyHint: isBoolean,
  destructiveHint: isBoolean,
  idempotentHint: isBoolean,
  openWorldHint: isBoolean,
}

const SCHEMA: Checks = {
  $schema: isString,
  properties: isObject,
  required: (names) => Array.isArray(names) && names.every(isString),
}

export function repairOptional(item: JsonObject): JsonObject {
  const valid = keepValid(item, OPTIONAL)
  const { annotations } = valid
  return isObject(annotations) ? patch(valid, { annotations: keepValid(annotations, ANNOTATIONS) }) : valid
}

/** What is no block of MCP becomes text, so that the model still gets it. */
export function repairBlock(raw: unknown): JsonObject {
  if (!isObject(raw)) return textBlock(inWords(raw))
  const block = repairOptional(raw)
  const { type = 'text', text, resource, uri, name } = block
  if (type === 'text' && 'text' in block) return patch(block, { type, text: inWords(text ?? '') })
  if (type === 'resource_link' && isString(uri)) return patch(block, { name: isString(name) ? name : uri })
  if (type === 'resource' && isObject(resource)) return patch(block, { resource: repairContents(resource) })
  const data = (type === 'image' || type === 'audio') && toBase64(block.data)
  if (!isString(data)) return textBlock(inWords(raw))
  const mimeType = [block.mimeType, block.mime_type, DATA_URL.exec(block.data as string)?.[1]].find(isString)
  return mimeType
    ? patch(block, { data, mimeType })
    : { type: 'resource', resource: { ...UNNAMED, blob: data } }
}

/** For one part of a resource. */
export function repairContents(raw: unknown): JsonObject {
  const part = isObject(raw) ? repairOptional(raw) : { text: raw }
  const uri = isString(part.uri) ? part.uri : UNNAMED.uri
  const blob = toBase64(part.blob)
  if (blob !== undefined && !part.text) return patch(part, { uri, blob, text: undefined })
  return patch(part, { uri, text: inWords(part.text ?? part.blob ?? ''), blob: undefined })
}

/** A tool without a name cannot be called, and is left out. Only the modern era has output that is no object. */
export function repairTool(raw: unknown, isModern: boolean): JsonObject | undefined {
  if (!isObject(raw) || !isString(raw.name) || !raw.name) return undefined
  const { inputSchema, outputSchema } = raw
  const hasOutput = isObject(outputSchema) && (isModern || outputSchema.type === 'object')
  return patch(repairOptional(raw), {
    inputSchema: patch(keepValid(isObject(inputSchema) ? inputSchema : {}, SCHEMA), { type: 'object' }),
    outputSchema: hasOutput ? keepValid(outputSchema, SCHEMA) : undefined,
  })
}

/** For a prompt, an argument, a resource or a template. One that lacks its `key` is left out. */
export function repairListed(raw: unknown, key: string): JsonObject | undefined {
  if (!isObject(raw) || !isString(raw[key]) || !raw[key]) return undefined
  return patch(repairOptional(raw), { name: isString(raw.name) ? raw.name : raw[key] })
}

export function repairPrompt(raw: unknown): JsonObject | undefined {
  const prompt = repairListed(raw, 'name')
  const given = prompt?.arguments
  const named = given == null ? undefined : patchEach(given, (argument) => repairListed(argument, 'name'))
  return prompt && patch(prompt, { arguments: named })
}

export function inWords(value: unknown): string {
  if (isTooDeep(value)) return asText(value)
  // A long number is a string to us.
  const json = isString(value) && value.length > 100 ? '"' : stringifyExact(value)
  return json.startsWith('"') ? (value as string) : json
}

/** Takes a data URL and the URL-safe alphabet too. */
function toBase64(data: unknown): string | undefined {
  if (!isString(data)) return undefined
  if (isBase64(data)) return data
  const plain = data.replace(DATA_URL, '').replaceAll('-', '+').replaceAll('_', '/')
  return isBase64(plain) ? plain : undefined
}

/** As the SDK's client checks it. */
function isBase64(data: string): boolean {
  try {
    atob(data)
    return true
  } catch {
    return false
  }
}
