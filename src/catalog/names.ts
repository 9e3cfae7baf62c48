import { sha256 } from './hash.ts'

const MAX_NAME_LENGTH = 64
const HASH_LENGTH = 12

/** The name to pass as `tool`, and the name of a direct tool. */
export function qualifiedName(server: string, tool: string): string {
  return toSafeName(`${server}__${tool}`, `${server}__${tool}`)
}

/** The name that DSH's own client gives the tool, which is the one that rules and hooks are written for. */
export function nativeName(server: string, tool: string): string {
  return toSafeName(`mcp__${server}__${tool}`, `${server}\0${tool}`)
}

function toSafeName(name: string, identity: string): string {
  const safe = name.replace(/[^A-Za-z0-9_-]/g, '_')
  if (safe === name && name.length <= MAX_NAME_LENGTH) return name
  return `${safe.slice(0, MAX_NAME_LENGTH - HASH_LENGTH - 1)}_${sha256(identity).slice(0, HASH_LENGTH)}`
}
