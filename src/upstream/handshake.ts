// The handshake where we are the client: for the gateway, and for a server that the hub's clients share.
import type { Listing } from '../catalog/listing.ts'
import { type Listings, modernEnvelope } from '../catalog/listings.ts'
import { type ClientCapabilities, encodeCapabilities } from '../protocol/client-capabilities.ts'
import { type Id, toLine } from '../protocol/envelope.ts'
import { UNSUPPORTED_VERSION } from '../protocol/error-codes.ts'
import { NoAnswer } from '../protocol/failures.ts'
import type { Era } from '../protocol/mcp.ts'
import { LAST_LEGACY_REVISION, LEGACY_REVISIONS, MODERN_REVISION } from '../protocol/modern.ts'
import {
  answerLine,
  EMPTY,
  errorOf,
  hasCode,
  isNotFound,
  NOT_FOUND,
  type Outcome,
} from '../protocol/outcome.ts'
import { asText } from '../support/json.ts'
import { PRODUCT } from '../support/product.ts'
import { quote } from '../support/text.ts'
import type { Run } from './run.ts'
import type { Policy, Upstream } from './upstream.ts'

/** Which eras a shared server is asked to speak. */
export type Sharing = 'either era' | 'modern'

/** Silence means that the server is a legacy one. */
const PROBE_TIMEOUT_MS = 10_000
/** A modern server that takes longer refuses `initialize`, and is probed again. */
const FIRST_PROBE_MS = 3000
const ABOUT_REVISION = /protocol.?version|unsupported.{0,20}version/i
/** In our own modern listing, notes that the server has refused `initialize`. */
const ONLY_MODERN = 'only modern'

export function ownListing(listings: Listings, era: Era, capabilities: ClientCapabilities = []): Listing {
  const declared = encodeCapabilities(capabilities, era)
  if (era === 'legacy')
    return listings.legacy({ protocolVersion: LAST_LEGACY_REVISION, capabilities: declared })
  return listings.modern(modernEnvelope(declared, PRODUCT)) as Listing
}

/**
 * Connects in whichever era the server speaks, on one process, and begins to read its lists.
 *
 * Over stdio `initialize` goes first: some legacy servers exit or hang on a probe, while a modern-only server
 * refuses `initialize` and carries on. Over HTTP a probe harms nothing, so it may go first.
 */
export async function shakeHands(
  run: Run,
  listings: Listings,
  capabilities: ClientCapabilities,
  first: Era,
): Promise<void> {
  if (first === 'modern') {
    const error = await probe(run, listings, capabilities, FIRST_PROBE_MS)
    if (!error) return
    if (error instanceof NoAnswer && (isBusy(error) || (!error.mayHaveRun && error.status === undefined)))
      throw error
  }
  const listing = ownListing(listings, 'legacy', capabilities)
  const outcome = await initialize(run, capabilities)
  if (outcome.result !== undefined) {
    const { protocolVersion } = JSON.parse(outcome.result)
    if (!LEGACY_REVISIONS.includes(protocolVersion))
      throw new Error(`it speaks a revision of MCP that we do not know: ${quote(asText(protocolVersion))}`)
    listings.note(listing, 'initialize', outcome)
    run.peer.write(toLine({ method: 'notifications/initialized' }))
    return run.lister.survey(listing)
  }
  const error = errorOf(outcome)
  if (error instanceof NoAnswer && (isBusy(error) || error.status === undefined)) throw error
  // A modern-only server that refuses this after a probe was only slow to answer that.
  const isEraRefusal = hasCode(outcome, UNSUPPORTED_VERSION) || ABOUT_REVISION.test(error.message)
  if (await probe(run, listings, capabilities, isEraRefusal ? 0 : PROBE_TIMEOUT_MS)) throw error
  run.refusal = outcome
  listings.forget([listing])
  listings.note(ownListing(listings, 'modern', capabilities), ONLY_MODERN, EMPTY)
}

/** We declare no capabilities, since a legacy server's question does not say whose call caused it. */
export function sharedPolicy(sharing: Sharing, upstream: () => Upstream): Policy {
  return {
    isProbe: sharing === 'modern',
    answer: ({ request, reply }) =>
      reply(answerLine(request.id as Id, request.method === 'ping' ? EMPTY : NOT_FOUND)),
    open: (run) => async () => {
      const { listings } = upstream()
      if (sharing === 'either era') return shakeHands(run, listings, [], 'legacy')
      const error = await probe(run, listings, [], PROBE_TIMEOUT_MS)
      if (error) throw error
    },
  }
}

/** The era in which a shared server's own handshake ends. It is started only if that is not on record. */
export async function eraOf(upstream: Upstream): Promise<Era | undefined> {
  const recorded = recordedEra(upstream)
  if (recorded && !upstream.run) return recorded
  try {
    const run = upstream.wake()
    await run.settled
    return run.readyAt === undefined ? undefined : run.lister.listing?.era
  } catch {
    // It has only just failed to start.
    return undefined
  }
}

export function isOnlyModern(listing: Listing): boolean {
  return listing.record[ONLY_MODERN] !== undefined
}

function recordedEra({ listings, policy }: Upstream): Era | undefined {
  const { record } = ownListing(listings, 'modern')
  if (policy.isProbe)
    return record['server/discover'] && (record['server/discover'].result ? 'modern' : 'legacy')
  if (ownListing(listings, 'legacy').record.initialize || listings.find({})?.era === 'legacy') return 'legacy'
  return record[ONLY_MODERN] && 'modern'
}

/** A server should answer in a revision that it knows. Some refuse instead, and so are offered each older one. */
async function initialize(run: Run, capabilities: ClientCapabilities): Promise<Outcome> {
  const ask = (protocolVersion: string): Promise<Outcome> =>
    run.ask('initialize', {
      protocolVersion,
      capabilities: encodeCapabilities(capabilities, 'legacy'),
      clientInfo: PRODUCT,
    })
  const outcome = await ask(LAST_LEGACY_REVISION)
  const isRefused = ABOUT_REVISION.test(outcome.error ?? '') && !outcome.error?.includes(MODERN_REVISION)
  for (const revision of isRefused ? LEGACY_REVISIONS.slice(1, -1).reverse() : []) {
    const older = await ask(revision)
    if (older.result !== undefined) return older
  }
  return outcome
}

/** Such a refusal says nothing about the era. */
function isBusy({ status, retryAfterMs }: NoAnswer): boolean {
  return status === 429 || retryAfterMs !== undefined
}

/** Returns why the server is not a modern one, if so. */
async function probe(
  run: Run,
  listings: Listings,
  capabilities: ClientCapabilities,
  timeoutMs: number,
): Promise<Error | undefined> {
  const listing = ownListing(listings, 'modern', capabilities)
  const ask = (): Promise<Outcome> => run.ask('server/discover', listing.params, { timeoutMs })
  let outcome = await ask()
  // The specification has a client try again with a revision that the refusal names.
  if (hasCode(outcome, UNSUPPORTED_VERSION) && supportedBy(outcome).includes(MODERN_REVISION))
    outcome = await ask()
  if (isNotFound(outcome)) listings.note(listing, 'server/discover', outcome)
  if (outcome.result === undefined) return errorOf(outcome)
  if (![JSON.parse(outcome.result).supportedVersions].flat().includes(MODERN_REVISION))
    return new Error(`it does not speak ${MODERN_REVISION}`)
  listings.note(listing, 'server/discover', outcome)
  run.lister.survey(listing, { isGreeted: true })
  return undefined
}

function supportedBy({ error = '{}' }: Outcome): unknown[] {
  return [JSON.parse(error).data?.supported].flat()
}
