import { expect, test } from 'vitest'
import { toEntry } from '../../src/web/model/entry.ts'
import { type Target, writeOutput } from '../../src/web/model/output.ts'
import { readPaste, type Sheet } from '../../src/web/model/paste.ts'

const write = (sheet: Sheet, target: Target) =>
  writeOutput(sheet, { target, hidesSecrets: true, launcher: ['lazy-mcp'] })

test.for([
  ['opencode', '{file:~/notes}'],
  ['vscode', '${command:x}'],
  ['cursor', '${userHome}'],
] as const)('typed text that %s would fill in is a fault', ([client, text]) => {
  const entry = { ...toEntry(), fields: { serverName: 'a', command: 'x', args: [text] } }
  expect(write({ entries: [entry], settings: {} }, client).faults.join()).toContain(text)
})

test("a typed secret never takes the variable of another server's reference", () => {
  const sheet = readPaste(`servers:
  - {serverName: a, command: x, env: {API_KEY: hunter2-typed}}
  - {serverName: b, command: x, env: {API_KEY: "\${API_KEY}"}}`)
  expect(write(sheet, 'config').servers.map(({ env }) => env)).toEqual([
    { API_KEY: '${API_KEY_2}' },
    { API_KEY: '${API_KEY}' },
  ])
})

test("a variable's name that the client would fill in is a fault too", () => {
  const entry = toEntry({ serverName: 'a', command: 'x', env: { '{env:A}': 'b' } })
  expect(write({ entries: [entry], settings: {} }, 'opencode').faults.join()).toContain('{env:A}')
})
