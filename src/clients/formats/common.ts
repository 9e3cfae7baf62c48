import type { Variables } from '../../config/types.ts'
import { compact } from '../../config-edit/text/values.ts'
import type { JsonObject } from '../../support/json.ts'
import type { ClientFormat, VariableSyntax } from '../format.ts'

/** `${env:NAME}`, among an editor's other `${...}` variables. */
export const EDITOR_VARIABLES: VariableSyntax = {
  pattern: /\$\{(?:env:(?<name>[A-Za-z_]\w*)|[^}]*)\}/g,
  write: (name) => `\${env:${name}}`,
}

export const SHELL_VARIABLES: VariableSyntax = {
  pattern: /\$\{(?:(?<name>[A-Za-z_]\w*)(?::-(?<fallback>[^}]*))?|[^}]*)\}/g,
  write: (name, isOptional) => `\${${name}${isOptional ? ':-' : ''}}`,
}

export function forwarding(forwarded: Map<string, boolean> | undefined, syntax?: VariableSyntax): Variables {
  if (!syntax || !forwarded) return {}
  return Object.fromEntries(
    [...forwarded].map(([name, isOptional]) => [name, syntax.write(name, isOptional)]),
  )
}

/** The `mcpServers` shape that most clients share. */
export function commonFormat(
  title: string,
  variables?: VariableSyntax,
  localFields: JsonObject = {},
): Omit<ClientFormat, 'usualFile'> {
  return {
    title,
    syntax: 'json',
    key: 'mcpServers',
    variables,
    local: ([command, ...args], env, forwarded) =>
      compact({ ...localFields, command, args, env: { ...forwarding(forwarded, variables), ...env } }),
    read: readCommon,
  }
}

/** Advance approvals are dropped, which only makes the client ask. */
export function readCommon(entry: JsonObject): JsonObject {
  const { type, description: _text, autoApprove: _auto, alwaysAllow: _always, ...fields } = entry
  return { transport: /^(?:streamable[-_]?)?http$/i.test(String(type)) ? 'streamable-http' : type, ...fields }
}

/** In the clients an empty list of tools allows none, and in our config it allows all. */
export function toolFilters(include: unknown, exclude: unknown): JsonObject {
  const allowsNone = Array.isArray(include) && include.length === 0
  return { includeTools: include, excludeTools: allowsNone ? ['*'] : exclude }
}
