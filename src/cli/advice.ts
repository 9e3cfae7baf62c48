import type { JsonObject } from '../support/json.ts'

/** Writes one use of the `mcp` tool as the command that does the same. */
export function asCommand(input: JsonObject): string {
  const { search, server, describe, connect, instructions, offset } = input
  if (offset !== undefined) return `--offset ${offset}`
  const [command, subject] =
    Object.entries({ describe, connect, instructions }).find(([, value]) => value) ?? []
  if (command) return `\`lazy-mcp ${command} ${subject}\``
  if (search === undefined) return '`lazy-mcp status`'
  return `\`lazy-mcp search${search ? ' WORDS' : ''}${server ? ` --server ${server}` : ''}\``
}
