import { isObject, type JsonObject } from '../support/json.ts'
import type { Path, Problem } from './types.ts'

export type Environment = Readonly<Record<string, string | undefined>>

export interface Expansion {
  fields: JsonObject
  used: Record<string, string>
  problems: Problem[]
}

export const REFERENCE = /\$(\$?)\{(?:(env|input|file):(?!-))?([A-Za-z_][\w-]*)(?::-([^}]*))?\}/g

/** Text that expands to itself. */
export function escapeReferences(text: string): string {
  return text.replace(REFERENCE, '$$$&')
}

/** Deeper than any field goes, so that a YAML alias that holds itself ends here. */
const MAX_DEPTH = 4

/** Expands `${VAR}` and `${VAR:-default}`. `$${VAR}` stays as `${VAR}`. */
export function expandVariables(fields: JsonObject, environment: Environment): Expansion {
  const used: Record<string, string> = {}
  const problems: Problem[] = []

  const expandText = (text: string, path: Path): string => {
    // Past the last brace, each `${A:-` would search the rest of the text in vain.
    const end = text.lastIndexOf('}') + 1
    return fillIn(text.slice(0, end), path) + text.slice(end)
  }

  const fillIn = (text: string, path: Path): string =>
    text.replace(REFERENCE, (whole, escaped: string, kind = 'env', name: string, fallback?: string) => {
      if (escaped) return whole.slice(1)
      if (kind !== 'env') {
        problems.push({ path, message: `uses ${whole}, which only its own client can fill in. Use \${NAME}` })
        return whole
      }
      const value = Object.hasOwn(environment, name) ? environment[name] : undefined
      if (value) used[name] = value
      if (value === undefined && fallback === undefined) {
        problems.push({
          path,
          message: `uses ${whole}, which is not set. Set it, or write \${${name}:-default}`,
        })
      }
      return value || (fallback ?? '')
    })

  // To many programs and servers, an empty variable or header is not the same as none.
  const isLeftOut = (field: unknown, key: string, item: unknown): boolean => {
    const name = typeof item === 'string' && /^\$\{(\w+):-\}$/.exec(item)?.[1]
    return Boolean(
      name && !(name in environment) && (field === 'headers' || (field === 'env' && name === key)),
    )
  }

  const expand = (value: unknown, path: Path): unknown => {
    // The shell expands the commands of envFrom, and so never runs a variable's value as code.
    if (path.length > MAX_DEPTH || path[0] === 'envFrom') return value
    if (typeof value === 'string') return expandText(value, path)
    if (Array.isArray(value)) return value.map((item, index) => expand(item, [...path, index]))
    if (!isObject(value)) return value
    const kept = Object.entries(value).filter(([key, item]) => !isLeftOut(path[0], key, item))
    return Object.fromEntries(kept.map(([key, item]) => [key, expand(item, [...path, key])]))
  }

  return { fields: expand(fields, []) as JsonObject, used, problems }
}
