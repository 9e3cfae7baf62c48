// Sign-in at mocks that are shaped like real providers. Where an error gives a line, the test adds that very line.
import { parse } from 'yaml'
import { listen } from '../support/http.ts'
import { expect, test } from '../support/test.ts'
import type { Workspace } from '../support/workspace.ts'
import { configure, credentials, login, protectedServer, startLogin } from './support.ts'

const lineIn = (error: string) => parse(/oauth: \{.*\}/.exec(error)![0]).oauth
const refuse = (response, status: number, error: object) =>
  response.writeHead(status).end(JSON.stringify(error))
const whoami = (w: Workspace) => w.cli(['call', 'p__whoami'])

test.for([
  ['names another issuer', { metadata: { issuer: 'http://127.0.0.1:2/{tenantid}/v2.0' } }, ['issuer']],
  ['does not declare S256', { metadata: { code_challenge_methods_supported: undefined } }, ['supportsS256']],
  [
    'does both',
    { metadata: { issuer: 'http://127.0.0.1:2', code_challenge_methods_supported: ['plain'] } },
    ['issuer', 'supportsS256'],
  ],
  [
    'names another resource',
    { resourceMetadata: { resource: 'api://0a1b' }, resource: 'api://0a1b' },
    ['resource'],
  ],
] as const)(
  'metadata that %s is refused, with the line that gets past it',
  async ([, shape, fields], { w }) => {
    const { entry, state } = await protectedServer(w)
    Object.assign(state, shape)
    const oauth = { clientId: 'mine', clientSecret: 'sesame-1234' }
    configure(w, { ...entry, oauth })
    const { code, stderr } = await w.cli(['login', 'p'])
    expect([code, Object.keys(lineIn(stderr)), state.authorizations]).toEqual([1, fields, []])
    configure(w, { ...entry, oauth: { ...oauth, ...lineIn(stderr) } })
    expect((await login(w)).code).toBe(0)
    state.access.clear()
    expect([(await whoami(w)).stdout, state.authorizations[0].code_challenge_method]).toEqual([
      'ann\n',
      'S256',
    ])
  },
)

test("a client's secret does not go to one that only claims the name of its issuer", async ({ w }) => {
  const [impostor, real] = [await protectedServer(w), await protectedServer(w)]
  impostor.state.metadata = { issuer: real.issuer }
  configure(w, {
    ...impostor.entry,
    oauth: { issuer: real.issuer, clientId: 'mine', clientSecret: 'sesame-1234' },
  })
  await login(w)
  const paths = ({ state }) =>
    state.atIssuer.map(({ pathname }) => pathname).filter((path) => !path.includes('well-known'))
  expect([paths(impostor), paths(real)]).toEqual([[], ['/authorize', '/token']])
})

test.for(['invalid_target', 'invalid_grant'])(
  'a resource that is refused at refresh, as %s, costs no sign-in',
  async (error, { w }) => {
    const { entry, state } = await protectedServer(w)
    configure(w, entry)
    await login(w)
    const error_description = `AADSTS9010010: The resource parameter doesn't match with the requested scopes. ${'Trace '.repeat(80)}`
    state.front = (_path, form, _request, response) =>
      form.resource && refuse(response, 400, { error, error_description })
    state.resource = false
    state.access.clear()
    configure(w, { ...entry, oauth: lineIn((await whoami(w)).stderr) })
    expect((await whoami(w)).stdout).toBe('ann\n')
  },
)

test('a provider that registers only the clients that it lists is named as such', async ({ w }) => {
  const { entry, state } = await protectedServer(w)
  state.front = (path, _form, _request, response) =>
    path === '/register' && response.writeHead(403).end('Forbidden')
  configure(w, entry)
  expect((await w.cli(['login', 'p'])).stderr).toMatch(
    /HTTP 403: Forbidden.*Keep this server in your own client/,
  )
})

test('a server of 2025-03-26 with no metadata gets the default endpoints, and a resource', async ({ w }) => {
  const { entry, state, issuer } = await protectedServer(w)
  const origin = await listen(w, async ({ url, method, headers }, response, body) => {
    if (url!.includes('well-known')) return response.writeHead(404).end()
    const { host: _host, connection: _connection, ...passed } = headers
    const init = { method, headers: passed as any, body: body || undefined, redirect: 'manual' as const }
    const answer = await fetch(url!.startsWith('/mcp') ? entry.url : issuer + url, init)
    const kept = [...answer.headers].filter(([name]) => /location|content-type/.test(name))
    response.writeHead(answer.status, Object.fromEntries(kept)).end(await answer.text().catch(() => ''))
  })
  state.resource = `${origin}/mcp`
  configure(w, { serverName: 'p', url: `${origin}/mcp?key=sesame-1234` })
  expect((await login(w)).code).toBe(0)
  expect(state.authorizations).toMatchObject([{ resource: `${origin}/mcp`, code_challenge_method: 'S256' }])
})

test('a server that takes a key, and has no sign-in, is named as such', async ({ w }) => {
  configure(w, { serverName: 'p', url: await listen(w, (_, response) => response.writeHead(401).end()) })
  expect((await w.cli(['login', 'p'])).stderr).toContain('If it takes a key')
})

test.for([
  [
    'a web page at the first well-known path',
    {
      metadataPath: '/.well-known/openid-configuration',
      metadata: { response_types_supported: undefined },
      front: (path, _form, _request, response) =>
        path.endsWith('authorization-server') && response.end('<html>'),
    },
  ],
  [
    'a registration that gives only the id',
    {
      front: (path, _form, _request, response) =>
        path === '/register' && response.end('{"client_id":"a","client_secret":""}'),
    },
  ],
  [
    'a firewall against 127.0.0.1',
    {
      front: (path, _form, _request, response, body) =>
        path === '/register' && body.includes('127.0.0.1') && response.writeHead(403).end(),
    },
  ],
  [
    'odd fields in the token answer',
    { granted: { token_type: undefined, expires_in: 'never', scope: ['read'], id_token: 5 } },
  ],
] as const)('login and a refresh work with %s', async ([, shape], { w }) => {
  const { entry, state } = await protectedServer(w)
  Object.assign(state, shape)
  configure(w, entry)
  expect((await login(w)).stdout).toContain('Signed in')
  state.access.clear()
  expect((await whoami(w)).stdout).toBe('ann\n')
})

test.for([
  ['in the form', (form, headers) => form.client_secret === 'sesame+1234' && !headers.authorization],
  [
    'in the header, with the id in the form',
    (form, headers) => form.client_id && headers.authorization === `Basic ${btoa('mine:sesame%2B1234')}`,
  ],
] as const)('a secret that must come %s, against the metadata, does', async ([, isRight], { w }) => {
  const { entry, state } = await protectedServer(w)
  state.front = (path, form, { headers }, response) =>
    path === '/token' && !isRight(form, headers) && refuse(response, 401, { error: 'invalid_client' })
  configure(w, { ...entry, oauth: { clientId: 'mine', clientSecret: 'sesame+1234' } })
  await login(w)
  state.access.clear()
  expect([(await whoami(w)).stdout, state.refreshes]).toEqual(['ann\n', 1])
  expect(credentials(w)[0].text).not.toContain('sesame')
})

test('authorizationParams add and remove parameters, but not those that keep a sign-in safe', async ({
  w,
}) => {
  const { entry, state } = await protectedServer(w)
  state.metadata = { scopes_supported: ['offline_access'] }
  configure(w, { ...entry, oauth: { authorizationParams: { access_type: 'offline', prompt: '' } } })
  const { searchParams } = new URL(await startLogin(w).page())
  expect(['access_type', 'prompt', 'scope'].map((name) => searchParams.get(name))).toEqual([
    'offline',
    null,
    'read offline_access',
  ])
  configure(w, { ...entry, oauth: { authorizationParams: { state: 'x' } } })
  expect((await w.cli(['login', 'p'])).stderr).toContain('is set by the sign-in itself')
})

test('an issuer that is down vouches for no other, and is not taken for one with no metadata', async ({
  w,
}) => {
  const [impostor, real] = [await protectedServer(w), await protectedServer(w)]
  impostor.state.metadata = { issuer: real.issuer }
  real.state.front = (_path, _form, _request, response) => response.writeHead(502).end()
  configure(w, { ...impostor.entry, oauth: { issuer: real.issuer } }, { ...real.entry, serverName: 'q' })
  for (const name of ['p', 'q']) expect((await w.cli(['login', name])).stderr).toContain('HTTP 502')
})

test('metadata that a server names, and does not give, brings no default endpoints', async ({ w }) => {
  const { entry, state } = await protectedServer(w)
  state.resourceStatus = 403
  configure(w, { ...entry, oauth: { clientId: 'mine' } })
  expect(await w.cli(['login', 'p'])).toMatchObject({
    code: 1,
    stderr: expect.not.stringContaining('/authorize'),
  })
})

test.for([
  ['another iss', { answer: { iss: 'https://login.example' } }],
  ['no iss, though it declares one', { metadata: { authorization_response_iss_parameter_supported: true } }],
  [
    'a refusal of offline_access',
    {
      metadata: { scopes_supported: ['offline_access'] },
      front(path, _form, { url }, response) {
        const asked = new URLSearchParams(url.split('?')[1])
        const location = `${asked.get('redirect_uri')}?state=${asked.get('state')}&error=invalid_scope`
        return (
          path === '/authorize' &&
          asked.get('scope')!.includes('offline') &&
          response.writeHead(302, { location }).end()
        )
      },
    },
  ],
] as const)(
  'a browser that comes back with %s gives the line that gets past it',
  async ([, shape], { w }) => {
    const { entry, state } = await protectedServer(w)
    Object.assign(state, shape)
    configure(w, entry)
    const { code, stderr } = await login(w)
    expect([code, state.issued]).toEqual([1, []])
    configure(w, { ...entry, oauth: lineIn(stderr) })
    expect((await login(w)).code).toBe(0)
  },
)

test.for([
  { error: 'unauthorized_client', error_description: 'refresh_token is invalid' },
  { ok: false, error: 'invalid_refresh_token' },
])('a refresh token that is refused with %j is not sent again', async (error, { w }) => {
  const { entry, state } = await protectedServer(w)
  configure(w, entry)
  await login(w)
  state.front = (_path, _form, _request, response) => refuse(response, 'ok' in error ? 200 : 403, error)
  state.access.clear()
  for (const _try of [1, 2]) expect((await whoami(w)).stderr).toContain('its sign-in has expired')
  expect(state.atIssuer.filter(({ form }) => form.refresh_token)).toHaveLength(1)
})

test("an error that quotes the client's header does not show it", async ({ w }) => {
  const { entry, state } = await protectedServer(w)
  state.front = (path, _form, { headers }, response) =>
    path === '/token' && refuse(response, 400, { error: 'bad', error_description: headers.authorization })
  configure(w, { ...entry, oauth: { clientId: 'mine', clientSecret: 'sesame-1234' } })
  expect((await login(w)).stderr).toContain('bad: Basic [hidden client secret]\n')
})
