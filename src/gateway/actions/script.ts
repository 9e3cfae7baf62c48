import { textBlock } from '../../protocol/mcp.ts'
import { oneLine } from '../../support/text.ts'
import { type Answer, type Caller, notice } from '../answer.ts'
import type { Context } from '../context.ts'
import { noSuchOutput, type OutputGuard } from '../output-guard.ts'
import type { ScriptRequest } from '../request.ts'
import { ScriptCalls } from '../script/calls.ts'
import { LIMITS, MIB } from '../script/limits.ts'
import type { Ending } from '../script/messages.ts'
import { listCalls, nameResults } from '../script/report.ts'
import { runInSandbox } from '../script/sandbox.ts'
import { sketchOf } from '../shape.ts'

/** What a script gives when it has read a result in the wrong way: no value, or nothing but empty ones. */
const USELESS =
  /^(?:[\s[\]{},]|"[^"]{0,100}":|""|null|undefined|NaN|false|0)*$|\bundefined\b|\bNaN\b|\[object Object\]/
const MAX_JUDGED_LENGTH = 2000
const MAX_NOTICES = 5

export async function script(
  context: Context,
  request: ScriptRequest,
  caller: Caller,
  guard: OutputGuard,
): Promise<Answer> {
  const { source, afterReset } = request
  if (source.length > LIMITS.sourceMib * MIB)
    throw new Error(`The script is over the limit of ${LIMITS.sourceMib} MiB, so nothing ran.`)
  const calls = new ScriptCalls(context, caller, guard, afterReset)
  const logs: string[] = []
  const read = new Set<string>()
  const cancel = (): void => calls.stop('it was cancelled')
  caller.signal?.throwIfAborted()
  caller.signal?.addEventListener('abort', cancel)
  const { value, error } = await runInSandbox(source, {
    signal: calls.signal,
    call: (name, args, line) => calls.make(name, args, line),
    log: (text) => logs.push(text),
    saved(id) {
      const result = guard.find(id)
      if (result) read.add(id)
      return result ? { result } : { error: noSuchOutput(id) }
    },
  })
  caller.signal?.removeEventListener('abort', cancel)
  calls.stop('it has ended')
  await calls.settled()

  const output = [...logs, ...(value === undefined ? [] : [value])].join('\n')
  const isUseless = error !== undefined || USELESS.test((value ?? output).slice(0, MAX_JUDGED_LENGTH))
  const { records, refusals } = calls
  const sketches = [...read]
    .slice(0, MAX_NOTICES)
    .map((id) => `saved("${id}") is ${sketchOf(guard.find(id) ?? { text: '' })}`)
  const lasting = context.host.keepsNoResults ? undefined : guard
  const about =
    isUseless && (lasting || error)
      ? [
          (records.length > 0 || error) && listCalls(records, lasting),
          ...sketches,
          !error && refusals[0] && `A call was refused: ${oneLine(refusals[0], 400)}`,
        ]
      : [nameResults(records, refusals, lasting)]
  const notes = [error && explain(error, source), ...about, ...fewOf([...calls.notices])]
  const words =
    output || error ? output : value === undefined ? 'The script returned and logged nothing.' : '""'
  const content = [
    ...(words ? [textBlock(words)] : []),
    ...notes.flatMap((note) => (note ? notice(note) : [])),
  ]
  return { result: error ? { content, isError: true } : { content } }
}

function explain({ message, line }: NonNullable<Ending['error']>, source: string): string {
  const lines = source.split('\n')
  const at = line && Math.min(line, lines.length)
  const place = at ? ` at line ${at} (${oneLine(lines[at - 1] ?? '', 120)})` : ''
  const cause = message.length > 2000 ? `${message.slice(0, 2000)}…` : message
  return `The script failed${place}: ${cause}`
}

/** A server has at most one notice of a reset, and none of those is left out. */
function fewOf(notices: string[]): string[] {
  const shown = notices.filter((text, at) => at < MAX_NOTICES || text.startsWith('[Server '))
  const left = notices.length - shown.length
  return left > 0 ? [...shown, `[And ${left} more notices of this kind.]`] : shown
}
