import { existsSync, realpathSync } from 'node:fs'
import { createRequire } from 'node:module'
import { basename, dirname, isAbsolute, join, normalize } from 'node:path'
import which from 'which'
import manifest from '../../package.json' with { type: 'json' }
import { dataFolder } from '../config-edit/data-folder.ts'
import { copyProgram } from './copy-program.ts'

const BIN = manifest.bin['lazy-mcp']

/** Where npx, pnpm dlx, bunx and fnm keep things for one run or one shell. */
const TEMPORARY = /[/\\](?:_npx|dlx(?:-\w+)?|bunx-[^/\\]+|fnm_multishells)[/\\]/

/** A folder that is named for one version, and so goes at an upgrade. */
const VERSIONED = /[/\\](?:[\w-]+[-@])?v?\d+\.\d+\.\d[^/\\]*[/\\]/

/** Node's versioned folder, and the link that its installer moves on to the next version. */
const NODE_LINKS: [folder: RegExp, link: string][] = [
  [/Cellar\/([^/]+)\/[^/]+/, 'opt/$1'], // Homebrew
  [/node-versions[/\\][^/\\]+[/\\]installation/, 'aliases/default'], // fnm
  [/(?<=installs[/\\]node[/\\])[^/\\]+/, 'latest'], // mise
  [/(?<=installs[/\\]node[/\\])(\d+)[^/\\]+/, '$1'], // mise
  [/(?<=^\/snap\/node\/)\d+/, 'current'],
]

const PNPM_STORE = /\.pnpm[/\\][^/\\]+[/\\]node_modules[/\\]/

/** The words that start us from a desktop app, which has no shell and a short PATH. */
export function lastingLauncher(): string[] {
  return [lastingNode(), join(lastingFolder(), BIN)]
}

/** `lastingLauncher`, for an entry that adopt does not write. A copy that is there already is left to adopt to renew. */
export function workingLauncher(): string[] {
  try {
    if (!existsSync(join(lastingFolder(), 'package.json'))) makeLauncherLast()
    return lastingLauncher()
  } catch {
    // With no room for a copy, this install serves for as long as it lasts.
    return [lastingNode(), join(packageFolder(), BIN)]
  }
}

/** Whether an entry starts with a launcher that is gone, or that adopt chose and will go before `current`. */
export function isStaleLauncher(words: unknown[], current: string[], isAdopted: boolean): boolean {
  const old = words.slice(0, 2).map(String)
  const isOurs =
    old.every((word) => isAbsolute(word) && !/[${%]/.test(word)) && basename(old[1] ?? '') === basename(BIN)
  // Nothing renews a copy that this install does not use. Homebrew may keep an old Node, but not its libraries.
  const willGo = (word: string, at: number): boolean =>
    word === join(copyFolder(), BIN) || (VERSIONED.test(word) && !VERSIONED.test(current[at] ?? word))
  const isStale = (word: string, at: number): boolean => !existsSync(word) || (isAdopted && willGo(word, at))
  return isOurs && old.some((word, at) => word !== current[at] && isStale(word, at))
}

/** Copies the package out of a folder that will go, to where `lastingLauncher` points. */
export function makeLauncherLast(): void {
  const [from, to] = [packageFolder(), lastingFolder()]
  if (!leadsTo(to, from)) copyProgram(from, to)
}

function packageFolder(): string {
  return dirname(createRequire(import.meta.url).resolve(`${manifest.name}/package.json`))
}

function copyFolder(): string {
  return join(dataFolder(), 'program')
}

function lastingNode(): string {
  const node = process.execPath
  const links = NODE_LINKS.filter(([folder]) => folder.test(node)).map(([folder, link]) =>
    normalize(node.replace(folder, link)),
  )
  return lastingPath(node, [...links, ...(which.sync('node', { all: true, nothrow: true }) ?? [])])
}

function lastingFolder(): string {
  const folder = packageFolder()
  const nodeFolder = join(dirname(process.execPath).replace(/\/bin$/, ''), '/')
  // npm keeps global packages inside one version of Node, and the next version starts with none.
  const goesBeforeNode =
    folder.startsWith(nodeFolder) && VERSIONED.test(nodeFolder) && !VERSIONED.test(lastingNode())
  if (TEMPORARY.test(folder) || goesBeforeNode) return copyFolder()
  return lastingPath(folder, [folder.replace(PNPM_STORE, '')])
}

/** The first of `links` that leads to `real` today, and is likely to work after an upgrade. */
function lastingPath(real: string, links: string[]): string {
  const isLasting = (link: string): boolean =>
    isAbsolute(link) && !TEMPORARY.test(link) && !VERSIONED.test(link) && leadsTo(link, real)
  return links.find(isLasting) ?? real
}

function leadsTo(path: string, real: string): boolean {
  return existsSync(path) && realpathSync(path) === real
}
