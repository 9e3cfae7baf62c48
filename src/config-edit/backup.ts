import { existsSync, mkdirSync, statSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { whyNotWritten, writeWhole } from '../support/write-whole.ts'
import { dataFolder } from './data-folder.ts'

/** Copies a file beside itself, but never into a git work tree: what ignores the file would not ignore its copy. */
export function backUp(file: string, bytes: Buffer, purpose: string): string {
  const folder = isInWorkTree(dirname(file)) ? join(dataFolder(), 'backups') : dirname(file)
  const stamp = new Date().toISOString().slice(0, 19).replace(/[-:]/g, '').replace('T', '-')
  const name = join(folder, `${basename(file)}.bak-${stamp}-before-${purpose}`)
  let backup = name
  for (let count = 2; existsSync(backup); count++) backup = `${name}-${count}`
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 })
    writeWhole(backup, bytes, { mode: statSync(file).mode })
  } catch (error) {
    throw new Error(`${backup}: cannot write the backup: ${whyNotWritten(error)}`)
  }
  return backup
}

function isInWorkTree(folder: string): boolean {
  return existsSync(join(folder, '.git')) || (folder !== dirname(folder) && isInWorkTree(dirname(folder)))
}
