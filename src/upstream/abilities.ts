import { isObject, type JsonObject } from '../support/json.ts'
import type { Era } from '../wire/mcp.ts'

const ALL = ['form', 'url', 'roots', 'sampling', 'sampling tools', 'sampling context'] as const

/** A kind of question that a client can answer. `form` and `url` are the two modes of elicitation. */
export type Ability = (typeof ALL)[number]
export type Abilities = readonly Ability[]

/** The part of a client's capabilities that we can pass on. */
export function abilitiesOf(capabilities: unknown): Abilities {
  const { elicitation, roots, sampling } = isObject(capabilities) ? capabilities : ({} as JsonObject)
  const has: Record<Ability, unknown> = {
    // An empty object dates from before there were modes.
    form: isObject(elicitation) && (elicitation.form || !elicitation.url),
    url: isObject(elicitation) && elicitation.url,
    roots,
    sampling,
    'sampling tools': isObject(sampling) && sampling.tools,
    'sampling context': isObject(sampling) && sampling.context,
  }
  return ALL.filter((ability) => has[ability])
}

export function toCapabilities(abilities: Abilities, era: Era): Record<string, object> {
  const flag = (ability: Ability, name: string): object => (abilities.includes(ability) ? { [name]: {} } : {})
  const elicitation = { ...flag('form', 'form'), ...flag('url', 'url') }
  const sampling = { ...flag('sampling tools', 'tools'), ...flag('sampling context', 'context') }
  return {
    ...(Object.keys(elicitation).length > 0 && { elicitation }),
    ...(abilities.includes('roots') && { roots: era === 'legacy' ? { listChanged: true } : {} }),
    ...(abilities.includes('sampling') && { sampling }),
  }
}

/** The union, in a fixed order. It is `known` itself when nothing is new. */
export function withAbilities(known: Abilities, more: Abilities): Abilities {
  if (more.every((ability) => known.includes(ability))) return known
  return ALL.filter((ability) => known.includes(ability) || more.includes(ability))
}

/** What it takes to answer a server's request. Undefined for one that is no question. */
export function abilityFor(method: string, params: JsonObject): Ability | undefined {
  if (method === 'elicitation/create') return params.mode === 'url' ? 'url' : 'form'
  if (method === 'sampling/createMessage')
    return params.tools || params.toolChoice ? 'sampling tools' : 'sampling'
  return method === 'roots/list' ? 'roots' : undefined
}
