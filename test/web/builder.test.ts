import { readFileSync } from 'node:fs'
import { parse, stringify } from 'yaml'
import { eventually, expect } from '../support/test.ts'
import { test } from './browser-test.ts'
import { axeFaults, BUILDER_URL, button, field, outputAs, paste } from './support.ts'

test('the static file works from disk, and a pasted config survives the round trip', async ({ page }) => {
  const config = {
    idleTimeout: 5,
    servers: [
      {
        serverName: 'files',
        command: 'npx',
        args: ['-y', '${HOME}', '$${KEPT}', ''],
        env: { PEM: 'a\nb' },
        envFrom: { T: 'pass ${X}' },
        lifecycle: 'eager',
        excludeTools: ['write_*'],
        reconnect: { maxAttempts: 3 },
        searchKeywords: { '*': ['disk'] },
        'x-note': 1,
      },
      {
        serverName: 'old',
        transport: 'sse',
        url: 'https://old.example/sse',
        oauth: { clientId: 'me', scopes: ['read'] },
      },
    ],
  }
  await page.goto(BUILDER_URL)
  await paste(page, stringify(config))
  expect(await field(page, 'Command').inputValue()).toBe('npx')
  expect(await button(page, 'Test').count()).toBe(0)
  const row = await outputAs(page, 'row')
  expect(row).toContain('!!js process.env.HOME')

  await page.reload()
  await paste(page, row)
  const text = await outputAs(page, 'config')
  expect(parse(text)).toEqual(config)

  const [download] = await Promise.all([page.waitForEvent('download'), button(page, 'Download').click()])
  expect([download.suggestedFilename(), readFileSync(await download.path(), 'utf8')]).toEqual([
    'config.yml',
    text,
  ])
  await button(page, 'Copy').click()
  await button(page, 'Copied').waitFor()
  expect(await page.evaluate('navigator.clipboard.readText()')).toBe(text)
})

test('each wrong field shows its message beside it, in both languages', async ({ page }) => {
  await page.goto(BUILDER_URL)
  const reconnect = { maxAttempts: 2 }
  const first = {
    serverName: 'a',
    command: 'x',
    env: { A: '', B: '' },
    includeTools: ['a'],
    idleTimeout: 1,
    reconnect,
  }
  await paste(page, { servers: [first, { serverName: 'b', url: 'http://b.example', headers: { A: 'b' } }] })
  const expectMessage = async (label: string, wrong: string, message: string) => {
    const box = field(page, label)
    const right = await box.inputValue()
    await box.fill(wrong)
    await eventually(async () => expect(await box.getAttribute('aria-invalid')).toBe('true'))
    const beside = page.locator(`[id="${await box.getAttribute('aria-describedby')}"]`)
    expect(await beside.textContent()).toContain(message)
    expect(await button(page, 'Copy').isDisabled()).toBe(true)
    await button(page, '中文').click()
    expect(await beside.textContent()).toMatch(/\p{Script=Han}/u)
    await button(page, 'English').click()
    await box.fill(right)
    await eventually(async () => expect(await button(page, 'Copy').isDisabled()).toBe(false))
  }
  await expectMessage('Name', 'a b', 'must be 1 to 32 letters')
  await expectMessage('Name', 'x'.repeat(33), 'must be 1 to 32 letters')
  await expectMessage('Name', '', 'serverName is missing')
  await expectMessage('Command', '', 'command is missing')
  await expectMessage('Environment 1: name', 'A=1', 'is not a variable name')
  await expectMessage('Environment 2: name', 'A', 'appears twice')
  await expectMessage('Include 1', ' ', 'is empty')
  await expectMessage('Idle minutes', '-1', 'must be a number of minutes')
  await expectMessage('Call timeout', '1s', 'must be a number of milliseconds')
  await expectMessage('First delay', '99999', 'is above maxDelayMs')
  await expectMessage('Longest delay', '0', '1 or more')
  await expectMessage('Attempts', 'many', 'must be a number of attempts')
  await button(page, 'b').click()
  await expectMessage('Name', 'a', 'is taken')
  await expectMessage('URL', 'ftp://x', 'must be a URL')
  await expectMessage('URL', '', 'url is missing')
  await expectMessage('Headers 1: name', 'A B', 'is not a header name')
  await expectMessage('Headers 1: value', '中', 'HTTP cannot send')
})

test('an entry can be built with the keyboard alone', async ({ page }) => {
  await page.goto(BUILDER_URL)
  await field(page, 'Name').focus()
  const { keyboard } = page
  await keyboard.type('notes')
  for (const key of ['Tab', 'Tab']) await keyboard.press(key)
  await keyboard.type('node')
  for (const key of ['Tab', 'Tab', 'Enter']) await keyboard.press(key)
  await field(page, 'Arguments 1').waitFor()
  await keyboard.type('!!js 1')
  expect(parse(await outputAs(page, 'config')).servers).toEqual([
    { serverName: 'notes', command: 'node', args: ['!!js 1'] },
  ])
  await outputAs(page, 'native-patch')
  await page.getByText('The native client cannot let a server sleep').waitFor()
  expect(await axeFaults(page)).toEqual([])
})
