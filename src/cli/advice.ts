import type { JsonObject } from '../support/json.ts'
import { forShell, oneLine } from '../support/text.ts'

/** Writes one use of the `mcp` tool as the command that does the same. */
export function asCommand(input: JsonObject): string {
  const { search, server, describe, connect, instructions, offset, resource, prompt, only, regex } = input
  if (input.allowUndeclared) return 'add --allow-undeclared'
  if (offset !== undefined) return `--offset ${offset}`
  if (resource) return `\`lazy-mcp read ${forShell(oneLine(String(resource)))} --server ${server}\``
  const [command, subject] =
    Object.entries({ describe, connect, instructions, prompt }).find(([, value]) => value) ?? []
  if (command) return `\`lazy-mcp ${command} ${forShell(oneLine(String(subject)))}\``
  if (search === undefined) return '`lazy-mcp status`'
  const options = [server && `--server ${server}`, only && `--only ${only}`, regex && '--regex']
  return `\`${['lazy-mcp search', search && 'WORDS', ...options].filter(Boolean).join(' ')}\``
}
