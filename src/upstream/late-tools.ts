import type { Listing } from '../catalog/listing.ts'
import type { Listings } from '../catalog/listings.ts'

// Some servers add tools a while after the handshake. Once a tool has been called, such a change may as well be
// that call's doing, so it is not stored. It only gets the next process watched for longer, with no call made.

/** Each stands among a listing's answers, with milliseconds since the handshake. */
const ADDS = 'adds tools late'
const TO_WATCH = 'to watch'
const WATCHED = 'watched'

/** What a first call allows beyond the time that the tools last took. */
const SLACK_MS = 3000
const LATEST_MS = 30_000

/** How long a first call may wait for the rest of the tools. 0 for a server that has all at once. */
export function toolsWaitMs(listing: Listing): number {
  return listing.record[ADDS] ? msOf(listing, ADDS) + SLACK_MS : 0
}

/** How long an unused process should run, if its stored tools may be incomplete. Otherwise 0. */
export function watchMs(listing: Listing): number {
  return msOf(listing, TO_WATCH)
}

/** The tools of a process that nobody has called have changed. */
export function noteLateTools(listings: Listings, listing: Listing, afterMs: number): void {
  listings.note(listing, TO_WATCH, undefined)
  store(listings, listing, ADDS, Math.min(afterMs, LATEST_MS))
}

/** The tools of a used process have changed between calls. */
export function suspectLateTools(listings: Listings, listing: Listing, afterMs: number): void {
  if (afterMs > msOf(listing, WATCHED) && afterMs < LATEST_MS)
    store(listings, listing, TO_WATCH, afterMs + SLACK_MS)
}

/** An unused process has run for its `watchMs`, and its tools stayed the same. */
export function endWatch(listings: Listings, listing: Listing): void {
  const ms = watchMs(listing)
  listings.note(listing, TO_WATCH, undefined)
  if (ms > 0) store(listings, listing, WATCHED, ms)
}

function msOf({ record }: Listing, key: string): number {
  return Number(record[key]?.result) || 0
}

function store(listings: Listings, listing: Listing, key: string, ms: number): void {
  listings.note(listing, key, { result: String(Math.round(ms)) })
}
