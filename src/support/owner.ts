// Temporary files carry their maker in their name, so that a later process can tell which were left by a kill.
import { createHash, randomBytes } from 'node:crypto'
import { lstatSync, readdirSync, readlinkSync, rmSync } from 'node:fs'
import { hostname } from 'node:os'
import { join } from 'node:path'
import { codeOf } from './errors.ts'

const OWNED = /lazy-mcp-([0-9a-f]{8})-(\d+)-[0-9a-f]{8}\.tmp$/

/** The maker of one from another scope cannot be asked for. A renamed machine and a restarted container leave those. */
const FOREIGN_KEPT_MS = 7 * 24 * 3_600_000

/** A new name, or end of a name, for something that must not outlive this process. */
export function temporaryName(): string {
  return `lazy-mcp-${pidScope()}-${process.pid}-${randomBytes(4).toString('hex')}.tmp`
}

/** Removes the temporary files and folders in `folder` whose process has gone. */
export function removeAbandoned(folder: string): void {
  const scope = pidScope()
  for (const name of namesIn(folder)) {
    const [, itsScope, pid] = OWNED.exec(name) ?? []
    const path = join(folder, name)
    if (itsScope === scope ? !isRunning(Number(pid)) : itsScope && isOld(path)) removeIfMine(path)
  }
}

/** Empty for a folder that is missing or cannot be read. */
export function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder)
  } catch {
    return []
  }
}

/** The temporary folder is everybody's. What cannot be removed now is tried again by the next process. */
export function removeIfMine(path: string): void {
  try {
    const { uid } = lstatSync(path)
    if (uid === (process.geteuid?.() ?? uid)) rmSync(path, { recursive: true, force: true })
  } catch {
    // Another process was quicker, or Windows has the file open.
  }
}

/** A process id means nothing on another machine or in another container, which may share the folder. */
function pidScope(): string {
  return createHash('sha256').update(`${hostname()} ${pidNamespace()}`).digest('hex').slice(0, 8)
}

function pidNamespace(): string {
  try {
    return readlinkSync('/proc/self/ns/pid')
  } catch {
    // Only Linux has them.
    return ''
  }
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0)
  } catch (error) {
    return codeOf(error) !== 'ESRCH'
  }
}

function isOld(path: string): boolean {
  try {
    return Date.now() - lstatSync(path).mtimeMs > FOREIGN_KEPT_MS
  } catch {
    // Another process was quicker.
    return false
  }
}
