import { countTokens } from 'gpt-tokenizer/encoding/o200k_base'
import { definitionsOf, type NamedTools } from './definitions.ts'

export const TOKENIZER = 'o200k_base'

/** A server's `<|endoftext|>` is only text. */
const AS_TEXT = { disallowedSpecial: new Set<string>() }
/** The tokenizer takes quadratic time over one unbroken run, so a long one is counted in pieces. */
const LONG_RUN = /[\p{L}\p{M}]{500}|[^\s\p{L}\p{N}]{500}|\s{500}/gu

export interface Size {
  bytes: number
  tokens: number
}

export function sizeOfText(text: string): Size {
  let tokens = 0
  let start = 0
  for (const run of text.matchAll(LONG_RUN)) {
    const end = run.index + run[0].length
    tokens += countTokens(text.slice(start, end), AS_TEXT)
    start = end
  }
  return { bytes: Buffer.byteLength(text), tokens: tokens + countTokens(text.slice(start), AS_TEXT) }
}

export function sizeOfTools(tools: NamedTools): Size {
  return sizeOfText(definitionsOf(tools))
}
