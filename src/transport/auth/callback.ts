import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { createServer, type Server } from 'node:http'
import type { AddressInfo } from 'node:net'
import { messageOf } from '../../support/errors.ts'

const ANY_PORT = 'http://127.0.0.1:0/callback'

/** Where the browser comes back to: a loopback port, or else the user, who pastes the address that it ended on. */
export class Callback {
  #settle!: (query: URLSearchParams) => void
  readonly state = randomUUID()
  /** The query of the first address that has our state. */
  readonly answer = new Promise<URLSearchParams>((resolve) => {
    this.#settle = resolve
  })

  static async listen(configured?: string): Promise<Callback> {
    const url = new URL(configured ?? ANY_PORT)
    const server = createServer()
    try {
      await once(
        server.listen(Number(url.port || 80), url.hostname === '[::1]' ? '::1' : '127.0.0.1'),
        'listening',
      )
    } catch (error) {
      throw new Error(
        `cannot listen on ${url.host} for the browser (${messageOf(error)}). Close what holds that port`,
      )
    }
    url.port = String((server.address() as AddressInfo).port)
    // A registered address is compared as text, so it goes out as it was written.
    return new Callback(server, configured ?? url.href)
  }

  private constructor(
    private readonly server: Server,
    public redirectUri: string,
  ) {
    server.on('request', (request, response) => {
      const isOurs = this.take(request.url ?? '')
      response
        .writeHead(isOurs ? 200 : 400, {
          'content-type': 'text/plain',
          'cache-control': 'no-store',
          connection: 'close',
        })
        .end(
          isOurs
            ? 'You can close this tab. The terminal shows the result.'
            : 'This is not the sign-in that lazy-mcp is waiting for.',
        )
    })
  }

  /** Tells whether the address belongs to this sign-in. Any other is ignored, so that no stranger can end it. */
  take(address: string): boolean {
    const query = new URLSearchParams(/\?([^#\s"'<>]*)/.exec(address)?.[1])
    if (query.get('state') !== this.state) return false
    this.#settle(query)
    return true
  }

  useLocalhost(): void {
    this.redirectUri = this.redirectUri.replace('127.0.0.1', 'localhost')
  }

  close(): void {
    this.server.close().closeAllConnections()
  }
}
