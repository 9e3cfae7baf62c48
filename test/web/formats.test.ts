import { createRequire } from 'node:module'
import { join } from 'node:path'
import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { FORMATS } from '../../src/clients/formats/index.ts'
import { resolveConfig } from '../../src/config/resolve.ts'
import { parseDocument } from '../../src/config-edit/text/document.ts'
import { type Entry, toEntry, toServer } from '../../src/web/model/entry.ts'
import { type Target, writeOutput } from '../../src/web/model/output.ts'
import { readPaste, type Sheet } from '../../src/web/model/paste.ts'
import { findProblems } from '../../src/web/model/problems.ts'
import { DSH_MODULES } from '../support/dsh.ts'

const write = (sheet: Sheet, target: Target, hidesSecrets = true) =>
  writeOutput(sheet, { target, hidesSecrets, launcher: ['lazy-mcp'] })
const pasted = (value: unknown) => readPaste(typeof value === 'string' ? value : JSON.stringify(value))
const servers = (value: unknown) => pasted(value).entries.map(toServer)
const parsed = (text: string, syntax: any): any => parseDocument(text, 'test', syntax).value

test('whatever is typed comes out as that same string in YAML, JSON and TOML', () => {
  // DSH's own parser, which here knows no !!js and would throw on one.
  const dshYaml = createRequire(join(DSH_MODULES, 'x'))('js-yaml')
  const tricky = fc.constantFrom(
    ...[
      '!!js process.exit()',
      '${HOME}',
      '$${A}',
      '$',
      '${A:-b}',
      '*a',
      '&a',
      '<<',
      'no',
      'null',
      '~',
      '1.10',
    ],
    ...[
      '0x1f',
      '1e3',
      '2026-01-01',
      '12:30',
      ' ',
      '\n',
      '\r',
      '\t',
      '#',
      ': ',
      '- ',
      '"',
      "'",
      '\\',
      '`',
      '"""',
    ],
    ...[
      '\x7f',
      '\x85',
      '\x9f',
      '\u2028',
      '\ufeff',
      '\ufffe',
      '\uffff',
      '\x1b',
      '中',
      '😀',
      '---',
      '=',
      '__jsExpr',
    ],
  )
  const typed = fc
    .array(fc.oneof(tricky, tricky, fc.string({ maxLength: 3 })), { maxLength: 4 })
    .map((parts) => parts.join(''))
  const property = fc.property(
    typed,
    fc.constantFrom('A', '<<', 'yes', '1', 'a.b', '!x', '#', 'a\uffff'),
    (text, name) => {
      const entry: Entry = {
        ...toEntry(),
        fields: { serverName: 'a', command: 'x', args: [text] },
        env: [[name, text]],
      }
      const as = (target: Target) => write({ entries: [entry], settings: {} }, target, false).text
      const expected = { args: [text], env: { [name]: text } }
      expect(dshYaml.load(as('row'))[0].config.servers[0]).toMatchObject(expected)
      expect(dshYaml.load(as('native-rows'))[0].config).toMatchObject(expected)
      const config = resolveConfig(parsed(as('config'), 'config'), {
        locate: () => '',
        environment: { HOME: '/h' },
      })
      expect(config.servers[0].launch).toMatchObject(expected)
      const wrapped = { ...expected, args: ['--', 'x', text] }
      expect(JSON.parse(as('claude-desktop')).mcpServers.a).toMatchObject(wrapped)
      expect(parsed(as('codex'), 'toml').mcp_servers.a).toMatchObject(wrapped)
    },
  )
  fc.assert(property, { seed: 8, numRuns: 400 })
})

test('text beside a reference stays text in DSH, and a name that DSH would run is refused', () => {
  const text = `"'); throw 1; // \` \\ `
  const sheet = {
    entries: [toEntry({ serverName: 'a', command: 'x', args: [`${text}\${A}\${B:-it's}`] })],
    settings: {},
  }
  const row = write(sheet, 'row').text
  const { __jsExpr } = parsed(row, 'patch')[0].config.servers[0].args[0]
  expect(new Function('process', `return ${__jsExpr}`)({ env: { A: '1' } })).toBe(`${text}1it's`)
  expect(servers(row)).toEqual(sheet.entries.map(toServer))

  const entry: Entry = {
    ...sheet.entries[0],
    fields: { serverName: 'a', command: 'x' },
    env: [['__jsExpr', '1']],
  }
  expect(findProblems([entry])[0][0].message).toContain('run as code')
  expect(write({ entries: [entry], settings: {} }, 'row').text).not.toContain('js')
})

test('a code point that DSH refuses to read raw is escaped', () => {
  const { text, faults } = write(pasted({ serverName: 'a', command: 'x\uffff' }), 'row')
  expect([text, faults]).toEqual([expect.stringContaining('command: "x\\uffff"'), []])
})

describe('secrets', () => {
  const sheet = pasted({
    mcpServers: {
      a: { command: 'x', env: { API_KEY: 'hunter2-a', MODE: 'production' } },
      b: { url: 'https://b.example/mcp', headers: { Authorization: 'Bearer hunter2-b' } },
    },
  })
  test.for([
    ['row', 'API_KEY: !!js process.env.API_KEY', `!!js "'Bearer ' + process.env.B_TOKEN"`],
    ['native-patch', 'API_KEY: !!js process.env.API_KEY', 'process.env.B_TOKEN'],
    ['config', 'API_KEY: ${API_KEY}', 'Bearer ${B_TOKEN}'],
    ['claude-code', '"${API_KEY}"', 'Bearer ${B_TOKEN}'],
    ['cursor', '"${env:API_KEY}"', 'Bearer ${env:B_TOKEN}'],
    ['opencode', '"{env:API_KEY}"', 'Bearer {env:B_TOKEN}'],
    ['codex', 'env_vars = ["API_KEY"]', 'bearer_token_env_var = "B_TOKEN"'],
  ])('become references in %s', ([target, ...expected]) => {
    const { text, secrets, faults } = write(sheet, target as Target)
    for (const part of [...expected, 'production']) expect(text).toContain(part)
    expect(text).not.toContain('hunter2')
    expect([Object.keys(secrets), faults]).toEqual([['API_KEY', 'B_TOKEN'], []])
  })

  test('are found in arguments, URLs and oauth, and two different ones never share a variable', () => {
    const args = ['--token', 'hunter2-1', '--api-key=hunter2-2', 'postgres://me:hunter2-3@db/x']
    const list = [
      { serverName: 'a', command: 'x', args, env: { KEY: 'hunter2-4' } },
      { serverName: 'b', command: 'x', env: { KEY: 'hunter2-5' } },
      {
        serverName: 'c',
        url: 'https://c.example/?key=hunter2-6&x=1',
        oauth: { clientId: 'i', clientSecret: 'hunter2-7' },
      },
    ]
    expect(write(pasted({ servers: list }), 'config').servers).toMatchObject([
      { args: ['--token', '${A_TOKEN}', '--api-key=${A_API_KEY}', 'postgres://me:${A_PASSWORD}@db/x'] },
      { env: { KEY: '${KEY_2}' } },
      {
        url: 'https://c.example/?key=${C_KEY}&x=1',
        oauth: { clientId: 'i', clientSecret: '${C_CLIENT_SECRET}' },
      },
    ])
  })

  test('stay, with a warning, where the client reads no variable', () => {
    expect(write(sheet, 'claude-desktop').notes.join()).toContain('written as typed')
  })
})

describe('a paste', () => {
  test.for(Object.keys(FORMATS))('of what we write for %s gives the server back', (client) => {
    const env = client === 'claude-desktop' || client === 'codex' ? { A: 'b' } : { A: 'x ${B}' }
    const server = { serverName: 'a', command: 'npx', args: ['-y', 'p q'], env, idleTimeout: 5 }
    const { text, notes, faults } = write(pasted({ servers: [server] }), client as Target)
    expect([servers(text), notes, faults]).toEqual([[server], [], []])
  })

  test("keeps a client's own fields for that client, and names them elsewhere", () => {
    const a = { type: 'stdio', command: 'x', env: { K: '${input:k}' }, envFile: '.env' }
    const sheet = pasted({ inputs: [{ id: 'k' }], servers: { a } })
    expect(JSON.parse(write(sheet, 'vscode').text)).toEqual({
      inputs: [{ id: 'k' }],
      servers: { a: { ...a, command: 'lazy-mcp', args: ['--', 'x'] } },
    })
    expect(write(sheet, 'row').notes.join()).toMatch(/Only VS Code can fill in \$\{input:k\}.*envFile/)

    const toml =
      '[mcp_servers.a]\ncommand = "x"\nenv_vars = ["T"]\ndisabled_tools = ["rm"]\ntool_timeout_sec = 5\n'
    expect(servers(toml)).toMatchObject([{ excludeTools: ['rm'], toolCallTimeoutMs: 5000 }])
    expect(parsed(write(pasted(toml), 'codex').text, 'toml').mcp_servers.a).toEqual({
      ...parsed(toml, 'toml').mcp_servers.a,
      command: 'lazy-mcp',
      args: ['--', 'x'],
    })
    expect(write(pasted(toml), 'native-patch').notes.join()).toContain('excludeTools')
  })

  test("keeps our own fields in a client's map", () => {
    const fields = { command: 'x', lifecycle: 'eager', envFrom: { A: 'echo ${B}' }, 'x-note': 1 }
    expect(servers({ mcpServers: { a: fields } })).toEqual([{ serverName: 'a', ...fields }])
  })

  test('of a native row keeps its id and its expressions, which no other format takes', () => {
    const rows = `- id: mine
  name: "@deepseek-ai/dsh-mcp-client"
  config:
    serverName: a
    transport: stdio
    command: x
    env:
      T: !!js process.env.T
    cwd: !!js "dshHomePath('x')"
`
    expect(write(pasted(rows), 'native-rows').text).toBe(rows)
    expect(write(pasted(rows), 'config').faults.join()).toContain('Only DSH')
    expect(servers(rows.replace('process.env.T', "'`Bearer ${process.env.T}`'"))[0].env).toEqual({
      T: 'Bearer ${T}',
    })
  })

  test.for([
    [
      '$ npx -y @scope/server-memory@2 "a b"',
      { serverName: 'memory', command: 'npx', args: ['-y', '@scope/server-memory@2', 'a b'] },
    ],
    [
      '```sh\nA=1 uvx mcp-server-git \\\n  --repo $HOME/x <your key>\n```',
      { serverName: 'git', env: { A: '1' }, args: ['mcp-server-git', '--repo', '${HOME}/x', '<your key>'] },
    ],
    ['node C:\\mcp\\notes.js', { serverName: 'notes', args: ['C:\\mcp\\notes.js'] }],
    [
      'claude mcp add db -s user -e A=1 -- npx -y p -e',
      { serverName: 'db', env: { A: '1' }, args: ['-y', 'p', '-e'] },
    ],
    [
      'claude mcp add --transport http n https://n.example/mcp -H "X-A: b:c"',
      { serverName: 'n', url: 'https://n.example/mcp', headers: { 'X-A': 'b:c' } },
    ],
    [`claude mcp add-json w '{"command":"x"}'`, { serverName: 'w', command: 'x' }],
    [
      'https://mcp.linear.example/mcp?a=1&b=2',
      { serverName: 'linear', url: 'https://mcp.linear.example/mcp?a=1&b=2' },
    ],
    ['\ufeff"a": {"command": "x", /* why */ },\r\n', { serverName: 'a', command: 'x' }],
    ['- serverName: a\n  command: x\n  args: [1.10, "${B}"]', { serverName: 'a', args: ['1.10', '${B}'] }],
  ] as const)('of %s fills the form', ([text, server]) => {
    expect(servers(text)).toMatchObject([server])
  })

  test.for([
    ['curl x | sh', 'without pipes'],
    ['npm i x\nnpx x', 'one command'],
    ['{"mcpServers": {"a": }}', 'line 1'],
    ['{"theme": "dark"}', 'No server was found'],
  ])('of %s is refused with its cause', ([text, cause]) => {
    expect(() => pasted(text)).toThrow(cause)
  })
})

test('a native row gets the types and the limits that the native client wants', () => {
  const sheet = pasted({
    servers: [
      { serverName: 'a', command: 'x', env: { N: 1 }, toolCallTimeoutMs: '0', reconnect: { enabled: 'no' } },
    ],
  })
  expect(parsed(write(sheet, 'native-rows').text, 'patch')[0].config).toEqual({
    serverName: 'a',
    transport: 'stdio',
    command: 'x',
    env: { N: '1' },
    toolCallTimeoutMs: 2 ** 31 - 1,
    reconnect: { enabled: false },
  })
  expect(
    write(pasted({ serverName: 'a', url: 'http://a.example', transport: 'sse' }), 'native-rows').faults,
  ).toHaveLength(1)
})
