import type { SearchData } from '../gateway/actions/search.ts'
import type { Status } from '../gateway/actions/status.ts'
import type { Answer } from '../gateway/answer.ts'
import { blockInWords, withStructureInWords } from '../gateway/plain-content.ts'
import { isObject } from '../support/json.ts'
import { formatDuration, plural } from '../support/text.ts'
import { layOutColumns, type Rows } from './columns.ts'

// Answers, laid out for a person.

export async function statusReport({ data }: Answer): Promise<string> {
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
      ? await tabulate([['SERVER', 'STATE', 'LIFECYCLE', 'TOOLS', 'LISTED'], ...rows])
      : 'No servers are configured.',
    '',
    ...faults,
    ...warnings,
    `Cache: ${cache}`,
  ].join('\n')
}

/** The Unicode tables that measure other text take as long to load as the rest of the command. */
async function tabulate(rows: Rows): Promise<string> {
  if (rows.flat().some((cell) => /[^ -~]/.test(cell))) return (await import('./table.ts')).formatTable(rows)
  return layOutColumns(rows, (cell) => cell.length)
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
  return withStructureInWords(result)
    .map((block) => blockInWords(block))
    .join('\n')
}
