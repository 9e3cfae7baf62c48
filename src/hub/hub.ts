import type { IncomingMessage, ServerResponse } from 'node:http'
import { isDeepStrictEqual } from 'node:util'
import type { Config } from '../config/types.ts'
import type { GatewayHost } from '../gateway/context.ts'
import { INTERNAL_ERROR, INVALID_REQUEST } from '../protocol/error-codes.ts'
import { checkOrigin, checkToken } from '../serve/http/access.ts'
import { HttpRefusal, readJsonBody } from '../serve/http/messages.ts'
import { messageOf } from '../support/errors.ts'
import { Pool } from '../upstream/pool.ts'
import { EDIT_DRAIN_MS, type Endpoint } from './endpoint.ts'
import { GatewayEndpoint } from './gateway-endpoint.ts'
import { isRequest, readPost } from './post.ts'
import { Reply } from './reply.ts'
import { ServerEndpoint } from './server-endpoint.ts'
import { Sessions } from './sessions.ts'
import type { HubSite } from './site.ts'
import { isModern, serveStateless } from './stateless.ts'
import type { Token } from './token.ts'

export interface HubOptions {
  /** Without one, anybody on this machine may connect. */
  token?: Token
  maxSessions: number
  maxServers: number
  /** How long a session may have no request and no stream before its processes end. */
  restAfterMs: number
  /** For the dashboard: where the servers are configured. */
  source?: string
}

const PATH = /^\/mcp(?:\/([^/?]+))?\/?(?:\?|$)/
const PAGE = /^\/ui(?:[/?]|$)/

/** Every server, for every client, in one process. */
export class Hub {
  readonly gateway: GatewayEndpoint
  readonly pool: Pool
  readonly sessions: Sessions
  readonly #servers = new Map<string, ServerEndpoint>()
  #site?: Promise<HubSite>

  constructor(
    public config: Config,
    readonly host: GatewayHost,
    readonly options: HubOptions,
  ) {
    this.pool = new Pool(host, options.maxServers)
    this.sessions = new Sessions(options.maxSessions, options.restAfterMs)
    this.gateway = new GatewayEndpoint(config, { ...host, pool: this.pool, editDrainMs: EDIT_DRAIN_MS })
  }

  /** Answers one HTTP request. It never rejects. */
  async handle(request: IncomingMessage, response: ServerResponse): Promise<void> {
    try {
      const { token } = this.options
      checkOrigin(request)
      if (PAGE.test(request.url ?? '')) {
        this.#site ??= import('./site.ts').then(({ hubSite }) => hubSite(this))
        return await (await this.#site)(request, response)
      }
      if (token) checkToken(request, token.value, 'that the hub named when it started')
      await this.#serve(this.#endpointAt(request.url ?? ''), request, response)
    } catch (error) {
      const refusal =
        error instanceof HttpRefusal
          ? error
          : new HttpRefusal(500, messageOf(error), { code: INTERNAL_ERROR })
      if (response.headersSent) response.end()
      else refusal.send(response)
    }
  }

  /** Takes over an edited config, and tells whether it differs. */
  reconfigure(config: Config): boolean {
    if (isDeepStrictEqual(config, this.config)) return false
    // An entry that is the same stays the same object, which its catalog and its runner's choice belong to.
    const servers = config.servers.map(
      (server) => this.config.servers.find((old) => isDeepStrictEqual(old, server)) ?? server,
    )
    for (const old of this.config.servers) if (!servers.includes(old)) this.pool.failures.delete(old.name)
    this.config = { ...config, servers }
    this.pool.reconfigure(({ name }) => servers.find((server) => server.name === name), EDIT_DRAIN_MS)
    for (const [name, endpoint] of this.#servers) {
      const server = servers.find((candidate) => candidate.name === name)
      if (server?.shared === endpoint.config.shared) endpoint.reconfigure(server)
      else {
        this.#servers.delete(name)
        void this.sessions.endAll(endpoint).then(() => endpoint.close())
      }
    }
    this.gateway.reconfigure(this.config)
    return true
  }

  /** Resolves when every process is gone. */
  async close(): Promise<void> {
    await Promise.all([this.sessions.endAll(), this.gateway.close()])
    await Promise.all([...this.#servers.values()].map((endpoint) => endpoint.close()))
    await this.pool.close()
  }

  async #serve(endpoint: Endpoint, request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { method, headers } = request
    if (method === 'POST') return this.#post(endpoint, await readJsonBody(request), request, response)
    if ((method !== 'GET' && method !== 'DELETE') || isModern(headers)) {
      throw new HttpRefusal(405, 'Use POST. Only a session also takes GET and DELETE.', {
        headers: { allow: 'POST, GET, DELETE' },
      })
    }
    const session = this.sessions.find(request, endpoint)
    if (method === 'DELETE') {
      this.sessions.end(session)
      return void response.writeHead(200).end()
    }
    const reply = new Reply(request, response)
    if (!reply.canStream) throw new HttpRefusal(406, 'Accept text/event-stream.')
    session.listen(reply)
  }

  async #post(
    endpoint: Endpoint,
    body: Buffer,
    request: IncomingMessage,
    response: ServerResponse,
  ): Promise<void> {
    const { messages, isBatch } = readPost(body)
    const reply = new Reply(request, response)
    const modern = messages.find((message) => isModern(request.headers, message))
    const greeting = messages.find((message) => message.method === 'initialize' && isRequest(message))
    if (isBatch && (modern || greeting))
      throw new HttpRefusal(400, 'This message cannot be part of a batch.', { code: INVALID_REQUEST })
    if (modern) return serveStateless(endpoint, request.headers, modern, reply)
    if (!greeting) return this.sessions.find(request, endpoint).post(messages, isBatch, reply)
    const session = this.sessions.create(endpoint)
    session.initialize(greeting, reply, () => this.sessions.end(session))
  }

  #endpointAt(url: string): Endpoint {
    const match = PATH.exec(url)
    if (!match) throw new HttpRefusal(404, 'The endpoints are /mcp and /mcp/SERVER.')
    return match[1] === undefined ? this.gateway : this.#serverEndpoint(match[1])
  }

  #serverEndpoint(name: string): ServerEndpoint {
    let endpoint = this.#servers.get(name)
    if (endpoint) return endpoint
    try {
      this.gateway.common.registry.get(name)
    } catch (error) {
      throw new HttpRefusal(404, messageOf(error))
    }
    const config = this.config.servers.find((server) => server.name === name) as Config['servers'][number]
    endpoint = new ServerEndpoint(config, this.pool, this.options.restAfterMs)
    this.#servers.set(name, endpoint)
    return endpoint
  }
}
