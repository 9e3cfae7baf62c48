import type { Entry } from './corpus.ts'
import { isMisspelling } from './text/spelling.ts'

/** How closely a query spells a tool's name. A higher grade always ranks first. */
const GRADE = { misspelt: 1, mentioned: 2, loose: 3, exact: 4, qualified: 5 }
const IDENTIFIER = /[A-Za-z0-9]+(?:[_:/.-]+[A-Za-z0-9]+)*/g

/** Finds the tools that a query names, in any spelling. */
export class Names {
  readonly #entries: readonly Entry[]
  readonly #byKey = new Map<string, number[]>()

  constructor(entries: readonly Entry[]) {
    this.#entries = entries
    entries.forEach(({ server, tool }, id) => {
      const name = keyOf(tool.name)
      for (const key of new Set([name, keyOf(`${server}__${tool.name}`)])) {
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
      // Within a sentence, only an unmistakable identifier counts: "search" does not name a tool `search`.
      if (!word.includes('_')) continue
      for (const id of this.#lookUp(word)) {
        if (this.#grade(word, id) >= GRADE.exact) grades.set(id, GRADE.mentioned)
      }
    }
    const bare = query.replace(/^[`'"]|[`'"]$|\(\)$/g, '')
    for (const id of this.#lookUp(bare))
      grades.set(id, Math.max(this.#grade(bare, id), this.#grade(query, id)))
    if (grades.size === 0 && /^\S{8,100}$/.test(bare) && /[_-]|[a-z][A-Z]/.test(bare)) {
      const typed = keyOf(undecorated(bare))
      for (const [key, ids] of this.#byKey) {
        if (isMisspelling(typed, key, 1)) for (const id of ids) grades.set(id, GRADE.misspelt)
      }
    }
    return grades
  }

  #lookUp(name: string): number[] {
    const keys = new Set([keyOf(name), keyOf(undecorated(name))])
    return [...keys].flatMap((key) => this.#byKey.get(key) ?? [])
  }

  #grade(name: string, id: number): number {
    const { server, tool } = this.#entries[id] as Entry
    const prefixes = [`${server}__`, `${server}:`, `${server}/`, `mcp__${server}__`]
    if (prefixes.some((prefix) => name === prefix + tool.name)) return GRADE.qualified
    return name === tool.name ? GRADE.exact : GRADE.loose
  }
}

/** Hosts add a prefix, and a hash to a name whose characters they had to replace. */
function undecorated(name: string): string {
  return name.replace(/^mcp__?/i, '').replace(/_[0-9a-f]{12}$/, '')
}

/** A name without case or punctuation. */
function keyOf(name: string): string {
  return name.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, '') || name
}
