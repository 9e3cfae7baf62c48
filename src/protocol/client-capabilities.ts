import { isObject, type JsonObject } from '../support/json.ts'
import type { Era } from './mcp.ts'

const ALL = ['form', 'url', 'roots', 'sampling', 'sampling tools', 'sampling context'] as const

/** A kind of question that a client can answer. `form` and `url` are the two modes of elicitation. */
export type ClientCapability = (typeof ALL)[number]
export type ClientCapabilities = readonly ClientCapability[]

/** The part of a client's capabilities that we can pass on. */
export function decodeCapabilities(declared: unknown): ClientCapabilities {
  const { elicitation, roots, sampling } = isObject(declared) ? declared : ({} as JsonObject)
  const has: Record<ClientCapability, unknown> = {
    // An empty object dates from before there were modes.
    form: isObject(elicitation) && (elicitation.form || !elicitation.url),
    url: isObject(elicitation) && elicitation.url,
    roots,
    sampling,
    'sampling tools': isObject(sampling) && sampling.tools,
    'sampling context': isObject(sampling) && sampling.context,
  }
  return ALL.filter((capability) => has[capability])
}

export function encodeCapabilities(capabilities: ClientCapabilities, era: Era): Record<string, object> {
  const flag = (capability: ClientCapability, name: string): object =>
    capabilities.includes(capability) ? { [name]: {} } : {}
  const elicitation = { ...flag('form', 'form'), ...flag('url', 'url') }
  const sampling = { ...flag('sampling tools', 'tools'), ...flag('sampling context', 'context') }
  return {
    ...(Object.keys(elicitation).length > 0 && { elicitation }),
    ...(capabilities.includes('roots') && { roots: era === 'legacy' ? { listChanged: true } : {} }),
    ...(capabilities.includes('sampling') && { sampling }),
  }
}

/** The union, in a fixed order. It is `known` itself when nothing is new. */
export function mergeCapabilities(known: ClientCapabilities, more: ClientCapabilities): ClientCapabilities {
  if (more.every((capability) => known.includes(capability))) return known
  return ALL.filter((capability) => known.includes(capability) || more.includes(capability))
}

/** What it takes to answer a server's request. Undefined for one that is no question. */
export function capabilityFor(method: string, params: JsonObject): ClientCapability | undefined {
  if (method === 'elicitation/create') return params.mode === 'url' ? 'url' : 'form'
  if (method === 'sampling/createMessage')
    return params.tools || params.toolChoice ? 'sampling tools' : 'sampling'
  return method === 'roots/list' ? 'roots' : undefined
}
