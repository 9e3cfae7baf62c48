import { expect, test } from 'vitest'
import { FORMATS } from '../../src/clients/formats/index.ts'
import type { ClientName } from '../../src/clients/names.ts'
import { parseDocument } from '../../src/config-edit/text/document.ts'
import { writeOutput } from '../../src/web/model/output.ts'
import { readPaste } from '../../src/web/model/paste.ts'

/** Pastes server `a`, edits it as the form would, and writes it for a client. */
function convert(pasted: object, target: ClientName, edits = {}) {
  const [entry] = readPaste(JSON.stringify({ mcpServers: { a: pasted } })).entries
  const entries = [{ ...entry, fields: { ...entry.fields, ...edits } }]
  const output = writeOutput(
    { entries, settings: {} },
    { target, hidesSecrets: true, launcher: ['lazy-mcp'] },
  )
  const { syntax, key } = FORMATS[target]
  const { value }: any = parseDocument(output.text, 'output', syntax)
  const { command: _command, args: _args, ...written } = value[key].a
  return { written, said: [...output.faults, ...output.notes].join() }
}

test.for([
  ['gemini', { excludeTools: ['rm'] }, { excludeTools: ['rm'] }],
  ['codex', { includeTools: ['ls'], disabled: true }, { enabled_tools: ['ls'], enabled: false }],
  ['windsurf', { excludeTools: ['rm'], disabled: true }, { disabledTools: ['rm'], disabled: true }],
  ['gemini', { excludeTools: ['rm, mv'] }, { excludeTools: ['rm', 'mv'] }],
  ['gemini', { toolCallTimeoutMs: '5000' }, { timeout: 5000 }],
  ['opencode', { disabled: true }, { type: 'local', enabled: false }],
] as const)('%s gets the filters and the switch under its own names', ([client, edits, written]) => {
  expect(convert({ command: 'x' }, client, edits)).toEqual({ written, said: '' })
})

test('a wildcard, which a client would take for a name, is left out', () => {
  const { written, said } = convert({ command: 'x' }, 'gemini', { excludeTools: ['rm_*'] })
  expect([written, said]).toEqual([{}, expect.stringContaining('excludeTools')])
})

test('an edit in the form wins over what was pasted', () => {
  const pasted = { command: 'x', trust: true, includeTools: ['ls'], excludeTools: ['rm'] }
  expect(convert(pasted, 'gemini', { includeTools: [], excludeTools: ['rm', 'mv'] })).toEqual({
    written: { trust: true, excludeTools: ['rm', 'mv'] },
    said: '',
  })
})

test("one client's field is not given to another that reads it differently", () => {
  const { written, said } = convert({ command: 'x', timeout: 60 }, 'gemini')
  expect([written, said]).toEqual([{}, expect.stringContaining('timeout')])
  expect(convert({ command: 'x', disabledTools: ['rm'] }, 'gemini').written).toEqual({ excludeTools: ['rm'] })
})

test('a field that the client does not document is named', () => {
  expect(convert({ command: 'x', cwd: '/srv', disabled: true }, 'claude-code').said).toContain(
    'cwd, disabled',
  )
})

test('a pasted client secret becomes a reference', () => {
  const pasted = { httpUrl: 'https://a.example', oauth: { clientId: 'i', clientSecret: 'hunter2' } }
  expect(convert(pasted, 'gemini').written.oauth).toEqual({
    clientId: 'i',
    clientSecret: '${A_CLIENT_SECRET}',
  })
})

test('an SSE server is written for the clients that name that transport', () => {
  const pasted = { type: 'sse', url: 'https://a.example' }
  for (const client of ['claude-code', 'vscode', 'gemini'] as const)
    expect(convert(pasted, client)).toEqual({ written: pasted, said: expect.not.stringContaining('cannot') })
  expect(convert(pasted, 'codex').said).toContain('cannot be written')
})

test("Gemini CLI's url of an SSE server does not become an httpUrl, which never tries SSE", () => {
  const pasted = { url: 'https://a.example/sse', trust: true }
  expect(convert(pasted, 'gemini').written).toEqual({ ...pasted, type: 'sse' })
})
