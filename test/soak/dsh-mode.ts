import { once } from 'node:events'
import { createServer, type Socket } from 'node:net'
import { createInterface } from 'node:readline'
import { Dsh } from '../support/dsh.ts'
import { driver, outcomeOf } from '../support/dsh-reload.ts'
import type { Mode } from './modes.ts'
import type { Site } from './site.ts'

/** Runs inside DSH. A line with `input` calls `mcp` through DSH's own registry, and one without cancels. */
const bridge = (path: string) => `
  const socket = process.getBuiltinModule('net').connect(${JSON.stringify(path)})
  const open = new Map()
  for await (const line of process.getBuiltinModule('readline').createInterface({ input: socket })) {
    const { token, input } = JSON.parse(line)
    if (!input) { open.get(token)?.abort(); continue }
    open.set(token, new AbortController())
    void call('mcp', input, open.get(token).signal).catch(String).then((text) => {
      open.delete(token)
      if (socket.writable) socket.write(JSON.stringify({ token, text }) + '\\n')
    })
  }
  return 'done'`

export async function openDsh(site: Site, installed?: string): Promise<Mode> {
  const dsh = new Dsh(site.w, installed)
  const path = site.w.path('bridge')
  const listener = createServer().listen(path).unref()
  const row = driver(dsh, bridge(path))
  dsh.configure(site.config, row)
  const ended = outcomeOf(dsh)
  const [socket] = (await Promise.race([once(listener, 'connection'), ended])) as [Socket]
  const waiting = new Map<number, (text: string) => void>()
  createInterface({ input: socket }).on('line', (line) => {
    const { token, text } = JSON.parse(line)
    waiting.get(token)?.(text)
    waiting.delete(token)
  })
  const write = (message: object) => void socket.write(`${JSON.stringify(message)}\n`)
  return {
    pids: [dsh.pid],
    hasTimeout: true,
    hasConfig: true,
    send(input) {
      const { token } = input.args
      write({ token, input })
      return { answer: new Promise((resolve) => waiting.set(token, resolve)), cancel: () => write({ token }) }
    },
    onEdit: () => dsh.configure(site.config, row),
    async close() {
      socket.end()
      const outcome = await ended
      if (outcome !== 'done') throw new Error(outcome)
    },
  }
}
