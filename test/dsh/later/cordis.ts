import { pathToFileURL } from 'node:url'
import type { Dsh } from '../../support/dsh.ts'

// Edits that give the pinned DSH's modules, as Node loads them, what reloading meets in the versions after 0.2.1,
// which cannot be installed for a test. Each takes the old interface away.
// They follow a reading of the later source, and are not that source.

/** A package of DSH, a pattern that must occur in its main file, and what replaces it. */
type Edit = [module: string, pattern: RegExp, replacement: string]

/** Fibers show their services in no way that we know. */
export const HIDDEN_SERVICES: Edit[] = [
  ['cordis', /fiber\.store\b/, 'fiber.held'],
  ['cordis', /this\.store = /, 'this.held = '],
]

export const HIDDEN_QUEUE: Edit[] = ['cordis-plugin-include', 'dsh-app-boot'].map((module) => [
  module,
  /\benqueue\(/,
  'inOrder(',
])

const SPLIT_SERVICES = `
  get known() { return Object.values(this.held ?? {}).map(({ name, fiber }) => ({ name, ctx: fiber.ctx })) }
  get provisions() { return new Set(this.known.filter(({ name }) => !(name in this.inject))) }
  get committed() {
    return Object.fromEntries(this.known.filter(({ name }) => name in this.inject).map((one) => [one.name, one]))
  }`

export const LATER: Edit[] = [
  ...HIDDEN_SERVICES,
  ['cordis', /\tstore;/, SPLIT_SERVICES],
  ['cordis', /this\.config\b/, 'this.effectiveConfig'],
  ['cordis', /this\._config\b/, 'this.config'],
  // A fiber that has failed is not tried again.
  ['cordis', /\t_setEpoch\(epoch\) \{/, '$& if (this._error) return;'],
]

/** Makes the next runs of this DSH load its modules with these edits. */
export function reshape(dsh: Dsh, edits: Edit[]) {
  const listed = edits.map(([module, pattern, replacement]) => [module, pattern.source, replacement])
  const hook = `import { registerHooks } from 'node:module'
    delete process.env.NODE_OPTIONS
    registerHooks({ load(url, context, next) {
      const loaded = next(url, context)
      for (const [module, pattern, replacement] of ${JSON.stringify(listed)}) {
        if (!url.endsWith('/@deepseek-ai/' + module + '/lib/index.js')) continue
        const source = String(loaded.source)
        loaded.source = source.replace(new RegExp(pattern, 'g'), replacement)
        if (loaded.source === source) throw new Error(module + ' has no ' + pattern)
      }
      return loaded
    } })`
  dsh.env.NODE_OPTIONS = `--import=${pathToFileURL(dsh.w.write('reshape.mjs', hook)).href}`
}
