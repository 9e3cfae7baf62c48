import type { Resource, ResourceTemplate } from '../protocol/mcp.ts'
import { quote } from '../support/text.ts'
import type { Backend } from './backend.ts'
import type { LoadOptions } from './catalog-loader.ts'
import type { Context } from './context.ts'
import { admits, READ_RESOURCE, refuseIfExcluded } from './pseudo-tools.ts'
import type { ServerRegistry } from './registry.ts'

// A resource keeps its URI, since results link to it. Only one that two servers claim is given its server's name.
const QUALIFIED = /^lazy-mcp:\/\/([^/]+)\//

export interface Located {
  backend: Backend
  /** As the server knows it. */
  uri: string
  /** What was put before it to name the server, or nothing. */
  prefix: string
}

export function allResources({ backends }: ServerRegistry): Resource[] {
  const claims = new Map<string, number>()
  for (const { uri } of backends.flatMap(resourcesOf)) claims.set(uri, (claims.get(uri) ?? 0) + 1)
  return backends.filter(isReadable).flatMap((backend) =>
    resourcesOf(backend).map((resource) => ({
      ...resource,
      name: `${backend.name}: ${resource.name}`,
      uri: claims.get(resource.uri) === 1 ? resource.uri : qualify(backend, resource.uri),
    })),
  )
}

export function allTemplates({ backends }: ServerRegistry): ResourceTemplate[] {
  const contested = contestedStems(backends)
  return backends.filter(isReadable).flatMap((backend) =>
    templatesOf(backend).map((template) => ({
      ...template,
      name: `${backend.name}: ${template.name}`,
      uriTemplate: contested.has(stemOf(template))
        ? qualify(backend, template.uriTemplate)
        : template.uriTemplate,
    })),
  )
}

/** Finds the one server that a URI or template belongs to, or throws an error that says what to write instead. */
export async function locate(
  context: Context,
  request: { uri: string; server?: string },
  options: LoadOptions,
): Promise<Located> {
  const located = await findOwner(context, request, options)
  refuseIfExcluded(located.backend, READ_RESOURCE)
  return located
}

function isReadable(backend: Backend): boolean {
  return admits(backend, READ_RESOURCE)
}

async function findOwner(
  { registry, catalogLoader, formatCall }: Context,
  { uri, server }: { uri: string; server?: string },
  options: LoadOptions,
): Promise<Located> {
  const [prefix = '', name = server] = QUALIFIED.exec(uri) ?? []
  if (name !== undefined)
    return { backend: registry.get(name).refresh(), uri: uri.slice(prefix.length), prefix }
  const { backends } = registry.refresh()
  let owners = claimants(backends, uri)
  if (owners.length === 0) {
    await catalogLoader.list(backends, { signal: options.signal })
    owners = claimants(backends, uri)
  }
  // A server need not list all that it can read.
  const serving = backends.filter(({ catalog }) => catalog?.lists.serves?.resources)
  if (owners.length === 0 && serving.length === 1) owners = serving
  const [backend] = owners
  if (backend && owners.length === 1) return { backend, uri, prefix }
  if (backend) {
    const spellings = owners.map((owner) => quote(qualify(owner, uri))).join(' or ')
    throw new Error(`Several servers have ${quote(uri)}, so nothing was read. Use ${spellings}.`)
  }
  const advice = `Find one with ${formatCall({ search: 'what you need' })}, or name its server: ${formatCall({ resource: 'URI', server: 'NAME' })}.`
  throw new Error(
    [`There is no known resource ${quote(uri)}. ${advice}`, ...catalogLoader.gaps(backends)].join('\n'),
  )
}

export function resourcesOf({ catalog }: Backend): Resource[] {
  return catalog?.lists.resources ?? []
}

export function templatesOf({ catalog }: Backend): ResourceTemplate[] {
  return catalog?.lists.resourceTemplates ?? []
}

/** Those that list the URI, or else linked to it, or else have the template that fits the most of it. */
function claimants(backends: readonly Backend[], uri: string): Backend[] {
  const claims = backends.map((backend) => {
    if (resourcesOf(backend).some((resource) => resource.uri === uri)) return uri.length + 2
    if (backend.linked.has(uri)) return uri.length + 1
    const stems = templatesOf(backend).map(stemOf)
    return Math.max(0, ...stems.map((stem) => (uri.startsWith(stem) ? stem.length : 0)))
  })
  const best = Math.max(1, ...claims)
  return backends.filter((_, at) => claims[at] === best)
}

/** The stems that say nothing, or with which another server's stem begins too. */
function contestedStems(backends: readonly Backend[]): Set<string> {
  const claims = backends.flatMap((owner) =>
    [...new Set(templatesOf(owner).map(stemOf))].map((stem) => ({ stem, owner })),
  )
  const contested = new Set([''])
  let prefixes: typeof claims = []
  // In this order, all that begin with a stem come straight after it.
  for (const claim of claims.sort((a, b) => (a.stem < b.stem ? -1 : 1))) {
    prefixes = [...prefixes.filter(({ stem }) => claim.stem.startsWith(stem)), claim]
    for (const { stem, owner } of prefixes) if (owner !== claim.owner) contested.add(stem)
  }
  return contested
}

/** What comes before the first variable. */
function stemOf({ uriTemplate }: ResourceTemplate): string {
  return uriTemplate.split('{', 1)[0] as string
}

function qualify({ name }: Backend, uri: string): string {
  return `lazy-mcp://${name}/${uri}`
}
