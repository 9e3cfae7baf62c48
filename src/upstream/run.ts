import type { ServerConfig } from '../config/types.ts'
import { messageOf } from '../support/errors.ts'
import { formatDuration } from '../support/text.ts'
import { finishesWithin, timerMs } from '../support/time.ts'
import type { ListKind, Offer } from '../wire/mcp.ts'
import type { ServerChannel } from './channel.ts'
import { type LaunchContext, ServerProcess } from './process/server-process.ts'
import type { Link } from './session/link.ts'
import type { Session, SessionHost } from './session/session.ts'
import { stdioLink } from './session/stdio-link.ts'

/** Outlasts its run, so that a caller can later learn that the state it left is gone. */
export interface Life {
  stateLost: boolean
}

/** One run of a server, from its handshake to its end. */
export interface Run {
  link: Link
  session: Session
  life: Life
  startedAt: number
}

/** Lets a host start a server its own way. Undefined leaves that server to us. */
export type OpenChannel = (config: ServerConfig, context: LaunchContext) => Promise<ServerChannel> | undefined

export interface RunContext extends LaunchContext, SessionHost {
  openChannel?: OpenChannel
  /** The lists to read before the server counts as ready. */
  kinds: readonly ListKind[]
  /** Takes the stop of a start that failed, which may outlast the error. */
  onAbandoned(stopped: Promise<void>): void
}

/** Starts a server and reads what it offers. On failure the error has its last output, and it is stopped. */
export async function startRun(
  config: ServerConfig,
  context: RunContext,
): Promise<{ run: Run; offer: Offer }> {
  const link = await openLink(config, context)
  const opening = (async () => {
    // The SDK loads while the server boots.
    const { Session } = await import('./session/session.ts')
    const session = await Session.open(link, context)
    const offer = await session.readOffer(0, context.kinds)
    return { run: { link, session, life: { stateLost: false }, startedAt: performance.now() }, offer }
  })()
  try {
    if (await finishesWithin(opening, timerMs(config.startupTimeoutMs), context.signal)) return await opening
    throw new Error(`it was not ready after ${formatDuration(config.startupTimeoutMs)} (startupTimeoutMs)`)
  } catch (error) {
    context.onAbandoned(link.kill())
    throw new Error(`${messageOf(error)}.${link.lastOutput()}`)
  }
}

async function openLink(config: ServerConfig, context: RunContext): Promise<Link> {
  const { launch } = config
  const own = context.openChannel?.(config, context)
  if (own) return stdioLink(await own)
  if (launch.transport === 'stdio') return stdioLink(await ServerProcess.start(launch, context))
  const { httpLink } = await import('./session/http-link.ts')
  return httpLink(launch, context.secrets)
}
