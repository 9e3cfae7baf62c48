import { RE2JS } from 're2js'
import type { Hit, SearchableServer } from './types.ts'

const MAX_PATTERN_LENGTH = 256
/** Matching is linear in text times program size, and `x{1000}` makes a short pattern a large program. */
const MAX_PROGRAM_SIZE = 2000
const MAX_TEXT_LENGTH = 4000
/** Linear is not always fast: `[a-z].{200}q$` needs seconds for 10,000 tools, and would block the host. */
const TIME_LIMIT_MS = 1000

/** Tools whose name or description matches, ignoring case. Name matches come first, in catalog order. */
export function searchByRegex(servers: readonly SearchableServer[], pattern: string): Hit[] {
  const expression = compile(pattern)
  const matches = (text: unknown): boolean =>
    typeof text === 'string' && expression.test(text.slice(0, MAX_TEXT_LENGTH))
  const deadline = performance.now() + TIME_LIMIT_MS
  const byName: Hit[] = []
  const byDescription: Hit[] = []
  for (const { name: server, tools } of servers) {
    for (const tool of tools) {
      if (performance.now() > deadline) {
        throw new Error(
          'The regex is too slow for this many tools. Simplify it, or search by words without regex.',
        )
      }
      if (matches(`${server}__${tool.name}`) || matches(tool.name)) byName.push({ server, tool })
      else if (matches(tool.description)) byDescription.push({ server, tool })
    }
  }
  return [...byName, ...byDescription]
}

/** `isByLine` lets `^` and `$` match at each line. */
export function compile(pattern: string, isByLine = false): RE2JS {
  if (pattern.length > MAX_PATTERN_LENGTH) {
    throw new Error(
      `The regex has ${pattern.length} characters and the limit is ${MAX_PATTERN_LENGTH}. Shorten it, or search by words without regex.`,
    )
  }
  let expression: RE2JS
  try {
    expression = RE2JS.compile(pattern, RE2JS.CASE_INSENSITIVE | (isByLine ? RE2JS.MULTILINE : 0))
  } catch (cause) {
    const reason = cause instanceof Error ? cause.message.replace(/^error parsing regexp: /, '') : cause
    throw new Error(
      `The regex is not valid (${reason}). Use RE2 syntax, which has no lookaround or backreferences, or search by words without regex.`,
      { cause },
    )
  }
  if (expression.programSize() > MAX_PROGRAM_SIZE) {
    throw new Error('The regex repeats too much. Use * or + in place of large {n} counts.')
  }
  return expression
}
