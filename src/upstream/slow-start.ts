// Some servers print a sign-in code on stderr, and finish their handshake only once a person has entered it.

const TICK_MS = 1000
/** After so many ticks, what the server has printed is logged. */
const LOGGED_AFTER = 2
/** After so many, a call stops waiting for a server that asks for a person. Any other start is waited out. */
const TOLD_AFTER = 8
const ASKS_FOR_PERSON =
  /\b(?:enter|use|your|user|device|verification|one-time|sign-?in|login|pairing)\b.{0,20}\bcode\b|\bcode: *[A-Z\d-]{4}|\b(?:open|visit|visiting|go to|navigate to|sign in|log in)\b.{0,100}https?:\/\//is

/**
 * `log` takes the output, and again if that comes to ask for a person. The returned function begins a call's wait,
 * which ends only if the start seems to wait for a person.
 */
export function watchStart(
  settled: Promise<void>,
  lastOutput: () => string,
  log: (output: string) => void,
): () => Promise<void> {
  const waits = new Map<() => void, number>()
  let ticks = 0
  let logged = ''
  const timer = setInterval(() => {
    const output = ++ticks >= LOGGED_AFTER ? lastOutput() : ''
    const asks = ASKS_FOR_PERSON.test(output)
    if (output && (!logged || (asks && !ASKS_FOR_PERSON.test(logged)))) {
      logged = output
      log(output)
    }
    for (const [end, since] of waits) if (asks && ticks - since >= TOLD_AFTER && waits.delete(end)) end()
  }, TICK_MS).unref()
  let isOver = false
  void settled.then(() => {
    isOver = true
    clearInterval(timer)
    waits.clear()
  })
  return () => new Promise((resolve) => void (isOver || waits.set(resolve, ticks)))
}
