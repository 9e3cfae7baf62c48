import { qualifiedName } from '../catalog/names.ts'
import { matchesTool } from '../catalog/patterns.ts'
import type { Tool } from '../protocol/mcp.ts'
import type { Backend } from './backend.ts'

/** A server's tool that the host offers natively, beside `mcp`. */
export interface DirectTool {
  name: string
  server: string
  tool: Tool
}

/** Decides which tools `directTools` promotes. */
export class DirectTools {
  /** Called when `list` would give another answer. */
  onChange?: () => void
  readonly #matchedBySearch = new Set<string>()
  #current?: DirectTool[]
  #firstPass?: Set<string>

  constructor(
    private backends: readonly Backend[],
    private frozen: boolean,
  ) {}

  list(): readonly DirectTool[] {
    for (const backend of this.backends) if (backend.config.directTools) backend.refresh()
    this.#current ??= this.#choose()
    return this.#current
  }

  /** Promotes the hits that a search showed. Returns the names of those that are new. */
  noteShown(hits: readonly DirectTool[]): string[] {
    const bySearch = this.backends.filter(({ config }) => config.directTools === 'search')
    if (bySearch.length === 0) return []
    const before = new Set(this.list().map(({ name }) => name))
    for (const { name } of hits) this.#matchedBySearch.add(name)
    this.refresh()
    return this.list()
      .map(({ name }) => name)
      .filter((name) => !before.has(name))
  }

  /** Starts over after a config edit. `announce` tells the host of a change even when no direct tool has one. */
  reset(backends: readonly Backend[], frozen: boolean, announce: boolean): void {
    this.list()
    this.backends = backends
    this.frozen = frozen
    this.#firstPass = undefined
    this.refresh(announce)
  }

  refresh(announce = false): void {
    const before = JSON.stringify(this.list())
    this.#current = this.#choose()
    if (announce || JSON.stringify(this.#current) !== before) this.onChange?.()
  }

  #choose(): DirectTool[] {
    const chosen = new Map<string, DirectTool>()
    for (const backend of this.backends) {
      const { name: server, directTools } = backend.config
      for (const tool of (directTools && backend.catalog?.tools) || []) {
        const name = qualifiedName(server, tool.name)
        const wanted = Array.isArray(directTools)
          ? matchesTool(directTools, server, tool.name)
          : directTools === true || this.#matchedBySearch.has(name)
        if (wanted && !chosen.has(name) && (this.#firstPass?.has(name) ?? true))
          chosen.set(name, { name, server, tool })
      }
    }
    if (this.frozen) this.#firstPass ??= new Set(chosen.keys())
    return [...chosen.values()]
  }
}
