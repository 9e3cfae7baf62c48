import { once } from 'node:events'
import { createServer, type RequestListener, type Server } from 'node:http'
import type { AddressInfo } from 'node:net'
import { codeOf } from '../../support/errors.ts'

/** Longer than any client keeps an idle connection, so that we never close one just as it is reused. */
const KEEP_ALIVE_MS = 10 * 60_000

/** Listens on loopback only. Port 0 picks a free one. */
export async function listenOnLoopback(
  port: number,
  listener: RequestListener,
): Promise<{ server: Server; origin: string }> {
  const server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS }, listener)
  await once(server.listen(port, '127.0.0.1'), 'listening').catch((error: unknown) => {
    throw codeOf(error) === 'EADDRINUSE'
      ? new Error(`port ${port} is in use. Choose another, or 0 for any free one.`)
      : error
  })
  return { server, origin: `http://127.0.0.1:${(server.address() as AddressInfo).port}` }
}
