import { nativeName, qualifiedName } from '../catalog/names.ts'
import { DEFAULT_LIMIT, hitLine } from '../catalog/signature.ts'
import type { Tool } from '../protocol/mcp.ts'
import { quote } from '../support/text.ts'
import type { Backend } from './backend.ts'
import type { LoadOptions } from './catalog-loader.ts'
import type { Context } from './context.ts'
import { whyInactive, whyInvalid } from './registry.ts'

export interface Found {
  backend: Backend
  tool: Tool
}

export interface ToolName {
  tool: string
  server?: string
}

/** One reading of a name: a server, and what is left as the tool's own name. */
export interface Reading {
  backend: Backend
  rest: string
}

/** Finds the one tool that a name means, or throws an error that says what to write instead. */
export async function lookUp(context: Context, name: ToolName, options: LoadOptions): Promise<Found> {
  const { registry, catalogLoader, host } = context
  if (name.server !== undefined && !registry.knows(name.server)) {
    const guess = `${name.server} ${name.tool}`
    await catalogLoader.list(registry.backends, { signal: options.signal })
    const hits = await (await import('./guess.ts')).likelyTools(context, guess, [])
    throw new Error([registry.whyUnknown(name.server), ...hits].join('\n'))
  }
  const scope = name.server === undefined ? registry.backends : [registry.get(name.server)]
  const prefixed = scope.flatMap((backend): Reading[] => {
    const rest = afterServer(name.tool, backend.name)
    return rest === undefined ? [] : [{ backend, rest }]
  })
  const bare = scope.map((backend): Reading => ({ backend, rest: name.tool }))
  const inactive = registry.inactive.find((server) => afterServer(name.tool, server.name) !== undefined)
  if (inactive && prefixed.length === 0 && name.server === undefined) throw new Error(whyInactive(inactive))

  // A server's prefix wins, so that no other server can take over a name that a search has shown.
  const readings = prefixed.length > 0 ? prefixed : bare
  const concerned = readings.map(({ backend }) => backend)
  const onListed = (backend: Backend): void => {
    if (readings.some((reading) => reading.backend === backend && match(reading, name.tool)))
      options.onListed?.(backend)
  }
  await catalogLoader.list(concerned, { signal: options.signal, onListed })

  const matchAll = (all: Reading[]): Found[] => all.flatMap((reading) => match(reading, name.tool) ?? [])
  const find = (): Found[] => {
    const found = matchAll(name.server === undefined ? readings : bare)
    return found.length > 0
      ? found
      : matchAll(name.server === undefined ? ownPrefix(bare, concerned) : prefixed)
  }
  let found = find()
  if (found.length === 0) {
    await catalogLoader.list(
      concerned.filter(({ catalog }) => catalog),
      { signal: options.signal, onListed, isInDoubt: true, isNamed: readings.length === 1 },
    )
    found = find()
  }
  const gaps = catalogLoader.gaps(concerned)
  if (found.length === 0) {
    // Unless a server was named, the tool may be that of one which is off, or which the host runs itself.
    const isOpen = prefixed.length === 0 && name.server === undefined
    const elsewhere = isOpen ? [...whyInvalid(registry.inactive), ...(host.statusNotes?.() ?? [])] : []
    const unknown = await (await import('./guess.ts')).unknownTool(context, name.tool, readings, isOpen)
    throw new Error([...unknown, ...gaps, ...elsewhere].join('\n'))
  }
  if (
    found.length === 1 &&
    !concerned.some((backend) => !backend.catalog && catalogLoader.isPending(backend))
  ) {
    return found[0] as Found
  }
  const verdict = found.length > 1 ? 'is ambiguous' : 'may be ambiguous'
  const names = spellings(found)
  const hits = found.slice(0, DEFAULT_LIMIT).map(({ tool }, at) => hitLine(names[at] as string, tool, true))
  throw new Error(
    [`${quote(name.tool)} ${verdict}, so nothing ran. Use ${names.join(' or ')}.`, ...hits, ...gaps].join(
      '\n',
    ),
  )
}

/** A tool may itself be named like `github__search`, on the server `github`. */
function ownPrefix(bare: Reading[], concerned: Backend[]): Reading[] {
  return bare.filter(({ backend }) => concerned.includes(backend))
}

export function afterServer(name: string, server: string): string | undefined {
  const prefix = [`${server}__`, `${server}:`, `${server}/`, `mcp__${server}__`].find((p) =>
    name.startsWith(p),
  )
  return prefix && name.slice(prefix.length)
}

function match({ backend, rest }: Reading, typed: string): Found | undefined {
  const { catalog, name } = backend
  const isShortenedNative = (tool: Tool): boolean => nativeName(name, tool.name) === typed
  const tool =
    catalog?.byName.get(rest) ?? (typed.startsWith('mcp__') && catalog?.tools.find(isShortenedNative))
  return tool ? { backend, tool } : undefined
}

/** `a__b__c` can mean two tools, and then only the colon tells them apart. */
function spellings(found: Found[]): string[] {
  const qualified = found.map(({ backend, tool }) => qualifiedName(backend.name, tool.name))
  const areDistinct = new Set(qualified).size === found.length
  return areDistinct ? qualified : found.map(({ backend, tool }) => `${backend.name}:${tool.name}`)
}
