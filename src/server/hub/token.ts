import { randomBytes } from 'node:crypto'
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { codeOf, messageOf, UsageError } from '../../support/errors.ts'
import { configFolder } from '../../support/folders.ts'

export interface Token {
  value: string
  /** Where a person finds it. The value itself is never printed. */
  whereFrom: string
}

/** `LAZY_MCP_TOKEN`, else one that is made once and kept in a private file. */
export function hubToken(): Token {
  const given = process.env.LAZY_MCP_TOKEN?.trim()
  if (given) return { value: given, whereFrom: 'in LAZY_MCP_TOKEN' }
  const file = join(configFolder(), 'token')
  try {
    mkdirSync(configFolder(), { recursive: true, mode: 0o700 })
    writeFileSync(file, `${randomBytes(32).toString('base64url')}\n`, { flag: 'wx', mode: 0o600 })
  } catch (error) {
    if (codeOf(error) !== 'EEXIST')
      throw new UsageError(`cannot keep a token in ${file} (${messageOf(error)}). Set LAZY_MCP_TOKEN.`)
  }
  const value = readFileSync(file, 'utf8').trim()
  if (!value) throw new UsageError(`${file} is empty. Delete it, and a new token is made.`)
  return { value, whereFrom: `in ${file}` }
}
