import { existsSync, readFileSync } from 'node:fs'
import { dirname, join, sep } from 'node:path'
import { pathToFileURL } from 'node:url'
import type { ModuleCache } from './module-cache.ts'

/** The folder of the installed package that holds a file. */
const INSTALLED = /^.*[/\\]node_modules[/\\](?:@[^/\\]+[/\\])?[^/\\]+/
/** Node records no link for these. A match in a comment or a string does no harm. */
const DYNAMIC_IMPORT = /\bimport\(\s*(['"`])([^'"`\n]+)\1/g

export interface OwnCode {
  /** The loaded files that a hard reload reads again. */
  files: Set<string>
  /** Whether a file lies where the plugins' own files may. */
  isOwn(file: string): boolean
}

export interface EntryFiles {
  reloaded: string[]
  others: string[]
  /** Those that the running turn depends on. */
  host: string[]
}

/**
 * Finds the files of some plugins: what they import from their own package, or from outside any node_modules,
 * which is where the real path of a linked workspace package lies.
 */
export async function findOwnCode(cache: ModuleCache, entries: EntryFiles): Promise<OwnCode> {
  // A DSH that runs from its checkout is linked too, and a second copy of it would break the turn.
  const host = await closure(entries.host, isLocal, (file) => cache.importsOf(file))
  const packages = new Set(entries.reloaded.map(installedPackage))
  const isOwn = (file: string): boolean =>
    !host.has(file) && !file.endsWith('.node') && (isLocal(file) || packages.has(installedPackage(file)))

  const loaded = cache.files().filter(isOwn)
  const others = entries.others.filter(isOwn)
  const seen = new Set<string>()
  /** An import with a computed name leaves no trace, so a folder without another plugin counts whole. */
  const neighbours = (folder: string | undefined): string[] => {
    if (!folder || seen.has(folder)) return []
    seen.add(folder)
    const isInside = (file: string): boolean => file.startsWith(folder + sep)
    return others.some(isInside) ? [] : loaded.filter(isInside)
  }
  const starts = [...entries.reloaded, ...entries.reloaded.flatMap((file) => neighbours(dirname(file)))]
  const files = await closure(starts, isOwn, async (file) => [
    ...(await cache.importsOf(file)),
    ...(await dynamicImportsOf(cache, file)),
    ...neighbours(installedPackage(file) ?? localPackage(dirname(file))),
  ])
  return { files, isOwn }
}

async function closure(
  starts: string[],
  admits: (file: string) => boolean,
  next: (file: string) => Promise<string[]>,
): Promise<Set<string>> {
  const files = new Set(starts.filter(admits))
  for (const file of files) for (const found of await next(file)) if (admits(found)) files.add(found)
  return files
}

async function dynamicImportsOf(cache: ModuleCache, file: string): Promise<string[]> {
  const source = existsSync(file) ? readFileSync(file, 'utf8') : ''
  const resolved = [...source.matchAll(DYNAMIC_IMPORT)].map(([, , specifier = '']) =>
    cache.resolve(specifier, pathToFileURL(file).href),
  )
  return (await Promise.all(resolved)).flatMap((found) => found ?? [])
}

function installedPackage(file: string): string | undefined {
  return INSTALLED.exec(file)?.[0]
}

function isLocal(file: string): boolean {
  return !INSTALLED.test(file)
}

function localPackage(folder: string): string | undefined {
  if (existsSync(join(folder, 'package.json'))) return folder
  return dirname(folder) === folder ? undefined : localPackage(dirname(folder))
}
