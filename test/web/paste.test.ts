import { expect, test } from 'vitest'
import { toServer } from '../../src/web/model/entry.ts'
import { writeOutput } from '../../src/web/model/output.ts'
import { readPaste } from '../../src/web/model/paste.ts'
import { findProblems } from '../../src/web/model/problems.ts'

const servers = (text: string) => readPaste(text).entries.map(toServer)

test.for([
  [
    'uvx --from git+https://a.example/r#subdirectory=x run # why',
    ['--from', 'git+https://a.example/r#subdirectory=x', 'run'],
  ],
  [`npx a#b 'c#d' "e #f" g\\#h`, ['a#b', 'c#d', 'e #f', 'g#h']],
  ['node C:\\a#b\\x.js y', ['C:\\a#b\\x.js', 'y']],
  ['npx x "" a', ['x', '', 'a']],
  [`npx ~/a ~ '~/b' c~/d '$(e)'`, ['${HOME}/a', '${HOME}', '~/b', 'c~/d', '$(e)']],
] as const)('%s keeps every word', ([line, args]) => {
  expect(servers(line)[0].args).toEqual(args)
})

test.for([
  [
    'claude mcp add -t http --client-id i --callback-port 8080 n https://n.example',
    { serverName: 'n', url: 'https://n.example', oauth: { clientId: 'i', callbackPort: '8080' } },
  ],
  [
    'gemini mcp add --timeout 5000 --exclude-tools rm,mv --trust n npx p',
    { serverName: 'n', command: 'npx', args: ['p'], toolCallTimeoutMs: '5000', excludeTools: ['rm', 'mv'] },
  ],
  [
    'gemini mcp add n npx p --exclude-tools rm -e A=1 --own --exclude-tools mv -s user',
    { serverName: 'n', command: 'npx', args: ['p', '--own'], env: { A: '1' }, excludeTools: ['rm', 'mv'] },
  ],
  [
    'gemini mcp add --type sse n https://n.example',
    { serverName: 'n', transport: 'sse', url: 'https://n.example' },
  ],
  [
    'gemini mcp add n npx p --url https://db.example --client-id i',
    { serverName: 'n', command: 'npx', args: ['p', '--url', 'https://db.example', '--client-id', 'i'] },
  ],
  ['codex mcp add n npx p -t 3', { serverName: 'n', command: 'npx', args: ['p', '-t', '3'] }],
  [
    'claude mcp add n docker run -e TOKEN image --timeout 5 -s user',
    { serverName: 'n', command: 'docker', args: ['run', '-e', 'TOKEN', 'image', '--timeout', '5'] },
  ],
  ['opencode mcp add n --global --url https://n.example', { serverName: 'n', url: 'https://n.example' }],
  ['lazy-mcp --idle-timeout 5 -- npx p', { serverName: 'p', command: 'npx', args: ['p'], idleTimeout: 5 }],
  [
    'docker run -v /a:/b mcp/git',
    { serverName: 'git', command: 'docker', args: ['run', '-v', '/a:/b', 'mcp/git'] },
  ],
] as const)('%s keeps its options', ([line, server]) => {
  expect(servers(line)).toEqual([server])
})

test.for([
  ['claude mcp add --new-option x n npx p', '--new-option'],
  ['npx p "a b', 'quote'],
  ['npx p --project "$(pwd)"', '$(pwd)'],
  ['npx p `pwd`', '`pwd`'],
])('%s is refused, not misread', ([line, cause]) => {
  expect(() => readPaste(line)).toThrow(cause)
})

test.for([
  [{ mcp: { servers: { a: { type: 'local', command: ['x'], disabled: true } } } }, { disabled: true }],
  [{ mcp: { servers: { a: { command: 'x', cwd: '${env:A}' } } } }, { cwd: '${A}' }],
  [{ context_servers: { a: { command: 'x' } } }, {}],
  [{ mcpServers: { a: { type: 'local', command: 'x' } } }, {}],
])('%j is read', ([config, fields]) => {
  expect(servers(JSON.stringify(config))).toEqual([{ serverName: 'a', command: 'x', ...fields }])
})

test('our config with a map of servers keeps its references and its settings', () => {
  const text = 'idleTimeout: 3\nservers:\n  a:\n    command: x\n    env: {A: "${B}"}\n'
  expect(servers(text)).toEqual([{ serverName: 'a', command: 'x', env: { A: '${B}' } }])
  expect(readPaste(text).settings).toEqual({ idleTimeout: 3 })
})

test('a server that lacks its command is shown with its problem', () => {
  const { entries } = readPaste('{"mcpServers": {"a": {"command": "x"}, "b": {"comand": "y"}}}')
  expect(findProblems(entries).map((found) => found.length > 0)).toEqual([false, true])
})

test("a client's fields in a list of ours are named when they are left out", () => {
  const sheet = readPaste('servers:\n  - {serverName: a, command: x, description: Mine}\n')
  const { notes } = writeOutput(sheet, { target: 'config', hidesSecrets: true, launcher: [] })
  expect(notes.join()).toContain('description')
})

test('the rows of a group that is off stay off', () => {
  const row = '{name: "@deepseek-ai/dsh-mcp-client", config: {serverName: a, command: x}}'
  expect(servers(`- id: g\n  disabled: true\n  config: [${row}]`)).toMatchObject([{ disabled: true }])
  expect(
    servers('- id: mcp-lazy\n  disabled: true\n  config: {servers: [{serverName: a, command: x}]}'),
  ).toMatchObject([{ disabled: true }])
})

test('a server whose name ends in "servers" is one server', () => {
  expect(servers('{"game-servers": {"command": "x", "env": {"A": "b"}}}')).toEqual([
    { serverName: 'game-servers', command: 'x', env: { A: 'b' } },
  ])
})
