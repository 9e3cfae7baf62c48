import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import * as v from 'valibot'
import { dataFolder } from '../../config-edit/data-folder.ts'
import { UsageError } from '../../support/errors.ts'

const VERSION = 1

/** A key, or a list's item: where it stood, and the id or name that it had. */
const segment = v.union([v.string(), v.object({ index: v.number(), identity: v.nullable(v.string()) })])
const place = { file: v.string(), path: v.array(segment) }

const step = v.variant('op', [
  v.object({
    op: v.literal('wrap'),
    ...place,
    /** Null for `args: null`, which is how Go prints an empty list. */
    hadArgs: v.nullable(v.boolean()),
    /** The wrapped command, by which a renamed entry is found. */
    words: v.optional(v.array(v.unknown())),
  }),
  v.object({
    op: v.literal('set'),
    ...place,
    before: v.optional(v.unknown()),
    after: v.optional(v.unknown()),
  }),
  v.object({ op: v.literal('add'), ...place, item: v.unknown() }),
  v.object({ op: v.literal('remove'), ...place, index: v.number(), item: v.unknown() }),
])

const adoption = v.object({
  client: v.string(),
  server: v.string(),
  /** The file that the server was found in. */
  file: v.string(),
  dsh: v.optional(v.object({ home: v.string(), profiles: v.array(v.string()) })),
  steps: v.array(step),
})

const hunk = v.object({
  oldStart: v.number(),
  oldLines: v.number(),
  newStart: v.number(),
  newLines: v.number(),
  lines: v.array(v.string()),
})

const fileRecord = v.object({
  syntax: v.picklist(['json', 'toml', 'patch', 'config']),
  created: v.boolean(),
  /** Steps that the file's adoptions share. They are reversed with the last of them. */
  shared: v.array(step),
  /** For each write, oldest first: the SHA-256 of the text before it, and the diff that takes it back. */
  history: v.array(v.object({ from: v.string(), hunks: v.array(hunk) })),
})

const record = v.object({
  version: v.literal(VERSION),
  adoptions: v.array(adoption),
  files: v.record(v.string(), fileRecord),
})

export type Segment = v.InferOutput<typeof segment>
export type Step = v.InferOutput<typeof step>
export type Adoption = v.InferOutput<typeof adoption>
export type FileRecord = v.InferOutput<typeof fileRecord>
export type UndoRecord = v.InferOutput<typeof record>

export interface StoredRecord {
  file: string
  bytes?: Buffer
  record: UndoRecord
}

export function readRecord(): StoredRecord {
  const file = join(dataFolder(), 'adopt-undo.json')
  if (!existsSync(file)) return { file, record: { version: VERSION, adoptions: [], files: {} } }
  const bytes = readFileSync(file)
  const raw = v.safeParse(
    v.pipe(v.string(), v.parseJson(), v.looseObject({ version: v.number() })),
    new TextDecoder().decode(bytes),
  )
  if (raw.success && raw.output.version > VERSION) {
    throw new UsageError(
      `${file}: this undo record has format ${raw.output.version}, from a newer lazy-mcp. Use that one.`,
    )
  }
  const parsed = v.safeParse(record, raw.output)
  const isWhole =
    parsed.success &&
    parsed.output.adoptions.every(({ steps }) => steps.every((one) => one.file in parsed.output.files))
  if (isWhole) return { file, bytes, record: parsed.output }
  throw new UsageError(
    `${file}: the undo record is damaged. Move it away to go on. The .bak files still hold your old configs.`,
  )
}

/** Undefined when there is nothing left to undo. */
export function recordBytes(contents: UndoRecord): Buffer | undefined {
  return contents.adoptions.length > 0 ? Buffer.from(`${JSON.stringify(contents)}\n`) : undefined
}
