import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { UsageError } from '../support/errors.ts'
import { whyNotWritten, writeWhole } from '../support/write-whole.ts'

/**
 * Copies the package over an earlier copy, which clients may start at any moment. Chunks are named by their
 * content and go first, so an entry point, old or new, always finds its own. The manifest marks a whole copy.
 */
export function copyProgram(from: string, to: string): void {
  const names = filesIn(from)
  const isChunk = (name: string): boolean => dirname(name) !== 'dist'
  try {
    for (const name of [...names.filter(isChunk), ...names.filter((name) => !isChunk(name)), 'package.json'])
      copy(join(from, name), join(to, name))
  } catch (error) {
    throw new UsageError(`${to}: cannot copy lazy-mcp there: ${whyNotWritten(error)} No config was changed.`)
  }
  for (const name of filesIn(to)) if (!names.includes(name)) rmSync(join(to, name), { force: true })
}

function filesIn(root: string): string[] {
  return readdirSync(join(root, 'dist'), { recursive: true, encoding: 'utf8' })
    .map((name) => join('dist', name))
    .filter((name) => statSync(join(root, name), { throwIfNoEntry: false })?.isFile())
}

function copy(source: string, target: string): void {
  const bytes = readFileSync(source)
  if (existsSync(target) && readFileSync(target).equals(bytes)) return
  mkdirSync(dirname(target), { recursive: true })
  writeWhole(target, bytes, { mode: statSync(source).mode })
}
