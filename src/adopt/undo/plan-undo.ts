import { applyPatch } from 'diff'
import { sha256 } from '../../catalog/hash.ts'
import { configOf, withLauncher } from '../../clients/wrapping.ts'
import { listEntries } from '../../config/entries.ts'
import { type Draft, targetOf } from '../../config-edit/draft.ts'
import { tryParse } from '../../config-edit/text/document.ts'
import { asMap, isSame } from '../../config-edit/text/values.ts'
import { homeOf } from '../patches/profiles.ts'
import type { Plan } from '../plan.ts'
import type { Adoption, FileRecord, Step } from './record.ts'
import { followRename, type Reversal, reverseStep } from './reverse.ts'
import { findPlace } from './steps.ts'
import { fateOf, leaveOut } from './withdrawn.ts'

export function planUndo(plan: Plan): void {
  const { record } = plan.stored
  const open = (file: string): Draft => plan.drafts.open(file, record.files[file]?.syntax ?? 'config')
  const chosen = record.adoptions.filter((adoption) => isChosen(plan, adoption))
  const recorded = record.adoptions.flatMap(({ steps }) => steps)
  const reverse = (step: Step): Reversal =>
    reverseStep(open(step.file), followRename(open(step.file), step, recorded))
  // Judged before anything is reversed, which itself takes servers out.
  const fates = new Map(chosen.map((adoption) => [adoption, fateOf(adoption, chosen, open)]))
  for (const adoption of chosen.toReversed()) {
    const fate = fates.get(adoption)
    if (fate) leaveOut(plan, adoption, fate)
    else reverseAdoption(plan, adoption, reverse)
  }
  plan.outcomes.reverse()

  const inUse = plan.filesWithMoves()
  const touched = new Set([...plan.undone].flatMap(({ steps }) => steps.map(({ file }) => file)))
  const files = Object.entries(record.files).filter(([file]) => touched.has(file))
  const done = files.filter(([file]) => !inUse.has(file))
  const kept = done.flatMap(([file, { shared }]) => settleGateway(plan, open(file), shared))
  for (const [file, { shared }] of done) {
    if (kept.includes(file)) continue
    for (const step of shared.toReversed()) reverseStep(open(file), step)
  }
  for (const [file, fileRecord] of files) restoreText(open(file), fileRecord)
}

/**
 * Removes the `serve` entry that adopt added to a file, unless the user has come to rely on it for servers of their
 * own. Then it returns the two files that must stay as they are.
 */
function settleGateway(plan: Plan, draft: Draft, shared: Step[]): string[] {
  const sets = shared.filter((step) => step.op === 'set')
  const [first] = sets
  const file = first && first.before === undefined && configOf(asMap(first.after))
  const path = first && findPlace(draft, first.path)
  if (!file || !path || draft.get(path) === undefined) return []
  // A repaired launcher is no edit of the user's.
  const [now, written] = [draft.get(path), sets.at(-1)?.after].map((entry) => withLauncher(asMap(entry), []))
  const isEdited = !isSame(now, written)
  const servers = listEntries(asMap(plan.drafts.open(file, 'config').value)).entries
  if (
    servers.some(({ fields }) => !fields.disabled) &&
    (isEdited || plan.stored.record.files[file]?.created)
  ) {
    plan.warnings.add(`${draft.file} keeps its entry ${path.at(-1)}, for your other servers in ${file}.`)
    return [draft.file, file]
  }
  draft.set(path, undefined)
  return []
}

function isChosen(plan: Plan, { client, server, file, dsh }: Adoption): boolean {
  const { options } = plan
  return (
    (options.client ?? client) === client &&
    (options.file === undefined || targetOf(options.file) === file) &&
    (options.profile === undefined || (dsh?.profiles.includes(options.profile) ?? client === 'dsh')) &&
    (!dsh || options.file !== undefined || dsh.home === homeOf(options)) &&
    plan.wants(server)
  )
}

/** The server returns to its old place before it leaves the new one, and stays if it cannot. */
function reverseAdoption(plan: Plan, adoption: Adoption, reverse: (step: Step) => Reversal): void {
  const { client, server, file, steps } = adoption
  const [returned] = steps.slice(-1).map(reverse)
  // It was deleted, and a new one of its name was adopted since. That one has just returned.
  if (
    returned === 'conflict' &&
    [...plan.undone].some((later) => later.server === server && later.file === file)
  ) {
    plan.undone.add(adoption)
    return
  }
  if (returned === 'conflict') {
    const detail =
      'its old entry was removed or replaced since, so it stays as it is now. The .bak file has the old one'
    plan.report({ client, server, file, action: 'skipped', reason: 'edited-since', detail, blocks: true })
    return
  }
  plan.undone.add(adoption)
  const results = steps.slice(0, -1).reverse().map(reverse)
  if (returned === 'missing') {
    plan.skip(
      { client, server, file },
      'not-found',
      'no entry has this name or command now. If you renamed it, it is still wrapped: remove the words up to -- from its command',
    )
    return
  }
  const detail = results.includes('kept')
    ? 'you edited its moved entry, so that one is kept, with disabled: true'
    : undefined
  plan.report({ client, server, file, action: 'restored', detail })
}

/** The steps give the right value. The stored diffs give its old spelling too, wherever they still fit. */
function restoreText(draft: Draft, { history, created }: FileRecord): void {
  if (draft.value === draft.before.value) return
  const { file, syntax } = draft.before
  const texts = [draft.before.text]
  for (const { from, hunks } of history.toReversed()) {
    const [text = ''] = texts
    // The run was killed before this write.
    if (sha256(text) === from) continue
    const patch = { oldFileName: file, newFileName: file, oldHeader: '', newHeader: '', hunks }
    const older = applyPatch(text, patch, { fuzzFactor: 2, autoConvertLineEndings: false })
    if (older !== false) texts.unshift(older)
  }
  for (const text of texts.slice(0, -1)) {
    const document = tryParse(text, file, syntax)
    if (!document || !isSame(document.value ?? null, draft.value ?? null)) continue
    draft.use(document)
    draft.isDropped = created && text === ''
    return
  }
  if (draft.value == null) draft.set([], syntax === 'patch' ? [] : {})
}
