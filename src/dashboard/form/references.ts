import { isReference, type Part, type Reference } from '../../config/references.ts'
import { REFERENCE } from '../../config/variables.ts'
import { type JsonObject, mapStrings } from '../../support/json.ts'

// Between a paste and an output, text is held as in our config file: `${NAME}` reads a variable, `$${NAME}` is text.

export function splitText(text: string): Part[] {
  const parts: Part[] = []
  let literal = ''
  let done = 0
  for (const { 0: whole, 1: escaped, 2: kind = 'env', 3: name = '', 4: fallback, index } of text.matchAll(
    REFERENCE,
  )) {
    literal += text.slice(done, index)
    done = index + whole.length
    if (escaped || kind !== 'env') literal += escaped ? whole.slice(1) : whole
    else {
      parts.push(literal, { name, fallback })
      literal = ''
    }
  }
  return [...parts, literal + text.slice(done)].filter((part) => part !== '')
}

/** Copies an entry with each text replaced. A `!!js` value, and the shell commands of `envFrom`, are no text of ours. */
export function mapTexts(fields: JsonObject, replace: (text: string) => unknown): JsonObject {
  const replaced = mapStrings(fields, (text, key) => (key === '__jsExpr' ? text : replace(text)))
  return 'envFrom' in fields ? { ...replaced, envFrom: fields.envFrom } : replaced
}

export function referencesIn(fields: JsonObject): Reference[] {
  const found: Reference[] = []
  mapTexts(fields, (text) => found.push(...splitText(text).filter(isReference)))
  return found
}
