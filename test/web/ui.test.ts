import { existsSync, readFileSync } from 'node:fs'
import { request } from 'node:http'
import { parse } from 'yaml'
import { startHub, TOKEN } from '../support/hub.ts'
import { LAZY_MCP, realEntry } from '../support/paths.ts'
import { isAlive } from '../support/processes.ts'
import { eventually, expect } from '../support/test.ts'
import { test } from './browser-test.ts'
import {
  axeFaults,
  button,
  field,
  listAll,
  manyServers,
  paste,
  post,
  row,
  startPrinting,
  startUi,
} from './support.ts'

const MARKUP = '<img src=x onerror=alert(1)>'

test('Test lists the tools, makes a call, shows stderr as text, and leaves no process', async ({
  w,
  page,
}) => {
  const ui = await startUi(w, [], { env: { MY_TOKEN: 'hunter2-inherited' } })
  await page.goto(ui.url)
  const tools = [{ name: 'env', description: MARKUP }]
  await paste(page, w.scripted('a', { tools, stderr: `${MARKUP} %MY_TOKEN%` }))
  expect(page.url()).not.toContain(ui.token)
  await button(page, 'Test').click()
  expect(await field(page, 'stderr').textContent()).toBe(`${MARKUP} [hidden MY_TOKEN]`)
  expect(await page.locator('.figures').textContent()).toMatch(
    /Start time\d+ msTools1Native size\d+ BMemory[\d.]+ MiB/,
  )
  await button(page, `env ${MARKUP}`).click()
  await field(page, 'Arguments as JSON').fill('{"name": "MY_TOKEN"}')
  await button(page, 'Call').click()
  expect(await field(page, 'Answer').textContent()).toContain('"value":"[hidden MY_TOKEN]"')
  expect(await page.locator('img').count()).toBe(0)
  expect(await axeFaults(page)).toEqual([])

  await field(page, 'Command').fill('no-such-program')
  await button(page, 'Test').click()
  expect(await page.getByRole('alert').textContent()).toContain('was not found')

  await paste(page, w.scripted('hung', { waitsForFile: w.path('never') }))
  await button(page, 'Test').click()
  await eventually(() => expect(w.starts('hung')).toHaveLength(1))
  await button(page, 'Cancel').click()
  await eventually(() => expect([...w.starts('a'), ...w.starts('hung')].filter(isAlive)).toEqual([]))
})

test('Save shows the diff first, hides stored secrets, and keeps what the form does not show', async ({
  w,
  page,
}) => {
  const before =
    '# Mine\nservers:\n  - serverName: a\n    command: old\n    stateless: true\n  - serverName: b\n    command: x\n    env: {API_KEY: hunter2-stored}\n'
  const ui = await startUi(w, w.write('config.yml', before))
  const bodies: Promise<string>[] = []
  page.on('response', (response) => bodies.push(response.text().catch(() => '')))
  await page.goto(ui.url)
  await paste(page, {
    mcpServers: { a: { command: 'new' }, c: { command: 'y', env: { C_TOKEN: 'hunter2-typed' } } },
  })
  await button(page, 'Save to the config…').click()
  expect(await field(page, 'Changes').textContent()).toMatch(/\+ +command: new/)
  expect(await page.getByRole('dialog').textContent()).toMatch(/It updates: a\..*C_TOKEN.*not set/s)
  expect(readFileSync(ui.file, 'utf8')).toBe(before)
  expect(await axeFaults(page)).toEqual([])
  await button(page, 'Write the file').click()
  await page.getByText('Saved.').waitFor()
  const added = '  - serverName: c\n    command: "y"\n    env:\n      C_TOKEN: ${C_TOKEN}\n'
  expect(readFileSync(ui.file, 'utf8')).toBe(before.replace('old', 'new') + added)

  await button(page, 'Close').click()
  await page.getByRole('link', { name: 'Dashboard' }).click()
  await row(page, 'c').getByText('Wrong entry').waitFor()
  expect((await Promise.all(bodies)).join()).not.toContain('hunter2')
})

test("Save makes a missing config, adds to a client's map, and refuses a file that changed", async ({
  w,
}) => {
  const ui = await startUi(w, w.path('new/config.yml'))
  const preview = async () =>
    (await ui.call('preview', { servers: [{ serverName: 'a', command: 'x' }], remove: ['a.url'] })).value
  await ui.call('save', await preview())
  expect(parse(readFileSync(ui.file, 'utf8'))).toEqual({ servers: [{ serverName: 'a', command: 'x' }] })

  w.write('new/config.yml', { mcpServers: { a: { type: 'http', url: 'http://a.example', trust: true } } })
  await ui.call('save', await preview())
  expect(parse(readFileSync(ui.file, 'utf8'))).toEqual({ mcpServers: { a: { command: 'x', trust: true } } })

  w.write('new/config.yml', 'servers: []\n')
  const shown = await preview()
  w.write('new/config.yml', 'servers: [] # edited\n')
  expect((await ui.call('save', shown)).error.message).toContain('changed since it was read')
})

test('ui wants its token, its own Host and its own Origin', async ({ w, page }) => {
  const ui = await startUi(w, [])
  const body = JSON.stringify({ server: w.scripted('a') })
  const statusWith = (headers: object) =>
    new Promise((resolve) => {
      const usual = { authorization: `Bearer ${ui.token}`, 'content-type': 'application/json' }
      request(`${ui.origin}/ui/test`, { method: 'POST', headers: { ...usual, ...headers } }, (response) =>
        resolve(response.resume().statusCode),
      ).end(body)
    })
  expect(await statusWith({ authorization: 'Bearer wrong' })).toBe(401)
  expect(await statusWith({ origin: 'http://other.example' })).toBe(403)
  expect(await statusWith({ host: 'other.example' })).toBe(403)
  expect(await statusWith({ 'content-type': 'text/plain' })).toBe(415)
  expect(w.starts('a')).toEqual([])
  expect(await statusWith({})).toBe(200)
  expect((await startUi(w, [])).token).not.toBe(ui.token)

  const policy = (await page.goto(ui.origin))!.headers()['content-security-policy']
  expect(policy).toMatch(/^default-src 'none'; script-src 'sha256-[^']+';.*frame-ancestors 'none'/)
  await page.getByText('This page needs its token').waitFor()
})

test('the browser that ui opens gets a ticket that works once, and never the token', async ({ w, page }) => {
  const BROWSER = w.write('browser', `#!/bin/sh\necho "$1" > ${w.path('url')}\n`, 0o755)
  const { url } = await startPrinting(w, [...LAZY_MCP, 'ui'], { env: { BROWSER } })
  await eventually(() =>
    expect(existsSync(w.path('url')) && readFileSync(w.path('url'), 'utf8')).toContain('#ticket='),
  )
  const opened = readFileSync(w.path('url'), 'utf8').trim()
  expect(opened).not.toContain(url.split('=')[1])
  await page.goto(opened)
  await button(page, 'Save to the config…').waitFor()
  expect((await post(new URL(url).origin, opened.split('=')[1], 'enter')).status).toBe(401)
})

test('the dashboard starts nothing, and wakes, stops, refreshes and searches', async ({ w, page }) => {
  const ui = await startUi(w, [
    w.scripted('a', {}, { lifecycle: 'eager' }),
    w.scripted('bad', { diesAtStart: MARKUP }),
  ])
  await page.goto(ui.url)
  await page.getByRole('link', { name: 'Dashboard' }).click()
  await row(page, 'a').getByText('Asleep').waitFor()
  await page.getByText(/as they run in this lazy-mcp ui/).waitFor()
  expect(w.starts('a')).toEqual([])

  await button(page, 'Refresh a').click()
  await row(page, 'a').getByText('just now').waitFor()
  await row(page, 'a').getByText('Asleep').waitFor()
  await button(page, 'Wake a').click()
  await row(page, 'a').getByText(/MiB/).waitFor()
  await button(page, 'Stop a').click()
  await eventually(() => expect(w.starts('a').map(isAlive)).toEqual([false, false]))

  await page.getByRole('searchbox').fill('echo')
  await page.keyboard.press('Enter')
  await page.getByText('a__echo').waitFor()
  await row(page, 'bad').getByText(MARKUP).waitFor()

  for (const [width, toggle] of [
    [1280, ''],
    [360, 'Dark theme'],
    [360, '中文'],
  ] as const) {
    await page.setViewportSize({ width, height: 800 })
    if (toggle) await button(page, toggle).click()
    for (const view of ['#builder', '#servers']) {
      await page.locator(`a[href="${view}"]`).click()
      await page.locator(view === '#servers' ? 'table' : '.form').waitFor()
      expect(await axeFaults(page)).toEqual([])
      expect(await page.evaluate('document.documentElement.scrollWidth')).toBeLessThanOrEqual(width)
    }
  }
})

test("the chart's bytes are those of measure", async ({ w }) => {
  const servers = [realEntry('memory')]
  const ui = await startUi(w, servers)
  await listAll(ui, servers)
  const { value } = await ui.call('state')
  const { total } = JSON.parse((await w.cli(['measure', '--json', '--config', ui.file])).stdout)
  expect([value.servers[0].nativeBytes, value.lazyBytes]).toEqual([total.native.bytes, total.lazy.bytes])
})

test("the hub's dashboard asks for the token, shows the sessions' servers, and takes no command", async ({
  w,
  page,
}) => {
  const hub = await startHub(w, [w.scripted('a'), w.scripted('bad', { diesAtStart: 'no luck' })])
  const { origin } = new URL(hub.url)
  const client = hub.client()
  await client.initialize()
  for (const server of ['a', 'bad'])
    await client.request('tools/call', { name: 'mcp', arguments: { connect: server } })
  const urls: string[] = []
  page.on('request', (sent) => urls.push(sent.url()))
  await page.goto(`${origin}/ui`)
  await field(page, 'Token').fill(TOKEN)
  await page.keyboard.press('Enter')
  await page.getByText(/this hub \(process \d+, sessions: 1\)/).waitFor()
  await row(page, 'a').getByText(/MiB/).waitFor()
  await row(page, 'bad').getByText('no luck').waitFor()
  expect(await row(page, 'a').locator('.actions').textContent()).toBe('Run by clients')
  expect(await row(page, 'bad').locator('.actions').textContent()).toBe('One per client')
  expect((await post(origin, TOKEN, 'act', { action: 'wake', server: 'a' })).error.message).toContain(
    'not shared',
  )
  expect(w.starts('a').map(isAlive)).toEqual([true])
  expect(urls.join() + hub.process.stderr).not.toContain(TOKEN)

  expect((await post(origin, 'wrong', 'state')).status).toBe(401)
  for (const call of ['test', 'variables', 'preview', 'save', 'constructor'])
    expect((await post(origin, TOKEN, call, { server: w.scripted('c') })).error.message).toContain('no call')
})

test('on the hub, Wake starts the process that clients share, and Stop says when it cannot end it', async ({
  w,
}) => {
  const remote = { serverName: 'far', url: 'http://127.0.0.1:1/mcp' }
  const hub = await startHub(w, [w.scripted('a', {}, { shared: true }), remote])
  const call = (name: string, input = {}) => post(new URL(hub.url).origin, TOKEN, name, input)
  const act = (action: string) => call('act', { action, server: 'a' })
  await act('wake')
  expect((await act('stop')).value.servers).toMatchObject([
    { state: 'asleep', action: 'wake' },
    { state: 'remote' },
  ])
  await act('wake')
  const client = hub.client()
  await client.initialize()
  await client.request('tools/call', { name: 'mcp', arguments: { connect: 'a' } })
  expect((await act('stop')).error.message).toContain('runs on')
  expect((await call('state')).value.servers[0]).not.toHaveProperty('action')
  expect(w.starts('a').map(isAlive)).toEqual([false, true])
})

test('the page works with 100 servers and 10,000 tools, and draws only a part of the tools', {
  timeout: 240_000,
}, async ({ w, page }) => {
  const servers = manyServers(w, 100, 100)
  const ui = await startUi(w, servers)
  await listAll(ui, servers)
  await page.goto(ui.url)
  await paste(page, { servers: [{ ...manyServers(w, 1, 10_000)[0], serverName: 'big' }, ...servers] })
  await field(page, 'Name').pressSequentially('ger')
  await eventually(async () =>
    expect(await field(page, 'Output').textContent()).toMatch(/(?:bigger|gerbig)[\s\S]*s99/),
  )
  await button(page, 'Test').click()
  await field(page, 'Filter the tools').fill('record_9999')
  await page.getByRole('button', { name: /^read_record_9999/ }).waitFor()
  await field(page, 'Filter the tools').fill('')
  await page.getByRole('link', { name: 'Dashboard' }).click()
  await page.locator('.totals').getByText('10,000').waitFor()
  await field(page, 'Search the tools as the model does').fill('s42 read record 7')
  await page.keyboard.press('Enter')
  await page.locator('.hits li').first().waitFor()
  expect(await page.locator('*').count()).toBeLessThan(5000)
})
