import { execFile } from 'node:child_process'
import { basename, resolve } from 'node:path'
import { fileURLToPath } from 'node:url'
import { ownBin } from '../launcher.ts'

/** Runs adopt for the profile in a process of its own, since the edit makes DSH dispose of the row that asked. */
export function adoptFromHost(
  profileUrl: string,
  flags: string[],
): Promise<{ failed: boolean; text: string }> {
  const folder = fileURLToPath(profileUrl)
  const script = /\.[cm]?js$|[/\\]dsh$/.test(process.argv[1] ?? '') ? process.argv[1] : undefined
  const args = [
    'adopt',
    '--client',
    'dsh',
    '--profile',
    basename(folder),
    '--dsh-home',
    resolve(folder, '../..'),
  ]
  // In the desktop app, the executable is Electron.
  const options = { env: { ...process.env, ELECTRON_RUN_AS_NODE: '1' }, maxBuffer: 2 ** 26 }
  return new Promise((done) => {
    execFile(
      process.execPath,
      [ownBin(), ...args, '--dsh-script', script ?? '', ...flags],
      options,
      (error, stdout, stderr) =>
        done({ failed: error !== null, text: (stdout + stderr).trim() || String(error?.message) }),
    )
  })
}
