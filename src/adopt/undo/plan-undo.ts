import { applyPatch } from 'diff'
import { type Draft, targetOf } from '../files/draft.ts'
import { homeOf } from '../patches/profiles.ts'
import type { Plan } from '../plan.ts'
import { tryParse } from '../text/document.ts'
import { isSame } from '../text/values.ts'
import type { Adoption, FileRecord } from './record.ts'
import { reverseStep } from './reverse.ts'

export function planUndo(plan: Plan): void {
  const { record } = plan.stored
  const open = (file: string): Draft => plan.drafts.open(file, record.files[file]?.syntax ?? 'config')
  const chosen = record.adoptions.filter((adoption) => isChosen(plan, adoption))
  for (const adoption of chosen.toReversed()) reverseAdoption(plan, adoption, open)
  plan.outcomes.reverse()

  const inUse = plan.filesWithMoves()
  const touched = new Set([...plan.undone].flatMap(({ steps }) => steps.map(({ file }) => file)))
  const files = Object.entries(record.files).filter(([file]) => touched.has(file))
  let isSharedLeft = false
  for (const [file, { shared, syntax }] of files) {
    if (inUse.has(file)) continue
    const draft = open(file)
    const results = shared.toReversed().map((step) => reverseStep(draft, step))
    if (results.includes('conflict') && syntax !== 'config' && syntax !== 'patch' && draft.exists) {
      isSharedLeft = true
      plan.warnings.add(
        `${file}: the gateway's entry was edited, so it stays. Remove it if you no longer want it.`,
      )
    }
  }
  for (const [file, fileRecord] of files) {
    const draft = open(file)
    // An entry that stays still needs its config.
    if (draft.value == null && isSharedLeft) draft.value = { servers: [] }
    restoreText(draft, fileRecord)
  }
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

/** All of one server's steps or none, so that it is never lost from both of its places. */
function reverseAdoption(plan: Plan, adoption: Adoption, open: (file: string) => Draft): void {
  const { client, server, file, steps } = adoption
  const saved = steps.map((step) => ({ draft: open(step.file), value: open(step.file).value }))
  const results = steps.toReversed().map((step) => reverseStep(open(step.file), step))
  if (results.includes('conflict')) {
    for (const { draft, value } of saved) draft.value = value
    const detail =
      'its old entry was removed or replaced since, so it stays as it is now. The .bak file has the old one'
    plan.report({ client, server, file, action: 'skipped', reason: 'edited-since', detail, blocks: true })
    return
  }
  plan.undone.add(adoption)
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
  for (const hunks of history.toReversed()) {
    const patch = { oldFileName: file, newFileName: file, oldHeader: '', newHeader: '', hunks }
    const older = applyPatch(texts[0] ?? '', patch, { fuzzFactor: 2, autoConvertLineEndings: false })
    if (older !== false) texts.unshift(older)
  }
  for (const text of texts.slice(0, -1)) {
    const document = tryParse(text, file, syntax)
    if (!document || !isSame(document.value ?? null, draft.value ?? null)) continue
    draft.use(document)
    draft.isDropped = created && text === ''
    return
  }
  draft.value ??= syntax === 'patch' ? [] : {}
}
