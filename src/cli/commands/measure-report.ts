import type { Totals } from '../../measure/compare.ts'
import type { Cost } from '../../measure/cost.ts'
import type { Measurement } from '../../measure/measure.ts'
import { formatDuration, plural } from '../../support/text.ts'
import { formatBarTable } from '../table.ts'

const WIDTH = 80

type Row = [cells: string[], bar?: number]

/** A measurement, laid out for a person. */
export function measureReport(measurement: Measurement, isProfile: boolean): string {
  const { total, failed } = measurement
  const failures = failed.map(({ name, error }) => wrap(`Not measured: ${name} ${error}`)).join('\n')
  if (!total) return failures
  const ownProcess = isProfile
    ? 'The lazy-mcp row is a `serve` process. Inside DSH the plugin needs no process of its own.'
    : ''
  const filtered = measurement.servers
    .filter(({ allowedTools, native }) => allowedTools < native.tools)
    .map(
      ({ name, allowedTools, native }) => `Filters leave ${name} ${allowedTools} of ${native.tools} tools.`,
    )
  return [
    wrap(`Tool definitions in every request, and the cost of starting. Tokens: ${measurement.tokenizer}.`),
    formatBarTable(costRows(measurement, total), WIDTH),
    wrap(['Servers were started one by one, and totals are sums.', ...filtered, ownProcess].join(' ')),
    wrap(taskInWords(measurement, total)),
    formatBarTable(taskRows(total), WIDTH),
    verdicts(measurement, total).map(wrap).join('\n'),
    failures,
  ]
    .filter(Boolean)
    .join('\n\n')
}

function costRows({ servers }: Measurement, { native, lazy, gateway }: Totals): Row[] {
  const costly = servers.filter((server) => server.lazy.tools > 0 || server.startsAtLoad)
  const asleep = servers.length - costly.length
  const nothing = { tools: 0, bytes: 0, tokens: 0, startMs: 0, memoryBytes: 0 }
  return [
    [['NATIVE', 'TOOLS', 'BYTES', 'TOKENS', 'START', 'MEMORY']],
    ...servers.toSorted((a, b) => b.native.tokens - a.native.tokens).map((s) => costRow(s.name, s.native)),
    ...(servers.length > 1 ? [costRow('Total', native)] : []),
    [[]],
    [['THROUGH LAZY-MCP']],
    costRow('lazy-mcp', gateway),
    ...costly.map((server) => costRow(server.name, server.lazy)),
    ...(asleep > 0 ? [costRow(`${plural(asleep, 'server')} asleep`, nothing)] : []),
    costRow('Total', lazy),
  ]
}

function costRow(name: string, { tools, bytes, tokens, startMs, memoryBytes }: Cost): Row {
  const memory = memoryBytes === null ? '-' : `${count(memoryBytes / 2 ** 20)} MiB`
  return [[name, count(tools), count(bytes), count(tokens), formatDuration(startMs), memory], tokens]
}

function taskInWords({ task }: Measurement, { search }: Totals): string {
  const opening = `A task of ${plural(task.requests, 'request')} that looks for ${plural(task.searches, 'tool')}.`
  if (search.count === 0) return `${opening} It needs no search.`
  return (
    `${opening} A search takes one more request, with ${count(task.context)} tokens of conversation, and its ` +
    `answer (${count(search.bytes)} bytes on average) stays in all later requests.`
  )
}

function taskRows({ taskTokens }: Totals): Row[] {
  const row = (name: string, tokens: number): Row => [[name, count(tokens)], tokens]
  return [
    [['WHOLE TASK', 'TOKENS']],
    row('Native', taskTokens.native),
    row('Through lazy-mcp', taskTokens.lazy),
    row('  definitions', taskTokens.definitions),
    row('  search answers', taskTokens.answers),
    row('  extra requests', taskTokens.extraRequests),
  ]
}

function verdicts({ servers }: Measurement, { native, lazy, taskTokens, cheaperDirect }: Totals): string[] {
  const change = (before: number, after: number): string =>
    after < before
      ? `${Math.floor((1 - after / before) * 1000) / 10}% fewer tokens`
      : `${count(after - before)} more tokens`
  const summary = `Through lazy-mcp: ${change(native.tokens, lazy.tokens)} of definitions in each request, and ${change(taskTokens.native, taskTokens.lazy)} over the task.`
  if (cheaperDirect) {
    const subject = servers.length === 1 ? 'this server is' : 'these servers are'
    return [summary, `In tokens, ${subject} cheaper left direct for such a task.`]
  }
  const small = servers.filter((server) => server.cheaperDirect)
  const lines = small.map(
    ({ name, taskTokens: own }) =>
      `${name} is cheaper left direct: ${count(own.native)} tokens a task against ${count(own.lazy)}.`,
  )
  const advice = 'With directTools: true, a server needs no search and still sleeps.'
  return [summary, ...lines, ...(small.length > 0 ? [advice] : [])]
}

function count(value: number): string {
  return Math.round(value).toLocaleString('en')
}

/** Breaks long lines at spaces. */
function wrap(text: string): string {
  return text.trim().replace(new RegExp(`(?=.{${WIDTH + 1}})(.{1,${WIDTH}}) `, 'g'), '$1\n')
}
