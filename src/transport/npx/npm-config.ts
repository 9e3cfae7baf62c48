import { existsSync, readFileSync, realpathSync } from 'node:fs'
import { homedir } from 'node:os'
import { dirname, join, resolve } from 'node:path'
import { parse } from 'ini'
import which from 'which'
import type { Variables } from '../../config/types.ts'

/** The few npm settings that decide what npx runs. See npm's "config" and "npmrc" pages. */
export interface NpmConfig {
  /** Undefined when it cannot be told without npm. */
  cache?: string
  /** Each place that may hold the global packages. */
  prefixes: string[]
  /** Whether a setting changes how npx runs a command, in a way that we do not copy. */
  altersRun: boolean
}

const ALTERING = ['script-shell', 'node-options', 'call', 'package', 'workspace', 'workspaces']

export function readNpmConfig(npx: string, env: Variables, cwd: string): NpmConfig {
  const home = env.HOME ?? homedir()
  const toPath = (value: unknown): string[] =>
    typeof value === 'string' && !value.includes('${')
      ? [
          resolve(
            cwd,
            value.replace(/^~(?=\/)/, () => home),
          ),
        ]
      : []
  const fromEnv = Object.fromEntries(
    Object.entries(env)
      .filter(([name, value]) => /^npm_config_/i.test(name) && value)
      .map(([name, value]) => [name.slice('npm_config_'.length).toLowerCase().replaceAll('_', '-'), value]),
  )
  // Which of these is the project's depends on workspaces, so one that names a cache is a doubt.
  const projects = ancestorsOf(cwd)
    .filter((folder) => folder !== home)
    .map((folder) => readIni(join(folder, '.npmrc')))
  const user = readIni(toPath(fromEnv.userconfig)[0] ?? join(home, '.npmrc'))
  const builtin = readIni(join(realpathSync(npx), '../../npmrc'))
  // The Node that runs npx sets the default prefix. Our own executable may be another one, or no Node at all.
  const nodes = [env.PATH, dirname(npx)].flatMap((path) => which.sync('node', { nothrow: true, path }) ?? [])
  const prefixes = [
    ...[fromEnv.prefix, user.prefix, builtin.prefix, env.PREFIX].flatMap(toPath),
    ...nodes.map((node) => dirname(dirname(realpathSync(node)))),
  ]
  const globalFiles = [
    ...[fromEnv, user, builtin].flatMap((layer) => toPath(layer.globalconfig)),
    ...prefixes.map((prefix) => join(prefix, 'etc/npmrc')),
  ]
  const uncertain = [...projects, ...globalFiles.map(readIni), builtin]
  const isInDoubt = !fromEnv.cache && uncertain.some((layer) => 'cache' in layer)
  return {
    cache: isInDoubt ? undefined : toPath(fromEnv.cache ?? user.cache ?? '~/.npm')[0],
    prefixes: [...prefixes, ...uncertain.flatMap((layer) => toPath(layer.prefix))],
    altersRun: [fromEnv, user, ...uncertain].some((layer) => ALTERING.some((name) => layer[name])),
  }
}

/** The folder itself, then each one above it. */
export function ancestorsOf(folder: string): string[] {
  return dirname(folder) === folder ? [folder] : [folder, ...ancestorsOf(dirname(folder))]
}

export function readOrEmpty(file: string): string {
  return existsSync(file) ? readFileSync(file, 'utf8') : ''
}

function readIni(file: string): Record<string, unknown> {
  return parse(readOrEmpty(file))
}
