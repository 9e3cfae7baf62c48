import { mkdir, rm } from 'node:fs/promises'
import { dirname } from 'node:path'
import writeFileAtomic from 'write-file-atomic'
import { codeOf } from '../../support/errors.ts'
import { sleep } from '../../support/time.ts'
import {
  bindingOf,
  type Credentials,
  credentialsFile,
  FORMAT_VERSION,
  type OAuthLaunch,
  readCredentials,
} from './credentials.ts'

/** A minute in all, which outlasts both a slow refresh and the 10 s after which a dead holder's lock is taken. */
const LOCK_TRIES = 600
const LOCK_POLL_MS = 100

/** Changes the credentials while no other process can. `change` sees them as they are now. */
export function updateCredentials(
  launch: OAuthLaunch,
  change: (current: Credentials) => Credentials | Promise<Credentials>,
): Promise<Credentials> {
  return withLock(launch, async (file) => {
    const before = readCredentials(launch)
    const after = await change(before)
    if (after === before) return before
    const stored = { version: FORMAT_VERSION, binding: bindingOf(launch), ...after }
    await writeFileAtomic(file, `${JSON.stringify(stored, undefined, 2)}\n`, { mode: 0o600 })
    return after
  })
}

/** Returns what was removed, as far as it could be read. */
export function removeCredentials(launch: OAuthLaunch): Promise<Credentials | undefined> {
  return withLock(launch, async (file) => {
    try {
      return readCredentials(launch)
    } catch {
      // Removing is the cure for a file that cannot be used.
      return undefined
    } finally {
      await rm(file, { force: true })
    }
  })
}

async function withLock<T>(launch: OAuthLaunch, work: (file: string) => Promise<T>): Promise<T> {
  const file = credentialsFile(launch)
  await mkdir(dirname(file), { recursive: true, mode: 0o700 })
  const release = await lock(file)
  try {
    return await work(file)
  } finally {
    await release().catch(() => 'the lock was lost')
  }
}

/** The library's own retries would also spend their minute on a folder that cannot be written. */
async function lock(file: string): Promise<() => Promise<void>> {
  // It adds exit and signal listeners, so only a host that changes credentials loads it.
  const { default: lockfile } = await import('proper-lockfile')
  for (let tries = 1; ; tries++) {
    try {
      // After a suspend the lock may be lost. The default is to throw into the host, and new tokens still need saving.
      return await lockfile.lock(file, { realpath: false, onCompromised: () => {} })
    } catch (error) {
      if (codeOf(error) !== 'ELOCKED' || tries === LOCK_TRIES) throw error
      await sleep(LOCK_POLL_MS)
    }
  }
}
