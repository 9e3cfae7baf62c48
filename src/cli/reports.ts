import type { SearchData } from '../gateway/actions/search.ts'
import type { Status } from '../gateway/actions/status.ts'
import type { Answer } from '../gateway/answer.ts'
import { blockInWords, structureInWords } from '../gateway/plain-content.ts'
import { isObject } from '../support/json.ts'
import { formatDuration, plural } from '../support/text.ts'
import { formatTable } from './table.ts'

// Answers, laid out for a person.

export function statusReport({ data }: Answer): string {
  const { servers, cache, warnings } = data as Status
  const rows = servers.map(({ name, state, lifecycle, tools, catalogAgeMs }) => [
    name,
    state,
    lifecycle ?? '-',
    tools === null ? '-' : String(tools),
    catalogAgeMs === null ? 'never' : `${formatDuration(catalogAgeMs)} ago`,
  ])
  const faults = servers.flatMap(({ name, error }) => (error ? [`${name}: ${error}`] : []))
  return [
    rows.length > 0
      ? formatTable([['SERVER', 'STATE', 'LIFECYCLE', 'TOOLS', 'LISTED'], ...rows])
      : 'No servers are configured.',
    '',
    ...faults,
    ...warnings,
    `Cache: ${cache}`,
  ].join('\n')
}

export function searchReport({ data }: Answer): string {
  const { hits, notes } = data as SearchData
  return [
    ...hits.map((hit) => `${hit.name}${hit.signature}${hit.description && `\n    ${hit.description}`}`),
    ...notes,
  ].join('\n')
}

export function connectReport({ data }: Answer): string {
  const { server, tools } = data as { server: string; tools: number }
  return `${server} works, and has ${plural(tools, 'tool')}. To list them: lazy-mcp search --server ${server}`
}

/** A lone text is printed bare, so that it can be piped. */
export function resourceReport(answer: Answer): string {
  const [only, ...rest] = answer.result.content
  const text = isObject(only?.resource) ? only.resource.text : undefined
  return typeof text === 'string' && rest.length === 0 ? text : resultReport(answer)
}

export function resultReport({ result }: Answer): string {
  return [...result.content.map((block) => blockInWords(block)), structureInWords(result) ?? []]
    .flat()
    .join('\n')
}
