// What a script's answer says of its calls, so that the next script need repeat none.
import { oneLine, plural } from '../../support/text.ts'
import type { OutputGuard } from '../output-guard.ts'
import { sketchOf } from '../shape.ts'
import type { CallRecord } from './calls.ts'

const MAX_LISTED = 8
const MAX_NAMED = 3

/** For a script that failed, or gave nothing useful. There is no `guard` where saved results do not last. */
export function listCalls(records: readonly CallRecord[], guard: OutputGuard | undefined): string {
  if (records.length === 0) return 'No call ran.'
  if (!guard)
    return [
      `${plural(records.length, 'call')} ran:`,
      ...records.map((record) => headOf(record) + (record.id ? '' : ' (failed)')),
    ].join('\n')
  const sketched = new Set<string>()
  const shown =
    records.length > MAX_LISTED ? [records[0] as CallRecord, ...records.slice(1 - MAX_LISTED)] : records
  const lines = shown.map(({ name, args, id, error }) => {
    const head = headOf({ name, args })
    if (id === undefined) return `${head} failed: ${oneLine(error ?? '', 200)}`
    const kept = sketched.has(name) ? undefined : guard.find(id)
    sketched.add(name)
    return `${head} gave saved("${id}")${kept ? `: ${sketchOf(kept)}` : ''}`
  })
  const all =
    shown.length < records.length ? ` These are the first and the last; ${manifest(records, guard)}.` : ''
  return [
    `${plural(records.length, 'call')} ran. Use saved(id) in the next script, and repeat none that worked.${all}`,
    ...lines,
  ].join('\n')
}

/** For a script that worked. */
export function nameResults(
  records: readonly CallRecord[],
  refusals: readonly string[],
  guard: OutputGuard | undefined,
): string {
  const errors = [
    ...refusals,
    ...records.flatMap(({ name, error }) => (error === undefined ? [] : `${name}: ${error}`)),
  ]
  const ids = records.flatMap(({ id }) => (id === undefined ? [] : `saved("${id}")`))
  const results =
    guard &&
    (records.length > MAX_NAMED
      ? `${records.length} calls ran; ${manifest(records, guard)}.`
      : `A later script can reuse what the calls gave: ${ids.join(', ')}.`)
  const failures = `${plural(errors.length, 'call')} failed, first ${oneLine(errors[0] ?? '', 400)}`
  return [ids.length > 0 && results, errors.length > 0 && failures].filter(Boolean).join(' ')
}

function headOf({ name, args }: CallRecord): string {
  return `- ${oneLine(name, 100)} ${oneLine(args, 100)}`
}

function manifest(records: readonly CallRecord[], guard: OutputGuard): string {
  const text = JSON.stringify(records.map((record) => ({ ...record, error: record.error?.slice(0, 1000) })))
  return `saved("${guard.keep({ content: [{ type: 'text', text }] }).id}").json lists all as {name, args, id, error}`
}
