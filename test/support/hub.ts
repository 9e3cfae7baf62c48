import { Agent, type IncomingMessage, request } from 'node:http'
import { createInterface } from 'node:readline'
import { LAZY_MCP } from './paths.ts'
import { MODERN_META, textOf } from './peer.ts'
import type { RunOptions, Workspace } from './workspace.ts'

export const TOKEN = 'test-token'

/** Starts `lazy-mcp serve --http 0`. `url` ends in /mcp. */
export async function startHub(
  w: Workspace,
  config: object | string,
  flags: string[] = [],
  options: RunOptions = {},
) {
  const file = typeof config === 'string' ? config : w.config(config)
  const process = w.peer([...LAZY_MCP, 'serve', '--http', '0', '--config', file, ...flags], {
    ...options,
    env: { LAZY_MCP_TOKEN: TOKEN, ...options.env },
  })
  const url = await new Promise<string>((resolve, reject) => {
    process.child.stderr.on('data', () => {
      const found = /listening on (\S+)/.exec(process.stderr)
      if (found) resolve(found[1])
    })
    void process.exited.then(() => reject(new Error(process.stderr)))
  })
  return { url, process, client: (server?: string) => new HttpClient(server ? `${url}/${server}` : url) }
}

/** An MCP client over Streamable HTTP that hides nothing. */
export class HttpClient {
  readonly messages: any[] = []
  keeps = true
  session?: string
  onMessage?: (message: any) => void
  readonly #agent = new Agent({ keepAlive: true })
  #nextId = 0

  constructor(readonly url: string) {}

  /** Resolves when the response has ended. A header set to undefined is left out. */
  send(body: unknown, headers: object = {}, method = 'POST', signal?: AbortSignal) {
    const all = {
      authorization: `Bearer ${TOKEN}`,
      accept: 'application/json, text/event-stream',
      'content-type': 'application/json',
      'mcp-session-id': this.session,
      ...headers,
    }
    const options = {
      method,
      signal,
      agent: this.#agent,
      headers: Object.fromEntries(Object.entries(all).filter(([, value]) => value)),
    }
    return new Promise<{ status: number; headers: IncomingMessage['headers']; answer: any; raw: string }>(
      (resolve, reject) => {
        const sending = request(this.url, options, (response) => {
          const result = {
            status: response.statusCode!,
            headers: response.headers,
            answer: undefined,
            raw: '',
          }
          createInterface({ input: response })
            .on('line', (line) => {
              if (!/^(?:data: ?)?[[{]/.test(line)) return
              const message = JSON.parse(line.replace(/^data:/, ''))
              if (!message.method) Object.assign(result, { answer: message, raw: line })
              if (this.keeps) this.messages.push(message)
              this.onMessage?.(message)
            })
            .on('close', () => resolve(result))
            .on('error', reject)
        })
        sending
          .on('error', reject)
          .end(
            typeof body === 'object' && !Buffer.isBuffer(body)
              ? JSON.stringify(Array.isArray(body) ? body : { jsonrpc: '2.0', ...body })
              : body,
          )
      },
    )
  }

  async request(method: string, params?: object, id: unknown = this.#nextId++) {
    return (await this.send({ id, method, params })).answer
  }

  async initialize(capabilities = {}, protocolVersion = '2025-11-25') {
    const params = { protocolVersion, capabilities, clientInfo: { name: 'test', version: '1' } }
    const response = await this.send({ id: this.#nextId++, method: 'initialize', params })
    this.session = response.headers['mcp-session-id'] as string
    if (this.session) await this.send({ method: 'notifications/initialized' })
    return response
  }

  async open(capabilities = {}) {
    await this.initialize(capabilities)
    return this
  }

  /** The text of a call's result, or its error's message. */
  async call(name: string, args: object = {}, _meta?: object) {
    const { result, error } = await this.request('tools/call', { name, arguments: args, _meta })
    return result ? textOf(result) : `Error: ${error.message}`
  }

  /** Opens the GET stream, for as long as the hub lives. */
  listen() {
    return this.send(undefined, {}, 'GET').catch(() => 'the hub has gone')
  }

  modern(method: string, params: any = {}, headers: object = {}, signal?: AbortSignal, id: unknown = 1) {
    const standard = { 'mcp-protocol-version': '2026-07-28', 'mcp-method': method, 'mcp-name': params.name }
    return this.send(
      { id, method, params: { ...params, _meta: { ...MODERN_META, ...params._meta } } },
      { ...standard, ...headers },
      'POST',
      signal,
    )
  }

  notifications(method: string) {
    return this.messages.filter((message) => message.method === method)
  }
}
