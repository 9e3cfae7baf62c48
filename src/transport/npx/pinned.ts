import { createHash } from 'node:crypto'
import { existsSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { isObject } from '../../support/json.ts'
import type { Choice } from '../runner/choices.ts'
import { ancestorsOf, type NpmConfig, readOrEmpty } from './npm-config.ts'

const EXACT = /^(.+)@(\d+\.\d+\.\d+(?:-[\w.-]+)?)$/
/** Each names all that a project holds, however deep, under one package manager or another. */
const PROJECT_RECORDS = [
  'package.json',
  'node_modules/.package-lock.json',
  'node_modules/.pnpm/lock.yaml',
  'yarn.lock',
]

/** The file that npx provably runs for an exact version, following libnpmexec. Undefined in any doubt. */
export function findPinned(
  spec: string,
  { cache, prefixes }: NpmConfig,
  cwd: string,
  path: string,
): Choice | undefined {
  const [, name, version] = EXACT.exec(spec) ?? []
  if (!name || !cache) return undefined
  const folders = ancestorsOf(cwd)
  const holdsCopy = (modules: string): boolean =>
    [name, `.bin/${spec}`].some((file) => existsSync(join(modules, file)))
  const mayWin =
    folders.some((folder) => holdsCopy(join(folder, 'node_modules'))) ||
    folders.some((folder) =>
      PROJECT_RECORDS.some((file) => readOrEmpty(join(folder, file)).includes(name)),
    ) ||
    prefixes.some(
      (prefix) => holdsCopy(join(prefix, 'lib/node_modules')) || existsSync(join(prefix, 'bin', spec)),
    )
  // From anywhere below a workspace's own folder, npx moves up to that.
  const mayMove =
    !existsSync(join(cwd, 'package.json')) &&
    folders.some((folder) => readOrEmpty(join(folder, 'package.json')).includes('"workspaces"'))
  if (mayWin || mayMove) return undefined

  const modules = join(
    cache,
    '_npx',
    createHash('sha512').update(spec).digest('hex').slice(0, 16),
    'node_modules',
  )
  const manifest = JSON.parse(readOrEmpty(join(modules, name, 'package.json')) || '{}')
  const bin = manifest.name === name && manifest.version === version ? binName(name, manifest.bin) : undefined
  if (!bin) return undefined
  const bins = [modules, ...folders.map((folder) => join(folder, 'node_modules'))].map((folder) =>
    join(folder, '.bin'),
  )
  return { program: join(modules, '.bin', bin), path: [...bins, path].join(delimiter), cwd }
}

/** The sole bin, else the one named like the package. */
function binName(name: string, bin: unknown): string | undefined {
  const unscoped = name.replace(/^@[^/]+\//, '')
  const bins = isObject(bin) ? bin : { [unscoped]: bin }
  if (new Set(Object.values(bins)).size === 1) return Object.keys(bins)[0]
  return Object.hasOwn(bins, unscoped) ? unscoped : undefined
}
