import { ProtocolError, ProtocolErrorCode } from '@modelcontextprotocol/server'
import type { Backend } from '../gateway/backend.ts'
import type { Gateway } from '../gateway/gateway.ts'
import { allPrompts, lookUpPrompt } from '../gateway/prompts.ts'
import { allResources, allTemplates, type Located, locate } from '../gateway/resources.ts'
import { useServer } from '../gateway/use-server.ts'
import { messageOf } from '../support/errors.ts'
import { isObject, type JsonObject } from '../support/json.ts'
import type { CallOptions } from '../upstream/caller.ts'
import { Refusal } from '../upstream/failures.ts'
import type { OnUpdate } from '../upstream/subscriptions.ts'
import { RESOURCE_NOT_FOUND } from '../wire/error-codes.ts'
import { META, metaOf } from '../wire/modern.ts'

// Prompts and resources under MCP's own methods. Lists come from the catalogs, and start nothing.

type Handler = (gateway: Gateway, params: JsonObject, caller: CallOptions) => JsonObject | Promise<JsonObject>

export const HANDLERS = new Map<string, Handler>([
  ['prompts/list', ({ roster }) => ({ prompts: allPrompts(roster) })],
  ['resources/list', ({ roster }) => ({ resources: allResources(roster) })],
  ['resources/templates/list', ({ roster }) => ({ resourceTemplates: allTemplates(roster) })],
  ['prompts/get', getPrompt],
  ['resources/read', readResource],
  ['completion/complete', complete],
])

/** Returns the server that it went to, and the function that ends it. */
export async function subscribe(
  gateway: Gateway,
  asked: string,
  caller: CallOptions,
  onUpdate: OnUpdate,
): Promise<{ backend: Backend; end(): void }> {
  const { backend, uri, prefix } = await findResource(gateway, asked, caller)
  // We offer subscriptions for all servers at once. One that has none sends no updates, and can sleep.
  if (backend.catalog?.offer.serves?.subscriptions === false) return { backend, end: () => {} }
  const listener: OnUpdate = (params) => onUpdate({ ...params, uri: prefix + params.uri })
  const end = await useServer(gateway, backend, caller, {
    send: ({ session }) => backend.upstream.subscriptions.add(session, uri, listener),
  }).catch((error: unknown) => refuse(backend, error))
  return { backend, end }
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
  if (backend.catalog?.offer.serves?.completions === false) return { completion: { values: [] } }
  // A modern client can be asked nothing in the course of this method.
  const silent = { ...caller, respondent: undefined, keepsRoots: true }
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
  const result = await backend
    .track(
      useServer(gateway, backend, caller, {
        send: ({ session }, visit) =>
          session.request(method, params, backend.config.toolCallTimeoutMs, visit),
      }),
    )
    .catch((error: unknown) => refuse(backend, error))
  return result._meta ? { ...result, _meta: { ...metaOf(result), [META.server]: undefined } } : result
}

function refuse({ name, secrets }: Backend, error: unknown): never {
  // That code promises data about pages to open, and the user has been asked about those already.
  if (!(error instanceof Refusal) || error.code === ProtocolErrorCode.UrlElicitationRequired)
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
