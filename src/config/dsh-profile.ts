import { homedir } from 'node:os'
import { join, resolve } from 'node:path'
import { runInNewContext } from 'node:vm'
import spawn from 'cross-spawn'
import * as yaml from 'yaml'
import { messageOf, UsageError } from '../support/errors.ts'
import { expandHome } from '../support/folders.ts'
import { isObject, type JsonObject } from '../support/json.ts'
import { programOnPath } from '../support/programs.ts'
import { oneLine } from '../support/text.ts'
import { ROW_ID } from './dsh-names.ts'
import { resolveConfig } from './resolve.ts'
import { isExpression, JS_TAG } from './syntax.ts'
import type { Config } from './types.ts'

export function dshHome(): string {
  return resolve(expandHome(process.env.DSH_HOME?.trim() || join(homedir(), '.dsh')))
}

/** Later versions keep this profile for the desktop app, and their command line refuses to dump it. */
export function isDesktop(profile: string): boolean {
  return profile.toLowerCase() === 'desktop'
}

/** Our row's config in a DSH profile, with its `!!js` values evaluated as DSH would. */
export function loadProfileConfig(profile: string): Config {
  const row = profileRows(profile).find(({ id }) => id === ROW_ID)
  if (!row) {
    throw new UsageError(
      `DSH profile ${profile} has no row ${ROW_ID}. Install it: dsh plugin --profile ${profile} add TARBALL`,
    )
  }
  return resolveConfig(evaluate(row.config), {
    flags: ['--profile', profile],
    locate: () => `profile ${profile}, row ${ROW_ID}`,
  })
}

/** The profile's rows after all patches, groups flattened. A disabled group has none. */
export function profileRows(profile: string): JsonObject[] {
  const dsh = programOnPath('dsh')
  if (!dsh) throw new UsageError('--profile needs dsh on PATH.')
  const run = spawn.sync(dsh, ['--profile', profile, '--dump-config'], {
    timeout: 60_000,
    encoding: 'utf8',
    maxBuffer: 2 ** 26,
  })
  if (run.status !== 0 && isDesktop(profile)) {
    throw new UsageError(
      `dsh cannot read profile ${profile}, which only the desktop app may open. ` +
        `Use "MCP servers" in the app's settings, or copy the config of row ${ROW_ID} into a file and name that with --config.`,
    )
  }
  if (run.error) throw new UsageError(`${dsh} could not list the profile: ${messageOf(run.error)}`)
  return flatten(readDump(run, `dsh --profile ${profile} --dump-config`))
}

/** The rows that one of DSH's dump commands printed. */
export function readDump(
  run: { status: number | null; stdout: string; stderr: string },
  command: string,
): unknown {
  if (run.status !== 0) {
    // A YAML error goes on to quote the patch file, which may hold secrets.
    const cause = /^\w*Error.*/m.exec(run.stderr)?.[0] ?? run.stderr.trim().split('\n')[0] ?? ''
    throw new UsageError(`${command} failed: ${oneLine(cause, 300)}`)
  }
  return yaml.parse(run.stdout, { customTags: [JS_TAG], maxAliasCount: -1 })
}

/** Replaces each `!!js` value. One that throws has no value, which the schema then reports. */
export function evaluate(value: unknown): unknown {
  if (isExpression(value)) {
    const dshHomePath = (...segments: string[]): string => join(dshHome(), ...segments)
    try {
      return runInNewContext(value.__jsExpr, { process, dshHomePath, URL, Buffer })
    } catch {
      return undefined
    }
  }
  if (Array.isArray(value)) return value.map(evaluate)
  if (!isObject(value)) return value
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, evaluate(item)]))
}

function flatten(rows: unknown): JsonObject[] {
  if (!Array.isArray(rows)) return []
  return rows.filter(isObject).flatMap((row) => {
    if (!row.group) return [row]
    return evaluate(row.disabled) ? [] : flatten(row.config)
  })
}
