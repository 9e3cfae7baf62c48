import { cpSync, existsSync, realpathSync } from 'node:fs'
import { createRequire } from 'node:module'
import { dirname, join } from 'node:path'
import which from 'which'
import manifest from '../../package.json' with { type: 'json' }
import { dataFolder } from './files/data-folder.ts'

/** Where npx, pnpm dlx, bunx and fnm keep things for one run or one shell. */
const TEMPORARY = /[/\\](?:_npx|dlx(?:-\w+)?|bunx-[^/\\]+|fnm_multishells)[/\\]/

const BIN = manifest.bin['lazy-mcp']

export function ownBin(): string {
  return join(packageFolder(), BIN)
}

/** The words that start us from a desktop app, which has no shell and a short PATH. */
export function lastingLauncher(): string[] {
  return [lastingNode(), join(lastingFolder(), BIN)]
}

/** Copies the package out of a temporary folder, to where `lastingLauncher` points. */
export function makeLauncherLast(): void {
  if (lastingFolder() === packageFolder()) return
  for (const name of ['package.json', 'dist']) {
    cpSync(join(packageFolder(), name), join(lastingFolder(), name), { recursive: true })
  }
}

function packageFolder(): string {
  return dirname(createRequire(import.meta.url).resolve(`${manifest.name}/package.json`))
}

function lastingFolder(): string {
  return TEMPORARY.test(packageFolder()) ? join(dataFolder(), 'program') : packageFolder()
}

/** A link on PATH, such as Homebrew's, outlives the versioned folder that it points into. */
function lastingNode(): string {
  const links = which.sync('node', { all: true, nothrow: true }) ?? []
  const isLasting = (link: string): boolean =>
    !TEMPORARY.test(link) &&
    /^(?:\/|\w:)/.test(link) &&
    existsSync(link) &&
    realpathSync(link) === process.execPath
  return links.find(isLasting) ?? process.execPath
}
