import type { Exchanger, Send } from '../protocol/conversation.ts'
import { type Envelope, fieldAt, type Id, readEnvelopes, toLine, withField } from '../protocol/envelope.ts'
import {
  INTERNAL_ERROR,
  INVALID_PARAMS,
  RESOURCE_NOT_FOUND,
  URL_ELICITATION_REQUIRED,
} from '../protocol/error-codes.ts'
import { changeMethod, LIST_KINDS } from '../protocol/mcp.ts'
import { LAST_LEGACY_REVISION, LISTEN, META, MODERN_REVISION } from '../protocol/modern.ts'
import { answerLine, NOT_FOUND, type Outcome, outcomeOf } from '../protocol/outcome.ts'
import { fieldsOf, joinFields } from '../protocol/spans.ts'
import { isObject, type JsonObject } from '../support/json.ts'
import { Listens } from './listens.ts'

const LEGACY_ONLY = /^(?:initialize|ping|logging\/setLevel|resources\/(?:un)?subscribe|tasks\/.*)$/
const CACHEABLE = /\/list$|^resources\/read$|^server\/discover$/
/** The modern era forbids these codes. */
const MODERN_CODES = new Map([
  [RESOURCE_NOT_FOUND, INVALID_PARAMS],
  [URL_ELICITATION_REQUIRED, INTERNAL_ERROR],
])

/** Serves one modern request from a shared legacy server, through a legacy proxy that lasts as long as it. */
export function bridgeToLegacy(openLegacy: (send: Send) => Exchanger, send: Send): Exchanger {
  const listens = new Listens(send)
  let request: Envelope
  let isGreeted = false
  const answer = (outcome: Outcome): void =>
    send(answerLine(request.id as Id, inModernForm(outcome, request.method as string)))

  const take = (greeting: Outcome): void => {
    const { capabilities, serverInfo, instructions } = JSON.parse(greeting.result ?? '{}') as JsonObject
    const offered = modernCapabilities(capabilities)
    const discovery = {
      supportedVersions: [MODERN_REVISION],
      capabilities: offered,
      instructions,
      _meta: { [META.server]: serverInfo },
    }
    isGreeted = true
    if (greeting.error) answer(greeting)
    else if (LEGACY_ONLY.test(request.method as string)) answer(NOT_FOUND)
    else if (request.method === 'server/discover') answer({ result: JSON.stringify(discovery) })
    else if (request.method === LISTEN) listens.accept(request, offered)
    else legacy.receive(withoutEnvelope(request))
  }

  const legacy = openLegacy((line) => {
    const [message] = readEnvelopes(line).envelopes
    const changed = LIST_KINDS.find((kind) => message?.method === changeMethod(kind))
    if (changed) listens.announce(changed)
    else if (!message || message.method) send(line)
    else (isGreeted ? answer : take)(outcomeOf(message))
  })

  return {
    close: () => legacy.close(),
    receive(line) {
      request = readEnvelopes(line).envelopes[0] as Envelope
      const params = {
        protocolVersion: LAST_LEGACY_REVISION,
        clientInfo: fieldAt(request, ['params', '_meta', META.client]),
      }
      legacy.receive(toLine({ id: 0, method: 'initialize', params }))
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
