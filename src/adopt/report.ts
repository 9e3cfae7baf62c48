import { FORMATS } from '../clients/formats/index.ts'
import type { ClientName } from '../clients/names.ts'
import { maskedDiff } from '../clients/preview/diff.ts'
import type { JsonObject } from '../support/json.ts'
import { forShell, oneLine, plural } from '../support/text.ts'
import type { Outcome, Plan } from './plan.ts'

/** `backups` is absent for a preview. */
export function textReport(plan: Plan, backups?: string[]): string {
  const { outcomes, warnings, commands } = plan
  const lines: string[] = []
  for (const file of new Set(outcomes.map((outcome) => outcome.file))) {
    const own = outcomes.filter((outcome) => outcome.file === file)
    lines.push(`${titleOf(own[0]?.client)}: ${file}`, ...own.map(describe), '')
  }
  for (const draft of plan.changedDrafts()) lines.push(maskedDiff(draft.before, draft.value), '')
  if (warnings.size > 0) lines.push(...warnings, '')
  if (commands.size > 0) lines.push('Still to run:', ...[...commands].map((command) => `  ${command}`), '')
  return [...lines, ...ending(plan, backups)].join('\n')
}

/** The run in one line, which tells a preview from a write. */
export function summary({ outcomes }: Plan, backups?: string[]): string {
  const skips = outcomes.filter(({ action }) => action === 'skipped').length
  const changes = plural(outcomes.length - skips, 'change')
  const rest = skips > 0 ? `, and ${plural(skips, 'server')} left alone` : ''
  return `${backups ? 'Done' : 'Preview only'}: ${changes}${rest}.`
}

export function jsonReport(plan: Plan, backups?: string[]): JsonObject {
  const { options, outcomes } = plan
  const changed = plan.changedDrafts()
  const read = plan.drafts.all().filter(({ exists }) => exists)
  const skips = outcomes.filter(({ action }) => action === 'skipped')
  const adoptions = outcomes.filter(({ action }) => action !== 'skipped')
  const listed = (some: Outcome[]): object[] =>
    some.map(({ server, ...rest }) => ({ serverName: server, ...rest }))
  return {
    profile: options.file === undefined ? (options.profile ?? null) : null,
    files: read.map(({ file }) => file),
    wrote: backups !== undefined && changed.length > 0,
    writeRequested: Boolean(options.write),
    filesWritten: backups ? changed.map(({ file }) => file) : [],
    blocked: skips.filter(({ blocks }) => blocks).length,
    backups: backups ?? [],
    digests: Object.fromEntries(read.map(({ file, digest }) => [file, digest])),
    adoptions: listed(adoptions),
    disables: listed(adoptions.filter(({ client, action }) => client === 'dsh' && action === 'moved')),
    skips: listed(skips),
    edits: changed.map((draft) => ({ file: draft.file, diff: maskedDiff(draft.before, draft.value) })),
    overlayRows: listed(skips.filter(({ reason }) => reason === 'plugin-supplied')),
    warnings: [...plan.warnings],
    commands: [...plan.commands],
  }
}

function describe({ server, action, detail, to, blocks, reason }: Outcome): string {
  const verb = action === 'skipped' ? `${blocks ? 'blocked' : 'left alone'} (${reason})` : action
  const where = to?.length ? ` to ${to.join(', ')}` : ''
  return `  ${oneLine(server, 80)}: ${verb}${where}${detail ? `: ${oneLine(detail)}` : ''}`
}

function ending(plan: Plan, backups?: string[]): string[] {
  const { options, outcomes } = plan
  const changed = plan.changedDrafts()
  if (changed.length === 0) {
    if (options.undo) return ['Nothing to undo.']
    if (outcomes.length > 0) return ['Nothing to change.']
    // A DSH row that has moved is disabled, and so is not listed.
    return [
      `No MCP server is left to adopt.${options.file === undefined ? ' Name another config with --file.' : ''}`,
    ]
  }
  const clients = new Set(
    [...outcomes.filter(({ action }) => action !== 'skipped'), ...plan.undone].map(({ client }) =>
      titleOf(client),
    ),
  )
  const apps = [...clients].filter((title) => title !== 'DSH')
  if (!backups) {
    const inDsh = `run /mcp-adopt ${options.undo ? 'undo ' : ''}apply`
    const how = options.dshCommand ? inDsh : 'run this again with --write'
    const first = apps.length > 0 ? `close ${apps.join(', ')} and ` : ''
    return [
      `This is a preview, and nothing was written. To change ${plural(changed.length, 'file')}, ${first}${how}.`,
    ]
  }
  return [
    `Changed ${plural(changed.length, 'file')}.`,
    ...backups.map((backup) => `Backup: ${backup}`),
    `Next, restart ${[...clients].join(', ')}.`,
    ...(options.undo
      ? []
      : [
          `To see what you save: lazy-mcp measure ${whatToMeasure(plan)}`,
          `To go back: ${options.dshCommand ? '/mcp-adopt undo apply' : 'lazy-mcp adopt --undo --write'}`,
        ]),
  ]
}

function whatToMeasure({ adoptions, outcomes }: Plan): string {
  const profile = adoptions.find(({ dsh }) => dsh)?.dsh?.profiles[0]
  const config = outcomes.find(({ client, to }) => client !== 'dsh' && to)?.to?.[0]
  if (config) return `--config ${forShell(config)}`
  return adoptions.some(({ client }) => client === 'dsh')
    ? `--profile ${forShell(profile ?? 'NAME')}`
    : '-- COMMAND ARGS...'
}

function titleOf(client: string | undefined): string {
  return FORMATS[client as ClientName]?.title ?? 'DSH'
}
