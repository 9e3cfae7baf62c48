import { readFileSync } from 'node:fs'
import { parse } from 'yaml'
import { expect } from '../support/test.ts'
import { test } from './browser-test.ts'
import { button, field, paste, startUi } from './support.ts'

const A = { serverName: 'a', command: 'new' }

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
    { servers: [A] },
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

test("Save names what it removes or leaves out, and gives no server another's secret", async ({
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
  expect(said).toContain('This removes: a.env.MODE, a.excludeTools.')
  expect(said).toContain('autoApprove')
  await button(page, 'Write the file').click()
  await page.getByText('Saved.').waitFor()
  expect(parse(readFileSync(ui.file, 'utf8')).servers[0].env).toEqual({
    API_KEY: '${API_KEY}',
    TOKEN: '${TOKEN_2}',
  })
})
