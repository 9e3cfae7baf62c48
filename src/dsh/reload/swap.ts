import type { Secrets } from '../../support/secrets.ts'
import { finishesWithin } from '../../support/time.ts'
import { type Entry, failedPartsOf, fibersOf, phaseOf, type Root, stateOf } from '../compat/cordis.ts'
import type { Agent } from '../compat/host.ts'
import { describeFault } from './fault.ts'
import { Lifecycle, tooSlow } from './lifecycle.ts'
import { isNativeServer } from './match.ts'
import type { Plan } from './plan.ts'
import { secretsOfRows } from './row-secrets.ts'
import { nativeTools } from './servers.ts'

/** Carries out a plan, all or none. No call may run meanwhile. */
export class Swap {
  readonly #hard: Lifecycle[]
  readonly #soft: Lifecycle[]
  readonly #wereActive: Entry[]
  readonly #hadTools: Entry[]
  readonly #secrets: Secrets

  constructor(
    private readonly root: Root,
    private readonly plan: Plan,
    private readonly timeoutMs: number,
    private readonly agent: Agent | undefined,
  ) {
    this.#hard = plan.hard.map((entry) => new Lifecycle(entry, timeoutMs))
    this.#soft = plan.soft.map((entry) => new Lifecycle(entry, timeoutMs))
    this.#wereActive = [...plan.involved].filter((entry) => phaseOf(entry) === 'active')
    this.#secrets = secretsOfRows(plan.involved)
    this.#hadTools = plan.soft.filter((entry) => isNativeServer(entry) && this.#hasTools(entry))
  }

  async run(): Promise<void> {
    const { code } = this.plan
    const restoreCache = code?.cache.evict(code.files, code.isOwn)
    try {
      for (const entry of this.plan.hard) await this.#step(entry, 'import', () => this.#import(entry))
    } catch (error) {
      restoreCache?.()
      throw new Error(`${(error as Error).message} Nothing was restarted: the old code runs on.`)
    }
    try {
      await this.#stop(this.#hard)
      for (const life of this.#hard) await this.#step(life.entry, 'apply', () => life.start())
      for (const life of this.#soft) await this.#step(life.entry, 'apply', () => life.reapply())
      await this.#verify()
    } catch (error) {
      throw new Error(`${(error as Error).message} ${await this.#rollBack(restoreCache)}`)
    }
  }

  async #import({ parent, options }: Entry): Promise<void> {
    if (!(await finishesWithin(parent.tree.import(options.name), this.timeoutMs)))
      throw new Error(tooSlow(this.timeoutMs))
  }

  async #stop(lives: Lifecycle[]): Promise<void> {
    for (const life of lives.toReversed()) await this.#step(life.entry, 'stop', () => life.stop())
  }

  async #verify(): Promise<void> {
    await this.#settle()
    for (const entry of this.#wereActive) {
      await this.#step(entry, 'apply', async () => {
        const fiber = stateOf(entry)
        if (fiber?.inertia) throw new Error(tooSlow(this.timeoutMs))
        await fiber?.await()
        if (this.plan.isUp(entry)) return
        await failedPartsOf(this.root, entry).at(-1)?.await()
        const services = Object.keys(fiber?.inject ?? {}).join(', ')
        throw new Error(
          `it is ${phaseOf(entry)}, as one of the services that it injects is missing: ${services}`,
        )
      })
    }
    // The native client stays active when its server fails.
    const silent = this.#hadTools.find((entry) => !this.#hasTools(entry))
    if (silent)
      throw new Error(`the server of ${silent.id} came back with no tools. Its output is on DSH's stderr.`)
  }

  #hasTools(entry: Entry): boolean {
    return nativeTools(this.root, entry, this.agent).length > 0
  }

  /** Waits for what Cordis restarts by itself. */
  async #settle(): Promise<void> {
    const deadline = performance.now() + this.timeoutMs
    const changing = (): Promise<void>[] =>
      fibersOf(this.root).flatMap(({ entry, inertia }) =>
        entry && inertia && this.plan.involved.has(entry) ? [inertia] : [],
      )
    for (let tasks = changing(); tasks.length > 0; tasks = changing()) {
      if (!(await finishesWithin(Promise.all(tasks), deadline - performance.now()))) return
    }
  }

  /** Returns the sentence that tells how it went. */
  async #rollBack(restoreCache?: () => void): Promise<string> {
    const lives = [...this.#hard, ...this.#soft.filter(({ entry }) => !this.plan.isUp(entry))]
    const faults: string[] = []
    const note = (error: Error): void => void faults.push(error.message)
    await this.#stop(lives).catch(note)
    restoreCache?.()
    await this.#startEach(lives, note)
    // After 0.2.1, a dependent that has failed stays so when its service returns.
    const stuck = this.plan.dependents
      .filter(
        (entry) => this.#wereActive.includes(entry) && !this.plan.isUp(entry) && phaseOf(entry) !== 'pending',
      )
      .map((entry) => new Lifecycle(entry, this.timeoutMs))
    await this.#stop(stuck).catch(note)
    await this.#startEach(stuck, note)
    const down = this.#wereActive.filter((entry) => !this.plan.isUp(entry)).map(({ id }) => id)
    if (faults.length + down.length > 0) {
      return `The old code does not run either: ${faults[0] ?? `${down.join(', ')} did not come back.`} Fix the cause and reload again.`
    }
    return lives.length > 0 ? 'It was rolled back: the old code runs on.' : 'Fix the cause and reload again.'
  }

  async #startEach(lives: Lifecycle[], onFault: (error: Error) => void): Promise<void> {
    for (const life of lives) {
      await this.#step(life.entry, 'apply', () => life.start()).catch(onFault)
      life.resetOption()
    }
    await this.#settle()
  }

  async #step(entry: Entry, verb: string, work: () => Promise<void>): Promise<void> {
    try {
      await work()
    } catch (error) {
      const isOwn = this.plan.code?.isOwn ?? ((file) => !file.includes('@deepseek-ai'))
      const isOurs = (file: string): boolean => file === import.meta.filename
      const fault = describeFault(error, (file) => isOwn(file) && !isOurs(file), this.#secrets)
      throw new Error(`${entry.id} failed to ${verb}: ${fault}.`)
    }
  }
}
