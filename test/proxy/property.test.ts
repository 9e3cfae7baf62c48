import { setImmediate as tick } from 'node:timers/promises'
import fc from 'fast-check'
import { vi } from 'vitest'
import { toLine } from '../../src/protocol/envelope.ts'
import type { Transport } from '../../src/transport/transport.ts'
import { proxyOver } from '../support/in-process.ts'
import { expect, test } from '../support/test.ts'

/** Servers that move only when told to, so that every interleaving can be reached. */
class Servers {
  readonly ran: unknown[] = []
  living = 0
  mostAtOnce = 0
  inbox: any[] = []
  crash = () => {}
  failsNextLaunch = false
  #deliver = (_line: Buffer) => {}

  async launch(): Promise<Transport> {
    if (this.failsNextLaunch) {
      this.failsNextLaunch = false
      throw new Error('no such program')
    }
    this.mostAtOnce = Math.max(this.mostAtOnce, ++this.living)
    const inbox: any[] = []
    this.inbox = inbox
    return {
      ended: new Promise((resolve) => {
        this.crash = () => resolve('it crashed')
      }),
      send: (line) => {
        const message = JSON.parse(String(line))
        if (message.method === 'tools/call') this.ran.push(message.id)
        if (message.id !== undefined) inbox.push(message)
      },
      read: ({ deliver }) => {
        this.#deliver = deliver
      },
      noteStray: () => {},
      lastOutput: () => '',
      stop: async () => {
        await tick()
        this.living--
      },
    }
  }

  /** Also answers what was cancelled, and may do so after its stop. */
  answer(index: number, times: number) {
    const [message] = this.inbox.splice(index % this.inbox.length, 1)
    const result = { capabilities: { tools: {} }, tools: [], for: message?.id }
    for (let n = 0; message && n < times; n++) this.#deliver(toLine({ id: message.id, result }))
  }
}

const step = fc.tuple(
  fc.constantFrom(
    'call',
    'call',
    'list',
    'ping',
    'cancel',
    'answer',
    'answer',
    'answer',
    'answer twice',
    'idle',
    'crash',
    'break',
  ),
  fc.nat(5),
  fc.boolean(),
)

test('every request that was not cancelled gets exactly one answer, and no call runs twice', async ({
  w,
}) => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] })
  w.onDispose(() => vi.useRealTimers())
  const seen = { results: 0, errors: 0 }
  const property = fc.asyncProperty(fc.array(step, { maxLength: 60, size: 'max' }), async (steps) => {
    const servers = new Servers()
    const answers: any[] = []
    const take = (line: Buffer) => answers.push(JSON.parse(String(line)))
    const relay = proxyOver(w.cache, () => servers.launch(), take, { idleTimeout: 1 / 60 })
    const asked: (string | number)[] = []
    const cancelled = new Set<unknown>()
    const request = (method: string) => {
      asked.push(asked.length % 2 ? String(asked.length - 1) : asked.length)
      relay.receive(toLine({ id: asked.at(-1), method, params: {} }))
    }
    request('initialize')
    relay.receive(toLine({ method: 'notifications/initialized' }))
    for (const [action, n, yields] of steps) {
      if (action === 'call' || action === 'list') request(`tools/${action}`)
      if (action === 'ping') request('ping')
      if (action.startsWith('answer')) servers.answer(n, action === 'answer' ? 1 : 2)
      if (action === 'idle') vi.advanceTimersByTime(2500)
      if (action === 'crash') servers.crash()
      if (action === 'break') servers.failsNextLaunch = true
      if (action === 'cancel' && n + 1 < asked.length) {
        cancelled.add(asked.at(-1 - n))
        relay.receive(toLine({ method: 'notifications/cancelled', params: { requestId: asked.at(-1 - n) } }))
      }
      if (yields) await tick()
    }
    for (let round = 0; round < 8; round++) {
      await tick()
      while (servers.inbox.length > 0) servers.answer(0, 1)
    }
    await tick()

    for (const id of asked) {
      const count = answers.filter((answer) => answer.id === id).length
      expect(cancelled.has(id) ? [0, 1] : [1]).toContain(count)
    }
    for (const { id, result, error } of answers.filter((answer) => 'id' in answer)) {
      expect(asked).toContain(id)
      if (servers.ran.includes(id))
        expect(result?.for ?? /may have run/.test(error.message)).toBe(result ? id : true)
      seen[result ? 'results' : 'errors']++
    }
    expect(new Set(servers.ran).size).toBe(servers.ran.length)
    await relay.close()
    expect([servers.living, servers.mostAtOnce <= 1]).toEqual([0, true])
  })
  await fc.assert(property, { seed: 20_270_102, numRuns: 400 })
  expect(Math.min(seen.results, seen.errors)).toBeGreaterThan(200)
})
