import { Hub } from '../../hub/hub.ts'
import { hubToken } from '../../hub/token.ts'
import { listenOnLoopback } from '../../serve/http/listen.ts'
import { configPath } from '../../support/folders.ts'
import { logToStderr } from '../../support/product.ts'
import { timerMs } from '../../support/time.ts'
import { followingFor } from '../following.ts'
import { type ConfigOptions, hostFor, loadConfig } from '../setup.ts'
import { exitOnSignals } from '../signals.ts'

export interface HttpOptions extends ConfigOptions {
  http: number
  auth: boolean
  maxSessions: number
  maxServers: number
  sessionTimeout: number
}

/** Runs until it is signalled. */
export async function serveHttp(options: HttpOptions): Promise<void> {
  const { maxSessions, maxServers, sessionTimeout } = options
  const following = followingFor(options)
  const host = { ...hostFor(options), logFailure: logToStderr, statusNotes: () => following?.notes() ?? [] }
  const config = await loadConfig(options)
  const token = options.auth ? await hubToken() : undefined
  const hub = new Hub(config, host, {
    token,
    maxSessions,
    maxServers,
    restAfterMs: timerMs(sessionTimeout * 60_000),
    source: following ? configPath(options.config) : `--profile ${options.profile}`,
  })
  exitOnSignals()
  try {
    await hub.gateway.common.load()
    const { origin } = await listenOnLoopback(
      options.http,
      (request, response) => void hub.handle(request, response),
    )
    const access = token
      ? `The bearer token is ${token.whereFrom}`
      : 'No token is needed, so any local user can call them'
    logToStderr(`listening on ${origin}/mcp (add /SERVER for one server under its own names). ${access}`)
    logToStderr(`the dashboard is at ${origin}/ui`)
    // One client's or server's message must never end the sessions of all the others.
    process.on('uncaughtException', (error) => logToStderr(`internal error: ${error?.stack ?? error}`))
    following?.start(hub)
  } catch (error) {
    await hub.close()
    throw error
  }
}
