// The vocabulary's text files. Only the build and the tests read them.
import { readFileSync } from 'node:fs'
import { join } from 'node:path'

const FILES = [
  'actions',
  'things',
  'development',
  'infrastructure',
  'data',
  'web',
  'work',
  'money',
  'places',
  'media',
  'knowledge',
]

/**
 * One sense a line: `synonyms < wordings that imply them > related things`.
 * Commas separate English entries, and spaces separate Chinese ones. A wording may be on many lines.
 * `# name` starts a topic, which the lines below it are evidence for.
 */
export const VOCABULARY: readonly string[] = FILES.map((name) =>
  readFileSync(join(import.meta.dirname, `${name}.txt`), 'utf8'),
)
