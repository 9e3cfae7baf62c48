import type { Entry } from './indexer.ts'
import { splitLiterals } from './literals.ts'
import { isMisspelling } from './text/spelling.ts'

/** How closely a query spells a tool's name. A higher grade always ranks first. */
const GRADE = { misspelt: 1, mentioned: 2, loose: 3, exact: 4, qualified: 5 }
const IDENTIFIER = /[A-Za-z0-9]+(?:[_:/.-]+[A-Za-z0-9]+)*/g

/** Finds the tools that a query names, in any spelling. */
export class Names {
  readonly #entries: readonly Entry[]
  readonly #byKey = new Map<string, number[]>()
  readonly #serverKeys = new Map<string, string>()

  constructor(entries: readonly Entry[]) {
    this.#entries = entries
    entries.forEach(({ server, nameKey }, id) => {
      const ids = this.#byKey.get(nameKey)
      if (ids) ids.push(id)
      else this.#byKey.set(nameKey, [id])
      if (!this.#serverKeys.has(server)) this.#serverKeys.set(server, keyOf(server))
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
    for (const id of [...new Set([bare, query])].flatMap((name) => this.#lookUp(name)))
      grades.set(id, Math.max(this.#grade(bare, id), this.#grade(query, id)))
    if (grades.size === 0 && /^\S{8,100}$/.test(bare) && /[_-]|[a-z][A-Z]/.test(bare)) {
      for (const id of this.#misspelt(keyOf(undecorated(bare)))) grades.set(id, GRADE.misspelt)
    }
    return grades
  }

  /** The servers whose whole name stands in the query, in any spelling. One in a path, an address or quotes does not count. */
  serversIn(query: string): string[] {
    const words = splitLiterals(query)
      .request.split(/[^\w-]+/)
      .map(keyOf)
    const keys = new Set(words.flatMap((word, at) => (word ? [word, word + (words[at + 1] ?? '')] : [])))
    return [...this.#serverKeys].flatMap(([server, key]) => (keys.has(key) ? server : []))
  }

  #lookUp(name: string): number[] {
    const found: number[] = []
    for (const key of new Set([keyOf(name), keyOf(undecorated(name))])) {
      for (const id of this.#byKey.get(key) ?? []) found.push(id)
      for (const [server, serverKey] of this.#serverKeys) {
        if (!key.startsWith(serverKey)) continue
        for (const id of this.#byKey.get(key.slice(serverKey.length)) ?? [])
          if (this.#entries[id]?.server === server) found.push(id)
      }
    }
    // A name of nothing but punctuation has an empty key, which says nothing.
    return found.filter((id) => this.#entries[id]?.nameKey !== '' || this.#grade(name, id) >= GRADE.exact)
  }

  #misspelt(typed: string): number[] {
    // One slip leaves a name's first letter or its last as it was.
    const isNear = (start: string, end: string): boolean =>
      Math.abs(start.length + end.length - typed.length) <= 1 &&
      ((start || end)[0] === typed[0] || end.at(-1) === typed.at(-1)) &&
      isMisspelling(typed, start + end, 1)
    const found: number[] = []
    this.#entries.forEach(({ server, nameKey }, id) => {
      if (isNear('', nameKey) || isNear(this.#serverKeys.get(server) ?? '', nameKey)) found.push(id)
    })
    return found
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
export function keyOf(name: string): string {
  // Unicode classes are slow, and few names need them.
  const punctuation = /^[ -~]*$/.test(name) ? /[^a-z0-9]+/g : /[^\p{L}\p{N}]+/gu
  return name.toLowerCase().replace(punctuation, '')
}
