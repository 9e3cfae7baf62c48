import fc from 'fast-check'
import { planRun } from '../../src/adopt/plan-run.ts'
import { jsonReport, textReport } from '../../src/adopt/report.ts'
import { FORMATS } from '../../src/clients/formats/index.ts'
import { maskedDiff } from '../../src/clients/preview/diff.ts'
import { NATIVE_CLIENT } from '../../src/config/dsh-names.ts'
import { editDocument, parseDocument } from '../../src/config-edit/text/document.ts'
import { BIN } from '../support/paths.ts'
import { expect, test } from '../support/test.ts'
import { adopt, CONFIG, inHome, writeInProcess } from './support.ts'

test('a preview shows the fields that change, with the program, its package and its flags', async ({ w }) => {
  const args = ['-y', '@scope/pkg@1', 'hunter2', '--db=hunter2', '-phunter2', '--key', '${env:KEY}']
  const env = { A: 'hunter2', B: 'Bearer ${env:B}' }
  const file = w.write('home/.cursor/mcp.json', { mcpServers: { s: { command: 'npx', args, env } } })
  const shown = '"-y", "@scope/pkg@1", "[hidden]", "--db=[hidden]", "[hidden]", "--key", "${env:KEY}"'
  expect((await adopt(w)).stdout).toContain(`--- ${file}
+++ ${file}
@@ mcpServers.s @@
-  "command": "npx"
-  "args": [${shown}]
+  "command": "${process.execPath}"
+  "args": ["${BIN}", "--", "npx", ${shown}]

`)
  const moved = (await adopt(w, ['--gateway'])).stdout
  expect(moved).toMatch(/@@ servers\[s\] @@\n\+ {2}serverName: s\n\+ {2}command: npx\n/)
  expect(moved).toContain('+  env: {A: "[hidden]", B: "Bearer ${B}"}')
  expect(moved).toContain(`"serve", "--config", "${w.path(CONFIG)}"]`)
})

test('no preview of any client holds a value, wherever it stands and whatever it looks like', async ({
  w,
}) => {
  const secret = fc
    .constantFrom(
      '@',
      '$@',
      '-@',
      '-p@',
      '--a=@',
      'a @',
      'https://@.test/@',
      '${A:-@}',
      '${@!}',
      '$$@',
      '{@}',
    )
    .map((shape) => shape.replaceAll('@', 'hunter'))
  const word = fc.oneof(secret, fc.constantFrom('--', '-y', 'serve', '--token'))
  const start = fc.constantFrom(['run'], ['npx', 'pkg'], ['npx', '--token'], ['/bin/run hunter'])
  const env = fc.dictionary(fc.constantFrom('A', 'id', 'name', 'command', 'B=hunter'), secret)
  const clients = fc.constantFrom('dsh', ...Object.keys(FORMATS))
  let changes = 0
  const property = fc.asyncProperty(
    clients,
    start,
    fc.array(word),
    env,
    fc.boolean(),
    async (client, [command, ...first], words, env, gateway) => {
      const format = FORMATS[client]
      const args = [...first, ...words]
      const config = { serverName: 's', command, args, env: { ...env, JS: { __jsExpr: '"hunter"' } } }
      const value = format
        ? { token: 'hunter', [format.key]: { s: format.local([command, ...args], env) } }
        : [{ insert: [{ id: 's', name: NATIVE_CLIENT, config }] }]
      const { text } = editDocument(parseDocument('', 'file', format?.syntax ?? 'patch'), value)
      const file = w.write(
        'file',
        text.replace(/(?<=.)\n/g, format?.syntax === 'json' ? ' // hunter\n' : ' # hunter\n'),
      )
      for (const options of [{ client, file, gateway }, { undo: true }]) {
        const plan = await planRun(options)
        expect(textReport(plan) + JSON.stringify(jsonReport(plan))).not.toContain('hunter')
        changes += (await writeInProcess(options)).changedDrafts().length
      }
    },
  )
  await inHome(w, () => fc.assert(property, { seed: 9, numRuns: 150 }))
  expect(changes).toBeGreaterThan(200)
})

test('a hidden value that changes is still a change, and an edited row is named', () => {
  const before = parseDocument('- {id: a, config: {env: {K: one, L: 1}}}\n- {id: b}\n- {id: c}', 'f', 'patch')
  const next = [
    { id: 'a', config: { env: { K: { __jsExpr: 'process.env.K' }, L: 2 } } },
    { id: 'c', disabled: true },
  ]
  expect(maskedDiff(before, next).split('\n').slice(2)).toEqual([
    '@@ [b] @@',
    '-  id: b',
    '@@ [a].config.env @@',
    '-  K: "[hidden]"',
    '-  L: "[hidden]"',
    '+  K: !!js process.env.K',
    '+  L: "[hidden]"',
    '@@ [c] @@',
    '+  disabled: true',
  ])
})
