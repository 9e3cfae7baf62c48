import { once } from 'node:events'
import { existsSync } from 'node:fs'
import { basename, join } from 'node:path'
import { text } from 'node:stream/consumers'
import spawn from 'cross-spawn'
import manifest from '../../../package.json' with { type: 'json' }
import { entriesOf } from '../../clients/places.ts'
import { NATIVE_MANAGER, ROW_ID } from '../../config/dsh-names.ts'
import { dshHome, isDesktop, readDump } from '../../config/dsh-profile.ts'
import { Draft, targetOf } from '../../config-edit/draft.ts'
import { asList, asMap } from '../../config-edit/text/values.ts'
import { messageOf, UsageError } from '../../support/errors.ts'
import { expandHome } from '../../support/folders.ts'
import { programOnPath } from '../../support/programs.ts'
import { forShell } from '../../support/text.ts'
import type { AdoptOptions, Plan } from '../plan.ts'

export const PACKAGE = manifest.name
/** The packages that we replace, and the row that takes the place of each. */
export const REPLACED = new Map([
  ['dsh-mcp-lazy', ROW_ID],
  ['dsh-plugin-reload', 'plugin-reload'],
])
const PATCH_FILE = 'cordis.patch.yml'
const DUMP_TIMEOUT_MS = 60_000
/** The rows that concern us, for when DSH cannot be asked. */
const OUR_ROW = { id: ROW_ID, name: PACKAGE }
const MANAGER_ROW = { id: 'mcp-manager', name: NATIVE_MANAGER }

export interface Profile {
  name: string
  /** The packages that its manifest names. */
  packages: string[]
  /** Whether our bundle is one of its layers. */
  hasUs: boolean
  /** Its own patch file, then the home's. */
  layers: [Draft, ...Draft[]]
  /** Its bundles' rows, as they will be once the packages that we replace are gone. */
  bundled: unknown
  /** Why DSH could not list those. */
  fault?: string
  /** Whether they are told from its manifest instead, since DSH lists them only for the desktop app. */
  isAssumed?: boolean
}

export function homeOf({ dshHome: named }: AdoptOptions): string {
  return targetOf(named === undefined ? dshHome() : expandHome(named))
}

/** Only profiles that exist, since asking DSH about `web` or `headless` would create them. */
export function readProfiles(plan: Plan): Promise<Profile[]> {
  const home = homeOf(plan.options)
  const folders = entriesOf(join(home, 'profiles')).filter((folder) =>
    existsSync(join(folder, 'package.json')),
  )
  return Promise.all(
    folders.map(async (folder): Promise<Profile> => {
      const name = basename(folder)
      const profileManifest = new Draft(join(folder, 'package.json'), 'json')
      const bundles = asList(profileManifest.get(['dsh', 'profile', 'bundles'])).map(String)
      const packages = [...bundles, ...Object.keys(asMap(profileManifest.get(['dependencies'])))]
      const layers: Profile['layers'] = [
        plan.drafts.open(join(folder, PATCH_FILE), 'patch'),
        plan.drafts.open(join(home, PATCH_FILE), 'patch'),
      ]
      const known = { name, packages, hasUs: bundles.includes(PACKAGE), layers }
      try {
        const rows = asList(await dump(plan.options, name, '--dump-default-config'))
        return {
          ...known,
          bundled: rows.filter((row) => !known.hasUs || !REPLACED.has(String(asMap(row).name))),
        }
      } catch (error) {
        if (isDesktop(name))
          return { ...known, bundled: [MANAGER_ROW, ...(known.hasUs ? [OUR_ROW] : [])], isAssumed: true }
        return { ...known, bundled: [], fault: messageOf(error) }
      }
    }),
  )
}

/** A lone patch file, taken to lie over our bundle. */
export function loneProfile(draft: Draft): Profile {
  return { name: '', packages: [], hasUs: true, layers: [draft], bundled: [MANAGER_ROW, OUR_ROW] }
}

/** Neither dump boots DSH, runs a server or evaluates a `!!js` value. */
export async function dump(options: AdoptOptions, profile: string, flag: string): Promise<unknown> {
  const [command = programOnPath('dsh'), ...script] = options.dshCommand ?? []
  if (!command) throw new UsageError('dsh is not on PATH')
  // In the desktop app, the executable is Electron.
  const env = { ...process.env, DSH_HOME: homeOf(options), ELECTRON_RUN_AS_NODE: '1' }
  const child = spawn(command, [...script, '--profile', profile, flag], {
    env,
    stdio: 'pipe',
    timeout: DUMP_TIMEOUT_MS,
  })
  const read = (stream: typeof child.stdout): Promise<string> | string => (stream ? text(stream) : '')
  const [[status], stdout, stderr] = await Promise.all([
    once(child, 'close'),
    read(child.stdout),
    read(child.stderr),
  ])
  return readDump({ status, stdout, stderr }, `dsh --profile ${profile} ${flag}`)
}

export function installCommand({ name }: Profile): string {
  return `dsh plugin --profile ${forShell(name)} add TARBALL`
}
