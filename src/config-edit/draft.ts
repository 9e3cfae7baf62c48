import { createHash } from 'node:crypto'
import { existsSync, lstatSync, readlinkSync, realpathSync } from 'node:fs'
import { basename, dirname, join, resolve } from 'node:path'
import { readTextFile, type TextFile } from '../config/file.ts'
import type { Path } from '../config/types.ts'
import { UsageError } from '../support/errors.ts'
import type { FileChange } from './apply.ts'
import { editDocument, parseDocument, type SyntaxName, type TextDocument } from './text/document.ts'
import { getIn, setIn } from './text/values.ts'

/** Claude Code's file grows with use, far past any config. */
const MAX_FILE_MIB = 64

/**
 * One file as it was read, and the value that it should have. Call `set`, and pass `change()`
 * to `applyChanges`. Nothing here writes. A missing file is empty.
 */
export class Draft {
  /** Absolute, with links followed. */
  readonly file: string
  readonly before: TextDocument
  /** Whether the file is to be deleted. */
  isDropped = false
  readonly #read?: TextFile
  #value: unknown
  /** The maps that were copied for an edit and not handed out since. The next edit need not copy them again. */
  readonly #owned = new Set<unknown>()
  #after?: { text: string }

  constructor(file: string, syntax: SyntaxName) {
    this.file = targetOf(file)
    this.#read = existsSync(this.file) ? readTextFile(this.file, MAX_FILE_MIB) : undefined
    this.before = parseDocument(this.#read?.text ?? '', this.file, syntax)
    this.#value = this.before.value
  }

  get value(): unknown {
    return this.get([])
  }

  get exists(): boolean {
    return this.#read !== undefined
  }

  /** The SHA-256 of the bytes that were read. */
  get digest(): string | undefined {
    return this.#read && createHash('sha256').update(this.#read.bytes).digest('hex')
  }

  get isChanged(): boolean {
    return this.isDropped ? this.exists : this.after.text !== this.before.text
  }

  get after(): { text: string } {
    this.#after ??= editDocument(this.before, this.value)
    return this.#after
  }

  get(path: Path): unknown {
    const value = getIn(this.#value, path)
    if (this.#owned.has(value)) this.#owned.clear()
    return value
  }

  set(path: Path, value: unknown): void {
    this.#value = setIn(this.#value, path, value, this.#owned)
    this.#after = undefined
  }

  /** Takes a whole new text. */
  use(document: TextDocument): void {
    this.set([], document.value)
    this.#after = document
  }

  /** An error at a field's line. */
  fault(path: Path, cause: string): UsageError {
    return new UsageError(`${this.file}:${this.before.lineOf(path)}: ${cause}`)
  }

  /** Undefined when the file would stay as it is. */
  change(): FileChange | undefined {
    const { file, isDropped } = this
    if (!this.isChanged) return undefined
    return {
      file,
      before: this.#read?.bytes,
      after: isDropped ? undefined : encode(this.after.text, this.#read?.bom),
    }
  }
}

/** The drafts of one run. Two links to one file share a draft. */
export class Drafts {
  readonly #byFile = new Map<string, Draft>()

  open(file: string, syntax: SyntaxName): Draft {
    const draft = this.#byFile.get(file) ?? this.#byFile.get(targetOf(file)) ?? new Draft(file, syntax)
    this.#byFile.set(draft.file, draft)
    return draft
  }

  all(): Draft[] {
    return [...this.#byFile.values()]
  }
}

/** Where a write to `file` lands, whether or not anything is there yet. */
export function targetOf(file: string): string {
  const path = resolve(file)
  if (existsSync(path)) return realpathSync(path)
  if (dirname(path) === path) return path
  const place = join(targetOf(dirname(path)), basename(path))
  const isLink = existsSync(dirname(place)) && lstatSync(place, { throwIfNoEntry: false })?.isSymbolicLink()
  return isLink ? resolve(dirname(place), readlinkSync(place)) : place
}

function encode(text: string, bom: TextFile['bom'] | undefined): Buffer {
  if (!bom) return Buffer.from(text)
  const bytes = Buffer.from(`\ufeff${text}`, bom === 'utf-8' ? 'utf8' : 'utf16le')
  return bom === 'utf-16be' ? bytes.swap16() : bytes
}
