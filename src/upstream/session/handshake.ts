import { Client, ProtocolError, SdkHttpError, type Transport } from '@modelcontextprotocol/client'
import { PRODUCT } from '../../support/product.ts'
import { MAX_TIMER_MS } from '../../support/time.ts'
import type { Era } from '../../wire/mcp.ts'
import { NoAnswer } from '../failures.ts'
import type { Link } from './link.ts'

const MODERN_REVISION = '2026-07-28'
const PROBE_TIMEOUT_MS = 3000

/**
 * Connects in whichever era the server speaks, on one process.
 *
 * Over stdio `initialize` goes first: some legacy servers exit or hang on a probe, while a modern-only server
 * refuses `initialize` and carries on. Over HTTP a probe harms nothing, so it goes first unless it failed before.
 */
export async function handshake(
  link: Link,
  knownEra?: Era,
): Promise<{ client: Client; transport: Transport }> {
  const probeFirst = link.kind === 'http' && knownEra !== 'legacy'
  try {
    return await (probeFirst ? connect(link, 'modern', PROBE_TIMEOUT_MS) : connect(link, 'legacy'))
  } catch (first) {
    if (probeFirst) {
      const cause = link.explain(first)
      if (cause instanceof NoAnswer && !cause.mayHaveRun && !(first instanceof SdkHttpError)) throw first
      // A modern-only server that refuses this too was only slow to answer the probe.
      return handshake(link, 'legacy')
    }
    if (!(first instanceof ProtocolError || first instanceof SdkHttpError)) throw first
    const isEraRefusal = /-32022|protocol.?version/i.test(`${first.code} ${first.message}`)
    return connect(link, 'modern', isEraRefusal ? MAX_TIMER_MS : PROBE_TIMEOUT_MS).catch(() =>
      Promise.reject(first),
    )
  }
}

async function connect(
  link: Link,
  era: Era,
  timeoutMs?: number,
): Promise<{ client: Client; transport: Transport }> {
  const mode = era === 'modern' ? { pin: MODERN_REVISION } : 'legacy'
  const client = new Client(PRODUCT, { versionNegotiation: { mode, probe: { timeoutMs } } })
  const transport = link.openTransport()
  await client.connect(transport, { timeout: MAX_TIMER_MS })
  return { client, transport }
}
