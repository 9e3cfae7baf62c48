/** A mistake in how we were invoked or configured, as opposed to work that failed. */
export class UsageError extends Error {}

/** A part of our code that loads on demand. Its name holds its hash, so no other build's is taken for it. */
const OWN_CHUNK = /[/\\]dist[/\\]chunks[/\\][\w.-]+-[0-9A-Z]{8}\.js/
const REPLACED = 'lazy-mcp was upgraded or removed while it was running. Restart the program that runs it'

export function messageOf(error: unknown): string {
  const message = error instanceof Error ? error.message : String(error)
  const isMissing = codeOf(error) === 'ERR_MODULE_NOT_FOUND' || codeOf(error) === 'ENOENT'
  return isMissing && OWN_CHUNK.test(message) ? REPLACED : message
}

export function codeOf(error: unknown): unknown {
  return (error as { code?: unknown } | undefined)?.code
}
