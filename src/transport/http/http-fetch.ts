import type { FetchLike } from '@modelcontextprotocol/client'
import { fetch, type RequestInit } from 'undici'
import { protectDigits, restoreDigits } from '../../protocol/digits.ts'
import { MAX_MESSAGE_MIB } from '../../protocol/lines.ts'
import { Router } from './http-route.ts'

/** A fetch for the SDK that keeps long numbers, limits a message's size, and leaves timeouts to the config. */
export function createFetch(): { fetch: FetchLike; close(): Promise<void> } {
  // The defaults would end any call that is silent for five minutes.
  const router = new Router({ headersTimeout: 0, bodyTimeout: 0 })
  return {
    close: () => router.close(),
    async fetch(url, init) {
      const body = typeof init?.body === 'string' ? restoreDigits(init.body) : init?.body
      const dispatcher = router.to(new URL(url))
      const response = await fetch(url, { ...init, body, dispatcher } as RequestInit)
      const { status, headers } = response
      const stream = response.body?.pipeThrough(protectBody(isEventStream(headers)))
      return new Response(stream, { status, headers: [...headers] })
    },
  }
}

export function isEventStream(headers: Pick<Headers, 'get'>): boolean {
  return /^text\/event-stream/i.test(headers.get('content-type') ?? '')
}

/** Passes on whole lines of an event stream, or a whole body, so that no number is split. */
function protectBody(hasEvents: boolean): TransformStream<Uint8Array, Uint8Array> {
  const decoder = new TextDecoder()
  const protect = (text: string): Uint8Array =>
    Buffer.from(hasEvents ? text.replace(/^data:[^\r\n]*/gm, protectDigits) : protectDigits(text))
  let pending = ''
  return new TransformStream({
    transform(bytes, controller) {
      const text = decoder.decode(bytes, { stream: true })
      const whole = hasEvents ? Math.max(text.lastIndexOf('\n'), text.lastIndexOf('\r')) + 1 : 0
      if (whole > 0) controller.enqueue(protect(pending + text.slice(0, whole)))
      pending = whole > 0 ? text.slice(whole) : pending + text
      if (pending.length > MAX_MESSAGE_MIB * 2 ** 20) {
        throw new Error(`it sent a message over the limit of ${MAX_MESSAGE_MIB} MiB`)
      }
    },
    flush: (controller) => controller.enqueue(protect(pending + decoder.decode())),
  })
}
