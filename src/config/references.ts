import { escapeReferences } from './variables.ts'

export interface Reference {
  name: string
  fallback?: string
}

/** Plain text, or a variable to read. */
export type Part = string | Reference

/** Writes text as our config file holds it. */
export function joinParts(parts: Part[]): string {
  return parts
    .map((part) =>
      typeof part === 'string'
        ? escapeReferences(part)
        : `\${${part.name}${part.fallback === undefined ? '' : `:-${part.fallback}`}}`,
    )
    .join('')
}

export function isReference(part: Part | undefined): part is Reference {
  return typeof part === 'object'
}

/** Reads text in a client's syntax. What only that client can fill in, or may take as escaped, stays text and joins `foreign`. */
export function readClientText(text: string, pattern: RegExp | undefined, foreign: string[]): Part[] {
  const parts: Part[] = []
  let done = 0
  for (const { 0: whole, index, groups: { name, fallback } = {} } of pattern ? text.matchAll(pattern) : []) {
    if (!name || text[index - 1] === '$') foreign.push(whole)
    else {
      parts.push(text.slice(done, index), { name, fallback })
      done = index + whole.length
    }
  }
  return [...parts, text.slice(done)]
}
