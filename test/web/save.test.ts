import { readFileSync, statSync } from 'node:fs'
import { parse } from 'yaml'
import { expect } from '../support/test.ts'
import { test } from './browser-test.ts'
import { button, field, paste, startUi } from './support.ts'

const A = { serverName: 'a', command: 'new' }
const HERE = 'http://127.0.0.1:1'

test.for([
  [
    'a server that is off stays off',
    { mcpServers: { a: { command: 'x', enabled: false } } },
    A,
    { mcpServers: { a: { command: 'new', enabled: false } } },
  ],
  [
    'a name that differs from its key stays',
    { servers: { k: { serverName: 'a', command: 'x' } } },
    A,
    { servers: { k: A } },
  ],
  [
    'a name is matched without its stray spaces',
    { servers: [{ serverName: 'a ', command: 'x' }] },
    A,
    { servers: [{ ...A, serverName: 'a ' }] },
  ],
  [
    'of two namesakes, the one that is on is replaced',
    {
      servers: [
        { ...A, command: 'spare', disabled: true },
        { ...A, command: 'x' },
      ],
    },
    A,
    { servers: [{ ...A, command: 'spare', disabled: true }, A] },
  ],
  [
    'what the form leaves blank or does not show stays',
    {
      servers: [
        {
          ...A,
          args: ['--token', 'hunter2'],
          env: { API_KEY: 'hunter2', HOST: '${HOST:-here}', MODE: 'old' },
          envFrom: { PIN: 'cat pin' },
          reconnect: { maxAttempts: 3 },
          excludeTools: ['rm'],
          'x-mine': 1,
        },
      ],
    },
    { ...A, env: { API_KEY: '', MODE: 'new' }, envFrom: { B: 'b' }, reconnect: { enabled: false } },
    {
      servers: [
        {
          ...A,
          args: ['--token', 'hunter2'],
          env: { API_KEY: 'hunter2', HOST: '${HOST:-here}', MODE: 'new' },
          envFrom: { PIN: 'cat pin', B: 'b' },
          reconnect: { maxAttempts: 3, enabled: false },
          excludeTools: ['rm'],
          'x-mine': 1,
        },
      ],
    },
  ],
  [
    "a client's spelling and a header's case stay, and the credentials stay with their host",
    {
      mcpServers: { a: { type: 'http', serverUrl: `${HERE}/old`, headers: { Mode: 'old', Key: 'hunter2' } } },
    },
    { serverName: 'a', url: `${HERE}/new`, headers: { mode: 'new' } },
    {
      mcpServers: { a: { type: 'http', serverUrl: `${HERE}/new`, headers: { Mode: 'new', Key: 'hunter2' } } },
    },
  ],
  [
    'the transport is never blank',
    { servers: { a: { type: 'sse', url: HERE } } },
    { serverName: 'a', url: HERE },
    { servers: { a: { url: HERE } } },
  ],
  [
    "another server's key is refused",
    { servers: { a: { serverName: 'b', command: 'x' } } },
    A,
    'holds another server',
  ],
  ['servers that are no list are refused', { servers: 'see below' }, A, 'must be a list'],
  ['a !!js value is refused', { servers: [] }, { ...A, cwd: { __jsExpr: 'f()' } }, 'Only DSH'],
] as const)('in Save, %s', async ([, before, server, after], { w }) => {
  const ui = await startUi(w, w.write('config.json', before))
  const { value, error } = await ui.call('preview', { servers: [server] })
  if (typeof after === 'string') return expect(error?.message).toContain(after)
  await ui.call('save', value)
  expect(parse(readFileSync(ui.file, 'utf8'))).toEqual(after)
})

test.for([
  [{ command: 'x', args: ['y'], cwd: '/' }, { command: 'z' }, ['a.args'], { cwd: '/' }],
  [{ command: 'x', env: { K: 'v' }, debug: true }, { url: HERE }, ['a.command', 'a.env.K'], { debug: true }],
  [
    { url: 'http://127.0.0.1:2', headers: { Key: 'hunter2' }, oauth: { clientSecret: 'hunter2' } },
    { url: HERE },
    ['a.headers.Key', 'a.oauth.clientSecret'],
    {},
  ],
] as const)(
  'what belongs to %j goes only by consent when Save gets %j',
  async ([old, next, unfit, rest], { w }) => {
    const ui = await startUi(w, { servers: { a: old } })
    const servers = [{ serverName: 'a', ...next }]
    const { value } = await ui.call('preview', { servers })
    expect(value.unfit).toEqual(unfit)
    expect((await ui.call('save', value)).error.message).toContain('would remove')
    await ui.call('save', (await ui.call('preview', { servers, remove: unfit })).value)
    expect(parse(readFileSync(ui.file, 'utf8'))).toEqual({ servers: { a: { ...rest, ...next } } })
  },
)

test('Save changes only the lines that it must, around comments, anchors and settings', async ({ w }) => {
  const before = `outputGuard: { maxLines: 5 } # small
x-base: &base
  command: new
  cwd: /srv
servers:
  - <<: *base
    serverName: a # mine
    env: &env
      # from the vault
      API_KEY: \${API_KEY:-none}
    idleTimeout: 1 # minutes
  - { serverName: b, command: x, env: *env }
`
  const ui = await startUi(w, w.write('config.yml', before))
  const input = { servers: [{ ...A, idleTimeout: 2 }], settings: { outputGuard: { maxBytes: 9 } } }
  await ui.call('save', (await ui.call('preview', input)).value)
  expect(readFileSync(ui.file, 'utf8')).toBe(before.replace('1 #', '2 #').replace('5 }', '5, maxBytes: 9 }'))
})

test('after an edit elsewhere, Save shows the new diff and keeps that edit', async ({ w, page }) => {
  const ui = await startUi(w, w.write('config.yml', 'servers:\n  a: { command: x, args: [y] }\n'))
  await page.goto(ui.url)
  await paste(page, A)
  await button(page, 'Save to the config…').click()
  expect(await button(page, 'Write the file').isDisabled()).toBe(true)
  await field(page, 'Remove a.args').check()
  await button(page, 'Write the file').click({ trial: true })
  w.write('config.yml', 'servers:\n  a: { command: x, args: [y], cwd: /srv }\n')
  await button(page, 'Write the file').click()
  expect(await page.getByRole('alert').textContent()).toContain('changed since it was read')
  await field(page, 'Remove a.cwd').waitFor()
  await button(page, 'Write the file').click()
  await page.getByText('Saved.').waitFor()
  expect(readFileSync(ui.file, 'utf8')).toBe('servers:\n  a: { command: new, cwd: /srv }\n')
})

test("a refusal of Save is in the page's language", async ({ w, page }) => {
  const ui = await startUi(w, { servers: { a: { serverName: 'b', command: 'x' } } })
  await page.goto(ui.url)
  await paste(page, A)
  await button(page, '中文').click()
  await button(page, '保存到配置文件…').click()
  expect(await page.getByRole('alert').textContent()).toBe('键 a 已被另一个服务器占用。请换一个名称。')
})

test("Save removes only what is ticked, names what it leaves out, and gives no server another's secret", async ({
  w,
  page,
}) => {
  const ui = await startUi(
    w,
    [
      { ...A, env: { MODE: 'x', API_KEY: '${API_KEY}' }, excludeTools: ['rm'] },
      { serverName: 'b', command: 'x', env: { TOKEN: '${TOKEN}' } },
    ],
    { env: { TOKEN: 'hunter2-of-b' } },
  )
  await page.goto(ui.url)
  await button(page, 'Save to the config…').waitFor()
  const env = { API_KEY: 'hunter2-1', TOKEN: 'hunter2-2' }
  await paste(page, { mcpServers: { a: { command: 'new', env, autoApprove: ['t'] } } })
  await button(page, 'Save to the config…').click()
  await field(page, 'Changes').waitFor()
  const said = await page.getByRole('dialog').textContent()
  expect(said).toContain('autoApprove')
  await field(page, 'Remove a.env.MODE').check()
  await button(page, 'Write the file').click()
  await page.getByText('Saved.').waitFor()
  expect(parse(readFileSync(ui.file, 'utf8')).servers[0]).toEqual({
    ...A,
    env: { API_KEY: '${API_KEY}', TOKEN: '${TOKEN_2}' },
    excludeTools: ['rm'],
  })
})

test('a new user sees what Save would write, and can keep a secret in the file', async ({ w, page }) => {
  const ui = await startUi(w, w.path('config.yml'))
  await page.goto(ui.url)
  await button(page, 'Save to the config…').waitFor()
  await paste(page, 'API_KEY=hunter2 npx p')
  expect(await field(page, 'Format').inputValue()).toBe('config')
  await field(page, 'Working directory').fill('${HOME}')
  await page.getByText('${HOME} is plain text until you tick this.').waitFor()
  await button(page, 'Save to the config…').click()
  await page.getByRole('dialog').getByLabel('Write secrets as environment variables').uncheck()
  await field(page, 'Changes').getByText('hidden').waitFor()
  await button(page, 'Write the file').click()
  await page.getByText('Saved.').waitFor()
  expect(parse(readFileSync(ui.file, 'utf8')).servers[0].env).toEqual({ API_KEY: 'hunter2' })
  expect(statSync(ui.file).mode & 0o077).toBe(0)
})

test('a stored secret that is typed again, as for Test, stays as it is stored', async ({ w, page }) => {
  const stored = { ...A, args: ['--token', 'hunter2-1'], env: { API_KEY: 'hunter2-2', B_KEY: '${MINE}' } }
  const ui = await startUi(w, [stored], { env: { MINE: 'hunter2-3' } })
  await page.goto(ui.url)
  await paste(page, { ...stored, env: { ...stored.env, B_KEY: 'hunter2-3', NEW_KEY: 'hunter2-4' } })
  await button(page, 'Save to the config…').click()
  await button(page, 'Write the file').click()
  await page.getByText('Saved.').waitFor()
  expect(await page.getByRole('dialog').locator('.notice code').textContent()).toBe('NEW_KEY')
  expect(parse(readFileSync(ui.file, 'utf8')).servers).toEqual([
    { ...stored, env: { ...stored.env, NEW_KEY: '${NEW_KEY}' } },
  ])
})

test('the diff hides a stored secret that Save would remove', async ({ w }) => {
  const ui = await startUi(w, [{ ...A, env: { API_KEY: 'hunter2' } }])
  const { value } = await ui.call('preview', { servers: [A], remove: ['a.env.API_KEY'] })
  expect(value.diff).toMatch(/^-.*API_KEY/m)
  expect(value.diff).not.toContain('hunter2')
})

test('an edited argument keeps its comment', async ({ w }) => {
  const before = 'servers:\n  - serverName: a\n    command: new\n    args:\n      - old # pinned\n'
  const ui = await startUi(w, w.write('config.yml', before))
  await ui.call('save', (await ui.call('preview', { servers: [{ ...A, args: ['next'] }] })).value)
  expect(readFileSync(ui.file, 'utf8')).toBe(before.replace('old', 'next'))
})
