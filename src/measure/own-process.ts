import { join } from 'node:path'
import type { ServerConfig } from '../config/types.ts'
import { messageOf } from '../support/errors.ts'
import { writeWhole } from '../support/write-whole.ts'
import type { Start } from './cost.ts'
import { commandConfig } from './one-server.ts'
import type { Trials } from './trial.ts'

/**
 * Measures a real `lazy-mcp serve` as any other server is measured. Its config has the servers' names alone:
 * a sleeping server's command is never run, and the real ones may hold secrets that must not reach the disk.
 */
export async function tryOwnProcess(program: string, names: string[], trials: Trials): Promise<Start> {
  const file = join(trials.host.cacheFolder, 'config.json')
  const servers = names.map((serverName) => ({ serverName, command: 'unused' }))
  writeWhole(file, JSON.stringify({ servers }), { isDisposable: true })
  const [serve] = commandConfig([process.execPath, program, 'serve', '--config', file]).servers
  const { native } = await trials.run(serve as ServerConfig).catch((error: unknown) => {
    throw new Error(`lazy-mcp serve ${messageOf(error)}`)
  })
  return native
}
