import { readFileSync, rmSync, writeFileSync } from 'node:fs'
import type { Page } from 'playwright-core'
import { inject } from 'vitest'
import { form, whole } from '../protocol/support.ts'
import type { Dsh, Step, ToolCall } from '../support/dsh.ts'
import { since } from '../support/dsh-release.ts'
import { everythingOverHttp } from '../support/http.ts'
import { fixture, realServer } from '../support/paths.ts'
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

interface Visit {
  rows?: object[]
  steps?: Step[]
  beforeStart?(client: string): void
}

/** Installs our tarball into the web profile, and opens a new session. */
async function openWeb(dsh: Dsh, page: Page, { rows = [], steps = [], beforeStart }: Visit) {
  const { w } = dsh
  const { command } = dsh.release
  const offline = { npm_config_offline: 'true', npm_config_update_notifier: 'false' }
  const env = { ...dsh.env, ...(await dsh.script(steps)), ...offline }
  const added = await w.run([...command, 'plugin', '--profile', 'web', 'add', inject('tarball')], { env })
  expect(added.code).toBe(0)
  dsh.patch(rows, 'web')
  beforeStart?.(w.path('dsh/profiles/web/node_modules/lazy-mcp-gateway/dist/client.js'))
  const workspace = dsh.plugin(
    'own-workspace',
    `ctx.inject(['workspaceRegistry'], async (ctx) => void (await ctx.workspaceRegistry.create(process.cwd())))`,
  )
  const overlay = w.write('overlay.yml', [...dsh.overlay, workspace])
  const mended = since('0.1.5') && { NODE_OPTIONS: `--require "${fixture('wheel-web.cjs')}"` }
  const { url } = await startPrinting(
    w,
    [...command, '--profile', 'web', '--patch', overlay, '--no-open', '--port', '0'],
    { env: { ...env, ...mended } },
  )
  // With only loopback, Chromium calls itself offline, and DSH's page then does not connect.
  await page.addInitScript(`Object.defineProperty(navigator, 'onLine', { get: () => true })`)
  await page.goto(url)
  await button(page, 'Continue').click()
}

async function openSettings(dsh: Dsh, page: Page, servers: object[], beforeStart?: Visit['beforeStart']) {
  await openWeb(dsh, page, { rows: [{ id: 'mcp-lazy', config: { servers } }], beforeStart })
  if (since('0.2')) await button(page, 'Account menu').click()
  await page.getByRole(since('0.2') ? 'menuitem' : 'button', { name: 'Settings', exact: true }).click()
}

async function send(page: Page, line: string) {
  await page.getByRole('textbox', { name: /^(?!Search|Choose)./ }).fill(line)
  await button(page, 'Send message').click()
}

// The wheel of 0.1.5 cannot read the agent presets inside its executable, and so opens no web session.
test.skipIf(since('0.1.5') && !since('0.2'))(
  '/mcp-adopt shows its answer in a new session, and a moved server then asks the user',
  async ({ w, dsh, page }) => {
    const config = { ...whole(w, 's'), transport: 'stdio' }
    const question = form({ size: { type: 'string', enum: ['Small', 'Large'] } })
    await openWeb(dsh, page, {
      rows: [{ insert: [{ id: 'native', name: '@deepseek-ai/dsh-mcp-client', config }] }],
      steps: [['mcp', { tool: 's__ask', args: { question } }]],
    })
    for (const [line, answer] of [
      ['/mcp-adopt ', /^Preview only: 1 change/],
      ['/mcp-adopt apply', /^Done: 1 change/],
    ] as const) {
      await send(page, line)
      await page.getByRole('dialog', { name: '/mcp-adopt' }).getByText(answer).waitFor()
      await button(page, 'Close').click()
    }
    await eventually(() => expect(w.starts('s').filter(isAlive)).toEqual([]))
    await send(page, 'Ask me.')
    await page.getByText('MCP server "s"').waitFor()
    await page.getByRole('radio', { name: /Large/ }).click()
    await button(page, 'Submit').click()
    await eventually(() => expect(dsh.results).toEqual(['{"action":"accept","content":{"size":"Large"}}']))
  },
)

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
