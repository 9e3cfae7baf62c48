// Finds where the parts of valid JSON text stand, so that they can be moved without being decoded.

export interface Span {
  start: number
  end: number
}

const BACKSLASH = 92

/** The text of each field's value, in an object. */
export function fieldsOf(json: string): Map<string, string> {
  return new Map([...fieldSpans(json)].map(([name, { start, end }]) => [name, json.slice(start, end)]))
}

export function fieldSpans(json: string): Map<string, Span> {
  const parts = partSpans(json)
  const fields = new Map<string, Span>()
  for (let at = 0; at + 1 < parts.length; at += 2) {
    const { start, end } = parts[at] as Span
    try {
      fields.set(JSON.parse(json.slice(start, end)), parts[at + 1] as Span)
    } catch {
      // The text is an array, and has no fields.
      break
    }
  }
  return fields
}

/** The text of each item, in an array. */
export function itemsOf(json: string): string[] {
  return partSpans(json).map(({ start, end }) => json.slice(start, end))
}

/** The opposite of `fieldsOf`. */
export function joinFields(fields: Iterable<[name: string, json: string]>): string {
  return `{${[...fields].map(([name, json]) => `${JSON.stringify(name)}:${json}`).join(',')}}`
}

/** What stands between the commas and colons of the outermost object or array. */
function partSpans(json: string): Span[] {
  const parts: Span[] = []
  const token = /["{}[\],:]/g
  let depth = 0
  let start = 0
  const endPart = (end: number): void => {
    const text = json.slice(start, end)
    const trimmed = text.trim()
    const from = start + text.length - text.trimStart().length
    if (trimmed) parts.push({ start: from, end: from + trimmed.length })
    start = end + 1
  }
  while (token.test(json)) {
    const at = token.lastIndex - 1
    const char = json[at]
    if (char === '"') token.lastIndex = stringEnd(json, at)
    else if (char === '{' || char === '[') start = depth++ === 0 ? at + 1 : start
    else if (char === '}' || char === ']' ? --depth === 0 : depth === 1) endPart(at)
  }
  return parts
}

/** The offset just past the string that opens at `open`. */
export function stringEnd(json: string, open: number): number {
  for (let quote = json.indexOf('"', open + 1); quote >= 0; quote = json.indexOf('"', quote + 1)) {
    let before = quote - 1
    while (json.charCodeAt(before) === BACKSLASH) before--
    if ((quote - before) % 2 === 1) return quote + 1
  }
  return json.length
}
