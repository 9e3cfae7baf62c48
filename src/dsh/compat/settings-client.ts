import { CHANNEL, ROUTE } from './settings-address.ts'

// This runs in the browser.

export interface Connection {
  rpc?: {
    call(channel: string, endpoint: string, payload: unknown): Promise<{ ok: boolean; value: unknown }>
  }
}

/** Set once this DSH has shown that it has no route, and answers on the channel. */
let usesChannel = false

export async function sendToPlugin<Answer>(
  connection: Connection | undefined,
  body: object,
): Promise<Answer> {
  if (!usesChannel) {
    const headers = { 'content-type': 'application/json' }
    // Relative to the document, since a reverse proxy may serve DSH under a prefix.
    const response = await fetch(ROUTE.slice(1), { method: 'POST', headers, body: JSON.stringify(body) })
    if (response.status !== 404) return response.json() as Promise<Answer>
  }
  const answer = await connection?.rpc?.call(CHANNEL, 'board', body)
  if (!answer?.ok) throw new Error('The row mcp-lazy does not answer.')
  usesChannel = true
  return answer.value as Answer
}
