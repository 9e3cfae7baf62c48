import type { View } from './view.ts'
import type { Views } from './views.ts'

// Some servers add tools a while after the handshake. Once a tool has been called, such a change may as well be
// that call's doing, so it is not stored. It only gets the next process watched for longer, with no call made.

/** Each stands among a view's answers, with milliseconds since the handshake. */
const ADDS = 'adds tools late'
const TO_WATCH = 'to watch'
const WATCHED = 'watched'

/** What a first call allows beyond the time that the tools last took. */
const SLACK_MS = 3000
const LATEST_MS = 30_000

/** How long a first call may wait for the rest of the tools. 0 for a server that has all at once. */
export function toolsWaitMs(view: View): number {
  return view.fresh[ADDS] ? msOf(view, ADDS) + SLACK_MS : 0
}

/** How long an unused process should run, if its stored tools may be incomplete. Otherwise 0. */
export function watchMs(view: View): number {
  return msOf(view, TO_WATCH)
}

/** The tools of a process that nobody has called have changed. */
export function noteLateTools(views: Views, view: View, afterMs: number): Promise<void> {
  view.note(TO_WATCH, undefined, true)
  return store(views, view, ADDS, Math.min(afterMs, LATEST_MS))
}

/** The tools of a used process have changed between calls. */
export async function suspectLateTools(views: Views, view: View, afterMs: number): Promise<void> {
  if (afterMs > msOf(view, WATCHED) && afterMs < LATEST_MS)
    await store(views, view, TO_WATCH, afterMs + SLACK_MS)
}

/** An unused process has run for its `watchMs`, and its tools stayed the same. */
export async function endWatch(views: Views, view: View): Promise<void> {
  const ms = watchMs(view)
  if (view.note(TO_WATCH, undefined, true)) await store(views, view, WATCHED, ms)
}

function msOf({ fresh }: View, key: string): number {
  return Number(fresh[key]?.result) || 0
}

function store(views: Views, view: View, key: string, ms: number): Promise<void> {
  return views.note(view, key, { result: String(Math.round(ms)) }, true)
}
