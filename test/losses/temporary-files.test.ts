import { existsSync, readdirSync, utimesSync } from 'node:fs'
import { dirname } from 'node:path'
import { startHub } from '../support/hub.ts'
import { eventually, expect, test } from '../support/test.ts'

const big = (times: number) => ({ tool: 's__big', args: { unit: 'x', times } })
const fileIn = (answer: string) => / is in (.+) until/.exec(answer)![1]

test("the next host removes a killed one's saved outputs, and not a living one's", async ({ w }) => {
  const [killed, living] = [await w.serve([w.scripted('s')]), await w.serve([w.scripted('s')])]
  const files = [fileIn(await killed.ask(big(60_000))), fileIn(await living.ask(big(60_000)))]
  killed.child.kill('SIGKILL')
  await killed.exited
  await w.serve([])
  await eventually(() => expect(files.map((file) => existsSync(dirname(file)))).toEqual([false, true]))
  await living.close()
  expect(readdirSync(w.path('tmp'))).toEqual([])
})

test("the hub's sessions share one limit on saved outputs", async ({ w }) => {
  const hub = await startHub(w, [w.scripted('s', {}, { shared: true })])
  const files: string[] = []
  for (let count = 0; count < 6; count++) {
    const client = await hub.client().open()
    files.push(fileIn(await client.call('mcp', big(50 * 2 ** 20))))
  }
  expect(files.map(existsSync)).toEqual([false, true, true, true, true, true])
})

test("a departed client's saved outputs go at the session timeout", async ({ w }) => {
  const hub = await startHub(w, [w.scripted('s')], ['--session-timeout', '0.02'])
  const answer = await (await hub.client().open()).call('mcp', big(60_000))
  expect(fileIn(answer)).toContain(w.path('tmp'))
  await eventually(() => expect(readdirSync(w.path('tmp'))).toEqual([]))
})

test('a media file outlasts its command, and goes when it is old or past the total size', async ({ w }) => {
  const config = w.config([w.scripted('s')])
  const image = JSON.stringify({
    result: { content: [{ type: 'image', mimeType: 'image/png', data: 'AAAA' }] },
  })
  const save = async () =>
    /Saved to (.+) \]/.exec((await w.cli(['call', 's__reply', image, '--config', config])).stdout)![1]
  const age = (file: string, days: number) => utimesSync(dirname(file), 0, Date.now() / 1000 - days * 86_400)
  const [old, large, recent] = [await save(), await save(), await save()]
  age(old, 8)
  const foreign = w.write('tmp/lazy-mcp-media-of-mine/kept', '')
  age(foreign, 8)
  await w.serve([])
  await eventually(() => expect([old, large, recent].map(existsSync)).toEqual([false, true, true]))

  await w.run(['truncate', '-s', '256M', large])
  age(large, 1)
  expect([await save(), large, recent, foreign].map(existsSync)).toEqual([true, false, true, true])
})

test('what a process of another container or host name left goes after a week', async ({ w }) => {
  const [old, recent] = [1, 2].map((pid) => w.write(`tmp/lazy-mcp-00000000-${pid}-00000000.tmp`, ''))
  utimesSync(old, 0, Date.now() / 1000 - 8 * 86_400)
  await w.serve([])
  await eventually(() => expect([old, recent].map(existsSync)).toEqual([false, true]))
})
