import { isIP } from 'node:net'
import { resolveConfig } from '../../src/config/resolve.ts'
import { whyOutOfReach } from '../../src/transport/auth/reach.ts'
import { expect, test } from '../support/test.ts'

const resolve = (fields: object) =>
  resolveConfig({ mcpServers: { s: { url: 'https://mcp.example', ...fields } } }, { locate: () => 'here' })

test.for([
  [{ type: 'sse' }, { transport: 'sse' }],
  [{ oauth: false }, { oauth: undefined }],
  [{ oauth: true }, { oauth: { serverName: 's' } }],
  [
    { oauth: { scope: 'a b', callbackPort: 8080 } },
    { oauth: { scope: 'a b', redirectUri: 'http://localhost:8080/callback' } },
  ],
])('%j is understood', ([fields, launch]) => {
  expect(resolve(fields).servers[0].launch).toMatchObject(launch)
})

test.for([
  [{ oauth: { clientID: 'a' } }, 'Did you mean clientId?'],
  [{ oauth: { clientSecret: 'a' } }, 'oauth.clientId is missing'],
  [{ oauth: { callbackPort: 70_000 } }, 'must be a port'],
  [{ oauth: { redirectUri: 'http://mcp.example:1/' } }, 'must be a loopback URL'],
  [{ oauth: { clientMetadataUrl: 'https://mcp.example' } }, 'with a path'],
  [{ oauth: {}, headers: { Authorization: 'a' } }, 'stands beside an Authorization header'],
  [{ oauth: {}, url: undefined, command: 'a' }, 'works only with a url'],
  [{ type: 'sse', url: undefined }, 'url is missing'],
] as const)('%j turns the server off', ([fields, message]) => {
  expect(resolve(fields).inactive[0].problem).toContain(message)
})

// Names are resolved from this table, and nothing is connected to.
const addresses = async (name: string) =>
  isIP(name)
    ? [name]
    : name.endsWith('corp.example')
      ? ['10.1.2.3']
      : name.endsWith('here.example')
        ? ['127.0.0.1']
        : ['203.0.113.9']

test.for([
  ['https://mcp.example', 'https://id.example', true],
  ['https://mcp.example', 'http://id.example', false],
  ['https://mcp.example', 'https://id.corp.example', false],
  ['https://mcp.example', 'https://169.254.1.1', false],
  ['https://mcp.example', 'https://[::ffff:192.168.0.1]', false],
  ['https://mcp.example', 'https://[fd00::1]', false],
  ['https://mcp.example', 'http://2130706433', false],
  ['https://mcp.example', 'http://a.localhost', false],
  ['https://mcp.corp.example', 'https://id.corp.example', true],
  ['https://mcp.corp.example', 'http://localhost', false],
  ['https://mcp.corp.example', 'https://here.example', false],
  ['https://mcp.corp.example', 'https://0.0.0.0', false],
  ['https://mcp.here.example', 'https://id.here.example', true],
  ['https://mcp.here.example', 'http://localhost', false],
  ['http://localhost:1', 'http://127.0.0.1:2', true],
  ['http://localhost:1', 'https://id.corp.example', true],
  ['http://localhost:1', 'javascript:1', false],
] as const)('%s may point to %s: %s', async ([server, target, isAllowed]) => {
  expect((await whyOutOfReach(new URL(target), new URL(server), addresses)) === undefined).toBe(isAllowed)
})
