// Takes the messages out of a response before the SDK sees it, since the SDK would drop any that is slightly wrong,
// and round long numbers. It still gets what it needs in order to resume a stream.
import { createParser, type EventSourceMessage } from 'eventsource-parser'
import { tryParseExact } from '../../protocol/digits.ts'
import { MAX_MESSAGE_MIB } from '../../protocol/lines.ts'
import { endsWithMessage } from '../../protocol/salvage.ts'

/** A message that has paused this long, short of the end of its event or body, is taken if it is whole. */
const PAUSE_MS = 100
/** The specification has only the first. Under any other name comes a heartbeat or a draft. */
const FINAL_EVENTS = ['message', 'response', 'result', 'error']
const EVENT_FIELD = /^(?::|data:|event:|id:|retry:)/

export function isEventStream(headers: Headers): boolean {
  return /^text\/event-stream/i.test(headers.get('content-type') ?? '')
}

/** Gives an event stream with no messages, whatever the body was. `onEndpoint` learns of legacy SSE's first event. */
export function takeMessages(
  response: Response,
  deliver: (line: Buffer) => void,
  onEndpoint?: () => void,
): Response {
  const { status, body } = response
  const headers = new Headers(response.headers)
  headers.set('content-type', 'text/event-stream')
  const reader = bodyReader(isEventStream(response.headers), deliver, onEndpoint)
  return new Response(body?.pipeThrough(reader), { status, headers })
}

function bodyReader(
  isLabelledEvents: boolean,
  deliver: (line: Buffer) => void,
  onEndpoint?: () => void,
): TransformStream<Uint8Array, Uint8Array> {
  const decoder = new TextDecoder()
  let output: TransformStreamDefaultController<Uint8Array>
  let hasEvents: boolean | undefined
  /** A body so far, or what has come of a stream since its last event. */
  let pending = ''
  let pause: NodeJS.Timeout | undefined
  const passOn = (fields: string): void => output.enqueue(Buffer.from(`${fields}\n\n`))
  const onEvent = ({ id, event = 'message', data }: EventSourceMessage): void => {
    if (id) passOn(`id: ${id}\ndata:`)
    if (event === 'endpoint') {
      onEndpoint?.()
      passOn(`event: endpoint\ndata: ${data.replaceAll('\n', '')}`)
    } else if (data.trim() && FINAL_EVENTS.includes(event)) deliver(asLine(data))
  }
  const parser = createParser({ onEvent, onRetry: (ms) => passOn(`retry: ${ms}`) })
  const takePending = (): void => {
    if (hasEvents) parser.feed('\n\n')
    else deliver(asLine(pending))
    pending = ''
  }
  const takeIfWhole = (): void => void (endsWithMessage(pending) && takePending())
  return new TransformStream({
    start(controller) {
      output = controller
    },
    transform(bytes) {
      const text = decoder.decode(bytes, { stream: true })
      // Servers label either kind of body as the other.
      const lead = hasEvents === undefined ? text.trimStart() : ''
      if (lead) hasEvents = !/^[[{]/.test(lead) && (isLabelledEvents || EVENT_FIELD.test(lead))
      pending += text
      if (pending.length > MAX_MESSAGE_MIB * 2 ** 20)
        throw new Error(`it sent a message over the limit of ${MAX_MESSAGE_MIB} MiB`)
      if (hasEvents) parser.feed(text)
      if (hasEvents) pending = afterLastEvent(text) ?? pending
      clearTimeout(pause)
      if (text.slice(-8).includes('}') && pending)
        pause = setTimeout(() => ignoringEnd(takeIfWhole), PAUSE_MS).unref()
    },
    flush() {
      clearTimeout(pause)
      if (hasEvents) takeIfWhole()
      else if (pending.trim()) takePending()
    },
  })
}

/** Undefined if no event ends in this text. */
function afterLastEvent(text: string): string | undefined {
  const end = Math.max(...['\n\n', '\r\r', '\n\r\n'].map((blank) => text.lastIndexOf(blank)))
  return end < 0 ? undefined : text.slice(end).trimStart()
}

function ignoringEnd(take: () => void): void {
  try {
    take()
  } catch {
    // The stream was closed meanwhile.
  }
}

/** In valid JSON a line break is only white space. */
function asLine(text: string): Buffer {
  const json = text.trim()
  const hasBreaks = json.includes('\n') || json.includes('\r')
  return Buffer.from(`${hasBreaks && tryParseExact(json) ? json.replace(/[\r\n]/g, ' ') : json}\n`)
}
