import { randomBytes } from 'node:crypto'
import { existsSync, mkdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { codeOf, UsageError } from '../../support/errors.ts'
import { configFolder } from '../../support/folders.ts'
import { whyNotWritten, writeWhole } from '../../support/write-whole.ts'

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
  if (!existsSync(file)) makeToken(file)
  const value = readFileSync(file, 'utf8').trim()
  if (!value) throw new UsageError(`${file} is empty. Delete it, and a new token is made.`)
  return { value, whereFrom: `in ${file}` }
}

function makeToken(file: string): void {
  try {
    mkdirSync(configFolder(), { recursive: true, mode: 0o700 })
    writeWhole(file, `${randomBytes(32).toString('base64url')}\n`, { mustBeNew: true })
  } catch (error) {
    // Another hub has just made it.
    if (codeOf(error) === 'EEXIST' && existsSync(file)) return
    throw new UsageError(`cannot keep a token in ${file}: ${whyNotWritten(error)} Or set LAZY_MCP_TOKEN.`)
  }
}
