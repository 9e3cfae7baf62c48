import { isObject } from '../../support/json.ts'

const MAX_NAME_LENGTH = 64
const MAX_VALUE_LENGTH = 60

export function labelOf({ name, required }: { name: string; required: boolean }): string {
  const plain = /^[\p{L}\p{N}_$.@-]+$/u.test(name) && name.length <= MAX_NAME_LENGTH
  return `${plain ? name : quote(name, MAX_NAME_LENGTH)}${required ? '' : '?'}`
}

export function literal(value: unknown): string {
  if (typeof value === 'string') return quote(value, MAX_VALUE_LENGTH)
  if (Array.isArray(value)) return 'any[]'
  return isObject(value) ? 'object' : String(value)
}

function quote(text: string, limit: number): string {
  return escapeInvisible(JSON.stringify(text.length > limit ? `${text.slice(0, limit - 1)}…` : text))
}

/** Escapes what JSON leaves raw. Unlike removing it, this keeps a name or value fit to copy into a call. */
export function escapeInvisible(json: string): string {
  return json.replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, (character) =>
    character
      .split('')
      .map((unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`)
      .join(''),
  )
}
