import { readFileSync, statSync } from 'node:fs'
import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js'
import { codeOf, messageOf, UsageError } from '../support/errors.ts'
import { isObject } from '../support/json.ts'
import { resolveConfig } from './resolve.ts'
import { parseConfigText } from './syntax.ts'
import type { Config } from './types.ts'

const MAX_FILE_MIB = 16

export function loadConfigFile(file: string): Config {
  const { value, lineOf } = parseConfigText(readText(file), file)
  if (!isObject(value ?? {})) {
    throw new UsageError(`${file}:${lineOf([])}: the file must hold "servers:" or "mcpServers:" at its top.`)
  }
  return resolveConfig(value, { locate: (path) => `${file}:${lineOf(path)}`, environment: process.env })
}

function readText(file: string): string {
  try {
    if (statSync(file).size > MAX_FILE_MIB * 2 ** 20)
      throw new Error(`it is over the limit of ${MAX_FILE_MIB} MiB`)
    const bytes = readFileSync(file)
    return new TextDecoder(getBOMEncoding(bytes) ?? 'utf-8', { fatal: true }).decode(bytes)
  } catch (error) {
    throw new UsageError(`${file}: ${whyUnreadable(error)}.`)
  }
}

function whyUnreadable(error: unknown): string {
  switch (codeOf(error)) {
    case 'ENOENT':
      return 'there is no such config file. Create it (lazy-mcp --help shows one), or name another with --config'
    case 'ERR_ENCODING_INVALID_ENCODED_DATA':
      return 'the file is not UTF-8 text. Save it as UTF-8'
    default:
      return `cannot read the file: ${messageOf(error)}`
  }
}
