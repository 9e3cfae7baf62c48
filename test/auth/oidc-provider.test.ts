// Sign-in at a real, certified authorization server, through its own pages.
import { once } from 'node:events'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { toNodeHandler } from '@modelcontextprotocol/node'
import { createMcpHandler, McpServer } from '@modelcontextprotocol/server'
import Provider, { errors } from 'oidc-provider'
import { CookieJar } from 'tough-cookie'
import { listen } from '../support/http.ts'
import { expect, test } from '../support/test.ts'
import type { Workspace } from '../support/workspace.ts'
import { configure, credentials, startLogin } from './support.ts'

const CLIENT = { client_id: 'mine', client_secret: 'sesame-1234' }

async function setUp(w: Workspace) {
  const server = createServer()
  await once(server.listen(0, '127.0.0.1'), 'listening')
  w.onDispose(() => server.close().closeAllConnections())
  const issuer = `http://127.0.0.1:${(server.address() as AddressInfo).port}`
  const origin: string = await listen(w, async (request, response, body) => {
    if (request.url!.includes('well-known'))
      return response.end(
        JSON.stringify({ resource: url, authorization_servers: [issuer], scopes_supported: ['notes'] }),
      )
    const token = await provider.AccessToken.find(request.headers.authorization?.slice(7) ?? '')
    if (token?.aud !== url || token.scope !== 'notes')
      return response.writeHead(401, { 'www-authenticate': 'Bearer' }).end()
    const tools = () => {
      const mcp = new McpServer({ name: 'notes', version: '1' })
      mcp.registerTool('whoami', {}, () => ({ content: [{ type: 'text', text: token.accountId }] }))
      return mcp
    }
    toNodeHandler(createMcpHandler(tools))(request, response, body ? JSON.parse(body) : undefined)
  })
  const url = `${origin}/mcp`
  const provider = new Provider(issuer, {
    clients: [
      {
        ...CLIENT,
        application_type: 'native',
        redirect_uris: ['http://127.0.0.1/callback'],
        grant_types: ['authorization_code', 'refresh_token'],
      },
    ],
    scopes: ['openid', 'offline_access', 'notes'],
    rotateRefreshToken: true,
    features: {
      registration: { enabled: true },
      revocation: { enabled: true },
      resourceIndicators: {
        getResourceServerInfo(_context, resource) {
          if (resource !== url) throw new errors.InvalidTarget()
          return { scope: 'notes', audience: url }
        },
      },
    },
  })
  server.on('request', provider.callback())
  return { provider, url }
}

/** Follows redirects and submits each form, as a user who signs in and consents. */
async function browse(start: string) {
  const jar = new CookieJar()
  let [url, body]: [string, URLSearchParams?] = [start]
  for (;;) {
    const headers = { cookie: await jar.getCookieString(url) }
    const response = await fetch(url, { method: body ? 'POST' : 'GET', body, headers, redirect: 'manual' })
    for (const cookie of response.headers.getSetCookie()) await jar.setCookie(cookie, url)
    const page = await response.text()
    const next = response.headers.get('location') ?? /<form[^>]* action="([^"]+)"/.exec(page)?.[1]
    if (!next) return page
    const prompt = /name="prompt" value="(\w+)"/.exec(page)?.[1]
    url = new URL(next, url).href
    body = prompt ? new URLSearchParams({ prompt, login: 'ann', password: 'any' }) : undefined
  }
}

test.for([
  ['registers itself', undefined],
  ['was created by the user', { clientId: CLIENT.client_id, clientSecret: CLIENT.client_secret }],
] as const)('login, refreshes and logout work with a client that %s', async ([, oauth], { w }) => {
  const { provider, url } = await setUp(w)
  configure(w, { serverName: 'p', url, oauth })
  const { page, ended } = startLogin(w)
  expect(await browse(await page())).toContain('You can close this tab')
  expect(await ended).toMatchObject({ code: 0, stdout: 'Signed in to "p". It has 1 tool.\n' })

  const tokens = () => JSON.parse(credentials(w)[0].text).signIn.tokens
  for (const _round of [1, 2]) {
    const before = tokens()
    await (await provider.AccessToken.find(before.access)).destroy()
    expect((await w.cli(['call', 'p__whoami'])).stdout).toBe('ann\n')
    expect(tokens().refresh).not.toBe(before.refresh)
  }

  const { access, refresh } = tokens()
  const alive = async () =>
    [await provider.AccessToken.find(access), await provider.RefreshToken.find(refresh)].map(Boolean)
  expect(await alive()).toEqual([true, true])
  expect(await w.cli(['logout', 'p'])).toMatchObject({ code: 0, stderr: '' })
  expect(await alive()).toEqual([false, false])
  expect((await w.cli(['call', 'p__whoami'])).stderr).toContain('`lazy-mcp login p`')
})
