// Some servers print a sign-in code on stderr, and finish their handshake only once a person has entered it.

const TICK_MS = 1000
/** After so many ticks, what the server has printed is logged. */
const LOGGED_AFTER = 2
/** After so many, a call stops waiting for a server that asks for a person. Any other start is waited out. */
const TOLD_AFTER = 8
const CODE =
  /\b(?:enter|use|your|user|device|verification|one-time|sign-?in|login|pairing)\b.{0,20}\bcode\b|\bcode: *[A-Z\d-]{4}/i
const ADDRESS = /\b(?:open|visit|visiting|go to|navigate to|sign in|log in)\b.{0,100}https?:\/\/\S+.{0,60}/is
const ABOUT_SIGN_IN = /\bsign.?in|\blog.?in|authori[sz]|authenticat|oauth|\/device|consent/i

export function asksForPerson(output: string): boolean {
  const address = ADDRESS.exec(output)
  const around = address
    ? output.slice(Math.max(0, address.index - 60), address.index + address[0].length)
    : ''
  return CODE.test(output) || ABOUT_SIGN_IN.test(around)
}

/**
 * `log` takes the output, and again whenever new lines ask for a person. The returned function begins a call's wait,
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
    const asks = asksForPerson(output)
    if (output && (!logged || (output !== logged && asksForPerson(newLines(output, logged))))) {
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

function newLines(output: string, before: string): string {
  const old = new Set(before.split('\n'))
  return output
    .split('\n')
    .filter((line) => !old.has(line))
    .join('\n')
}
