import { spawn } from 'node:child_process'
import { createHash, randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import { toNodeHandler } from '@modelcontextprotocol/node'
import { createMcpHandler, McpServer } from '@modelcontextprotocol/server'
import { sleep } from '../../src/support/time.ts'
import { eventually } from '../support/eventually.ts'
import { listen } from '../support/http.ts'
import { BIN } from '../support/paths.ts'
import type { Workspace } from '../support/workspace.ts'

/**
 * A server behind a strict authorization server, each on its own origin. A refresh token works once, and its
 * second use ends the grant. Each user has a tool of their own.
 */
export async function protectedServer(w: Workspace) {
  const state = {
    user: 'ann',
    allowsAnyone: false,
    expiresIn: 3600,
    tokenStatus: 200,
    tokenDelayMs: 0,
    metadata: {} as object,
    metadataPath: '/.well-known/oauth-authorization-server',
    resourceStatus: 200,
    otherIssuers: [] as string[],
    granted: {} as object,
    answer: {} as Record<string, string>,
    access: new Map<string, any>(),
    refresh: new Map<string, any>(),
    issued: [] as string[],
    refreshes: 0,
    calls: 0,
    resourceMetadata: {} as object,
    /** The `resource` that a token request must have. By default the server's URL. */
    resource: undefined as string | false | undefined,
    /** Sees each request to the authorization server first, and answers it if it returns something. */
    front: (_path: string, _form: any, _request, _response, _body: string): unknown => undefined,
    authorizations: [] as any[],
    atIssuer: [] as any[],
    atServer: [] as any[],
  }
  const codes = new Map<string, any>()

  const issuer: string = await listen(w, async (request, response, body) => {
    const { pathname, searchParams } = new URL(request.url!, issuer)
    const form = Object.fromEntries(new URLSearchParams(body))
    state.atIssuer.push({ pathname, form, headers: request.headers })
    if (state.front(pathname, form, request, response, body)) return
    const json = (value, status = 200) =>
      response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(value))
    if (pathname === state.metadataPath) {
      const endpoints = {
        authorization: 'authorize',
        token: 'token',
        registration: 'register',
        revocation: 'revoke',
      }
      return json({
        issuer,
        ...Object.fromEntries(
          Object.entries(endpoints).map(([name, path]) => [`${name}_endpoint`, `${issuer}/${path}`]),
        ),
        response_types_supported: ['code'],
        code_challenge_methods_supported: ['S256'],
        ...state.metadata,
      })
    }
    if (pathname === '/register') return json({ ...JSON.parse(body), client_id: randomUUID() }, 201)
    if (pathname === '/authorize') {
      const asked = Object.fromEntries(searchParams)
      const code = randomUUID()
      state.authorizations.push(asked)
      codes.set(code, { ...asked, user: state.user })
      const query = new URLSearchParams({ code, state: asked.state, ...state.answer })
      return response.writeHead(302, { location: `${asked.redirect_uri}?${query}` }).end()
    }
    if (pathname === '/revoke')
      return json([state.access.delete(form.token), state.refresh.delete(form.token)])
    if (pathname !== '/token') return json({}, 404)
    if (state.tokenStatus !== 200) return response.writeHead(state.tokenStatus).end(`no luck with ${body}`)
    const grant = form.code ? codes.get(form.code) : state.refresh.get(form.refresh_token)
    if (grant && form.refresh_token) {
      state.refreshes++
      grant.isEnded ||= grant.latest !== form.refresh_token
    }
    const isProven =
      !form.code ||
      grant?.code_challenge === createHash('sha256').update(form.code_verifier).digest('base64url')
    if (!grant || grant.isEnded || !isProven || (form.resource ?? false) !== (state.resource ?? url))
      return json({ error: 'invalid_grant' }, 400)
    const [access_token, refresh_token] = [randomUUID(), randomUUID()]
    grant.latest = refresh_token
    state.access.set(access_token, grant)
    state.refresh.set(refresh_token, grant)
    state.issued.push(access_token, refresh_token)
    await sleep(state.tokenDelayMs)
    return json({
      access_token,
      refresh_token,
      token_type: 'Bearer',
      expires_in: state.expiresIn,
      ...state.granted,
    })
  })

  /** Answers for the request unless it may pass, and then gives its user. */
  const admit = (request, response, body: string): string | undefined => {
    state.atServer.push(request.headers)
    if (request.url.startsWith('/.well-known/')) {
      response.writeHead(request.url.includes('protected-resource') ? state.resourceStatus : 404).end(
        JSON.stringify({
          resource: url,
          authorization_servers: [...state.otherIssuers, server.issuer],
          scopes_supported: ['read'],
          ...state.resourceMetadata,
        }),
      )
      return undefined
    }
    const grant = state.access.get(request.headers.authorization?.slice(7))
    const refuse = (status, more) =>
      void response
        .writeHead(status, {
          'www-authenticate': `Bearer resource_metadata="${origin}/.well-known/oauth-protected-resource"${more}`,
        })
        .end()
    if (!request.headers.authorization && state.allowsAnyone) return 'anyone'
    if (!grant || grant.isEnded) return refuse(401, '')
    if (body.includes('"name":"write"') && !grant.scope.includes('write'))
      return refuse(403, ', error="insufficient_scope", scope="write"')
    return grant.user
  }
  const origin: string = await listen(w, (request, response, body) => {
    const user = admit(request, response, body)
    if (user) server.serve(() => toolsOf(user, request.headers.authorization), request, response, body)
  })
  const toolsOf = (user: string, authorization?: string) => {
    const tools = new McpServer({ name: 'protected', version: '1' })
    const add = (name, text, isError = false) =>
      tools.registerTool(
        name,
        { description: `For ${authorization}`, annotations: { readOnlyHint: true } },
        () => {
          state.calls++
          return { content: [{ type: 'text', text }], isError }
        },
      )
    for (const name of ['whoami', 'write', `only_${user}`]) add(name, user)
    add('leak', `bad ${authorization}`, true)
    return tools
  }
  const url = `${origin}/mcp`
  const server = {
    state,
    issuer,
    url,
    entry: { serverName: 'p', url },
    serve: (tools: () => McpServer, request, response, body: string): unknown =>
      toNodeHandler(createMcpHandler(tools))(request, response, body ? JSON.parse(body) : undefined),
  }
  return server
}

/** Makes these servers the workspace's default config. */
export function configure(w: Workspace, ...servers: object[]) {
  return w.write('home/.config/lazy-mcp/config.yml', { servers })
}

export function startLogin(w: Workspace, args = ['p'], env = {}) {
  const child = spawn(process.execPath, [BIN, 'login', ...args], { env: { ...w.env, ...env } })
  w.onDispose(() => child.kill())
  const output = { stderr: '' }
  child.stderr.on('data', (chunk) => {
    output.stderr += chunk
  })
  const ended = Promise.all([text(child.stdout), once(child, 'close')]).then(([stdout, [code]]) => ({
    stdout,
    code,
    ...output,
  }))
  const page = () => eventually(() => /^ +(http\S+)\n/m.exec(output.stderr)![1])
  return { child, output, ended, page }
}

/** Runs `login` as a user with a browser would. */
export async function login(w: Workspace, args = ['p']) {
  const { page, ended } = startLogin(w, args)
  await fetch(await page())
  return ended
}

export function filesIn(folder: string) {
  return readdirSync(folder).map((name) => ({
    path: join(folder, name),
    text: readFileSync(join(folder, name), 'utf8'),
  }))
}

export function credentials(w: Workspace) {
  return filesIn(w.path('home/.local/share/lazy-mcp/credentials'))
}
