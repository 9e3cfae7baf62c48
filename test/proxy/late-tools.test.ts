import { textOf } from '../support/peer.ts'
import { eventually, expect, test } from '../support/test.ts'
import { untilStopped, visit, wrap } from './support.ts'

const CHANGED = 'notifications/tools/list_changed'

/** Adds the tool `late` some time after the handshake, or after a call of `load`. */
const SERVER = `
const [, , after, ms] = process.argv
const send = (message) => console.log(JSON.stringify({ jsonrpc: '2.0', ...message }))
const tools = [{ name: 'early' }, { name: 'load' }]
require('fs').appendFileSync('s.log', JSON.stringify({ started: process.pid }) + '\\n')
require('readline').createInterface({ input: process.stdin }).on('close', process.exit).on('line', (line) => {
  const { id, method, params } = JSON.parse(line)
  if ([method, params?.name].includes(after))
    setTimeout(() => tools.push({ name: 'late' }) && send({ method: '${CHANGED}' }), ms)
  if (method === 'initialize') send({ id, result: { capabilities: { tools: { listChanged: true } } } })
  if (method === 'tools/list') send({ id, result: { tools } })
  if (method === 'tools/call')
    send({ id, result: { content: [{ type: 'text', text: tools.some(({ name }) => name === params.name) ? 'ran' : 'unknown' }] } })
})`

test.for([
  ['initialize', 4000, ['early', 'load', 'late']],
  ['load', 600, ['early', 'load']],
] as const)(
  'a tool that arrives %s + %i ms is stored only if no call caused it',
  { timeout: 60_000 },
  async ([after, ms, stored], { w }) => {
    const command = [process.execPath, w.write('late.cjs', SERVER), after, String(ms)]
    const launch = async () => {
      const peer = wrap(w, command)
      await peer.initialize()
      await peer.toolNames()
      return peer
    }
    expect(await visit(w, command)).toEqual(['early', 'load'])
    const used = await launch()
    await used.call('load')
    await eventually(() => expect(used.notifications(CHANGED)).toHaveLength(1))
    await used.close()

    const watched = await launch()
    await untilStopped(w)
    await watched.close()
    expect(w.starts('s')).toHaveLength(3)

    const asleep = await launch()
    expect(await asleep.toolNames()).toEqual(stored)
    expect(w.starts('s')).toHaveLength(3)
    expect(textOf(await asleep.call(stored.at(-1)!))).toBe('ran')
    if (after === 'load') await eventually(() => expect(asleep.notifications(CHANGED)).toHaveLength(1))
    await asleep.close()
    expect(await visit(w, command)).toEqual(stored)
    expect(w.starts('s')).toHaveLength(4)
  },
)
