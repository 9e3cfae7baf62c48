import type { ChildProcessWithoutNullStreams } from 'node:child_process'
import { once } from 'node:events'
import spawn from 'cross-spawn'
import type { Variables } from '../../config/types.ts'
import { programOnPath } from '../../support/programs.ts'
import { finishesWithin } from '../../support/time.ts'
import { asWritten } from './as-written.ts'
import { type Group, HURRIED_GRACE_MS, processGroup } from './group.ts'
import { postWatchdog } from './watchdog.ts'
import { windowsGroup } from './windows-group.ts'

export interface Command {
  command: string
  args: string[]
  env: Variables
  cwd?: string
  shell?: boolean
}

const TERM_GRACE_MS = 1000
/** Output may still be in the pipe at exit, but a descendant may also hold the pipe open for good. */
const DRAIN_MS = 100

const living = new Set<Child>()
let exiting = false

/** Ends every group within 400 ms, for a host that was signalled. Nothing starts after it. */
export async function endAllChildren(): Promise<void> {
  exiting = true
  await Promise.all([...living].map((child) => child.end(0)))
}

/** A process whose group ends with us, however we end. */
export class Child {
  /** Resolves after the exit and the last output, with words such as "exited with code 1". */
  readonly exited: Promise<string>
  readonly #group: Group
  /** Resolves when no process holds its output any more. */
  readonly #closed: Promise<unknown>
  readonly #dismissWatchdog: () => Promise<void>
  #ending?: Promise<void>
  #cutGraceShort?: () => void

  static async spawn({ command, args, env, cwd, shell }: Command): Promise<Child> {
    if (exiting) throw new Error('the host is exiting')
    const child = spawn(...asWritten(shell ? command : onPathFirst(command, env), args, env), {
      env,
      cwd,
      shell,
      detached: process.platform !== 'win32',
      windowsHide: true,
    }) as ChildProcessWithoutNullStreams
    if (child.pid === undefined) throw (await once(child, 'error'))[0]
    return new Child(child, process.platform === 'win32' ? windowsGroup(child) : processGroup(child))
  }

  private constructor(
    readonly process: ChildProcessWithoutNullStreams,
    group: Group,
  ) {
    this.#group = group
    this.#dismissWatchdog = postWatchdog(group)
    living.add(this)
    // A broken pipe means that the process has gone, which its exit reports with more detail.
    for (const pipe of [process.stdin, process.stdout, process.stderr]) pipe.on('error', () => {})
    this.#closed = new Promise((resolve) => process.on('close', resolve))
    this.exited = new Promise((resolve) => {
      // On Windows, a command that does not exist is reported here in place of an exit.
      process.on('error', (error) => resolve(`could not run (${error.message})`))
      process.on('exit', async (code, signal) => {
        await finishesWithin(this.#closed, DRAIN_MS)
        setImmediate(resolve, signal ? `was killed by ${signal}` : `exited with code ${code}`)
      })
    })
  }

  /** Closes stdin, waits up to `graceMs` for an exit, then signals the group. Resolves when all of it is gone. */
  end(graceMs: number): Promise<void> {
    if (graceMs === 0) this.#cutGraceShort?.()
    this.#ending ??= this.#end(graceMs)
    return this.#ending
  }

  /** Stops answering for the group. A finished helper may leave an agent behind on purpose. */
  async release(): Promise<void> {
    await this.#dismissWatchdog()
    for (const pipe of [this.process.stdin, this.process.stdout, this.process.stderr]) pipe.destroy()
    living.delete(this)
  }

  async #end(graceMs: number): Promise<void> {
    const cutShort = new Promise<void>((resolve) => {
      this.#cutGraceShort = resolve
    })
    this.process.stdin.end()
    if (graceMs > 0) await finishesWithin(Promise.race([this.exited, cutShort]), graceMs)
    const termGraceMs = (): number => (exiting ? HURRIED_GRACE_MS : TERM_GRACE_MS)
    await this.#group.end(termGraceMs)
    if (!(await finishesWithin(this.#closed, DRAIN_MS)))
      await this.#group.endJobs?.(this.#closed, termGraceMs())
    await finishesWithin(this.exited, 2 * DRAIN_MS)
    await this.release()
  }
}

/** Windows would take a project's own `npx.cmd` before the installed one. */
function onPathFirst(command: string, env: Variables): string {
  if (process.platform !== 'win32') return command
  const [, path = ''] = Object.entries(env).find(([name]) => name.toUpperCase() === 'PATH') ?? []
  return programOnPath(command, path) ?? command
}
