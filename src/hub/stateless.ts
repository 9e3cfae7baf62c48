// Checks and serves the requests of the modern era, which have no session.
import type { IncomingHttpHeaders } from 'node:http'
import { type Envelope, fieldAt, paramsOf, readEnvelopes, toLine } from '../protocol/envelope.ts'
import {
  HEADER_MISMATCH,
  INVALID_PARAMS,
  INVALID_REQUEST,
  METHOD_NOT_FOUND,
  MISSING_CAPABILITY,
  UNSUPPORTED_VERSION,
} from '../protocol/error-codes.ts'
import { decodeHeader, META, MODERN_REVISION, metaOf, mirroredParams } from '../protocol/modern.ts'
import { outcomeOf } from '../protocol/outcome.ts'
import { HttpRefusal } from '../serve/http/messages.ts'
import { isObject, type JsonObject } from '../support/json.ts'
import type { Endpoint, OpenExchanger } from './endpoint.ts'
import type { Reply } from './reply.ts'

const STATUS = new Map([
  [METHOD_NOT_FOUND, 404],
  [HEADER_MISMATCH, 400],
  [MISSING_CAPABILITY, 400],
  [UNSUPPORTED_VERSION, 400],
])
/** The parameter that `Mcp-Name` repeats. */
const NAMED_BY = new Map([
  ['tools/call', 'name'],
  ['prompts/get', 'name'],
  ['resources/read', 'uri'],
  ['tasks/get', 'taskId'],
  ['tasks/update', 'taskId'],
  ['tasks/cancel', 'taskId'],
])
const SCHEMAS_KEPT_MS = 5000

const schemas = new WeakMap<Endpoint, { at: number; tools: Promise<JsonObject[]> }>()

export function isModern(headers: IncomingHttpHeaders, message?: Envelope): boolean {
  if (message && META.version in metaOf(paramsOf(message))) return true
  return (
    message?.method !== 'initialize' &&
    !headers['mcp-session-id'] &&
    (headers['mcp-protocol-version'] ?? '') >= MODERN_REVISION
  )
}

/** Serves one request of the modern era, which has no session. Closing its response cancels it. */
export async function serveStateless(
  endpoint: Endpoint,
  headers: IncomingHttpHeaders,
  message: Envelope,
  reply: Reply,
): Promise<void> {
  const { id, method } = message
  if (method === undefined)
    throw new HttpRefusal(400, 'The modern era takes no responses.', { code: INVALID_REQUEST })
  if (id === undefined) return void reply.accept()
  checkRequest(headers, message)
  // It would turn the conversation that all modern clients share into a legacy one.
  if (method === 'initialize') throw new HttpRefusal(404, 'Method not found', { id, code: METHOD_NOT_FOUND })
  const open = await endpoint.stateless()
  // The answer of a legacy server, so that the client falls back.
  if (!open)
    throw new HttpRefusal(
      400,
      'This endpoint keeps state for each client, and needs a session. Send initialize.',
      { id },
    )
  if (method === 'tools/call') await checkParamHeaders(endpoint, open, headers, message)
  if (!reply.isOpen) return
  reply.keepAlive()

  const exchanger = open((line) => {
    const [answer] = readEnvelopes(line).envelopes
    if (answer?.method) reply.event(line)
    else reply.finish(line, answer && STATUS.get(fieldAt(answer, ['error', 'code']) as number))
  })
  reply.response.on('close', () => exchanger.close())
  exchanger.receive(message.bytes)
}

function checkRequest(headers: IncomingHttpHeaders, request: Envelope): void {
  const { id, method = '' } = request
  const params = paramsOf(request)
  const { [META.version]: requested, [META.capabilities]: capabilities } = metaOf(params)
  if (typeof requested !== 'string' || !isObject(capabilities)) {
    throw new HttpRefusal(400, `params._meta must hold ${META.version} and ${META.capabilities}.`, {
      id,
      code: INVALID_PARAMS,
    })
  }
  expectHeader(headers, 'mcp-protocol-version', requested, request)
  if (requested !== MODERN_REVISION) {
    const data = { supported: [MODERN_REVISION], requested }
    throw new HttpRefusal(400, 'Unsupported protocol version.', { id, code: UNSUPPORTED_VERSION, data })
  }
  expectHeader(headers, 'mcp-method', method, request)
  const name = params[NAMED_BY.get(method) ?? '']
  if (typeof name === 'string') expectHeader(headers, 'mcp-name', name, request)
}

/** Whatever stands before us may have routed by these headers, so they must agree with the arguments. */
async function checkParamHeaders(
  endpoint: Endpoint,
  open: OpenExchanger,
  headers: IncomingHttpHeaders,
  request: Envelope,
): Promise<void> {
  const { name, arguments: args, _meta: meta } = paramsOf(request)
  let known = schemas.get(endpoint)
  if (!known || performance.now() - known.at > SCHEMAS_KEPT_MS) {
    const { progressToken: _token, [META.logLevel]: _level, ..._meta } = meta as JsonObject
    known = { at: performance.now(), tools: listTools(open, _meta) }
    schemas.set(endpoint, known)
  }
  const schema = (await known.tools).find((tool) => tool.name === name)?.inputSchema
  for (const [header, value, isNumber] of mirroredParams(schema, args))
    expectHeader(headers, header, value, request, isNumber)
}

function listTools(open: OpenExchanger, _meta: JsonObject): Promise<JsonObject[]> {
  return new Promise((resolve) => {
    const exchanger = open((line) => {
      const [answer] = readEnvelopes(line).envelopes
      if (!answer || answer.method) return
      exchanger.close()
      resolve([JSON.parse(outcomeOf(answer).result ?? '{}').tools].flat().filter(isObject))
    })
    exchanger.receive(toLine({ id: 0, method: 'tools/list', params: { _meta } }))
  })
}

function expectHeader(
  headers: IncomingHttpHeaders,
  name: string,
  expected: string | undefined,
  { id }: Envelope,
  isNumber = false,
): void {
  const given = headers[name]
  // Anything but plain ASCII must come encoded.
  const value = typeof given === 'string' && /^[\t -~]*$/.test(given) ? decodeHeader(given) : given && null
  if ((isNumber ? value?.replace(/\.0+$/, '') : value) === expected) return
  throw new HttpRefusal(400, `The ${name} header is missing, or differs from the body.`, {
    id,
    code: HEADER_MISMATCH,
  })
}
