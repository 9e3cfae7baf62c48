import { execFile } from 'node:child_process'
import { existsSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { promisify } from 'node:util'
import { Workspace } from '../support/workspace.ts'

export const IDLE_MINUTES = 0.005
export const PATIENCE_MS = 120_000

export async function until(what: string, isSo: () => unknown) {
  const deadline = performance.now() + PATIENCE_MS
  while (!(await isSo())) {
    if (performance.now() > deadline) throw new Error(`Waited in vain until ${what}.`)
    await sleep(100)
  }
}

/** The servers of one soak, their config and their cache, and what can be seen of them from outside. */
export class Site {
  readonly w = new Workspace()
  readonly names: string[]
  revision = 0

  /** `disk` is a tiny file system. Without one, the cache is never full. */
  constructor(
    servers: number,
    readonly disk?: string,
  ) {
    this.names = Array.from({ length: servers }, (_, at) => `s${at}`)
    this.w.env.NODE_OPTIONS = `--require ${JSON.stringify(join(import.meta.dirname, 'probe.cjs'))}`
    if (disk) this.w.env.LAZY_MCP_CACHE_DIR = join(disk, 'cache')
    this.w.write('ran.log', '')
    this.revise()
  }

  command(name: string) {
    return ['perl', join(import.meta.dirname, 'server.pl'), this.w.folder, name]
  }

  /** Each revision changes the launch of every third entry, from the first on, and a setting of all. */
  get config() {
    const servers = this.names.map((serverName, at) => {
      const [command, ...args] = this.command(serverName)
      const env = { REVISION: String(at % 3 === 0 ? this.revision : 0) }
      return { serverName, command, args, env, idleTimeout: IDLE_MINUTES, toolCallTimeoutMs: 1500 }
    })
    return { servers, idleTimeout: this.revision }
  }

  /** Edits the config, and what the servers list, so that each catalog must be written again. */
  revise() {
    this.revision++
    renameSync(this.w.write('next', `Revision ${this.revision}`), this.w.path('description'))
    renameSync(this.w.write('next', this.config), this.w.path('config.json'))
  }

  setDiskFull(isFull: boolean) {
    if (!this.disk) return
    const filler = join(this.disk, 'filler')
    if (!isFull) return rmSync(filler, { force: true })
    try {
      writeFileSync(filler, Buffer.alloc(8 * 2 ** 20))
    } catch (error: any) {
      if (error.code === 'ENOSPC') return
    }
    throw new Error('The disk did not fill.')
  }

  /** How often the servers logged each token, and `start`. */
  runs() {
    const counts = new Map<string, number>()
    for (const line of readFileSync(this.w.path('ran.log'), 'utf8').split('\n'))
      counts.set(line, (counts.get(line) ?? 0) + 1)
    return counts
  }

  async hasNoServer() {
    const { stdout } = await promisify(execFile)('ps', ['-A', '-ww', '-o', 'command='], {
      maxBuffer: 2 ** 26,
    })
    return !stdout.split('\n').some((line) => /^\S*perl /.test(line) && line.includes(this.w.folder))
  }

  /** Summed over the hosts. */
  async usage(pids: number[]) {
    const sum = { bytes: 0, descriptors: 0 }
    for (const pid of pids) process.kill(pid, 'SIGUSR2')
    for (const pid of pids) {
      const file = this.w.path('home', `usage-${pid}`)
      await until('a host tells its usage', () => existsSync(file))
      const { bytes, descriptors } = JSON.parse(readFileSync(file, 'utf8'))
      rmSync(file)
      sum.bytes += bytes
      sum.descriptors += descriptors
    }
    return sum
  }
}
