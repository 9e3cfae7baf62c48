import { readFileSync, rmSync } from 'node:fs'
import { openGateway } from 'lazy-mcp-gateway/library'
import { realServer } from '../support/paths.ts'
import { textOf } from '../support/peer.ts'
import { eventually, expect, test } from '../support/test.ts'
import type { Workspace } from '../support/workspace.ts'

async function setUp(w: Workspace, fields = {}) {
  const files = { serverName: 'files', command: process.execPath, args: [realServer('filesystem'), w.folder] }
  const peer = await w.serve([w.scripted('s', {}, fields), files])
  const run = (script: string) => peer.mcp({ script })
  return { peer, run, outputOf: async (script: string) => (await run(script)).content[0].text }
}

const idsIn = (text: string) => [...text.matchAll(/saved\("(\w+)"\)/g)].map(([, id]) => id)

test('a script filters a large file into another, and only its return reaches the model', async ({ w }) => {
  const rows = Array.from({ length: 20_000 }, (_, id) => ({
    id,
    city: id % 5000 ? 'Oslo' : '北京',
    pad: 'x'.repeat(60),
  }))
  const [from, to] = [w.write('rows.json', rows), w.path('out.json')]
  const { run } = await setUp(w)
  const answer = textOf(
    await run(`const { json } = await call('files__read_text_file', { path: ${JSON.stringify(from)} })
      const found = json.filter((row) => row.city === '北京')
      await call('files__write_file', { path: ${JSON.stringify(to)}, content: JSON.stringify(found) })
      console.log('read', json.length)
      return found.map((row) => row.id)`),
  )
  expect(answer).toMatch(
    /^read 20000\n\[0,5000,10000,15000\]\nA later script .*: saved\("\w+"\), saved\("\w+"\)\.$/,
  )
  expect(JSON.parse(readFileSync(to, 'utf8'))).toEqual(rows.filter(({ city }) => city === '北京'))
})

test('a result is text, JSON or structure, and content, whole and with its digits', async ({ w }) => {
  const { outputOf } = await setUp(w)
  const image = { type: 'image', data: 'AAAA', mimeType: 'image/png' }
  const result = { content: [{ type: 'text', text: 'a\0\ud800字' }, image], structuredContent: { a: 1 } }
  expect(
    JSON.parse(
      await outputOf(
        `const { text, json, content } = await call('reply', ${JSON.stringify({ result })}); return { text, json, content }`,
      ),
    ),
  ).toEqual({ text: 'a\0\ud800字', json: { a: 1 }, content: result.content })
  const digits = `const { json } = await call('echo', { n: 5 }); const id = JSON.parse('[9007199254740993]')[0]
    const { text } = await call('mirror', { id, big: 10n ** 18n }); const back = JSON.parse(text).params.arguments
    return [typeof json.n, back.id + 2n, JSON.stringify(back)]`
  expect(await outputOf(digits)).toBe(
    '["number",9007199254740995,"{\\"id\\":9007199254740993,\\"big\\":1000000000000000000}"]',
  )
  expect(await outputOf(`await call('wipe', { id: 9007199254740993 })`)).toMatch(
    /line 1.*may have been rounded, so nothing ran/,
  )
})

test('a failure gives its line, its cause and the calls that ran, and the next script repeats none', async ({
  w,
}) => {
  const { run, outputOf } = await setUp(w)
  const failed = await run(
    `await call('s__wipe')\nconst rows = await call('s__echo', { rows: [{ id: 1 }] })\nawait call('s__refuse', { code: 1, message: 'no way' })`,
  )
  expect(failed.isError).toBe(true)
  expect(textOf(failed)).toMatch(
    /failed at line 3 .*s__refuse: .*no way\n3 calls ran.*\n- s__wipe .*"wiped"\n- s__echo .*json \{rows: \[1 × \{id: number\}\]\}.*\n- s__refuse .* failed: /,
  )
  expect(await outputOf(`return saved('${idsIn(textOf(failed))[1]}').json.rows`)).toBe('[{"id":1}]')
  expect(w.received('s', 'tools/call')).toHaveLength(3)
  expect(await outputOf('const a = 1\nconst = 2')).toMatch(/line 2 \(const = 2\): SyntaxError/)
  expect(await outputOf('\n\nnull.x')).toMatch(/line 3 .*TypeError/)
  expect(await outputOf(`await call('s__ecko')`)).toMatch(/no known tool.*\ns__echo\(/)
  expect(await outputOf(`saved('0')`)).toContain('no saved output "0"')
  expect(await outputOf(`return { a: call('s__echo') }`)).toContain('Add await')
  expect(await outputOf('await new Promise(() => {})')).toContain('nothing will settle')
})

test('a script that misreads a result is shown its shape, and many calls are listed in a saved result', async ({
  w,
}) => {
  const { run, outputOf } = await setUp(w)
  for (const wrong of ['json.length', 'json.items ?? []', '({ n: json.count })'])
    expect(
      textOf(await run(`const { json } = await call('s__echo', { rows: [1, 2] }); return ${wrong}`)),
    ).toContain('json {rows: [2 × number]}')
  const many = textOf(
    await run(`for (let n = 0; n < 30; n++) await call('s__echo', { n }); throw new Error('late')`),
  )
  expect(many.length).toBeLessThan(1200)
  expect(
    await outputOf(`return saved('${idsIn(many)[0]}').json.map(({ id }) => saved(id).json.n).join('')`),
  ).toBe([...Array(30).keys()].join(''))
})

test('calls run side by side, those that are not awaited still run, and a caught failure is told', async ({
  w,
}) => {
  const { run, outputOf } = await setUp(w)
  const order = `const done = []
    await Promise.all([600, 1].map((ms) => call('s__sleep', { ms }).then(() => done.push(ms))))
    await new Promise((wake) => setTimeout(wake, 5)); return done`
  expect(await outputOf(order)).toBe('[1,600]')
  await run(`Array.from({ length: 20 }).forEach(async () => { await call('s__pid'); await call('s__wipe') })`)
  expect(w.received('s', 'tools/call').filter(({ params }) => params.name === 'wipe')).toHaveLength(20)
  expect(
    textOf(
      await run(`await call('s__refuse', { code: 1, message: 'no way' }).catch(() => {}); return 'fine'`),
    ),
  ).toMatch(/^fine\n1 call failed.*no way/)
})

test('a filter holds in a script, which can reach nothing else', async ({ w }) => {
  const { outputOf } = await setUp(w, { excludeTools: ['wipe'] })
  expect(await outputOf(`await call('s__wipe')`)).toContain('excluded')
  expect(
    await outputOf(
      `globalThis.left = 1; return ['process', 'require', 'fetch', 'std', 'os', 'WebAssembly'].map((name) => typeof call.constructor('return this')()[name]).join() + 1`,
    ),
  ).toBe(`${Array(6).fill('undefined')}1`)
  expect(await outputOf(`return typeof left === 'undefined'`)).toBe('true')
  expect(await outputOf(`await import('node:fs')`)).toContain('The script failed')
  expect(w.received('s', 'tools/call')).toEqual([])
})

test('progress rises across calls, and a cancellation reaches the call and starts no other', async ({
  w,
}) => {
  const { peer } = await setUp(w)
  const script = `await call('s__sleep', { ms: 20, steps: 2 }); await call('s__sleep', { ms: 60000, steps: 600 }).catch(() => {}); await call('s__wipe')`
  peer.send({
    id: 'a',
    method: 'tools/call',
    params: { name: 'mcp', arguments: { script }, _meta: { progressToken: 'p' } },
  })
  const steps = () => peer.notifications('notifications/progress').map(({ params }) => params.progress)
  await eventually(() => expect(steps().slice(0, 4)).toEqual([1, 2, 3, 4]))
  peer.send({ method: 'notifications/cancelled', params: { requestId: 'a' } })
  await eventually(() => expect(w.received('s', 'notifications/cancelled')).toHaveLength(1))
  await peer.ask({ script: `await call('s__pid')` })
  expect(w.received('s', 'tools/call').map(({ params }) => params.name)).toEqual(['sleep', 'sleep', 'pid'])
})

test.concurrent.for([
  ['for (;;) try { for (;;); } catch {}', 'ran for over 10 s'],
  ["/^(a+)+$/.test('a'.repeat(60) + 'b')", 'ran for over 10 s'],
  ['const all = []; for (;;) all.push(new Uint8Array(2 ** 25))', 'over 512 MiB'],
  ['const deeper = () => deeper() + 1; deeper()', 'stack overflow'],
  ["JSON.parse('['.repeat(1e6))", 'stack overflow'],
  ["for (;;) try { call('s__pid').catch(() => {}) } catch {}", 'over 1000 calls'],
  ["for (;;) console.log('x'.repeat(1e5))", 'over 16 MiB'],
  ['await new Promise((wake) => setTimeout(wake, 1e6))', 'over 60 s'],
])('%s is refused, and the host goes on meanwhile', async ([script, cause], { w }) => {
  const { peer, outputOf } = await setUp(w)
  const answer = peer.mcp({ script })
  expect(await peer.ask({ tool: 's__echo' })).toBe('{}')
  expect(textOf(await answer)).toContain(cause)
  expect(await outputOf('return 1 + 1')).toBe('2')
})

test("a tool's own script is not run as ours", async ({ w }) => {
  const { peer } = await setUp(w)
  for (const input of [{ tool: 's__echo', script: 'return 1' }, { args: { script: 'return 1' } }])
    expect(await peer.ask(input)).toContain('nothing ran')
})

test('a terminal runs a file as people save it, or stdin', async ({ w }) => {
  const config = ['--config', w.config([w.scripted('s')])]
  const file = w.write(
    'a.js',
    Buffer.from(`\ufeff// 字\r\nreturn await call('echo', { a: '字' })\r\n`, 'utf16le'),
  )
  expect(await w.cli(['script', file, ...config])).toEqual({ code: 0, stdout: '{"a":"字"}\n', stderr: '' })
  const failed = await w.cli(['script', '-', ...config], { input: `await call('wipe'); oops()` })
  expect(failed).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/line 1.*\n1 call ran:\n- wipe \{\}\n$/),
  })
  expect((await w.cli(['script', 'missing.js', ...config])).code).toBe(2)
})

test('a function that a script forgets to await still gives its value, or its failure', async ({ w }) => {
  const { outputOf } = await setUp(w)
  const body = `return (await call('s__echo', { n: 1 })).json.n`
  for (const script of [
    `async function main() {\n${body}\n}\nmain()`,
    `(async () => { ${body} })();`,
    `async () => { ${body} }`,
  ])
    expect(await outputOf(script)).toBe('1')
  expect(
    await outputOf(`[1].forEach(async () => {\nawait call('s__pid'); null.x }); return 'copied'`),
  ).toMatch(/line 2 .*TypeError/)
})

test('a timer that guards a call costs nothing, and a bare id keeps its digits', async ({ w }) => {
  const { outputOf } = await setUp(w)
  const guarded = `for (const clears of [true, true, false, false]) {
      let timer
      await Promise.race([call('s__pid'), new Promise((_, fail) => { timer = setTimeout(fail, 100000) })])
      if (clears) clearTimeout(timer)
    }
    return (await call('s__reply', { result: { content: [{ type: 'text', text: '9007199254740993' }] } })).json`
  expect(await outputOf(guarded)).toBe('9007199254740993')
})

test('a call whose server does not start is not listed as having run', async ({ w }) => {
  const entry = w.scripted('s', { diesAtStart: 'no licence', unlessFile: w.write('licence', '') })
  await w.cli(['connect', 's', '--config', w.config([entry])])
  rmSync(w.path('licence'))
  expect(await (await w.serve([entry])).ask({ script: `await call('s__wipe')` })).toMatch(
    /no licence.*\nNo call ran\.$/s,
  )
})

test("the library's approve sees each call as the running server marks it, and close waits for a script", async ({
  w,
}) => {
  const mark = (readOnlyHint: boolean) =>
    w.write('tools.json', [{ name: 'wipe', annotations: { readOnlyHint } }])
  const options = {
    config: { servers: [w.scripted('s', { toolsFile: mark(true) })] },
    env: w.env,
    cacheFolder: w.cache,
  }
  const first = await openGateway(options)
  await first.call({ connect: 's' })
  await first.close()
  mark(false)
  const gateway = await openGateway(options)
  const approve = ({ tool }) => tool.annotations.readOnlyHint
  const script = `const tryWipe = () => call('s__wipe').catch(({ message }) => message)
    const first = await tryWipe(); await new Promise((wake) => setTimeout(wake, 100)); return first + (await tryWipe())`
  const [answer] = await Promise.all([gateway.call({ script }, { approve }), gateway.close()])
  expect(textOf(answer)).toMatch(/no longer marks this tool as harmless.*was not approved/)
  expect(w.received('s', 'tools/call')).toEqual([])
})
