import { isObject, type JsonObject } from '../../support/json.ts'
import type { Draft } from '../files/draft.ts'
import { isStaleLauncher, lastingLauncher } from '../launcher.ts'
import type { Plan, Subject } from '../plan.ts'
import { asMap, isSame } from '../text/values.ts'
import type { ClientFormat, RuleFile } from './format.ts'
import { FORMATS } from './formats/index.ts'
import { GatewayMove } from './gateway-move.ts'
import { readRuleFiles } from './rule-files.ts'
import { PROJECT_SERVER } from './rules.ts'
import type { Source } from './sources.ts'
import { lazyRole, withLauncher, wordsOf, wrapEntry } from './wrapping.ts'

/** Plans one client file: each server is moved, wrapped or left alone. */
export function planSource(plan: Plan, source: Source): void {
  const { client, project } = source
  const format = FORMATS[client]
  const draft = plan.drafts.open(source.file, format.syntax)
  const entries = entriesOf(draft, source).filter(({ server }) => plan.wants(server))
  if (entries.length === 0) return
  const { gateway, file: named } = plan.options
  const files = readRuleFiles(source, draft, Boolean(gateway) && !project)
  const policy = format.commandPolicy?.(files)
  const launcher = project ? ['lazy-mcp'] : lastingLauncher()
  const move = gateway && !project ? new GatewayMove(plan, source, draft, files) : undefined

  for (const { server, path, entry, why = project && PROJECT_SERVER, place } of entries) {
    const subject: Subject = { client, server, file: draft.file }
    if (!project && isStaleLauncher(wordsOf(entry), launcher)) {
      draft.set(path, withLauncher(entry, launcher))
      plan.report({
        ...subject,
        action: 'repaired',
        detail: 'it named a Node or a lazy-mcp that is gone or out of date, or soon will be',
      })
      continue
    }
    const excuse = whyLeave(format, server, entry, files, policy)
    if (move && !why && lazyRole(entry) === 'wrapper') {
      plan.skip(subject, 'already-lazy', 'it is wrapped already. To move it, unwrap it first with --undo')
      continue
    }
    if (excuse) {
      plan.skip(subject, ...excuse)
      continue
    }
    if (project && !named) {
      plan.skip(
        subject,
        'project-file',
        'teammates share this file. To change it all the same, name it with --file',
      )
      continue
    }
    const obstacle = why ?? move?.take(subject, entry)
    if (move && obstacle === undefined) continue
    if (wordsOf(entry)[0] === undefined) {
      plan.skip(
        subject,
        'remote',
        (gateway && obstacle) || 'it is remote, so there is no process to put to sleep',
      )
      continue
    }
    const wrapped = wrapEntry(entry, launcher)
    draft.set(path, wrapped)
    const detail = gateway ? `not moved, since ${obstacle}` : place
    plan.adopt({ ...subject, action: 'wrapped', detail }, [
      {
        op: 'wrap',
        file: draft.file,
        path,
        hadArgs: entry.args === null ? null : 'args' in entry,
        words: wordsOf(wrapped),
      },
    ])
    if (project)
      plan.warnings.add(`${draft.file} is shared: everyone who uses it now needs lazy-mcp on their PATH.`)
  }
  move?.finish(launcher)
  plan.usesLauncher ||=
    !project && entriesOf(draft, source).some(({ entry }) => wordsOf(entry)[1] === launcher[1])
}

interface Found {
  server: string
  path: string[]
  entry: JsonObject
  /** Why its place keeps it from moving. */
  why?: string
  place?: string
}

function entriesOf(draft: Draft, { client }: Source): Found[] {
  const { key, innerMaps } = FORMATS[client]
  if (!isObject(draft.value ?? {}))
    throw draft.fault([], `the file must hold a map with "${key}" at its top.`)
  const maps = [{ path: [key] }, ...(innerMaps?.(draft.value) ?? [])]
  const isInnerMap = (name: string): boolean => isSame(maps[1]?.path, [key, name])
  return maps.flatMap(({ path, ...where }) => {
    const servers = draft.get(path) ?? {}
    if (!isObject(servers)) throw draft.fault(path, `${key} must be a map from names to servers.`)
    return Object.entries(servers)
      .filter(([server]) => path.length > 1 || !isInnerMap(server))
      .map(([server, entry]) => ({ ...where, server, path: [...path, server], entry: asMap(entry) }))
  })
}

function whyLeave(
  format: ClientFormat,
  server: string,
  entry: JsonObject,
  files: RuleFile[],
  policy: RuleFile | undefined,
): [reason: string, detail: string] | undefined {
  const { command, url, disabled } = format.read(entry)
  if (lazyRole(entry)) return ['already-lazy', 'it is lazy already']
  if (disabled === true || format.isOff?.(server, files)) return ['disabled', 'it is switched off']
  if (url && wordsOf(entry)[0] === undefined) return undefined
  if (url) return ['cannot-work', 'it has both a command and a URL']
  if (typeof command !== 'string' || !command.trim()) return ['no-command', 'it has no command']
  if (!Array.isArray(entry.args ?? [])) return ['cannot-work', 'its args is not a list']
  if (command !== command.trim()) return ['cannot-work', 'its command has spaces around it. Remove them']
  // Some clients split such a line themselves, and the wrapper does not.
  if (/^[^/\\$]*\s|\s--?\w/.test(command))
    return [
      'cannot-work',
      'its command is a whole line. Give only the program as command, and the rest as args',
    ]
  const fault = format.whyUnwrappable?.(server, files, entry)
  if (fault) return ['cannot-work', fault]
  return policy && ['command-policy', `${policy.file} allows or denies servers by their command`]
}
