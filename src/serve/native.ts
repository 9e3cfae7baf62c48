import { ProtocolError, ProtocolErrorCode } from '@modelcontextprotocol/server'
import type { Backend } from '../gateway/backend.ts'
import type { Gateway } from '../gateway/gateway.ts'
import { allPrompts, lookUpPrompt } from '../gateway/prompts.ts'
import { allResources, allTemplates, type Located, locate } from '../gateway/resources.ts'
import { type Connection, useServer } from '../gateway/use-server.ts'
import { type Envelope, paramsOf } from '../protocol/envelope.ts'
import { RESOURCE_NOT_FOUND } from '../protocol/error-codes.ts'
import { RpcError } from '../protocol/failures.ts'
import { META, metaOf } from '../protocol/modern.ts'
import { errorOf } from '../protocol/outcome.ts'
import { messageOf } from '../support/errors.ts'
import { isObject, type JsonObject } from '../support/json.ts'
import type { CallOptions } from '../upstream/callers/caller.ts'

// Prompts and resources under MCP's own methods. Lists come from the catalogs, and start nothing.

type Handler = (gateway: Gateway, params: JsonObject, caller: CallOptions) => JsonObject | Promise<JsonObject>

export const HANDLERS = new Map<string, Handler>([
  ['prompts/list', ({ registry }) => ({ prompts: allPrompts(registry.refresh()) })],
  ['resources/list', ({ registry }) => ({ resources: allResources(registry.refresh()) })],
  ['resources/templates/list', ({ registry }) => ({ resourceTemplates: allTemplates(registry.refresh()) })],
  ['prompts/get', getPrompt],
  ['resources/read', readResource],
  ['completion/complete', complete],
])

/** Returns the server that it went to, and the function that ends it. */
export async function subscribe(
  gateway: Gateway,
  asked: string,
  caller: CallOptions,
  onUpdate: (params: JsonObject) => void,
): Promise<{ backend: Backend; end(): void }> {
  const { backend, uri, prefix } = await findResource(gateway, asked, caller)
  // We offer subscriptions for all servers at once. One that has none sends no updates, and can sleep.
  if (backend.catalog?.lists.serves?.subscriptions === false) return { backend, end: () => {} }
  const listener = (update: Envelope): void => {
    const { _meta, ...params } = paramsOf(update)
    onUpdate({ ...params, uri: prefix + params.uri })
  }
  const { subscriptions } = backend.upstream
  await ask(gateway, backend, caller, async ({ run }) => {
    const outcome = await subscriptions.add(run, uri, listener)
    if (outcome.result === undefined) throw errorOf(outcome)
  })
  return { backend, end: () => void subscriptions.remove(uri, listener) }
}

async function getPrompt(gateway: Gateway, params: JsonObject, caller: CallOptions): Promise<JsonObject> {
  const { backend, name } = await findPrompt(gateway, params.name, caller)
  return forward(gateway, backend, 'prompts/get', { name, arguments: params.arguments }, caller)
}

async function readResource(gateway: Gateway, params: JsonObject, caller: CallOptions): Promise<JsonObject> {
  const { backend, uri, prefix } = await findResource(gateway, params.uri, caller)
  const result = await forward(gateway, backend, 'resources/read', { uri }, caller)
  if (!prefix || !Array.isArray(result.contents)) return result
  return {
    ...result,
    contents: result.contents.filter(isObject).map((part) => ({ ...part, uri: prefix + part.uri })),
  }
}

async function complete(gateway: Gateway, params: JsonObject, caller: CallOptions): Promise<JsonObject> {
  const { argument, context } = params
  const asked = isObject(params.ref) ? params.ref : {}
  const { backend, ...own } =
    asked.type === 'ref/prompt'
      ? await findPrompt(gateway, asked.name, caller)
      : await findResource(gateway, asked.uri, caller).then(({ prefix: _prefix, ...located }) => located)
  if (backend.catalog?.lists.serves?.completions === false) return { completion: { values: [] } }
  // A modern client can be asked nothing in the course of this method.
  const silent = { ...caller, handlers: undefined, keepsRoots: true }
  return forward(
    gateway,
    backend,
    'completion/complete',
    { ref: { ...asked, ...own }, argument, context },
    silent,
  )
}

async function findPrompt(
  gateway: Gateway,
  name: unknown,
  { signal }: CallOptions,
): Promise<{ backend: Backend; name: string }> {
  const { backend, prompt } = await lookUpPrompt(gateway, { name: toText(name, 'name') }, { signal }).catch(
    failWith(ProtocolErrorCode.InvalidParams),
  )
  return { backend, name: prompt.name }
}

async function findResource(gateway: Gateway, uri: unknown, { signal }: CallOptions): Promise<Located> {
  return locate(gateway, { uri: toText(uri, 'uri') }, { signal }).catch(failWith(RESOURCE_NOT_FOUND, { uri }))
}

async function forward(
  gateway: Gateway,
  backend: Backend,
  method: string,
  params: JsonObject,
  caller: CallOptions,
): Promise<JsonObject> {
  const result = await ask(gateway, backend, caller, ({ request }) => request(method, params))
  return result._meta ? { ...result, _meta: { ...metaOf(result), [META.server]: undefined } } : result
}

/** The filters have been met on the way to `backend`, and these requests have no place for word of a reset. */
async function ask<Result>(
  gateway: Gateway,
  backend: Backend,
  caller: CallOptions,
  send: (connection: Connection) => Promise<Result>,
): Promise<Result> {
  const outcome = await backend
    .track(useServer(gateway, backend, caller, { send }))
    .catch((error: unknown) => refuse(backend, error))
  return (outcome as { answer: Result }).answer
}

function refuse({ name, secrets }: Backend, error: unknown): never {
  // That code promises data about pages to open, and the user has been asked about those already.
  if (!(error instanceof RpcError) || error.code === ProtocolErrorCode.UrlElicitationRequired)
    throw new ProtocolError(ProtocolErrorCode.InternalError, secrets.mask(messageOf(error)))
  throw new ProtocolError(error.code, `Server "${name}": ${secrets.mask(error.message)}`)
}

function toText(value: unknown, field: string): string {
  if (typeof value === 'string') return value
  throw new ProtocolError(ProtocolErrorCode.InvalidParams, `"${field}" must be a string.`)
}

function failWith(code: number, data?: JsonObject): (error: unknown) => never {
  return (error) => {
    throw new ProtocolError(code, messageOf(error), data)
  }
}
