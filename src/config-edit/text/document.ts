import { looksLikeJson, type ParsedText, refuseTooDeep, syntaxError } from '../../config/syntax.ts'
import { UsageError } from '../../support/errors.ts'
import { json } from './json.ts'
import { toml } from './toml.ts'
import { applySplices, type Splice } from './tree.ts'
import { isSame } from './values.ts'
import { patchYaml, yaml } from './yaml.ts'

interface Reading extends ParsedText {
  /** One field on one line, as this syntax writes it. */
  spell(key: string, value: unknown): string
}

/** A text is edited in place, or printed anew if that is how it was written. */
type Editor = { splicesTo(next: unknown): Splice[] } | { print(next: unknown): string }

export type Syntax = (text: string, file: string) => Reading & Editor

/** `config` is our own file, which may be YAML or JSON. */
export type SyntaxName = 'json' | 'toml' | 'patch' | 'config'

export type TextDocument = ReturnType<Syntax> & { text: string; file: string; syntax: SyntaxName }

/** An edit to a YAML anchor reaches its aliases too, and the next pass spells those out. */
const MAX_PASSES = 3

/** Throws a UsageError with file, line and cause if the text does not parse, or has a key twice. */
export function parseDocument(text: string, file: string, syntax: SyntaxName): TextDocument {
  const isJson = looksLikeJson(text, file) || (!text.trim() && /\.jsonc?$/i.test(file))
  const parse = { json, toml, patch: patchYaml, config: isJson ? json : yaml }[syntax]
  // The parsers would see one long line, and after a comment nothing at all.
  const loneCr = text.search(/\r(?!\n)/)
  if (loneCr >= 0 && parse !== json)
    throw syntaxError(text, file, loneCr, 'a line ends in CR alone. Save the file with LF or CRLF')
  return refuseTooDeep(file, () => {
    const parsed = parse(text, file)
    if (parse !== json && parse !== toml) refuseCycles(parsed.value)
    return { ...parsed, text, file, syntax }
  })
}

/** The text with the value `next`. Only the bytes concerned change, and an edit in place has been read back. */
export function editDocument(document: TextDocument, next: unknown): { text: string } {
  const { text, file, syntax, value } = document
  if (isSame(value, next)) return document
  if ('print' in document) return { text: document.print(next) }
  let edited: TextDocument | undefined = document
  for (let pass = 0; edited && 'splicesTo' in edited && pass < MAX_PASSES; pass++) {
    edited = tryParse(applySplices(edited.text, edited.splicesTo(next)), file, syntax)
    if (edited && isSame(edited.value, next)) return edited
  }
  const line = text.slice(0, document.splicesTo(next)[0]?.start).split('\n').length
  throw new UsageError(
    `${file}:${line}: this cannot be edited without changing something else. Write it out plainly, without anchors.`,
  )
}

export function tryParse(text: string, file: string, syntax: SyntaxName): TextDocument | undefined {
  try {
    return parseDocument(text, file, syntax)
  } catch (error) {
    if (error instanceof UsageError) return undefined
    throw error
  }
}

/** An alias inside its own anchor overflows the stack here, where that is reported. */
function refuseCycles(value: unknown): void {
  if (typeof value === 'object' && value) Object.values(value).forEach(refuseCycles)
}
