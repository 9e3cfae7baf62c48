import { existsSync, readFileSync } from 'node:fs'
import { basename } from 'node:path'
import { fileURLToPath } from 'node:url'
import { runInNewContext } from 'node:vm'
import { messageOf } from '../../support/errors.ts'
import type { Secrets } from '../../support/secrets.ts'
import { oneLine } from '../../support/text.ts'

/** A stack frame, or the heading that Node puts above a syntax error. */
const PLACE = /(?:^|\(|^\s+at (?:async )?)((?:file:|\/|[A-Z]:\\).*?):(\d+)(?::\d+)?\)?$/gm
const NOT_FOUND = /^Cannot find \w+ '(.+)' imported from (.+)/

/** A plugin's failure in one line, with the place in its own files that caused it. */
export function describeFault(error: unknown, isOwn: (file: string) => boolean, secrets: Secrets): string {
  const causes = causesOf(error)
  // The loader's wrapper only repeats its cause.
  const told = causes.filter((cause) => !/^failed to \w+ loader entry /.test(messageOf(cause)))
  const words = told.map((cause) => String(cause).replace(/^Error: /, ''))
  const place = told.map((cause) => placeOf(cause, isOwn)).findLast(Boolean)
  return `${oneLine(secrets.maskCertain(words.join(': ') || messageOf(error)), 600)}${place ? ` (at ${place})` : ''}`
}

function causesOf(error: unknown): unknown[] {
  const causes = new Set([error])
  for (const cause of causes) if (cause instanceof Error && cause.cause !== undefined) causes.add(cause.cause)
  return [...causes]
}

function placeOf(error: unknown, isOwn: (file: string) => boolean): string | undefined {
  if (!(error instanceof Error)) return undefined
  const [, missing, importer] = NOT_FOUND.exec(error.message) ?? []
  if (missing && importer && existsSync(importer)) {
    const lines = readFileSync(importer, 'utf8').split('\n')
    const at = lines.findIndex((line) => /import|from/.test(line) && line.includes(basename(missing)))
    return at < 0 ? importer : `${importer}:${at + 1}`
  }
  if (error instanceof SyntaxError) revealPlace(error)
  for (const [, where = '', line] of (error.stack ?? '').matchAll(PLACE)) {
    const file = where.startsWith('file:') ? fileURLToPath(where) : where
    if (isOwn(file)) return `${file}:${line}`
  }
  return undefined
}

/** Node hides the place of a syntax error in an ES module, and adds it to the stack when a script throws it. */
function revealPlace(error: SyntaxError): void {
  try {
    runInNewContext('throw error', { error }, { displayErrors: true })
  } catch {
    // It is the same error, now with its place.
  }
}
