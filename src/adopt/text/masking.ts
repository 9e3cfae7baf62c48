import { isExpression } from '../../config/syntax.ts'
import { isObject } from '../../support/json.ts'
import { Secrets } from '../../support/secrets.ts'
import { asMap } from './values.ts'

const VARIABLE_MAPS = /^(?:env|environment|headers|http_headers)$/
/** A reference is no secret, and the reader wants to see that it was kept. */
const REFERENCE = /^(?:Bearer )?(?:\$?\{[\w:]+(?::-)?\}|\$\w+|!!js|process\.env\.\w+)$/
const COMMENT = /^[-+ ]\s*(?:#|\/\/)/
const TOKEN_SHAPE =
  /\b(?:(?:gh[pousr]|github_pat|glpat|sk|xox[a-z]|ntn)[-_][\w-]{12,}|(?=[a-z_-]{0,40}\d)\w{24,})/gi
/** It only looks ahead at the value, which may hold more pairs, as a connection string or JSON in a string does. */
const NAMED_VALUE =
  /(\w[\w-]{0,63})\\*["']?\s*[:=]\s*\\*["']?(?=((?:Bearer |Basic )?(?:[^\s"',[{\\]|\\(?!["\\])){1,500}))/g
const URL_PATH = /:\/\/[^\s/"']+(\/[^\s?"'\\]*)/g
/** Secrets that `Secrets` does not know by name. */
const SHORT_SECRET_NAME = /(?:^|[_-])(?:pin|pwd?|passphrase)$/i

/** Hides the secrets of parsed configs wherever their text shows them, and anything else that looks like one. */
export function maskLines(lines: string[], values: unknown[]): string[] {
  const secrets = new Secrets()
  for (const [at, value] of values.entries()) collect(secrets, value, '', false, values[at - 1])
  // Comments are in no parsed value, and a value may be spelt with escapes.
  for (const line of lines) {
    for (const [, name = '', value = ''] of line.matchAll(NAMED_VALUE)) {
      // A comment may keep a variable's old value.
      addNamed(secrets, name, value, COMMENT.test(line) && /^[A-Z][A-Z\d_]+$/.test(name))
    }
    // Some services put their key in the path.
    for (const [, path = ''] of line.matchAll(URL_PATH))
      for (const [part] of path.matchAll(/[^/]{20,}/g)) secrets.addConfigured('url', part)
    addWords(secrets, line.split(/[\s"',[\]]+/))
    for (const [token] of line.matchAll(TOKEN_SHAPE)) if (/\d/.test(token)) secrets.addCertain('token', token)
  }
  return secrets.mask(lines.join('\n')).split('\n')
}

/** `seen` is what the last config had at this place. */
function collect(secrets: Secrets, value: unknown, key: string, isVariable: boolean, seen?: unknown): void {
  if (value === seen) return
  if (typeof value === 'string' || (isVariable && typeof value === 'number')) {
    addNamed(secrets, key, String(value), isVariable)
  } else if (isExpression(value)) {
    for (const [, , literal = ''] of value.__jsExpr.matchAll(/(["'`])(.*?)\1/g))
      addNamed(secrets, key, literal, isVariable)
  } else if (Array.isArray(value)) {
    if (key === 'args' || key === 'command') addWords(secrets, value.map(String))
    else for (const item of value) collect(secrets, item, '', false)
  } else if (isObject(value)) {
    const holdsVariables = VARIABLE_MAPS.test(key)
    for (const name in value) collect(secrets, value[name], name, holdsVariables, asMap(seen)[name])
  }
}

function addNamed(secrets: Secrets, name: string, value: string, isVariable: boolean): void {
  if (REFERENCE.test(value)) return
  if (SHORT_SECRET_NAME.test(name) && !value.startsWith('/')) secrets.addCertain(name, value)
  if (isVariable) {
    // YAML may fold a value at any space.
    const words = value.split(/\s+/).filter((word) => word.length >= 8)
    for (const part of [value, ...words]) secrets.addConfigured(name, part)
    return
  }
  secrets.addInherited(name, value)
}

function addWords(secrets: Secrets, words: string[]): void {
  const isReference = (word: string): boolean => REFERENCE.test(word.replace(/^[\w-]+(?:=|:\s*)/, ''))
  secrets.addArguments(words.map((word) => (isReference(word) ? '' : word)))
}
