// The one way in which we write a file. write-file-atomic and atomically both call `write` once and rename
// whatever it took, so a full disk cuts the file. Node's `writeFileSync` writes on until it is done or fails.
import {
  closeSync,
  existsSync,
  fchmodSync,
  fchownSync,
  fsyncSync,
  openSync,
  realpathSync,
  renameSync,
  rmSync,
  type Stats,
  statSync,
  writeFileSync,
} from 'node:fs'
import { dirname } from 'node:path'
import { codeOf, messageOf } from './errors.ts'
import { removeAbandoned, temporaryName } from './owner.ts'

export interface WriteOptions {
  /** By default a file keeps its mode, and a new one is private. */
  mode?: number
  /** For a file that can be made again: it need not outlast a power cut. */
  isDisposable?: boolean
}

/** What a user who is not root gets for another's file, and anybody on a file system without owners or modes. */
const NOT_SETTABLE: unknown[] = ['EPERM', 'EINVAL', 'ENOSYS', 'ENOTSUP']

/** Gives the file all of `data`, or throws and leaves it as it was. A link is followed, and the owner stays. */
export function writeWhole(file: string, data: string | Uint8Array, options: WriteOptions = {}): void {
  const target = existsSync(file) ? realpathSync(file) : file
  const old = statSync(target, { throwIfNoEntry: false })
  const temporary = `${target}.${temporaryName()}`
  removeAbandoned(dirname(target))
  try {
    fill(temporary, data, old, options)
    renameSync(temporary, target)
  } finally {
    rmSync(temporary, { force: true })
  }
}

/** The cause of a failed write and its cure, in whole sentences. Node's own message names our temporary file. */
export function whyNotWritten(error: unknown): string {
  const code = codeOf(error)
  if (code === 'ENOSPC' || code === 'EDQUOT')
    return `the disk is full (${code}). Free some space, and try again.`
  if (code === 'EFBIG') return 'it would be over the limit on file size (EFBIG). Raise that, and try again.'
  if (code === 'EPERM' || code === 'EACCES' || code === 'EBUSY')
    return `the system refused (${code}). Check its permissions, close any program that has it open, and try again.`
  return `${messageOf(error)}.`
}

function fill(path: string, data: string | Uint8Array, old: Stats | undefined, options: WriteOptions): void {
  const descriptor = openSync(path, 'wx', 0o600)
  try {
    writeFileSync(descriptor, data)
    if (old) whereSettable(() => fchownSync(descriptor, old.uid, old.gid))
    whereSettable(() => fchmodSync(descriptor, options.mode ?? old?.mode ?? 0o600))
    // Some file systems report a full disk only here.
    if (!options.isDisposable) fsyncSync(descriptor)
  } finally {
    closeSync(descriptor)
  }
}

function whereSettable(set: () => void): void {
  try {
    set()
  } catch (error) {
    if (!NOT_SETTABLE.includes(codeOf(error))) throw error
  }
}
