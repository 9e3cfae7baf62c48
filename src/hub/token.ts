import { randomBytes } from 'node:crypto'
import { existsSync, mkdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { UsageError } from '../support/errors.ts'
import { configFolder } from '../support/folders.ts'
import { lockFile } from '../support/lock.ts'
import { whyNotWritten, writeWhole } from '../support/write-whole.ts'

export interface Token {
  value: string
  /** Where a person finds it. The value itself is never printed. */
  whereFrom: string
}

/** `LAZY_MCP_TOKEN`, else one that is made once and kept in a private file. */
export async function hubToken(): Promise<Token> {
  const given = process.env.LAZY_MCP_TOKEN?.trim()
  if (given) return { value: given, whereFrom: 'in LAZY_MCP_TOKEN' }
  const file = join(configFolder(), 'token')
  if (!existsSync(file)) await makeToken(file)
  const value = readFileSync(file, 'utf8').trim()
  if (!value) throw new UsageError(`${file} is empty. Delete it, and a new token is made.`)
  return { value, whereFrom: `in ${file}` }
}

/** Under a lock, since another hub may be making one too. */
async function makeToken(file: string): Promise<void> {
  try {
    mkdirSync(configFolder(), { recursive: true, mode: 0o700 })
    const release = await lockFile(file, { retries: { retries: 60, factor: 1, minTimeout: 200 } })
    try {
      if (!existsSync(file)) writeWhole(file, `${randomBytes(32).toString('base64url')}\n`)
    } finally {
      await release()
    }
  } catch (error) {
    throw new UsageError(`cannot keep a token in ${file}: ${whyNotWritten(error)} Or set LAZY_MCP_TOKEN.`)
  }
}
