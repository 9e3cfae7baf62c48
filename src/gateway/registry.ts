import type { Config, InactiveServer } from '../config/types.ts'
import { nearest } from '../support/suggest.ts'
import { quote } from '../support/text.ts'
import type { Backend } from './backend.ts'

/** The configured servers, by name. */
export class ServerRegistry {
  readonly #byName: Map<string, Backend>

  constructor(
    readonly backends: readonly Backend[],
    readonly inactive: readonly InactiveServer[],
  ) {
    this.#byName = new Map(backends.map((backend) => [backend.name, backend]))
  }

  /** Brings every catalog up to date with the disk. */
  refresh(): this {
    for (const backend of this.backends) backend.refresh()
    return this
  }

  find(name: string): Backend | undefined {
    return this.#byName.get(name)
  }

  /** Throws an error that says why there is no such server to use. */
  get(name: string): Backend {
    const backend = this.find(name)
    if (backend) return backend
    const inactive = this.inactive.find((server) => server.name === name)
    if (inactive) throw new Error(whyInactive(inactive))
    throw new Error(this.whyUnknown(name))
  }

  /** Whether it is configured, if only as off. */
  knows(name: string): boolean {
    return this.#byName.has(name) || this.inactive.some((server) => server.name === name)
  }

  whyUnknown(name: string): string {
    const names = [...this.#byName.keys()]
    const [meant] = nearest(name, names)
    const advice = meant ? `Did you mean "${meant}"?` : `The servers are: ${names.join(', ') || '(none)'}.`
    return `There is no server ${quote(name)}. ${advice}`
  }
}

export function whyInactive({ name, problem }: InactiveServer): string {
  return `Server "${name}" is ${problem ? `off until its config is corrected: ${problem}` : 'disabled in the config.'}`
}

/** A line for each server that is off for a mistake, and not by choice. */
export function whyInvalid(inactive: readonly InactiveServer[]): string[] {
  return inactive.filter(({ problem }) => problem).map(whyInactive)
}

/** What the log should say about a config. */
export function configProblems({ warnings, inactive }: Config): string[] {
  return [...warnings, ...whyInvalid(inactive)]
}
