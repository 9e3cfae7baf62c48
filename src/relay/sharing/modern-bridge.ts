import { isObject, type JsonObject } from '../../support/json.ts'
import type { Send } from '../../wire/conversation.ts'
import { type Envelope, fieldAt, type Id, paramsOf, readEnvelopes, withField } from '../../wire/envelope.ts'
import {
  INTERNAL_ERROR,
  INVALID_PARAMS,
  RESOURCE_NOT_FOUND,
  URL_ELICITATION_REQUIRED,
} from '../../wire/error-codes.ts'
import { changeMethod } from '../../wire/mcp.ts'
import { META, MODERN_REVISION } from '../../wire/modern.ts'
import { fieldsOf, joinFields } from '../../wire/spans.ts'
import { Listens } from '../listens.ts'
import { LISTS } from '../lists.ts'
import { answerLine, NOT_FOUND, type Outcome, outcomeOf } from '../outcome.ts'
import type { Relayed } from '../relay.ts'
import type { SharedSession } from './shared-session.ts'

const LEGACY_ONLY = /^(?:initialize|ping|logging\/setLevel|resources\/(?:un)?subscribe|tasks\/.*)$/
const CACHEABLE = /\/list$|^resources\/read$|^server\/discover$/
/** The modern era forbids these codes. */
const MODERN_CODES = new Map([
  [RESOURCE_NOT_FOUND, INVALID_PARAMS],
  [URL_ELICITATION_REQUIRED, INTERNAL_ERROR],
])

/** Serves modern requests from a shared legacy server. */
export function bridgeToLegacy(session: SharedSession, send: Send): Relayed {
  const methods = new Map<Id | undefined, string>()
  const listens = new Listens(send)
  const legacy = session.join((line) => {
    const [message] = readEnvelopes(line).envelopes
    const changed = LISTS.find(({ kind }) => message?.method === changeMethod(kind))
    const method = message && !message.method ? methods.get(message.id) : undefined
    if (changed) listens.announce(changed.kind)
    else if (message && method) answer(message.id as Id, outcomeOf(message))
    else send(line)
  })

  const answer = (id: Id, outcome: Outcome): void => {
    const method = methods.get(id)
    if (methods.delete(id)) send(answerLine(id, inModernForm(outcome, method as string)))
  }

  const take = async (request: Envelope, id: Id, method: string): Promise<void> => {
    methods.set(id, method)
    const greeting = await session.greet()
    const { capabilities, serverInfo, instructions } = JSON.parse(greeting.result ?? '{}') as JsonObject
    const offered = modernCapabilities(capabilities)
    if (!methods.has(id)) return
    if (greeting.error || LEGACY_ONLY.test(method)) answer(id, greeting.error ? greeting : NOT_FOUND)
    else if (method === 'server/discover') {
      const result = {
        supportedVersions: [MODERN_REVISION],
        capabilities: offered,
        instructions,
        _meta: { [META.server]: serverInfo },
      }
      answer(id, { result: JSON.stringify(result) })
    } else if (method === 'subscriptions/listen') listens.accept(request, offered)
    else legacy.receive(withoutEnvelope(request))
  }

  return {
    relay: legacy.relay,
    rest: () => legacy.rest(),
    close: () => legacy.close(),
    receive(line) {
      const [message] = readEnvelopes(line).envelopes
      if (message?.method && message.id !== undefined) return void take(message, message.id, message.method)
      const cancelled = message && (paramsOf(message).requestId as Id)
      methods.delete(cancelled)
      listens.close(cancelled as Id)
      legacy.receive(line)
    },
  }
}

/** What the bridge can deliver. */
function modernCapabilities(capabilities: unknown): JsonObject {
  const { tools, prompts, resources, completions } = isObject(capabilities)
    ? capabilities
    : ({} as JsonObject)
  return {
    tools,
    prompts,
    completions,
    resources: isObject(resources) ? { listChanged: resources.listChanged } : undefined,
  }
}

function withoutEnvelope(request: Envelope): Buffer {
  const meta = Object.entries(fieldAt(request, ['params', '_meta']) ?? {})
  const own = meta.filter(([key]) => !key.startsWith('io.modelcontextprotocol/'))
  return withField(request.bytes, ['params', '_meta'], Object.fromEntries(own))
}

function inModernForm({ result, error }: Outcome, method: string): Outcome {
  const fields = fieldsOf(result ?? error)
  if (result === undefined) {
    const code = MODERN_CODES.get(Number(fields.get('code')))
    return { error: code ? joinFields(fields.set('code', String(code))) : error }
  }
  if (CACHEABLE.test(method)) fields.set('ttlMs', '0').set('cacheScope', '"private"')
  return { result: joinFields(fields.set('resultType', '"complete"')) }
}
