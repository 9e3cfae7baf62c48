import { setTimeout as sleep } from 'node:timers/promises'
import fc from 'fast-check'
import { finishesWithin } from '../../src/support/time.ts'
import type { Call, Mode } from './modes.ts'
import { PATIENCE_MS } from './site.ts'

const LANES = 16
const SAYS_NOT_RUN = /nothing ran|not run|did not run/i
/** What may befall a call beside a crash, an edit or a busy machine. Any other failure is a fault. */
const EXPLAINED = /exited with code 3|timed out|did not answer|unloaded|was stopped|nothing ran|not run/i

type Fate = 'answered' | 'cancelled' | 'refused' | 'failed'

/** Seeded calls, with faults among them, and the account of what became of each. */
export class Traffic {
  readonly faults: string[] = []
  readonly injected = { crash: 0, hang: 0, cancel: 0 }
  readonly #fates = new Map<number, Fate>()
  /** For each caller and server: the calls that were held back, and the processes on which a change ran. */
  readonly #states = new Map<string, { holds: number; changed: Set<string> }>()
  #tokens = 0

  constructor(
    private readonly mode: Mode,
    private readonly names: string[],
  ) {}

  /** Moves through the servers a few at a time, so that those behind stop as idle. `midway` runs among calls. */
  async round(seed: number, count: number, midway: () => void) {
    const dice = fc.sample(fc.noBias(fc.nat(2 ** 30)), { seed, numRuns: count })
    const period = Math.min(500, count)
    const hanging: Promise<unknown>[] = []
    let next = 0
    const lane = async () => {
      while (next < count && this.faults.length === 0) {
        const at = next++
        const die = dice[at]
        if (at === count >> 1) midway()
        const server =
          this.names[(Math.floor((at * this.names.length) / count) + (die % 3)) % this.names.length]
        const tool = die % 7 === 0 ? 'change' : 'look'
        const turn = (at + dice[0]) % period
        if (turn === 0) await this.call(server, tool, 'crash')
        else if (turn === period >> 1)
          hanging.push(this.call(server, tool, 'hang', this.mode.hasTimeout ? undefined : 200))
        else if (turn % 50 === 1) await this.call(server, tool, die % 2 ? 'hang' : 'answer', die % 5)
        else await this.call(server, tool, 'answer')
      }
    }
    await Promise.all(Array.from({ length: LANES }, lane))
    await Promise.all(hanging)
  }

  async call(server: string, tool: string, act: Call['args']['act'], cancelAfterMs?: number) {
    const token = this.#tokens++
    const call = { server, tool, args: { token, act } }
    const { answer, cancel } = this.mode.send(call)
    if (act !== 'answer') this.injected[act]++
    if (cancelAfterMs !== undefined) {
      answer.catch(() => 'nobody waits for it')
      if (cancelAfterMs > 0) await sleep(cancelAfterMs)
      cancel()
      this.injected.cancel++
      return void this.#fates.set(token, 'cancelled')
    }
    const answering = answer.then((first) => this.#repeatIfHeld(call, first))
    if (!(await finishesWithin(answering, PATIENCE_MS))) return void this.faults.push(`${token} was lost`)
    const text = await answering
    if (text.includes(`ran ${token} at`)) this.#fates.set(token, 'answered')
    else if (EXPLAINED.test(text)) this.#fates.set(token, SAYS_NOT_RUN.test(text) ? 'refused' : 'failed')
    else this.faults.push(`${token} (${act}) got: ${text}`)
    return text
  }

  async #repeatIfHeld(call: Call, first: string) {
    const key = `${call.server} for caller ${this.mode.callerOf?.(call) ?? 0}`
    const state = this.#states.get(key) ?? { holds: 0, changed: new Set() }
    this.#states.set(key, state)
    const isHeld = first.includes('state was reset (')
    if (isHeld) state.holds++
    const text = isHeld ? await this.mode.send(call, 'again').answer : first
    const [, process] = /Process (\d+)/.exec(text) ?? []
    if (process && call.tool === 'change') state.changed.add(process)
    return text
  }

  /** Holds what each caller was told against what the servers logged. */
  audit(runs: Map<string, number>) {
    const fates = { answered: 0, cancelled: 0, refused: 0, failed: 0 }
    const allowed = { answered: [1], refused: [0], cancelled: [0, 1], failed: [0, 1] }
    for (const [token, fate] of this.#fates) {
      const count = runs.get(String(token)) ?? 0
      if (!allowed[fate].includes(count)) this.faults.push(`${token} was ${fate}, and ran ${count} times`)
      fates[fate]++
    }
    let held = 0
    for (const [key, { holds, changed }] of this.#states) {
      if (changed.size > holds + 1)
        this.faults.push(`${key}: ${changed.size} processes were changed, after ${holds} holds`)
      held += holds
    }
    return { calls: this.#tokens, ...fates, held }
  }
}
