import { expect, test } from 'vitest'
import { resolveConfig } from '../../src/config/resolve.ts'
import { SCHEMA, schemaErrors } from './json-schema.ts'

const local = (fields: object) => ({ servers: [{ serverName: 's', command: 'x', ...fields }] })
const remote = (fields: object) => ({ servers: [{ serverName: 's', url: 'https://a.test/mcp', ...fields }] })

const GOOD = [
  {},
  { $schema: './config.schema.json', 'x-common': { a: 1 }, servers: null },
  { idleTimeout: 0.5, directTools: 'search', withholdEnv: 'A', outputGuard: false },
  { idleTimeout: '30', freezeDirectTools: 'yes', outputGuard: { maxLines: 10 } },
  { servers: { s: { command: 'x' } } },
  { theme: 'dark', mcpServers: { s: { type: 'http', httpUrl: 'https://a.test', autoApprove: [] } } },
  { mcpServers: { s: { command: 'x', enabled: false, disabledTools: ['a'] } } },
  local({ args: ['-p', 80, true], env: { A: 1 }, envFrom: { B: 'echo b' }, cwd: null, 'x-note': 1 }),
  local({ lifecycle: 'eager', reconnect: { maxAttempts: 3 }, directTools: ['a*'], includeTools: 'a*' }),
  local({ searchKeywords: { a: 'one', b: ['two'] } }),
  local({ idleTimeout: '${N:-5}', lifecycle: '${L:-lazy}', debug: '${D:-false}', serverName: '${S:-s}' }),
  remote({ url: '${URL:-https://a.test}', headers: { Authorization: 'Bearer a' }, oauth: false }),
  remote({ transport: 'sse', oauth: { clientId: 'a', callbackPort: 8976, scopes: ['read'] } }),
]

const BAD = [
  { idleTimout: 5 },
  { idleTimeout: -1 },
  { idleTimeout: 'soon' },
  { idleWindowMs: 5 },
  { outputGuard: { maxBytes: 0 } },
  { outputGuard: 'perhaps' },
  { servers: 'a' },
  { servers: ['a'] },
  { servers: [{ command: 'x' }] },
  { servers: [{ serverName: 's' }] },
  { mcpServers: { s: { comand: 'x' } } },
  local({ serverName: 'two words' }),
  local({ excludeTool: ['a'] }),
  local({ args: '-y name' }),
  local({ env: ['A=1'] }),
  local({ env: { 'A=1': '' } }),
  local({ env: { A: {} } }),
  local({ lifecycle: 'sleepy' }),
  local({ debug: 'maybe' }),
  local({ directTools: 'all' }),
  local({ reconnect: { attempts: 3 } }),
  remote({ url: 'a.test/mcp' }),
  remote({ transport: 'ws' }),
  remote({ headers: { 'Two Words': 'a' } }),
  remote({ oauth: { client: 'a' } }),
  remote({ oauth: { redirectUri: 'https://a.test/callback' } }),
]

function loads(config: object) {
  const { warnings, inactive } = resolveConfig(config, { locate: () => 'config', environment: {} })
  return warnings.length === 0 && inactive.every(({ problem }) => !problem)
}

test.for(GOOD)('the JSON Schema and the loader both take %j', (config) => {
  expect([schemaErrors(config), loads(config)]).toEqual([[], true])
})

test.for(BAD)('the JSON Schema and the loader both refuse %j', (config) => {
  expect([schemaErrors(config).length > 0, loads(config)]).toEqual([true, false])
})

test('an editor gets a description of every field, with defaults and choices', () => {
  const undescribed: string[] = []
  JSON.stringify(SCHEMA, (key, value) => {
    if (key === 'properties')
      undescribed.push(...Object.keys(value).filter((name) => !value[name].description))
    return value
  })
  expect(undescribed).toEqual([])
  const { lifecycle } = SCHEMA.definitions.server.properties
  expect([lifecycle.default, lifecycle.anyOf[0].enum]).toEqual(['lazy', expect.arrayContaining(['eager'])])
})
