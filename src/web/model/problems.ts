import { checkServer } from '../../config/check.ts'
import { isReference } from '../../config/references.ts'
import { isExpression } from '../../config/syntax.ts'
import type { Path, Problem } from '../../config/types.ts'
import { getIn } from '../../config-edit/text/values.ts'
import { splitText } from '../../dashboard/form/references.ts'
import type { JsonObject } from '../../support/json.ts'
import { type Entry, EXPRESSION_KEY, nameOf, toServer } from './entry.ts'

const checked = new WeakMap<Entry, Problem[]>()

/** The problems of each entry, in the schema's own words. */
export function findProblems(entries: Entry[]): Problem[][] {
  const taken = new Set<string>()
  return entries.map((entry) => {
    const own = checked.get(entry) ?? checkEntry(entry)
    checked.set(entry, own)
    const name = nameOf(entry)
    const isTaken = name !== '' && taken.has(name)
    taken.add(name)
    return isTaken
      ? [{ path: ['serverName'], message: 'is taken by an earlier entry. Rename one' }, ...own]
      : own
  })
}

function checkEntry(entry: Entry): Problem[] {
  const server: JsonObject = { ...toServer(entry), transport: entry.transport }
  const first = checkServer(server).problems
  // The schema compares fields only when each is right, and the form shows every problem at once.
  const wrong = new Set(first.map(({ path }) => path[0]))
  const rest = Object.fromEntries(Object.entries(server).filter(([name]) => !wrong.has(name)))
  const second = first.length > 0 ? checkServer({ ...rest, serverName: 'x' }).problems : []
  const problems = [...first, ...second.filter(({ path }) => !wrong.has(path[0]))]
  return [...problems.filter(({ path }) => !isComputed(server, path)), ...rowProblems(entry)]
}

/** Such a value is known only where the config is read. */
function isComputed(server: JsonObject, path: Path): boolean {
  const value = getIn(server, path)
  const isRead =
    (path.length === 1 || path[0] === 'oauth') &&
    typeof value === 'string' &&
    splitText(value).some(isReference)
  if (isRead && (path[0] === 'url' ? /^(?:\$\{|https?:\/\/)/i.test(value) : path[0] !== 'args')) return true
  return path.some((_, at) => isExpression(getIn(server, path.slice(0, at + 1))))
}

function rowProblems(entry: Entry): Problem[] {
  const field = entry.transport === 'stdio' ? 'env' : 'headers'
  const seen = new Set<string>()
  return entry[field].flatMap(([typed]) => {
    const name = typed.trim()
    const key = field === 'headers' ? name.toLowerCase() : name
    const isRepeated = key !== '' && seen.has(key)
    seen.add(key)
    if (name === EXPRESSION_KEY)
      return { path: [field, name], message: 'would be run as code by DSH. Rename it' }
    return isRepeated ? { path: [field, name], message: 'appears twice. Remove one' } : []
  })
}
