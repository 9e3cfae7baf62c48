import { sha256 } from '../catalog/hash.ts'
import { makeLauncherLast } from '../clients/launcher.ts'
import { applyChanges, type FileChange } from '../config-edit/apply.ts'
import { narrowedMode } from './file-modes.ts'
import type { Plan } from './plan.ts'
import { hunksBetween } from './undo/hunks.ts'
import { recordBytes, type UndoRecord } from './undo/record.ts'

/**
 * Writes the plan, and returns the backups. The record learns of a change before it lands and forgets it only
 * after it is reversed, so it covers the files at whatever moment the process is killed.
 */
export async function commit(plan: Plan): Promise<string[]> {
  const changes = plan
    .changedDrafts()
    .flatMap((draft) => draft.change() ?? [])
    .map((change) => ({ ...change, mode: narrowedMode(change.file, plan.adoptions) }))
  if (plan.usesLauncher) makeLauncherLast()
  if (changes.length === 0 && plan.undone.size === 0) return []

  const { file, bytes } = plan.stored
  const during = recordDuring(plan)
  const announce: FileChange = { file, before: bytes, after: recordBytes(during), isOurs: true }
  const forget = { ...announce, before: announce.after, after: recordBytes(recordAfter(plan, during)) }
  return applyChanges([announce, ...changes, ...(plan.options.undo ? [forget] : [])], {
    purpose: plan.options.undo ? 'undo' : 'adopt',
    async verify() {
      for (const check of plan.checks) await check()
    },
  })
}

function recordDuring(plan: Plan): UndoRecord {
  const { record } = plan.stored
  const files = { ...record.files }
  const inUse = plan.filesInUse()
  for (const { file, before, after, exists } of plan.changedDrafts()) {
    // With nothing left to undo in it, the file needs no way back.
    if (!inUse.has(file)) continue
    const known = files[file] ?? { syntax: before.syntax, created: !exists, shared: [], history: [] }
    files[file] = {
      ...known,
      shared: [...known.shared, ...plan.shared.filter((step) => step.file === file)],
      history: [
        ...known.history,
        { from: sha256(before.text), hunks: hunksBetween(after.text, before.text) },
      ],
    }
  }
  return { ...record, adoptions: [...record.adoptions, ...plan.adoptions], files }
}

function recordAfter(plan: Plan, during: UndoRecord): UndoRecord {
  const adoptions = plan.remaining()
  const inUse = plan.filesInUse()
  const withMoves = plan.filesWithMoves()
  const files = Object.entries(during.files)
    .filter(([file]) => inUse.has(file))
    .map(([file, known]) => [file, withMoves.has(file) ? known : { ...known, shared: [] }])
  return { ...during, adoptions, files: Object.fromEntries(files) }
}
