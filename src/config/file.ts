import { readFileSync, statSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js'
import { codeOf, messageOf, UsageError } from '../support/errors.ts'
import { configFolder } from '../support/folders.ts'
import { isObject } from '../support/json.ts'
import { resolveConfig } from './resolve.ts'
import { type ParsedText, parseConfigText } from './syntax.ts'
import type { Config } from './types.ts'

const MAX_FILE_MIB = 16

export function loadConfigFile(file: string): Config {
  return configOfFile(parseConfigText(readTextFile(file).text, file), file)
}

export function configOfFile({ value, lineOf }: ParsedText, file: string): Config {
  if (!isObject(value ?? {})) {
    throw new UsageError(`${file}:${lineOf([])}: the file must hold "servers:" or "mcpServers:" at its top.`)
  }
  const flags = resolve(file) === join(configFolder(), 'config.yml') ? [] : ['--config', resolve(file)]
  return resolveConfig(value, {
    flags,
    locate: (path) => `${file}:${lineOf(path)}`,
    environment: process.env,
  })
}

export interface TextFile {
  bytes: Buffer
  /** Without the BOM. */
  text: string
  /** The encoding that the BOM names, if there is one. */
  bom: ReturnType<typeof getBOMEncoding>
}

export function readTextFile(file: string, maxMib = MAX_FILE_MIB): TextFile {
  try {
    if (statSync(file).size > maxMib * 2 ** 20) throw new Error(`it is over the limit of ${maxMib} MiB`)
    const bytes = readFileSync(file)
    const bom = getBOMEncoding(bytes)
    return { bytes, bom, text: new TextDecoder(bom ?? 'utf-8', { fatal: true }).decode(bytes) }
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
