import type { Entry } from './corpus.ts'
import { isMisspelling } from './text/spelling.ts'

/** How closely a query spells a tool's name. A higher grade always ranks first. */
const GRADE = { misspelt: 1, mentioned: 2, loose: 3, exact: 4 }
const MAX_NAME_LENGTH = 200
const IDENTIFIER = /[A-Za-z0-9]+(?:[_:/.-]+[A-Za-z0-9]+)*/g

/** Finds the tools that a query names, in any spelling. */
export class Names {
  readonly #entries: readonly Entry[]
  readonly #byKey = new Map<string, number[]>()

  constructor(entries: readonly Entry[]) {
    this.#entries = entries
    entries.forEach(({ server, tool }, id) => {
      const name = keyOf(tool.name)
      for (const key of new Set([name, keyOf(server) + name])) {
        const ids = this.#byKey.get(key)
        if (ids) ids.push(id)
        else this.#byKey.set(key, [id])
      }
    })
  }

  /** Grades by position in the entries. */
  find(query: string): Map<number, number> {
    const grades = new Map<number, number>()
    for (const word of query.match(IDENTIFIER) ?? []) {
      if (!/_|[a-z][A-Z]/.test(word)) continue
      // Within a sentence, only the very identifier counts: "YouTube" does not ask for a tool `youtube`.
      for (const id of this.#lookUp(word)) {
        if (word.includes('_') && this.#isExact(word, id)) grades.set(id, GRADE.mentioned)
      }
    }
    if (query.length > MAX_NAME_LENGTH) return grades
    const bare = query.replace(/^[`'"]|[`'"]$|\(\)$/g, '')
    for (const id of this.#lookUp(bare)) grades.set(id, this.#isExact(bare, id) ? GRADE.exact : GRADE.loose)
    if (grades.size === 0 && /^\S{8,}$/.test(bare) && /[_-]|[a-z][A-Z]/.test(bare)) {
      const typed = keyOf(withoutPrefix(bare))
      for (const [key, ids] of this.#byKey) {
        if (isMisspelling(typed, key, 1)) for (const id of ids) grades.set(id, GRADE.misspelt)
      }
    }
    return grades
  }

  #lookUp(name: string): number[] {
    const keys = [keyOf(name), keyOf(withoutPrefix(name))]
    return keys.flatMap((key) => this.#byKey.get(key) ?? [])
  }

  #isExact(name: string, id: number): boolean {
    const { server, tool } = this.#entries[id] as Entry
    const prefixes = ['', `${server}__`, `${server}:`, `${server}/`, `mcp__${server}__`]
    return prefixes.some((prefix) => name === prefix + tool.name)
  }
}

function withoutPrefix(name: string): string {
  return name.replace(/^mcp__?/i, '')
}

/** A name without case or separators. One that has nothing else is its own key. */
function keyOf(name: string): string {
  return (
    name
      .slice(0, MAX_NAME_LENGTH)
      .toLowerCase()
      .replace(/[\s_:/.-]+/g, '') || name
  )
}
