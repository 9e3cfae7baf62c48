import { statSync } from 'node:fs'
import type { Adoption } from './undo/record.ts'

/** The mode that `file` needs so that the servers moving into it gain no readers. Undefined if it has that. */
export function narrowedMode(file: string, adoptions: Adoption[]): number | undefined {
  const modeOf = (path: string): number | undefined => statSync(path, { throwIfNoEntry: false })?.mode
  const mode = modeOf(file)
  if (mode === undefined) return undefined
  const arriving = adoptions.filter(({ steps }) => steps.some((step) => step.file === file))
  let narrowed = mode
  for (const origin of new Set(arriving.map((one) => one.file))) {
    const allowed = modeOf(origin) ?? mode
    if (!(allowed & 0o040)) narrowed &= ~0o070
    if (!(allowed & 0o004)) narrowed &= ~0o007
  }
  return narrowed === mode ? undefined : narrowed & 0o777
}
