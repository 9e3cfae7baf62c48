import type { FetchLike } from '@modelcontextprotocol/client'
import { fetch, type RequestInit } from 'undici'
import { restoreDigits } from '../../protocol/digits.ts'
import type { Secrets } from '../../support/secrets.ts'
import { Cookies } from './cookies.ts'
import { Router } from './http-route.ts'

const MAX_REFUSAL_BYTES = 2 ** 20

/** A fetch for the SDK that keeps long numbers and cookies, and leaves timeouts to the config. It serves one origin. */
export function createFetch(secrets: Secrets): { fetch: FetchLike; close(): Promise<void> } {
  // The defaults would end any call that is silent for five minutes.
  const router = new Router({ headersTimeout: 0, bodyTimeout: 0 })
  const cookies = new Cookies(secrets)
  return {
    close: () => router.close(),
    async fetch(url, init) {
      const body = typeof init?.body === 'string' ? restoreDigits(init.body) : init?.body
      const headers = [...cookies.addTo(new Headers(init?.headers), url)]
      const response = await fetch(url, {
        ...init,
        body,
        headers,
        dispatcher: router.to(new URL(url)),
      } as RequestInit)
      await cookies.keep(response.headers.getSetCookie(), url)
      const stream = response.body as ReadableStream<Uint8Array> | null
      const { status, ok } = response
      return new Response(ok ? stream : stream?.pipeThrough(cutShort()), {
        status,
        headers: [...response.headers],
      })
    },
  }
}

function cutShort(): TransformStream<Uint8Array, Uint8Array> {
  let size = 0
  return new TransformStream({
    transform(bytes, controller) {
      controller.enqueue(bytes)
      size += bytes.length
      if (size > MAX_REFUSAL_BYTES) controller.terminate()
    },
  })
}
