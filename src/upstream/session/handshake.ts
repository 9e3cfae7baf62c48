import { Client, ProtocolError, SdkHttpError, type Transport } from '@modelcontextprotocol/client'
import { PRODUCT } from '../../support/product.ts'
import { MAX_TIMER_MS } from '../../support/time.ts'
import type { Era } from '../../wire/mcp.ts'
import { MODERN_REVISION } from '../../wire/modern.ts'
import { type Abilities, toCapabilities } from '../abilities.ts'
import { NoAnswer } from '../failures.ts'
import type { Link } from './link.ts'

const PROBE_TIMEOUT_MS = 3000

/** Our side of a connection. A server may ask and tell things before the handshake is over. */
export interface Greeting {
  abilities: Abilities
  onRequest: Client['fallbackRequestHandler']
  onNotification: Client['fallbackNotificationHandler']
}

/**
 * Connects in whichever era the server speaks, on one process.
 *
 * Over stdio `initialize` goes first: some legacy servers exit or hang on a probe, while a modern-only server
 * refuses `initialize` and carries on. Over HTTP a probe harms nothing, so it goes first unless it failed before.
 */
export async function handshake(
  link: Link,
  greeting: Greeting,
  knownEra?: Era,
): Promise<{ client: Client; transport: Transport }> {
  const probeFirst = link.kind === 'http' && knownEra !== 'legacy'
  try {
    return await (probeFirst
      ? connect(link, greeting, 'modern', PROBE_TIMEOUT_MS)
      : connect(link, greeting, 'legacy'))
  } catch (first) {
    if (probeFirst) {
      const cause = link.explain(first)
      if (cause instanceof NoAnswer && !cause.mayHaveRun && !(first instanceof SdkHttpError)) throw first
      // A modern-only server that refuses this too was only slow to answer the probe.
      return handshake(link, greeting, 'legacy')
    }
    if (!(first instanceof ProtocolError || first instanceof SdkHttpError)) throw first
    const isEraRefusal = /-32022|protocol.?version/i.test(`${first.code} ${first.message}`)
    return connect(link, greeting, 'modern', isEraRefusal ? MAX_TIMER_MS : PROBE_TIMEOUT_MS).catch(() =>
      Promise.reject(first),
    )
  }
}

async function connect(
  link: Link,
  greeting: Greeting,
  era: Era,
  timeoutMs?: number,
): Promise<{ client: Client; transport: Transport }> {
  const mode = era === 'modern' ? { pin: MODERN_REVISION } : 'legacy'
  const capabilities = toCapabilities(greeting.abilities, era)
  const client = new Client(PRODUCT, { capabilities, versionNegotiation: { mode, probe: { timeoutMs } } })
  // The SDK's typed handlers would drop the fields that they do not know.
  client.fallbackRequestHandler = greeting.onRequest
  client.fallbackNotificationHandler = greeting.onNotification
  const transport = link.openTransport()
  await client.connect(transport, { timeout: MAX_TIMER_MS })
  return { client, transport }
}
