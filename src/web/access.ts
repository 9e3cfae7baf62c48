import type { Outcome } from '../dashboard/protocol.ts'
import { type Api, toApi } from './api.ts'

// The token is kept for this tab and this port alone. A cookie would go to every port of the machine.

const KEY = 'lazy-mcp-token'

export function keepToken(token: string): void {
  sessionStorage.setItem(KEY, token)
}

/** Takes a token, or a ticket for one, out of the address bar. */
export async function takeTokenFromUrl(): Promise<void> {
  const [, kind, value] = /^#(token|ticket)=(.+)/.exec(location.hash) ?? []
  if (!value) return
  history.replaceState(null, '', location.pathname)
  if (kind === 'token') return keepToken(value)
  const response = await post('enter', {}, value).catch(() => undefined)
  if (response?.ok) keepToken((await response.json()).value)
}

export function httpApi(onRefused: () => void): Api {
  return toApi(async (call, input, signal): Promise<Outcome> => {
    const response = await post(call, input, sessionStorage.getItem(KEY) ?? '', signal)
    if (response.status === 401) onRefused()
    return response.json()
  })
}

function post(call: string, input: unknown, token: string, signal?: AbortSignal): Promise<Response> {
  // A header cannot carry other characters, and no token has them.
  const authorization = `Bearer ${token.replace(/[^\x20-\xff]/g, '?')}`
  const headers = { 'content-type': 'application/json', authorization }
  return fetch(`/ui/${call}`, { method: 'POST', headers, body: JSON.stringify(input), signal })
}
