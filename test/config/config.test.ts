import { loadConfigFile } from '../../src/config/file.ts'
import { resolveConfig } from '../../src/config/resolve.ts'
import { expect, test } from '../support/test.ts'

const resolve = (raw: unknown, environment = {}) => resolveConfig(raw, { locate: () => 'here', environment })
const entry = (fields: object) => ({ serverName: 's', command: 'x', ...fields })
const CLEAN =
  'idleTimeout: 0.5\nservers:\n  - serverName: s\n    command: x\n    args: ["8080", "1.10", "007", "é"]\n    env: {DEBUG: "true", ID: "9007199254740993"}\n    debug: true\n'

test('the defaults are the documented ones', () => {
  expect(resolve({ servers: [entry({})] })).toMatchObject({
    warnings: [],
    freezeDirectTools: false,
    outputGuard: { enabled: true, maxBytes: 51_200, maxLines: 2000 },
    servers: [
      {
        launch: { transport: 'stdio', args: [], envFromTimeoutMs: 10_000 },
        lifecycle: 'lazy',
        idleMs: 600_000,
        toolCallTimeoutMs: 60_000,
        failureBackoffMs: 60_000,
        directTools: false,
        failOnStartupError: false,
        reconnect: { enabled: true, initialDelayMs: 500, maxDelayMs: 30_000, maxAttempts: 10 },
      },
    ],
  })
  expect(resolve(undefined)).toMatchObject({ servers: [], warnings: [] })
  expect(resolve({ idleWindowMs: () => 5, servers: [entry({})] }).servers[0].idleMs).toBe(5)
})

test.for([
  ['a BOM and CRLF', `\ufeff${CLEAN.replaceAll('\n', '\r\n')}`],
  ['CR alone', CLEAN.replaceAll('\n', '\r')],
  ['UTF-16', Buffer.from(`\ufeff${CLEAN}`, 'utf16le')],
  ['no quotes', CLEAN.replaceAll('"', '')],
  [
    'stray spaces and quoted numbers',
    CLEAN.replace('0.5', '" 0.5"')
      .replace(': s', ': " s "')
      .replace(': x', ': "x "')
      .replace('debug: true', 'debug: Yes'),
  ],
  ['empty fields', `${CLEAN}    cwd: ""\n    headers:\n    lifecycle:\n`],
  ['anchors', `x-base: &base {command: x}\n${CLEAN.replace('command: x', '<<: *base')}`],
  [
    "a client's JSON with comments",
    `// mine\n{"theme": "dark", "idleTimeout": 0.5, "mcpServers": {"s": {/* c */ "type": "stdio", "command": "x", "autoApprove": [],
    "args": [8080, 1.10, "007", "é",], "env": {"DEBUG": true, "ID": 9007199254740993}, "debug": true}}}`,
  ],
])('a file with %s reads like a clean one', ([, content], { w }) => {
  const clean = loadConfigFile(w.write('clean.yml', CLEAN))
  expect(clean.servers[0]).toMatchObject({ idleMs: 30_000, launch: { args: ['8080', '1.10', '007', 'é'] } })
  expect(loadConfigFile(w.write('other.yml', content))).toEqual(clean)
})

test.for([
  ['servers:\n  - a: 1\n   b: 2\n', /:3:\d+: /],
  ['servers: []\nservers: []\n', /:2:1: this key appears twice/],
  ['env:\n  1: a\n  "1": b\n', /:3:3: this key appears twice/],
  ['{\n"a": 1,\n"a": 2}', /:3:1: this key appears twice/],
  ['{\n"servers": [\n{"a" 1}]}', /:3:6: invalid JSON: colon expected/],
  ['{"cwd": "C:\\Users"}', /Write each \\ as \\\\/],
  ['a:\n  b: !!js process.env.X', /:2:6: a tag cannot be used here/],
  ['```yaml\na: 1\n```', /:1:1: this is a Markdown fence/],
  ['a:\u00a01\nb: 2', /:1:1: this line holds a no-break space/],
  ['a: *hunter2', /:1:4: this alias has no anchor/],
  ['- a', /:1: the file must hold "servers:"/],
  [`{"a":${'['.repeat(200_000)}`, /nests too deeply/],
  [Buffer.from('a: caf\xe9', 'latin1'), /not UTF-8/],
  [Buffer.alloc(17 * 2 ** 20, ' '), /over the limit of 16 MiB/],
] as const)('an unparsable file is an error with its place (%#)', ([content, message], { w }) => {
  expect(() => loadConfigFile(w.write('config.yml', content))).toThrow(message)
})

test.for([
  [{ serverName: 'a b' }, 'serverName must be 1 to 32 letters'],
  [{ serverName: undefined }, 'serverName has no value'],
  [{ transport: { toString: 1 }, serverName: { toString: 1 } }, 'serverName must be text'],
  [{ command: undefined }, 'command is missing'],
  [{ transport: 'streamable-http' }, 'url is missing'],
  [{ transport: 'pigeon' }, 'transport must be one of stdio, streamable-http'],
  [{ url: 'http://127.0.0.1' }, 'url stands beside command'],
  [{ command: undefined, url: 'localhost:80/hunter2' }, 'url must be a URL'],
  [{ args: '-y hunter2' }, 'args must be a list'],
  [{ args: ['a', {}] }, 'args[1] must be text'],
  [{ env: ['A=hunter2'] }, 'env must be a map'],
  [{ env: { 'A=hunter2': null } }, 'env.A=… is not a variable name'],
  [{ env: { A: undefined } }, 'env.A has no value'],
  [{ env: { A: '${UNSET}' } }, 'env.A uses ${UNSET}, which is not set'],
  [{ env: { A: '${input:key}' } }, 'only its own client can fill in'],
  [{ headers: { A: 'hunter2\r\nB: c' } }, 'headers.A holds a line break'],
  [{ excludeTool: ['x'] }, 'excludeTool is not a known field. Did you mean excludeTools?'],
  [{ idleTimeout: -1 }, 'idleTimeout must be a number of minutes, 0 or more'],
  [{ lifecycle: 'sleepy' }, 'lifecycle must be one of lazy'],
  [{ disabled: 'maybe' }, 'disabled must be true or false'],
  [{ reconnect: { maxAttemps: 1 } }, 'Did you mean maxAttempts?'],
  [{ reconnect: { initialDelayMs: 9, maxDelayMs: 1 } }, 'is above maxDelayMs'],
  [{ env: { A: '1' }, envFrom: { A: 'x' } }, 'envFrom.A is also set in env'],
  [{ envFrom: { A: ' ' } }, 'envFrom.A is empty'],
  [{ allowEmpty: ['A'] }, 'which envFrom lacks'],
  [{ command: undefined, url: 'http://127.0.0.1', envFrom: { A: 'x' } }, 'envFrom works only with a command'],
  [{ serverName: 'good' }, 'serverName is taken'],
] as const)('%j turns that server off, and says why', ([fields, message]) => {
  const { servers, inactive } = resolve({ servers: [entry({ serverName: 'good' }), entry(fields)] })
  expect(servers.map(({ name }) => name)).toEqual(['good'])
  expect(inactive[0].problem).toContain(message)
  expect(inactive[0].problem).not.toContain('hunter2')
})

test('a problem names the file and line', ({ w }) => {
  const file = w.write(
    'config.yml',
    'idleTimout: 1\nservers:\n  - serverName: s\n    command: x\n    lifecycle: no\n  - 5\n',
  )
  const { warnings, inactive } = loadConfigFile(file)
  expect(warnings).toEqual([
    `${file}:1: idleTimout is not a known field. Did you mean idleTimeout? It is ignored.`,
  ])
  expect(inactive.map(({ problem }) => problem?.split(' must')[0])).toEqual([
    `${file}:5: lifecycle`,
    `${file}:6: servers[1]`,
  ])
})

test('variables are expanded once, and never inside an envFrom command', () => {
  const args = ['${A}/${env:A}', '${NONE:-d}', '${EMPTY:-d}', '${EMPTY}', '$${A}', '$A', '${B}']
  const { launch } = resolve(
    { servers: [entry({ args, envFrom: { C: 'echo ${A}' } })] },
    { A: '$&', EMPTY: '', B: '${A}' },
  ).servers[0]
  expect(launch).toMatchObject({
    args: ['$&/$&', 'd', 'd', '', '${A}', '$A', '${A}'],
    envFrom: { C: 'echo ${A}' },
  })
})

test("clients' spellings are understood", () => {
  const url = 'http://127.0.0.1/mcp'
  const mcpServers = {
    a: { type: 'http', url },
    b: { httpUrl: url },
    c: { serverUrl: url, disabledTools: ['x'] },
    d: { url, enabled: false },
  }
  const { servers, inactive } = resolve({ mcpServers })
  expect(servers.map(({ launch }) => launch)).toMatchObject(
    Array(3).fill({ transport: 'streamable-http', url, headers: {} }),
  )
  expect([servers[2].excludeTools, inactive]).toEqual([['x'], [{ name: 'd', failOnStartupError: false }]])
})

test('names with commas between them are a list, and still hide and withhold', () => {
  const { servers } = resolve({
    withholdEnv: 'A, B',
    servers: [entry({ excludeTools: 'write_*, move_file' })],
  })
  expect(servers).toMatchObject([
    { excludeTools: ['write_*', 'move_file'], launch: { withheld: ['A', 'B'] } },
  ])
})

test("an unset variable in an anchor, or in a client's own settings, is no mistake", () => {
  expect(resolve({ 'x-env': { A: '${A}' }, theme: '${B}', mcpServers: {} }).warnings).toEqual([])
  expect(resolve({ idleTimeout: '${C}' }).warnings[0]).toContain('uses ${C}, which is not set')
})

test('an optional header whose variable is unset is not sent', () => {
  const headers = { Authorization: '${UNSET:-}', B: '${SET:-}', C: '${UNSET:-c}' }
  const { launch } = resolve(
    { servers: [{ serverName: 's', url: 'http://127.0.0.1', headers }] },
    { SET: 'b' },
  ).servers[0]
  expect(launch).toHaveProperty('headers', { B: 'b', C: 'c' })
})
