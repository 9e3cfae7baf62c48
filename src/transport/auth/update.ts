import { existsSync, mkdirSync, rmSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import pLimit, { type LimitFunction } from 'p-limit'
import { codeOf } from '../../support/errors.ts'
import { lockFile } from '../../support/lock.ts'
import { namesIn } from '../../support/owner.ts'
import { sleep } from '../../support/time.ts'
import { whyNotWritten, writeWhole } from '../../support/write-whole.ts'
import {
  bindingOf,
  type Credentials,
  credentialsFile,
  FORMAT_VERSION,
  type OAuthLaunch,
  readCredentials,
} from './credentials.ts'
import { dropUnsaved, keepUnsaved, saveUnsaved } from './unsaved.ts'

/** A minute in all, which outlasts both a slow refresh and the 10 s after which a dead holder's lock is taken. */
const LOCK_TRIES = 600
const LOCK_POLL_MS = 100
const SAVE_RETRY_MS = 250

/** By file: whose turn it is in this process, and the lock that keeps the other processes out. */
const turns = new Map<
  string,
  { queue: LimitFunction; release?: () => Promise<void>; retry?: NodeJS.Timeout }
>()

/**
 * Changes the credentials while no other process can. `change` sees them as they are now. With `onUnsaved`, a change
 * that cannot be written still holds in this process, and is written as soon as it can be.
 */
export function updateCredentials(
  launch: OAuthLaunch,
  change: (current: Credentials) => Credentials | Promise<Credentials>,
  onUnsaved?: (message: string) => void,
): Promise<Credentials> {
  const file = credentialsFile(launch)
  return withLock(file, async () => {
    const before = readCredentials(launch)
    const after = await change(before)
    if (after === before) return before
    const stored = { version: FORMAT_VERSION, binding: bindingOf(launch), ...after }
    const text = `${JSON.stringify(stored, undefined, 2)}\n`
    try {
      writeWhole(file, text, { mode: 0o600 })
      dropUnsaved(file)
    } catch (error) {
      const message = `${file} cannot be written: ${whyNotWritten(error)}`
      if (!onUnsaved) throw new Error(message)
      keepUnsaved(file, text)
      onUnsaved(message)
    }
    return after
  })
}

/** Returns what `read` made of the file before it went. */
export async function removeCredentials<Read>(
  file: string,
  read: () => Read | undefined,
): Promise<Read | undefined> {
  const remove = async (): Promise<Read | undefined> => {
    const found = existsSync(file) ? read() : undefined
    // A write that was killed before its rename has left tokens under a longer name.
    for (const name of namesIn(dirname(file)))
      if (name.startsWith(basename(file)) && !name.endsWith('.lock'))
        rmSync(join(dirname(file), name), { force: true })
    return found
  }
  // First without the lock: a full disk may have no room for one, and a process with unsaved tokens holds it until now.
  const first = await remove()
  // A refresh that was under way may have written the file again.
  const second = await withLock(file, remove).catch((error: unknown) => {
    if (codeOf((error as Error).cause) !== 'ENOSPC') throw error
  })
  return second ?? first
}

/** The lock stays while tokens are unsaved: another process would spend the old refresh token, and end the sign-in. */
function withLock<T>(file: string, work: () => Promise<T>): Promise<T> {
  const turn = turns.get(file) ?? { queue: pLimit(1) }
  turns.set(file, turn)
  return turn.queue(async () => {
    turn.release ??= await lock(file)
    try {
      return await work()
    } finally {
      clearTimeout(turn.retry)
      if (saveUnsaved(file)) {
        await turn.release()
        turn.release = undefined
      } else turn.retry = setTimeout(() => void withLock(file, async () => {}), SAVE_RETRY_MS).unref()
    }
  })
}

/** The library's own retries would also spend their minute on a folder that cannot be written. */
async function lock(file: string): Promise<() => Promise<void>> {
  for (let tries = 1; tries <= LOCK_TRIES; tries++) {
    try {
      mkdirSync(dirname(file), { recursive: true, mode: 0o700 })
      return await lockFile(file)
    } catch (cause) {
      if (codeOf(cause) !== 'ELOCKED')
        throw new Error(`${file} cannot be locked: ${whyNotWritten(cause)}`, { cause })
      await sleep(LOCK_POLL_MS)
    }
  }
  throw new Error(
    `another lazy-mcp process has held ${file} for a minute. It may be waiting for space on the disk`,
  )
}
