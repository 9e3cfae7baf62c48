import { isExpression } from '../../config/syntax.ts'
import { isMapOfMaps } from '../../config-edit/text/values.ts'
import { isObject, type JsonObject } from '../../support/json.ts'
import { isLazyProgram, wordsOf } from '../wrapping.ts'

// Any value may be a secret, with nothing to mark it as one. So all are hidden, but for the kinds listed here.

/** What the keys of a map are: fields that we may know, names of servers or projects, or anything else. */
export type Level = 'fields' | 'names' | 'private'

const HIDDEN = '[hidden]'
const HOLDS_NAMES = /^(?:servers|mcpServers|mcp_servers|mcp|projects)$/
const HOLDS_FIELDS = /^(?:insert|config|reconnect|outputGuard)$/
const PLAIN_FIELD =
  /^(?:id|name|serverName|type|transport|lifecycle|cwd|\w+(?:Tools|_tools|Ms|_sec)|(?:idleT|t)imeout|max[A-Z]\w+|withholdEnv|allowEmpty|env_vars|bearer_token_env_var)$/
/** Without a default, and in braces: `$ecret` may be a password. */
const REFERENCE = /^(?:Bearer )?(?:\$\{|\$?\{env:)[A-Za-z_]\w*(?::-)?\}$/
const VARIABLE_EXPRESSION = /^process\.env\.\w+$/
/** One dash takes one letter, since `-pSECRET` is a flag with its value. */
const FLAG = /^(?:-[A-Za-z]$|--[a-z-]*(?:$|=))/
const PROGRAM = /^(?:\w:)?[\p{L}\d_./\\@~+-]+$/u
const PACKAGE_RUNNER = /(?:^|[/\\])(?:npx|bunx|uvx)(?:\.cmd|\.exe)?$/

/** The level of what a map holds under `key`. */
export function levelUnder(level: Level, key: string, value: unknown): Level {
  if (level === 'private') return level
  // opencode also reads `mcp.servers`.
  if (level === 'names') return key === 'servers' && isMapOfMaps(value) ? 'names' : 'fields'
  if (HOLDS_NAMES.test(key)) return Array.isArray(value) ? 'fields' : 'names'
  return HOLDS_FIELDS.test(key) ? 'fields' : 'private'
}

/** One field of a map, as it may be shown. */
export function maskField(map: JsonObject, key: string, level: Level): unknown {
  const value = map[key]
  if (level === 'fields') {
    if (PLAIN_FIELD.test(key) && [value].flat().every((item) => typeof item !== 'object')) return value
    if (key === 'command') return Array.isArray(value) ? maskWords(value) : maskWords(wordsOf(map))[0]
    if (key === 'args' && Array.isArray(value)) return maskWords([map.command, ...value]).slice(1)
  }
  return mask(value, levelUnder(level, key, value))
}

function mask(value: unknown, level: Level): unknown {
  if (value === null || value === '' || typeof value === 'boolean') return value
  if (isExpression(value))
    return { __jsExpr: VARIABLE_EXPRESSION.test(value.__jsExpr) ? value.__jsExpr : HIDDEN }
  if (Array.isArray(value)) return value.map((item) => mask(item, level))
  if (isObject(value))
    return Object.fromEntries(
      Object.keys(value).map((key) => [maskKey(key, level), maskField(value, key, level)]),
    )
  return typeof value === 'string' && REFERENCE.test(value) ? value : HIDDEN
}

/** A key such as `TOKEN=abc` is a mistyped pair. */
export function maskKey(key: string, level: Level): string {
  return level === 'names' ? key : key.replace(/([=:\s]).+/s, `$1${HIDDEN}`)
}

/** Shows our launcher, and the `serve --config FILE` that adopt puts after it. */
function maskWords(words: unknown[]): unknown[] {
  const launcher = words.slice(0, words.slice(0, 2).findIndex(isLazyProgram) + 1)
  if (launcher.length === 0 || launcher.some((word) => /=|:\/\/|\s-/.test(String(word))))
    return maskCommand(words)
  const rest = words.slice(launcher.length)
  if (rest.length === 3 && rest[0] === 'serve' && rest[1] === '--config') return words
  const inner = rest.indexOf('--') + 1 || rest.length
  return [...launcher, ...rest.slice(0, inner).map(maskArgument), ...maskCommand(rest.slice(inner))]
}

/** Shows the program, and the package that it runs. */
function maskCommand(words: unknown[]): unknown[] {
  const packageAt = PACKAGE_RUNNER.test(String(words[0]))
    ? words.findIndex((word, at) => at > 0 && word !== '-y' && word !== '--yes')
    : 0
  return words.map((word, at) => {
    const isProgram = typeof word === 'string' && !word.startsWith('-') && PROGRAM.test(word)
    return isProgram && (at === 0 || at === packageAt) ? word : maskArgument(word)
  })
}

/** Shows the name of a flag. */
function maskArgument(word: unknown): unknown {
  const flag = typeof word === 'string' && FLAG.exec(word)?.[0]
  return flag ? flag + mask(word.slice(flag.length), 'private') : mask(word, 'private')
}
