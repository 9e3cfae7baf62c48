import type { Readable, Writable } from 'node:stream'
import { directoryOf, findProgram, isDirectory, launchFault } from '../../config/locate.ts'
import type { StdioLaunch, Variables } from '../../config/types.ts'
import { MAX_MESSAGE_MIB, readLines } from '../../protocol/lines.ts'
import { endsWithMessage } from '../../protocol/salvage.ts'
import { messageOf } from '../../support/errors.ts'
import { expandHome } from '../../support/folders.ts'
import { finishesWithin } from '../../support/time.ts'
import { withhold } from '../environment.ts'
import { runnerChoices } from '../runner/choices.ts'
import type { Plan, Written } from '../runner/deciding.ts'
import { runnerOf } from '../runner/recognize.ts'
import type { LaunchContext, Receiver, Transport } from '../transport.ts'
import { planUvx } from '../uvx/plan.ts'
import { Child } from './child.ts'
import { fillPlaceholders, resolveEnvFrom } from './env-from.ts'
import { Tail } from './tail.ts'

const EOF_GRACE_MS = 2000
const FLOOD = { windowMs: 10_000, lines: 50_000, bytes: 64 * 2 ** 20 }

/** One run of a stdio server. */
export class ServerProcess implements Transport {
  /** Resolves once the server can answer no more, with the cause. */
  readonly ended: Promise<string>
  readonly stdin: Writable
  readonly stdout: Readable
  readonly #stderr = new Tail()
  readonly #stray = new Tail()
  #fail!: (cause: string) => void
  #failed = false
  #window = { start: 0, lines: 0, bytes: 0 }

  static async start(launch: StdioLaunch, context: LaunchContext): Promise<ServerProcess> {
    const { inherited, secrets, signal } = context
    const fetched = await resolveEnvFrom(launch, inherited, secrets, signal)
    const own = { ...launch.env, ...fetched }
    const written = {
      command: expandHome(launch.command),
      args: fillPlaceholders(launch.args, fetched),
      // On Windows, an inherited `PATH` would otherwise win over the entry's `Path`.
      env: { ...withhold(inherited, [...(launch.withheld ?? []), ...Object.keys(own)]), ...own },
      cwd: directoryOf(launch),
    }
    // While our folder is deleted, the server inherits it, as one that the client had started would still have it.
    const isFolderGone = launch.cwd === undefined && !isDirectory(written.cwd)
    const plan: Plan = isFolderGone
      ? { ...written, cwd: undefined }
      : await planStart(launch, written, inherited)
    try {
      signal.throwIfAborted()
      return new ServerProcess(await Child.spawn(plan), plan, context)
    } catch (error) {
      plan.settle?.()
      signal.throwIfAborted()
      throw new Error(launchFault(launch, inherited) ?? `the command could not run: ${messageOf(error)}`)
    }
  }

  private constructor(
    private readonly child: Child,
    private readonly plan: Plan,
    private readonly context: LaunchContext,
  ) {
    const { stdin, stdout, stderr } = child.process
    this.stdin = stdin
    this.stdout = stdout
    this.ended = new Promise((resolve) => {
      this.#fail = (cause) => {
        this.#failed = true
        this.#settle()
        resolve(cause)
        void child.end(0)
      }
    })
    void child.exited.then((how) => this.#fail(`the process ${how}`))
    stderr.on('data', (chunk: Buffer) => this.#stderr.add(chunk))
    if (context.echo) readLines(stderr, { line: (line) => this.#echo(line) })
    stdout.on('end', async () => {
      if (!(await finishesWithin(child.exited, EOF_GRACE_MS))) this.#fail('the process closed its stdout')
    })
  }

  get pid(): number | undefined {
    return this.child.process.pid
  }

  send(line: Buffer): void {
    this.stdin.write(line)
  }

  read({ deliver, overhear }: Pick<Receiver, 'deliver' | 'overhear'>): void {
    if (overhear) this.child.process.stderr.on('data', overhear)
    readLines(this.stdout, {
      line: (bytes, mayBeCut) => {
        if (this.plan.settle && bytes.includes('"jsonrpc"')) this.#settle()
        // Half a message from a dying server must not pass for an answer.
        if (!this.#failed && (!mayBeCut || endsWithMessage(bytes.toString()))) deliver(bytes)
      },
      isWhole: endsWithMessage,
      overflow: () =>
        this.#fail(`it sent a message over the limit of ${MAX_MESSAGE_MIB} MiB, and was stopped`),
    })
  }

  /** Takes a line of stdout that is not a message. A banner is harmless, and only a flood stops the server. */
  noteStray(line: Buffer): void {
    this.#stray.add(line)
    this.#echo(line)
    this.noteUnasked(line)
  }

  noteUnasked(line: Buffer): void {
    const now = performance.now()
    if (now - this.#window.start > FLOOD.windowMs) this.#window = { start: now, lines: 0, bytes: 0 }
    this.#window.bytes += line.length
    if (++this.#window.lines > FLOOD.lines || this.#window.bytes > FLOOD.bytes) {
      this.#fail(`it flooded stdout (over ${FLOOD.lines} lines or 64 MiB in 10 s), and was stopped`)
    }
  }

  lastOutput(): string {
    const stderr = this.#stderr.show(this.context.secrets)
    const stray = this.#stray.show(this.context.secrets)
    return `${stderr && `\nIts last stderr:\n${stderr}`}${stray && `\nIts last stdout that was not MCP:\n${stray}`}`
  }

  /** Resolves when its whole group is gone. */
  stop(): Promise<void> {
    return this.child.end(EOF_GRACE_MS)
  }

  #settle(): void {
    this.plan.settle?.()
    this.plan.settle = undefined
  }

  #echo(line: Buffer): void {
    this.context.echo?.(this.context.secrets.mask(line.toString().trimEnd()))
  }
}

/** Takes a package runner out of the way. In any doubt, the command runs as written. */
async function planStart(launch: StdioLaunch, written: Written, inherited: Variables): Promise<Plan> {
  const runner = runnerOf(launch)
  const command = runner && findProgram(launch, inherited)
  if (!command) return written
  try {
    const plan = runner === 'npx' ? (await import('../npx/plan.ts')).planNpx : planUvx
    return plan(
      { ...written, command },
      { earlier: runnerChoices.get(launch), keep: (choice) => runnerChoices.set(launch, choice) },
    )
  } catch {
    // A file that we could not read or write is a doubt like any other. So is a planner that an upgrade removed.
    return written
  }
}
