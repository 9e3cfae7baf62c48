// Puts our wrapper before an entry's command, and recognises one that has it.
import { asList } from '../config-edit/text/values.ts'
import type { JsonObject } from '../support/json.ts'

// A command is `command` with `args`, or in opencode one list. All else in the entry stays for the client.

const WRAPPER = /(?:^|[/\\])(?:lazy-mcp(?:-gateway)?|mcp-lazy)(?:\.(?:c?js|cmd|exe)|@[^/\\]*)?$/i

export function wordsOf({ command, args }: JsonObject): unknown[] {
  return Array.isArray(command) ? command : [command, ...asList(args)]
}

export function wrapEntry(entry: JsonObject, launcher: string[]): JsonObject {
  return withWords(entry, [...launcher, '--', ...wordsOf(entry)])
}

/** The entry with another Node and script in place of its first two words. */
export function withLauncher(entry: JsonObject, launcher: string[]): JsonObject {
  return withWords(entry, [...launcher, ...wordsOf(entry).slice(2)])
}

/** Keeps whatever the user has done to the inner command since. */
export function unwrapEntry(entry: JsonObject, hadArgs: boolean | null): JsonObject {
  const words = wordsOf(entry)
  if (lazyRole(entry) !== 'wrapper') return entry
  const inner = words.slice(words.indexOf('--', words.findIndex(isLazyProgram)) + 1)
  const unwrapped = withWords(entry, inner)
  if (inner.length === 1 && hadArgs === false) delete unwrapped.args
  if (inner.length === 1 && hadArgs === null) unwrapped.args = null
  return unwrapped
}

/** Whether the entry already runs us, or a wrapper like us. A folder with our name, as an argument, does not count. */
export function lazyRole(entry: JsonObject): 'wrapper' | 'gateway' | undefined {
  const words = wordsOf(entry)
  const at = words.findIndex(isLazyProgram)
  if (at < 0) return undefined
  if (words.includes('--', at)) return 'wrapper'
  return at === 0 || words.includes('serve', at) ? 'gateway' : undefined
}

/** The file that a `serve` entry names with `--config`. */
export function configOf(entry: JsonObject): string | undefined {
  return wordsOf(entry)
    .map(String)
    .map((word, at, words) => (words[at - 1] === '--config' ? word : /^--config=(.*)/.exec(word)?.[1]))
    .find(Boolean)
}

export function isLazyProgram(word: unknown): boolean {
  return WRAPPER.test(String(word))
}

function withWords(entry: JsonObject, words: unknown[]): JsonObject {
  if (Array.isArray(entry.command)) return { ...entry, command: words }
  const [command, ...args] = words
  const fields = Object.entries(entry).flatMap((field) => {
    if (field[0] === 'args') return [['args', args]]
    if (field[0] !== 'command') return [field]
    return 'args' in entry ? [['command', command]] : Object.entries({ command, args })
  })
  return Object.fromEntries(fields)
}
