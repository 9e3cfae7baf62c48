// The part of a search that finds resources and prompts.
import type { Catalog } from '../../catalog/catalog.ts'
import { isAllowed } from '../../catalog/patterns.ts'
import { summary } from '../../catalog/signature.ts'
import type { Listed, Tool } from '../../protocol/mcp.ts'
import type { SearchableServer } from '../../search/index.ts'
import type { JsonObject } from '../../support/json.ts'
import { oneLine, plural } from '../../support/text.ts'
import type { FormatCall } from '../answer.ts'
import type { Backend } from '../backend.ts'
import { argumentList, promptsOf } from '../prompts.ts'
import { GET_PROMPT, READ_RESOURCE } from '../pseudo-tools.ts'
import { rankAmong } from '../ranking.ts'
import type { SearchRequest } from '../request.ts'
import type { OtherKind } from '../request-fields.ts'
import { resourcesOf, templatesOf } from '../resources.ts'

// Resources and prompts are ranked apart from tools, so that they change no tool's place.

/** A resource or prompt, in the shape that the index takes. */
export interface Other extends Tool {
  kind: OtherKind
  /** The use of `mcp` that fetches it. */
  input: JsonObject
  takes: string
}

const searchables = new WeakMap<Catalog, SearchableServer>()

export async function rankOthers(
  backends: readonly Backend[],
  request: SearchRequest,
): Promise<{ hits: Other[]; confident: boolean }> {
  const servers = backends.flatMap(searchable).filter(({ tools }) => tools.length > 0)
  if (servers.length === 0) return { hits: [], confident: false }
  const { hits, confident } = await rankAmong(servers, request)
  const others = hits.map(({ tool }) => tool as Other).filter(({ kind }) => (request.only ?? kind) === kind)
  return { hits: others, confident: confident && others.length > 0 }
}

/** It starts with `-`, so that it is never taken for a tool. */
export function otherLine(other: Other, formatCall: FormatCall): string {
  const text = summary(other) || oneLine(other.name, 100)
  const takes = other.takes && ` with args ${other.takes}`
  return `- ${other.kind === 'prompts' ? 'Prompt' : 'Resource'} ${formatCall(other.input)}${takes}: ${text}`
}

/** Says how to see the hits that an answer left out. */
export function moreLines(
  others: readonly Other[],
  { query, server, regex }: SearchRequest,
  formatCall: FormatCall,
): string[] {
  return (['resources', 'prompts'] as const).flatMap((only) => {
    const count = others.filter(({ kind }) => kind === only).length
    const input = { search: oneLine(query, 200), server, only, regex: regex || undefined }
    return count > 0 ? `(Also ${plural(count, only.slice(0, -1))}: ${formatCall(input)})` : []
  })
}

function searchable(backend: Backend): SearchableServer[] {
  const { catalog, config, name } = backend
  if (!catalog) return []
  const known = searchables.get(catalog) ?? {
    name,
    tools: [
      ...(isAllowed(config, GET_PROMPT.name) ? prompts(backend) : []),
      ...(isAllowed(config, READ_RESOURCE.name) ? resources(backend) : []),
    ],
  }
  searchables.set(catalog, known)
  return [known]
}

function prompts(backend: Backend): Other[] {
  return promptsOf(backend).map(({ prompt, name }) => ({
    ...indexed(prompt, 'prompt', argumentList(prompt)),
    kind: 'prompts',
    input: { prompt: name },
    takes: argumentList(prompt),
  }))
}

function resources(backend: Backend): Other[] {
  const describe = (item: Listed, uri: string, takes = ''): Other => {
    const resource = backend.secrets.maskCertain(uri)
    const shown = { ...item, name: backend.secrets.maskCertain(item.name) }
    return {
      ...indexed(shown, 'resource', resource),
      kind: 'resources',
      input: { resource, server: backend.name },
      takes,
    }
  }
  return [
    ...templatesOf(backend).map((item) => describe(item, item.uriTemplate, 'for its {variables}')),
    ...resourcesOf(backend).map((item) => describe(item, item.uri)),
  ]
}

/** Its kind, and its URI or arguments, are found as a tool's parameters would be. */
function indexed({ name, title, description }: Listed, kind: string, words: string): Tool {
  return {
    name,
    title,
    description,
    inputSchema: { type: 'object', properties: { [kind]: {}, [words]: {} } },
  }
}
