import type { LockOptions } from 'proper-lockfile'

/** Takes the lock beside `file`, which need not exist, and returns the function that releases it. */
export async function lockFile(file: string, options: LockOptions = {}): Promise<() => Promise<void>> {
  // It adds exit and signal listeners, so only a host that changes files loads it.
  const { default: lockfile } = await import('proper-lockfile')
  // Its listener, if it is the only one, ends the process at a write past `ulimit -f`. Node alone just fails the write.
  if (!process.listeners('SIGXFSZ').includes(ignore)) process.on('SIGXFSZ', ignore)
  // After a suspend the lock may be lost. The default is to throw into the host, while the work still needs finishing.
  const release = await lockfile.lock(file, { realpath: false, onCompromised: ignore, ...options })
  return () => release().catch(ignore)
}

function ignore(): void {}
