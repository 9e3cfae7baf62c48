// Finds the row or server that a name given to `reload_plugin` means.
import { NATIVE_CLIENT } from '../../config/dsh-names.ts'
import type { Gateway } from '../../gateway/gateway.ts'
import { isObject } from '../../support/json.ts'
import { nearest } from '../../support/suggest.ts'
import { oneLine, quote } from '../../support/text.ts'
import type { Entry } from '../compat/cordis.ts'
import { configOf, moduleOf } from '../compat/rows.ts'

const MAX_LISTED = 20

/** What a name can mean: a row, or, without `entry`, a server inside our gateway. */
export interface Candidate {
  id: string
  module?: string
  serverName?: string
  entry?: Entry
  isOff: boolean
}

export function candidatesOf(entries: Entry[], gateway: Gateway | undefined): Candidate[] {
  const server = (name: string, isOff: boolean): Candidate => ({
    id: `mcp-lazy/${name}`,
    serverName: name,
    isOff,
  })
  // The rows that users add come last in a profile, and are the ones that a cut list should keep.
  return [
    ...(gateway?.registry.backends.map(({ name }) => server(name, false)) ?? []),
    ...(gateway?.registry.inactive.map(({ name }) => server(name, true)) ?? []),
    ...entries.toReversed().map((entry) => ({
      id: entry.id,
      module: moduleOf(entry),
      serverName: serverNameOf(entry),
      entry,
      isOff: entry.disabled,
    })),
  ]
}

export function serverNameOf(entry: Entry): string | undefined {
  const config = configOf(entry)
  return isObject(config) && typeof config.serverName === 'string' ? config.serverName : undefined
}

export function isNativeServer(entry: Entry): boolean {
  return entry.options.name === NATIVE_CLIENT
}

/** The one candidate that a name means. Throws an error that lists what it could have meant. */
export function match(name: string, candidates: Candidate[]): Candidate {
  const exact: ((candidate: Candidate) => boolean)[] = [
    ({ id }) => id === name,
    ({ entry }) => entry?.options.id === name,
    ({ module, entry }) => module === name || entry?.options.name === name,
    ({ serverName }) => serverName === name,
  ]
  const loose = ({ serverName, module }: Candidate): boolean =>
    (serverName !== undefined && fold(serverName) === fold(name)) || module?.split(/[/\\]/).at(-1) === name
  // A row that was disabled when its server moved into the gateway must not hide that server.
  const pools = [candidates.filter(({ isOff }) => !isOff), candidates]
  const found = [exact, [loose]]
    .flatMap((tiers) => pools.flatMap((pool) => tiers.map((tier) => pool.filter(tier))))
    .find((matches) => matches.length > 0)
  if (!found) throw new Error(noMatch(name, candidates))
  if (distinct(found).length === 1) return found[0] as Candidate
  throw new Error(
    `${quote(name)} matches several, so nothing was reloaded. Name one by its id:${list(found)}`,
  )
}

function noMatch(name: string, candidates: Candidate[]): string {
  const near = candidates.filter(({ id, entry, module, serverName }) => {
    const names = [entry?.options.id ?? id, module ?? '', serverName ?? ''].filter(Boolean)
    const holdsName = name.length >= 3 && names.some((own) => fold(own).includes(fold(name)))
    return holdsName || nearest(name, names).length > 0
  })
  const verdict = `nothing is named ${quote(name)}, so nothing was reloaded.`
  return near.length > 0
    ? `${verdict} Did you mean:${list(near)}`
    : `${verdict} There are:${list(candidates)}`
}

/** Rows of different presets may have one id, and are reloaded together. */
function distinct(candidates: Candidate[]): Candidate[] {
  return [...new Map(candidates.map((candidate) => [candidate.id, candidate])).values()]
}

function list(all: Candidate[]): string {
  const candidates = distinct(all)
  const lines = candidates.slice(0, MAX_LISTED).map(({ id, module, serverName, isOff }) => {
    const facts = [module, serverName && `server ${serverName}`, isOff && 'off'].filter(Boolean)
    return `\n- ${oneLine(`${id} (${facts.join(', ')})`, 300)}`
  })
  const rest = candidates.length - lines.length
  return lines.join('') + (rest > 0 ? `\nand ${rest} more. A part of a name lists those that hold it.` : '')
}

function fold(name: string): string {
  return name.toLowerCase().replace(/[-_.]/g, '')
}
