import { mkdirSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { removeAbandoned, removeIfMine, temporaryName } from './owner.ts'

export interface TemporaryFolder {
  path: string
  remove(): void
}

const open = new Set<TemporaryFolder>()

/** A private folder that goes when we exit. After a kill, the next process that makes one or serves removes it. */
export function makeTemporaryFolder(): TemporaryFolder {
  removeAbandoned(tmpdir())
  const folder = {
    path: join(tmpdir(), temporaryName()),
    remove() {
      removeIfMine(folder.path)
      open.delete(folder)
      if (open.size === 0) process.off('exit', removeAll)
    },
  }
  mkdirSync(folder.path, { mode: 0o700 })
  if (open.size === 0) process.on('exit', removeAll)
  open.add(folder)
  return folder
}

function removeAll(): void {
  for (const folder of open) folder.remove()
}
