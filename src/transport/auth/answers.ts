// Reads an authorization server's answers as they are. The SDK would refuse a whole answer for one odd field, after a
// code or a refresh token was spent, and its message about text that is not JSON would quote a token.
import { isObject, type JsonObject } from '../../support/json.ts'

export function asPlainJson(text: string): string {
  const answer = decode(text)
  if (!answer)
    return text && JSON.stringify({ error: 'server_error', error_description: 'its answer was not JSON' })
  return JSON.stringify('access_token' in answer ? asTokens(answer) : answer)
}

/** Many servers write null, or nothing, for a field that they lack. */
function decode(text: string): JsonObject | undefined {
  if (/^\w+=\S*$/.test(text.trim())) return Object.fromEntries(new URLSearchParams(text.trim()))
  try {
    const value: unknown = JSON.parse(text, (_, field) => (field === '' ? undefined : (field ?? undefined)))
    return isObject(value) ? value : undefined
  } catch {
    return undefined
  }
}

function asTokens({ access_token, refresh_token, token_type, expires_in, scope }: JsonObject): JsonObject {
  if (token_type === 'DPoP')
    return { error: 'server_error', error_description: 'it issues DPoP tokens, which are not supported' }
  return {
    access_token,
    refresh_token,
    token_type: 'Bearer',
    expires_in: (typeof expires_in !== 'object' && Number(expires_in)) || undefined,
    scope:
      scope === undefined
        ? undefined
        : [scope]
            .flat()
            .filter((name) => typeof name === 'string')
            .join(' '),
  }
}
