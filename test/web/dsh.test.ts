import { readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import type { Page } from 'playwright-core'
import { inject } from 'vitest'
import { DSH_MODULES, type Dsh, type ToolCall } from '../support/dsh.ts'
import { everythingOverHttp, listen } from '../support/http.ts'
import { realServer } from '../support/paths.ts'
import { isAlive } from '../support/processes.ts'
import { eventually, expect } from '../support/test.ts'
import { dshTest as test } from './browser-test.ts'
import { BUILDER_URL, button, field, outputAs, row, startPrinting } from './support.ts'

const CALLS: Record<string, (server: string, tool: string, args: object) => ToolCall> = {
  row: (server, tool, args) => ['mcp', { tool: `${server}__${tool}`, args }],
  'native-patch': (server, tool, args) => [`mcp__${server}__${tool}`, args],
}

for (const [format, call] of Object.entries(CALLS)) {
  test(`entries built as ${format} boot DSH and answer, over stdio and HTTP`, async ({ w, dsh, page }) => {
    const { url } = await everythingOverHttp(w)
    await page.goto(BUILDER_URL)
    await field(page, 'Name').fill('local')
    await field(page, 'Command').fill(process.execPath)
    await button(page, 'Add argument').click()
    await field(page, 'Arguments 1').fill(realServer('everything'))
    for (const [at, name, value] of [
      [1, 'MY_TOKEN', 'typed-secret'],
      [2, 'NOTE', '!!js 1 + ${HOME}'],
    ] as const) {
      await button(page, 'Add variable').click()
      await field(page, `Environment ${at}: name`).fill(name)
      await field(page, `Environment ${at}: value`).fill(value)
    }
    await button(page, 'Add server').click()
    await field(page, 'Name').fill('remote')
    await field(page, 'Transport').selectOption('streamable-http')
    await field(page, 'URL').fill(url)
    await button(page, 'Add header').click()
    await field(page, 'Headers 1: name').fill('Authorization')
    await field(page, 'Headers 1: value').fill('Bearer typed-secret')
    const text = await outputAs(page, format)
    expect(text).not.toContain('typed-secret')

    dsh.patch(text)
    const steps = [call('local', 'get-env', {}), call('remote', 'echo', { message: 'hi' })]
    const { code, results } = await dsh.run(steps, { MY_TOKEN: 'from-the-host', REMOTE_TOKEN: 'also' })
    expect(code).toBe(0)
    expect(JSON.parse(results[0])).toMatchObject({ MY_TOKEN: 'from-the-host', NOTE: '!!js 1 + ${HOME}' })
    expect(results[1]).toBe('Echo: hi')
  })
}

/** Installs our tarball into the web profile, and opens its settings. */
async function openSettings(dsh: Dsh, page: Page, servers: object[], beforeStart?: (client: string) => void) {
  const { w } = dsh
  const bin = [dsh.node, join(DSH_MODULES, '@deepseek-ai/dsh/lib/bin.js')]
  const model = await listen(w, (_request, response) => response.writeHead(404).end())
  const env = {
    ...dsh.env,
    DEEPSEEK_BASE_URL: model,
    DEEPSEEK_SEARCH_BASE_URL: model,
    npm_config_offline: 'true',
    npm_config_update_notifier: 'false',
  }
  expect((await w.run([...bin, 'plugin', '--profile', 'web', 'add', inject('tarball')], { env })).code).toBe(
    0,
  )
  dsh.patch([{ id: 'mcp-lazy', config: { servers } }], 'web')
  beforeStart?.(w.path('dsh/profiles/web/node_modules/lazy-mcp-gateway/dist/client.js'))
  const { url } = await startPrinting(w, [...bin, 'web', '--no-open', '--port', '0'], { env })
  await page.goto(url)
  await button(page, 'Continue').click()
  await button(page, 'Settings').click()
}

test("DSH's settings show a server wake and sleep", async ({ w, dsh, page }) => {
  await openSettings(dsh, page, [w.scripted('a', {}, { idleTimeout: 0.15 })])
  await button(page, 'MCP servers').click()
  await row(page, 'a').getByText('Asleep').waitFor()
  await page.getByText(/as they run in this DSH/).waitFor()
  expect(w.starts('a')).toEqual([])
  await button(page, 'Wake a').click()
  await row(page, 'a').getByText('Running').waitFor()
  await row(page, 'a').getByText('Asleep').waitFor()
  await eventually(() => expect(w.starts('a').map(isAlive)).toEqual([false]))

  dsh.patch([{ id: 'mcp-lazy', config: { servers: [w.scripted('b')] } }], 'web')
  await row(page, 'b').getByText('Asleep').waitFor()
})

for (const [what, from, to] of [
  ['a service is missing', '["slots"]', '["gone"]'],
  ['a module is missing', '("react")', '("gone")'],
]) {
  test(`DSH's own UI loads when ${what} for the section`, async ({ dsh, page }) => {
    await openSettings(dsh, page, [], (client) => {
      const source = readFileSync(client, 'utf8')
      expect(source).toContain(from)
      // The installed file is a hard link into pnpm's store.
      rmSync(client)
      writeFileSync(client, source.replace(from, to))
    })
    await button(page, 'General').waitFor()
    expect(await button(page, 'MCP servers').count()).toBe(0)
  })
}
