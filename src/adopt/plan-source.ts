import { type FoundServer, findServers } from '../clients/find-servers.ts'
import type { ClientFormat, RuleFile } from '../clients/format.ts'
import { FORMATS } from '../clients/formats/index.ts'
import { isStaleLauncher, lastingLauncher } from '../clients/launcher.ts'
import { readRuleFiles } from '../clients/rule-files.ts'
import { PROJECT_SERVER } from '../clients/rules.ts'
import type { Source } from '../clients/sources.ts'
import { lazyRole, withLauncher, wordsOf, wrapEntry } from '../clients/wrapping.ts'
import type { Draft } from '../config-edit/draft.ts'
import type { JsonObject } from '../support/json.ts'
import { GatewayMove } from './gateway-move.ts'
import type { Excuse, Plan, Subject } from './plan.ts'

/** What all the servers of one file share. */
interface Context {
  plan: Plan
  source: Source
  format: ClientFormat
  draft: Draft
  files: RuleFile[]
  policy?: RuleFile
  launcher: string[]
  /** The path of each entry that an earlier run wrote, as JSON. */
  adopted: Set<string>
  move?: GatewayMove
}

/** Plans one client file: each server is moved, wrapped, repaired or left alone. */
export function planSource(plan: Plan, source: Source): void {
  const { client, project } = source
  const format = FORMATS[client]
  const draft = plan.drafts.open(source.file, format.syntax)
  const servers = findServers(draft, format).filter(({ server }) => plan.wants(server))
  if (servers.length === 0) return
  const isMoving = Boolean(plan.options.gateway) && !project
  const files = readRuleFiles(source, draft, isMoving)
  const launcher = project ? ['lazy-mcp'] : lastingLauncher()
  const move = isMoving ? new GatewayMove(plan, source, draft, files) : undefined
  const context = {
    plan,
    source,
    format,
    draft,
    files,
    policy: format.commandPolicy?.(files),
    launcher,
    adopted: adoptedPaths(plan, draft.file),
    move,
  }

  for (const found of servers) {
    const subject = { client, server: found.server, file: draft.file }
    const excuse = planServer(context, found, subject)
    if (excuse) plan.skip(subject, ...excuse)
  }
  move?.finish(launcher)
  plan.usesLauncher ||=
    !project && findServers(draft, format).some(({ entry }) => wordsOf(entry)[1] === launcher[1])
}

/** Changes one server, or says why it is left alone. */
function planServer(context: Context, found: FoundServer, subject: Subject): Excuse | undefined {
  const { plan, source, draft, launcher, adopted, move } = context
  const { path, entry, place, whyStay = source.project && PROJECT_SERVER } = found
  if (!source.project && isStaleLauncher(wordsOf(entry), launcher, adopted.has(JSON.stringify(path)))) {
    draft.set(path, withLauncher(entry, launcher))
    const detail = 'it named a Node or a lazy-mcp that is gone or out of date, or soon will be'
    plan.report({ ...subject, action: 'repaired', detail })
    return undefined
  }
  if (move && !whyStay && lazyRole(entry) === 'wrapper')
    return ['already-lazy', 'it is wrapped already. To move it, unwrap it first with --undo']
  const excuse = whyLeave(context, found)
  if (excuse) return excuse
  if (source.project && !plan.options.file)
    return ['project-file', 'teammates share this file. To change it all the same, name it with --file']

  const obstacle = plan.options.gateway ? (whyStay ?? move?.take(subject, entry)) : undefined
  if (plan.options.gateway && obstacle === undefined) return undefined
  if (wordsOf(entry)[0] === undefined)
    return ['remote', obstacle ?? 'it is remote, so there is no process to put to sleep']

  const wrapped = wrapEntry(entry, launcher)
  draft.set(path, wrapped)
  plan.adopt({ ...subject, action: 'wrapped', detail: obstacle ? `not moved, since ${obstacle}` : place }, [
    { op: 'wrap', file: draft.file, path, hadArgs: hadArgs(entry), words: wordsOf(wrapped) },
  ])
  if (source.project)
    plan.warnings.add(`${draft.file} is shared: everyone who uses it now needs lazy-mcp on their PATH.`)
  return undefined
}

function adoptedPaths({ stored: { record } }: Plan, file: string): Set<string> {
  const wraps = record.adoptions
    .flatMap(({ steps }) => steps)
    .filter((step) => step.op === 'wrap' && step.file === file)
  const added =
    record.files[file]?.shared.filter((step) => step.op === 'set' && step.before === undefined) ?? []
  return new Set([...wraps, ...added].map(({ path }) => JSON.stringify(path)))
}

function hadArgs(entry: JsonObject): boolean | null {
  return entry.args === null ? null : 'args' in entry
}

function whyLeave({ format, files, policy }: Context, { server, entry }: FoundServer): Excuse | undefined {
  const { command, url, disabled } = format.read(entry)
  if (lazyRole(entry)) return ['already-lazy', 'it is lazy already']
  if (disabled || entry.enabled === false || format.isOff?.(server, files))
    return ['disabled', 'it is switched off']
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
