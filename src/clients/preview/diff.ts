import { isExpression } from '../../config/syntax.ts'
import type { TextDocument } from '../../config-edit/text/document.ts'
import { asList, asMap, identityOf, isSame } from '../../config-edit/text/values.ts'
import { isObject, type JsonObject } from '../../support/json.ts'
import { oneLine } from '../../support/text.ts'
import { type Level, levelUnder, maskField, maskKey } from './masking.ts'

const MAX_LINE_LENGTH = 400

/** The fields that change in one map. */
interface Hunk {
  path: string
  removed: [key: string, shown: unknown][]
  added: [key: string, shown: unknown][]
}

/**
 * The fields that differ, for a person to read. It is printed from masked values, and never from the file's
 * text, so no comment, neighbouring line or odd spelling can bring a secret along.
 */
export function maskedDiff(before: TextDocument, next: unknown): string {
  const line = (sign: string, [key, value]: [string, unknown]): string =>
    `${sign}  ${oneLine(before.spell(key, value), MAX_LINE_LENGTH)}`
  const lines = [...hunksOf(before.value, next, '', 'fields')].flatMap(({ path, removed, added }) => [
    `@@ ${oneLine(path, MAX_LINE_LENGTH) || 'top level'} @@`,
    ...removed.map((field) => line('-', field)),
    ...added.map((field) => line('+', field)),
  ])
  return [`--- ${before.file}`, `+++ ${before.file}`, ...lines].join('\n')
}

function* hunksOf(old: unknown, next: unknown, path: string, level: Level): Generator<Hunk> {
  if (Array.isArray(old ?? next)) {
    for (const [at, from, to] of changedItems(asList(old), asList(next))) {
      const name = (level === 'fields' && identityOf(to ?? from)) || at
      yield* hunksOf(from, to, `${path}[${name}]`, level)
    }
    return
  }
  const [from, to] = [asMap(old), asMap(next)]
  const keys = Object.keys({ ...from, ...to }).filter((key) => !isSame(from[key], to[key]))
  const nested = new Set(keys.filter((key) => isNested(from[key], to[key])))
  const side = (map: JsonObject): Hunk['added'] =>
    keys
      .filter((key) => !nested.has(key) && map[key] !== undefined)
      .map((key) => [maskKey(key, level), maskField(map, key, level)])
  if (keys.length > nested.size) yield { path, removed: side(from), added: side(to) }
  for (const key of nested) {
    const inner = levelUnder(level, key, to[key] ?? from[key])
    yield* hunksOf(from[key], to[key], `${path && `${path}.`}${maskKey(key, level)}`, inner)
  }
}

/** Whether a field gets hunks of its own. A flat map that comes or goes whole fits on a line. */
function isNested(old: unknown, next: unknown): boolean {
  const sides = [old, next].filter((side) => side != null)
  if (sides.every(Array.isArray)) return sides.flat().length > 0 && sides.flat().every(isMap)
  if (!sides.every(isMap)) return false
  return sides.length === 2 || Object.values(asMap(sides[0])).some((item) => typeof item === 'object')
}

function isMap(value: unknown): boolean {
  return isObject(value) && !isExpression(value)
}

/** Pairs the items that were edited by their ids or names, and gives each one's place. */
function changedItems(old: unknown[], next: unknown[]): [at: number, from: unknown, to: unknown][] {
  const unmatched = (items: unknown[], others: unknown[]): [number, unknown][] => {
    const texts = new Set(others.map((item) => JSON.stringify(item)))
    return [...items.entries()].filter(([, item]) => !texts.has(JSON.stringify(item)))
  }
  const gone = unmatched(old, next)
  const edits = unmatched(next, old).map(([at, to]): [number, unknown, unknown] => {
    const twin = gone.findIndex(([, from]) => identityOf(from) === identityOf(to))
    return [at, twin < 0 ? undefined : gone.splice(twin, 1)[0]?.[1], to]
  })
  return [...gone.map(([at, from]): [number, unknown, unknown] => [at, from, undefined]), ...edits]
}
